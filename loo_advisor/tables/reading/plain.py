"""The quick way for the columns that programs write: integers and ISO 8601 timestamps, which Arrow casts whole."""

import re
from collections.abc import Callable
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from loo_advisor.tables.reading.cells import BLANKS, MISSING_WORDS, Cells

_GAPS = BLANKS | MISSING_WORDS
_GAP_CELLS = pa.array(sorted(_GAPS), pa.large_string())
_NULL = pa.scalar(None, pa.large_string())
_ONE = pa.scalar(1)
_TRIED_FIRST = 4
"""A cast that fails is slow, as it goes on to the end of the column."""


def plain_values(cells: Cells) -> Cells | None:
    """The column as integers or timestamps, if every cell is one or is missing."""
    first = next((cell for cell in cells[:_TRIED_FIRST].to_pylist() if cell and cell not in _GAPS), "")
    cast = next((cast for pattern, cast in _CASTS if pattern.fullmatch(first)), None)
    if cast is None:
        return None
    with suppress(pa.ArrowInvalid):
        return cast(cells)
    with suppress(pa.ArrowInvalid):
        return cast(pc.if_else(pc.is_in(cells, _GAP_CELLS), _NULL, cells))
    return None


def _integers(cells: Cells) -> Cells | None:
    integers = cells.cast(pa.int64())
    # Arrow also takes 007 and 0x7, which are IDs.
    padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), _ONE))
    return None if pc.any(padded).as_py() else integers


_DAY = r"\d{4}-\d\d-\d\d"
_CASTS: tuple[tuple[re.Pattern[str], Callable[[Cells], Cells | None]], ...] = (
    (re.compile(r"-?\d+"), _integers),
    (re.compile(rf"{_DAY}(?:[ T][\d:.]+)?"), lambda cells: cells.cast(pa.timestamp("us"))),
    (
        re.compile(rf"{_DAY}[ T][\d:.]+(?:Z|[-+][\d:]+)"),
        lambda cells: cells.cast(pa.timestamp("us", "UTC")).cast(pa.timestamp("us")),
    ),
)
