"""A path, a frame or arrays, as one table."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.advice.phrasing import ARRAYS, FRAME
from loo_advisor.api.request import Request
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.tables.reading import read_table, table_from_frame
from loo_advisor.tables.table import Table


@dataclass(frozen=True)
class Source:
    name: str
    table: Table
    options: Options
    """With every role as a column name."""
    given: Any = None
    """Data in memory as it was given, which is how the user's own estimator expects it."""


def load_source(request: Request) -> Source:
    data, options = request.data, request.options
    if isinstance(data, str | os.PathLike):
        table = read_table(os.fspath(data), options)
        frame, options = _with_roles(table.frame, request)
        return Source(os.fspath(data), Table(frame, table.notices, table.doubts), options)
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, pd.Series):
        data = data.to_frame()
    if isinstance(data, pd.DataFrame):
        frame, options = _with_roles(data, request)
        return Source(ARRAYS if "target" in request.columns else FRAME, table_from_frame(frame, options), options, data)
    return _from_array(request)


def _from_array(request: Request) -> Source:
    data = request.data
    try:
        data = data.tocsr() if hasattr(data, "tocsr") else np.asarray(data)
    except ValueError as error:
        raise AdvisorError(f"The data is not a table: {error}") from error
    if not data.ndim:
        raise AdvisorError(f"The data must be a path, a frame, an array or a sparse matrix, not {request.data!r}.")
    if isinstance(data, np.ndarray) and data.ndim == 1 and data.dtype.kind in "biuf":
        data = data[:, None]
    inputs = pd.DataFrame(index=range(data.shape[0]))  # texts, images and sparse rows are for the model alone
    if isinstance(data, np.ndarray) and data.ndim == 2:
        inputs = pd.DataFrame(data, columns=[f"x{index}" for index in range(data.shape[1])], copy=False)
    frame, options = _with_roles(inputs, request)
    if not options.features and not options.drop:
        options = options.replace(features=tuple(name for name in inputs if name not in (options.target,)))
    return Source(ARRAYS, table_from_frame(frame, options), options, data)


def _with_roles(frame: pd.DataFrame, request: Request) -> tuple[pd.DataFrame, Options]:
    """Add the target, groups and times that were given as values, by position, as columns."""
    names: dict[str, Any] = {}
    for role, given in request.columns.items():
        is_names = isinstance(given, list | tuple) and all(isinstance(item, str) for item in given)
        if role != "target" and is_names and len(given) != len(frame):
            names[role] = tuple(given)
            continue
        values = _one_column(role, given, len(frame))
        name = next((n for n in [values.name] if n in frame.columns and _same(frame[n], values)), None)
        if name is None:
            name = "y" if role == "target" else role
            while name in frame.columns:
                name += "_"
            frame = frame.assign(**{name: values.array})
        names[role] = str(name) if role == "target" else (str(name),)
    return frame, request.options.replace(**names)


def _same(column: Any, values: "pd.Series[Any]") -> bool:
    """The user passed one of the frame's own columns, which then must not stay among the inputs."""
    return isinstance(column, pd.Series) and column.reset_index(drop=True).equals(values.reset_index(drop=True))


def _one_column(role: str, given: Any, rows: int) -> "pd.Series[Any]":
    values = given.to_pandas() if hasattr(given, "to_pandas") else given
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else np.asarray(values)[:, 0]
    if np.ndim(values) != 1:
        raise AdvisorError(f"The {role} must be one column, but its shape is {np.shape(values)}.")
    if len(values) != rows:
        raise AdvisorError(f"The {role} has {len(values):,} values, but the data has {rows:,} rows.")
    return pd.Series(values)
