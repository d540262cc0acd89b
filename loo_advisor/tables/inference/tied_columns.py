"""Sets of columns that repeat together, as the properties of a specimen do.

Such a set is shorter to write down once for each combination, with a pointer in each row, than in every row. The
saving, in nats, is (rows - combinations) * the columns' summed entropy, less the cost of the pointers. Columns that
agree only by chance save nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate

import numpy as np

from loo_advisor.tables.codes import Codes, Floats, entropy, levels, pair, sibling_share
from loo_advisor.tables.inference.signs import OtherColumns
from loo_advisor.tables.inference.weights import MANY_PROPERTIES

FEWEST_KEYS = 10
MOST_STRAYS = 0.5
"""A column is tried if two rows of one combination differ in it at most this often, as a share of any two rows."""
MOST_FIRST_STRAYS = 0.8
"""The same beside a single column, whose values several specimens may share."""
MOST_OF_THE_SAVING = 0.8
"""Beyond this share, what a finer set adds are the conditions that a specimen happened to be tested under."""


@dataclass(frozen=True)
class TiedSet:
    places: list[int]
    keys: Codes
    saving: float


def tied_columns(columns: OtherColumns) -> list[TiedSet]:
    """The sets in whose combinations most rows have a sibling, from the one that saves most."""
    paths, taken = [list(_slow_columns(columns))], set[int]()
    for first in np.argsort(columns.agreement).tolist():
        if first not in taken and (path := list(_grown_from(columns, first))):
            paths.append(path)
            taken.update(_best(path).places)
    return [_coarsest(path) for path in sorted(filter(None, paths), key=lambda path: -_best(path).saving)]


def _best(path: Sequence[TiedSet]) -> TiedSet:
    return max(path, key=lambda tie: tie.saving)


def _coarsest(path: Sequence[TiedSet]) -> TiedSet:
    """The best set, or a coarser one of many properties that saves nearly as much."""
    best = _best(path)
    close = (tie for tie in path if tie.saving >= MOST_OF_THE_SAVING * best.saving)
    rivals = [best, *(tie for tie in close if len(tie.places) >= MANY_PROPERTIES)]
    return min(rivals, key=lambda tie: (levels(tie.keys), -tie.saving))


def _slow_columns(columns: OtherColumns) -> Iterator[TiedSet]:
    """Ever more of the columns that stay the same from row to row. A pointer then only marks where a run starts."""
    rows = columns.codes.shape[1]
    strays = _strays(columns, np.arange(rows - 1), np.arange(1, rows))
    order = np.argsort(strays, kind="stable")[: np.count_nonzero(strays <= MOST_STRAYS)].tolist()
    for count, keys in enumerate(accumulate(columns.codes[order], pair), 1):
        runs = 1 + np.count_nonzero(np.diff(keys))
        saving = (rows - runs) * columns.entropy[order[:count]].sum() - runs * (1 + np.log(rows / runs))
        if count > 1 and saving > 0 and levels(keys) >= FEWEST_KEYS and sibling_share(keys) > 0.5:
            yield TiedSet(sorted(order[:count]), keys, saving)


def _grown_from(columns: OtherColumns, first: int) -> Iterator[TiedSet]:
    """The sets on the way from one column, adding next those in which the rows of a combination agree most."""
    rows = columns.codes.shape[1]
    shuffled = np.random.default_rng(0).permutation(rows)
    places, keys = [first], columns.codes[first]
    while levels(keys) >= FEWEST_KEYS / 2 and sibling_share(keys) > 0.5:
        saving = (rows - levels(keys)) * columns.entropy[places].sum() - rows * entropy(keys)
        if len(places) > 1 and saving > 0 and levels(keys) >= FEWEST_KEYS:
            yield TiedSet(sorted(places), keys, saving)
        order = shuffled[np.argsort(keys[shuffled], kind="stable")]
        siblings = np.flatnonzero(np.diff(keys[order]) == 0)
        strays = _strays(columns, order[siblings], order[siblings + 1])
        strays[places] = np.inf
        if strays.min() > (MOST_STRAYS if len(places) > 1 else MOST_FIRST_STRAYS):
            break
        added = np.flatnonzero(strays == strays.min()).tolist()
        places, keys = [*places, *added], reduce(pair, columns.codes[added], keys)


def _strays(columns: OtherColumns, first: Codes, second: Codes) -> Floats:
    """How often each column differs within these pairs of rows, as a share of how often any two rows do."""
    differ = columns.codes[:, first] != columns.codes[:, second]
    return np.asarray(differ.mean(axis=1) / (1 - columns.agreement).clip(min=1e-9))
