from loo_advisor.advice.metric_fit import Scoring, metric_problems
from loo_advisor.advice.rule import Outcomes, rule
from loo_advisor.core.design import Design


@rule("LOO201", "undefined-metric")
def undefined_metric(design: Design) -> Outcomes:
    """The metric is NaN, or raises, on some fold.

    R² needs two target values, AUC needs both classes, and log loss needs to be told the classes that a fold lacks.
    scikit-learn turns the failure into NaN with a warning. A search then returns its first candidate, and
    `nanmean` quietly scores only the easy folds.

    ## Bad

    ```sh
    loo-advisor check --n-rows 40 --cv loo --metric r2
    ```

    ## Good

    ```sh
    loo-advisor check --n-rows 40 --cv loo --metric r2 --aggregate pooled
    ```
    """
    return metric_problems(design, Scoring.undefined)
