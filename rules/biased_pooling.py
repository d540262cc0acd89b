from loo_advisor.advice.metric_fit import scorings
from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.advice.schemes import TRIMMED_ROWS, tilts_by_group
from loo_advisor.core.design import Design


@rule("LOO203", "biased-pooling")
def biased_pooling(design: Design) -> Outcomes:
    """AUC or a correlation is pooled over leave-one-out predictions.

    Leaving a row out moves the training mean, or class balance, away from that row. Each prediction is nudged
    against its own answer, and a metric that ranks predictions from different folds picks that up: on pure noise
    AUC falls below 0.5 and the correlation approaches -1. Other class metrics suffer too, on small tables and
    when a group with one label is left out; that gets a note.

    ## Bad

    ```sh
    loo-advisor check --class-counts 30,30 --cv loo --metric auc --aggregate pooled
    ```

    ## Good

    ```sh
    loo-advisor check --class-counts 30,30 --cv stratified-kfold:10 --metric auc
    ```
    """
    noted, rows = False, design.data.rows if design.data else 0
    for scoring in scorings(design):
        if isinstance(scoring, NotChecked):
            yield scoring
            continue
        metric, folds, where = scoring.metric, scoring.folds, scoring.use.location
        if metric.aggregation == "per-fold" and scoring.use.aggregate == "pooled":
            harm = "moves the model against it, so the score is biased downwards, most for weak models."
            if folds.largest_test == 1:
                message = f"{scoring.label} is pooled over leave-one-out predictions. Leaving out a row {harm}"
                yield Problem("error", message, scoring.remedy, location=where)
            elif folds.single_group_tests and folds.test_lacks_variety == 1:
                message = f"{scoring.label} is pooled over groups with one target value. Leaving out a group {harm}"
                yield Problem("warning", message, scoring.remedy, location=where)
        elif metric.aggregation != "per-fold" and not noted and tilts_by_group(design):
            noted = True
            yield Problem(
                "note",
                f"Most groups hold one class, so leaving one out tilts the training classes against it. "
                f"{scoring.label} is pessimistic for a weak model, and can fall far below chance.",
                "put groups of every class in each fold, with --cv stratified-group-kfold:K.",
                location=where,
            )
        elif metric.task == "classification" and folds.largest_test == 1 and 0 < rows < TRIMMED_ROWS and not noted:
            noted = True
            yield Problem(
                "note",
                f"With {rows} rows, leaving one out tilts the training classes against it. "
                f"{scoring.label} is pessimistic for a weak or heavily penalised model.",
                "keep the training classes level with --cv trimmed-stratified-kfold:K.",
                location=where,
            )
