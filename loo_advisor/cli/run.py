"""`loo-advisor run`."""

from pathlib import Path
from typing import Any

import click

from loo_advisor.cli import options as spec
from loo_advisor.cli.boundary import FINDINGS
from loo_advisor.cli.help import SectionedCommand
from loo_advisor.cli.inputs import checked_request
from loo_advisor.cli.outputs import write_model, write_table, write_text
from loo_advisor.cli.printing import announce, print_scores, standard_output_reserved


@click.command(cls=SectionedCommand, short_help="Score a model with a sound scheme.")
@click.argument("table", required=False)
@spec.vocabulary(spec.ROLES, spec.PLAN, spec.CHANCE, spec.FORCE, spec.RUNNING, spec.READING, spec.RULES)
@click.option("--predictions", type=spec.FILE, help="Write the held-out predictions, as CSV or .parquet.")
@click.option("--save-model", type=spec.FILE, help="Pickle a fit on all rows. It loads without this package.")
@spec.format_option
@spec.html_option
@spec.design_option
@spec.config_option
@click.pass_context
def run(
    ctx: click.Context,
    /,
    table: str | None,
    predictions: Path | None,
    save_model: Path | None,
    output_format: str,
    html: Path | None,
    design: str | None,
    config: Path | None,
    **values: Any,
) -> None:
    """Check TABLE, and score a model on it with a sound scheme.

    With no --cv it runs the recommendation. A --cv that leaks or is over budget gives way to the recommendation,
    unless you --force it.

    \b
    Examples:
      loo-advisor run visits.csv --target severity
      loo-advisor run visits.csv --target relapse --group patient --metric auc --predictions held_out.csv
      loo-advisor run spectra.csv --target fat --model pls --param n_components=2,5,10
      loo-advisor run sales.csv --target units --time week --horizon 4 --model models.py:pipeline
    """
    request = checked_request(table, design, config, values, html, [predictions, save_model])
    from loo_advisor.api.running import run_request
    from loo_advisor.render.text_result import result_lines

    with standard_output_reserved():
        shows_the_model = output_format == "json" or request.options.verbose
        result = run_request(request, announce, wants_model=bool(save_model or html or shows_the_model))
    try:
        if predictions:
            write_table(predictions, result.predictions)
        if save_model:
            write_model(save_model, result.final_model)
        if html:
            write_text(html, result.to_html())
    finally:  # a full disk must not cost the score, nor a closed pipe the files
        print_scores(result_lines(result.outcome), result.to_dict, result.outcome.report, output_format)
    ctx.exit(FINDINGS if result.outcome.chosen == "forced" else 0)
