"""How long an evaluation will take, with the engine that it will use."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import isfinite, prod
from statistics import fmean
from time import perf_counter
from typing import Any

from sklearn.base import clone

from loo_advisor.advice.cost import fits_per_split
from loo_advisor.concepts.fit_time import fit_bytes, fit_seconds
from loo_advisor.core.design import Plan
from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.arrays import Rows
from loo_advisor.evaluate.fitting import shortcuts
from loo_advisor.evaluate.fitting.estimates import fold_seconds
from loo_advisor.evaluate.fitting.execution import Execution
from loo_advisor.evaluate.fitting.execution.cores import Load
from loo_advisor.evaluate.fitting.inner_splits import needs_repair
from loo_advisor.evaluate.fitting.procedure import FittedProcedure, Procedure
from loo_advisor.evaluate.fitting.refit import take
from loo_advisor.evaluate.folds.base import Folds
from loo_advisor.evaluate.folds.drawing import inner_folds
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.models.candidates import Candidate
from loo_advisor.evaluate.models.estimators import last_step, leave_one_out_keys, search_size, worst_inner_loop
from loo_advisor.evaluate.models.preparation import InputSize, input_size
from loo_advisor.evaluate.models.user_code import describe_failure

REPEAT_SECONDS = 0.002
"""Setting thread limits and storing a repeat's predictions, which outlast a shortcut on a small table."""
PILOT_FOLDS = 5
FEW_ROWS = 50
"""Up to here an inner leave-one-out is timed whole."""
WIDE = 50
"""From this many inputs, a logistic fit of several classes takes 10 iterations or 1,000, and no shape tells which."""


