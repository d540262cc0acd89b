"""Picks the scheme: the unit that must be unseen, then the metric, then tuning, then the budget."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from loo_advisor.advice.cost import cost_of, over_budget
from loo_advisor.advice.folds import FEWEST_TRAINING_ROWS, folds_of, infeasible
from loo_advisor.advice.goal import Goal, goal_of
from loo_advisor.advice.metric_fit import Scoring, scorings
from loo_advisor.advice.phrasing import assumption, command_options, python_code, scheme_title
from loo_advisor.advice.schemes import Choice, economies, sound_choices
from loo_advisor.advice.units import rarest_class
from loo_advisor.core.design import Design
from loo_advisor.core.options import Options
from loo_advisor.core.profile import Profile
from loo_advisor.core.record import Aggregate, Unseen
from loo_advisor.core.report import Recommendation
from loo_advisor.core.schemes import SCHEMES
from loo_advisor.core.words import counted, duration

Probe = Callable[[Design], Design]
"""Adds what only the real data can tell about a candidate plan: its measured folds, its price with a shortcut."""


@dataclass(frozen=True)
class Refusal:
    reason: str


def recommend(design: Design, probe: Probe = lambda design: design) -> Recommendation | Refusal | None:
    if not (data := design.data):
        return None
    goal = goal_of(design)
    if reason := _hopeless(data, goal):
        return Refusal(reason)

    def trial(choice: Choice) -> Design | Refusal:
        candidate = _on_trial(design, choice)
        if reason := infeasible(candidate):
            return Refusal(reason)
        candidate = probe(candidate)
        return unfit(candidate) or candidate

    refusal = Refusal("There are too few rows to hold any out.")
    for choice in map(partial(_as_asked, design.options), sound_choices(design, data, goal)):
        outcome = trial(choice)
        if isinstance(outcome, Design):
            break
        refusal = outcome
    else:
        return refusal

    steps: dict[str, None] = {}
    ladder = economies(choice, data, tunes=design.plan.candidates != 1)
    while over_budget(cost := cost_of(outcome), design.options.budget):
        if not (rung := next(ladder, None)):
            price = duration(cost.seconds) if cost.seconds else counted(cost.fits or 0, "fit")
            return Refusal(
                f"Even the cheapest sound scheme takes {price}, and the budget is {duration(design.options.budget)}. "
                "Raise --budget, or use a cheaper model or fewer candidates."
            )
        if isinstance(cheaper := trial(rung[1]), Design):
            steps[rung[0]] = None
            choice, outcome = rung[1], cheaper
    return _described(outcome, design, choice.reason, tuple(steps))


def following(design: Design, advice: Recommendation) -> Design:
    """The design once the advice is taken, with the goal that it was given for."""
    choice = Choice(
        advice.scheme, advice.reason, advice.k, advice.repeats, advice.inner_folds or design.options.inner_folds
    )
    taken = _with_choice(design, choice)
    return taken.replace(options=taken.options.replace(cv=taken.plan.traits.spelled(advice.k)))


def options_for(design: Design, unseen: Unseen | None = None) -> str:
    """For a finding's fix: the recommended options in brackets, for this use or the design's own."""
    advice = recommend(design.replace(options=design.options.replace(unseen=unseen)) if unseen else design)
    return f" ({advice.options})" if isinstance(advice, Recommendation) else ""


def _as_asked(options: Options, choice: Choice) -> Choice:
    """With no plan of the user's for `--repeats` to describe, it applies to the recommendation."""
    applies = options.repeats and not options.cv and SCHEMES[choice.scheme].shuffles
    return replace(choice, inner_folds=options.inner_folds, repeats=(applies and options.repeats) or choice.repeats)


def _hopeless(data: Profile, goal: Goal) -> str | None:
    if goal.unit and goal.unit.count == 1:
        if data.linked and len(data.entities) > 1:
            names = " and ".join(grouping.column for grouping in data.entities)
            return (
                f"{names} are crossed: keeping each whole joins all rows. Name the one that will be new with --group."
            )
        return f"All rows fall in one group of {goal.unit.column}, so new groups cannot be assessed."
    if (rarest := rarest_class(data, goal)) and rarest[0] == 1:
        return f"A class occurs in one {rarest[1]} only, so it cannot be both learned and tested. Merge it or drop it."
    return None


def _with_choice(design: Design, choice: Choice) -> Design:
    """The design with this choice as its plan, and with the goal that it was chosen for."""
    plan = design.plan.replace(
        scheme=choice.scheme, k=choice.k, repeats=choice.repeats, inner_folds=choice.inner_folds, reshuffled=True
    )
    unseen = goal_of(design).unseen
    options = design.options if unseen == "row" else design.options.replace(unseen=unseen)
    return design.replace(plan=plan, options=options, folds=None)


def _on_trial(design: Design, choice: Choice) -> Design:
    """A choice is judged as nested and scored fold by fold, whatever the user's own plan or code does."""
    candidate = _with_choice(design, choice)
    metrics = tuple(use.replace(aggregate="per-fold") for use in design.plan.metrics)
    plan = candidate.plan.replace(stated=True, selection="nested", inner=None, metrics=metrics)
    return candidate.replace(plan=plan, seconds=None, code=None)


def _objections(candidate: Design) -> list[tuple[Scoring, str]]:
    checked = (scoring for scoring in scorings(candidate) if isinstance(scoring, Scoring))
    return [(each, found.message) for each in checked if (found := each.undefined() or each.degenerate())]


def unfit(candidate: Design) -> Refusal | None:
    """Why these folds could give no score, however it is aggregated."""
    folds = folds_of(candidate)
    if folds.train_lacks_class:
        return Refusal("A class is missing from the rows that some fold would train on. Merge it or drop it.")
    if folds.smallest_train is not None and folds.smallest_train < FEWEST_TRAINING_ROWS:
        return Refusal("Some fold would have fewer than two rows to train on.")
    for scoring, message in _objections(candidate):
        if scoring.metric.binary_only and scoring.classes > 2:
            return Refusal(f"{message} Instead, {scoring.remedy}")
        if scoring.metric.aggregation == "per-fold":  # pooling would cure any other metric
            return Refusal(f"No sound folds support {scoring.metric.name}. {message} Choose another --metric.")
    return None


def _needs_pooling(candidate: Design) -> bool:
    """Folds of groups or times differ in size and content, so there a set metric is pooled whatever the counts say."""
    scheme = candidate.plan.traits
    metrics = candidate.plan.known_metrics
    is_set_metric = any(metric.aggregation in ("pooled", "root-mean") for metric in metrics)
    return bool(_objections(candidate)) or (is_set_metric and (scheme.by_group or scheme.forward))


def _described(candidate: Design, design: Design, reason: str, steps: tuple[str, ...]) -> Recommendation:
    plan, cost = candidate.plan, cost_of(candidate)
    aggregate: Aggregate = "pooled" if _needs_pooling(candidate) else "per-fold"
    return Recommendation(
        scheme=plan.traits.name,
        k=plan.k,
        repeats=plan.repeats,
        aggregate=aggregate,
        inner_folds=plan.inner_folds if plan.candidates != 1 else None,
        title=scheme_title(candidate),
        splits=cost.splits or 0,
        fits=cost.fits or cost.splits or 0,
        seconds=cost.seconds,
        reason=reason,
        assumption=assumption(design),
        economies=steps,
        options=command_options(candidate, aggregate),
        code=python_code(candidate, aggregate),
    )
