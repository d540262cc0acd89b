"""The signs that a column's values are entities, each measured against what chance would give.

No sign is enough alone. A sorted measurement is stored in runs, a dose is balanced, and a category moves the other
columns. Entities are told apart by showing several at once, and by having no meaningful order: subject 7 is no more
like subject 8 than like any other, whereas age 7 is like age 8.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loo_advisor.tables.codes import MISSING, Codes, Floats, encode, entropy, levels, one_row_each, pair, sizes

FEWEST_ENTITIES = 3
FEWEST_REPEATS = 4
"""With fewer rows that repeat a value, no sign can be measured."""
SURPRISE = 10.0
"""Minus the log of the chance that a sign must beat: 1 in 22,000, as each table is asked a few hundred questions."""
NEARLY_ALL = 0.97
"""Real tables break their own structure in a few rows."""
IN_RUNS = 0.7
"""The share of possible neighbours in the file that an entity's rows must have, which allows for several blocks."""
FILLED = 0.8
"""The share of a grid's cells that must hold a row. Rows drawn at random would then often share one."""
CLUSTERED = 0.15
"""The share of a column's variance that lies between values, from which their rows count as alike."""
PINNED = 0.8
"""The same share, from which a column nearly tells the value."""
SMOOTH = 0.35
"""The roughness below which a sequence is a curve. Ten values in random order fall below it once in a hundred."""
FEW_TO_COMPARE = 25
"""With fewer values, a median of contrasts between neighbours is too noisy to use."""
CLEAR_Z = 4.0
MEDIAN_CHI_SQUARE = 0.455


@dataclass(frozen=True)
class OtherColumns:
    """The columns that a candidate is compared with, as one row of codes for each, with missing values first."""

    names: Sequence[str]
    codes: Codes
    numeric: Sequence[bool]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "OtherColumns":
        numeric = [dtype.kind != "O" for dtype in frame.dtypes]
        codes = [encode(frame[name], sort=by_value) + 1 for name, by_value in zip(frame, numeric, strict=True)]
        return cls(frame.columns.tolist(), np.array(codes, dtype=np.intp).reshape(-1, len(frame)), numeric)

    def take(self, rows: Codes) -> "OtherColumns":
        return self if len(rows) == self.codes.shape[1] else OtherColumns(self.names, self.codes[:, rows], self.numeric)

    @cached_property
    def ranks(self) -> Floats:
        """Mid-ranks, so that no outlier decides a variance."""
        counts = [np.bincount(codes) for codes in self.codes]
        return np.array([(held.cumsum() - held / 2)[codes] for held, codes in zip(counts, self.codes, strict=True)])

    @cached_property
    def agreement(self) -> Floats:
        """The chance that two rows taken at random agree."""
        return np.array([_agreement(np.bincount(codes)) for codes in self.codes])

    @cached_property
    def entropy(self) -> Floats:
        return np.array([entropy(codes) for codes in self.codes])

    @cached_property
    def originals(self) -> Codes:
        """The rows, less the copies of detailed ones: copies would make any of their columns look like an entity."""
        rows = self.codes.shape[1]
        if -np.log(self.agreement.clip(min=1 / rows)).sum() < 2 * np.log(rows) + 3:
            return np.arange(rows)
        weights = np.random.default_rng(0).integers(1, 2**62, len(self.names))
        return np.sort(one_row_each(encode(weights @ self.codes)))


def _agreement(counts: Codes) -> float:
    rows = int(counts.sum())
    return float((counts * (counts - 1)).sum() / max(rows * (rows - 1), 1))


def _roughness(values: Floats) -> Floats:
    """Von Neumann's ratio, halved: 1 for values in random order, and near 0 for a smooth curve."""
    return np.asarray((np.diff(values) ** 2).mean(axis=-1) / (2 * values.var(axis=-1, ddof=1)))


def _z_of_f(ratio: Floats, between: float, within: float) -> Floats:
    """Paulson's normal approximation to the F distribution."""
    root, above, below = np.cbrt(ratio), 2 / (9 * between), 2 / (9 * within)
    return np.asarray(((1 - below) * root - (1 - above)) / np.sqrt(above + below * root**2))


