"""`--test FILE`: two tables as one, with a column that tells their rows apart."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.concepts.schemes.given import FOLD_COLUMN
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import listed
from loo_advisor.inputs.request import Request
from loo_advisor.inputs.sources import Source, load_source
from loo_advisor.tables.table import TEXT, Table

PART_COLUMN = "(file)"


def load_with_test_rows(request: Request) -> Source:
    """Each row keeps the number that it has in its own file."""
    options = request.options
    if options.cv is not None or request.cv is not None:
        raise AdvisorError("--test is a split already, so it takes no --cv.")
    if any(not isinstance(value, str) for given in request.columns.values() for value in given):
        raise AdvisorError("With test=, both tables must hold the target, group and time: give them by name.")
    train, test = (load_source(replace(request, data=data)) for data in (request.data, request.test_data))
    test_name = test.name if test.given is None else "the test table"
    names = _matching_names(train.table.frame, test.table.frame, train.name, test_name)
    tables = train.table, test.table
    frame = _stacked(train.table.frame, test.table.frame.rename(columns=names))

    def of_both(facts: str) -> dict[str, str]:
        in_test = {names[name]: f"{test_name}: {text}" for name, text in getattr(test.table, facts).items()}
        return in_test | dict(getattr(train.table, facts))

    # One file's notice must not excuse the other's doubt.
    unusable = {names.get(name, name) for each in tables for name in each.doubts if name not in each.column_notices}
    table = Table(
        frame,
        notices=(*train.table.notices, *(f"{test_name}: {notice}" for notice in test.table.notices)),
        doubts=of_both("doubts"),
        column_notices={name: notice for name, notice in of_both("column_notices").items() if name not in unusable},
        missing_words={names[name]: word for name, word in test.table.missing_words.items()}
        | train.table.missing_words,
        positions=np.concatenate([each.file_rows(np.arange(len(each.frame))) for each in tables]),
        header=train.table.header,
    )
    given = None
    if isinstance(train.given, pd.DataFrame) and isinstance(test.given, pd.DataFrame):
        given = pd.concat([train.given, test.given.rename(columns=names)], ignore_index=True)
    options = train.options.replace(cv=f"{FOLD_COLUMN.name}:{PART_COLUMN}", test=test_name)
    return Source(train.name, table, options, given)


def _matching_names(train: pd.DataFrame, test: pd.DataFrame, train_name: str, test_name: str) -> dict[str, str]:
    """The training table's name for each column of the test table. Their order and letter case may differ."""
    spelled = {name.casefold(): name for name in train.columns}
    names = {name: name if name in train else spelled.get(name.casefold(), name) for name in test.columns}
    lacking = (
        (test_name, [name for name in train.columns if name not in names.values()]),
        (train_name, [name for name in names.values() if name not in train]),
    )
    if faults := [f"{table} lacks {listed(columns)}" for table, columns in lacking if columns]:
        raise AdvisorError(f"The two tables must have the same columns, but {', and '.join(faults)}.")
    return names


def _stacked(train: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for name in train.columns:
        parts = [train[name], test[name]]
        kinds = {_kind(part) for part in parts if part.notna().any()}
        if len(kinds) > 1:
            if kinds != {"numbers", "text"} or _looks_measured(parts):
                holds = " in one table and ".join(sorted(kinds))
                raise AdvisorError(f"{name!r} holds {holds} in the other. Write it the same way in both.")
            parts = [_as_text(part) for part in parts]  # IDs may happen to be all digits in one file
        elif len({part.dtype.kind == "b" for part in parts}) > 1:  # True in one file is 1 in the other
            parts = [part.astype(int) if part.dtype.kind == "b" else part for part in parts]
        if not parts[0].notna().any() or not parts[1].notna().any():  # an empty column takes the other's type
            filled = max(parts, key=pd.Series.count)
            parts = [part if part is filled else filled.iloc[:0].reindex(part.index) for part in parts]
        columns[name] = pd.concat(parts, ignore_index=True)
    columns[PART_COLUMN] = pd.Series(pd.array(["train", "test"], dtype=TEXT).repeat([len(train), len(test)]))
    return pd.DataFrame(columns, copy=False)


def _kind(column: "pd.Series[Any]") -> str:
    return {"O": "text", "M": "dates", "m": "times"}.get(column.dtype.kind, "numbers")


def _looks_measured(parts: "list[pd.Series[Any]]") -> bool:
    return any(part.dtype.kind == "f" and (part.dropna() % 1).any() for part in parts)


def _as_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    whole = column.astype("Int64") if column.dtype.kind == "f" else column
    return whole.astype(TEXT)
