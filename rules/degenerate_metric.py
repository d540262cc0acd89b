from loo_advisor.advice.metric_fit import Scoring, metric_problems
from loo_advisor.advice.rule import Outcomes, rule
from loo_advisor.core.design import Design


@rule("LOO202", "degenerate-metric")
def degenerate_metric(design: Design) -> Outcomes:
    """Fold by fold, the metric silently becomes a constant or another metric.

    On one-row folds, RMSE averages to MAE, recall and F1 to true positives / rows, and explained variance is 1.0
    for any model. On folds of a few rows the mean is badly biased. AUC or R² inside a single group compares rows of
    that group only, which is another quantity. No warning is printed in any of these cases.

    ## Bad

    ```sh
    loo-advisor check --n-rows 40 --cv loo --metric rmse
    ```

    ## Good

    ```sh
    loo-advisor check --n-rows 40 --cv loo --metric rmse --aggregate pooled
    ```
    """
    return metric_problems(design, Scoring.degenerate)