class Repeats:
    """What the codes of a column show by themselves."""

    def __init__(self, codes: Codes) -> None:
        self.codes = codes
        self.sizes = sizes(codes)
        self.rows, self.levels = len(codes), levels(codes)
        self.repeats = self.rows - self.levels

    @cached_property
    def in_runs(self) -> bool:
        neighbours = int((np.diff(self.codes) == 0).sum())
        chance = _agreement(self.sizes)
        excess = (neighbours - chance * self.rows) / max(self.repeats - chance * self.rows, 1)
        return bool(excess >= IN_RUNS and -neighbours * np.log(chance) >= SURPRISE)

    @cached_property
    def unsorted(self) -> bool:
        """From row to row the codes both rise and fall often, so the rows were not sorted by them."""
        steps = np.diff(self.codes)
        return bool(min((steps > 0).sum(), (steps < 0).sum()) >= np.count_nonzero(steps) / 5)

    @cached_property
    def in_batches(self) -> bool:
        """Most values have one run, in no order: the rows were collected by it."""
        return self.in_runs and self.unsorted and bool(np.count_nonzero(np.diff(self.codes)) < 2 * self.levels)

    @cached_property
    def balanced(self) -> bool:
        """The sizes differ far less than those of values drawn at random, whose variance is their mean."""
        size = self.rows / self.levels
        dispersion = max(self.sizes.var() / (size - 1), 0.01)
        return bool(size >= 1.8 and dispersion < 0.4 and -(self.levels - 1) / 2 * (np.log(dispersion) + 1) >= 4)

    @cached_property
    def uneven(self) -> bool:
        """The sizes differ far more than those of values drawn at random."""
        return bool(self.sizes.var() > 2 * self.sizes.mean())

    @cached_property
    def graded(self) -> bool:
        """The counts rise and fall smoothly along the codes, as in a measurement's histogram."""
        return bool(self.uneven and _roughness(np.sqrt(self.sizes)) < SMOOTH)

    @cached_property
    def lopsided(self) -> bool:
        """A few values are common and most are rare, as with brands or words. Entities have like numbers of rows."""
        return bool(self.sizes.std() > self.sizes.mean())


