"""One request for held-out predictions, read once, with the checks that all families share."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import clone

from loo_advisor.evaluate.arrays import Floats, Mask, Rows
from loo_advisor.evaluate.fitting.refit import fit_on_copy, responses, weight_params
from loo_advisor.evaluate.fitting.shortcuts.blocks import as_floats
from loo_advisor.evaluate.fitting.shortcuts.cost import CELL_SECONDS, STEP_SECONDS, Seconds
from loo_advisor.evaluate.fitting.shortcuts.inputs import ModelInputs
from loo_advisor.evaluate.fitting.shortcuts.protocol import Answer, Solution, Understood, Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import split_pipeline
from loo_advisor.evaluate.folds.base import UNTESTED, Folds, Forward, Partition
from loo_advisor.evaluate.folds.tallies import training_sums, trains_on_every_level

METHODS = ("predict", "predict_proba", "decision_function")
MIN_TARGET_VARIANCE = 1e-8
"""Of that of all rows. Below it, subtracting a huge held-out target would cost the others their digits."""
CLASS_MARGIN = 1e-6
"""Two classes whose scores are closer than the accuracy that we promise could swap places in a refit."""


class ShortcutProblem:
    def __init__(self, estimator: Any, X: Any, y: Any, folds: Folds, weights: Floats | None) -> None:
        if type(folds) not in (Partition, Forward):
            raise Unsuitable("the folds train neither on all other rows nor on all earlier ones")
        if weights is not None and not (np.isfinite(weights).all() and weights.min() >= 0):
            raise Unsuitable("some sample weights are negative or not finite")
        steps, model = split_pipeline(estimator)
        self.estimator, self.model, self.X, self.folds, self.weights = estimator, model, X, folds, weights
        self.inputs = ModelInputs(steps, X)
        self.n_rows, self.width, self.n_folds = self.inputs.n_rows, self.inputs.width, len(folds)
        self.y = np.asarray(y)
        if self.y.shape != (self.n_rows,):
            raise Unsuitable("the target is not one value a row")
        self.is_classifier = hasattr(model, "predict_proba")
        if self.is_classifier:
            self.classes, self.labels = classes_of(self.y)
        else:
            self.target, self.target_mean, self.target_spread = _centred(self.y)
        self.largest_fold = int(np.diff(folds.by_fold[1]).max())

        cells = self.n_rows * self.width * CELL_SECONDS
        checking = STEP_SECONDS * (len(self.inputs.blocks) + len(self.inputs.categories) / 3)
        self.reading_seconds = checking + cells * (60 if self.inputs.has_gaps else 2)
        self.refit_overhead_seconds = (1 + len(steps)) * (checking + 3 * cells)

    def require_partition(self) -> None:
        if not isinstance(self.folds, Partition):
            raise Unsuitable(f"{type(self.model).__name__} has no shortcut for forward splits")

    def require_complete_inputs(self) -> None:
        if self.inputs.has_gaps:
            raise Unsuitable(f"{type(self.model).__name__} has no shortcut with imputed values")

    def require_methods(self, methods: Sequence[str]) -> None:
        for method in methods:
            if method not in METHODS or not hasattr(self.model, method):
                raise Unsuitable(f"there is no shortcut for {method}")

    @cached_property
    def fitted(self) -> Any:
        """The user's own estimator, fitted on all rows."""
        try:
            return fit_on_copy(clone(self.estimator), self.X, self.y, weight_params(self.estimator, self.weights))
        except (TypeError, ValueError) as error:
            raise Unsuitable("the estimator cannot be fitted on all rows") from error

    def fitted_values(self, method: str) -> NDArray[Any]:
        """What that fit gives for its own rows."""
        return responses(self.fitted, self.X, [method]).outputs[method]

    def blank_solution(self) -> Solution:
        shape = (self.n_rows, len(self.classes)) if self.is_classifier else (self.n_rows,)
        return Solution(np.zeros(shape), np.zeros(self.n_folds, dtype=bool))

    def sees_every_category(self) -> Mask:
        """For each fold. A linear model gives an unseen category no weight, so only the others need to ask."""
        return self._in_all([trains_on_every_level(self.folds, one.codes) for one in self.inputs.categories])

    @cached_property
    def regular(self) -> Mask:
        """For each fold: it has the whole table's classes, columns, ranges and fill values, and no freak target."""
        folds, blocks = self.folds, self.inputs.blocks
        levels = [category.codes for category in self.inputs.categories if not category.ignores_unknown]
        checks = [trains_on_every_level(folds, codes) for codes in levels]
        checks += [training_sums(folds, observed) > 0 for block in blocks for observed in block.observed]
        checks += [_keeps_mode(folds, codes) for block in blocks for codes in block.modes]
        checks.append(trains_on_every_level(folds, self.labels) if self.is_classifier else self._target_varies())
        return self._in_all(checks)

    def _in_all(self, checks: list[Mask]) -> Mask:
        return np.asarray(np.all([np.ones(self.n_folds, dtype=bool), *checks], axis=0))

    def _target_varies(self) -> Mask:
        extreme = max(self.target.max(), -self.target.min()) / self.target_spread
        if isinstance(self.folds, Partition) and 4 * self.largest_fold * extreme**2 < self.n_rows:
            return np.ones(self.n_folds, dtype=bool)  # no fold can take away even half of the variance
        target = self.target / self.target_spread
        count, total, squares = (training_sums(self.folds, target**power) for power in range(3))
        return squares / count - (total / count) ** 2 > MIN_TARGET_VARIANCE

    def answer(self, solution: Solution, methods: Sequence[str]) -> Answer:
        if self.inputs.sparse:
            _ = self.fitted  # not every step takes sparse data, and then the refits must be left to say so
        values = solution.values
        doubtful = ~np.isfinite(values.reshape(self.n_rows, -1)).all(axis=1)
        if self.is_classifier and "predict" in methods and not solution.are_probabilities:
            doubtful |= lead_of_best(values) < CLASS_MARGIN + solution.stopping_error
        settled = solution.trusted & self.regular
        doubtful_folds = self.folds.fold_of_row[doubtful]
        settled[doubtful_folds[doubtful_folds != UNTESTED]] = False
        if not settled.any():
            raise Unsuitable("no fold passed the shortcut's numerical checks")
        return Answer({method: self._output(solution, method) for method in methods}, np.flatnonzero(~settled))

    def _output(self, solution: Solution, method: str) -> NDArray[Any]:
        values = solution.values
        if not self.is_classifier:
            return values + self.target_mean
        if method == "predict":
            return np.asarray(self.classes[values.argmax(axis=1)])
        if method == "predict_proba":
            return values if solution.are_probabilities else np.asarray(softmax(values, axis=1))
        return values[:, 1] - values[:, 0] if len(self.classes) == 2 else values


