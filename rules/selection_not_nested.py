from loo_advisor.advice.optimism import is_slight
from loo_advisor.advice.rule import Outcomes, Problem, rule
from loo_advisor.core.design import Design
from loo_advisor.core.report import Related

FEW_MODELS = 5
"""The best of so few gains less than one standard error."""


@rule("LOO401", "selection-not-nested")
def selection_not_nested(design: Design) -> Outcomes:
    """The scores that pick a recipe are also reported as its performance.

    The best of several noisy scores is partly luck, and the luck does not carry over to new data. That holds for
    `best_score_`, and for cross-validating `best_estimator_` or `best_params_` on the rows that chose them. Choose
    inside each training fold (`--nested`), or report a test set that took no part in the choice (`--holdout`).

    In a script, picking a model, a threshold or a seed on the test set is an error, and so is scoring the winner
    again on the rows that chose it. A cross-validation that only logs or plots its best score is a note. So is a
    choice between two models, one in which an inspected table shows that luck adds less than 0.02 and, with no table,
    the best of up to five whose scores are all shown.

    ## Bad

    ```sh
    loo-advisor check --n-rows 200 --cv kfold:10 --candidates 10
    ```

    ## Good

    ```sh
    loo-advisor check --n-rows 200 --cv kfold:10 --candidates 10 --nested
    ```
    """
    plan, code = design.plan, design.code
    if plan.candidates == 1 or plan.selection != "reported":
        return
    count = f"{plan.candidates:,}" if plan.candidates else "several"
    message = f"The best of {count} candidates is scored on the rows that chose it, so its score includes its luck."
    if not code:
        fix = "choose inside each training fold (--nested; `run` does it for you), or keep a test set (--holdout)."
        yield Problem("warning", message, fix)
        return
    places = {"chosen here": code.tuned_at, "shown here": code.best_score_at}
    related = tuple(Related(label=label, location=place) for label, place in places.items() if place)
    is_small = is_slight(design, code.tried, code.choosing_share)
    if is_small is None and code.shows_all_candidates and code.tried:
        is_small = code.tried <= FEW_MODELS
    slight = " Among so few, that is slight." if is_small else ""
    if code.picks_on_test:
        yield Problem(
            "note" if plan.candidates == 2 or slight else "error",
            "The test rows pick the best of several models or thresholds, and that score is reported. It includes the "
            f"winner's luck.{slight}",
            "choose by cross-validation on the training rows, and score the test rows once.",
            related=related,
        )
        return
    fix = "cross-validate the search itself, as in cross_val_score(search, X, y), or report a separate test set."
    if code.tuned_at:
        message = "The winner of a search is scored on the rows that chose it, so its score includes its luck."
        yield Problem("note" if slight else "error", message + slight, fix, related=related)
    else:
        message = (
            "The best score of a search is shown. It includes the winner's luck, so it is no estimate for new data."
        )
        yield Problem("note", message, f"if you report it, {fix}", related=related)