@dataclass
class Pricer:
    """Recipes are priced by formula, so the scheme does not depend on the machine's load. Other models are timed."""

    X: Any
    layout: Layout
    execution: Execution
    told_seconds: float | None = None
    hint: str = ""
    """Added to the message if the model fails to fit."""
    _timed: dict[object, tuple[FittedProcedure, float]] = field(default_factory=dict)
    _priced: dict[object, float] = field(default_factory=dict)
    _iterations: dict[str, int] = field(default_factory=dict)

    def on_rows(self, rows: Rows) -> "Pricer":
        return Pricer(take(self.X, rows), self.layout.subset(rows), self.execution, self.told_seconds, self.hint)

    def fitted_on_all_rows(self, procedure: Procedure) -> tuple[FittedProcedure, float]:
        """The fit and the time taken. A pilot fit serves as the final fit, and the reverse."""
        if procedure.key not in self._timed:
            try:
                with self.execution.conditions(self._threaded_load(procedure, len(self.layout))):
                    start = perf_counter()
                    fitted = procedure.fit(self.X, self.layout)
                    self._timed[procedure.key] = fitted, perf_counter() - start
            except Exception as error:
                cause = describe_failure(error).removesuffix(".")
                hint = self.hint if "column" in cause.lower() or isinstance(error, KeyError) else ""
                raise AdvisorError(f"The model failed to fit on all rows: {cause}.{hint}") from error
        return self._timed[procedure.key]

    def seconds(self, procedure: Procedure, repeats: Sequence[Folds]) -> float:
        key = procedure.key, repeats[0]  # repeats cost the same
        if key not in self._priced:
            self._priced[key] = self._repeat_seconds(procedure, repeats[0])
        return self._priced[key] * sum(map(len, repeats)) / len(repeats[0])

    def _repeat_seconds(self, procedure: Procedure, folds: Folds) -> float:
        if not procedure.why_refit():
            estimator, layout = procedure.candidates[0].estimator, self.layout
            seconds = shortcuts.estimated_seconds(estimator, self.X, layout.labels, folds, layout.weights)
            if isfinite(seconds):
                return REPEAT_SECONDS + seconds
        return len(folds) * self.refit_seconds(procedure, folds)

    def refit_seconds(self, procedure: Procedure, folds: Folds) -> float:
        if len(folds) > 1:  # a single split would not repay the count
            self._count_iterations(procedure)
        middle = len(folds) // 2
        return self.fit_seconds(procedure, len(folds.train(middle)), len(folds.test(middle)))

    def _count_iterations(self, procedure: Procedure) -> None:
        """In the fit on all rows, which is kept as the final fit. Unlike a time, a count does not depend on load."""
        for candidate in procedure.candidates:
            if candidate.recipe != "logistic" or self.told_seconds or candidate.name in self._iterations:
                continue
            if self._classes > 2 and self._encoded.width >= WIDE:
                fitted, _ = self.fitted_on_all_rows(procedure.only(candidate))
                self._iterations[candidate.name] = int(last_step(fitted.model).n_iter_.max())

    def fit_seconds(self, procedure: Procedure, rows: int, test_rows: int = 1) -> float:
        plain = [self.plain_seconds(procedure, candidate, rows, test_rows) for candidate in procedure.candidates]
        splits = len(inner_folds(procedure.inner, self.layout)) if len(plain) > 1 else 0
        if self.told_seconds:
            return fmean(plain) + splits * sum(plain)
        first = procedure.candidates[0]
        # A ridge adds next to nothing to the steps of its recipe.
        steps = self.plain_seconds(procedure, replace(first, recipe="ridge"), rows, 1) if first.recipe else 0.0
        return fold_seconds(procedure, plain, min(steps, *plain), splits)

    def sharing_cores(self, procedure: Procedure, folds: Folds, *, final: bool) -> AbstractContextManager[None]:
        """Folds run inside this get the cores that their price justifies; with `final`, so does the final fit."""

        def load() -> Load:
            rows = len(folds.train(len(folds) // 2))
            recipes = {candidate.recipe for candidate in procedure.candidates}
            width = self._encoded.width if any(recipes) else prod(self.X.shape[1:])
            size = max(fit_bytes(recipe, rows, width, self._classes) for recipe in recipes)
            return self._threaded_load(procedure, rows) or Load(self.refit_seconds(procedure, folds), size)

        return self.execution.expecting(load, partial(self.fitted_on_all_rows, procedure) if final else None)

    def _threaded_load(self, procedure: Procedure, rows: int) -> Load | None:
        """A forest's trees are seeded one by one, so threads can grow them."""
        if [candidate.recipe for candidate in procedure.candidates] != ["forest"]:
            return None
        seconds = self.plain_seconds(procedure, procedure.candidates[0], rows, 1)
        return Load(seconds, fit_bytes("forest", rows, self._encoded.width, self._classes), splits_into_threads=True)

    @property
    def _classes(self) -> int:
        return self.layout.target.n_classes

    @cached_property
    def _encoded(self) -> InputSize:
        return input_size(self.X, outputs=self._classes if self._classes > 2 else 1)

    def plain_seconds(self, procedure: Procedure, candidate: Candidate, rows: int, test_rows: int) -> float:
        """The time of one plain fit and prediction; for a user's search, of the whole search."""
        if not candidate.recipe:
            return self._own_seconds(procedure, candidate, rows)
        return self.told_seconds or candidate.effort * fit_seconds(
            candidate.recipe,
            self.layout.task,
            rows,
            self._encoded.width,
            self._classes,
            test_rows,
            columns=self.X.shape[1],
            probabilities="predict_proba" in procedure.methods,
            gaps=candidate.fills_gaps,
            terms=self._encoded.terms,
            target_encoded=self._encoded.target_encoded,
            iterations=self._iterations.get(candidate.name, 0),
        )

    def _own_seconds(self, procedure: Procedure, candidate: Candidate, rows: int) -> float:
        if not self.told_seconds:
            return self.timed_seconds(procedure, candidate, rows)
        share, estimator = rows / len(self.layout), candidate.estimator
        groups = None if self.layout.unit is None else round(share * (self.layout.unit.max() + 1))
        plan = Plan(inner=worst_inner_loop([estimator]), candidates=search_size(estimator), selection="nested")
        return self.told_seconds * (fits_per_split(plan, rows, groups) or 1)

    def timed_seconds(self, procedure: Procedure, candidate: Candidate, rows: int) -> float:
        """The time of a fit on `rows` rows, scaled from a real one on all of them."""
        share, estimator = rows / len(self.layout), candidate.estimator
        # Timing a whole inner leave-one-out could itself break the budget, so a few folds stand in for it.
        if len(self.layout) > FEW_ROWS and (keys := leave_one_out_keys(estimator)):
            pilot = Candidate(f"{candidate.name} pilot", clone(estimator))
            pilot.estimator.set_params(**dict.fromkeys(keys, PILOT_FOLDS))
            if not needs_repair(pilot.estimator, procedure.inner):  # else the run replaces those splits
                return self.fitted_on_all_rows(procedure.only(pilot))[1] * share * rows / PILOT_FOLDS
        return self.fitted_on_all_rows(procedure.only(candidate))[1] * share
