from loo_advisor.advice.folds import folds_of, infeasible
from loo_advisor.advice.goal import goal_of
from loo_advisor.advice.rule import Outcomes, Problem, rule
from loo_advisor.advice.units import too_few_for_interval
from loo_advisor.concepts.schemes import scheme_of
from loo_advisor.concepts.schemes.groups import only_one_group
from loo_advisor.concepts.schemes.rolling import most_origins
from loo_advisor.core.design import Design, FoldFacts
from loo_advisor.core.words import counted

LOPSIDED_SHARE, LOPSIDED_RATIO = 2 / 3, 10
"""One fold with this share of the rows trains on under half as many as it tests."""
WILD_RATIO = 50
"""Testing this many times the rows that were trained on says nothing about a model that is trained on all."""


@rule("LOO501", "too-few-units", needs="data")
def too_few_units(design: Design) -> Outcomes:
    """There are too few rows, groups or origins for the scheme, or for an interval.

    It is an error when the folds cannot be drawn: more folds than groups, say, or a single group. It is a note
    when a score can be had but no interval, which takes 20 rows, 10 groups, or 10 origins over 20 time points.
    Many rows do not make up for few groups.

    ## Bad

    ```sh
    loo-advisor check --n-rows 400 --n-groups 4 --cv group-kfold:10
    ```

    ## Good

    ```sh
    loo-advisor check --n-rows 400 --n-groups 40 --cv group-kfold:10
    ```
    """
    data, plan, goal = design.required_data, design.plan, goal_of(design)
    folds = folds_of(design)
    if goal.unit and (message := only_one_group(data)):
        yield Problem("error", message, "collect more groups or, if these are crossed, name just one with --group.")
    elif reason := infeasible(design):
        yield Problem("error", reason, "use fewer folds, or collect more data.")
    elif _is_lopsided(folds, data.rows):
        yield Problem(
            "warning" if (folds.largest_test or 0) > WILD_RATIO * (folds.smallest_train or data.rows) else "note",
            f"The test folds hold from {folds.smallest_test:,} to {folds.largest_test:,} rows. Most of the score comes "
            f"from one fold, whose model is trained on {counted(folds.smallest_train or 0, 'row')}.",
            "check that the folds and groups are the ones that you mean, or divide the largest.",
        )
    else:
        origins = plan.k if scheme_of(plan).forward else None
        points = most_origins(data.time.points, 1) if data.time and goal.future else None
        if points and origins and design.spec.horizon:
            points = min(points, origins * design.spec.horizon)
        if shortage := too_few_for_interval(data.rows, goal.unit.entities if goal.unit else None, points, origins):
            yield Problem("note", f"No interval can be given: {shortage}.", "treat the score as a rough guide.")


def _is_lopsided(folds: FoldFacts, rows: int) -> bool:
    smallest, largest = folds.smallest_test or rows, folds.largest_test or 0
    is_backtest = (folds.lead or 0) > 0  # its sizes are only bounds, and it trains on no later fold
    return not is_backtest and largest > LOPSIDED_SHARE * rows and largest > LOPSIDED_RATIO * smallest
