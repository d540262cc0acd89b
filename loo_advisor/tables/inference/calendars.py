"""Decides which reading of the columns as time, if any, is the table's time axis."""

from collections.abc import Sequence

import numpy as np

from loo_advisor.core.profile import Origin
from loo_advisor.tables import names
from loo_advisor.tables.codes import MISSING, Codes, levels, pair, varies_within
from loo_advisor.tables.inference.time_scales import Scale
from loo_advisor.tables.timeline import Calendar, share_a_calendar

FEWEST_SERIES_POINTS = 8
"""A few years in a row, once each, can be chance."""
FEWEST_COUNTED_POINTS = 24
"""A shorter count of days or weeks is more often a visit number than a calendar."""
ONE_EACH = 1.25
"""Rows a time point, or an entity's time point, up to which the time tells the rows apart."""
EVEN = 0.8
"""The share of time points that must hold the same number of rows, or an entity's time points that must vary."""


def infer_calendar(scales: Sequence[Scale], entities: Codes | None) -> Calendar | None:
    """The finest scale that is surely the time axis or, failing that, the first that may be."""
    judged = [(scale, origin) for scale in scales if scale.points > 1 and (origin := _judge(scale, entities))]
    sure = [scale for scale, origin in judged if origin == "inferred"]
    if not judged:
        return None
    best = judged[0][0]
    if sure:
        finest = max(
            scale.points
            for scale in sure
            if scale.form != "counter" or len(sure) == 1 or all(s.form == "counter" for s in sure)
        )
        best = min((scale for scale in sure if 2 * scale.points > finest), key=_plainness)
    signs = ("at regular steps" if best.regular else "", "stored in order" if (np.diff(best.ranks) >= 0).all() else "")
    return Calendar(
        best.columns, "inferred" if sure else "possible", best.ranks, tuple(filter(None, signs)), best.regular
    )


def _plainness(scale: Scale) -> tuple[bool, int, bool]:
    return scale.form == "counter", len(scale.columns), not scale.named


def _judge(scale: Scale, entities: Codes | None) -> Origin | None:
    dated = scale.ranks != MISSING
    ranks = scale.ranks[dated]
    varies = panel = False
    if entities is not None:
        varies = bool(varies_within(entities, scale.ranks).any())
        if not varies:  # a date of enrolment or a year of founding describes the entity
            return None
        panel = scale.points > 2 and share_a_calendar(entities[dated], ranks)
        panel = panel and (scale.named or len(ranks) <= ONE_EACH * levels(pair(entities[dated], ranks)))
    unique = len(ranks) <= ONE_EACH * scale.points
    series = unique and scale.regular and scale.points >= FEWEST_SERIES_POINTS
    stacked = scale.regular and _is_even(scale)

    match scale.form:
        case "date":
            sure = series or stacked or panel or scale.named or scale.in_order
            return "inferred" if sure and scale.points > 2 else "possible"
        case "split date":
            sure = (scale.regular and (series or stacked or panel)) or (scale.named and scale.in_order)
            return "inferred" if sure else "possible" if scale.named else None
        case "year":
            listed = scale.named and scale.points == len(ranks) >= FEWEST_SERIES_POINTS
            if series or listed or (stacked and _is_yearly(scale)) or (panel and (scale.regular or scale.named)):
                return "inferred"
        case "short year":
            if scale.named and _fills_its_span(scale) and (series or stacked or panel):
                return "inferred"
            if _is_unnamed(scale) and panel and stacked and _is_yearly(scale) and scale.steps.max() == 1:
                return "inferred"
        case "counter":
            long_enough = scale.points >= FEWEST_COUNTED_POINTS and _fills_its_span(scale)
            if long_enough and (series or (panel and stacked and scale.steps.min() >= 1)):
                return "inferred"
            return "possible" if scale.regular and (series or panel) and not _counts_visits(scale) else None
    return "possible" if scale.named else None


def _is_even(scale: Scale) -> bool:
    """The same number of rows at most time points, which values drawn at random would not have."""
    usual = int(np.median(scale.sizes))
    enough = scale.points >= (3 if usual >= 10 else FEWEST_SERIES_POINTS)
    return usual > 1 and enough and bool((scale.sizes == usual).mean() >= EVEN)


def _is_yearly(scale: Scale) -> bool:
    return scale.named or bool(np.median(scale.steps) <= 10)


def _fills_its_span(scale: Scale) -> bool:
    """Not so for years that wrap from 99 to 0."""
    return scale.regular and bool(scale.steps.sum() <= 1.5 * np.median(scale.steps) * scale.points)


def _is_unnamed(scale: Scale) -> bool:
    return not names.mentions(scale.columns[0], names.STEP | names.AMOUNT)


def _counts_visits(scale: Scale) -> bool:
    return scale.points < FEWEST_COUNTED_POINTS and not names.mentions(scale.columns[0], names.YEAR)
