"""What can be told about a user's estimator without fitting it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from math import isfinite
from numbers import Integral
from typing import Any

from sklearn.base import clone, is_classifier, is_regressor
from sklearn.model_selection import KFold, LeaveOneOut, ParameterGrid, ShuffleSplit

from loo_advisor.concepts.metrics import find_metric
from loo_advisor.concepts.models import HIDDEN_LOO, RECIPES, class_facts, may_draw
from loo_advisor.concepts.schemes import scheme_of, scheme_of_splitter
from loo_advisor.core.design import InnerLoop, MetricUse, ModelFacts
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.record import Task
from loo_advisor.core.scheme_spec import INNER_FOLDS
from loo_advisor.evaluate.scoring.measures import known_metric

_KEEP_ROWS = re.compile(
    r"Pipeline|ColumnTransformer|FeatureUnion|TransformedTargetRegressor|Voting.*|SelectFromModel|RFE|OneVsRest.*"
)
"""Containers that hand their parts the very rows that they were given, unless one of those parts resamples."""
_THREAD_SETTINGS = {"lightgbm": "n_jobs", "xgboost": "n_jobs", "catboost": "thread_count"}
"""These libraries choose their own number of threads, whatever OpenMP's limit is."""
_THREAD_ALIASES = ("num_threads", "num_thread", "nthreads", "nthread")


def fresh_copy(estimator: Any, seed: int) -> Any:
    """A clone that gives the same result anywhere: every unset `random_state` is the seed, and it has one thread."""
    for owner in _all_cv_owners(estimator):
        if isinstance(owner.cv, Iterator):
            raise AdvisorError(
                f"The cv of {type(owner).__name__} is a generator, which serves one pass over one set of rows, and "
                "each fold needs its own inner splits. Pass the splitter itself, as in cv=KFold(5)."
            )
    try:
        copy = clone(estimator)
        parameters = copy.get_params()
        unset = [key for key, value in parameters.items() if key.split("__")[-1] == "random_state" and value is None]
        if unset:
            copy.set_params(**dict.fromkeys(unset, seed))
        for part in parts_of(copy):
            for library in _libraries(part) & _THREAD_SETTINGS.keys():
                names = [_THREAD_SETTINGS[library], *part.get_params().keys() & _THREAD_ALIASES]
                part.set_params(**dict.fromkeys(names, 1))
    except (TypeError, AttributeError, RuntimeError) as error:
        raise AdvisorError(
            f"The model must be a scikit-learn-compatible estimator, or the name of a recipe ({', '.join(RECIPES)}): "
            f"{error}"
        ) from error
    return copy


def _libraries(part: Any) -> set[str]:
    """The packages that define its class and its base classes."""
    return {base.__module__.partition(".")[0] for base in type(part).__mro__}


def task_of_estimator(estimator: Any) -> Task | None:
    if not hasattr(estimator, "__sklearn_tags__"):
        return None
    if is_classifier(estimator):
        return "classification"
    return "regression" if is_regressor(estimator) else None


def last_step(estimator: Any) -> Any:
    """The model inside any pipelines and searches."""
    if steps := getattr(estimator, "steps", None):
        return last_step(steps[-1][1])
    return last_step(estimator.estimator) if is_search(estimator) else estimator


def is_search(estimator: Any) -> bool:
    return hasattr(estimator, "refit") and hasattr(estimator, "cv") and hasattr(estimator, "estimator")


def parts_of(estimator: Any) -> Iterator[Any]:
    """The estimator and the estimators among its parameters, but for frozen ones' own, which are not ours to change."""
    if is_estimator(estimator):
        yield estimator
        for _, part in _children(estimator):
            yield from parts_of(part)


def _children(estimator: Any) -> list[tuple[str, Any]]:
    if is_frozen(estimator):
        return []
    return [(name, part) for name, part in estimator.get_params().items() if "__" not in name and is_estimator(part)]


def is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def is_frozen(part: Any) -> bool:
    return type(part).__name__ == "FrozenEstimator"


def model_settings(estimator: Any) -> dict[str, str]:
    """The classes of its steps, then the settings of its last one, as text for a reader."""
    model = last_step(estimator)
    names = (type(part).__name__ for part in parts_of(estimator) if not hasattr(part, "steps"))
    settings = {name: value for name, value in model.get_params().items() if not is_estimator(value)}
    shown = {name: getattr(value, "__name__", None) or str(value) for name, value in settings.items()}
    return {"steps": ", ".join(dict.fromkeys(names))} | {k: text for k, text in shown.items() if text != "deprecated"}


def model_facts(estimator: Any) -> ModelFacts:
    model = last_step(estimator)
    steps = [part for part in parts_of(estimator) if not (part is model or is_search(part) or hasattr(part, "steps"))]
    facts = class_facts(type(model).__name__, [type(step).__name__ for step in steps])
    settings = model.get_params(deep=False)
    if facts.deterministic is not None:
        draws = not facts.deterministic or may_draw(settings)
        facts = facts.replace(deterministic=not draws or settings.get("random_state") is not None)
    encoders = [step for step in steps if _rejects_new_levels(step)]
    encoded = _columns_given(encoders, steps) if encoders else None
    return facts.replace(task=task_of_estimator(estimator), strict_encoder=bool(encoders), encoded=encoded)


def _rejects_new_levels(step: Any) -> bool:
    learns_levels = isinstance(getattr(step, "categories", None), str)  # "auto"
    return learns_levels and getattr(step, "handle_unknown", None) == "error"


