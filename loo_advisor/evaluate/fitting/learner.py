"""One candidate: how it is fitted for real, and how its held-out outputs are had most quickly."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.evaluate.fitting import shortcuts
from loo_advisor.evaluate.fitting.inner_splits import needs_repair, repaired
from loo_advisor.evaluate.fitting.refit import checked, copy_of, fit_on_copy, responses, weight_params
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData
from loo_advisor.evaluate.fitting.sharing.search import share
from loo_advisor.evaluate.fitting.sharing.tree import SharedFits
from loo_advisor.evaluate.fitting.shortcuts.steps import split_pipeline
from loo_advisor.evaluate.folds.base import UNTESTED, Folds
from loo_advisor.evaluate.held_out import Collector
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.models.candidates import Candidate
from loo_advisor.evaluate.models.estimators import as_assignments, chosen_settings, cv_owners, is_search
from loo_advisor.evaluate.models.saving import at_threshold
from loo_advisor.evaluate.scoring.measures import Measure
from loo_advisor.evaluate.targets import Outputs


class Start(NamedTuple):
    """How far a shortcut got with one repeat."""

    collector: Collector
    unsettled: Sequence[int]
    """The folds left to refit."""
    why_refit: str | None = None
    """Set if that is all of them."""


def no_shortcut(layout: Layout, folds: Folds, reason: str | None = None) -> Start:
    return Start(Collector(folds.scoring_fold, layout.classes), range(len(folds)), reason)


def _as_scored(model: Any, measure: Measure, X: Any, layout: Layout) -> Any:
    if not (threshold := measure.threshold):
        return model
    positive = layout.target.class_labels[threshold.positive]
    return at_threshold(model, X, layout.labels, threshold.probability, positive)


@dataclass(frozen=True)
class Learner:
    candidate: Candidate
    methods: Sequence[str]
    inner: SchemeSpec
    fold_measures: Sequence[Measure]
    is_plain: bool
    """It takes no shortcut and no path."""

    def fit(self, X: Any, layout: Layout) -> tuple[Any, list[str]]:
        """A fresh model fitted on a copy of these rows, and what its searches chose."""
        estimator, has_own_cv = self.candidate.estimator, self.candidate.has_own_cv
        model, originals = repaired(estimator, self.inner, layout) if has_own_cv else (clone(estimator), {})
        # Weights go by the name of their step, which metadata routing would refuse.
        with nullcontext() if layout.weights is None else config_context(enable_metadata_routing=False):
            fit_on_copy(model, X, layout.labels, weight_params(model, layout.weights))
        if not has_own_cv:
            return model, []
        if originals:  # the inner splits number these rows only, so they must not outlive this fit
            model.set_params(**originals)
        return model, chosen_settings(model)

    def outputs(self, model: Any, X: Any, layout: Layout) -> Outputs:
        outputs = checked(responses(model, X, self.methods), len(layout), layout.classes)
        for measure in self.fold_measures:
            if scorer := measure.scorer:
                value = float(scorer(_as_scored(model, measure, X, layout), copy_of(X), copy_of(layout.labels)))
                outputs[measure.metric.name] = np.full(len(layout), value)
        return outputs

    def start(self, X: Any, layout: Layout, folds: Folds) -> Start:
        answer = shortcuts.attempt(self.candidate.estimator, X, layout.labels, folds, self.methods, layout.weights)
        collector = Collector(folds.scoring_fold, layout.classes)
        settled = np.flatnonzero((folds.fold_of_row != UNTESTED) & ~np.isin(folds.fold_of_row, answer.unsettled))
        if len(settled):
            collector.store(settled, {method: values[settled] for method, values in answer.outputs.items()})
        return Start(collector, answer.unsettled.tolist(), answer.reason)

    def predict(
        self, X_train: Any, training: Layout, X_test: Any, testing: Layout, may_round: bool = True
    ) -> tuple[Outputs, list[str]]:
        """The outputs of a fit on the training rows, and what its searches chose."""
        fits = self.fits
        if fits.stages and self.needs_repair:
            fits = share(repaired(self.candidate.estimator, self.inner, training)[0])
        fold = FoldData(X_train, training.labels, X_test, self.methods, training.weights, may_round)
        if answer := fits.predict(fold).get(0):
            return checked(answer, len(testing), testing.classes), as_assignments(answer.settings)
        model, settings = self.fit(X_train, training)
        return self.outputs(model, X_test, testing), settings

    @cached_property
    def fits(self) -> SharedFits:
        """Empty unless all that it chooses can be read from a search at its end."""
        estimator = self.candidate.estimator
        model = split_pipeline(estimator)[1]
        can_report = all(owner is model and is_search(owner) for _, owner in cv_owners(estimator))
        return share(estimator) if can_report and not self.is_plain else SharedFits({})

    @cached_property
    def needs_repair(self) -> bool:
        return needs_repair(self.candidate.estimator, self.inner)
