"""A table after reading and typing."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Data rows only, on a RangeIndex, under distinct text names.

    Each column holds numpy integers, floats or booleans, datetime64 (in UTC if it had a zone; a period is its first
    day), timedelta64 (a duration, or a time of day since midnight) or pandas `str`. Integers and booleans with gaps
    are floats.
    """
    notices: tuple[str, ...] = ()
    """What reading decided that the user should know, one sentence each."""
    doubts: dict[str, str] = field(default_factory=dict)
    """Columns that could be read in more than one way, each with the error to raise if its values come to matter.

    The frame holds the likeliest reading, in which odd cells are missing.
    """
