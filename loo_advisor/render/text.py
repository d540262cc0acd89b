"""A report as text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import get_args

from loo_advisor.concepts.schemes import title_of
from loo_advisor.core.profile import DUPLICATE_SETS
from loo_advisor.core.record import COUNTS, Severity
from loo_advisor.core.report import NO_CODE, Cost, Finding, Recommendation, Verdict
from loo_advisor.core.words import counted, duration, joined, listed
from loo_advisor.render.lines import Line

NAMED_INPUTS = 6
MOST_LISTED = 200
_STYLES = {"error": "bold red", "warning": "bold yellow", "note": "cyan"}


def summary(verdict: Verdict) -> str:
    data, source = verdict.design.data, verdict.design.location.path
    if not data:
        return source
    text = counted(data.rows, "row")
    if data.rows_without_target:
        text += f" ({data.rows_without_target:,} more have no target)"
    if data.target:
        text += f"; predicting {data.target}"
    if data.class_counts:
        text += f" ({len(data.class_counts):,} classes)"
    if features := data.features:
        names = joined(features) if len(features) <= NAMED_INPUTS else counted(len(features), "input")
        text += f" from {names}" if data.target else f", with {names}"
    if test := verdict.design.options.test:
        source = f"{source} and {test}"
    return text if source == COUNTS else f"{source}: {text}"


def data_lines(verdict: Verdict) -> Iterator[Line]:
    """What was decided about the table on the user's behalf."""
    data = verdict.design.data
    if data and verdict.design.options.verbose and len(data.features) > NAMED_INPUTS:
        yield Line(f"Inputs: {listed(data.features, MOST_LISTED)}.", "dim")
    if data and data.left_out:
        most = MOST_LISTED if verdict.design.options.verbose else NAMED_INPUTS
        yield Line(f"Not inputs: {listed([f'{each.column} ({each.reason})' for each in data.left_out], most)}.", "dim")
    yield from (Line(notice, "dim") for notice in verdict.notices)


def finding_lines(finding: Finding, *, located: bool = False, settled: bool = False) -> Iterator[Line]:
    place = f"{finding.location}: " if located else ""
    status, style = ("avoided", "green") if settled else (finding.severity, _STYLES[finding.severity])
    yield Line()
    yield Line(f"{place}{status} {finding.code} {finding.name}", style, wraps=False)
    yield Line(finding.message, indent=2)
    yield from (Line(f"{related.label}: {related.location}", "dim", 2) for related in finding.related)
    yield Line(f"fix: {finding.fix}", indent=2)


def audit_sentences(verdict: Verdict) -> Iterator[str]:
    """What crosses a split that the user assigned."""
    if not (audit := verdict.design.audit):
        return
    of_all = f"of the {counted(audit.test_rows, 'test row')}"
    for each in audit.overlap:
        others = each.shared - len(each.examples)
        examples = ", ".join(each.examples) + (f" and {others:,} more" if others else "")
        if each.column == DUPLICATE_SETS:
            if each.shared:
                yield f"{each.test_rows:,} {of_all} have a copy in training: {examples}."
        elif each.shared:
            shared = f"{counted(each.shared, 'value')} of {each.column} {'is' if each.shared == 1 else 'are'}"
            yield f"{shared} on both sides, with {each.test_rows:,} {of_all}: {examples}."
        else:
            yield f"No value of {each.column} is on both sides."
        if each.validation_rows:
            yield f"Of the validation rows, {each.validation_rows:,} share theirs with a training row."
    if time := audit.time:
        axis = joined(time.columns)
        if time.test_rows:
            late = f"{time.training_rows:,} of the training rows come too late"
            yield f"By {axis}, {late} for {time.test_rows:,} {of_all}."
        else:
            yield f"By {axis}, every test row is later than all training rows."


def audit_lines(verdict: Verdict) -> Iterator[Line]:
    return map(Line, audit_sentences(verdict))


def price(cost: Cost | Recommendation) -> str:
    """To follow a scheme's title, as in ", 50 fits, about 3 s"."""
    fits = f", {counted(cost.fits, 'fit')}" if cost.fits else ""
    return f"{fits}, about {duration(cost.seconds)}" if cost.seconds else fits


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(counted(counts[each], each) for each in get_args(Severity) if counts[each]) or "no findings"


def not_checked(verdicts: Sequence[Verdict]) -> str:
    """The rules that lacked something, by name, with what each lacked."""
    names: defaultdict[str, set[str]] = defaultdict(set)
    for entry in (entry for verdict in verdicts for entry in verdict.not_checked):
        names[entry.reason].add(f"{entry.code} {entry.name}".strip())
    return "; ".join(f"{', '.join(sorted(each))} ({reason})" for reason, each in names.items())


def coverage_lines(verdict: Verdict) -> Iterator[Line]:
    """Silence about a rule must not read as a pass."""
    if verdict.design.options.verbose and verdict.not_checked:
        yield Line(f"Not checked: {not_checked([verdict])}.", "dim")
    elif reasons := dict.fromkeys(each.reason for each in verdict.not_checked if each.reason != NO_CODE):
        yield Line(f"Some rules were not checked: {'; '.join(reasons)}.", "dim")


def _has_warning(verdict: Verdict) -> bool:
    return any(finding.reaches("warning") for finding in verdict.findings)


def _verdict_sentence(verdict: Verdict) -> str:
    """What is wrong with the plan, if anything."""
    title = f"{title_of(verdict.design)}{price(verdict.cost)}"
    if verdict.leaks:
        return f"The plan leaks: {title}."
    if _has_warning(verdict):
        return f"The plan needs a change: {title}."
    if not verdict.design.data:
        return f"The plan was not checked against any data: {title}."
    return f"No fault was found in the plan: {title}."


def report_lines(verdict: Verdict) -> Iterator[Line]:
    advice, fails = verdict.recommendation, verdict.leaks or _has_warning(verdict)
    yield Line(summary(verdict), "dim")
    yield Line()
    yield Line(_verdict_sentence(verdict), "bold red" if fails else "bold green" if verdict.design.data else "bold")
    yield from audit_lines(verdict)
    for finding in verdict.findings:
        yield from finding_lines(finding)
    yield Line()
    if advice and (fails or not verdict.design.audit):
        yield Line(f"Recommended: {advice.title}{price(advice)}.", "bold")
        yield Line(f"{advice.reason} {advice.assumption}", indent=2)
        if advice.economies:
            yield Line(f"To fit the budget: {', then '.join(advice.economies)}.", indent=2)
        yield Line(f"options: {advice.options}", indent=2, wraps=False)
        yield from (Line(code, "cyan", 2, wraps=False) for code in advice.code.split("\n"))
    elif verdict.refusal:
        yield Line(f"No scheme is sound here. {verdict.refusal}", "bold red")
    yield from data_lines(verdict)
    yield from coverage_lines(verdict)