class Signs(Repeats):
    """`codes` follow the order of the values where those are numbers (`ordered`). `name` is their column."""

    def __init__(self, name: str, codes: Codes, ordered: bool, columns: OtherColumns) -> None:
        rows = columns.originals[codes[columns.originals] != MISSING]
        super().__init__(encode(codes[rows], sort=True))
        self.ordered = ordered
        self.columns = columns.take(rows)
        self.others = np.array([other != name for other in columns.names], dtype=bool)
        # In file order, a column that changes in long blocks would seem constant within every value.
        shuffled = np.random.default_rng(0).permutation(self.rows)
        self.by_value = shuffled[np.argsort(self.codes[shuffled], kind="stable")]
        self.starts = self.sizes.cumsum() - self.sizes

    @property
    def measurable(self) -> bool:
        return self.levels >= FEWEST_ENTITIES and self.repeats >= FEWEST_REPEATS

    @cached_property
    def counts_up(self) -> bool:
        """It rises by one from row to row and starts again, like a number within each subject or treatment."""
        return bool(self.ordered and (np.diff(self.codes) == 1).mean() >= IN_RUNS)

    @cached_property
    def _constant(self) -> Codes:
        """The columns that hardly ever differ between two rows with the same value."""
        within = np.diff(self.codes[self.by_value]) == 0
        differences = (np.diff(self.columns.codes[:, self.by_value])[:, within] != 0).sum(axis=1)
        expected = self.repeats * (1 - self.columns.agreement)
        surprise = -self.repeats * np.log(self.columns.agreement.clip(min=1 / self.rows))
        return np.flatnonzero(self.others & (differences <= (1 - NEARLY_ALL) * expected) & (surprise >= SURPRISE))

    @cached_property
    def attributes(self) -> list[str]:
        """The columns that are constant within a value, less mere bins, recodings and functions of it."""
        typical = self.columns.codes[:, self.by_value[self.starts]]
        return [self.columns.names[w] for w in self._constant if not self._is_derived(typical[w], w)]

    @cached_property
    def measured_attributes(self) -> int:
        """How many attributes are numbers that tell most of the values apart, as a material's properties do."""
        return sum(len(np.unique(values)) >= self.levels / 2 for values in self._numeric_attributes)

    @cached_property
    def orders_an_attribute(self) -> bool:
        """An attribute clearly rises or falls with it, as others do with an amount and none with an arbitrary code."""
        place = np.arange(self.levels)
        least = max(0.5, CLEAR_Z / np.sqrt(self.levels))
        varying = (values for values in self._numeric_attributes if np.ptp(values))
        return any(abs(np.corrcoef(place, values)[0, 1]) >= least for values in varying)

    @cached_property
    def _numeric_attributes(self) -> list[Floats]:
        """The rank at each value, of each number that is constant within the values."""
        typical = self.by_value[self.starts]
        return [self.columns.ranks[other, typical] for other in self._constant if self.columns.numeric[other]]

    def _is_derived(self, values: Codes, other: int) -> bool:
        if not self.ordered:
            return False
        steps = np.sign(np.diff(values if self.columns.numeric[other] else encode(values)))
        turns = np.count_nonzero(np.diff(steps[steps != 0]))
        return bool(turns < max(3, min(0.1 * self.levels, 10)))

    @cached_property
    def key_with(self) -> str | None:
        """A column whose values never repeat within one of these, although by chance many would."""
        expected = (self.sizes * (self.sizes - 1)).sum() / 2 * self.columns.agreement
        for other in np.flatnonzero(self.others & (expected >= 0.7 * SURPRISE)).tolist():
            codes = self.columns.codes[other]
            if 1.5 * levels(codes) > self.rows:  # visits are shared, unlike the times of events
                continue
            clashes = self.rows - len(pd.unique(self.codes * levels(codes) + codes))
            if clashes <= (1 - NEARLY_ALL) * min(expected[other], self.rows):
                return self.columns.names[other]
        return None

    def completes_a_grid(self, target: str | None) -> bool:
        """Whether each value has one row for each combination of some other columns, as in a factorial screen."""
        cells = np.zeros(self.rows, dtype=np.intp)
        for other in np.argsort(self.columns.agreement).tolist():
            if self.others[other] and self.columns.names[other] != target and other not in self._constant:
                finer = pair(cells, self.columns.codes[other])
                cells = finer if FILLED * levels(finer) * self.levels <= self.rows else cells
        return levels(pair(cells, self.codes)) >= NEARLY_ALL * self.rows

    @cached_property
    def _means(self) -> tuple[Floats, Floats]:
        """Each varying column's mean rank at each value, and its variance within values."""
        varying = self.others & (self.columns.agreement < 0.9)
        varying[self._constant] = False
        ranks = self.columns.ranks[varying]
        means = np.add.reduceat(ranks[:, self.by_value], self.starts, axis=1) / self.sizes
        within = ((ranks - means[:, self.codes]) ** 2).sum(axis=1) / self.repeats
        return means, within.clip(min=1e-9)

    @cached_property
    def alike(self) -> bool:
        """Rows with one value resemble each other in some column, beyond any trend along the values."""
        means, within = self._means
        differ = self._is_clear(self._f_ratio, self.rows / self.levels, self.levels - 1)
        if not self.ordered:
            return bool(differ.any())
        if self.levels < FEW_TO_COMPARE:
            return not self.graded and bool((_roughness(means[differ]) > 2 * SMOOTH).any())
        # Each mean against its two neighbours. The median ignores a few special values, such as 0 or 40 hours.
        contrasts = means[:, :-2] - 2 * means[:, 1:-1] + means[:, 2:]
        noise = 1 / self.sizes[:-2] + 4 / self.sizes[1:-1] + 1 / self.sizes[2:]
        ratio = np.median(contrasts**2 / noise, axis=1) / MEDIAN_CHI_SQUARE / within
        return bool(self._is_clear(ratio, 6 / float(np.median(noise)), (self.levels - 2) / 4).any())

    @cached_property
    def pinned_down(self) -> bool:
        """Most of three or more other columns hardly vary within a value, so a model can tell it from them."""
        is_tight = self._f_ratio - 1 >= self.rows / self.levels * PINNED / (1 - PINNED)
        return bool(len(is_tight) >= 3 and is_tight.mean() > 0.5)

    def _is_clear(self, ratio: Floats, size: float, freedom: float) -> NDArray[np.bool_]:
        """Whether F ratios are both large and beyond chance, for values with this many rows each."""
        large = ratio - 1 >= size * CLUSTERED / (1 - CLUSTERED)
        return large & (_z_of_f(ratio, freedom, self.repeats) >= CLEAR_Z)

    @cached_property
    def _f_ratio(self) -> Floats:
        means, within = self._means
        centred = means - np.average(means, axis=1, weights=self.sizes, keepdims=True)
        return np.asarray(centred**2 @ self.sizes / (self.levels - 1) / within)

    @cached_property
    def trends(self) -> bool:
        """Other columns follow it smoothly, as they follow a dose, an age or a visit number."""
        means, _ = self._means
        clear = self._f_ratio >= 3
        if not self.ordered or not clear.any():
            return False
        return bool(np.median(_roughness(means[clear])) < SMOOTH)
