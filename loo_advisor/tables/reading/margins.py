"""Removes what people keep around their data: blank rows and columns, repeated headers, totals and footnotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import counted
from loo_advisor.tables.reading.cells import DECIMAL_MARKS, Cells, RawTable, is_figure, quoted
from loo_advisor.tables.reading.numbers import parse_numbers

_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt|insgesamt|итого|合计|合計)\b.{0,20}", re.I
)
_SUMMARY = re.compile(r"(all|overall|mean|average|avg)\W*", re.I)
_PROSE = re.compile(r"[#*†(`©-]|.*[^\W\d]{2}.*[ :]|[^ ]+ .*[^\W\d]{3}")
_ROUNDING = 0.005
"""How far a total may be from the sum of its rounded parts."""
_MOST_FOOTER_ROWS = 100
_MOST_COLUMNS_SUMMED = 50
_FEWEST_ROWS_SUMMED = 5
"""An unlabelled row can match a shorter sum by chance."""


def without_margins(raw: RawTable) -> RawTable:
    kept = [place for place, name in enumerate(raw.names) if name or not _blank(raw.columns[place]).all()]
    raw = replace(raw, names=[raw.names[place] for place in kept], columns=[raw.columns[place] for place in kept])
    if not raw.columns:
        raise AdvisorError("It is empty.")
    return _without_footer(_without_repeated_headers(_without_blank_rows(raw)))


def is_note(row: Sequence[str]) -> bool:
    """Whether a row is a remark in words rather than a record."""
    first, *others = [cell.strip() for cell in row if cell.strip()] or [""]
    if _TOTAL.fullmatch(first) and not others:
        return True
    labelled = ":" in first or first.startswith("#")
    return not is_figure(first) and bool(_PROSE.match(first[:200])) and (labelled or not any(map(is_figure, others)))


def _is_text(cells: Cells) -> bool:
    return bool(pa.types.is_large_string(cells.type))


def _blank(cells: Cells) -> NDArray[np.bool_]:
    blank = pc.equal(pc.utf8_trim_whitespace(cells), "").fill_null(True) if _is_text(cells) else cells.is_null()
    return np.asarray(blank)


def _without_rows(raw: RawTable, unwanted: NDArray[np.bool_], *notices: str) -> RawTable:
    rows = int(np.count_nonzero(~unwanted))
    if unwanted[:rows].any():
        wanted = pa.array(~unwanted)
        columns = [cells.filter(wanted) for cells in raw.columns]
    else:
        columns = [cells[:rows] for cells in raw.columns]
    return replace(raw, columns=columns, notices=(*raw.notices, *notices))


def _without_blank_rows(raw: RawTable) -> RawTable:
    blank = np.ones(len(raw.columns[0]), bool)
    for cells in sorted(raw.columns, key=_is_text):  # numbers are the quickest to rule it out
        blank &= _blank(cells)
        if not blank.any():
            return raw
    return _without_rows(raw, blank)


def _without_repeated_headers(raw: RawTable) -> RawTable:
    """Files that were joined end to end keep the header of each."""
    repeats = np.full(len(raw.columns[0]), len(raw.columns) > 1)
    if not all(map(_is_text, raw.columns)):
        return raw
    for name, cells in zip(raw.names, raw.columns, strict=True):
        repeats &= np.asarray(pc.equal(pc.utf8_trim(cells, " \ufeff"), name).fill_null(False))
        if not repeats.any():
            return raw
    return _without_rows(raw, repeats, f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")


def _without_footer(raw: RawTable) -> RawTable:
    rows = len(raw.columns[0])
    notices = list(_footer(raw))
    return _without_rows(raw, np.arange(rows) >= rows - len(notices), *reversed(notices)) if notices else raw


def _footer(raw: RawTable) -> Iterator[str]:
    """A notice for each of the last rows that is not data, from the bottom up."""
    rows = len(raw.columns[0])
    for position in range(rows - 1, max(rows - 1 - _MOST_FOOTER_ROWS, 0), -1):
        row = [_text_at(cells, position) for cells in raw.columns[:_MOST_COLUMNS_SUMMED]]
        shown = quoted(", ".join(filter(None, row)))
        if len(row) > 1 and row[0] and not any(row[1:]) and is_note(row) and not _is_like_the_first(raw, row[0]):
            yield f"Skipped a note below the table: {shown}."
        elif _is_total(raw, position, row):
            yield f"Skipped a row of totals below the table: {shown}."
        else:
            return


def _is_like_the_first(raw: RawTable, cell: str) -> bool:
    """A name of two words is no note in a column of such names."""
    first = _text_at(raw.columns[0], 0)
    return is_note([first]) and (":" in cell) == (":" in first) and len(cell.split()) <= len(first.split()) + 1


def _text_at(cells: Cells, position: int) -> str:
    value = cells[position].as_py()
    return "" if value is None else str(value).strip()


def _is_total(raw: RawTable, position: int, row: Sequence[str]) -> bool:
    """A label or a gap where the others have a key raises the suspicion, and arithmetic settles it."""
    place, label = next(((place, cell) for place, cell in enumerate(row) if cell and not is_figure(cell)), (0, ""))
    says_total = bool(_TOTAL.fullmatch(label))
    if says_total or _SUMMARY.fullmatch(label):
        if pc.any(pc.equal(raw.columns[place][:position], label)).as_py():
            return False  # a category like any other
    elif label or row[0]:
        return False
    compared = list(_summaries(raw, position, row))
    sums = [np.isclose(value, above.sum(), rtol=_ROUNDING, atol=0) for value, above in compared]
    if not label:
        return all(sums) and any(np.count_nonzero(above) >= _FEWEST_ROWS_SUMMED for _, above in compared)
    means = [np.isclose(value, above.mean(), rtol=_ROUNDING) for value, above in compared if np.ptp(above)]
    if any(sums) or (means and all(means)):
        return True
    if says_total and (len(label.split()) == 1 or not all(row)):
        raise AdvisorError(
            f"The last row, {quoted(label)}, looks like a row of totals but is not the sum of the rows above. "
            "Delete it or, if it is data, change that label."
        )
    return False


def _summaries(raw: RawTable, position: int, row: Sequence[str]) -> Iterator[tuple[float, NDArray[np.float64]]]:
    """Each number in the row, other than 0, with the numbers above it."""
    for cell, cells in zip(row, raw.columns, strict=False):
        if not is_figure(cell):
            continue
        cells = cells[: position + 1]
        if _is_text(cells):
            texts = pc.utf8_trim_whitespace(cells).fill_null("")
            values = max(
                (parse_numbers(texts, mark) for mark in DECIMAL_MARKS), key=lambda read: np.isfinite(read).sum()
            )
        else:
            values = np.asarray(cells.cast(pa.float64(), safe=False))
        above = values[:-1][np.isfinite(values[:-1])]
        if np.isfinite(values[-1]) and values[-1] and len(above):
            yield values[-1], above
