"""What a path is given, and what it provides."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from math import isfinite
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils.class_weight import compute_class_weight

from loo_advisor.evaluate.arrays import Floats, Rows
from loo_advisor.evaluate.fitting.refit import Responses, sides, take
from loo_advisor.evaluate.fitting.shortcuts.problem import classes_of
from loo_advisor.evaluate.fitting.shortcuts.protocol import Understood, Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import class_name

_PLAIN = (str, int, float, np.number, type(None))
_READ_AS_DOUBLE = np.typecodes["AllInteger"] + "d"


class FoldData(NamedTuple):
    """One fold, as it reaches a step or a model. Candidates share these arrays, so nothing may write to them."""

    X_train: Any
    y_train: Any
    X_test: Any
    methods: Sequence[str]
    weights: Floats | None = None
    may_round: bool = True
    """The caller can use numbers that differ from a real fit's by rounding."""
    is_exact: bool = True
    """The inputs are those of a real Pipeline, bit for bit."""

    @classmethod
    def cut(
        cls,
        estimator: Any,
        X: Any,
        y: Any,
        train: Rows,
        test: Rows,
        methods: Sequence[str],
        weights: Floats | None = None,
        may_round: bool = True,
    ) -> "FoldData":
        X_train, X_test = sides(estimator, X, train, test)
        return cls(X_train, take(y, train), X_test, methods, take(weights, train), may_round)

    def with_inputs(self, X_train: Any, X_test: Any) -> "FoldData":
        return FoldData(X_train, self.y_train, X_test, *self[3:])

    def numbers(self, dtype: type = np.float64) -> tuple[Floats, Floats]:
        """Both sides as finite arrays of this type, on which scikit-learn's checks have nothing to say."""
        return _finite(self.X_train, 2, dtype), _finite(self.X_test, 2, dtype)

    def target(self, *, with_rounding: bool = False) -> Floats:
        """For a path that predicts numbers from rows without weights."""
        if self.weights is not None or list(self.methods) != ["predict"] or (with_rounding and not self.may_round):
            raise Unsuitable("only a real fit will do")
        return _finite(self.y_train, 1, np.float64)

    def labels(self) -> tuple[NDArray[Any], Rows]:
        """For a path that predicts classes from rows without weights: those, and each row's place among them."""
        is_plain = type(self.y_train) is np.ndarray and self.y_train.ndim == 1
        if self.weights is not None or not is_plain or "predict_log_proba" in self.methods:
            raise Unsuitable("only a real fit will do")
        return classes_of(self.y_train)

    def class_weights(self, class_weight: Any, classes: NDArray[Any]) -> Floats:
        if class_weight is None:
            return np.ones(len(classes))
        return np.asarray(compute_class_weight(class_weight, classes=classes, y=self.y_train))

    def votes(self, shares: Floats, classes: NDArray[Any], is_exact: bool = True) -> Responses:
        """The responses of a model that picks the class with the largest share."""
        outputs = {"predict": classes[shares.argmax(axis=1)], "predict_proba": shares}
        return Responses({method: outputs[method] for method in self.methods}, classes, is_exact)


def _finite(values: Any, dimensions: int, dtype: type) -> Floats:
    """scikit-learn computes in float32 if given it, so only a caller that asks for that type can take it."""
    if type(values) is np.ndarray and values.ndim == dimensions and values.size:
        numbers = values.astype(dtype, copy=False) if values.dtype.char in _READ_AS_DOUBLE else values
        # A finite sum of squares is the quickest proof, and also rules out overflow in the paths.
        if numbers.dtype == dtype and isfinite(np.vdot(flat := numbers.ravel("K"), flat)):
            return numbers
    raise Unsuitable("the values are not a plain array of finite numbers")


def rounded(values: Floats) -> Responses:
    """Predictions that may differ from a real fit's by rounding."""
    return Responses({"predict": values}, (), False)


def is_flat(estimator: Any) -> bool:
    """It is scikit-learn's own, and holds only numbers and words."""
    return bool(class_name(estimator)) and all(isinstance(value, _PLAIN) for value in vars(estimator).values())


def unfitted_copy(estimator: Any) -> Any:
    """A clone of an estimator that was never fitted. scikit-learn's own takes as long as a small fit."""
    return copy(estimator) if is_flat(estimator) else clone(estimator)


Solver = Callable[[Sequence[Any], FoldData], Sequence[FoldData | Responses | None]]
"""Serves unfitted steps or models that differ only in the parameters that its path varies.

It gives each step's output, or each model's responses. One that gets None is fitted for real, and all of them are if
it raises `Unsuitable`.
"""


@dataclass(frozen=True)
class SolutionPath:
    solve: Solver
    varies: str = ""
    """The parameters of which one solve serves every value, separated by spaces."""
    understood: Understood | None = None
    """None if the real estimator does the work, so that any parameter is safe."""
    solve_with_rounding: Solver | None = None
    """For a step: a quicker way, tried first where the models after it move no more than their inputs do."""
    bears_rounding: bool = False
    """For a model: its guards also hold if its inputs are off by rounding."""
    real_fits: Literal["none", "one", "each"] = "none"
    """How many of scikit-learn's fits the path itself takes."""
