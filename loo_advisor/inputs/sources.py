"""A path, a frame or arrays, as one table."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.concepts.vocabulary import parse_options
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.record import ARRAYS, FRAME, Task
from loo_advisor.evaluate.arrays import Rows
from loo_advisor.inputs.request import Request
from loo_advisor.inputs.values import with_roles
from loo_advisor.tables.columns import role_of
from loo_advisor.tables.dataset import Dataset
from loo_advisor.tables.profiling import build_dataset
from loo_advisor.tables.reading import read_table, table_from_frame
from loo_advisor.tables.table import Table

_STAND_INS = tuple(f"(projection {number})" for number in range(4))
FEWEST_COUNTS = 10
"""Sparse rows with fewer whole numbers than this, such as a few one-hot categories, can be equal by chance."""


@dataclass(frozen=True)
class Source:
    name: str
    table: Table
    options: Options
    """With every role as a column name."""
    given: Any = None
    """Data in memory as it was given, which is how the user's own estimator expects it."""
    given_target: Any = None

    def dataset(self, options: Options, task: Task | None, *, encodes_categories: bool = True) -> Dataset:
        dataset = build_dataset(self.table, options, task, encodes_categories=encodes_categories)
        if not self._is_opaque:
            return dataset
        bare = {"features": (), "width": None, "identifiers": (), "target_formulas": (), "missing_codes": ()}
        notice = "The inputs are not columns of a table, so they were inspected for duplicates only."
        return replace(dataset, profile=dataset.profile.replace(**bare), notices=(*dataset.notices, notice))

    @property
    def _is_opaque(self) -> bool:
        return _STAND_INS[0] in self.table.frame

    def given_rows(self, rows: Rows) -> Any:
        if len(rows) == self.given.shape[0]:
            return self.given
        return self.given.iloc[rows] if isinstance(self.given, pd.DataFrame | pd.Series) else self.given[rows]

    def inputs(self, dataset: Dataset, *, as_given: bool) -> Any:
        """The model's inputs: typed, or in the form in which the user passed them."""
        given, features = self.given, list(dataset.profile.features)
        if self._is_opaque:
            return self.given_rows(dataset.rows)
        if given is not None and not self.options.na:
            is_clean = isinstance(given, np.ndarray) and given.dtype.kind in "biuf" and not self.table.doubts
            if isinstance(given, pd.DataFrame):
                originals = {str(name).strip(): name for name in given.columns}
                if as_given and given.columns.is_unique and originals.keys() >= set(features):
                    return self.given_rows(dataset.rows)[[originals[name] for name in features]]
            elif len(features) == prod(given.shape[1:]) and (as_given or is_clean):
                return self.given_rows(dataset.rows)
        return dataset.recipe_inputs

    def labels(self, dataset: Dataset) -> Any:
        """The classes as the user wrote them: their model should predict "1", not 1."""
        if self.given_target is not None and pd.api.types.infer_dtype(self.given_target) == "string":
            written = self.given_target.iloc[dataset.rows]
            if written.nunique() == len(dataset.profile.class_counts):
                return written.to_numpy(dtype=object)
        return dataset.y


def read(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """The table in a file as `check` and `run` see it, indexed by the row numbers that pandas would give.

    Takes their reading options, and the roles that affect types: `target`, `group` and `time`. What was skipped or
    assumed is in `attrs["notices"]`. An ambiguous column is an error if it is named as a role, and else a warning.
    """
    parsed = parse_options(options)
    table = read_table(os.fspath(path), parsed)
    table.admit(roles=[name for name in table.doubts if role_of(name, parsed) != "other"])
    for name, doubt in table.doubts.items():
        warnings.warn(table.column_notices.get(name, doubt), stacklevel=2)
    frame = table.frame
    if table.positions is not None and table.positions[-1] >= len(frame):
        frame.index = pd.Index(table.positions)
    frame.attrs["notices"] = list(table.notices_for(set(frame.columns) - table.doubts.keys()))
    return frame


def load_source(request: Request) -> Source:
    data, options = request.data, request.options
    if isinstance(data, str | os.PathLike):
        table = read_table(os.fspath(data), options)
        frame, options, notices = with_roles(table.frame, request)
        return Source(os.fspath(data), replace(table, frame=frame, notices=(*table.notices, *notices)), options)
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    try:
        data = _as_table(data)
    except ValueError as error:
        raise AdvisorError(f"The data is not a table: {error}") from error
    is_frame = isinstance(data, pd.DataFrame)
    inputs = data if is_frame else _columns_of(data)
    frame, options, notices = with_roles(inputs, request)
    if not is_frame and not options.features and not options.drop:
        options = options.replace(features=tuple(name for name in inputs if name != options.target))
    name = FRAME if is_frame and "target" not in request.columns else ARRAYS
    target = frame.get(options.target)
    table = table_from_frame(frame, options)
    table = replace(table, notices=(*table.notices, *notices))
    return Source(name, table, options, data, target if isinstance(target, pd.Series) else None)


def _as_table(data: Any) -> Any:
    """A frame, a sparse matrix or an array; one column of text stays flat, as text vectorisers want it."""
    if isinstance(data, pd.DataFrame | Mapping):
        return pd.DataFrame(data) if isinstance(data, Mapping) else data
    if isinstance(data, pd.Series):
        return data.to_frame() if data.dtype.kind in "biufM" else data
    if hasattr(data, "tocsr"):
        return data.tocsr()
    array = np.asarray(data, dtype=object if isinstance(data, list) and data and isinstance(data[0], str) else None)
    if not array.ndim:
        raise ValueError(f"give a path, a frame, an array or a sparse matrix, not {type(data).__name__}.")
    return array[:, None] if array.ndim == 1 and array.dtype.kind in "biuf" else array


def _columns_of(data: Any) -> pd.DataFrame:
    if isinstance(data, np.ndarray | pd.Series) and data.ndim <= 2:
        columns = np.asarray(data).reshape(len(data), -1)
        return pd.DataFrame(columns, columns=[f"x{index}" for index in range(columns.shape[1])], copy=False)
    # Random projections stand in for sparse rows and images: equal rows, and only those, get equal values.
    rows = data.reshape(data.shape[0], -1)
    random = np.random.default_rng(0)
    projected = np.asarray(rows @ random.normal(size=(rows.shape[1], len(_STAND_INS))))
    has_fractions = rows.dtype.kind == "f" and (rows != rows.astype(int)).sum()
    detail = FEWEST_COUNTS if has_fractions else (rows != 0).sum(axis=1)
    by_chance = np.asarray(detail).reshape(-1, 1) < FEWEST_COUNTS
    return pd.DataFrame(np.where(by_chance, random.normal(size=projected.shape), projected), columns=list(_STAND_INS))