def _columns_given(encoders: list[Any], steps: list[Any]) -> tuple[str, ...] | None:
    """None unless a column transformer names the columns of each encoder."""
    named = [
        (part, name)
        for step in steps
        for _, transformer, columns in getattr(step, "transformers", ())
        if isinstance(columns, list | tuple) and all(isinstance(name, str) for name in columns)
        for part in parts_of(transformer)
        for name in columns
    ]
    given = [[name for part, name in named if part is encoder] for encoder in encoders]
    return tuple(name for names in given for name in names) if all(given) else None


def cv_owners(estimator: Any, path: str = "", *, on_same_rows: bool = True) -> Iterator[tuple[str, Any]]:
    """The parts that cross-validate, each with the prefix of its parameters.

    By default only those that get the very rows that `estimator` does, since only they can be handed splits.
    """
    if not is_estimator(estimator) or type(estimator).__name__ == "TargetEncoder":
        return
    if "cv" in (parameters := estimator.get_params(deep=False)):
        if not isinstance(parameters["cv"], str):  # "prefit"
            yield path, estimator
    elif not on_same_rows or _keeps_rows(estimator):
        for name, part in _children(estimator):
            if on_same_rows and hasattr(part, "fit_resample"):
                return
            yield from cv_owners(part, f"{path}{name}__", on_same_rows=on_same_rows)


def _keeps_rows(container: Any) -> bool:
    kind = type(container)
    return kind.__module__.startswith(("sklearn.", "imblearn.")) and bool(_KEEP_ROWS.fullmatch(kind.__name__))


def _all_cv_owners(estimator: Any) -> list[Any]:
    return [owner for _, owner in cv_owners(estimator, on_same_rows=False)]


def needs_every_row_tested(owner: Any) -> bool:
    """Whether it fits a second stage to a prediction for each row, which forward splits cannot give."""
    if type(owner).__name__ == "CalibratedClassifierCV":
        return owner.ensemble is False or is_frozen(owner.estimator)
    return type(owner).__name__.startswith("Stacking")


def inner_loop(owner: Any) -> InnerLoop:
    name, cv = type(owner).__name__, owner.cv
    if cv is None and name in HIDDEN_LOO:
        return InnerLoop(owner=name, scheme=scheme_of_splitter(LeaveOneOut()).name)
    if isinstance(cv, float):  # the share of the rows in one test set
        cv = ShuffleSplit(1)
    elif isinstance(cv, Integral | None):
        cv = KFold(max(int(cv or INNER_FOLDS), 2))
    splits = len(cv) if isinstance(cv, list) else getattr(cv, "n_splits", None)
    if hasattr(cv, "n_repeats"):
        splits = cv.get_n_splits()
    return InnerLoop(owner=name, scheme=scheme_of_splitter(cv).name, splits=splits, metric=_inner_metric(owner))


def leave_one_out_keys(estimator: Any) -> list[str]:
    """The `cv` parameters that make it refit once for every row."""
    owners = cv_owners(estimator, on_same_rows=False)
    return [f"{prefix}cv" for prefix, owner in owners if isinstance(owner.cv, LeaveOneOut)]


def _inner_metric(owner: Any) -> MetricUse | None:
    scoring = getattr(owner, "scoring", False)
    if scoring is None and task_of_estimator(getattr(owner, "estimator", owner)) == "regression":
        return MetricUse(name="r2", implicit=True)
    if isinstance(scoring, dict | list | tuple | set):  # `refit` names the one that chooses
        scoring = scoring.get(owner.refit) if isinstance(scoring, dict) else owner.refit
        scoring = scoring if isinstance(owner.refit, str) else None
    known = None
    if isinstance(scoring, str):
        known = find_metric(scoring)
    elif callable(scoring):
        known = known_metric(scoring)
    return MetricUse(name=known.name) if known else None


def undefined_on_one_row(loop: InnerLoop) -> bool:
    metric = loop.metric and find_metric(loop.metric.name)
    return bool(metric and metric.on_one_row == "undefined" and not metric.needs_two_classes_at_most)


def scores_nan(loop: InnerLoop) -> bool:
    return scheme_of(loop).leaves_one_row_out and undefined_on_one_row(loop)


def worst_inner_loop(estimators: Iterable[Any]) -> InnerLoop | None:
    """A plan holds one inner loop: the one that breaks its metric, else one that splits by row."""
    loops = [inner_loop(owner) for estimator in estimators for owner in _all_cv_owners(estimator)]
    return max(loops, key=lambda loop: (scores_nan(loop), not scheme_of(loop).forward), default=None)


def search_size(estimator: Any) -> int:
    """How many candidates its searches refit in turn."""
    return max(sum(map(_grid_size, _searches(estimator))), 1)


def _searches(estimator: Any) -> list[Any]:
    return [owner for owner in _all_cv_owners(estimator) if is_search(owner)]


def _grid_size(search: Any) -> int:
    try:
        return len(ParameterGrid(search.param_grid)) if hasattr(search, "param_grid") else getattr(search, "n_iter", 1)
    except (TypeError, ValueError) as error:
        raise AdvisorError(f"The search's grid is not valid: {error}") from error


def chosen_settings(fitted: Any) -> list[str]:
    """What a fitted model's searches chose, each as name=value. Raises if one could not choose."""
    settings = []
    for search in _searches(fitted):
        if not isfinite(getattr(search, "best_score_", 0)):
            raise AdvisorError(
                f"{type(search).__name__} can choose no candidate, for its best score is {search.best_score_}. "
                "Check its scoring."
            )
        settings += as_assignments(getattr(search, "best_params_", {}))
    return settings


def as_assignments(settings: Mapping[str, Any]) -> list[str]:
    return [f"{name}={value}" for name, value in settings.items()]
