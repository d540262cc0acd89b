"""Stage 1: from a table to the inputs, metrics and candidates that will be scored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from loo_advisor.advice.goal import goal_of
from loo_advisor.concepts.schemes import inner_scheme
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.goal import Goal
from loo_advisor.core.words import listed
from loo_advisor.evaluate.fitting.execution import Execution
from loo_advisor.evaluate.fitting.pricing import Pricer
from loo_advisor.evaluate.fitting.procedure import Procedure
from loo_advisor.evaluate.folds.inspection import follow_row_order, inspect_folds
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.models.candidates import Candidate, build_candidates
from loo_advisor.evaluate.scoring.aggregation import Scorer
from loo_advisor.evaluate.scoring.subgroups import require_few_subgroups
from loo_advisor.inputs.table import TableInput
from loo_advisor.stages.measures import Metrics, metrics_for, needs_probability, served_by


@dataclass(frozen=True)
class Prepared:
    table: TableInput
    X: Any
    metrics: Metrics
    candidates: Sequence[Candidate]
    methods: Sequence[str]
    """What each fitted model is asked for."""
    pricer: Pricer

    @property
    def layout(self) -> Layout:
        return self.table.layout

    def for_table(self, table: TableInput) -> "Prepared":
        """The same models and metrics, on the same rows with other inputs or another goal."""
        if table.dataset.profile.features != self.table.dataset.profile.features:
            return replace(prepare(table, self.pricer.execution), metrics=self.metrics)
        return replace(self, table=table, pricer=replace(self.pricer, layout=table.layout))

    def procedure(self, goal: Goal, inner_folds: int) -> Procedure:
        """The inner loop keeps apart what `goal` does."""
        table, measures = self.table, self.metrics.measures
        scheme = inner_scheme(table.dataset.profile, goal)
        inner = replace(table.design.spec, name=scheme.name, k=inner_folds, repeats=1)
        weigh_groups = table.options.weight == "group" and bool(table.dataset.profile.entities)
        return Procedure(
            self.candidates,
            self.methods,
            tuner=Scorer(measures[0], weigh_groups and measures[0].takes_weights),
            inner=table.complete(inner),
            use_shortcuts=table.options.engine == "auto",
            fold_measures=[measure for measure in measures if measure.scorer],
        )


def prepare(table: TableInput, execution: Execution) -> Prepared:
    if table.dataset.y is None:
        raise AdvisorError("Name the column to predict with --target.")
    table = _with_rows_as_time(table)
    layout, options, models = table.layout, table.options, table.models_to_fit
    X = table.source.inputs(table.dataset, as_given=not any(isinstance(model, str) for model in models))
    if X.shape[1:] == (0,):
        raise AdvisorError(f"No columns are left as inputs.{_left_out(table)}")

    if table.dataset.by:
        require_few_subgroups(table.dataset.by[0])
    metrics = metrics_for(table)
    wants_probabilities = any(needs_probability(each, layout, len(models)) for each in metrics.measures)
    wanted = ["predict_proba"] if wants_probabilities else []
    candidates = build_candidates(models, table.grids, X, layout, options, wanted)
    metrics, methods = served_by([each.estimator for each in candidates], metrics, layout)
    pricer = Pricer(X, layout, execution, options.fit_seconds, _left_out(table))
    return Prepared(table, X, metrics, candidates, methods, pricer)


def _with_rows_as_time(table: TableInput) -> TableInput:
    """Where the user's own splits run forward, the inner loop and the interval must respect that order too."""
    design, dataset = table.design, table.dataset
    if not table.given or goal_of(design) != Goal() or not follow_row_order(table.given, table.layout):
        return table
    layout = replace(table.layout, time=np.arange(len(table.layout)), dated=None, instant=None, season=None)
    options = design.options.replace(gap=getattr(table.request.cv, "gap", 0))
    design = design.replace(
        options=options, goal=Goal(axes=frozenset({"time"})), data=dataset.profile.replace(time=None)
    )
    notice = "Your splits run forward, so the order of the rows is taken as time."
    return replace(
        table,
        layout=layout,
        design=design.replace(folds=inspect_folds(table.given, layout, dataset.groupings, design.spec)),
        dataset=replace(dataset, calendar=None, notices=(*dataset.notices, notice)),
    )


def _left_out(table: TableInput) -> str:
    """A sentence for the errors that these columns' absence could explain."""
    names = [f"{each.column} ({each.reason})" for each in table.dataset.profile.left_out]
    return f" Left out of the inputs: {listed(names)}; name the inputs with --features to keep any." if names else ""
