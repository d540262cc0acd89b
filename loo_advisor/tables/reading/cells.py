"""What single cells look like, and the raw table that every format is read into."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from loo_advisor.tables.table import HeaderEvidence

Cells: TypeAlias = Any
"""An Arrow array, chunked or not."""
Mask = NDArray[np.bool_]
DecimalMark = Literal[".", ","]
DECIMAL_MARKS: tuple[DecimalMark, ...] = (".", ",")

BLANKS = frozenset(
    ("", "?", "NaN", "nan", "NaT", "<NA>", "\\N")  # noqa: RUF005
    + ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
)
"""Missing in any column."""
MISSING_WORDS = frozenset(("NA", "N/A", "n/a", "NULL", "null"))
"""Missing among words too, unless the column shows them to be a category."""
GAPS = BLANKS | MISSING_WORDS | {" "}
"""Missing among plain numbers, and not worth a notice."""
PLACEHOLDERS = frozenset(
    {word.lower() for word in BLANKS | MISSING_WORDS}
    | {"none", "nil", "missing", "unknown", "n.a.", "n.a", "#na", "-nan"}
    | {".", "..", "...", ":", "-", "--", "---", "–", "—"}
)
"""Missing among numbers, dates and booleans, in any letter case."""

_FIGURE = re.compile(r"[\W_]*\d[\d\W]*(?:[eET][\d\W]+Z?)?")
_QUOTED_LENGTH = 60


@dataclass(frozen=True)
class RawTable:
    """A file's cells under their names. Columns hold text, or numbers where the format leaves no doubt."""

    names: list[str]
    """Empty for a column without one."""
    columns: list[Cells]
    positions: NDArray[np.intp]
    """The number that pandas gives each row."""
    file_length: int
    notices: tuple[str, ...] = ()
    header: HeaderEvidence = "found"
    separator: str | None = None
    decimal: DecimalMark | None = None
    """The mark that the first rows show, or that the format prescribes."""
    categories: frozenset[str] = frozenset()
    """The columns that the file declares to be categories."""


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_large_string(cells.type))


def row_at(columns: Sequence[Cells], place: int) -> list[str]:
    values = (cells[int(place)].as_py() for cells in columns)
    return ["" if value is None else str(value).strip() for value in values]


def is_figure(cell: str) -> bool:
    """Whether a cell is a number, date or time in digits, however it is punctuated."""
    return _FIGURE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return cell.lower() not in PLACEHOLDERS and not is_figure(cell)


def quoted(text: str) -> str:
    """A user's text as it appears in a message: short, on one line, with control characters escaped."""
    return repr(text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "...")
