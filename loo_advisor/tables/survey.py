"""A first look at every column, on a sample, so that only promising ones are read in full."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from loo_advisor.tables.codes import Codes, Floats, encode, sizes

Kind = Literal["number", "datetime", "duration", "text"]
_KINDS: dict[str, Kind] = {"b": "number", "i": "number", "u": "number", "f": "number", "M": "datetime", "m": "duration"}

SAMPLE_ROWS = 10_000
"""Enough to measure a share to within a percentage point."""
SAMPLE_CELLS = 4_000_000
FEWEST_SAMPLE_ROWS = 200
"""Wide tables give up rows to stay within SAMPLE_CELLS, down to this many."""


def some_rows(rows: int, most: int) -> Codes:
    """All the positions, or a sorted random choice of them that is the same on every run."""
    return np.arange(rows) if rows <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def stretches(rows: int, most: int) -> Codes:
    """All the positions, or ten evenly spread runs of them, in which rows keep their neighbours."""
    if rows <= most:
        return np.arange(rows)
    starts = np.linspace(0, rows - most // 10, 10).astype(np.intp)
    return (starts[:, None] + np.arange(most // 10)).ravel()


def as_floats(column: "pd.Series[Any]") -> Floats:
    return column.to_numpy(dtype=float, na_value=np.nan)


class Survey:
    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.rows = len(frame)
        self.kinds: dict[str, Kind] = {
            name: _KINDS.get(dtype.kind, "text")
            for name, dtype in zip(frame.columns.tolist(), frame.dtypes, strict=True)
        }
        most = min(SAMPLE_ROWS, max(SAMPLE_CELLS // max(len(self.kinds), 1), FEWEST_SAMPLE_ROWS))
        self.sampled = some_rows(self.rows, most)
        self.sample = frame if self.rows <= most else frame.take(self.sampled)
        self.numbers = self.of_kind("number")
        self.place = {name: place for place, name in enumerate(self.numbers)}
        self._text_codes: dict[str, Codes] = {}
        self._sampled_codes: dict[str, Codes] = {}

    def of_kind(self, kind: Kind) -> list[str]:
        return [name for name, its_kind in self.kinds.items() if its_kind == kind]

    def codes(self, name: str) -> Codes:
        """Over all rows, in the order of the values."""
        return encode(self.frame[name], sort=True)

    def text_codes(self, name: str) -> Codes:
        """Over all rows, in order of appearance: sorting many different texts is slow."""
        if name not in self._text_codes:
            self._text_codes[name] = encode(self.frame[name])
        return self._text_codes[name]

    def sampled_codes(self, name: str) -> Codes:
        """Over the sample, in order of appearance."""
        if name not in self._sampled_codes:
            self._sampled_codes[name] = self.sample[name].array.factorize()[0].astype(np.intp)
        return self._sampled_codes[name]

    def sampled_counts(self, name: str) -> Codes:
        """How many sampled rows hold each value."""
        return sizes(self.sampled_codes(name))

    @cached_property
    def matrix(self) -> Floats:
        """The sample of the `numbers`, one row of the matrix for each column. Infinities count as missing."""
        values = self.sample[self.numbers].to_numpy(dtype=float, na_value=np.nan).T
        return np.ascontiguousarray(np.where(np.isfinite(values), values, np.nan))

    @cached_property
    def ordered(self) -> Floats:
        """`matrix` with each column's values sorted, missing ones last."""
        return np.sort(self.matrix, axis=1)

    @cached_property
    def present(self) -> dict[str, int]:
        """How many sampled rows have a value."""
        counts = dict(zip(self.numbers, (~np.isnan(self.matrix)).sum(axis=1).tolist(), strict=True))
        return {name: counts[name] if name in counts else int(self.sampled_counts(name).sum()) for name in self.kinds}

    @cached_property
    def distinct(self) -> dict[str, int]:
        """How many different values the sample holds."""
        steps = (self.ordered[:, 1:] > self.ordered[:, :-1]).sum(axis=1) + ~np.isnan(self.ordered[:, 0])
        counts = dict(zip(self.numbers, steps.tolist(), strict=True))
        return {name: counts[name] if name in counts else len(self.sampled_counts(name)) for name in self.kinds}

    @cached_property
    def whole(self) -> frozenset[str]:
        """The numeric columns with no fractions in the sample."""
        fractional = (self.matrix > np.floor(self.matrix)).sum(axis=1).tolist()
        return frozenset(name for name, has_fraction in zip(self.numbers, fractional, strict=True) if not has_fraction)

    @cached_property
    def bounds(self) -> dict[str, tuple[float, float]]:
        """The least and greatest sampled value of each numeric column."""
        extremes = zip(self.ordered[:, 0].tolist(), np.fmax.reduce(self.matrix, axis=1).tolist(), strict=True)
        return dict(zip(self.numbers, extremes, strict=True))
