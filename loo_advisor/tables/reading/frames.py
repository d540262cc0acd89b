"""Brings the many dtypes of a data frame down to the few that a table has."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from loo_advisor.core.options import Options
from loo_advisor.tables.columns import is_named, role_of
from loo_advisor.tables.reading import limits
from loo_advisor.tables.reading.cells import Cells
from loo_advisor.tables.reading.text_column import Typed
from loo_advisor.tables.reading.typed import finished, frame_of, type_columns, unique_names, with_columns
from loo_advisor.tables.table import Table


def table_from_frame(frame: pd.DataFrame, options: Options) -> Table:
    """Keeps every row in its place, and leaves `frame` as it is."""
    limits.check_shape(0, len(frame.columns))
    frame, notices = _flattened(frame, options)
    untyped = [
        name
        for name, dtype in zip(frame.columns, frame.dtypes, strict=True)
        if not _is_plain(dtype) or (options.date_format and is_named(name, options.time))
    ]
    if not untyped or frame.empty:
        return finished(frame, {}, options, notices)
    categorical = [name for name in untyped if isinstance(frame[name].dtype, pd.CategoricalDtype)]
    categories = {name for name in categorical if role_of(name, options) not in ("target", "time")}
    columns = {name: _cells(frame[name], as_text=name in categories) for name in untyped}
    typed = type_columns(columns, options, words_may_be_missing=False, categories=categories)
    for name in categorical:
        if is_named(name, options.time) and _has_its_own_order(frame[name], typed[name]):
            typed[name] = Typed(frame[name].array)
    return finished(with_columns(frame, frame_of(typed)), typed, options, notices)


def _has_its_own_order(column: "pd.Series[Any]", typed: Typed) -> bool:
    """Whether this Categorical is ordered, and its labels are neither dates nor numbers that rise in its order."""
    if not column.cat.ordered:
        return False
    if typed.doubt or not isinstance(typed.values, np.ndarray):
        return True
    in_order = pd.Series(typed.values[np.argsort(column.cat.codes.to_numpy())]).dropna()
    return typed.values.dtype.kind != "M" and not in_order.is_monotonic_increasing


def _is_plain(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biufmM"


def _flattened(frame: pd.DataFrame, options: Options) -> tuple[pd.DataFrame, list[str]]:
    """On a RangeIndex and under text names, with the levels of the index that mean something as first columns."""
    names = [_name(label) for label in frame.columns]
    levels = {}
    for place, label in enumerate(frame.index.names):
        level = frame.index.get_level_values(place)
        is_calendar = isinstance(level, pd.DatetimeIndex | pd.PeriodIndex)
        name = _name(label) if label is not None else "index" if frame.index.nlevels == 1 else f"level_{place}"
        if (label is not None or is_calendar) and name not in names:
            levels[name] = level.array
    frame = frame.copy(deep=False)  # on pandas 2, reset_index and set_axis would copy the values
    frame.index = pd.RangeIndex(len(frame))
    if levels:
        frame = pd.concat([pd.DataFrame(levels), frame], axis=1)
    names, notices = unique_names([*levels, *names], options)
    frame.columns = pd.Index(names)
    return frame, notices


def _name(label: object) -> str:
    return "_".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)


def _cells(column: "pd.Series[Any]", *, as_text: bool) -> Cells:
    """Text, or numbers, booleans, timestamps or durations, in Arrow."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = _cells(pd.Series(column.cat.categories), as_text=as_text)
        codes = column.cat.codes.to_numpy()
        return levels.take(pa.array(codes, mask=codes < 0))
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    elif isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(np.asarray(column))
    try:
        return _simplified(pa.chunked_array(pa.array(column, from_pandas=True)), as_text=as_text)
    except (pa.ArrowException, OverflowError, TypeError, ValueError):  # mixed or nested objects
        texts = column.astype(object).map(lambda value: str(value).encode(errors="replace"), na_action="ignore")
        return pa.chunked_array(pa.array(texts.astype(object), pa.large_string(), from_pandas=True))


def _simplified(cells: Cells, *, as_text: bool) -> Cells:
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return _simplified(cells.cast(kind.value_type), as_text=as_text)
    if pa.types.is_timestamp(kind):
        return cells.cast(pa.timestamp(kind.unit))
    if pa.types.is_date(kind):
        return cells.cast(pa.timestamp("us"))
    if pa.types.is_duration(kind) or pa.types.is_boolean(kind):
        return cells
    if (pa.types.is_integer(kind) or pa.types.is_floating(kind)) and not as_text:
        return cells
    if pa.types.is_decimal(kind) and kind.scale:
        return cells.cast(pa.large_string()).cast(pa.float64())
    if isinstance(kind, pa.BaseExtensionType):
        raise TypeError("Arrow would write what it stores, not what it means")
    return cells.cast(pa.large_string())
