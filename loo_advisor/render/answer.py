"""A run's answer in sentences that a co-author could read. The terminal, Jupyter and the page all show these."""

from collections.abc import Iterator, Sequence

from loo_advisor.concepts.axes import AXES, axes_of, setting
from loo_advisor.concepts.axes.entity import unit_name
from loo_advisor.concepts.metrics import differ_materially, find_metric
from loo_advisor.concepts.tasks import TASKS
from loo_advisor.core.outcome import OtherUse, Outcome
from loo_advisor.core.report import Finding
from loo_advisor.core.scores import LEVEL, Score
from loo_advisor.core.words import counted, joined, listed
from loo_advisor.render.figures import figure, with_article, with_interval

NEGLIGIBLE_SHARE = 0.02
"""A figure this close to the score is the same for any practical purpose, however narrow the interval."""
_NAIVE = {
    "last_value": "Repeating the last value",
    "seasonal": "Repeating the last season",
    "commonest_class": "Predicting the commonest class",
}


def _opening(text: str) -> str:
    return text[:1].upper() + text[1:]


def _differs(score: Score, other: float | None) -> bool:
    """Whether another figure is worth showing beside the score."""
    if other is None:
        return False
    if not score.interval:
        return differ_materially(score.value, other, is_loss=score.is_loss)
    return not score.interval[0] <= other <= score.interval[1] and not _is_negligible(score, other)


def _is_negligible(score: Score, other: float) -> bool:
    return abs(other - score.value) <= NEGLIGIBLE_SHARE * abs(score.value)


def _is_better(score: Score, value: float, other: float) -> bool:
    """Whether `value` beats `other` on the score's metric."""
    if (metric := find_metric(score.metric)) and metric.ideal is not None:
        return bool(metric.shortfall(value) < metric.shortfall(other))
    return value < other if score.is_loss else value > other


def notable_uses(outcome: Outcome) -> list[OtherUse]:
    """The other uses whose score differs materially. A table with both entities and dates always shows both."""
    data, score = outcome.design.data, outcome.scores[0]
    is_panel = bool(data and data.entities and data.calendar)
    always = {AXES["entity"].score_field, AXES["time"].score_field} if is_panel or outcome.scored_with_leak else set()
    return [
        use
        for use in outcome.other_uses
        if use.field in always or outcome.design.options.verbose or _differs(score, getattr(score, use.field))
    ]


def standing_findings(outcome: Outcome) -> list[Finding]:
    """Those that still apply to the score. A question that the run has priced is answered by that figure."""
    uses = {use.field: use for use in outcome.other_uses}
    priced = {axis.rule: uses[axis.score_field] for axis in AXES.values() if axis.score_field in uses}
    no_interval = outcome.scores[0].no_interval

    def is_said_elsewhere(note: Finding) -> bool:
        is_priced = note.code in priced and set(priced[note.code].held_out) <= set(note.columns)
        return is_priced or bool(no_interval and no_interval in note.message)

    findings = (finding for finding in outcome.report.findings if finding not in outcome.settled)
    return [finding for finding in findings if finding.reaches("warning") or not is_said_elsewhere(finding)]


def shown_findings(outcome: Outcome) -> Sequence[Finding]:
    """The findings that still apply or, with --verbose, all of them."""
    return outcome.report.findings if outcome.design.options.verbose else standing_findings(outcome)


def scored_where(outcome: Outcome) -> str:
    """The opening of a sentence, such as "On a new patient"."""
    if outcome.chosen == "forced" or outcome.scored_with_leak or outcome.design.plan.assigned:
        return "On your split" if outcome.scheme.splits == 1 else "On your splits"
    return _opening(setting(outcome.design.data, outcome.goal))


def score_sentence(outcome: Outcome) -> str:
    score, where = outcome.scores[0], scored_where(outcome)
    model = f"the {outcome.model}" if outcome.candidates > 1 else outcome.model
    if outcome.engine == "elsewhere":
        model = "the model" if model == "predicted" else f"the model behind {model}"
    return f"{where}, {model} has {with_article(score.metric)} of {with_interval(score.value, score.interval)}."


def hardest_baseline(outcome: Outcome) -> tuple[str, float] | None:
    """The hardest baseline to beat, and its score."""
    score, data = outcome.scores[0], outcome.design.data
    no_inputs = f"Predicting the {TASKS[data.task].baseline}" if data and data.task else "Using no inputs"
    if difference := score.against_baseline:
        return _NAIVE.get(difference.reference, no_inputs), score.value - difference.value
    return None if score.baseline is None else (no_inputs, score.baseline)


