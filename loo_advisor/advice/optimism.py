"""How much a choice can flatter the score of the rows that made it."""

from math import log, sqrt

from loo_advisor.core.design import Design

SLIGHT_OPTIMISM = 0.02
"""In accuracy or R²."""
_SPREAD_OF_ACCURACY, _SPREAD_OF_R2 = 0.5, 0.8
"""The most that a standard error comes to, times the root of the rows. That of R² is for normal errors."""


def is_slight(design: Design, candidates: int | None, share: float | None) -> bool:
    """Whether the table shows that the best of these candidates, on this share of its rows, gains little by luck.

    The best of n unrelated scores lies about sqrt(2 ln n) standard errors above their mean. Related ones gain less.
    """
    data, use = design.data, design.code and design.code.table
    if not (candidates and share and data and data.target and use and use.has_all_rows):
        return False
    if data.entities or data.calendar or data.copies or data.row_order:  # such rows count for fewer
        return False
    counts = data.class_counts  # every class counts as the rarest, on which recall and the like rest
    rows, spread = (len(counts) * min(counts), _SPREAD_OF_ACCURACY) if counts else (data.rows, _SPREAD_OF_R2)
    return sqrt(2 * log(candidates)) * spread / sqrt(share * rows) < SLIGHT_OPTIMISM
