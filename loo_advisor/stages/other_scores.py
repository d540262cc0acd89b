"""What is scored beside the main folds: the split that leaks, other uses of the model, and fewer inputs."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from loo_advisor.advice.folds import folds_of, plan_leaks
from loo_advisor.advice.goal import goal_of, with_goal
from loo_advisor.advice.phrasing import structure
from loo_advisor.advice.recommend import Advice, recommend
from loo_advisor.concepts.axes import AXES
from loo_advisor.concepts.schemes.rows import usual_folds
from loo_advisor.core.design import Design, FoldFacts
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.goal import Goal
from loo_advisor.core.options import Options
from loo_advisor.core.profile import Profile
from loo_advisor.stages.evaluation import Evaluation, evaluation_of
from loo_advisor.stages.leaking_inputs import suspects, without_leaking_inputs
from loo_advisor.stages.settle import Settled

BY_ROW_SECONDS = 2.0
"""Leave-one-out for comparison may take this long, or as long as the score itself. Beyond that, ten folds serve."""
QUESTION_SECONDS = 20.0
"""So may the answer to an open question."""


def other_evaluations(main: Evaluation, settled: Settled) -> dict[str, Evaluation]:
    """By the field of `Score` that each fills, for as long as the budget lasts."""
    if settled.chosen == "forced":
        return {}
    room, others = main.design.options.budget - main.seconds, {}
    for field, evaluation in [*_leaking(main, settled), *_without_suspects(main), *_other_uses(main, room)]:
        if evaluation.seconds <= room:
            others[field], room = evaluation, room - evaluation.seconds
    return others


def _leaking(main: Evaluation, settled: Settled) -> Iterator[tuple[str, Evaluation]]:
    """The plan that was replaced or, with no plan, what the user would most likely have run."""
    prepared, design = main.prepared, settled.reported
    if settled.chosen == "as planned" or not plan_leaks(design):
        return
    by_row = design.replace(plan=design.plan.replace(metrics=main.design.plan.metrics))
    suits_one_row = all(measure.metric.can_be_pooled for measure in prepared.metrics.measures)
    evaluation = evaluation_of(prepared, by_row) if design.plan.stated or suits_one_row else None
    if not evaluation or (not design.plan.stated and evaluation.seconds > max(BY_ROW_SECONDS, main.seconds)):
        evaluation = evaluation_of(prepared, by_row.with_spec(usual_folds(prepared.table.dataset.profile)))
    facts = folds_of(evaluation.design)
    if plan_leaks(evaluation.design) and facts.smallest_train and not facts.train_lacks_class:
        yield "planned", evaluation


def _without_suspects(main: Evaluation) -> Iterator[tuple[str, Evaluation]]:
    table = main.prepared.table
    if not (columns := suspects(table)):
        return
    with suppress(AdvisorError):  # there may be no other input, or the user's model may ask for these by name
        fewer = main.prepared.for_table(table.without(columns))
        procedure = replace(main.procedure, candidates=fewer.candidates)
        yield "without_suspects", Evaluation(fewer, main.design, main.folds, procedure)


def _other_uses(main: Evaluation, room: float) -> Iterator[tuple[str, Evaluation]]:
    """A sound score for each axis that the table has, or may have, and that the main folds mix."""
    design = main.design
    if not design.data or goal_of(design).rows_declared or room <= 0:
        return
    options = design.options.replace(cv=None, repeats=1, budget=min(room, max(QUESTION_SECONDS, main.seconds)))
    for axis in AXES.values():
        if not axis.score_field or not (data := axis.as_question(design.data)):
            continue
        if axis.name == "entity" and "pair" in goal_of(design).axes:
            continue
        if axis.name == "entity" and not (data.declared or axis.leaks(design.replace(data=data), folds_of(design))):
            data = _with_next_entity(data, folds_of(design))
        other = with_goal(design.replace(data=data, options=options), Goal(axes=frozenset({axis.name})).unseen)
        if axis.leaks(other, folds_of(design)):
            with suppress(AdvisorError):  # too few units on another axis must not cost the score
                yield from ((axis.score_field, each) for each in _recommended(main, other))


def _with_next_entity(data: Profile, folds: FoldFacts) -> Profile:
    """The facts if the entity were the likeliest one that these folds split, and that the probe finds a price for."""
    for grouping in data.groups:
        if grouping.column in (folds.split_groupings or ()) and grouping.optimism:
            return data.replace(groups=(grouping.replace(origin="inferred"),), linked=None)
    return data


def _recommended(main: Evaluation, design: Design) -> Iterator[Evaluation]:
    """What `run` would score if it were given the options that make this design's use the goal."""
    stated = Options.parse(structure(design))
    options = design.options.replace(**{name: getattr(stated, name) for name in stated.model_fields_set})
    table, _ = without_leaking_inputs(main.prepared.table.with_options(options))
    prepared = main.prepared.for_table(table)
    planned = table.design.replace(plan=design.plan)
    advice = recommend(planned, lambda candidate: evaluation_of(prepared, candidate).design)
    if isinstance(advice, Advice):
        yield evaluation_of(prepared, advice.design)
