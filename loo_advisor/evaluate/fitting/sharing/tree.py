"""Candidates as a tree of steps: what several have in common is fitted once a fold."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import cloudpickle
from sklearn import config_context, get_config

from loo_advisor.evaluate.fitting.refit import Responses, fit_on_copy, responses, transform_copies, weight_params
from loo_advisor.evaluate.fitting.sharing import classifiers, components, ensembles, linear, neighbours, steps, svm
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData, SolutionPath, Solver, is_flat, unfitted_copy
from loo_advisor.evaluate.fitting.shortcuts import ridge
from loo_advisor.evaluate.fitting.shortcuts.protocol import Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import class_name, flatten, require_understood
from loo_advisor.evaluate.models.estimators import is_search

_STEP_PATHS = steps.PATHS | components.PATHS
_MODEL_PATHS = linear.PATHS | classifiers.PATHS | neighbours.PATHS | svm.PATHS | ensembles.PATHS

Chains = Mapping[int, Sequence[Any]]
"""By the number of the candidate, the steps that it has left. The last is its model."""
PathFinder = Callable[[Any], SolutionPath | None]


def model_path(model: Any) -> SolutionPath | None:
    return _path(model, _MODEL_PATHS)


def _path(step: Any, paths: Mapping[str, SolutionPath]) -> SolutionPath | None:
    path = paths.get(class_name(step))
    if not path or hasattr(step, "_sklearn_output_config") or get_config()["transform_output"] != "default":
        return None
    try:
        if path.understood:
            require_understood(step, {class_name(step): path.understood})
    except Unsuitable:
        return None
    return path


class SharedFits:
    """Fits several unfitted estimators on a fold, with the results of fitting each alone.

    A candidate that fails, or whose answer rounding might change, is left out, for the caller to fit.
    """

    def __init__(self, estimators: Mapping[int, Any], find_path: PathFinder = model_path) -> None:
        chains = {number: flatten(estimator) for number, estimator in estimators.items()}
        self.stages = _stages({number: chain for number, chain in chains.items() if chain}, find_path)

    def predict(self, fold: FoldData) -> dict[int, Responses]:
        """By the number of the candidate."""
        return _run(self.stages, fold, {})

    def all_stages(self) -> list["Stage"]:
        found = list(self.stages)
        for stage in found:
            found += [later for branch in stage.branches for later in branch.stages]
        return found

    @property
    def is_light(self) -> bool:
        return all(stage.is_light for stage in self.all_stages())


@dataclass
class Branch:
    """One step or model, and the candidates that go through it."""

    estimator: Any
    candidates: list[int]
    stages: list["Stage"]
    """What follows; nothing, after a model."""


@dataclass(eq=False)
class Stage:
    """The steps or models that one path serves together, or a single one."""

    branches: list[Branch]
    path: SolutionPath | None
    is_model: bool

    def __post_init__(self) -> None:
        self.estimators = [branch.estimator for branch in self.branches]
        self.solvers: list[Solver] = [self.path.solve] if self.path else []
        following = [stage for branch in self.branches for stage in branch.stages]
        if self.path and self.path.solve_with_rounding and all(stage.bears_rounding for stage in following):
            self.solvers.insert(0, self.path.solve_with_rounding)

    @property
    def candidates(self) -> list[int]:
        return [number for branch in self.branches for number in branch.candidates]

    @property
    def is_light(self) -> bool:
        """A path in numpy replaces its fits."""
        return bool(self.path and self.path.real_fits == "none")

    @property
    def bears_rounding(self) -> bool:
        return self.is_model and (bool(self.path and self.path.bears_rounding) or all(map(_is_smooth, self.estimators)))

    def solve(self, fold: FoldData) -> list[Any]:
        """Each branch's output or responses. Errors are not lost: the caller fits what is None, and meets them."""
        fit = _fit_model if self.is_model else _fit_step
        for solver in self.solvers:
            if served := _or_none(solver, self.estimators, fold):
                return [result or _or_none(fit, one, fold) for one, result in zip(self.estimators, served, strict=True)]
        return [_or_none(fit, one, fold) for one in self.estimators]


