from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.core.design import Design
from loo_advisor.core.report import Related
from loo_advisor.core.words import counted

_WORDING = {
    "fit": (
        "The model is fitted on rows that it is then scored on, so the score is a training score.",
        "fit on the training rows only, as in model.fit(X[train], y[train]).",
    ),
    "early-stopping": (
        "The rows that the model is scored on also choose where it stops, or which epoch is kept.",
        "stop on a validation set that is split from the training rows.",
    ),
    "frozen": (
        "A frozen model was fitted on the rows that it is scored on, and cross-validation does not refit it.",
        "pass the model itself, so that each fold fits its own.",
    ),
    "warm-start": (
        "One model goes on learning from fold to fold, so it has already trained on the later folds' test rows.",
        "build a fresh model inside the loop, as with clone(model).",
    ),
}


@rule("LOO405", "held-out-rows-in-fit")
def held_out_rows_in_fit(design: Design) -> Outcomes:
    """The fit, or its early stopping, sees the rows that it is scored on.

    That happens when a loop fits on the whole table in place of the training rows, when the test rows stop the
    fit or pick its best epoch, when one network or warm-started model is reused across folds, and when index pairs
    overlap. The score is then partly or wholly a training score. An `eval_set` without early stopping only logs, and
    is fine.

    ## Bad

    ```python
    from sklearn.model_selection import KFold
    from sklearn.svm import SVC

    for train, test in KFold(5).split(X):
        print(SVC().fit(X, y).score(X[test], y[test]))
    ```

    ## Good

    ```python
    from sklearn.model_selection import KFold
    from sklearn.svm import SVC

    for train, test in KFold(5).split(X):
        print(SVC().fit(X[train], y[train]).score(X[test], y[test]))
    ```
    """
    if design.folds and (rows := design.folds.rows_on_both_sides):
        yield Problem(
            "error",
            f"The splits put {counted(rows, 'row')} in both the training and the test set of one fold.",
            "remove each fold's test rows from its training indices.",
        )
    if design.code:
        for exposure in design.code.exposures:
            is_elsewhere = exposure.location.path != design.location.path
            related = (Related(label="held out here", location=design.location),) if is_elsewhere else ()
            yield Problem("error", *_WORDING[exposure.how], location=exposure.location, related=related)
        if not design.code.fit_followed:
            yield NotChecked("the rows that the model has learned from could not be followed")