def beats_baseline(outcome: Outcome) -> bool:
    score, reference = outcome.scores[0], hardest_baseline(outcome)
    if score.against_baseline and score.against_baseline.interval:
        return score.against_baseline.better == "model"
    return not reference or _is_better(score, score.value, reference[1])


def baseline_sentence(outcome: Outcome) -> str:
    if not (reference := hardest_baseline(outcome)):
        return ""
    (name, value), score = reference, outcome.scores[0]
    gives = f"{name} gives {figure(value, score.interval)}"
    if beats_baseline(outcome):
        is_tested = score.against_baseline and score.against_baseline.interval
        return f"{gives}, which the model beats." if is_tested else f"{gives}."
    looks_better = _is_better(score, score.value, value)
    return f"{gives}: the model is {'not clearly better' if looks_better else 'no better'}."


def _harms(outcome: Outcome) -> str:
    """Why the plan in the report leaks."""
    design, codes = outcome.report.design, {finding.code for finding in outcome.report.findings}
    axes = axes_of(outcome.report.goal)
    harms = [f"{axis.harm(design.data)} ({axis.rule})" for axis in axes if axis.rule in codes or len(axes) == 1]
    return joined(harms or ["it trains on what should be unseen"])


def plan_sentences(outcome: Outcome) -> Iterator[str]:
    """What became of the user's plan, or what a split by row would have claimed."""
    score = outcome.scores[0]
    planned = figure(score.planned, score.interval)
    if outcome.chosen == "forced":
        yield "This plan is unsound and ran only because of --force: do not report its score."
    elif outcome.scored_with_leak:
        yield f"It was scored as given, but it leaks: {_harms(outcome)}."
        if score.without_leaks is not None:
            yield f"On the test rows that do not leak it is {figure(score.without_leaks, score.interval)}."
    elif outcome.chosen == "instead of the plan":
        yield f"Your plan {outcome.plan_fault}, so the recommended scheme ran instead."
        if score.planned is not None:
            yield f"Yours gives {planned}, because {_harms(outcome)}."
    elif score.planned is not None:
        if _is_better(score, score.planned, score.value) and not _is_negligible(score, score.planned):
            yield f"Split by row it would seem to be {planned}, because {_harms(outcome)}."
        else:
            yield f"A split by row gives {planned}, though it is unsound: {_harms(outcome)}."


def _question_sentences(outcome: Outcome) -> Iterator[str]:
    """The price of each doubt."""
    score, data = outcome.scores[0], outcome.design.data
    for use in notable_uses(outcome):
        if (value := getattr(score, use.field)) is not None:
            told = f"{_opening(use.setting)} it is {figure(value, score.interval)}"
            yield f"{told}." if outcome.design.plan.assigned else f"{told}; if that is the goal, add {use.options}."
    for finding in outcome.left_out:
        columns = [name for name in finding.columns if not data or name != data.target]
        yield f"{finding.message} This run left out {joined(columns)} ({finding.code})."
    if score.without_suspects is not None:
        without = figure(score.without_suspects, score.interval)
        yield f"Without {listed(outcome.suspects, in_prose=True)}, which may give the target away, it is {without}."
    if score.reweighted is not None:
        other, noun = ("group", unit_name(data)) if score.weight == "row" else ("row", "row")
        reweighted = figure(score.reweighted, score.interval)
        yield f"With every {noun} counting the same it is {reweighted} (--weight {other})."


def qualifications(outcome: Outcome) -> Iterator[str]:
    """A paragraph for each thing that the score should be read with."""
    if about_the_plan := " ".join(plan_sentences(outcome)):
        yield about_the_plan
    yield from _question_sentences(outcome)
    if test := outcome.permutation:
        verdict = "better than chance" if test.p_value < LEVEL else "not shown to be better than chance"
        yield f"It is {verdict}: p = {test.p_value:.2g}, from permuting {test.shuffled} {counted(test.draws, 'time')}."


def decision(outcome: Outcome) -> str:
    """How to overrule a goal that was only assumed. Empty where the other figures say so already."""
    data, goal = outcome.design.data, outcome.goal
    own_fields = {axis.score_field for axis in axes_of(goal)}
    if goal.stated or outcome.chosen != "recommended" or {use.field for use in notable_uses(outcome)} - own_fields:
        return ""
    return next(filter(None, (axis.dismissal(data) for axis in axes_of(goal))), "")
