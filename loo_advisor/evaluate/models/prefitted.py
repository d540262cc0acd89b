"""Parts of a model that were fitted beforehand and stay fitted in every fold, such as a `FrozenEstimator`.

Nothing in such a part shows which rows it has seen: a linear model fitted on half of the table behaves like one
fitted on other data. So only the user can say that it is safe.
"""

from contextlib import suppress
from io import BytesIO
from typing import Any

import cloudpickle
from sklearn.base import clone

from loo_advisor.advice.registry import selected_rules
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.words import listed
from loo_advisor.evaluate.models.estimators import is_estimator, is_frozen, parts_of

_HELD_OUT_ROWS_IN_FIT = "LOO405"
_SHAPE = {"n_features_in_", "feature_names_in_", "n_output_features_"}
"""A fit that records only these has learned nothing from the rows."""


def prefitted_parts(model: Any) -> list[str]:
    """The classes of the parts that cloning leaves fitted."""
    finder = _FittedPartFinder()
    for part in parts_of(clone(model)):
        with suppress(Exception):  # what cannot be pickled, such as a lock, ends the search of this part alone
            finder.dump(part)
    return sorted(finder.found)


def refuse_prefitted_parts(model: Any, options: Options) -> None:
    parts = [] if options.force else prefitted_parts(model)
    if parts and any(rule.code == _HELD_OUT_ROWS_IN_FIT for rule in selected_rules((), options.ignore)):
        raise AdvisorError(
            f"The model holds a fitted {listed(parts)} that no fold refits, so any row that it has seen cannot be held "
            f"out. Pass it unfitted. If it saw none of these rows, add --ignore {_HELD_OUT_ROWS_IN_FIT}."
        )


class _FittedPartFinder(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickling visits all that a model refers to: parameters, bound methods, and the variables that a lambda uses."""

    def __init__(self) -> None:
        super().__init__(BytesIO())
        self.found: set[str] = set()

    def persistent_id(self, part: Any) -> str | None:
        if not (_is_fitted(part) or (is_frozen(part) and _may_hold_a_fit(part.estimator))):
            return None
        name = type(part.estimator if is_frozen(part) else part).__name__
        self.found.add(name)
        return name


def _may_hold_a_fit(model: Any) -> bool:
    """Only scikit-learn's own classes can be trusted to show what they have learned."""
    return any(_is_fitted(part) or not type(part).__module__.startswith("sklearn.") for part in parts_of(model))


def _is_fitted(part: Any) -> bool:
    """Whether it shows signs of a fit that a new one lacks. Some constructors set such names too."""
    if not is_estimator(part) or not (signs := _signs_of_a_fit(part)):
        return False
    return bool(signs - _signs_of_a_fit(type(part)(**part.get_params(deep=False))))


def _signs_of_a_fit(part: Any) -> set[str]:
    """scikit-learn's two conventions: what was learned ends in an underscore, or the estimator says so."""
    signs = {name for name, value in vars(part).items() if name.endswith("_") and value is not None}
    if hasattr(part, "__sklearn_is_fitted__") and part.__sklearn_is_fitted__():
        signs.add("__sklearn_is_fitted__")
    return signs - _SHAPE