class Family(Protocol):
    """A module that serves some models."""

    @property
    def MODELS(self) -> Mapping[str, Understood]:
        """By the name of the scikit-learn class."""

    def check(self, problem: ShortcutProblem) -> None:
        """Raise `Unsuitable` for what the family cannot do. Fits nothing."""

    def seconds(self, problem: ShortcutProblem) -> Seconds: ...

    def solve(self, problem: ShortcutProblem) -> Solution: ...


def lead_of_best(scores: Floats) -> Floats:
    """For each row, how far its best class scores above the next."""
    return np.diff(np.sort(scores, axis=1)[:, -2:])[:, 0]


def _keeps_mode(folds: Folds, codes: Rows) -> Mask:
    """For each fold: the most frequent code (not counting -1) is sure to be that of all rows."""
    counts = np.append(np.bincount(codes[codes >= 0]), 0)
    in_training = training_sums(folds, codes == counts.argmax())
    return np.asarray((in_training > np.sort(counts)[-2]) | (in_training == counts.max()))


def classes_of(y: NDArray[Any]) -> tuple[NDArray[Any], Rows]:
    """The classes, and each row's place among them. scikit-learn's own test of a target outlasts a small fit."""
    is_whole = y.dtype.kind == "f" and (np.abs(y) < 2**53).all() and (y == y.round()).all()
    is_discrete = is_whole or y.dtype.kind in "biuU" or all(isinstance(value, str) for value in y)
    if not is_discrete or len(classes := np.unique(y)) < 2:
        raise Unsuitable("the target is not two or more classes")
    return classes, classes.searchsorted(y)


def _centred(y: NDArray[Any]) -> tuple[Floats, float, float]:
    """The target less its mean; that mean; and its standard deviation."""
    values: Floats = as_floats(y)
    with np.errstate(all="ignore"):
        mean = float(values.mean())
        centred = values - mean
        spread = float(np.sqrt(centred @ centred / len(centred)))
    if not (np.isfinite(spread) and spread > 0 and values.min() < values.max()):
        raise Unsuitable("the target is constant or not finite")
    return centred, mean, spread
