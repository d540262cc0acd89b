"""The folds that `run` would use, with nothing fitted."""

from dataclasses import dataclass

from loo_advisor.concepts.metrics import known_metrics, require_metric
from loo_advisor.concepts.tasks import TASKS
from loo_advisor.core.design import Design
from loo_advisor.evaluate.folds.base import Folds
from loo_advisor.inputs.table import TableInput
from loo_advisor.stages.settle import Settled, settle_plan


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
