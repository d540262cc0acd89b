"""Paths that repeat a fit's own steps depend on the version of scikit-learn, so each is first tried against it."""

import warnings
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from loo_advisor.evaluate.fitting.refit import responses
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData, Solver
from loo_advisor.evaluate.fitting.shortcuts.problem import METHODS
from loo_advisor.evaluate.fitting.shortcuts.protocol import Unsuitable


def probed(solve: Solver, models: Sequence[Any], fold: FoldData, **settings: object) -> Sequence[Any]:
    """What `solve` gives, provided that it repeats a real fit of these models' class with these `settings`."""
    model_class: type = type(models[0])
    if not _gives_same_bits(solve, model_class, **settings):
        raise Unsuitable("this scikit-learn takes other steps")
    return solve(models, fold)


@cache
def _gives_same_bits(solve: Solver, model_class: Any, **settings: object) -> bool:
    """On a small table, with two classes and with three."""
    X = np.random.default_rng(0).lognormal(size=(20, 4))
    for y in (np.arange(20) % 2, np.arange(20) % 3):
        model = model_class(**settings)
        if hasattr(model, "random_state"):
            model.random_state = 0
        methods = [method for method in METHODS if hasattr(model, method)]
        try:
            with warnings.catch_warnings(action="ignore"):
                ours: Any = solve([model], FoldData(X, y, X, methods, may_round=False))[0]
                theirs = responses(model.fit(X, y), X, methods)
        except (AttributeError, ImportError, TypeError, ValueError):
            return False
        if not all(np.array_equal(ours.outputs[method], theirs.outputs[method]) for method in methods):
            return False
    return True
