from loo_advisor.advice.folds import folds_of
from loo_advisor.advice.goal import goal_of
from loo_advisor.advice.metric_fit import unknown_folds
from loo_advisor.advice.recommend import options_for
from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.concepts.axes.space import AREA
from loo_advisor.core.design import Design


@rule("LOO108", "nearby-rows", needs="data")
def nearby_rows(design: Design) -> Outcomes:
    """Rows at near positions have like targets, and the split ignores that.

    A model that has trained on a test row's neighbours only has to interpolate. That is the right test for filling in
    a map of an area that was sampled evenly. It flatters a model that will be used elsewhere, or between clusters of
    samples. A table cannot say which is meant, so this is a question unless you say `--unseen area`.

    Coordinates are found by their names, such as `lat` and `lon`, or given with `--coordinates`. They are reported
    when what a linear model on the other inputs leaves of the target is alike among the five nearest positions, or
    when the target itself is strongly alike among them.

    ## Bad

    ```sh
    loo-advisor check examples/plots.csv --target biomass --unseen area --cv kfold:5
    ```

    ## Good

    ```sh
    loo-advisor check examples/plots.csv --target biomass --unseen area --cv spatial-blocks:10
    ```
    """
    data, goal, folds = design.data, goal_of(design), folds_of(design)
    if not (data and data.inspected) or data.outdated:
        yield NotChecked("profile again" if data and data.outdated else "no data seen")
        return
    if not (space := data.space) or goal.rows_declared:
        return
    is_goal, columns = "space" in goal.axes, " and ".join(space.columns)
    if not (is_goal or space.dependent):
        if data.target is None:
            yield NotChecked("no target given")
    elif folds.kept_apart is None:
        yield NotChecked(unknown_folds(design))
    elif AREA.leaks(design, folds) and is_goal:
        message = f"New areas are the goal, but the folds test rows whose neighbours in {columns} they train on."
        yield Problem("error", message, f"hold out whole regions{options_for(design)}.", space.columns)
    elif AREA.leaks(design, folds):
        message = (
            f"{data.target} is alike among rows that are close in {columns}: {space.evidence}. "
            "Will the model be used in new areas?"
        )
        yield Problem("note", message, _fix(design), space.columns)


def _fix(design: Design) -> str:
    if design.code:
        return "if so, split by region with GroupKFold. To fill in this same map, add `# loo-advisor: ignore[LOO108]`."
    dismissal = "" if goal_of(design).axes - {"copies"} else " To fill in this same map, say --unseen row."
    return f"if so, hold out whole regions (--unseen area).{dismissal}"
