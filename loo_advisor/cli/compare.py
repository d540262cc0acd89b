"""`loo-advisor compare` and `loo-advisor score`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from loo_advisor.cli import options as spec
from loo_advisor.cli.boundary import FINDINGS
from loo_advisor.cli.help import SectionedCommand
from loo_advisor.cli.inputs import checked_request
from loo_advisor.cli.outputs import write_text
from loo_advisor.cli.printing import announce, print_scores, standard_output_reserved

if TYPE_CHECKING:
    from loo_advisor.stages.assessed import FinishedComparison

_REFERENCE = (("against-features", "A,B...", "Add the first model on these inputs alone, as the reference."),)
_PREDICTIONS = (
    ("predicted", "COL...", "Amounts, labels or probabilities; 'probability_*' takes a column for each class."),
    ("cv", "column:COL", "The column of folds. Default: one that is named like fold, split or Resample."),
    ("features", "A,B...", "The model's inputs, if the table has them. They are searched for copies across folds."),
)
_ABOUT_SCORES = ("unseen", "gap", "metric", "positive", "threshold", "weight")


@click.command(cls=SectionedCommand, short_help="Score several models on the same folds, and test their differences.")
@click.argument("table", required=False)
@spec.vocabulary(spec.ROLES, spec.PLAN, _REFERENCE, spec.FORCE, spec.RUNNING, spec.READING, spec.RULES)
@spec.format_option
@spec.html_option
@spec.design_option
@spec.config_option
@click.pass_context
def compare(
    ctx: click.Context,
    /,
    table: str | None,
    output_format: str,
    html: Path | None,
    design: str | None,
    config: Path | None,
    **values: Any,
) -> None:
    """Score each --model on the same folds of TABLE, and give its paired difference from the first.

    The folds are chosen as `run` chooses them. A --param is tuned inside each fold, for the models that have it.

    \b
    Examples:
      loo-advisor compare visits.csv --target severity --model ridge --model forest
      loo-advisor compare visits.csv --target severity --model ridge --against-features age,sex
    """
    request = checked_request(table, design, config, values, html)
    request = replace(request, options=request.options.replace(permutations=None))  # a design may set it for run
    from loo_advisor.stages.comparing import compare_stages

    with standard_output_reserved():
        finished = compare_stages(request, (), announce)
    _write(finished, output_format, html)
    ctx.exit(FINDINGS if finished.compared.reference.chosen == "forced" else 0)


@click.command(cls=SectionedCommand, short_help="Score predictions that were made elsewhere, and audit their folds.")
@click.argument("table")
@spec.vocabulary(
    _PREDICTIONS,
    tuple(each for each in spec.ROLES if each[0] != "features"),
    tuple(each for each in spec.PLAN if each[0] in _ABOUT_SCORES),
    spec.READING,
    spec.RULES,
)
@spec.format_option
@spec.html_option
@spec.config_option
@click.pass_context
def score(
    ctx: click.Context, /, table: str, output_format: str, html: Path | None, config: Path | None, **values: Any
) -> None:
    """Score the held-out predictions in TABLE as `run` scores its own, and audit the folds that they came from.

    Repeat --predicted to compare models with the first. The exit code is 1 if the folds leak.

    \b
    Examples:
      loo-advisor score oof.csv --target label --predicted prob --group patient --cv column:fold
      loo-advisor score oof.csv --target species --predicted 'probability_*'
      loo-advisor score oof.csv --target price --predicted old --predicted new
    """
    request = checked_request(table, None, config, values, html)
    from loo_advisor.stages.scoring_predictions import score_stages

    finished = score_stages(request, {})
    _write(finished, output_format, html)
    verdict = finished.compared.reference.report
    ctx.exit(FINDINGS if verdict.leaks and verdict.fails() else 0)


def _write(finished: "FinishedComparison", output_format: str, html: Path | None) -> None:
    from loo_advisor.outputs.pages import comparison_page
    from loo_advisor.render.text_comparison import comparison_lines

    try:
        if html:
            write_text(html, comparison_page(finished))
    finally:  # a full disk must not cost the scores
        compared = finished.compared
        print_scores(comparison_lines(compared), compared.to_dict, compared.reference.report, output_format)
