"""From what the command line names (paths, counts, configured designs) to reports, or to a request for one table."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import click

from loo_advisor.api.checking import check_request
from loo_advisor.api.report import Report
from loo_advisor.cli.config import Config, NamedDesign, find_config, load_config, mentions_tool
from loo_advisor.cli.options import given_options
from loo_advisor.cli.outputs import require_writable
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.inputs.plans import plan_of
from loo_advisor.inputs.profile import PROFILE_SUFFIX, StaleProfileError, stored_facts
from loo_advisor.inputs.request import Request
from loo_advisor.inputs.script import SCRIPT_SUFFIXES, PartlyCheckedError, ScriptChecker, nothing_checked, with_notices
from loo_advisor.scripts.discovery import find_scripts, is_excluded
from loo_advisor.scripts.source import UnreadableScriptError

Check = Callable[[], Iterable[Report]]
"""One input's work. It may fail, even after some reports, without stopping the others."""


def checks(paths: Sequence[str], design: str | None, config: Config, given: Options) -> Iterator[Check]:
    options = config.options.overridden_by(given)
    if paths and design:
        raise click.UsageError("Give paths or --design, not both.")
    if paths:
        yield from _path_checks(paths, config, given)
    elif not design and given.given_counts:
        yield partial(_check_data, None, options)
    elif design or config.designs:
        for each in [config.design(design)] if design else config.designs.values():
            yield partial(_check_design, each, config, each.options.overridden_by(given))
    else:
        raise AdvisorError(
            "Nothing to check. Name a table, script or folder; give --n-rows; or add a design with `loo-advisor init`."
        )


def _path_checks(paths: Sequence[str], config: Config, given: Options) -> Iterator[Check]:
    checker, load = ScriptChecker(), cache(load_config)
    files = [name for name in dict.fromkeys(paths) if not Path(name).is_dir()]
    tables = [name for name in files if not name.lower().endswith((*SCRIPT_SUFFIXES, PROFILE_SUFFIX))]

    @cache
    def config_in(folder: Path) -> Config:
        nearest = None if config.is_named else find_config(folder.resolve())
        return load(nearest) if nearest and nearest != config.path and mentions_tool(nearest) else config

    def options_for(path: Path) -> Options:
        own = config_in(path.parent)
        return own.options_for(path, own.options.overridden_by(given))

    def script(path: Path, was_named: bool) -> Iterator[Report]:
        own = config_in(path.parent)
        if is_excluded(path, own.exclude, own.root):  # even if it is named, because the hook names every file
            return
        try:
            yield from map(Report, checker.check(path, options_for(path), own.tables))
        except UnreadableScriptError as error:
            verdicts = error.verdicts if isinstance(error, PartlyCheckedError) else []
            if not was_named:
                unread = nothing_checked(path, options_for(path), "not read")
                verdicts = with_notices(verdicts or [unread], (str(error),))
            yield from map(Report, verdicts)
            if was_named:
                raise

    def table(name: str) -> list[Report]:
        [report] = _check_data(name, options_for(Path(name)))
        if len(tables) < 2 or name != tables[0] or given.test:
            return [report]
        notice = "These tables were checked one by one and not compared. To audit a split, use: " + shlex.join(
            ["loo-advisor", "check", tables[0], "--test", tables[1]]
        )
        return [Report(report.verdict.replace(notices=(*report.verdict.notices, notice)), report.table)]

    for name in dict.fromkeys(paths):
        path = Path(name)
        if name != "-" and path.is_dir():
            yield from (partial(script, each, False) for each in find_scripts(path, config.exclude, config.root))
        elif path.suffix.lower() in SCRIPT_SUFFIXES:
            yield partial(script, path, True)
        else:
            yield partial(table, name)


def _check_data(data: str | None, options: Options) -> list[Report]:
    return [check_request(Request(data, options))]


def _check_design(design: NamedDesign, config: Config, options: Options) -> list[Report]:
    data, profile = (path if path and path.is_file() else None for path in (design.data, design.profile))
    options = config.options_for(design.data, options) if design.data else options
    notices = []
    if profile:
        try:
            stored_facts(profile, options, data)
        except StaleProfileError as stale:
            command = f"`loo-advisor profile --design {design.name}`"
            if not data:
                raise AdvisorError(f"{stale} The data is not here. Profile again where it is: {command}.") from None
            notices.append(f"{stale} The data was checked instead. Run {command}.")
        if data and (notices or options.measure or options.test or plan_of(options).assigned):
            profile = None
    source = profile or data
    if not source and not options.given_counts:
        wanted = " nor ".join(str(path) for path in (design.data, design.profile) if path) or "data nor profile"
        raise AdvisorError(f"{design.location}: the design {design.name!r} cannot be checked: found neither {wanted}.")
    report = check_request(Request(source, options, is_profile=profile is not None))
    verdict = report.verdict
    findings = tuple(finding.replace(location=design.location) for finding in verdict.findings)
    return [Report(verdict.replace(findings=findings, notices=(*notices, *verdict.notices)), report.table)]


def table_request(table: str | None, design: str | None, config: Config, given: Options) -> Request:
    """For the commands that work on exactly one table."""
    if (table is None) == (design is None):
        raise click.UsageError("Give a table or --design." if table is None else "Give a table or --design, not both.")
    if design is None:
        return Request(table, config.options_for(Path(str(table)), config.options.overridden_by(given)))
    named = config.design(design)
    if not named.data:
        raise AdvisorError(f"{named.location}: the design {design!r} names no data.")
    return Request(str(named.data), config.options_for(named.data, named.options.overridden_by(given)))


def checked_request(
    table: str | None,
    design: str | None,
    config: Path | None,
    values: Mapping[str, Any],
    html: Path | None,
    outputs: Sequence[Path | None] = (),
) -> Request:
    """The request, once it is known that every output can be written."""
    settings = load_config(config)
    request = table_request(table, design, settings, given_options(values))
    options = request.options
    model_files = [name.rpartition(":")[0] for name in options.model]
    require_writable([*outputs, html], [request.data, options.test, options.resume, *model_files, *settings.files])
    if html:
        from loo_advisor.outputs.pages import require_page_extra

        require_page_extra()
    return request if "jobs" in options.model_fields_set else replace(request, options=options.replace(jobs="auto"))
