"""The folds that `run` would use, with nothing fitted; and where one split into parts falls short."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loo_advisor.concepts.metrics import known_metrics, require_metric
from loo_advisor.concepts.tasks import TASKS
from loo_advisor.core.design import Design
from loo_advisor.core.words import joined, quoted
from loo_advisor.evaluate.folds.base import Folds
from loo_advisor.evaluate.folds.parts import UNUSED, absent_classes
from loo_advisor.inputs.table import TableInput
from loo_advisor.stages.settle import Settled, settle_plan

SHARE_TOLERANCE = 0.01
"""A part that is within this much of all rows, or within one row, has its share."""


@dataclass(frozen=True)
class Split:
    settled: Settled
    folds: list[Folds]


def split_table(table: TableInput) -> Split:
    design, task = table.design, table.dataset.profile.task
    defaults = [require_metric(name) for name in TASKS[task].default_metrics] if task else []

    def measured(design: Design) -> Design:
        return design if table.is_given(design) else table.measured(design)

    metrics = known_metrics(design.plan)
    settled = settle_plan(table, design, metrics or defaults, are_defaults=not metrics, price=measured)
    return Split(settled, table.folds_of(settled.running))


def part_shortfalls(table: TableInput, shares: Sequence[float], written: pd.DataFrame) -> list[str]:
    """Sentences on the shares that the `written` parts miss, and on the classes that they lack."""
    names = [name for name in ("train", "val", "test") if (written["part"] == name).any()]
    part = np.full(len(table.layout), UNUSED)
    for number, name in enumerate(names):
        part[np.isin(table.dataset.file_rows, written["row"][written["part"] == name])] = number

    sentences = []
    reached = np.bincount(part[part != UNUSED]) / len(written)
    if np.abs(reached - np.divide(shares, sum(shares))).max() > max(SHARE_TOLERANCE, 1 / len(written)):
        percentages = joined([f"{100 * share:.3g}%" for share in reached])
        aims = "stay apart and hold every class they can" if table.layout.target.n_classes else "stay apart"
        sentences.append(f"The shares could not be met: so that the parts {aims}, they have {percentages} of the rows.")

    labels = table.layout.target.class_labels
    lacking = [
        f"{name} has no {quoted([str(labels[code]) for code in np.flatnonzero(absent)])}"
        for name, absent in zip(names, absent_classes(part, len(names), table.layout), strict=True)
        if absent.any()
    ]
    if lacking:
        sentences.append(f"No split was found with every class in every part: {'; '.join(lacking)}.")
    return sentences
