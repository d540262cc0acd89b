"""The headline of a page or a Jupyter view, and the notes under its figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from loo_advisor.concepts.axes import assumption, axes_of
from loo_advisor.concepts.schemes import title_of
from loo_advisor.core.comparison import Compared
from loo_advisor.core.outcome import Outcome
from loo_advisor.core.report import Finding, Verdict
from loo_advisor.core.words import counted, listed, shortened
from loo_advisor.render.answer import (
    baseline_sentence,
    beats_baseline,
    qualifications,
    score_sentence,
    standing_findings,
)
from loo_advisor.render.comparison import comparison_answer
from loo_advisor.render.notes import method_notes, reading_notes
from loo_advisor.render.text import audit_sentences, price, tally


@dataclass(frozen=True)
class Headline:
    tone: Literal["error", "warning", "good"]
    title: str
    sentences: list[str]


def _tone(findings: Sequence[Finding]) -> Literal["error", "warning", "good"]:
    severities = {finding.severity for finding in findings}
    return "error" if "error" in severities else "warning" if "warning" in severities else "good"


def _named(findings: Sequence[Finding]) -> str:
    return listed(list(dict.fromkeys(finding.name for finding in findings)), 4)


def report_headline(verdict: Verdict) -> Headline:
    findings, tone = verdict.findings, _tone(verdict.findings)
    found = f"{tally(findings)} ({_named(findings)})" if findings else f"{counted(len(verdict.passed), 'rule')} passed"
    sentences = [f"Plan: {title_of(verdict.design)}{price(verdict.cost)}. Result: {found}.", *audit_sentences(verdict)]
    if verdict.refusal:
        return Headline("error", "No scheme is sound here", [verdict.refusal, *sentences])
    if advice := verdict.recommendation:
        sentences.append(f"Recommended: {advice.title}{price(advice)}.")
    if verdict.leaks:  # even if its rule is switched off, since the fold map will show it
        return Headline("error" if tone == "error" else "warning", "The plan leaks", sentences)
    if tone != "good":
        return Headline(tone, "The plan needs a change", sentences)
    if not verdict.design.data:
        return Headline("warning", "The plan was not checked against any data", [*sentences, *verdict.notices])
    return Headline(tone, "No errors or warnings" if findings else "No findings", sentences)


def overall_headline(verdicts: Sequence[Verdict]) -> Headline:
    findings = [finding for verdict in verdicts for finding in verdict.findings]
    scripts = [verdict.design.location for verdict in verdicts if verdict.design.code]
    checked = [counted(len(verdicts) - len(scripts), "design")] if len(verdicts) > len(scripts) else []
    if scripts:
        evaluations, files = sum(bool(place.line) for place in scripts), len({place.path for place in scripts})
        checked.append(f"{counted(evaluations, 'evaluation')} in {counted(files, 'file')}")
    sentences = [f"Checked {' and '.join(checked)}."]
    if findings:
        sentences.append(f"Found: {_named(findings)}.")
    if refusals := sum(bool(verdict.refusal) for verdict in verdicts):
        sentences.append(f"No scheme is sound for {refusals:,} of them.")
    if len(scripts) == len(verdicts) and not any(place.line for place in scripts):
        return Headline("warning", "No cross-validation found", sentences)
    tone, title = "error" if refusals else _tone(findings), tally(findings).capitalize()
    if unchecked := sum(not (verdict.design.code or verdict.design.data) for verdict in verdicts):
        title += f"; {counted(unchecked, 'design')} not checked against any data"
        tone = "warning" if tone == "good" else tone
    return Headline(tone, title, sentences)


def result_headline(outcome: Outcome) -> Headline:
    sentences = [baseline_sentence(outcome), *qualifications(outcome)]
    return _headline(outcome, score_sentence(outcome), sentences, is_useful=beats_baseline(outcome))


def comparison_headline(compared: Compared) -> Headline:
    title, *sentences = comparison_answer(compared)
    return _headline(compared.reference, title, sentences, is_useful=any(map(beats_baseline, compared.outcomes)))


def _headline(outcome: Outcome, title: str, sentences: list[str], *, is_useful: bool) -> Headline:
    sentences = [*filter(None, sentences), *audit_sentences(outcome.report)]
    if outcome.chosen == "forced":
        return Headline("error", f"Do not report this score. {title}", sentences)
    sentences.append(f"Scheme: {outcome.scheme.title}. {assumption(outcome.design, outcome.goal)}")
    if not outcome.scheme.fits:
        sentences.append("The rows are taken to be held out, which a table of predictions cannot show.")
    if grave := [finding for finding in standing_findings(outcome) if finding.reaches("warning")]:
        sentences.append(f"Read the findings before you trust this score: {tally(grave)} ({_named(grave)}).")
    return Headline(_tone(grave) if grave or is_useful else "warning", title, sentences)


def score_notes(outcome: Outcome) -> list[str]:
    meaning = "The baseline uses no inputs."
    if outcome.scores[0].training is not None:
        meaning += " The training score is the final model's on rows that it has seen."
    return [*map(shortened, [*reading_notes(outcome), *method_notes(outcome)]), meaning]


def what_leaks(verdict: Verdict) -> str:
    ways = [axis.leaking_row(verdict.design) for axis in axes_of(verdict.goal)]
    if not ways:
        return "No dependence between rows is assumed, so a training row leaks only if it is also tested."
    return f"A training row leaks if it {', or '.join(ways)}."
