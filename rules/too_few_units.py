from loo_advisor.advice.folds import infeasible
from loo_advisor.advice.goal import goal_of
from loo_advisor.advice.rule import Outcomes, Problem, rule
from loo_advisor.advice.units import too_few_for_interval
from loo_advisor.core.design import Design
from loo_advisor.core.schemes import most_origins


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
    data, plan, goal = design.data, design.plan, goal_of(design)
    assert data is not None
    if goal.unit and goal.unit.count == 1:
        message = f"All rows fall in one group of {goal.unit.column}, so new groups cannot be assessed."
        yield Problem("error", message, "collect more groups or, if these are crossed, name just one with --group.")
    elif reason := infeasible(design):
        yield Problem("error", reason, "use fewer folds, or collect more data.")
    else:
        origins = plan.k if plan.traits.forward else None
        points = most_origins(data.time.points, 1) if data.time and goal.future else None
        if shortage := too_few_for_interval(data.rows, goal.unit.count if goal.unit else None, points, origins):
            yield Problem("note", f"No interval can be given: {shortage}.", "treat the score as a rough guide.")
