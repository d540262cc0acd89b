"""How long an evaluation will take, with the engine that it will use."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from time import perf_counter
from typing import Any

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.recipes import fit_seconds
from loo_advisor.evaluate import shortcuts
from loo_advisor.evaluate.candidates import Candidate
from loo_advisor.evaluate.execution import Execution
from loo_advisor.evaluate.folds import Folds
from loo_advisor.evaluate.inner_splits import inner_folds
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.procedure import Procedure
from loo_advisor.evaluate.user_code import describe_failure


@dataclass
class Pricer:
    """Recipes are priced by formula, so the scheme does not depend on the machine's load. Other models are timed."""

    X: Any
    layout: Layout
    width: int
    execution: Execution
    told_seconds: float | None = None
    _timed: dict[tuple[str, ...], tuple[Any, str | None, float]] = field(default_factory=dict)

    def fitted_on_all_rows(self, procedure: Procedure) -> tuple[Any, str | None, float]:
        """The model, the winner's name and the time taken. A pilot fit serves as the final fit, and the reverse."""
        key = (procedure.inner.scheme, *(candidate.name for candidate in procedure.candidates))
        if key not in self._timed:
            start = perf_counter()
            try:
                with self.execution.conditions():
                    model, winner = procedure.fit(self.X, self.layout)
            except Exception as error:
                raise AdvisorError(f"The model failed to fit on all rows: {describe_failure(error)}") from error
            self._timed[key] = model, winner, perf_counter() - start
        return self._timed[key]

    def seconds(self, procedure: Procedure, rounds: Sequence[Folds]) -> float:
        folds = rounds[0]  # repeats cost the same
        estimator = procedure.candidates[0].estimator
        arguments = estimator, self.X, self.layout.labels, folds
        if not procedure.why_refit() and not shortcuts.applies(*arguments):
            return len(rounds) * shortcuts.estimated_seconds(*arguments)
        return sum(map(len, rounds)) * self.refit_seconds(procedure, folds)

    def refit_seconds(self, procedure: Procedure, folds: Folds) -> float:
        middle = len(folds) // 2
        return self.fit_seconds(procedure, len(folds.train(middle)), len(folds.test(middle)))

    def fit_seconds(self, procedure: Procedure, rows: int, test_rows: int = 1) -> float:
        seconds = fmean(self._one_fit(procedure, candidate, rows, test_rows) for candidate in procedure.candidates)
        if len(procedure.candidates) > 1:
            inner = [inner_folds(procedure.inner, self.layout)]
            choosing = sum(self.seconds(procedure.only(candidate), inner) for candidate in procedure.candidates)
            seconds += choosing * rows / len(self.layout)
        return seconds

    def _one_fit(self, procedure: Procedure, candidate: Candidate, rows: int, test_rows: int) -> float:
        if self.told_seconds:
            return self.told_seconds
        if not candidate.recipe:
            return self.fitted_on_all_rows(procedure.only(candidate))[2] * rows / len(self.layout)
        classes = 0 if self.layout.classes is None else len(self.layout.classes)
        shape = self.layout.task, rows, self.width, classes, test_rows
        calibrated = "predict_proba" in procedure.methods
        return candidate.effort * fit_seconds(
            candidate.recipe, *shape, columns=self.X.shape[1], probabilities=calibrated
        )
