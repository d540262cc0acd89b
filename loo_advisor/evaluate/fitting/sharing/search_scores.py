"""The scores that a scikit-learn search would give, from its candidates' responses instead of their fitted models."""

from collections.abc import Callable, Sequence
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier
from sklearn.metrics import get_scorer
from sklearn.utils import get_tags

from loo_advisor.evaluate.arrays import Floats
from loo_advisor.evaluate.fitting.refit import Responses
from loo_advisor.evaluate.fitting.shortcuts.protocol import Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import class_name, split_pipeline


def _r2(actual: NDArray[Any], predicted: Floats) -> Floats:
    deviations, errors = actual - actual.sum() / len(actual), predicted - actual
    return np.asarray(1 - (errors * errors).sum(axis=1) / (deviations @ deviations or np.nan))


_FORMULAS: dict[str, Callable[[NDArray[Any], NDArray[Any]], Any]] = {
    "accuracy": lambda actual, predicted: (predicted == actual).sum(axis=1) / len(actual),
    "r2": _r2,
    "neg_mean_squared_error": lambda actual, predicted: -((predicted - actual) ** 2).mean(axis=1),
    "neg_root_mean_squared_error": lambda actual, predicted: -np.sqrt(((predicted - actual) ** 2).mean(axis=1)),
    "neg_mean_absolute_error": lambda actual, predicted: -np.abs(predicted - actual).mean(axis=1),
}
"""The commonest scorers for all candidates at once: scikit-learn's own take longer than a small fit."""


class SearchScorer:
    def __init__(self, search: Any, candidates: Sequence[Any]) -> None:
        scoring = search.scoring
        if isinstance(scoring, dict | list | tuple | set):  # `refit` names the one that chooses
            if search.refit not in scoring:
                raise Unsuitable("no score chooses")
            scoring = scoring[search.refit] if isinstance(scoring, dict) else search.refit
        if scoring is None:
            scoring = _the_same([_default_scoring(split_pipeline(candidate)[1]) for candidate in candidates])
        self.scorer = get_scorer(scoring)
        if class_name(self.scorer) != "_Scorer":
            raise Unsuitable("the scorer needs each fitted model")
        wanted = np.atleast_1d(self.scorer._response_method).tolist()
        self.method = _the_same([next((name for name in wanted if hasattr(one, name)), None) for one in candidates])
        self.tags, self.is_classifier = get_tags(candidates[0]), is_classifier(candidates[0])
        is_named = isinstance(scoring, str) and (scoring == "accuracy") == self.is_classifier
        self.formula = _FORMULAS.get(scoring) if is_named else None
        self.is_loss = str(scoring).startswith("neg_")

    def quick(self, actual: Any, answers: Sequence[Responses]) -> list[float]:
        """As `exact`, but for rounding in the formulas for numbers."""
        if self.formula and type(actual) is np.ndarray and actual.ndim == 1:
            predicted = np.array([answer.outputs["predict"] for answer in answers])
            if predicted.shape[1:] == actual.shape and isfinite(
                sum(scores := self.formula(actual, predicted).tolist())
            ):
                return list(scores)
        return self.exact(actual, answers)

    def exact(self, actual: Any, answers: Sequence[Responses]) -> list[float]:
        """By the scorer itself, once for each distinct answer."""
        keys = [answer.outputs[self.method].tobytes() for answer in answers]
        distinct = dict(zip(keys, answers, strict=True))
        scores = {key: self.scorer(_Answered(answer, self.tags), None, actual) for key, answer in distinct.items()}
        return [scores[key] for key in keys]


def _default_scoring(model: Any) -> str | None:
    score = getattr(type(model), "score", None)
    if score is ClassifierMixin.score or class_name(model) == "KNeighborsClassifier":
        return "accuracy"
    return "r2" if score is RegressorMixin.score else None


def _the_same(names: Sequence[str | None]) -> str:
    if len(set(names)) > 1 or not names[0]:
        raise Unsuitable("the candidates are not scored alike")
    return names[0]


class _Answered:
    """Stands in for a fitted model before a scorer."""

    def __init__(self, answers: Responses, tags: Any) -> None:
        [(method, values)] = answers.outputs.items()

        def respond(X: None) -> NDArray[Any]:
            return values.copy()

        respond.__name__ = method
        setattr(self, method, respond)
        self.classes_, self.tags = answers.classes, tags

    def __sklearn_tags__(self) -> Any:
        return self.tags
