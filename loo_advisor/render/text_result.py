"""A run's result as text: the answer, the evidence, then the one thing to decide."""

from collections.abc import Iterator, Sequence

from loo_advisor.concepts.axes import assumption
from loo_advisor.core.outcome import Outcome
from loo_advisor.core.scores import PartScore
from loo_advisor.core.words import counted, duration, listed
from loo_advisor.render.answer import (
    baseline_sentence,
    decision,
    qualifications,
    score_sentence,
    shown_findings,
)
from loo_advisor.render.figures import figure, table_lines
from loo_advisor.render.lines import Line
from loo_advisor.render.notes import by_setting, method_notes, reading_notes, wins_text
from loo_advisor.render.score_tables import score_rows, subgroup_rows
from loo_advisor.render.text import audit_lines, coverage_lines, data_lines, finding_lines, summary

SHOWN_PARTS = 3
SHOWN_CANDIDATES = 6
SHOWN_STEPS = 12


def result_lines(outcome: Outcome) -> Iterator[Line]:
    verdict, verbose = outcome.report, outcome.design.options.verbose
    yield Line(summary(verdict), "dim")
    yield Line()
    yield Line(f"{score_sentence(outcome)} {baseline_sentence(outcome)}".strip(), "bold")
    style = "bold red" if outcome.chosen == "forced" else ""
    yield from (Line(sentence, style) for sentence in qualifications(outcome))
    yield from audit_lines(verdict)
    yield Line()
    yield from table_lines(score_rows(outcome, training=verbose))
    if outcome.by:
        yield Line()
        yield from table_lines(subgroup_rows(outcome, all_intervals=verbose))
    yield from outcome_finding_lines(outcome)
    yield Line()
    yield Line(" ".join(filter(None, [*_what_ran(outcome), decision(outcome)])))
    yield from map(Line, _results(outcome))
    yield from data_lines(verdict)
    yield from (Line(warning, "yellow") for warning in outcome.warnings)
    if verbose:
        yield from (Line(sentence, "dim") for sentence in _details(outcome))
        yield from coverage_lines(verdict)
    yield Line(f"Repeat with: {outcome.command}", "dim", wraps=False)


def outcome_finding_lines(outcome: Outcome) -> Iterator[Line]:
    for finding in shown_findings(outcome):
        yield from finding_lines(finding, settled=finding in outcome.settled)


def _what_ran(outcome: Outcome) -> Iterator[str]:
    scheme, advice = outcome.scheme, outcome.report.recommendation
    yield f"Scheme: {scheme.title} ({counted(scheme.fits, 'fit')})." if scheme.fits else f"Scheme: {scheme.title}."
    if advice and advice.economies and not outcome.ran_the_plan:
        yield f"To fit the budget: {', then '.join(advice.economies)}."
    if outcome.goal.future:
        yield "Inputs are assumed to be known in time."
    yield from reading_notes(outcome)


def _results(outcome: Outcome) -> Iterator[str]:
    if selection := outcome.selection:
        yield f"Chosen inside each fold: {wins_text(selection.wins)}. Final model: {selection.final}."
        if scores := [f"{figure(value)} for {name}" for name, value in by_setting(selection.unnested).items()]:
            most = len(scores) if outcome.design.options.verbose else SHOWN_CANDIDATES
            yield f"Each candidate's {outcome.scores[0].metric}, not nested and so flattering: {listed(scores, most)}."
    if 1 < len(steps := outcome.breakdown.by_step) <= SHOWN_STEPS and outcome.design.options.horizon:
        yield f"By step ahead, {outcome.breakdown.metric}: {', '.join(figure(step.value) for step in steps)}."


def _details(outcome: Outcome) -> Iterator[str]:
    breakdown = outcome.breakdown
    yield assumption(outcome.design, outcome.goal)
    yield " ".join(method_notes(outcome))
    if outcome.scheme.fits:
        engine = f"refits ({outcome.why_refit})" if outcome.why_refit else "an exact shortcut"
        yield f"It took {duration(outcome.seconds)}, by {engine}."
    if breakdown.by_origin:
        yield f"Latest origins, {breakdown.metric}: {_parts(breakdown.by_origin[-SHOWN_PARTS:])}."
    if breakdown.by_group:
        yield f"Worst groups, {breakdown.metric}: {_parts(breakdown.by_group[:SHOWN_PARTS])}."
    worst = [
        f"{row.row} ({_value_text(row.actual)}, predicted {_value_text(row.predicted)})"
        for row in breakdown.worst_rows[:SHOWN_PARTS]
        if row.loss
    ]
    if worst:
        yield f"Worst rows, from 0: {', '.join(worst)}."


def _parts(parts: Sequence[PartScore]) -> str:
    return ", ".join(f"{part.name} ({figure(part.value)})" for part in parts)


def _value_text(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,.4g}" if abs(value) < 1_000 else f"{value:,.0f}"
