"""`loo-advisor check`."""

from pathlib import Path
from typing import Any

import click

from loo_advisor.advice.registry import selected_rules
from loo_advisor.api.report import Report
from loo_advisor.cli import options as spec
from loo_advisor.cli.boundary import COULD_NOT, FINDINGS, report_error
from loo_advisor.cli.config import load_config
from loo_advisor.cli.help import SectionedCommand
from loo_advisor.cli.inputs import checks
from loo_advisor.cli.outputs import require_writable, write_text
from loo_advisor.cli.printing import print_verdicts
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import counted


@click.command(cls=SectionedCommand, short_help="Lint tables, profiles, scripts, notebooks or bare counts.")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@spec.vocabulary(spec.ROLES, spec.PLAN, spec.CHECKING, spec.COUNTS, spec.READING, spec.RULES)
@spec.format_option
@spec.html_option
@spec.design_option
@spec.config_option
@click.pass_context
def check(
    ctx: click.Context,
    /,
    paths: tuple[str, ...],
    output_format: str,
    html: Path | None,
    design: str | None,
    config: Path | None,
    **values: Any,
) -> None:
    """Judge a validation plan (leave-one-out, unless --cv names another) and recommend a scheme.

    PATH is a table (- for standard input), a profile, a script, a notebook, or a folder of scripts and notebooks.
    With no path it checks the counts given, or else the designs in pyproject.toml. It fits nothing and runs none of
    your code.

    \b
    Examples:
      loo-advisor check visits.csv --target severity
      loo-advisor check visits.csv --target relapse --group patient --cv group-kfold:5 --metric auc
      loo-advisor check --n-rows 1000 --candidates 10 --metric mse
      loo-advisor check train.py notebooks/ --format github
    """
    settings, given = load_config(config), spec.given_options(values)
    options = settings.options.overridden_by(given)
    selected_rules(options.selection, options.ignore)  # a typo is one error, not one for each input
    if html:
        from loo_advisor.outputs.pages import require_page_extra

        require_page_extra()
        require_writable([html], [*paths, *settings.files])
    reports: list[Report] = []
    errors = []
    for work in checks(paths, design, settings, given):
        try:
            reports.extend(work())  # which keeps those that came before a failure
        except AdvisorError as error:
            errors.append(str(error))
    verdicts = [report.verdict for report in reports]
    is_quiet = not any(
        each.findings or each.notices or each.refusal or each.design.options.verbose for each in verdicts
    )
    are_designs = not (paths or design or errors or given.given_counts)
    if are_designs and is_quiet and output_format == "text":
        click.echo(f"Checked {counted(len(verdicts), 'design')}: no findings.")
    elif verdicts or (output_format != "text" and (not errors or len(paths) > 1)):
        print_verdicts(verdicts, errors, output_format)
    elif not errors:
        click.echo("No scripts or notebooks to check.", err=True)
    for message in errors:
        report_error(message)
    if html and reports:
        from loo_advisor.outputs.pages import reports_page

        write_text(html, reports_page([(report.verdict, report.table) for report in reports]))
    if errors:
        ctx.exit(COULD_NOT)
    ctx.exit(FINDINGS if any(verdict.fails() for verdict in verdicts) else 0)
