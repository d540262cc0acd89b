"""Support vector machines: libsvm without scikit-learn's checks, and one matrix of products for every C and gamma.

libsvm rounds the kernel to float32 before it trains. Where ours rounds to the same numbers it takes the same steps,
so it stops at the same solution however loose its tolerance is.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.blas import ddot
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import _ovr_decision_function

from loo_advisor.evaluate.arrays import Floats
from loo_advisor.evaluate.fitting.refit import Responses
from loo_advisor.evaluate.fitting.sharing.probe import probed
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData, SolutionPath
from loo_advisor.evaluate.fitting.shortcuts.algebra import EPSILON
from loo_advisor.evaluate.fitting.shortcuts.protocol import Understood, Unsuitable

CELLS_PER_FIT = 40_000
"""A larger kernel may cost more than it saves: libsvm computes only its support vectors' rows, which can be few."""
MAX_ROWS = 1_000
"""With more, some entry is likely to lie on the edge between two float32 values."""
MAX_ERROR = 5e-9
"""Of a prediction or a decision, at worst: half of what is promised."""
LABEL_MARGIN = 1e3
"""Times the error of a decision. Closer to zero, rounding might change its sign."""
_LIBSVM_TYPES = {"SVC": 0, "NuSVC": 1, "SVR": 3, "NuSVR": 4}


class _Kernel(NamedTuple):
    train: Floats
    test: Floats
    errors: Floats
    """Of the entries of `test`."""


class _Products:
    def __init__(self, train: Floats, test: Floats) -> None:
        rows, self.count = np.vstack([train, test]), len(train)
        self.squares = np.array([ddot(row, row) for row in rows])  # as libsvm adds them: it keeps these in float64
        self.products = rows @ train.T
        np.fill_diagonal(self.products, self.squares[: self.count])
        self.rounding = EPSILON * (4 + np.sqrt(train.shape[1]) / 4)

    def kernel(self, name: str, gamma: float) -> _Kernel | None:
        """None if libsvm's own might round to other numbers."""
        squares, count = self.squares, self.count
        if name == "linear":
            values, errors = self.products, self.rounding * np.sqrt(squares[:, None] * squares[:count])
        else:
            lengths = squares[:, None] + squares[:count]
            values = np.exp(-gamma * (lengths - 2 * self.products))
            errors = self.rounding * values * (1 + gamma * lengths)
        train, slack = values[:count], errors[:count]
        is_certain = np.array_equal((train - slack).astype(np.float32), (train + slack).astype(np.float32))
        return _Kernel(train, values[count:], errors[count:]) if is_certain else None


class _Regressions:
    """The fits on one fold of models that differ only in what the path varies."""

    def __init__(self, model: Any, fold: FoldData) -> None:
        self.fold, (self.train, self.test) = fold, map(np.ascontiguousarray, fold.numbers())
        self.target, self.class_weights = self._read_target(model)

    def _read_target(self, model: Any) -> tuple[Floats, Floats]:
        return np.ascontiguousarray(self.fold.target()), np.empty(0)

    def answer(self, model: Any, gamma: float, kernel: _Kernel | None) -> Responses:
        """From our `kernel`, or without one from libsvm's own, which gives the bits of a real fit."""
        call, errors = self._fit(model, gamma, kernel)
        values = call("predict")
        if kernel and (errors[:, 0] > MAX_ERROR * np.maximum(1, np.abs(values))).any():
            return self.answer(model, gamma, None)
        return Responses({"predict": values}, is_exact=not kernel)

    def _fit(self, model: Any, gamma: float, kernel: _Kernel | None) -> tuple[Callable[[str], Floats], Floats]:
        """A way to call libsvm's functions on the test rows, and how far our kernel may move each row's results."""
        from sklearn.svm import _libsvm

        train, test = (kernel.train, kernel.test) if kernel else (self.train, self.test)
        form = {"svm_type": _LIBSVM_TYPES[type(model).__name__], "kernel": "precomputed" if kernel else model.kernel}
        form |= {"gamma": gamma, "degree": model.degree, "coef0": model.coef0, "cache_size": model.cache_size}
        solver = {name: getattr(model, name) for name in ("C", "nu", "epsilon", "tol", "shrinking", "max_iter")}
        _libsvm.set_verbosity_wrap(0)
        *machine, stopped_early, _ = _libsvm.fit(train, self.target, class_weight=self.class_weights, **form, **solver)
        support, _, _, coefficients, intercepts, *_ = machine
        if not np.isfinite(coefficients.sum() + intercepts.sum()):
            raise Unsuitable("a real fit will say what is wrong")
        if stopped_early:
            warnings.warn("libsvm stopped at max_iter. Scale the inputs.", ConvergenceWarning, stacklevel=1)
        errors = kernel.errors[:, support] @ np.abs(coefficients).sum(axis=0) if kernel else np.zeros(len(test))
        return lambda function: getattr(_libsvm, function)(test, *machine, **form), errors[:, None]


