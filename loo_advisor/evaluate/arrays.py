"""The kinds of array that describe rows, and sums over their codes."""

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def recoded(codes: Rows) -> Rows:
    """The same order, numbered from 0 with none unused."""
    used = np.bincount(codes) > 0
    return (np.cumsum(used) - 1)[codes]


def sums_by(codes: Rows, values: Floats, length: int = 0) -> Floats:
    """The sum of the values for each code from 0."""
    return np.asarray(np.bincount(codes, values, length), dtype=np.float64)


def distinct(codes: Rows) -> int:
    """How many different codes there are."""
    return int(np.count_nonzero(np.bincount(codes.ravel())))


def evenly(items: Rows, most: int) -> Rows:
    """At most this many, spread from the first to the last."""
    return items if len(items) <= most else items[np.linspace(0, len(items) - 1, most).round().astype(np.intp)]
