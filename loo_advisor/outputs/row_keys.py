"""The columns by which a table that we write can be joined to the user's own."""

from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from loo_advisor.core.profile import Grouping
from loo_advisor.evaluate.arrays import Rows
from loo_advisor.inputs.table import TableInput


def with_row_keys(
    table: TableInput, rows: Rows, first: dict[str, Any], last: dict[str, Any], further: Sequence[str] = ()
) -> pd.DataFrame:
    """`row`, then `first`, then each row's identifier, group, time and `further` columns, then `last`."""
    dataset, profile = table.dataset, table.dataset.profile
    groups = [name for grouping in profile.entities for name in grouping.columns]
    times = profile.calendar.columns if profile.calendar else ()
    keys = {name: dataset.frame[name] for name in (*dataset.row_ids, *groups, *times, *further)}
    if profile.entities and (main := profile.entities[0]).pattern:
        keys[label_column(table, main)] = dataset.labels(main)
    ours = {"row": dataset.file_rows[rows], **first}
    taken = {*ours, *last}
    theirs = {name_beside(name, taken): column.array[rows] for name, column in keys.items()}
    return pd.DataFrame(ours | theirs | last)


def label_column(table: TableInput, grouping: Grouping) -> str:
    """An entity that lies inside an identifier gets a column of its own."""
    is_inside = grouping.pattern and grouping.column in table.dataset.row_ids
    return f"{grouping.column}_group" if is_inside else grouping.column


def name_beside(name: str, ours: Collection[str]) -> str:
    """What a column of the user's is called beside these of ours."""
    return f"data_{name}" if name in ours else name
