"""`split --parts`: one training, validation and test split, as a table."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.advice.goal import goal_of
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import joined, quoted
from loo_advisor.evaluate.arrays import Mask, Rows
from loo_advisor.evaluate.folds.parts import UNUSED, absent_classes, draw_parts
from loo_advisor.inputs.table import TableInput
from loo_advisor.outputs.row_keys import with_row_keys

SHARE_TOLERANCE = 0.01
"""A part that is within this much of all rows, or within one row, has its share."""
_NAMES = {2: ("train", "test"), 3: ("train", "val", "test")}


def parse_shares(text: str) -> list[float]:
    try:
        shares = [float(part.strip().removesuffix("%")) for part in text.split(",")]
    except ValueError:
        shares = []
    if len(shares) not in _NAMES or min(shares) <= 0 or not np.isclose(sum(shares), [1, 100], rtol=0.011).any():
        raise AdvisorError(f"parts: give two or three shares that add up to 100, as in 70,15,15, not {text!r}.")
    return shares


def part_table(table: TableInput, shares: list[float]) -> tuple[pd.DataFrame, list[str]]:
    """The table, and sentences on where it falls short. Rows that no part may use, as in a gap, are left out."""
    axes, names, layout = goal_of(table.design).split_along, _NAMES[len(shares)], table.layout
    spec = replace(table.design.spec, buffer=table.buffer if "space" in axes else 0.0)
    part = draw_parts(shares, axes, spec, layout)
    absent = dict(zip(names, absent_classes(part, len(names), layout), strict=True))
    if empty := [name for name in names if absent[name].all()]:
        cause = "The gap takes too much of" if spec.gap else "There are too few separate units for"
        raise AdvisorError(f"{cause} these shares: no row is left for {empty[0]}. Give it a larger one.")
    if absent["train"].any():
        raise AdvisorError("Some class would have no training row. Give the training part more, or try another --seed.")
    rows = np.flatnonzero(part != UNUSED)
    written = with_row_keys(table, rows, {"part": np.array(names)[part[rows]]}, {})
    return written, list(_shortfalls(shares, np.bincount(part[rows]), absent, layout.target.class_labels))


def _shortfalls(shares: list[float], sizes: Rows, absent: dict[str, Mask], labels: list[Any]) -> Iterator[str]:
    reached = sizes / sizes.sum()
    if np.abs(reached - np.divide(shares, sum(shares))).max() > max(SHARE_TOLERANCE, 1 / sizes.sum()):
        percentages = joined([f"{100 * share:.3g}%" for share in reached])
        aims = "stay apart and hold every class they can" if labels else "stay apart"
        yield f"The shares could not be met: so that the parts {aims}, they have {percentages} of the rows."
    lacking = [
        f"{name} has no {quoted([str(labels[code]) for code in np.flatnonzero(classes)])}"
        for name, classes in absent.items()
        if classes.any()
    ]
    if lacking:
        yield f"No split was found with every class in every part: {'; '.join(lacking)}."
