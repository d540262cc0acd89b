"""The inputs, centred once, and what each fold's own imputer and scaler would make of them.

Refitting a scaler changes only a column's unit, so a fold needs just its training variances. Refitting an imputer
moves the fill values by some shift d, so the fold's inputs are X + M diag(d), where M marks the missing values.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loo_advisor.evaluate.folds import Folds, Rows
from loo_advisor.evaluate.shortcuts.algebra import EPSILON, across, combine
from loo_advisor.evaluate.shortcuts.inputs import Inputs
from loo_advisor.evaluate.shortcuts.protocol import Floats, Mask, Unsuitable
from loo_advisor.evaluate.shortcuts.tallies import equal_folds

MIN_VARIANCE_SHARE = 1e-5
"""A fold that keeps less of a column's variance finds it constant, or holds out a huge outlier."""
MIN_RELATIVE_SPREAD = 1e-7
"""A column that varies by less than this share of its mean has too few digits left for 1e-8 accuracy."""


class Columns:
    """`extended` holds the inputs that vary, then ones if there is an intercept, then M.

    The first `width` of these have a coefficient, and are called `values`.
    """

    def __init__(self, inputs: Inputs, *, intercept: bool = True, scale_all: bool = False) -> None:
        raw, self.gaps = inputs.filled
        self.n_rows = len(raw)
        self.origin = np.ones(self.n_rows) @ raw / self.n_rows if intercept else np.zeros(inputs.width)
        self.kept = np.arange(inputs.width)
        self._lay_out(raw, intercept)
        resolution = (max(MIN_RELATIVE_SPREAD, 10 * self.n_rows * EPSILON) * self.origin) ** 2
        flat = self.variance[: inputs.width] <= resolution
        if not np.isfinite(self.squares).all() or (raw[:, flat] != raw[0, flat]).any():
            raise Unsuitable("an input is too large, or varies too little, to be handled accurately")
        if flat.all():
            raise Unsuitable("every input is constant")
        if flat.any():
            self.kept = np.flatnonzero(~flat)
            self._lay_out(raw[:, self.kept], intercept)
        self.gap_columns = np.searchsorted(self.kept, self.gaps.columns)
        self.gap_values = self.gaps.fills - self.origin[self.gaps.columns]
        self.penalised = np.arange(self.width) < len(self.kept)
        self.scaled = self._padded(inputs.scaled | scale_all)
        self.unit_squares = np.where(self.scaled, self.variance, 1.0)
        """The square of what the model counts as one unit of each column."""
        self.least_variance = np.maximum(MIN_VARIANCE_SHARE * self.variance, self._padded(resolution))
        self.watched = self.scaled.copy()
        self.watched[self.gap_columns] = True

    def _lay_out(self, raw: Floats, intercept: bool) -> None:
        count = raw.shape[1]
        self.width = count + intercept
        self.extended = np.empty((self.n_rows, self.width + len(self.gaps.columns)))
        np.subtract(raw, self.origin[self.kept], out=self.extended[:, :count])
        self.extended[:, count : self.width] = 1
        self.extended[:, self.width :] = self.gaps.missing
        self.values = self.extended[:, : self.width]
        self.is_wide = self.width > self.n_rows
        if self.is_wide or not intercept:
            self.sums = np.ones(self.n_rows) @ self.extended
            self.squares = np.einsum("ij,ij->j", self.extended, self.extended)
        if not self.is_wide:
            self.gram = self.extended.T @ self.extended
            self.squares = self.gram.diagonal()
            self.sums = self.gram[count] if intercept else self.sums
        self.variance = self.squares[: self.width] / self.n_rows

    def _padded(self, by_input: NDArray[Any]) -> NDArray[Any]:
        return np.append(by_input[self.kept], np.zeros(self.width - len(self.kept), dtype=by_input.dtype))

    def gram_times(self, vectors: Floats) -> Floats:
        return vectors @ self.extended.T @ self.extended if self.is_wide else vectors @ self.gram

    def in_raw_units(self, coefficients: Floats) -> Floats:
        """A fitted scikit-learn model's coefficients as ours, with 0 for the intercept."""
        return self._padded(coefficients) / np.sqrt(self.unit_squares)

    def batches(self, folds: Folds, cells_per_fold: int = 0) -> Iterator["Batch"]:
        for numbers, rows in equal_folds(folds, self.extended.shape[1], cells_per_fold):
            yield Batch(self, numbers, rows)

    def whole(self) -> "Batch":
        """One fold that trains on all rows."""
        return Batch(self, np.zeros(1, dtype=np.intp), np.empty((1, 0), dtype=np.intp))


