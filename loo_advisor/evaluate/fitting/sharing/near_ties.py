"""When a choice among candidates may rest on predictions that differ from real fits' by rounding."""

from typing import Any

import numpy as np

from loo_advisor.evaluate.arrays import Floats, Rows

SCORE_MARGIN = 1e-7
"""Relative. Candidates that are further apart cannot swap places, unless their losses are next to nothing."""
ACCURACY = 1e-10
"""Of a path's predictions, in standard deviations of the target."""
MAX_OFFSET = 1e6
"""In standard deviations. The predictions of a target that lies further from zero have too few digits left."""


def keeps_digits(target: Any) -> bool:
    values = np.asarray(target)
    return values.dtype.kind in "iuf" and bool(abs(values.mean()) < MAX_OFFSET * values.std())


def near_best(shortfalls: Floats, target: Any, is_loss: bool) -> Rows:
    """The candidates that rounding could make the best. Lower is better, and a score such as R² is measured from 1."""
    best, margin = shortfalls.min(), SCORE_MARGIN
    if is_loss:  # an error e in every prediction moves an absolute loss by e, and a squared one by e(e + 2√loss)
        error = ACCURACY * np.std(target)
        margin = error * (1 + error + 2 * abs(best) ** 0.5)
    return np.flatnonzero(shortfalls <= best + max(margin, SCORE_MARGIN * abs(best)))
