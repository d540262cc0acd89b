"""A compact view for Jupyter, on the standard library alone.

Every style is inline and every colour inherited or translucent, so it suits any theme and changes nothing around it.
"""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from loo_advisor.core.comparison import Compared
from loo_advisor.core.outcome import Outcome
from loo_advisor.core.report import Finding, Verdict
from loo_advisor.core.words import printable, short_name, shortened
from loo_advisor.render.answer import shown_findings
from loo_advisor.render.comparison import comparison_notes, comparison_tables
from loo_advisor.render.html import words
from loo_advisor.render.score_tables import score_rows
from loo_advisor.render.text import coverage_lines, data_lines, summary

_TONES = {"error": "#e0533a", "warning": "#e69f00", "note": "#3c82c3", "good": "#3c82c3"}
_LINE = "margin:.15em 0"
_QUIET = f"{_LINE};opacity:.75;font-size:.92em"
_PANEL = "margin:.4em 0;padding:.5em .9em;background:rgba(128,128,128,.12)"
_CELL = "padding:.2em .8em;border-bottom:1px solid rgba(128,128,128,.3);color:inherit;background:none"


def report_view(verdict: Verdict) -> str:
    view = _opening(verdict, words.report_headline(verdict))
    _findings(view, verdict.findings)
    if advice := verdict.recommendation:
        _add(view, "div", "margin-top:.6em;font-weight:600", f"Recommended: {advice.title}")
        _add(view, "div", _LINE, f"{advice.reason} {advice.assumption}")
        _code(view, advice.code)
    return _closed(view, verdict)


def result_view(outcome: Outcome) -> str:
    view = _opening(outcome.report, words.result_headline(outcome))
    _table(view, score_rows(outcome))
    _add(view, "div", _QUIET, " ".join(words.score_notes(outcome)))
    if outcome.selection:
        _add(view, "div", _LINE, f"Candidates were compared inside each fold. Final model: {outcome.selection.final}.")
    _findings(view, shown_findings(outcome), outcome.settled)
    for warning in outcome.warnings:
        _add(view, "div", _QUIET, warning)
    _code(view, outcome.command)
    return _closed(view, outcome.report)


def comparison_view(compared: Compared) -> str:
    outcome = compared.reference
    if not compared.differences:
        return result_view(outcome)
    view = _opening(outcome.report, words.comparison_headline(compared))
    for rows in comparison_tables(compared):
        _table(view, rows)
    _findings(view, shown_findings(outcome), outcome.settled)
    for note in (*comparison_notes(compared), *outcome.warnings):
        _add(view, "div", _QUIET, note)
    _code(view, outcome.command)
    return _closed(view, outcome.report)


def _add(parent: Element, tag: str, style: str, text: str = "") -> Element:
    element = SubElement(parent, tag, style=style)
    element.text = shortened(text)
    return element


def _opening(verdict: Verdict, headline: words.Headline) -> Element:
    # The classes stop MathJax from reading the text between two dollar signs as a formula.
    style = "max-width:56em;line-height:1.45;overflow-wrap:anywhere;text-align:left"
    view = Element("div", {"class": "tex2jax_ignore mathjax_ignore", "style": style})
    _add(view, "div", _QUIET, summary(verdict))
    box = _add(view, "div", f"{_PANEL};{_edge(headline.tone, 5)}")
    _add(box, "div", "font-size:1.2em;font-weight:600", headline.title)
    for sentence in headline.sentences:
        _add(box, "div", _LINE, sentence)
    return view


def _edge(tone: str, width: int) -> str:
    return f"border-left:{width}px solid {_TONES[tone]}"


def _findings(view: Element, findings: Sequence[Finding], settled: Sequence[Finding] = ()) -> None:
    for finding in findings:
        status, tone = ("avoided", "good") if finding in settled else (finding.severity, finding.severity)
        box = _add(view, "div", f"margin:.6em 0;padding-left:.9em;{_edge(tone, 3)}")
        _add(box, "div", "font-weight:600", f"{status} {finding.code} {finding.name}")
        _add(box, "div", _LINE, finding.message)
        _add(box, "div", _LINE, f"Fix: {finding.fix}")


def _table(view: Element, rows: Sequence[Sequence[str]]) -> None:
    table = _add(_add(view, "div", "overflow-x:auto"), "table", "margin:.4em 0;border-collapse:collapse;color:inherit")
    for place, row in enumerate(rows):
        line = _add(table, "tr", f"background:none;font-weight:{400 if place else 600}")
        for column, cell in enumerate(row):
            style = f"{_CELL};font-weight:inherit;white-space:nowrap;text-align:{'right' if column else 'left'}"
            _add(line, "td" if place and column else "th", style, short_name(cell))


def _code(view: Element, source: str) -> None:
    style = f"{_PANEL};max-height:12em;overflow:auto;white-space:pre-wrap;color:inherit"
    _add(view, "pre", style).text = "\n".join(map(printable, source.split("\n")))


def _closed(view: Element, verdict: Verdict) -> str:
    for line in (*data_lines(verdict), *coverage_lines(verdict)):
        _add(view, "div", _QUIET, line.text)
    return tostring(view, encoding="unicode", method="html")
