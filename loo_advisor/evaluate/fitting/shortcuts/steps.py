"""Recognises scikit-learn objects by exact class, and by a list of understood parameters."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from loo_advisor.evaluate.fitting.shortcuts.protocol import Understood, Unsuitable

TRANSFORMERS = {
    "ColumnTransformer": Understood(
        "transformers remainder sparse_threshold n_jobs verbose verbose_feature_names_out force_int_remainder_cols",
        {"transformer_weights": (None,)},
    ),
    "SimpleImputer": Understood(
        "fill_value copy keep_empty_features",
        {
            "strategy": ("mean", "median", "most_frequent", "constant"),
            "missing_values": (math.nan,),
            "add_indicator": (False,),
        },
    ),
    "OneHotEncoder": Understood(
        "sparse_output handle_unknown feature_name_combiner",
        {
            "categories": ("auto",),
            "drop": (None, "first", "if_binary"),
            "dtype": ("float64",),
            "min_frequency": (None,),
            "max_categories": (None,),
        },
    ),
    "StandardScaler": Understood("copy with_mean with_std"),
}
RANGE_SCALERS = {"MinMaxScaler": Understood("feature_range copy clip"), "MaxAbsScaler": Understood("copy clip")}
"""The same in every fold that trains on each column's extremes."""
ROW_BY_ROW = {
    "PolynomialFeatures": Understood("degree interaction_only include_bias order"),
    "Normalizer": Understood("norm copy"),
    "Binarizer": Understood("threshold copy"),
    "FunctionTransformer": Understood(
        "func inverse_func validate accept_sparse check_inverse feature_names_out inv_kw_args", {"kw_args": (None,)}
    ),
}
"""They learn nothing. That is known of a function only if it is one of numpy's elementwise ones."""


def class_name(step: object) -> str:
    """The name of a class that scikit-learn itself defines; empty for any other, subclasses included."""
    return type(step).__name__ if type(step).__module__.startswith("sklearn.") else ""


def flatten(step: Any) -> list[Any]:
    """The steps that do something, with nested Pipelines opened."""
    if class_name(step) == "Pipeline":
        return [leaf for _, inner in step.steps for leaf in flatten(inner)]
    return [] if step is None or step == "passthrough" else [step]


def split_pipeline(estimator: Any) -> tuple[list[Any], Any]:
    """The preprocessing steps, and the model."""
    *steps, model = flatten(estimator) or [estimator]
    return steps, model


def require_understood(step: Any, classes: Mapping[str, Understood]) -> None:
    if not (understood := classes.get(class_name(step))):
        raise Unsuitable(f"there is no shortcut through {type(step).__name__}")
    free = set(understood.any_value.split()) - understood.only.keys()
    for name, value in step.get_params(deep=False).items():
        if name not in free and not any(_same(value, known) for known in understood.only.get(name, ())):
            raise Unsuitable(f"no shortcut covers this {name} in {class_name(step)}")
    try:
        step._validate_params()
    except ValueError as error:
        raise Unsuitable(f"{class_name(step)} has an invalid parameter") from error


def _same(value: object, known: object) -> bool:
    if isinstance(value, type):
        return known == ("float64" if value is float else value.__name__)
    if isinstance(value, Real) and isinstance(known, Real):
        return value == known or (math.isnan(value) and math.isnan(known))
    return isinstance(value, str | None) and value == known