class Training:
    """The training rows of several folds, as their imputers and scalers see them. Arrays have a line for each fold."""

    columns: Columns
    count: int | Floats
    shift: Floats
    sums: Floats
    squares: Floats

    @cached_property
    def mean(self) -> Floats:
        return self.lower(self.sums) / self.count

    @cached_property
    def variance(self) -> Floats:
        columns = self.columns
        variance = self.squares[:, : columns.width] / self.count
        if self.shift.size:
            filled = self.sums[:, columns.width :] / self.count
            variance[:, columns.gap_columns] += filled * self.shift * (2 * columns.gap_values + self.shift)
        variance -= self.mean**2
        return variance

    @cached_property
    def trusted(self) -> Mask:
        columns = self.columns
        if not columns.watched.any():
            return np.ones(len(self.shift), dtype=bool)
        return np.asarray((self.variance > np.where(columns.watched, columns.least_variance, -np.inf)).all(axis=1))

    @cached_property
    def unit_squares(self) -> Floats:
        columns = self.columns
        units = np.where(columns.scaled, self.variance, 1.0)
        units[~self.trusted] = columns.unit_squares
        return units

    def lift(self, coefficients: Floats) -> Floats:
        """Coefficients for the extended columns that act as these do on the fold's own inputs."""
        if not self.shift.size:
            return coefficients
        return np.concatenate([coefficients, self.shift * coefficients[..., self.columns.gap_columns]], axis=-1)

    def lower(self, extended: Floats) -> Floats:
        """The transpose of `lift`: it turns extended rows, or sums of them, into the fold's own."""
        if not self.shift.size:
            return extended
        own = extended[..., : self.columns.width].copy()
        own[..., self.columns.gap_columns] += self.shift * extended[..., self.columns.width :]
        return own

    def _set_shift(self, shift: Floats) -> None:
        # Without a value to fill with, the column is constant in training, and `trusted` sees that.
        self.shift = np.nan_to_num(shift) if shift.size else shift


class Batch(Training):
    """Folds of one size that each train on all the other rows."""

    def __init__(self, columns: Columns, numbers: Rows, rows: Rows) -> None:
        self.columns, self.numbers, self.rows = columns, numbers, rows
        self.count = columns.n_rows - rows.shape[1]
        self.held = columns.extended.take(rows, axis=0)
        self._set_shift(columns.gaps.shifts_without(rows))

    def subset(self, chosen: Mask | Rows) -> "Batch":
        return Batch(self.columns, self.numbers[chosen], self.rows[chosen])

    @cached_property
    def sums(self) -> Floats:  # type: ignore[override]
        return np.asarray(self.columns.sums - np.einsum("fgc->fc", self.held))

    @cached_property
    def squares(self) -> Floats:  # type: ignore[override]
        return np.asarray(self.columns.squares - np.einsum("fgc,fgc->fc", self.held, self.held))

    @property
    def test_values(self) -> Floats:
        """The held-out rows, filled as their fold fills them."""
        return self.lower(self.held.swapaxes(0, 1)).swapaxes(0, 1)

    def gram_times(self, vectors: Floats) -> Floats:
        """X'X v over each fold's training rows."""
        lifted = self.lift(vectors)
        return self.lower(self.columns.gram_times(lifted) - combine(self.held, across(self.held, lifted)))

    def cross(self, totals: Floats, target: Floats) -> Floats:
        """X'y over each fold's training rows, given `totals` = target @ extended."""
        return self.lower(totals - combine(self.held, target[self.rows]))

    def predict(self, coefficients: Floats) -> Floats:
        return across(self.held, self.lift(coefficients))


class Prefixes(Training):
    """Folds that each train on the first `counts` rows of `order`."""

    def __init__(self, columns: Columns, counts: Rows, sums: Floats, squares: Floats, shift: Floats) -> None:
        self.columns, self.count, self.sums, self.squares = columns, counts[:, None].astype(float), sums, squares
        self._set_shift(shift)
