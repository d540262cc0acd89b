from loo_advisor.advice.cost import cost_of
from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.core.design import Design
from loo_advisor.core.words import counted

MANY_FITS = 100
"""Fewer refits of a cheap model take about a second, which nobody needs telling about."""


@rule("LOO303", "shortcut-available")
def shortcut_available(design: Design) -> Outcomes:
    """An exact shortcut would replace many refits.

    For least squares, ridge, logistic regression, PLS, lasso, k-NN, LDA and kernel ridge, held-out predictions
    follow from a few fits, with the scaler refitted exactly in every fold. `loo-advisor run` and
    `loo_advisor.cross_val_predict` do this by themselves, and refit wherever the answer could differ.

    ## Bad

    ```sh
    loo-advisor check --n-rows 2000 --cv loo --model ridge
    ```

    ## Good

    ```sh
    loo-advisor check --n-rows 2000 --cv kfold:10 --model ridge
    ```
    """
    plan, fits = design.plan, cost_of(design).fits
    if design.seconds is not None or not plan.stated or (design.code and design.code.takes_shortcuts):
        return
    if not plan.models:
        yield NotChecked("no model given")
    elif fits is None:
        yield NotChecked("the number of fits is not known")
    elif fits >= MANY_FITS and all(model.shortcut for model in plan.models):
        least_squares = all(model.recipe in ("linear", "ridge") for model in plan.models)
        if plan.scheme == "loo" or (least_squares and plan.scheme in ("logo", "rolling")):
            yield Problem(
                "note",
                f"The plan takes {counted(fits, 'refit')}; an exact shortcut gives the same predictions from a few.",
                "use `loo-advisor run`, or loo_advisor.cross_val_predict in place of scikit-learn's.",
            )
