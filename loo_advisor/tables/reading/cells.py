"""What single cells look like, and the raw table that every format is read into."""

import re
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Cells: TypeAlias = Any
"""An Arrow array, chunked or not."""
DecimalMark = Literal[".", ","]
DECIMAL_MARKS: tuple[DecimalMark, ...] = (".", ",")

BLANKS = frozenset(
    ("", "?", "NaN", "nan", "NaT", "<NA>", "\\N")  # noqa: RUF005
    + ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
)
"""Missing in any column."""
MISSING_WORDS = frozenset(("NA", "N/A", "n/a", "NULL", "null"))
"""Missing among words too, unless the column shows them to be a category."""
PLACEHOLDERS = frozenset(
    {word.lower() for word in BLANKS | MISSING_WORDS}
    | {"none", "nil", "missing", "unknown", "n.a.", "n.a", "#na", "-nan", ".", "..", "...", "-", "--", "---", "–", "—"}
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
    notices: tuple[str, ...] = ()
    separator: str | None = None
    decimal: DecimalMark | None = None
    """The mark that the columns already read as numbers were written with."""


def is_figure(cell: str) -> bool:
    """Whether a cell is a number, date or time in digits, however it is punctuated."""
    return _FIGURE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return cell.lower() not in PLACEHOLDERS and not is_figure(cell)


def quoted(text: str) -> str:
    """A user's text as it appears in a message: short, on one line, with control characters escaped."""
    return repr(text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "...")
