"""A table in hand with its plan: the one place where a dataset meets real folds."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.advice.folds import folds_of
from loo_advisor.advice.goal import goal_of
from loo_advisor.advice.leaks import splits_groups
from loo_advisor.api.plans import is_own_model, lacking, named_model, parse_params, plan_of, task_of
from loo_advisor.api.request import Request
from loo_advisor.api.sources import load_source
from loo_advisor.core.design import Design, FoldFacts, MetricUse, Plan
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.record import Location
from loo_advisor.core.report import Recommendation
from loo_advisor.core.schemes import scheme_of_splitter
from loo_advisor.evaluate.drawing import Splitting, draw, restricted
from loo_advisor.evaluate.folds import Folds, Partition
from loo_advisor.evaluate.inspection import inspect_folds
from loo_advisor.evaluate.layout import Layout, RowNames
from loo_advisor.evaluate.splitters import FixedSplitter, rounds_of
from loo_advisor.tables.profiling import build_dataset


class Study:
    def __init__(self, request: Request, *, load_models: bool = False) -> None:
        self.request = request
        self.models = self._models(load_models)
        self.grids = (*request.grids, *filter(None, [parse_params(request.options.param)]))
        self._plan = self._live_plan(plan_of(request.options))
        self._task = task_of(request.options, self._plan.metrics, self._plan.models)
        self.source = load_source(request)
        self.options = self.source.options
        self._drawn: dict[Splitting, list[Folds]] = {}
        self._inspected: dict[Splitting, FoldFacts] = {}
        with self.naming_source():
            self.dataset = build_dataset(self.source.table, self.options, self._task)
            if problem := lacking(self.options, self._plan, self.dataset.profile):
                raise AdvisorError(problem)

    @contextmanager
    def naming_source(self) -> Iterator[None]:
        try:
            yield
        except AdvisorError as error:
            if self.source.given is not None or str(error).startswith(self.source.name):
                raise
            raise AdvisorError(f"{self.source.name}: {error}") from error.__cause__

    def leave_out(self, columns: Sequence[str]) -> None:
        self.options = self.options.replace(drop=(*self.options.drop, *columns))
        self.dataset = build_dataset(self.source.table, self.options, self._task)
        self._drawn, self._inspected = {}, {}
        for derived in ("layout", "design"):
            vars(self).pop(derived, None)

    def _models(self, load: bool) -> tuple[Any, ...]:
        models = self.request.models or self.request.options.model
        if load and any(isinstance(model, str) and is_own_model(model) for model in models):
            from loo_advisor.evaluate.loading import load_model

            models = tuple(load_model(m) if isinstance(m, str) and is_own_model(m) else m for m in models)
        return tuple(named_model(model).name if isinstance(model, str) else model for model in models)

    def _live_plan(self, plan: Plan) -> Plan:
        options = self.request.options
        settings = sum(prod(map(len, grid.values())) for grid in self.grids) or 1
        candidates = options.candidates or settings * max(len(self.models), 1) * max(len(options.top_features), 1)
        plan = plan.replace(candidates=candidates)
        if self.request.metrics:
            from loo_advisor.evaluate.measures import metric_name

            uses = (MetricUse(name=metric_name(each), aggregate=options.aggregate) for each in self.request.metrics)
            plan = plan.replace(metrics=tuple(uses))
        if estimators := [model for model in self.models if not isinstance(model, str)]:
            from loo_advisor.evaluate.estimators import cv_owners, fresh_copy, inner_loop, model_facts, search_size

            searched = max(search_size(fresh_copy(estimator, options.seed)) for estimator in estimators)
            loops = (inner_loop(owner) for estimator in estimators for _, owner in cv_owners(estimator))
            facts = tuple(named_model(m) if isinstance(m, str) else model_facts(m) for m in self.models)
            plan = plan.replace(models=facts, inner=next(loops, None))
            if searched > 1:  # a search is fitted inside each fold, so it is nested by construction
                plan = plan.replace(
                    candidates=candidates * searched, selection="nested" if candidates == 1 else plan.selection
                )
        return plan

    @cached_property
    def layout(self) -> Layout:
        dataset, profile = self.dataset, self.dataset.profile
        y, classes = np.arange(profile.rows, dtype=float) if dataset.y is None else dataset.y, None
        if profile.class_counts:
            y, classes = pd.factorize(y, sort=True)
        time = dataset.time
        dated = time < profile.time.points if time is not None and profile.time and profile.time.undated else None
        return Layout(y, classes, dataset.groupings[profile.unit.column] if profile.unit else None, time, dated)

    @cached_property
    def design(self) -> Design:
        location = Location(path=self.source.name)
        design = Design(location=location, options=self.options, plan=self._plan, data=self.dataset.profile)
        if not (rounds := self.own_rounds):
            return design
        design = design.replace(folds=inspect_folds(rounds, self.layout, self.dataset.groupings))
        if (cv := self._own_splitter) is None:
            return design
        scheme = scheme_of_splitter(cv)
        k = len(rounds[0]) if scheme.default_k else getattr(cv, "p", None)
        design = design.replace(plan=self._plan.replace(scheme=scheme.name, k=k, reshuffled=False))
        goal = goal_of(design)
        ignored = goal.new_groups and self.options.group and splits_groups(design, folds_of(design))
        return design.replace(plan=design.plan.replace(groups_passed=bool(ignored and scheme.splitters)))

    @cached_property
    def _own_splitter(self) -> Any:
        cv = self.request.cv
        if not isinstance(cv, int | np.integer):
            return cv
        from sklearn.model_selection import KFold, StratifiedKFold

        if cv < 2:
            raise AdvisorError(f"cv must be 2 or more folds, not {cv}.")
        return (StratifiedKFold if self.layout.classes is not None and cv < len(self.layout) else KFold)(int(cv))

    @cached_property
    def own_rounds(self) -> list[Folds] | None:
        """The folds of a splitter, index pairs or a fold column. They are drawn once: those checked are those run."""
        if self.dataset.fold_column is not None:
            return [Partition(self.dataset.fold_column)]
        if (cv := self._own_splitter) is None:
            return None
        rows, given = self.dataset.rows, len(self.source.table.frame)
        if isinstance(cv, FixedSplitter) or not hasattr(cv, "split") or hasattr(cv, "test_fold"):
            # These number the rows as given, those without a target included.
            return [restricted(folds, rows) for folds in rounds_of(cv, np.empty((given, 0)))]
        scheme = scheme_of_splitter(cv)
        if scheme.by_group and self.layout.unit is None:
            raise AdvisorError(f"{type(cv).__name__} needs groups, and none were found. Give group=.")
        if scheme.name != "custom":
            return rounds_of(cv, np.empty((len(rows), 0)), self.layout.y, self.layout.unit if scheme.by_group else None)
        X = self.inputs(as_given=True)
        return rounds_of(
            cv, X, self.layout.labels, self.group_labels.to_numpy() if self.dataset.profile.entities else None
        )

    @cached_property
    def group_labels(self) -> "pd.Series[Any]":
        """Each row's value of the main entity."""
        main = self.dataset.profile.entities[0]
        column = self.dataset.frame[main.column]
        return column.astype("str").str.extract(main.pattern)[0] if main.pattern else column

    @property
    def row_names(self) -> RowNames:
        dataset, axis = self.dataset, self.dataset.profile.time
        return RowNames(
            dataset.rows,
            group=lambda row: _cell(self.group_labels.iloc[row]),
            time=lambda row: "-".join(_cell(dataset.frame[name].iloc[row]) for name in (axis.columns if axis else ())),
        )

    def inputs(self, *, as_given: bool) -> Any:
        """The model's inputs: typed, or in the form in which the user passed them."""
        dataset, given = self.dataset, self.source.given
        features, rows = list(dataset.profile.features), dataset.rows
        if isinstance(given, pd.DataFrame):
            originals = {str(name).strip(): name for name in given.columns}
            if as_given and not self.options.na and originals.keys() >= set(features):
                return given[[originals[name] for name in features]].iloc[rows]
        elif given is not None:
            opaque = not isinstance(given, np.ndarray) or given.ndim != 2
            whole = not opaque and len(features) == given.shape[1] and not self.options.na
            if opaque or (whole and (as_given or given.dtype.kind in "biuf")):
                return given if len(rows) == given.shape[0] else given[rows]
        return dataset.frame[features]

    def splitting(self, plan: Plan | Recommendation) -> Splitting:
        options = self.options
        return Splitting(str(plan.scheme), plan.k, plan.repeats, options.horizon, options.gap, options.seed)

    def rounds(self, plan: Plan | Recommendation) -> list[Folds]:
        splitting = self.splitting(plan)
        if splitting not in self._drawn:
            self._drawn[splitting] = draw(splitting, self.layout)
        return self._drawn[splitting]

    def splitter(self, rounds: Sequence[Folds]) -> FixedSplitter:
        return FixedSplitter(rounds, self.dataset.rows, len(self.source.table.frame))

    def measured(self, design: Design) -> Design:
        splitting = self.splitting(design.plan)
        if splitting not in self._inspected:
            self._inspected[splitting] = inspect_folds(self.rounds(design.plan), self.layout, self.dataset.groupings)
        return design.replace(folds=self._inspected[splitting])

    def measured_if_unsure(self, design: Design) -> Design:
        """Drawing most folds loads scikit-learn, so `check` does it only where the profile cannot settle a scheme."""
        metrics = design.plan.known_metrics
        scheme, needs_variety = design.plan.traits, any(m.without_variety != "fine" for m in metrics)
        unsure = folds_of(design).test_lacks_variety is None and (needs_variety or scheme.forward)
        return self.measured(design) if unsure else design


def _cell(value: Any) -> str:
    return str(value).removeprefix("0 days ").removesuffix(" 00:00:00").removesuffix(".0")
