"""A search's inner splits. Drawing the commonest kinds takes longer than a path's solves, so those are kept."""

from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import check_cv

from loo_advisor.core.scheme_spec import INNER_FOLDS
from loo_advisor.evaluate.arrays import Mask, Rows
from loo_advisor.evaluate.fitting.refit import copy_of
from loo_advisor.evaluate.fitting.shortcuts.protocol import Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import class_name

MAX_KEPT_CELLS = 10_000
"""Rows times splits. On a larger table the fits take far longer than the splitter."""


class SearchSplits:
    """Under KFold and StratifiedKFold, a row's fold follows from the strata's sizes and its rank within its own."""

    def __init__(self, cv: Any, is_classifier: bool) -> None:
        self.cv, self.is_classifier = cv, is_classifier
        self.kind = class_name(cv)
        if cv is None or isinstance(cv, int):
            self.kind = "StratifiedKFold" if is_classifier else "KFold"
        self.count = cv if isinstance(cv, int) else getattr(cv, "n_splits", INNER_FOLDS)
        """A guess, for a splitter that cannot tell without the data."""
        is_seeded = not getattr(cv, "shuffle", False) or isinstance(getattr(cv, "random_state", None), int)
        self.is_repeatable = is_seeded and self.kind in ("KFold", "StratifiedKFold")
        self._tested: dict[bytes, Mask] = {}

    def draw(self, X: Any, y: Any) -> list[tuple[Rows, Rows]]:
        if not (self.is_repeatable and type(y) is np.ndarray and y.ndim == 1 and len(y) * self.count <= MAX_KEPT_CELLS):
            return list(self._splitter(y).split(X, copy_of(y)))
        strata = np.zeros(len(y), dtype=np.intp) if self.kind == "KFold" else pd.factorize(y)[0]
        order, sizes = strata.argsort(kind="stable"), np.bincount(strata).tobytes()
        if sizes not in self._tested:
            self._tested[sizes] = self._test_sides(y[order])
        tested = self._tested[sizes][:, order.argsort()]
        return [((~side).nonzero()[0], side.nonzero()[0]) for side in tested]

    def _splitter(self, y: Any) -> Any:
        return check_cv(deepcopy(self.cv), y, classifier=self.is_classifier)

    def _test_sides(self, y: Any) -> Mask:
        """A line for each split."""
        splitter = self._splitter(y)
        if class_name(splitter) != self.kind:
            raise Unsuitable("the target is not classes")
        tested = np.zeros((self.count, len(y)), dtype=bool)
        for side, (_, test) in zip(tested, splitter.split(y, y), strict=True):
            side[test] = True
        return tested
