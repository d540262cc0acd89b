"""Decides which reading of the columns as time, if any, is the table's time axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loo_advisor.concepts import names
from loo_advisor.core.record import Origin
from loo_advisor.tables.codes import MISSING, Codes, levels, pair, varies_within
from loo_advisor.tables.date_parts import DAY_SECONDS, YEAR_SECONDS
from loo_advisor.tables.inference.time_scales import Scale
from loo_advisor.tables.timeline import Calendar, share_a_calendar

FEWEST_SERIES_POINTS = 8
"""A few years in a row, once each, can be chance."""
FEWEST_COUNTED_POINTS = 24
"""A shorter count of days or weeks is more often a visit number than a calendar."""
ONE_EACH = 1.25
"""Rows a time point, or an entity's time point, up to which the time tells the rows apart."""
EVEN = 0.8
"""The share of time points that must hold the same number of rows: the first and last are often cut short."""
LONGEST_YEAR_STEP = 10
"""Censuses are a decade apart."""
CROWDED = 5
"""Rows at each of many regular steps, from which a date is more likely a log's than a trait of the rows' subjects."""
LONGEST_LOG = 30
"""Years. Dates in no order that span more are those of a catalogue, such as of publication or of birth."""
NEARLY_ALL = 0.95
_STAMPS = (("at",), ("on",), ("dt",))
"""How the name of an event's date ends, as in purchased_at."""
_ATTRIBUTE_WORDS = frozenset({"last", "latest", "first", "next", "update", "updated", "modified", "due", "end"})
"""Such a date describes the row's subject. It does not say when the row came about."""


def infer_calendar(scales: Sequence[Scale], entities: Sequence[Codes]) -> Calendar | None:
    """The finest scale that is surely the time axis, or else the first that may be. The main entities come first."""
    judged = [(scale, origin) for scale in scales if scale.points > 1 and (origin := _judge(scale, entities))]
    if not judged:
        return None
    sure = [scale for scale, origin in judged if origin == "inferred"]
    events = [scale for scale, _ in judged if _dates_events(scale, entities)][:1]
    if events:  # each loan of a customer has its own due date too
        sure = [scale for scale in sure if not _is_attribute(scale) or _is_laid_out(scale, entities)]
    sure = sure or events
    best = _finest(sure) if sure else judged[0][0]
    signs = {"at regular steps": best.regular, "stored in order": (np.diff(best.ranks) >= 0).all()}
    shown = tuple(phrase for phrase, holds in signs.items() if holds)
    return Calendar(best, "inferred" if sure else "possible", best.frame, shown)


def _finest(scales: Sequence[Scale]) -> Scale:
    """A real calendar before a counter, and of about equally fine ones, the plainest."""
    scales = [scale for scale in scales if scale.form != "counter"] or scales
    most = max(scale.points for scale in scales)
    return min(
        (scale for scale in scales if 2 * scale.points > most), key=lambda scale: (len(scale.columns), not scale.named)
    )


def _dates_events(scale: Scale, entities: Sequence[Codes]) -> bool:
    """A date that nearly every row has makes a log of events: if named as one, with a time of day, or crowded."""
    [name, *_] = scale.columns
    words = names.words(name)
    is_named = any(word.endswith(("date", "day", "time", "timestamp")) for word in words) or words[-1:] in _STAMPS
    is_clocked = (scale.point_values % DAY_SECONDS != 0).mean() >= NEARLY_ALL
    is_dense = scale.regular and np.median(scale.sizes) >= CROWDED and scale.points >= FEWEST_COUNTED_POINTS
    is_crowded = is_dense and not _describes(scale, entities)
    is_complete = scale.sizes.sum() >= NEARLY_ALL * len(scale.ranks)
    is_log = is_complete and scale.points >= FEWEST_SERIES_POINTS and scale.steps.sum() <= LONGEST_LOG * YEAR_SECONDS
    return bool(scale.form == "date" and (is_named or is_clocked or is_crowded) and is_log and not _is_attribute(scale))


def _is_attribute(scale: Scale) -> bool:
    return scale.bounds_a_follow_up or names.mentions(scale.columns[0], _ATTRIBUTE_WORDS)


def _describes(scale: Scale, entities: Sequence[Codes]) -> bool:
    """Whether it is fixed for each entity, as a date of enrolment or a year of founding is."""
    return bool(entities) and not varies_within(entities[0], scale.ranks).any()


