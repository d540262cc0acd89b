"""The quick way for the columns that programs write: numbers and ISO 8601 timestamps, which Arrow casts whole."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from loo_advisor.tables.reading.cells import DECIMAL_MARKS, GAPS, Cells, DecimalMark

_GAP_CELLS = pa.array(sorted(GAPS), pa.large_string())
_NULL = pa.scalar(None, pa.large_string())
_ONE = pa.scalar(1)
_TRIED_FIRST = 8
"""A cast that fails is slow, as it goes on to the end of the column."""
_CELLS_FOR_THE_MARK = 5000
_INTEGER = re.compile(r"-?\d+")
_FRACTION = re.compile(r"-?(?:\d*|\d{1,3}(?:\.\d{3})+(?=,))([.,])\d+(?:[eE][-+]?\d+)?")
_OR_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+(?P<zone>Z|[-+][\d:]+)?)?")


def shown_decimal_mark(cells: Iterable[str]) -> DecimalMark | None:
    """The commoner mark among the first of these cells."""
    marks = Counter(map(proven_mark, islice(cells, _CELLS_FOR_THE_MARK)))
    return max(DECIMAL_MARKS, key=lambda mark: marks[mark]) if marks.keys() - {None} else None


def proven_mark(cell: str) -> str | None:
    """The decimal mark of a number that can only be a fraction, as 1.234 need not be."""
    return match[1] if (match := _FRACTION.fullmatch(cell)) and not _OR_THOUSANDS.fullmatch(cell) else None


def plain_values(cells: Cells, decimal: DecimalMark | None) -> Cells | None:
    """The column as numbers or timestamps, if every cell is one or is missing. Fractions need their mark."""
    first = [cell for cell in cells[:_TRIED_FIRST].to_pylist() if cell and cell not in GAPS]
    if first and first[0].startswith(" "):  # a space follows each separator
        return plain_values(pc.ascii_trim_whitespace(cells), decimal)
    if first and all(map(_INTEGER.fullmatch, first)):
        return _cast(_integers, cells)
    if decimal and any(decimal in cell and _FRACTION.fullmatch(cell) for cell in first):
        return _cast(partial(_fractions, decimal=decimal, is_proven=decimal in map(proven_mark, first)), cells)
    if first and (match := _TIMESTAMP.fullmatch(first[0])):
        written = pa.timestamp("us", "UTC" if match["zone"] else None)
        return _cast(lambda texts: texts.cast(written).cast(pa.timestamp("us")), cells)
    return None


def _cast(cast: Callable[[Cells], Cells | None], cells: Cells) -> Cells | None:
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


def _fractions(cells: Cells, decimal: DecimalMark, is_proven: bool) -> Cells | None:
    if decimal == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    numbers = cells.cast(pa.float64())
    if is_proven:
        return numbers
    values = abs(numbers.to_numpy(zero_copy_only=False))
    return None if ((values >= 100) & (values == np.floor(values))).any() else numbers  # is 1.250 beside 850 1250?
