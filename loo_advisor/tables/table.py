"""A table after reading and typing."""

from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Data rows only, on a RangeIndex, under text names. Each column holds numbers, booleans, datetimes or text."""
    notices: tuple[str, ...] = ()
    """What reading decided that the user should know, one sentence each."""
    doubts: dict[str, str] = field(default_factory=dict)
    """Columns that could be read in more than one way, each with the error to raise if its values come to matter."""