def _is_laid_out(scale: Scale, entities: Sequence[Codes]) -> bool:
    return scale.in_order or _RowPattern(scale, entities).fits


def _judge(scale: Scale, entities: Sequence[Codes]) -> Origin | None:
    if _describes(scale, entities):
        return "possible" if scale.form == "date" or (scale.named and scale.form != "counter") else None
    layout = _RowPattern(scale, entities)
    if _is_surely_time(scale, layout) and (layout.fits or not scale.bounds_a_follow_up):
        return "inferred"
    if scale.form == "counter":
        counts_visits = scale.points < FEWEST_COUNTED_POINTS and not names.mentions(scale.columns[0], names.YEAR)
        orders_rows = (scale.in_order and not entities) or (scale.regular and (layout.series or layout.panel))
        return "possible" if orders_rows and not counts_visits else None
    return "possible" if scale.named or scale.form == "date" else None


@dataclass(frozen=True)
class _RowPattern:
    """The three ways in which rows are laid out along a time axis, and not along a year of birth."""

    scale: Scale
    entities: Sequence[Codes]

    @property
    def series(self) -> bool:
        """One row at each of many regular steps."""
        scale = self.scale
        return scale.points >= FEWEST_SERIES_POINTS and scale.sizes.sum() <= ONE_EACH * scale.points and scale.regular

    @property
    def stacked(self) -> bool:
        """The same number of rows at most steps, which values drawn at random would not have."""
        scale, usual = self.scale, int(np.median(self.scale.sizes))
        enough = scale.points >= (3 if usual >= 10 else FEWEST_SERIES_POINTS)
        return usual > 1 and enough and scale.regular and bool((scale.sizes == usual).mean() >= EVEN)

    @cached_property
    def panel(self) -> bool:
        """Entities move from one time point to the next together and, unless the scale is named, a row at a time."""
        dated = self.scale.ranks != MISSING
        ranks = self.scale.ranks[dated]
        return self.scale.points > 2 and any(
            share_a_calendar(codes[dated], ranks)
            and (self.scale.named or len(ranks) <= ONE_EACH * levels(pair(codes[dated], ranks)))
            for codes in self.entities
        )

    @cached_property
    def keyed(self) -> bool:
        """An entity has one row for each of its time points, as in a panel that is short or has gaps."""
        ranks = self.scale.ranks
        return self.scale.sizes.sum() >= FEWEST_SERIES_POINTS * self.scale.points / 2 and any(
            levels(pair(codes, ranks)) >= max(NEARLY_ALL * len(ranks), ONE_EACH * levels(codes))
            for codes in self.entities
        )

    @property
    def fits(self) -> bool:
        return self.series or self.stacked or self.panel


def _is_surely_time(scale: Scale, layout: _RowPattern) -> bool:
    """The less the values look like a calendar by themselves, the more is asked of the name and the layout."""
    match scale.form:
        case "date":
            return scale.points > 2 and (scale.named or scale.in_order or layout.fits or layout.keyed)
        case "split date":
            is_whole_date = scale.named and len(scale.columns) == 3 and scale.points >= FEWEST_SERIES_POINTS
            return is_whole_date or (scale.named and scale.in_order) or (scale.regular and layout.fits)
        case "year" | "short year" if scale.named:
            return layout.fits or layout.keyed or scale.points == scale.sizes.sum() >= FEWEST_SERIES_POINTS
        case "year":
            # At longer steps, numbers near 2000 are more likely settings, such as speeds, unless entities share them.
            years = round(float(np.median(scale.steps)) / YEAR_SECONDS)
            is_spaced = years <= 1 or (years <= LONGEST_YEAR_STEP and (layout.series or layout.panel))
            return scale.regular and is_spaced and layout.fits
        case "short year":
            anonymous = not names.mentions(scale.columns[0], names.STEP | names.AMOUNT)
            return anonymous and bool(scale.steps.max() < 1.01 * YEAR_SECONDS) and layout.stacked and layout.panel
        case "counter":
            in_panel = scale.named and bool(scale.steps.min() >= 1) and layout.stacked and layout.panel
            return scale.points >= FEWEST_COUNTED_POINTS and _fills_its_span(scale) and (layout.series or in_panel)


def _fills_its_span(scale: Scale) -> bool:
    return scale.regular and bool(scale.steps.sum() <= 1.5 * np.median(scale.steps) * scale.points)
