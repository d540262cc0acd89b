"""Checks a script or notebook, together with the table that it reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from loo_advisor.advice.engine import apply_rules, judge
from loo_advisor.advice.registry import selected_rules
from loo_advisor.core.code import CodeFacts
from loo_advisor.core.design import Design, Plan
from loo_advisor.core.options import Options
from loo_advisor.core.record import Location, Severity
from loo_advisor.core.report import Finding, Related, Unchecked, Verdict
from loo_advisor.inputs.script_table import ConfiguredTable, ScriptTables
from loo_advisor.scripts.project import Project
from loo_advisor.scripts.scan import scan_file
from loo_advisor.scripts.source import UnreadableScriptError

SCRIPT_SUFFIXES = (".py", ".ipynb")
MOST_LISTED = 10
"""Further evaluations that a finding points to."""


class PartlyCheckedError(UnreadableScriptError):
    """Some statements do not parse. The verdicts are on the others."""

    def __init__(self, fault: str, verdicts: list[Verdict]) -> None:
        super().__init__(f"{fault} Only the statements that parse were checked." if verdicts else fault)
        self.verdicts = verdicts


class ScriptChecker:
    """Reads each table and imported module once, and reports each cause once, however many scripts share it."""

    def __init__(self) -> None:
        self._project = Project()
        self._tables = ScriptTables(self._project)
        self._reported: set[object] = set()

    def check(self, path: Path, options: Options, configured: Mapping[Path, ConfiguredTable]) -> list[Verdict]:
        scan = scan_file(path, options, self._project)
        verdicts = [self._judge(design, path, configured) for design in scan.designs]
        causes: dict[object, list[tuple[Finding, Design]]] = {}
        for verdict in verdicts:
            for finding in verdict.findings:
                places = [finding.location, verdict.design.location, *(each.location for each in finding.related)]
                if not any(scan.is_ignored(finding.code, place) for place in places):
                    causes.setdefault(_cause(finding, verdict.design), []).append((finding, verdict.design))
        findings: dict[int, list[Finding]] = {}
        for cause, instances in causes.items():
            gravest, design = min(instances, key=lambda each: get_args(Severity).index(each[0].severity))
            if (cause, gravest.severity) not in self._reported:
                self._reported.add((cause, gravest.severity))
                others = [other for _, other in instances if other is not design]
                findings.setdefault(id(design), []).append(_listing(gravest, others))
        verdicts = [each.replace(findings=tuple(findings.get(id(each.design), ()))) for each in verdicts]
        if scan.fault:
            raise PartlyCheckedError(scan.fault, with_notices(verdicts, scan.notices))
        return with_notices(verdicts or [nothing_checked(path, options, "no evaluation found")], scan.notices)

    def _judge(self, design: Design, script: Path, configured: Mapping[Path, ConfiguredTable]) -> Verdict:
        design, notices = self._tables.added_to(design, script, configured)
        verdict = judge(design) if design.data else apply_rules(design)
        return verdict.replace(notices=notices)


def _cause(finding: Finding, design: Design) -> object:
    """What findings share if one change would remove them all: the line that they point to, or else their file."""
    is_at_evaluation = finding.location == design.location
    place = next((each.location for each in finding.related), None) if is_at_evaluation else finding.location
    if finding.code == "LOO401":  # a file that logs many searches has one way of tuning, whoever calls it
        return finding.code, finding.message, (place or design.location).path
    return finding.code, finding.message, place or design.location.path


def _listing(finding: Finding, others: list[Design]) -> Finding:
    places = [place for place in dict.fromkeys(each.location for each in others) if place != finding.location]
    related = [Related(label="also affects", location=place) for place in places[:MOST_LISTED]]
    if len(places) > MOST_LISTED:
        related.append(Related(label=f"and {len(places) - MOST_LISTED:,} more, up to", location=places[-1]))
    return finding.replace(related=(*finding.related, *related))


def with_notices(verdicts: list[Verdict], notices: tuple[str, ...]) -> list[Verdict]:
    """A file's notices go with its first verdict."""
    return [first.replace(notices=(*notices, *first.notices)) for first in verdicts[:1]] + verdicts[1:]


def nothing_checked(path: Path, options: Options, reason: str) -> Verdict:
    design = Design(location=Location(path=str(path)), options=options, plan=Plan(scheme=None), code=CodeFacts())
    rules = selected_rules(options.selection, options.ignore)
    return Verdict(design=design, not_checked=tuple(Unchecked(code=rule.code, reason=reason) for rule in rules))
