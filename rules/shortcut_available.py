from loo_advisor.advice.cost import cost_of
from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.concepts.models import has_shortcut
from loo_advisor.concepts.schemes import scheme_of
from loo_advisor.core.design import Design
from loo_advisor.core.words import counted

MANY_FITS = 100
"""Fewer refits of a cheap model take about a second, which nobody needs telling about."""
LEAST_SQUARES = {"linear", "LinearRegression", "ridge", "Ridge"}
WITH_PATH = {"ridge", "Ridge", "pls", "PLSRegression", "knn", "KNeighborsRegressor", "KNeighborsClassifier"}
"""One solve serves all their candidates. Other searches gain too, but still fit each one."""


@rule("LOO303", "shortcut-available")
def shortcut_available(design: Design) -> Outcomes:
    """An exact shortcut would replace many refits.

    For least squares, ridge, logistic regression, PLS, lasso, k-NN, LDA and kernel ridge, held-out predictions
    follow from a few fits, with the scaler refitted exactly in every fold. In a nested search over ridge, PLS or
    k-NN, one solve a fold serves every candidate. `loo-advisor run` and `loo_advisor.cross_val_predict` do this by
    themselves, and refit wherever the answer could differ.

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
    elif fits >= MANY_FITS and (gain := _gain(design)):
        yield Problem(
            "note",
            f"The plan takes {counted(fits, 'refit')}; {gain}.",
            "use `loo-advisor run`, or loo_advisor.cross_val_predict in place of scikit-learn's.",
        )


def _gain(design: Design) -> str | None:
    plan, scheme = design.plan, scheme_of(design.plan)
    names = {model.name for model in plan.models}
    if not all(has_shortcut(model, design.data.task if design.data else None) for model in plan.models):
        return None
    if design.options.sample_weight and not names <= {*LEAST_SQUARES, "logistic", "LogisticRegression"}:
        return None
    if plan.selection == "nested" and plan.candidates != 1:
        is_shared = plan.inner is None or plan.inner.owner in ("GridSearchCV", "RandomizedSearchCV")
        has_path = is_shared and not design.options.sample_weight and names <= WITH_PATH
        return "one solve a fold serves every value of alpha, k or the number of components" if has_path else None
    by_sums = names <= LEAST_SQUARES and (scheme.leaves_one_out or (scheme.forward and not scheme.by_group))
    return "an exact shortcut gives the same predictions from a few" if scheme.leaves_one_row_out or by_sums else None
