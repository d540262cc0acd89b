"""The models that a run compares: each recipe or estimator, with each setting of its parameters."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from loo_advisor.core.errors import AdvisorError, did_you_mean
from loo_advisor.core.options import Options
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.models.estimators import as_assignments, cv_owners, fresh_copy, last_step
from loo_advisor.evaluate.models.prefitted import refuse_prefitted_parts
from loo_advisor.evaluate.models.recipes import SMALLEST_TRAINING_SHARE, build_recipe
from loo_advisor.evaluate.models.text_for_trees import with_numbered_text

Grid = Mapping[str, Sequence[Any]]
_SIZE_PARAMETER = {"forest": "n_estimators", "boosting": "max_iter"}
_USUAL_SIZE = 100
_ANY = "**"
_MISSPELT = 0.9
"""The likeness of `n_estimator` to `n_estimators` is above this; of `colsample_bynode` to `colsample_bytree`, below."""


@dataclass(frozen=True)
class Candidate:
    name: str
    estimator: Any
    recipe: str | None = None

    @cached_property
    def has_own_cv(self) -> bool:
        return any(True for _ in cv_owners(self.estimator, on_same_rows=False))

    @cached_property
    def fills_gaps(self) -> bool:
        """A recipe takes medians, which cost a sort, only where numbers are missing."""
        return any(value == "median" for value in self.estimator.get_params().values() if isinstance(value, str))

    @property
    def effort(self) -> float:
        """Its cost, relative to the recipe's default."""
        size = _SIZE_PARAMETER.get(self.recipe or "")
        return float(getattr(last_step(self.estimator), size)) / _USUAL_SIZE if size else 1.0


def build_candidates(
    models: Sequence[Any], grids: Sequence[Grid], X: Any, layout: Layout, options: Options, methods: Collection[str]
) -> list[Candidate]:
    bases = [base for model in models for base in _bases(model, X, layout, options, methods)]
    paths = {name: parameter_paths(name, [base.estimator for base in bases]) for grid in grids for name in grid}
    candidates: list[Candidate] = []
    for place, base in enumerate(bases):
        # With several models, a parameter applies to those that have it.
        full_names = {name: full_name for name in paths if (full_name := paths[name][place])}
        own = [{name: values for name, values in grid.items() if name in full_names} for grid in grids]
        for setting in ParameterGrid(own or [{}]):
            estimator = clone(base.estimator)
            if setting:
                _apply({full_names[name]: value for name, value in setting.items()}, estimator)
            if not base.recipe:
                refuse_prefitted_parts(estimator, options)
            label = " ".join([base.name, *as_assignments(setting)])
            if any(label == earlier.name for earlier in candidates):
                label += f" #{len(candidates) + 1}"
            candidates.append(Candidate(label, fresh_copy(estimator, options.seed), base.recipe))
    return candidates


def _apply(setting: Mapping[str, Any], estimator: Any) -> None:
    try:
        estimator.set_params(**setting)
    except (AttributeError, TypeError, ValueError) as error:
        raise AdvisorError(f"The parameters {dict(setting)} cannot be set together: {error}") from error


def _bases(model: Any, X: Any, layout: Layout, options: Options, methods: Collection[str]) -> list[Candidate]:
    if not isinstance(model, str):
        if options.top_features:
            raise AdvisorError("top-features is for the built-in recipes. Put a SelectKBest inside your own Pipeline.")
        return [Candidate(type(last_step(model)).__name__, with_numbered_text(fresh_copy(model, options.seed), X))]
    bases, smallest_class = [], _smallest_class(layout)
    for top in options.top_features or [None]:
        pipeline = build_recipe(
            model, layout.task, X, seed=options.seed, top_features=top, methods=methods, smallest_class=smallest_class
        )
        bases.append(Candidate(f"{model} top-features={top}" if top else model, pipeline, model))
    return bases


def _smallest_class(layout: Layout) -> int | None:
    """The rows of the rarest class: in the earliest window, if a backtest could train on that alone."""
    if not (classes := layout.target.n_classes):
        return None
    y = layout.y if layout.time is None else layout.y[layout.time <= layout.points * SMALLEST_TRAINING_SHARE]
    return int(np.bincount(y, minlength=classes).min())


def parameter_paths(name: str, estimators: Sequence[Any]) -> list[str | None]:
    """The parameter's key in each model. `C` stands for `model__C`; of several steps that have it, the last one's."""
    short, known = name.removeprefix("model__"), [_parameters(estimator) for estimator in estimators]
    matches = [[name] if name in keys else [key for key in keys if key.endswith(f"__{short}")] for keys in known]
    if not any(matches):
        # LightGBM and XGBoost take further names as **kwargs, and would take a misspelt one in silence.
        last_word, words = name.split("__")[-1], {key.split("__")[-1] for keys in known for key in keys}
        if not get_close_matches(last_word, words, cutoff=_MISSPELT):
            matches = [[key.replace(_ANY, last_word) for key in keys if key.endswith(_ANY)] for keys in known]
        if not any(matches):
            raise AdvisorError(f"The model has no parameter {name!r}.{did_you_mean(last_word, words)}")
    return [keys[-1] if keys else None for keys in matches]


def _parameters(estimator: Any) -> list[str]:
    """Its keys for `set_params`, with those that only a constructor shows, as CatBoost's unset ones."""
    keys = estimator.get_params()
    parts = {"": estimator} | {f"{key}__": part for key, part in keys.items() if hasattr(part, "set_params")}
    unlisted = [
        prefix + (_ANY if argument.kind is argument.VAR_KEYWORD else argument.name)
        for prefix, part in parts.items()
        for argument in signature(type(part)).parameters.values()
    ]
    return list(dict.fromkeys([*keys, *unlisted]))
