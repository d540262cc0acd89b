"""The inputs, centred once, and what each fold's own imputer and scaler would make of them.

Refitting a scaler changes only a column's unit, so a fold needs just its training variances. Refitting an imputer
moves the fill values by some shift d, so the fold's inputs are X + M diag(d), where M marks the missing values.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loo_advisor.evaluate.arrays import Floats, Mask, Rows
from loo_advisor.evaluate.fitting.shortcuts.algebra import EPSILON, across, combine
from loo_advisor.evaluate.fitting.shortcuts.batches import batch_length, equal_folds, slices
from loo_advisor.evaluate.fitting.shortcuts.inputs import ModelInputs
from loo_advisor.evaluate.fitting.shortcuts.protocol import Unsuitable
from loo_advisor.evaluate.folds.base import Folds

MIN_VARIANCE_SHARE = 1e-5
"""A fold that keeps less of a column's variance finds it constant, or holds out a huge outlier."""
MIN_RELATIVE_SPREAD = 1e-7
"""A column that varies by less than this share of its mean has too few digits left for 1e-8 accuracy."""


class CentredColumns:
    """`extended` holds the inputs that vary, then ones if there is an intercept, then M.

    The first `width` of these have a coefficient, and are called `values`.
    """

    def __init__(
        self, inputs: ModelInputs, target: Floats | None = None, *, intercept: bool = True, scale_all: bool = False
    ) -> None:
        raw, self.gaps = inputs.filled
        self.n_rows = len(raw)
        self.origin = inputs.means if intercept else np.zeros(inputs.width)
        self.kept = np.arange(inputs.width)
        self._lay_out(raw, intercept, target)
        resolution = (max(MIN_RELATIVE_SPREAD, 10 * self.n_rows * EPSILON) * self.origin) ** 2
        flat = self.variance[: inputs.width] <= resolution
        if not np.isfinite(self.squares).all() or (raw[:, flat] != raw[0, flat]).any():
            raise Unsuitable("an input is too large, or varies too little, to be handled accurately")
        if flat.all():
            raise Unsuitable("every input is constant")
        if flat.any():
            self.kept = np.flatnonzero(~flat)
            self._lay_out(raw[:, self.kept], intercept, target)
        self.gap_columns = np.searchsorted(self.kept, self.gaps.columns)
        self.gap_values = self.gaps.fills - self.origin[self.gaps.columns]
        self.penalised = np.arange(self.width) < len(self.kept)
        self.scaled = self._padded(inputs.scaled | scale_all)
        self.unit_squares = np.where(self.scaled, self.variance, 1.0)
        """The square of what the model counts as one unit of each column."""
        watched = self.scaled.copy()
        watched[self.gap_columns] = True
        self.is_watched = bool(watched.any())
        least = np.maximum(MIN_VARIANCE_SHARE * self.variance, self._padded(resolution))
        self.least_variance = np.where(watched, least, -np.inf)

    def _lay_out(self, raw: Floats, intercept: bool, target: Floats | None) -> None:
        count = raw.shape[1]
        self.width = count + intercept
        self.is_wide = self.width > self.n_rows
        total = self.width + len(self.gaps.columns)
        self.extended = np.empty((self.n_rows, total))
        self.values = self.extended[:, : self.width]
        # Copying a few rows and then subtracting whole lines is twice as fast as one strided subtraction.
        length = min(batch_length(total), self.n_rows)
        origins = np.tile(np.append(self.origin[self.kept], np.zeros(total - count)), (length, 1))
        self.totals = np.zeros(total)
        """The target times each extended column, taken while the rows are in cache."""
        for part in slices(self.n_rows, length):
            rows = self.extended[part]
            rows[:, :count], rows[:, count : self.width] = raw[part], 1
            rows[:, self.width :] = self.gaps.missing[part]
            rows -= origins[: len(rows)]
            if target is not None:
                self.totals += target[part] @ rows
        if self.is_wide:
            self.squares = np.einsum("ij,ij->j", self.extended, self.extended)
        else:
            self.gram: Floats = self.extended.T @ self.extended
            self.squares = self.gram.diagonal()
        self.sums = self.gram[count] if intercept and not self.is_wide else self.extended.sum(axis=0)
        self.variance = self.squares[: self.width] / self.n_rows

    def _padded(self, by_input: NDArray[Any]) -> NDArray[Any]:
        return np.append(by_input[self.kept], np.zeros(self.width - len(self.kept), dtype=by_input.dtype))

    def model_inputs(self) -> Floats:
        """The inputs in the model's units, without the intercept and exactly orthogonal to it."""
        count = len(self.kept)
        # The first centring leaves a column that was far from zero with a mean of its own rounding error.
        drift = self.sums[:count] / self.n_rows if self.width > count else 0
        return np.asarray((self.values[:, :count] - drift) / np.sqrt(self.unit_squares[:count]))

    def gram_times(self, vectors: Floats) -> Floats:
        if not self.is_wide:
            return vectors @ self.gram
        used = np.flatnonzero(vectors.any(axis=0))
        if len(used) < vectors.shape[1] / 2:  # sparse coefficients
            return vectors[:, used] @ self.extended[:, used].T @ self.extended
        return vectors @ self.extended.T @ self.extended

    def in_raw_units(self, coefficients: Floats) -> Floats:
        """A fitted scikit-learn model's coefficients as ours, with 0 for the intercept."""
        return np.asarray(self._padded(coefficients) / np.sqrt(self.unit_squares))

    def batches(self, folds: Folds, cells_per_fold: int = 0) -> Iterator["Batch"]:
        for numbers, rows in equal_folds(folds, self.extended.shape[1], cells_per_fold):
            yield Batch(self, numbers, rows)

    def whole(self) -> "Batch":
        """One fold that trains on all rows."""
        return Batch(self, np.zeros(1, dtype=np.intp), np.empty((1, 0), dtype=np.intp))


