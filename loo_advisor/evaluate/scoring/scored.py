"""One set of held-out predictions under one measure. Its figures are worked out once, when first asked for."""

from dataclasses import dataclass
from functools import cached_property
from math import isfinite

import numpy as np

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.scores import Score
from loo_advisor.evaluate.scoring.aggregation import Repeats, Scorer
from loo_advisor.evaluate.scoring.choosing import positive_matters
from loo_advisor.evaluate.scoring.experiment import Experiment
from loo_advisor.evaluate.scoring.intervals import interval_for, require_enough
from loo_advisor.evaluate.scoring.measures import Measure
from loo_advisor.evaluate.scoring.tested import Estimate
from loo_advisor.evaluate.scoring.variance import NoInterval


@dataclass(frozen=True)
class Scored:
    experiment: Experiment
    measure: Measure
    repeats: Repeats
    name: str = "model"
    may_pool: bool = False
    """Where a fold is too small for a per-fold metric, a biased figure is better than none."""

    @property
    def scorer(self) -> Scorer:
        return self.experiment.scorer(self.measure)

    @cached_property
    def _unpooled_value(self) -> float:
        return self.scorer.score(self.experiment.layout, self.repeats)

    @property
    def _is_pooled(self) -> bool:
        return (self.may_pool or self.experiment.forced) and bool(np.isnan(self._unpooled_value))

    @cached_property
    def value(self) -> float:
        """NaN where it is undefined."""
        if self._is_pooled:
            return self.scorer.score(self.experiment.layout, self.repeats, pool=True)
        return self._unpooled_value

    @property
    def is_defined(self) -> bool:
        """Not so where a ratio of no rows, or a summary of one class, only gets scikit-learn's conventional value."""
        metric = self.measure.metric
        if not isfinite(self.value):
            return False
        if metric.formula != "confusion" or not metric.needs_variety:
            return True
        tested = self.scorer.tested(self.experiment.layout, *self.repeats)
        return bool(self.measure.estimate(tested).leverage.any() if metric.binary_only else np.ptp(tested.target.y))

    @property
    def required_value(self) -> float:
        metric = self.measure.metric
        if not isfinite(self.value):
            where = "some fold" if metric.aggregation == "per-fold" else "the held-out predictions"
            raise AdvisorError(f"{metric.name} is undefined on {where}, so there is no score. Choose another --metric.")
        return self.value

    @cached_property
    def estimates(self) -> list[Estimate]:
        """One for each repeat. Raises `NoInterval` if they could not carry an interval."""
        require_enough(self.experiment, self.repeats)
        if not self.measure.metric.formula:
            raise NoInterval("no method for this metric")
        estimates = [self.measure.estimate(self.scorer.tested(self.experiment.layout, each)) for each in self.repeats]
        if not all(isfinite(each.value) for each in estimates):
            raise NoInterval("it is undefined on some test set")
        if not all(each.leverage.any() for each in estimates):
            raise NoInterval("the class was never predicted")
        return estimates

    def record(self) -> Score:
        """The score with its interval, and nothing to compare it with."""
        measure, layout = self.measure, self.experiment.layout
        about_a_class = layout.target.is_binary and positive_matters(measure)
        score = Score(
            metric=measure.metric.name,
            is_loss=measure.metric.is_loss,
            value=self.required_value,
            aggregation="pooled, which biases it" if self._is_pooled else self.scorer.aggregation,
            weight="group" if self.scorer.weigh_groups else "row",
            sample_weighted=layout.weights is not None and measure.takes_weights,
            positive=str(layout.target.shown(measure.positive)) if about_a_class else None,
            threshold=measure.threshold.probability if measure.threshold else None,
        )
        try:
            interval = interval_for(self.experiment, measure.metric, self.value, self.estimates)
        except NoInterval as reason:
            return score.replace(no_interval=str(reason))
        return score.replace(interval=interval.limits, interval_method=interval.method)
