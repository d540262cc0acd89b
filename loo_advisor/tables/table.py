"""A table after reading and typing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import listed

HeaderEvidence = Literal["found", "assumed", "none"]

TEXT: Any = (
    pd.api.types.pandas_dtype("string[pyarrow_numpy]")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan)
)
"""Text whose gaps are NaN: the `str` of pandas 3. Before that, `astype("str")` turns a gap into the word "None"."""


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Data rows only, on a RangeIndex, under distinct text names.

    Each column holds numpy integers, floats or booleans, datetime64 (in UTC if it had a zone; a period is its first
    day), timedelta64 (a duration, or a time of day since midnight) or `TEXT`. Integers and booleans with gaps
    are floats. An ordered Categorical that is named as the time stays one, unless its values give the same order.
    """
    notices: tuple[str, ...] = ()
    """What reading decided about the file that the user should know, one sentence each."""
    doubts: dict[str, str] = field(default_factory=dict)
    """Columns that could be read in more than one way, each with the error to raise if its values come to matter.

    The frame holds the likeliest reading, in which odd cells are missing.
    """
    column_notices: dict[str, str] = field(default_factory=dict)
    """What to tell the user about a column if it is used. A doubtful one that has a notice can be an input."""
    missing_words: dict[str, str] = field(default_factory=dict)
    """For a column, a word that was read as missing but could have meant something."""
    positions: NDArray[np.intp] | None = None
    """See `file_rows`. None for data frames, Parquet and Feather, in which every row is data."""
    file_length: int | None = None
    """How many rows pandas finds, those that reading skipped included; None along with `positions`."""
    header: HeaderEvidence = "found"
    """Whether the names are known to be names, are a first row that could also be data, or were made up."""

    def file_rows(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """The number that pandas gives each of these rows when it reads the user's file from its header on."""
        return rows if self.positions is None else self.positions[rows]

    def admit(self, *, roles: Iterable[str | None] = (), inputs: Iterable[str] = ()) -> None:
        """Raises for a doubtful target, group or time, or an unusable input."""
        for name in [*roles, *(name for name in inputs if name not in self.column_notices)]:
            if name in self.doubts:
                raise AdvisorError(self.doubts[name])

    def notices_for(self, used: Iterable[str | None]) -> tuple[str, ...]:
        """Those about the file, and those about the columns that are used."""
        names = set(used)
        notices = [*self.notices, *(notice for name, notice in self.column_notices.items() if name in names)]
        if words := {repr(name): repr(word) for name, word in self.missing_words.items() if name in names}:
            notices.append(f"Read {listed(sorted(set(words.values())))} as missing in {listed(list(words))}.")
        return tuple(notices)
