"""The one typing step, which every format and every data frame goes through."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.words import listed
from loo_advisor.tables.columns import is_named, role_of
from loo_advisor.tables.reading.cells import Cells, DecimalMark, is_text, quoted
from loo_advisor.tables.reading.numbers import EXACT_IN_A_FLOAT, parse_numbers
from loo_advisor.tables.reading.plain import plain_values
from loo_advisor.tables.reading.text_column import TextColumn, Typed
from loo_advisor.tables.spelling import join_spellings
from loo_advisor.tables.table import TEXT, Table

_MANY_COLUMNS = 100
"""pandas is slow on a frame of many separate arrays, and joining them costs a copy."""
_MANY_ROWS = 50_000
"""Below this, handing a column to a thread costs more than typing it."""
_CELLS_A_PASS = 2**20
_LETTERS_OF_AN_ALPHABET = 10
"""So many classes in both cases are no slips of the shift key."""


def unique_names(given: Iterable[str], options: Options) -> tuple[list[str], list[str]]:
    """The names, with a repeated dose as dose.1 as in pandas; and a notice if there is one."""
    names = [name.encode(errors="replace").decode() or f"Unnamed: {place}" for place, name in enumerate(given)]
    named = [*filter(None, [options.target]), *options.group, *options.time, *options.features, *options.drop]
    places: dict[str, int] = {}
    taken, repeats, renamed = set(names), Counter[str](), []
    for place, name in enumerate(names):
        if places.setdefault(name, place) == place:
            continue
        while names[place] in taken:
            repeats[name] += 1
            names[place] = f"{name}.{repeats[name]}"
        if is_named(name, named) and not is_named(names[place], named):
            raise AdvisorError(
                f"Columns {places[name] + 1} and {place + 1} are both named {quoted(name)}. "
                f"Rename one, or leave out the second with --drop {quoted(names[place])}."
            )
        renamed.append(quoted(names[place]))
    return names, [f"Columns that repeat a name are called {listed(renamed)}."] if renamed else []


def type_columns(
    columns: dict[str, Cells],
    options: Options,
    *,
    words_may_be_missing: bool,
    separator: str | None = None,
    decimal: DecimalMark | None = None,
    categories: Collection[str] = (),
) -> dict[str, Typed]:
    """Empties `columns` as it goes, so that a large table is not held twice. Numbers in `categories` stay text."""
    # People separate with semicolons because their decimal mark is a comma.
    usual_decimal: DecimalMark | None = None if separator == ";" else "."
    plain_decimal = options.decimal or decimal or (usual_decimal if separator == "," else None)

    def prepared(name: str) -> Typed | TextColumn:
        cells = columns.pop(name)
        if options.date_format and role_of(name, options) == "time":
            cells = cells.cast(pa.large_string()) if pa.types.is_integer(cells.type) else cells
        elif is_text(cells) and name not in categories:
            cells = plain_values(cells, plain_decimal) or cells
        if is_text(cells):
            return TextColumn(name, cells, options, words_may_be_missing=words_may_be_missing)
        return Typed(_as_array(cells))

    def typed(column: Typed | TextColumn) -> Typed:
        if isinstance(column, Typed):
            return column
        entry = column.typed(decimal, usual_decimal)
        are_numbers = isinstance(entry.values, np.ndarray) and entry.values.dtype.kind in "if"
        entry = column.as_text() if are_numbers and column.name in categories else entry
        return _with_classes_joined(column.name, entry) if column.role == "target" else entry

    names = list(columns)
    with ThreadPoolExecutor(pa.cpu_count()) as threads:  # Arrow releases the GIL, which pays on long columns
        each: Callable[..., Iterable[Any]] = threads.map if len(columns[names[0]]) > _MANY_ROWS else map
        pending = list(each(prepared, names))
        marks = {decimal, *(column.decimal_mark() for column in pending if isinstance(column, TextColumn))} - {None}
        decimal = options.decimal or (marks.pop() if len(marks) == 1 else None)
        return dict(zip(names, each(typed, pending), strict=True))


def _with_classes_joined(name: str, entry: Typed) -> Typed:
    """One spelling for each class. In codes of a letter or two, case may be what tells classes apart."""
    joined = join_spellings(pd.Series(entry.values, name=name, copy=False))
    if not joined.respelled:
        return entry
    classes = joined.column.dropna().unique()
    by_case = [(one, other) for one, other in joined.respelled.items() if one.casefold() == other.casefold()]
    if by_case and len(classes) != 2 and all(len(label) <= 2 for label in classes):
        if len(classes) == 1 or len(by_case) >= _LETTERS_OF_AN_ALPHABET:  # genotypes AA, Aa and aa; handwriting
            return entry
        one, other = map(quoted, by_case[0])
        doubt = f"The target {quoted(name)} holds both {one} and {other}. Spell them alike, or rename one class."
        return Typed(entry.values, doubt)
    return replace(entry, values=joined.column.array, notice=joined.notices[0])


def _as_array(cells: Cells) -> Any:
    if pa.types.is_integer(cells.type) and cells.null_count:
        if any(abs(bound or 0) >= EXACT_IN_A_FLOAT for bound in pc.min_max(cells).as_py().values()):
            return pd.array(cells.cast(pa.large_string()), dtype=TEXT)
    elif pa.types.is_boolean(cells.type) and cells.null_count:
        cells = cells.cast(pa.float64())
    return np.require(cells.to_numpy(zero_copy_only=False), requirements="W")


def frame_of(typed: Mapping[str, Typed]) -> pd.DataFrame:
    columns = {name: entry.values for name, entry in typed.items()}
    floats = [name for name, values in columns.items() if values.dtype == float]
    if len(floats) <= _MANY_COLUMNS:
        return pd.DataFrame(columns, copy=len(typed) > _MANY_COLUMNS)
    block = pd.DataFrame(np.stack([columns.pop(name) for name in floats]).T, columns=floats, copy=False)
    return pd.concat([block, pd.DataFrame(columns, index=block.index)], axis=1)[list(typed)]


def finished(frame: pd.DataFrame, typed: Mapping[str, Typed], options: Options, notices: Sequence[str] = ()) -> Table:
    """Applies --na to typed values, and gathers what there is to say about the columns."""
    if frame.empty:
        raise AdvisorError("It has no data rows." if len(frame.columns) else "It has no columns.")
    if options.na:
        frame = _without_codes(frame, options.na)
    doubts = {name: entry.doubt for name, entry in typed.items() if entry.doubt}
    column_notices = {name: entry.notice for name, entry in typed.items() if entry.notice}
    missing_words = {name: entry.missing_word for name, entry in typed.items() if entry.missing_word}
    infinite = dict(_infinities(frame))
    for name, row in infinite.items():
        if name not in doubts:
            fault = f"{quoted(name)} is infinite in data row {row + 1:,}."
            doubts[name] = f"{fault} Correct that, or make it missing with --na inf."
            column_notices[name] = f"{fault} Infinite values were read as missing."
    if infinite:
        frame = with_columns(frame, frame[list(infinite)].replace([np.inf, -np.inf], np.nan))
    return Table(frame, tuple(notices), doubts, column_notices, missing_words)


def _without_codes(frame: pd.DataFrame, markers: Sequence[str]) -> pd.DataFrame:
    """-200 matches that number however the file spells it, and 1900-01-01 that date."""
    texts = pa.array([marker.strip() for marker in markers])
    numbers = parse_numbers(texts, ".")
    numbers = np.where(np.isnan(numbers), parse_numbers(texts, ","), numbers)
    numbers = np.r_[numbers, -numbers[np.isinf(numbers)]]
    days = []
    for marker in texts.filter(np.isnan(numbers[: len(texts)])):
        with suppress(pa.ArrowInvalid):
            days.append(marker.cast(pa.timestamp("us")).as_py())
    changed = {}
    for name, column in frame.items():
        values = np.asarray(column) if column.dtype.kind in "iufM" else None
        if values is not None:
            with np.errstate(over="ignore"):  # a code is compared in the column's own precision
                codes = np.array(days if values.dtype.kind == "M" else numbers, _float_or(values.dtype))
            if (coded := np.isin(values, codes)).any():
                changed[name] = column.mask(coded)
    return with_columns(frame, pd.DataFrame(changed))


def with_columns(frame: pd.DataFrame, changed: pd.DataFrame) -> pd.DataFrame:
    """A new frame in which these columns take the place of those with their names."""
    if changed.empty:
        return frame
    return pd.concat([frame.drop(columns=changed.columns), changed], axis=1)[frame.columns]


def _float_or(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(float) if dtype.kind in "iu" else dtype


def _infinities(frame: pd.DataFrame) -> Iterator[tuple[str, int]]:
    """Each column that holds one, with the first row that does."""
    floats = np.flatnonzero([dtype.kind == "f" for dtype in frame.dtypes])
    step = max(1, _CELLS_A_PASS // len(frame))
    for start in range(0, len(floats), step):
        part = frame.iloc[:, floats[start : start + step]]
        infinite = np.isinf(part.to_numpy())
        for place in np.flatnonzero(infinite.any(axis=0)):
            yield str(part.columns[int(place)]), int(infinite[:, place].argmax())
