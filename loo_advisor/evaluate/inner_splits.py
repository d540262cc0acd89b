"""Inner loops that keep apart what the outer folds keep apart."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.schemes import SCHEMES, first_window, most_origins
from loo_advisor.evaluate.drawing import Splitting, draw
from loo_advisor.evaluate.estimators import HIDDEN_LOO, cv_owners, inner_loop
from loo_advisor.evaluate.folds import Folds
from loo_advisor.evaluate.layout import Layout


def inner_folds(inner: Splitting, layout: Layout) -> Folds:
    """As many of the wanted folds as these training rows allow."""
    scheme, wanted = SCHEMES[inner.scheme], inner.k or 1
    if scheme.forward:
        if first_window(layout.points) <= inner.gap or layout.points < 2:
            raise AdvisorError("An inner loop has too few time points to train on, to choose among candidates.")
        horizon = inner.horizon if most_origins(layout.points, inner.horizon) else None
        return draw(replace(inner, k=min(wanted, most_origins(layout.points, horizon)), horizon=horizon), layout)[0]
    units = layout.unit if scheme.by_group and layout.unit is not None else np.arange(len(layout))
    possible = int(units.max()) + 1
    if layout.classes is not None:
        possible = min(len(np.unique(units[layout.y == label])) for label in np.unique(layout.y))
    if possible < 2:
        what = "groups" if scheme.by_group else "rows"
        each = "" if layout.classes is None else " of each class"
        raise AdvisorError(f"An inner loop needs two {what}{each} to train on, to choose among candidates.")
    return draw(replace(inner, k=min(wanted, possible)), layout)[0]


def _needs_splits(owner: Any, inner: Splitting) -> bool:
    theirs, ours = SCHEMES[inner_loop(owner).scheme or "custom"], SCHEMES[inner.scheme]
    if ours.forward and "Stacking" in type(owner).__name__:
        return False  # it needs a prediction for every row
    return theirs.by_group or ours.by_group or ours.forward


def _needs_loss(owner: Any) -> bool:
    """It would score R² on one-row folds."""
    loop = inner_loop(owner)
    return loop.scheme == "loo" and loop.metric is not None and loop.metric.name == "r2"


def needs_repair(estimator: Any, inner: Splitting) -> bool:
    return any(_needs_splits(owner, inner) or _needs_loss(owner) for _, owner in cv_owners(estimator))


def repaired(estimator: Any, inner: Splitting, layout: Layout) -> Any:
    """A clone whose own cross-validation runs on index pairs. Those work with metadata routing on or off."""
    changes: dict[str, Any] = {}
    for prefix, owner in cv_owners(estimator):
        loop, needs_loss = inner_loop(owner), _needs_loss(owner)
        if _needs_splits(owner, inner):
            theirs = SCHEMES[loop.scheme or "custom"]
            if theirs.by_group and layout.unit is None:
                raise AdvisorError(f"{loop.owner} splits by group, but there are no groups. Name them with --group.")
            if theirs.by_group and not SCHEMES[inner.scheme].forward:
                pairs = list(owner.cv.split(layout.y, layout.y, layout.unit))
            else:
                pairs = list(inner_folds(replace(inner, k=loop.splits or inner.k), layout))
            changes[f"{prefix}cv"] = pairs
            scores_r2 = loop.metric is not None and loop.metric.name == "r2"
            # Given splits, RidgeCV would switch from squared error to R².
            was_squared_error = loop.owner == HIDDEN_LOO[0] and owner.scoring is None
            needs_loss = was_squared_error or (scores_r2 and min(len(test) for _, test in pairs) == 1)
        if needs_loss:
            changes[f"{prefix}scoring"] = "neg_mean_squared_error"
    copy = clone(estimator)
    return copy.set_params(**changes) if changes else copy
