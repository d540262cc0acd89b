"""`loo-advisor split`."""

import sys
from pathlib import Path
from typing import Any

import click

from loo_advisor.advice.leaks import plan_leaks
from loo_advisor.advice.phrasing import assumption, scheme_title
from loo_advisor.api.checking import check_request, splitter_of
from loo_advisor.cli import options as spec
from loo_advisor.cli.config import load_config
from loo_advisor.cli.inputs import table_request
from loo_advisor.cli.outputs import require_writable, write_table
from loo_advisor.core.words import counted
from loo_advisor.render.lines import Line, show


@click.command(short_help="Write the recommended folds for any other tool.")
@click.argument("table", required=False)
@click.option("-o", "--output", type=spec.FILE, required=True, help="A CSV or .parquet file.")
@spec.vocabulary(spec.ROLES, spec.PLAN, spec.FORCE, spec.READING)
@spec.design_option
@spec.config_option
def split(table: str | None, output: Path, design: str | None, config: Path | None, **values: Any) -> None:
    """Write the folds of the recommended scheme, or of a --cv that does not leak, for PyTorch, R or any other tool.

    `row` counts TABLE's data rows from 0; rows without a target are left out. A `fold` of -1 is never tested.

    \b
    Examples:
      loo-advisor split visits.csv --target severity -o folds.csv
      loo-advisor split sales.csv --target units --time week --cv rolling:5 -o folds.parquet
    """
    from loo_advisor.api.fold_table import fold_table, how_to_read

    settings = load_config(config)
    request = table_request(table, design, settings, spec.given_options(values))
    require_writable([output], [request.data, *settings.files])
    report, options = check_request(request), request.options
    plan, lines = report.verdict.design, []
    if options.cv and (options.force or not plan_leaks(plan)):
        splitter, title = splitter_of(report), scheme_title(plan)
        if plan_leaks(plan):
            lines.append(Line("These folds leak, and were written only because of --force.", "bold red"))
    else:
        splitter, title = report.splitter, report.recommendation.title if report.recommendation else ""
        if options.cv:
            lines.append(Line(f"--cv {options.cv} leaks, so these are the recommended folds instead.", "yellow"))
    folds = fold_table(splitter)
    write_table(output, folds)
    lines.append(Line(f"Wrote {output}: {title}, {counted(splitter.get_n_splits(), 'split')}.", "bold"))
    show([*lines, Line(assumption(plan)), Line(how_to_read(folds))], sys.stdout)
