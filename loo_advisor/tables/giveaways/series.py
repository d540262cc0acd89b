"""The target in order of time, one entity after another."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from loo_advisor.tables.codes import MISSING, Codes, Floats, levels, sizes
from loo_advisor.tables.date_parts import MOSTLY
from loo_advisor.tables.survey import Survey, as_floats
from loo_advisor.tables.time_columns import STEP_TOLERANCE

MOST_ROWS = 50_000
"""Of a longer table, the first entities are taken whole, or else the first time points."""
LONGEST_GAP = 30
"""Longer gaps are cut to this many steps, which bounds the work."""
FEWEST_SINGLE_STEPS = 0.1
"""The share of the rows that must follow the one before without a gap, for the step to be known."""


@dataclass(frozen=True)
class TargetSeries:
    name: str
    rows: Codes
    y: Floats
    owners: Codes
    ranks: Codes

    @classmethod
    def of(cls, survey: Survey, name: str, ranks: Codes, entities: Codes | None) -> Self:
        owners = np.zeros(survey.rows, dtype=np.intp) if entities is None else entities
        dated = ranks != MISSING
        for codes in (owners, ranks):
            if dated.sum() > 2 * MOST_ROWS:
                dated &= codes <= np.searchsorted(sizes(codes[dated]).cumsum(), MOST_ROWS)
        rows = np.flatnonzero(dated)
        rows = rows[np.argsort(owners[rows] * levels(ranks) + ranks[rows], kind="stable")]
        return cls(name, rows, as_floats(survey.frame[name].take(rows)), owners[rows], ranks[rows])

    def with_gaps(self, clock: Floats) -> Self | None:
        """With an empty place for each step that the table's `clock` skips. None unless it is regular but for gaps."""
        is_inner = np.diff(self.owners, prepend=-1) == 0
        steps = np.abs(np.diff(clock[self.rows], prepend=0))
        if not len(moves := steps[is_inner & (steps > 0)]):
            return None
        single_step = np.median(moves[moves < 1.5 * np.quantile(moves, FEWEST_SINGLE_STEPS)])
        steps = np.where(is_inner, steps / single_step, 1)
        counts = steps.round().clip(1, LONGEST_GAP).astype(np.intp)
        if counts.max() == 1 or (np.abs(steps - counts) <= STEP_TOLERANCE).mean() < MOSTLY:
            return None
        places, y = np.repeat(np.arange(len(counts)), counts), np.full(counts.sum(), np.nan)
        y[counts.cumsum() - 1] = self.y
        return replace(self, rows=self.rows[places], y=y, owners=self.owners[places], ranks=self.ranks[places])

    @cached_property
    def longest(self) -> int:
        return int(sizes(self.owners).max())

    @cached_property
    def changes(self) -> Floats:
        """From the entity's row before, or NaN."""
        return self.y - self.before(np.arange(len(self.y)), np.array([1]))[:, 0]

    def before(self, places: Codes, lags: Codes) -> Floats:
        """The same entity's target so many rows before each place, or NaN."""
        then = places[:, None] - lags
        inside = then.clip(0, len(self.y) - 1)
        return np.where((then == inside) & (self.owners[inside] == self.owners[places, None]), self.y[inside], np.nan)

    def deep_places(self, count: int, depth: int) -> Codes:
        """Random places with `depth` rows of their entity before them, or as many as half of the rows have.

        Those furthest from the last gap come first, as it is not known what a window made of one.
        """
        places, is_gap = np.arange(len(self.y)), np.isnan(self.y)
        depths = places - np.searchsorted(self.owners, self.owners)
        deep = np.flatnonzero(~is_gap & (depths >= min(depth, np.median(depths[~is_gap]))))
        deep = np.random.default_rng(0).permutation(deep)
        since_gap = (places - np.maximum.accumulate(np.where(is_gap, places, -depth))).clip(max=depth)
        return deep[np.argsort(-since_gap[deep], kind="stable")[:count]]

    def time_points(self, places: Codes, lag: int) -> int:
        """A lag in rows as one in time points. Another row counts as at least one away."""
        steps = int(np.median(self.ranks[places] - self.ranks[(places - lag).clip(0, len(self.y) - 1)]))
        return steps or int(np.sign(lag))
