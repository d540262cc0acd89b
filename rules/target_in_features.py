from loo_advisor.advice.phrasing import as_options
from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.core.design import Design


@rule("LOO106", "target-in-features", needs="data")
def target_in_features(design: Design) -> Outcomes:
    """The target is a copy or recoding of an input, or simple arithmetic on two.

    The model then only has to find the formula, and no split can make its score mean anything. Such inputs were
    nearly always computed from the outcome, or along with it, and will not be known when a prediction is needed.

    The search is bounded. It covers copies, relabelled classes, changes of unit, logarithms and powers of one
    input, and the sum, mean, difference, product, ratio and percent change of two, up to rounding. A pass does not
    show that every input is known at prediction time.

    ## Bad

    ```sh
    loo-advisor check examples/orders.csv --target revenue --cv kfold:5
    ```

    ## Good

    ```sh
    loo-advisor check examples/orders.csv --target revenue --drop quantity --cv kfold:5
    ```
    """
    data = design.data
    assert data is not None
    if not data.inspected or data.target is None:
        yield NotChecked("no target given" if data.inspected else "no data seen")
    for found in data.target_formulas:
        which = found.columns[0] if len(found.columns) == 1 else "whichever is not known at prediction time"
        how = "" if design.code else f" ({as_options({'drop': ','.join(found.columns)})})"
        yield Problem(
            "warning",
            f"The target {data.target} is {found.formula}. A score would only show that the model can work that out.",
            f"leave {which} out of the inputs{how}.",
            found.columns,
        )
