"""Exact cross-validation without refitting: what refitting the whole Pipeline in each fold gives, or no answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from loo_advisor.evaluate.folds import Folds, Rows


@dataclass(frozen=True)
class Answer:
    outputs: dict[str, NDArray[Any]]
    unsettled: Rows


@dataclass(frozen=True)
class SteppedAside:
    reason: str


def applies(estimator: Any, X: Any, y: Any, folds: Folds) -> SteppedAside | None:
    return SteppedAside(f"there is no shortcut for {type(estimator).__name__}")


def estimated_seconds(estimator: Any, X: Any, y: Any, folds: Folds) -> float:
    return float("inf")


def attempt(estimator: Any, X: Any, y: Any, folds: Folds, methods: Sequence[str]) -> Answer | SteppedAside:
    return SteppedAside(f"there is no shortcut for {type(estimator).__name__}")
