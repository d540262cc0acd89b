"""The inner loop that chooses among candidates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from loo_advisor.core.errors import AdvisorError
from loo_advisor.evaluate.arrays import Floats, Mask
from loo_advisor.evaluate.fitting.learner import Learner, no_shortcut
from loo_advisor.evaluate.fitting.refit import checked
from loo_advisor.evaluate.fitting.sharing.near_ties import keeps_digits, near_best
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData
from loo_advisor.evaluate.fitting.sharing.tree import SharedFits
from loo_advisor.evaluate.folds.base import Folds
from loo_advisor.evaluate.folds.drawing import inner_folds
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.scoring.aggregation import Scorer


@dataclass(frozen=True)
class Tuning:
    learners: Sequence[Learner]
    scorer: Scorer

    @cached_property
    def fits(self) -> SharedFits:
        """Of the candidates that have no cross-validation of their own."""
        return SharedFits(
            {
                number: learner.candidate.estimator
                for number, learner in enumerate(self.learners)
                if not (learner.is_plain or learner.candidate.has_own_cv)
            }
        )

    def choose(self, X: Any, layout: Layout) -> tuple[Learner, Floats]:
        """The winner that real fits would give, and every candidate's score on the inner folds of these rows."""
        folds, measure = inner_folds(self.learners[0].inner, layout), self.scorer.measure
        by_labels = layout.target.n_classes > 0 and measure.metric.response == "prediction"
        is_smooth = measure.metric.formula in ("mean", "skill") and keeps_digits(layout.y)
        may_round = (by_labels or is_smooth) and not (measure.threshold or self.learners[0].is_plain)
        scores, is_exact = self._scores(X, layout, folds, may_round)
        if not np.isfinite(scores).any():
            raise AdvisorError(
                f"{measure.metric.name} is undefined or infinite for every candidate in the inner loop, "
                "so none can be chosen."
            )
        if not by_labels and len(close := near_best(self._shortfalls(scores), layout.y, measure.metric.is_loss)) > 1:
            doubtful = close[~is_exact[close]]
            plain = replace(self, learners=[replace(self.learners[number], is_plain=True) for number in doubtful])
            scores[doubtful] = plain._scores(X, layout, folds, may_round=False)[0]
        # Rounding lets the first of equals win, in whatever order their losses were added.
        rounded = [float(f"{value:.9g}") for value in self._shortfalls(scores)]
        return self.learners[int(np.argmin(rounded))], scores

    def _shortfalls(self, scores: Floats) -> Floats:
        return np.where(np.isfinite(scores), self.scorer.measure.metric.shortfall(scores), np.inf)

    def _scores(self, X: Any, layout: Layout, folds: Folds, may_round: bool) -> tuple[Floats, Mask]:
        """For each candidate: its score, and whether that is free of rounding."""
        # A shortcut reads the table once for each candidate, and shared fits run the steps once for each fold.
        by_shortcut = may_round and not self.fits.is_light and len(self.learners) < len(folds)
        starts = [
            learner.start(X, layout, folds) if by_shortcut and not learner.needs_repair else no_shortcut(layout, folds)
            for learner in self.learners
        ]
        is_exact = np.array([len(start.unsettled) == len(folds) for start in starts], dtype=bool)
        for fold in sorted({fold for start in starts for fold in start.unsettled}):
            train, test, first = folds.train(fold), folds.test(fold), self.learners[0]
            estimator, methods = first.candidate.estimator, first.methods
            data = FoldData.cut(estimator, X, layout.labels, train, test, methods, layout.weights, may_round)
            answers = self.fits.predict(data)
            for number, start in enumerate(starts):
                if fold not in start.unsettled:
                    continue
                if answer := answers.get(number):
                    outputs = checked(answer, len(test), layout.classes)
                else:
                    sets = data.X_train, layout.subset(train), data.X_test, layout.subset(test)
                    outputs, _ = self.learners[number].predict(*sets, may_round)
                is_exact[number] &= answer.is_exact if answer else not may_round
                start.collector.store(test, outputs)
        scores = [self.scorer.score_or_pool(layout, [start.collector.finished()]) for start in starts]
        return np.array(scores, dtype=float), is_exact
