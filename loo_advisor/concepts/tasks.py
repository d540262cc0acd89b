"""What is known about each task, with its wording. `evaluate.targets` holds what needs the target's values."""

from dataclasses import dataclass

from loo_advisor.core.profile import Profile
from loo_advisor.core.record import Task


@dataclass(frozen=True)
class TaskTraits:
    default_metrics: tuple[str, ...]
    row_metric: str
    """A mean over rows that any model can serve, on a fold of any size."""
    row_scorer: str
    """Its scikit-learn scorer."""
    stratify_by_default: bool
    least_classes: int
    baseline: str
    """Completes "predicting the training ..."."""
    lacks_variety: str
    """Completes "some test fold ..."."""


TASKS: dict[Task, TaskTraits] = {
    "regression": TaskTraits(
        default_metrics=("rmse", "mae", "r2"),
        row_metric="mse",
        row_scorer="neg_mean_squared_error",
        stratify_by_default=False,
        least_classes=0,
        baseline="mean",
        lacks_variety="has a constant target",
    ),
    "classification": TaskTraits(
        default_metrics=("auc", "accuracy", "log_loss"),
        row_metric="accuracy",
        row_scorer="accuracy",
        stratify_by_default=True,
        least_classes=2,
        baseline="class frequencies",
        lacks_variety="lacks a class",
    ),
}


def stratifies(data: Profile | None) -> bool:
    """Whether folds share this target out evenly unless the user says otherwise."""
    return bool(data and data.task and TASKS[data.task].stratify_by_default)
