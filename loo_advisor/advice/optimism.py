"""How much a choice can flatter the score of the rows that made it."""

from math import sqrt
from statistics import NormalDist

from loo_advisor.core.design import Design
from loo_advisor.core.profile import Profile

SLIGHT_OPTIMISM = 0.02
"""In accuracy or R²."""
_MOST_CANDIDATES = 10**15
_OWN_NOISE = sqrt(1 / 2)
"""Of a standard error, the part that candidates do not share. Half their variance comes from the rows themselves."""
_SPREAD_OF_ACCURACY, _SPREAD_OF_R2 = 0.5, 0.8
"""The most that a standard error comes to, times the root of the rows. That of R² is for normal errors."""


def is_slight(design: Design, candidates: int | None, share: float | None) -> bool | None:
    """Whether the best of the candidates, on this share of the table's rows, gains little by luck. None if unknown."""
    data, use = design.data, design.code and design.code.table
    if not candidates or candidates > _MOST_CANDIDATES:
        return False
    if not (share and data and data.target and use and use.has_all_rows):
        return None
    if data.entities or data.calendar or data.copies or data.row_order:  # such rows count for fewer
        return None
    spread = _SPREAD_OF_ACCURACY if data.class_counts else _SPREAD_OF_R2
    return luck(candidates) * spread / sqrt(share * _rows_that_count(data)) < SLIGHT_OPTIMISM


def are_few(rows: int, data: Profile) -> bool:
    """Whether knowing the answer for so many of the rows gains little over tossing a coin for them."""
    return rows / 2 < SLIGHT_OPTIMISM * _rows_that_count(data)


def _rows_that_count(data: Profile) -> int:
    """Every class counts as the rarest, on which recall and the like rest."""
    counts = data.class_counts
    return len(counts) * min(counts) if counts else data.rows


def luck(candidates: int) -> float:
    """What the best of equally good candidates gains, in standard errors: Blom's mean of the largest normal."""
    return -NormalDist().inv_cdf(0.625 / (candidates + 0.25)) * _OWN_NOISE
