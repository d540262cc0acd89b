"""Whether the user's plan runs, or the recommendation does. `run` and `split` share this, to draw the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from loo_advisor.advice.cost import cost_of, over_budget
from loo_advisor.advice.folds import folds_of, infeasible, plan_leaks
from loo_advisor.advice.goal import goal_of
from loo_advisor.advice.recommend import Advice, Probe, Refusal, recommend, unfit
from loo_advisor.concepts.axes import leaks
from loo_advisor.concepts.metrics import Metric
from loo_advisor.core.design import Design, MetricUse
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.goal import Goal
from loo_advisor.core.outcome import Chosen, PlanFault
from loo_advisor.core.words import listed
from loo_advisor.inputs.table import TableInput


@dataclass(frozen=True)
class Settled:
    reported: Design
    """The plan that the report is about. With none of the user's, leave-one-out stands for it."""
    advice: Advice | Refusal
    running: Design
    chosen: Chosen
    fault: PlanFault | None
    """What is wrong with the user's plan, whether it was replaced or not."""
    notices: tuple[str, ...]


def settle_plan(
    table: TableInput, design: Design, metrics: Sequence[Metric], *, are_defaults: bool, price: Probe
) -> Settled:
    """`price` adds to a design the facts about its real folds and, if there is a model, what they cost."""
    options, notices = design.options, []
    stated = table.has_plan or options.force
    plan = design.plan.replace(stated=stated, repeats=design.plan.repeats if stated else 1)
    design = design.replace(plan=plan, goal=goal_of(design))
    impossible = infeasible(design) if stated else None

    def planned_with(metrics: Sequence[Metric]) -> Design | None:
        return price(_scoring(design, metrics)) if stated and not impossible else None

    pooled = [metric for metric in metrics if metric.can_be_pooled]
    if are_defaults and pooled != list(metrics) and _auc_is_in_the_way(design, metrics, planned_with(metrics), price):
        metrics = pooled
        notices.append("AUC is left out of the default metrics: some of these folds cannot support it.")
    planned, advice = planned_with(metrics), recommend(_scoring(design, metrics), price)

    reported = design.replace(folds=planned.folds, seconds=planned.seconds) if planned else design
    if are_defaults:  # they are aggregated properly, but the rules may still have a note about them
        uses = tuple(MetricUse(name=metric.name, aggregate="pooled") for metric in pooled)
        reported = reported.replace(plan=reported.plan.replace(metrics=uses))

    fault = _fault_of(planned) if stated else None
    if planned and (fault is None or (fault == "leaks" and _is_scored_as_given(planned))):
        if len(table.folds_of(planned)) < plan.repeats:
            notices.append("The plan runs once: every repeat would have the same folds and the same seed.")
        return Settled(reported, advice, planned, "as planned", fault, tuple(notices))
    if options.force:
        if not planned:
            raise AdvisorError(str(impossible))
        return Settled(reported, advice, planned, "forced", fault, tuple(notices))
    if planned and plan.assigned and (objection := unfit(planned)) and folds_of(planned).splits == 1:
        raise AdvisorError(f"Your split cannot be scored. {_untrained_classes(table) or objection.reason}")
    if isinstance(advice, Refusal):
        reason = f"{advice.reason}{_lone_classes(table)}"
        raise AdvisorError(f"Your plan {fault}. {reason}" if fault else reason)
    chosen: Chosen = "instead of the plan" if stated else "recommended"
    return Settled(reported, advice, advice.design, chosen, fault, tuple(notices))


def _untrained_classes(table: TableInput) -> str | None:
    layout, [folds] = table.layout, table.folds_of(table.design)
    trained = set(layout.labels[folds.train(0)].tolist())
    if unseen := [repr(label) for label in layout.target.class_labels if label not in trained]:
        return f"Only the test rows have the target {listed(unseen)}. Spell each class the same way on both sides."
    return None


def _lone_classes(table: TableInput) -> str:
    """A sentence that names the classes of just one row or group. Advice rests on the profile, which has no labels."""
    layout, is_by_group = table.layout, goal_of(table.design).unit is not None
    units = layout.groups if is_by_group else np.arange(len(layout))
    labels = layout.target.class_labels
    lone = [repr(label) for code, label in enumerate(labels) if not np.ptp(units[layout.y == code])]
    return f" In one {'group' if is_by_group else 'row'} only: {listed(lone)}." if lone else ""


def _scoring(design: Design, metrics: Sequence[Metric]) -> Design:
    return design.replace(plan=design.plan.replace(metrics=tuple(MetricUse(name=metric.name) for metric in metrics)))


def _fault_of(planned: Design | None) -> PlanFault | None:
    """`planned` is None where the folds cannot be drawn."""
    if planned and plan_leaks(planned):
        return "leaks"
    if not planned or unfit(planned):
        return "cannot give this score"
    is_too_costly = over_budget(cost_of(planned), planned.options.budget) and not planned.options.force
    return "is over budget" if is_too_costly else None


def _is_scored_as_given(planned: Design) -> bool:
    """Whether leaking folds run all the same: a guess never overrules rows that the user assigned one by one.

    Nor does anything overrule a single split, which was brought to be audited.
    """
    goal, folds, data = goal_of(planned), folds_of(planned), planned.data
    if not planned.plan.assigned or unfit(planned) or over_budget(cost_of(planned), planned.options.budget):
        return False
    is_declared = folds.splits != 1 and (goal.stated or bool(data and data.declared))
    return not leaks(planned, folds, Goal(axes=goal.axes - {"copies"}) if is_declared else Goal())


def _auc_is_in_the_way(design: Design, metrics: Sequence[Metric], planned: Design | None, price: Probe) -> bool:
    """Whether it would cost the user their plan, any score at all, or some origins of a backtest."""
    pooled = [metric for metric in metrics if metric.can_be_pooled]
    if planned:
        fault = _fault_of(without_auc := _scoring(planned, pooled))
        if design.options.force or fault is None or (fault == "leaks" and _is_scored_as_given(without_auc)):
            return bool(unfit(planned))
    with_auc, without = (recommend(_scoring(design, each), price) for each in (metrics, pooled))
    if isinstance(without, Refusal) or isinstance(with_auc, Refusal):
        return isinstance(with_auc, Refusal)
    return goal_of(design).future and with_auc.recommendation.splits < without.recommendation.splits
