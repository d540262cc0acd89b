from loo_advisor.advice.rule import Outcomes, Problem, rule
from loo_advisor.core.design import Design


@rule("LOO401", "selection-not-nested")
def selection_not_nested(design: Design) -> Outcomes:
    """The scores that pick a recipe are also reported as its performance.

    The best of several noisy scores is partly luck, and the luck does not carry over to new data. That holds for
    `best_score_`, and for cross-validating `best_estimator_` or `best_params_` on the rows that chose them. Choose
    inside each training fold (`--nested`), or report a test set that took no part in the choice (`--holdout`).

    ## Bad

    ```sh
    loo-advisor check --n-rows 200 --cv kfold:10 --candidates 10
    ```

    ## Good

    ```sh
    loo-advisor check --n-rows 200 --cv kfold:10 --candidates 10 --nested
    ```
    """
    plan = design.plan
    if plan.candidates != 1 and plan.selection == "reported":
        count = f"{plan.candidates:,}" if plan.candidates else "several"
        fix = "choose inside each training fold (--nested; `run` does it for you), or keep a test set (--holdout)."
        if design.code:
            fix = (
                "cross-validate the search itself, as in cross_val_score(search, X, y), or report a separate test set."
            )
        yield Problem(
            "error" if design.code else "warning",
            f"The best of {count} candidates is scored on the rows that chose it, so its score includes its luck.",
            fix,
        )
