"""A saved model's first step. It is saved by value, so it imports nothing from this package."""

from collections.abc import Collection, Iterable
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api import types

_MISSING_TO_PANDAS = ("None", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "#N/A", "#NA", "<NA>")
"""Words that `pandas.read_csv` turns into gaps, although they can be categories."""
_ISO = r"\d{4}-\d\d-\d\d"
_ISO_WITH_OFFSET = _ISO + r"[ T][\d:.]+ ?[-+Z]"


class ColumnTypes:
    """Gives a frame the types and spellings that a model was fitted on, or raises naming the column."""

    def __init__(
        self, fitted_on: pd.DataFrame, categories: Iterable[Any], missing: Iterable[str], stray: Iterable[str] = ()
    ) -> None:
        """`stray` words were taken for gaps among numbers. In a text column they are text."""
        self.dtypes = dict(fitted_on.dtypes)
        self.levels = {name: set(fitted_on[name].dropna()) for name in categories}
        self.has_gaps = dict(fitted_on.isna().any())
        self.missing = {_spelling(text) for text in missing}
        self.stray = {_spelling(text) for text in stray}
        numbers = fitted_on.select_dtypes("number", exclude="timedelta").items()
        self.whole_ranges = {name: (each.min(), each.max()) for name, each in numbers if not (each % 1).any()}

    def __call__(self, table: Any) -> pd.DataFrame:
        frame = table if isinstance(table, pd.DataFrame) else pd.DataFrame(table, columns=list(self.dtypes))
        given = {str(name).strip(): column for name, column in frame.items()}
        return pd.DataFrame({name: self._restored(name, given.get(str(name))) for name in self.dtypes})

    def _restored(self, name: Any, column: Any) -> Any:
        try:
            if column is None:
                raise ValueError("the table has no such column")
            return self._typed(name, column)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"The model cannot use the column {name!r}: {error}. Read the file with loo_advisor.read(path), "
                "with the reading options of the run."
            ) from None

    def _typed(self, name: Any, column: Any) -> Any:
        dtype = self.dtypes[name]
        if name in self.levels:
            return self._categories(name, column)
        if types.is_string_dtype(column.dtype):
            missing = self.missing if dtype.kind == "O" else self.missing | self.stray
            gaps = [value for value in column.dropna().unique() if _spelling(value) in missing]
            column = column.mask(column.isin(gaps))
        if types.is_numeric_dtype(dtype):
            return self._numbers(name, pd.to_numeric(column))
        if dtype.kind not in "mM":
            return column.astype(object).map(_as_text, na_action="ignore").astype(dtype)
        return _times(column, dtype)

    def _numbers(self, name: Any, numbers: Any) -> Any:
        codes = [code for code in self.missing if not isinstance(code, str)]
        numbers = numbers.mask(numbers.isin([*codes, np.inf, -np.inf]))
        if name in self.whole_ranges:
            least, most = self.whole_ranges[name]
            is_odd = (numbers % 1 > 0) | (least >= 1000)
            if (is_odd & (numbers.abs() < 1000) & (numbers * 1000).between(least, most) & (most >= 1000)).any():
                raise ValueError("a point that marks thousands seems to have been read as a decimal point")
        return numbers

    def _categories(self, name: Any, column: Any) -> Any:
        levels = self.levels[name]
        spelled: dict[object, list[Any]] = {}
        for level in levels:
            spelled.setdefault(_spelling(level), []).append(level)
        meanings = {value: self._level(value, levels, spelled) for value in column.dropna().unique()}
        typed = column.astype(object).map(meanings).astype(object)
        lost = levels.intersection(_MISSING_TO_PANDAS).difference(meanings)
        if lost and column.isna().any():
            if len(lost) > 1 or self.has_gaps[name]:
                raise ValueError(f"its gaps may stand for {min(lost)!r}, which pandas reads as missing")
            typed = typed.mask(column.isna(), min(lost))
        return typed.astype(self.dtypes[name])

    def _level(self, value: Any, levels: Collection[Any], spelled: dict[object, list[Any]]) -> Any:
        text = str(value).strip()
        if isinstance(value, str) and text in levels:
            return text
        matches = spelled.get(_spelling(value), [])
        if len(matches) > 1:
            raise ValueError(f"{value!r} could be {' or '.join(sorted(map(repr, matches)))}")
        if matches:
            return matches[0]
        return np.nan if _spelling(value) in self.missing else text


class TextTypes(ColumnTypes):
    """Restores only the text columns that came as something else, as those of a small file can."""

    def __init__(self, texts: pd.DataFrame, categories: Iterable[Any], objects: dict[Any, Any]) -> None:
        """`objects` has the types of `texts`, and of any other columns of objects, such as flags with gaps."""
        super().__init__(texts, categories, missing=())
        self.objects = objects

    def __call__(self, table: Any) -> pd.DataFrame:
        frame: pd.DataFrame = table.copy()
        for name in self.dtypes:
            if name in frame and types.infer_dtype(frame[name]) not in ("string", "categorical"):
                frame[name] = self._restored(name, frame[name])
        return frame.astype(self.objects)


def _as_text(value: object) -> str:
    """pandas reads 7 as 7.0 in a column with gaps."""
    text = normalize("NFC", str(value)).strip()
    return text.removesuffix(".0") if isinstance(value, float) else text


def _times(column: Any, dtype: Any) -> Any:
    """Dates or durations. Where the model's dates have no zone, an offset converts to UTC, as it did in the run."""
    if column.isna().all():
        return pd.Series(pd.NaT, index=column.index, dtype=dtype)
    is_zoned = isinstance(dtype, pd.DatetimeTZDtype)
    if column.dtype.kind != dtype.kind:
        texts = column.dropna().astype(str).str.strip()
        if dtype.kind == "m" or not texts.str.match(_ISO_WITH_OFFSET if is_zoned else _ISO).all():
            raise ValueError("it holds dates or times that could be read in several ways")
        column = pd.to_datetime(column.astype("string").str.strip(), format="ISO8601", utc=True)
    if isinstance(column.dtype, pd.DatetimeTZDtype) and not is_zoned:
        column = column.dt.tz_convert(None)
    return column.astype(dtype)


def _spelling(value: object) -> object:
    """What is left of a cell whichever way it is read: "01" is 1, and " Red" is "red"."""
    words = " ".join(normalize("NFKC", str(value)).split())
    text = "".join(filter(str.isprintable, words)).casefold()
    if text == "nan":  # as a number it would not equal itself
        return text
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text
