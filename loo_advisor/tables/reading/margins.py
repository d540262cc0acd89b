"""Removes what people keep around their data: blank rows and columns, repeated headers, totals and footnotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import counted
from loo_advisor.tables.reading.cells import Cells, Mask, RawTable, is_figure, is_text, quoted, row_at
from loo_advisor.tables.reading.totals import TOTAL, find_totals

MOST_FOOTER_ROWS = 100
_PROSE = re.compile(r"[#*†(`©-]|.*[^\W\d]{2}.*[ :]|[^ ]+ .*[^\W\d]{3}")
_COLUMNS_SHOWN = 50


def without_margins(raw: RawTable) -> RawTable:
    kept = [place for place, name in enumerate(raw.names) if name or not _blank(raw.columns[place]).all()]
    raw = replace(raw, names=[raw.names[place] for place in kept], columns=[raw.columns[place] for place in kept])
    if not raw.columns:
        raise AdvisorError("It is empty.")
    return _without_totals(_without_footer(_without_repeated_headers(_without_blank_rows(raw))))


def is_note(row: Sequence[str]) -> bool:
    """Whether a row is a remark in words rather than a record."""
    first, *others = [cell.strip() for cell in row if cell.strip()] or [""]
    if re.fullmatch(TOTAL, first, re.IGNORECASE) and not others:
        return True
    labelled = ":" in first or first.startswith("#")
    return not is_figure(first) and bool(_PROSE.match(first[:200])) and (labelled or not any(map(is_figure, others)))


def _blank(cells: Cells) -> Mask:
    blank = pc.equal(pc.utf8_trim_whitespace(cells), "").fill_null(True) if is_text(cells) else cells.is_null()
    return np.asarray(blank)


def _without_rows(raw: RawTable, unwanted: Mask, *notices: str) -> RawTable:
    rows = int(np.count_nonzero(~unwanted))
    if unwanted[:rows].any():
        wanted = pa.array(~unwanted)
        columns = [cells.filter(wanted) for cells in raw.columns]
    else:
        columns = [cells[:rows] for cells in raw.columns]
    return replace(raw, columns=columns, positions=raw.positions[~unwanted], notices=(*raw.notices, *notices))


def _without_blank_rows(raw: RawTable) -> RawTable:
    blank = np.ones(len(raw.columns[0]), bool)
    for cells in raw.columns:
        blank &= _blank(cells)
        if not blank.any():
            return raw
    return _without_rows(raw, blank)


def _without_repeated_headers(raw: RawTable) -> RawTable:
    """Files that were joined end to end keep the header of each."""
    repeats = np.full(len(raw.columns[0]), len(raw.columns) > 1)
    for name, cells in zip(raw.names, raw.columns, strict=True):
        if not is_text(cells):
            return raw
        repeats &= np.asarray(pc.equal(pc.utf8_trim(cells, " \ufeff"), name).fill_null(False))
        if not repeats.any():
            return raw
    return _without_rows(raw, repeats, f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")


def _without_footer(raw: RawTable) -> RawTable:
    rows = len(raw.columns[0])
    notices = list(_footer(raw))
    return _without_rows(raw, np.arange(rows) >= rows - len(notices), *reversed(notices)) if notices else raw


def _footer(raw: RawTable) -> Iterator[str]:
    """A notice for each of the last rows that is a note, from the bottom up."""
    rows = len(raw.columns[0])
    for place in range(rows - 1, max(rows - 1 - MOST_FOOTER_ROWS, 0), -1):
        first, *others = row_at(raw.columns[:_COLUMNS_SHOWN], place)
        if not others or any(others) or not is_note([first]) or _is_like_the_first(raw, first):
            return
        yield f"Skipped a note below the table: {quoted(first)}."


def _is_like_the_first(raw: RawTable, cell: str) -> bool:
    """A name of two words is no note in a column of such names."""
    [first] = row_at(raw.columns[:1], 0)
    return is_note([first]) and (":" in cell) == (":" in first) and len(cell.split()) <= len(first.split()) + 1


def _without_totals(raw: RawTable) -> RawTable:
    if not len(raw.positions) or not (totals := find_totals(raw.columns)).any():
        return raw
    first = quoted(", ".join(filter(None, row_at(raw.columns[:_COLUMNS_SHOWN], int(totals.argmax())))))
    return _without_rows(raw, totals, f"Skipped {counted(int(totals.sum()), 'row')} of totals or means: {first}.")
