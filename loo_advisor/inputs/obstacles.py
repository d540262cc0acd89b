"""Why scikit-learn itself would raise on a plan of live objects. Splitters are tried; nothing is fitted."""

import warnings
from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv

from loo_advisor.concepts.schemes import scheme_of_splitter
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.models.estimators import cv_owners, needs_every_row_tested


def obstacles(cv: Any, estimators: Sequence[Any], layout: Layout, smallest_train: int | None) -> Iterator[str]:
    """A sentence for each splitter, outer or inner, that could not do its job."""
    if isinstance(cv, Integral) and (error := _split_error(cv, layout, stratifies=layout.target.stratify_by_default)):
        yield f"For classes an integer cv stratifies, so scikit-learn raises on cv={cv}: {error}"
    for _, owner in (each for estimator in estimators for each in cv_owners(estimator)):
        name = type(owner).__name__
        if isinstance(owner.cv, list | tuple):
            last = max((int(np.max(side, initial=0)) for split in owner.cv for side in split), default=0)
            if smallest_train and last >= smallest_train:
                yield f"The splits of {name} list row {last:,}, but it is fitted on folds of {smallest_train:,} rows."
        elif scheme_of_splitter(owner.cv).forward and needs_every_row_tested(owner):
            yield f"{name} needs a prediction for every row, and forward splits never test the first ones."
        elif error := _split_error(owner.cv, layout, stratifies=is_classifier(owner)):
            yield f"The cv of {name} cannot split these rows: {error}"


def _split_error(cv: Any, layout: Layout, *, stratifies: bool) -> str | None:
    """What a splitter by row raises on all rows, and so on any fold of them. Users' own splitters are not run."""
    scheme = scheme_of_splitter(cv)
    if not isinstance(cv, Integral) and (scheme.by_group or not scheme.is_known):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # LOO204 reports a rare class
            next(check_cv(cv, layout.labels, classifier=stratifies).split(layout.y, layout.labels))
    except ValueError as error:
        return str(error)
    return None
