"""Columns as integer codes, and what can be said about two of them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Codes = NDArray[np.intp]
"""One code a row, from 0 with none unused."""
Floats = NDArray[np.float64]
MISSING = -1


def encode(values: "pd.Series[Any] | NDArray[Any]", *, sort: bool = False) -> Codes:
    """Codes in order of first appearance, or of value with `sort`. A missing value is MISSING."""
    return pd.factorize(values, sort=sort)[0]


def levels(codes: Codes) -> int:
    return int(codes.max(initial=MISSING)) + 1


def sizes(codes: Codes) -> Codes:
    return np.bincount(codes + 1)[1:]


def sibling_share(codes: Codes) -> float:
    """The share of the rows whose code another row has too."""
    return 1 - int((sizes(codes) == 1).sum()) / len(codes)


def entropy(codes: Codes) -> float:
    """What it costs to write down one row's code, in nats."""
    shares = sizes(codes) / len(codes)
    return float(-shares @ np.log(shares, where=shares > 0, out=np.zeros(len(shares))))


def missing_apart(codes: Codes) -> Codes:
    """Give each missing row a code of its own."""
    missing = codes == MISSING
    return np.where(missing, levels(codes) + missing.cumsum() - 1, codes) if missing.any() else codes


def pair(first: Codes, second: Codes) -> Codes:
    """A code for each combination. MISSING counts as one more value."""
    return encode((first + 1) * (levels(second) + 1) + second + 1)


def one_row_each(codes: Codes) -> Codes:
    """The position of some row that holds each code."""
    rows = np.zeros(levels(codes) + 1, dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    return rows[:-1]


def varies_within(codes: Codes, values: NDArray[Any]) -> NDArray[np.bool_]:
    """For each code, whether its rows hold more than one value."""
    differs = values != values[one_row_each(codes)][codes]
    return np.bincount(codes[differs], minlength=levels(codes)) > 0


def nested_in(inner: Codes, outer: Codes) -> bool:
    return levels(inner) >= levels(outer) and not varies_within(inner, outer).any()


def connected(first: Codes, second: Codes) -> Codes:
    """The finest grouping that splits neither: connected components, by hooking roots and halving paths."""
    left, right = first, first[one_row_each(second)][second]
    root = np.arange(levels(first))
    while (apart := left != right).any():
        left, right = left[apart], right[apart]
        np.minimum.at(root, np.maximum(left, right), np.minimum(left, right))
        while (root != (grandparent := root[root])).any():
            root = grandparent
        left, right = root[left], root[right]
    return encode(root[first])
