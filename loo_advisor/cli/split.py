"""`loo-advisor split`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from loo_advisor.advice.goal import goal_of
from loo_advisor.cli import options as spec
from loo_advisor.cli.config import load_config
from loo_advisor.cli.help import SectionedCommand
from loo_advisor.cli.inputs import table_request
from loo_advisor.cli.outputs import require_writable, write_table
from loo_advisor.concepts.axes import assumption
from loo_advisor.concepts.schemes import title_of
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import counted, joined
from loo_advisor.render.lines import Line, show

if TYPE_CHECKING:
    import pandas as pd

    from loo_advisor.inputs.table import TableInput


@click.command(cls=SectionedCommand, short_help="Write the recommended folds for any other tool.")
@click.argument("table", required=False)
@click.option("-o", "--output", type=spec.FILE, required=True, help="A CSV or .parquet file.")
@click.option("--parts", metavar="70,15,15", help="Write one split, as a column `part` of train, val and test.")
@spec.vocabulary(spec.ROLES, spec.PLAN, spec.FORCE, spec.READING)
@spec.design_option
@spec.config_option
def split(
    table: str | None, output: Path, parts: str | None, design: str | None, config: Path | None, **values: Any
) -> None:
    """Write the folds that `run` would use, for PyTorch, R or any other tool.

    `row` counts TABLE's rows from 0, as pandas does; rows without a target are left out.
    A `fold` of -1 is never tested.

    \b
    Examples:
      loo-advisor split visits.csv --target severity -o folds.csv
      loo-advisor split images.csv --target label --parts 70,15,15 -o parts.csv
      loo-advisor split sales.csv --target units --time week --cv rolling:5 -o folds.parquet
    """
    from loo_advisor.inputs.table import load_table, naming
    from loo_advisor.outputs.part_table import parse_shares

    settings, given = load_config(config), spec.given_options(values)
    request = table_request(table, design, settings, given)
    if request.options.test:
        raise AdvisorError("--test is a split already.")
    if parts and given.cv:
        raise AdvisorError("--parts draws one split, so it takes no --cv.")
    shares = None if parts is None else parse_shares(parts)
    require_writable([output], [request.data, *settings.files])
    loaded = load_table(request)
    with naming(loaded.source):
        written, lines = _parts(loaded, shares, output) if shares else _folds(loaded, output)
    write_table(output, written)
    show([*lines, *(Line(notice, "dim") for notice in loaded.dataset.notices)], sys.stdout)


def _folds(table: "TableInput", output: Path) -> tuple["pd.DataFrame", list[Line]]:
    from loo_advisor.outputs.fold_table import fold_table, how_to_read
    from loo_advisor.stages.splitting import split_table

    made = split_table(table)
    settled, splits = made.settled, counted(sum(map(len, made.folds)), "split")
    lines = [Line(f"Wrote {output}: {title_of(settled.running)}, {splits}.", "bold")]
    if settled.chosen == "instead of the plan":
        lines.append(Line(f"--cv {table.options.cv} {settled.fault}, so these are the recommended folds.", "yellow"))
    elif settled.fault == "leaks":
        why = "only because of --force" if settled.chosen == "forced" else "as you assigned them"
        lines.append(Line(f"These folds leak, and were written {why}.", "bold red"))
    lines += [Line(assumption(settled.running, goal_of(settled.running))), Line(how_to_read(made.folds[0]))]
    return fold_table(table, made.folds), lines


def _parts(table: "TableInput", shares: list[float], output: Path) -> tuple["pd.DataFrame", list[Line]]:
    from loo_advisor.outputs.part_table import part_table

    written, shortfalls = part_table(table, shares)
    counts = written["part"].value_counts()
    sizes = joined([f"{counts[name]:,} {name}" for name in ("train", "val", "test") if name in counts])
    lines = [Line(f"Wrote {output}: {sizes} rows.", "bold"), Line(assumption(table.design, goal_of(table.design)))]
    if unused := len(table.layout) - len(written):
        lines.append(Line(f"To keep the parts apart, {counted(unused, 'row')} had to be left out."))
    lines += [Line(sentence, "yellow") for sentence in shortfalls]
    return written, lines
