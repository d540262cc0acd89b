"""Turns a file or a data frame into a typed table."""

import sys
from pathlib import Path

import pandas as pd

from loo_advisor.core.options import Options
from loo_advisor.tables.table import Table


def read_table(path: str | Path, options: Options) -> Table:
    frame = pd.read_csv(sys.stdin if path == "-" else Path(path), sep=options.sep or ",", na_values=["?", " "])
    return table_from_frame(frame, options)


def table_from_frame(frame: pd.DataFrame, options: Options) -> Table:
    frame = frame.reset_index(drop=True).rename(columns=str)
    for name in frame.select_dtypes("str"):
        dates = pd.to_datetime(frame[name], format="ISO8601", errors="coerce")
        if dates.count() == frame[name].count():
            frame[name] = dates
    return Table(frame)