def _or_none(work: Callable[[Any, FoldData], Any], estimators: Any, fold: FoldData) -> Any:
    try:
        return work(estimators, fold)
    except Exception:
        return None


def _run(stages: Sequence[Stage], fold: FoldData, answers: dict[int, Responses]) -> dict[int, Responses]:
    """`answers`, with those of these stages added."""
    for stage in stages:
        for branch, result in zip(stage.branches, stage.solve(fold), strict=True):
            if result and stage.is_model:
                for number in branch.candidates:
                    answers[number] = result
            elif result:
                _run(branch.stages, result, answers)
    return answers


def _fit_step(step: Any, fold: FoldData) -> FoldData:
    if _only_reads(step):
        fitted = unfitted_copy(step)
        return fold.with_inputs(fitted.fit_transform(fold.X_train, fold.y_train), fitted.transform(fold.X_test))
    return fold.with_inputs(*transform_copies(unfitted_copy(step), fold.X_train, fold.y_train, fold.X_test))


def _fit_model(model: Any, fold: FoldData) -> Responses:
    if is_search(model) or not (fold.is_exact or _is_smooth(model)):
        raise Unsuitable("the caller must fit the whole estimator")
    fitted, fit_params = unfitted_copy(model), weight_params(model, fold.weights)
    if _only_reads(model):
        with config_context(skip_parameter_validation=True):  # they were checked when the tree was built
            fitted.fit(fold.X_train, fold.y_train, **fit_params)
    else:
        fit_on_copy(fitted, fold.X_train, fold.y_train, fit_params)
    return responses(fitted, fold.X_test, fold.methods)._replace(is_exact=fold.is_exact)


def _only_reads(estimator: Any) -> bool:
    """scikit-learn's own estimators write to their input only if told not to copy it, so they can share a fold."""
    return is_flat(estimator) and all(value for name, value in vars(estimator).items() if name.startswith("copy"))


def _is_smooth(model: Any) -> bool:
    """Least squares by a direct solver: rounding in its inputs moves its predictions about as little."""
    return class_name(model) in ridge.MODELS and ridge.is_direct(model) and not model.positive


def _stages(chains: Chains, find_path: PathFinder) -> list[Stage]:
    by_first_step: dict[Hashable, dict[int, Sequence[Any]]] = defaultdict(dict)
    for number, chain in chains.items():
        is_model = len(chain) == 1
        identity = _key(chain[0]) if len(chains) > 1 else None  # a lone candidate has nothing to be compared with
        by_first_step[is_model, identity][number] = chain
    by_path: dict[Hashable, tuple[list[Branch], SolutionPath | None, bool]] = {}
    for key, group in by_first_step.items():
        step, *later = next(iter(group.values()))
        path = _path(step, _STEP_PATHS) if later else find_path(step)
        if not (path and path.understood) and not _is_valid(step):
            continue
        rests = _stages({number: chain[1:] for number, chain in group.items()}, find_path) if later else []
        family = (not later, _key(step, path.varies)) if path and path.varies else key
        by_path.setdefault(family, ([], path, not later))[0].append(Branch(step, list(group), rests))
    return [Stage(*parts) for parts in by_path.values()]


def _is_valid(step: Any) -> bool:
    try:
        if class_name(step) and hasattr(step, "_parameter_constraints"):
            step._validate_params()
    except ValueError:
        return False
    return True


def _key(step: Any, ignored: str = "") -> Hashable:
    """Equal only for steps that are the same but for the `ignored` parameters."""
    alike = copy(step) if ignored else step
    for name in ignored.split():
        setattr(alike, name, ...)
    try:
        return sha256(cloudpickle.dumps(alike)).digest()
    except Exception:  # what cannot be compared is not shared
        return object()
