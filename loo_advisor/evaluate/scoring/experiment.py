"""What every model of one evaluation shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from loo_advisor.core.scores import Weight
from loo_advisor.evaluate.arrays import Rows
from loo_advisor.evaluate.folds.base import Folds
from loo_advisor.evaluate.layout import Layout
from loo_advisor.evaluate.scoring.aggregation import Scorer
from loo_advisor.evaluate.scoring.measures import Measure
from loo_advisor.evaluate.scoring.units import Units


@dataclass(frozen=True)
class Experiment:
    layout: Layout
    folds: Sequence[Folds]
    """Of each repeat. Empty where predictions came without their training rows."""
    units: Units
    weight: Weight | None = None
    """Whether each row counts the same, or each of `layout.unit`. None where those units are no entities."""
    forced: bool = False
    """The plan is unsound, and was run all the same."""
    biased: str | None = None
    """Why else the scores are too biased for an interval."""

    def scorer(self, measure: Measure) -> Scorer:
        return Scorer(measure, weigh_groups=self.weight == "group" and measure.takes_weights)

    @cached_property
    def independent_units(self) -> Units:
        """Groups that weigh the same are the units, even where the folds split them."""
        if self.weight == "group" and self.units.kind == "row" and self.layout.unit is not None:
            return Units.groups(self.layout.unit)
        return self.units

    def in_counted_units(self, rows: Rows) -> Rows:
        """Rows with no ID are units of their own, but no groups: they may belong to those that are counted."""
        by_kind = {"group": self.layout.identified, "level": self.layout.pair_identified}
        identified = by_kind.get(self.independent_units.kind)
        return rows if identified is None else rows[identified[rows]]

    @property
    def is_backtest(self) -> bool:
        return self.units.time is not None and bool(self.folds)