class Training:
    """The training rows of several folds, as their imputers and scalers see them. Arrays have a line for each fold."""

    columns: CentredColumns
    count: int | Floats
    shift: Floats
    sums: Floats
    squares: Floats

    @cached_property
    def mean(self) -> Floats:
        return self.lower(self.sums) * (1 / self.count)

    @cached_property
    def variance(self) -> Floats:
        columns = self.columns
        variance = self.squares[:, : columns.width] * (1 / self.count)
        if self.shift.size:
            filled = self.sums[:, columns.width :] / self.count
            variance[:, columns.gap_columns] += filled * self.shift * (2 * columns.gap_values + self.shift)
        variance -= self.mean**2
        return variance

    @cached_property
    def trusted(self) -> Mask:
        columns = self.columns
        if columns.is_watched and not (enough := self.variance > columns.least_variance).all():
            return np.asarray(enough.all(axis=1))
        return np.ones(len(self.shift), dtype=bool)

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

    def __init__(self, columns: CentredColumns, numbers: Rows, rows: Rows) -> None:
        self.columns, self.numbers, self.rows = columns, numbers, rows
        self.count = columns.n_rows - rows.shape[1]
        flat = rows.ravel()
        consecutive = flat.size and (flat[1:] - flat[:-1] == 1).all()
        self._span = slice(flat[0], flat[-1] + 1) if consecutive else None
        self.held = self.pick(columns.extended)
        self._set_shift(columns.gaps.shifts_without(rows))

    def pick(self, by_row: Floats) -> Floats:
        """The held-out entries, without a copy if they are consecutive."""
        if self._span:
            return by_row[self._span].reshape(*self.rows.shape, *by_row.shape[1:])
        return by_row.take(self.rows, axis=0)

    def subset(self, chosen: Mask | Rows) -> "Batch":
        return Batch(self.columns, self.numbers[chosen], self.rows[chosen])

    @cached_property
    def sums(self) -> Floats:  # type: ignore[override]
        held = self.held[:, 0] if self.held.shape[1] == 1 else np.einsum("fgc->fc", self.held)
        return np.asarray(self.columns.sums - held)

    @cached_property
    def squares(self) -> Floats:  # type: ignore[override]
        held = self.held[:, 0] ** 2 if self.held.shape[1] == 1 else np.einsum("fgc,fgc->fc", self.held, self.held)
        return np.asarray(self.columns.squares - held)

    @property
    def test_values(self) -> Floats:
        """The held-out rows, filled as their fold fills them."""
        return self.lower(self.held.swapaxes(0, 1)).swapaxes(0, 1)

    def gram_times(self, vectors: Floats) -> Floats:
        """X'X v over each fold's training rows."""
        lifted = self.lift(vectors)
        return self.lower(self.columns.gram_times(lifted) - combine(self.held, across(self.held, lifted)))

    def cross(self, target: Floats) -> Floats:
        """X'y over each fold's training rows, for the target that the columns were made with."""
        return self.lower(self.columns.totals - combine(self.held, self.pick(target)))

    def predict(self, coefficients: Floats) -> Floats:
        return across(self.held, self.lift(coefficients))


class Prefixes(Training):
    """Folds that each train on the first `counts` rows of `order`."""

    def __init__(self, columns: CentredColumns, counts: Rows, sums: Floats, squares: Floats, shift: Floats) -> None:
        self.columns, self.count, self.sums, self.squares = columns, counts[:, None].astype(float), sums, squares
        self._set_shift(shift)

    @classmethod
    def of(cls, columns: CentredColumns, order: Rows, counts: Rows) -> "Prefixes":
        rows = columns.extended.take(order, axis=0)
        sums, squares = np.cumsum(rows, axis=0)[counts - 1], np.cumsum(rows**2, axis=0)[counts - 1]
        return cls(columns, counts, sums, squares, columns.gaps.shifts_after(order, counts))
