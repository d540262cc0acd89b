from loo_advisor.advice.rule import Outcomes, Problem, rule
from loo_advisor.core.design import Design
from loo_advisor.core.words import listed


@rule("LOO502", "influential-row", needs="run")
def influential_row(design: Design) -> Outcomes:
    """One row or group dominates the loss, or lies outside the range that its model was trained on.

    The score then says more about that unit than about the model. It may be a recording error, or it may be just
    the kind of case that the model will meet. It always stays in the score.

    ## Bad

    ```sh
    loo-advisor run examples/five_points.csv --target y --model linear --metric mse
    ```

    ## Good

    ```sh
    loo-advisor run examples/sales.csv --target units
    ```
    """
    for unit in design.influence or ():
        message = f"{unit.subject} carries {unit.loss_share:.0%} of the loss, as one of {unit.units:,}."
        if unit.outside_range:
            message += (
                f" It lies outside the training range of {listed(unit.outside_range, 3)}: the model extrapolates."
            )
        yield Problem("note", message, "check its values. If they are right, keep it.", unit.outside_range[:3])