class _Classifications(_Regressions):
    def _read_target(self, model: Any) -> tuple[Floats, Floats]:
        if "predict_proba" in self.fold.methods:
            raise Unsuitable("only a real fit calibrates")
        self.classes, labels = self.fold.labels()
        return labels.astype(float), self.fold.class_weights(model.class_weight, self.classes)

    def answer(self, model: Any, gamma: float, kernel: _Kernel | None) -> Responses:
        call, errors = self._fit(model, gamma, kernel)
        outputs, methods, count = {}, self.fold.methods, len(self.classes)
        if kernel or "decision_function" in methods:
            scores = call("decision_function")  # a column for each pair of classes
            is_accurate = "decision_function" not in methods or errors.max() < MAX_ERROR
            if kernel and not (is_accurate and (np.abs(scores) > LABEL_MARGIN * errors).all()):
                return self.answer(model, gamma, None)
            if count > 2 and model.decision_function_shape == "ovr":
                scores = _ovr_decision_function(scores < 0, -scores, count)
            outputs["decision_function"] = scores if count > 2 else -scores[:, 0]
        if "predict" in methods:
            outputs["predict"] = self.classes[call("predict").astype(np.intp)]
        return Responses({method: outputs[method] for method in methods}, self.classes, is_exact=not kernel)


def _gamma(setting: float | str, train: Floats) -> float:
    if not isinstance(setting, str):
        return setting
    variance = train.var() if setting == "scale" else 1
    return float(1 / (train.shape[1] * variance)) if variance else 1.0


def _predict(models: Sequence[Any], fold: FoldData) -> list[Responses]:
    machines = (_Classifications if isinstance(models[0], ClassifierMixin) else _Regressions)(models[0], fold)
    (rows, width), name = machines.train.shape, models[0].kernel
    settings = dict.fromkeys(model.gamma for model in models)
    # With more columns than rows, most rows are support vectors.
    pays = width >= rows or rows**2 * len(settings) <= CELLS_PER_FIT * len(models)
    products = None
    if pays and fold.may_round and name in ("rbf", "linear") and max(rows, len(machines.test)) <= MAX_ROWS:
        products = _Products(machines.train, machines.test)
    answers: dict[Any, Responses] = {}
    for setting in settings:
        gamma = _gamma(setting, machines.train)
        kernel = products.kernel(name, gamma) if products else None
        answers |= {model: machines.answer(model, gamma, kernel) for model in models if model.gamma == setting}
    return [answers[model] for model in models]


_VARIED = "C nu epsilon gamma degree coef0 tol decision_function_shape"
_UNDERSTOOD = Understood(
    f"{_VARIED} shrinking cache_size class_weight verbose max_iter random_state probability",
    {"kernel": ("rbf", "linear", "poly", "sigmoid"), "break_ties": (False,)},
)
_PATH = SolutionPath(partial(probed, _predict), _VARIED, _UNDERSTOOD, real_fits="each")
PATHS = dict.fromkeys(_LIBSVM_TYPES, _PATH)
