"""Finds rows of totals and subtotals. A label or a missing key raises the suspicion, and arithmetic settles it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from loo_advisor.core.errors import AdvisorError
from loo_advisor.tables.reading.cells import DECIMAL_MARKS, Cells, Mask, is_figure, is_text, quoted, row_at
from loo_advisor.tables.reading.numbers import matching, parse_numbers

TOTAL = (
    r"(?:grand |sub[- ]?|sous-|zwischen)?"
    r"(?:totals?|totale|totaal|sum|summe|somme|suma|gesamt|insgesamt|итого|[合小][计計])"
)
_SAYS_TOTAL = rf"(?i)(?:^|[\s(_-]){TOTAL}(?:$|[\s:)_-])"
_SAYS_MEAN = r"(?i)(?:^|\s)(?:all|overall|mean|average|avg)(?:$|\W)"
_ROUNDING = 0.005
"""How far a total may be from the sum of its rounded parts."""
_LABEL_COLUMNS = 5
_SCREENED_ROWS = 5000
"""A column is searched whole only if it has a label in so many rows at its start or its end."""
_MOST_COLUMNS_SUMMED = 50
_TRIED_FIRST = 50
_AGREEING_SHARE = 0.8
"""Of the rows with one kind of label, so many must add up. In a category named Total or Average, few do."""
_FEWEST_ROWS_SUMMED = 5
"""An unlabelled row can match a shorter sum by chance."""


def find_totals(columns: Sequence[Cells]) -> Mask:
    """Which rows hold the sums or means of the rows above them, or of those below."""
    columns = columns[:_MOST_COLUMNS_SUMMED]
    says_total, says_mean = _labelled(columns, _SAYS_TOTAL), _labelled(columns, _SAYS_MEAN)
    is_data = ~(says_total | says_mean)
    totals = np.zeros(len(is_data), bool)
    for suspects in (says_total, says_mean & ~says_total):
        totals |= _confirmed(columns, suspects, is_data, labelled=True)
    for place, (cells, first) in enumerate(zip(columns, row_at(columns[:_LABEL_COLUMNS], 0), strict=False)):
        if not is_text(cells) or (place and is_figure(first)):  # not a key
            continue
        suspects = np.asarray(pc.equal(cells, "")) & is_data & ~totals
        totals |= _confirmed(columns, suspects, is_data & ~totals & ~suspects, labelled=False)
    _refuse_false_totals(columns, np.flatnonzero(says_total & ~totals))
    return totals


def _labelled(columns: Sequence[Cells], pattern: str) -> Mask:
    found = np.zeros(len(columns[0]), bool)
    for cells in filter(is_text, columns[:_LABEL_COLUMNS]):
        if len(cells) < 2 * _SCREENED_ROWS or any(matching(end, pattern).any() for end in _ends(cells)):
            found |= matching(cells, pattern)
    return found


def _ends(cells: Cells) -> tuple[Cells, Cells]:
    return cells[:_SCREENED_ROWS], cells[-_SCREENED_ROWS:]


def _confirmed(columns: Sequence[Cells], suspects: Mask, is_data: Mask, *, labelled: bool) -> Mask:
    """The suspects that summarise the data since the suspect before, or up to the next, if most of them do."""
    confirmed = np.zeros(len(suspects), bool)
    places = np.flatnonzero(suspects)
    if not len(places) or is_data.sum() < (2 if labelled else _FEWEST_ROWS_SUMMED):
        return confirmed
    if len(places) > _TRIED_FIRST + 1:  # spares a long table with such a category from being parsed here
        stop = places[_TRIED_FIRST] + 1
        first = _confirmed([cells[:stop] for cells in columns], suspects[:stop], is_data[:stop], labelled=labelled)
        if not first.any():
            return confirmed
    figures = list(_figures(columns, places))
    for step in (1, -1) if labelled else (1,):
        checks = [_compare(values[::step], suspects[::step], is_data[::step]) for values in figures]
        sums = [is_sum for is_sum, _ in checks if _mostly(is_sum)]
        means = [is_mean for _, is_mean in checks if _mostly(is_mean)]
        if labelled and 2 * len(means) > len(checks):
            sums += means
        if sums and (labelled or len(sums) == len(checks)):
            confirmed[places] = np.nan_to_num(sums, nan=labelled).max(axis=0)[::step] > 0
            break
    return confirmed


def _mostly(agrees: NDArray[np.float64]) -> bool:
    return bool((agrees == 1).sum() >= max(1, _AGREEING_SHARE * np.isfinite(agrees).sum()))


def _compare(values: NDArray[np.float64], suspects: Mask, is_data: Mask) -> tuple[NDArray[np.float64], ...]:
    """For each suspect, 1 or 0 for whether it is the sum of its block, and for whether it is the mean.

    NaN where there is no telling: under no rows, as a grand total is, or for a sum of one term.
    """
    counted = is_data & np.isfinite(values)
    blocks = np.cumsum(suspects, dtype=np.intp)[counted]
    count = int(suspects.sum())
    sums, sizes = (np.bincount(blocks, weights, count + 1)[:count] for weights in (values[counted], None))
    stated = values[suspects]
    with np.errstate(all="ignore"):
        means = sums / sizes
        varies = np.bincount(blocks, abs(values[counted] - np.r_[means, 0][blocks]), count + 1)[:count] > 1e-9
        is_sum = np.isclose(stated, sums, rtol=_ROUNDING, atol=0) & (stated != 0)
        is_mean = np.isclose(stated, means, rtol=_ROUNDING, atol=_ROUNDING) & varies
    terms = np.bincount(blocks, values[counted] != 0, count + 1)[:count]
    untold = (sizes == 0) | ((terms == 1) & is_sum)
    return np.where(untold, np.nan, is_sum), np.where(untold, np.nan, is_mean)


def _figures(columns: Sequence[Cells], places: NDArray[np.intp]) -> Iterator[NDArray[np.float64]]:
    """As numbers, the columns in which the first or the last of these rows holds one other than 0."""
    for cells, *stated in zip(columns, row_at(columns, places[0]), row_at(columns, places[-1]), strict=True):
        if not any(is_figure(cell) and cell.strip("0.,") for cell in stated):
            continue
        if is_text(cells):
            texts = pc.utf8_trim_whitespace(cells)
            yield max((parse_numbers(texts, mark) for mark in DECIMAL_MARKS), key=lambda read: np.isfinite(read).sum())
        else:
            yield np.asarray(cells.cast(pa.float64(), safe=False))


def _refuse_false_totals(columns: Sequence[Cells], places: NDArray[np.intp]) -> None:
    """Total may be a category or part of a name, but not in rows with gaps of their own, or alone in the last row."""
    rows = {place: row_at(columns, place) for place in places[:_TRIED_FIRST]}
    have_gaps = bool(rows) and all(row_at(columns, 0)) and not any(map(all, rows.values()))
    is_lone_last = list(rows) == [len(columns[0]) - 1]
    pattern = rf"{TOTAL}\W*" if have_gaps or is_lone_last else r"sub[- ]?total\b.*"
    for place, row in rows.items():
        if label := next((cell for cell in row[:_LABEL_COLUMNS] if re.fullmatch(pattern, cell, re.IGNORECASE)), None):
            raise AdvisorError(
                f"Data row {place + 1:,}, {quoted(label)}, looks like a row of totals but is not the sum of the "
                "rows above. Delete it or, if it is data, change that label."
            )
