"""The matrix that reaches the model, and which of its columns a fold's own preprocessing would change."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils import _safe_indexing

from loo_advisor.evaluate.arrays import Floats, Mask
from loo_advisor.evaluate.fitting.shortcuts.blocks import ColumnBlock, read_block
from loo_advisor.evaluate.fitting.shortcuts.gaps import Gaps
from loo_advisor.evaluate.fitting.shortcuts.protocol import Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import (
    ROW_BY_ROW,
    TRANSFORMERS,
    class_name,
    flatten,
    require_understood,
)

MAX_EXPANDED_CELLS = 50_000_000
"""400 MB: the most that data which scikit-learn keeps sparse may take up as a dense matrix."""


class ModelInputs:
    """One-hot encoded and filled from all rows, but not scaled."""

    def __init__(self, steps: list[Any], X: Any) -> None:
        X = _as_table(X)
        if steps and class_name(steps[0]) == "ColumnTransformer":
            require_understood(steps[0], TRANSFORMERS)
            if any(class_name(step) in ROW_BY_ROW for step in steps[1:]):
                raise Unsuitable("a step combines the parts of a ColumnTransformer")
            self.blocks = [read_block(data, chain + steps[1:]) for data, chain in _branches(steps[0], X)]
            self.sparse = _may_stack_sparse(self.blocks, steps[0].sparse_threshold)
        else:
            self.blocks = [read_block(X, steps)]
            self.sparse = self.blocks[0].sparse
        self.n_rows: int = X.shape[0]
        self.width = sum(block.width for block in self.blocks)
        if not self.width:
            raise Unsuitable("no inputs reach the model")
        if self.sparse and self.n_rows * self.width > MAX_EXPANDED_CELLS:
            raise Unsuitable("the sparse inputs are too large to expand")
        self.scaled = self._by_column([block.scaled for block in self.blocks])
        self.centred = self._by_column([block.centred for block in self.blocks])
        self.has_gaps = any(block.fill for block in self.blocks)
        self.categories = [category for block in self.blocks for category in block.categories]

    def _by_column(self, flags: list[bool]) -> Mask:
        return np.repeat(flags, [block.width for block in self.blocks])

    @property
    def means(self) -> Floats:
        if self.has_gaps or self.categories:
            return np.ones(self.n_rows) @ self.filled[0] / self.n_rows
        return np.asarray(np.concatenate([block.sums for block in self.blocks]) / self.n_rows)

    @cached_property
    def filled(self) -> tuple[Floats, Gaps]:
        parts = [block.dense() for block in self.blocks]
        values = parts[0] if len(parts) == 1 else np.hstack(parts)
        if not self.has_gaps:
            return values, Gaps(np.arange(0), values[:, :0], np.zeros(0, dtype=bool))
        missing, fills = np.isnan(values), np.fmax.reduce(values)
        # A column with a single value is filled with that value in every fold.
        columns = np.flatnonzero(missing.any(axis=0) & (np.fmin.reduce(values) < fills))
        by_median = self._by_column([block.fill == "median" for block in self.blocks])
        gaps = Gaps(columns, values[:, columns], by_median[columns])
        fills[columns] = gaps.fills
        return np.where(missing, fills, values), gaps


def _as_table(X: Any) -> Any:
    if issparse(X):
        return X.tocsr()
    if hasattr(X, "to_pandas") and all(dtype.is_numeric() for dtype in getattr(X, "dtypes", ())):
        return X.to_pandas()
    if isinstance(X, list) and all(isinstance(row, list) and len(row) == len(X[0]) for row in X):
        X = np.asarray(X)
    if isinstance(X, pd.DataFrame) or (type(X) in (np.ndarray, np.memmap) and X.ndim == 2):
        return X
    raise Unsuitable(f"no shortcut reads this {type(X).__name__}")


def _branches(transformer: Any, X: Any) -> list[tuple[Any, list[Any]]]:
    """The data and the steps of each part of a ColumnTransformer, in the order of its output."""
    parts = [(step, _positions(selection, X)) for _, step, selection in transformer.transformers]
    used = {position for _, positions in parts for position in positions}
    parts.append((transformer.remainder, [position for position in range(X.shape[1]) if position not in used]))
    table = X.iloc if isinstance(X, pd.DataFrame) else X
    return [(table[:, positions], flatten(step)) for step, positions in parts if positions and step != "drop"]


def _positions(selection: Any, X: Any) -> list[int]:
    if class_name(selection) == "make_column_selector" and isinstance(X, pd.DataFrame):
        selection = selection(X)
    if callable(selection) or np.isscalar(selection):
        raise Unsuitable("ColumnTransformer chooses columns by a function or a single name")
    header = pd.DataFrame(np.arange(X.shape[1])[None], columns=getattr(X, "columns", None))
    try:
        return [int(position) for position in np.ravel(_safe_indexing(header, selection, axis=1))]
    except (LookupError, TypeError, ValueError) as error:
        raise Unsuitable("ColumnTransformer names a column that the data lacks") from error


def _may_stack_sparse(blocks: list[ColumnBlock], threshold: float) -> bool:
    """Whether ColumnTransformer might give some fold a sparse matrix, judged by the least that a row can hold."""
    if any(block.sparse and (block.centred or not block.categories) for block in blocks):
        return True
    filled = sum(
        sum(not category.dropped for category in block.categories) if block.sparse else block.width for block in blocks
    )
    return any(block.sparse for block in blocks) and filled < threshold * sum(block.width for block in blocks)
