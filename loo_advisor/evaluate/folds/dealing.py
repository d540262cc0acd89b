"""Deals whole units into parts: every class in every part first, then the shares of rows, then those of each stratum.

This is number partitioning, for which no quick method is exact. A few units are dealt in every possible way. More
are dealt at random, and then a handful at a time are dealt again in every possible way, for as long as that helps.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from loo_advisor.evaluate.arrays import Floats, Rows
from loo_advisor.evaluate.folds.drawer import Random

EXHAUSTIVE_UNITS = 12
"""Three parts have half a million deals of this many."""
HANDFUL = 9
PATIENCE = 40
"""A search ends after this many handfuls in a row bring no gain."""
MOST_HANDFULS = 400
STARTS = 6
LARGE_SHARE = 0.001
"""A unit with less of the rows than this is small enough to be dealt in bulk."""
SPARE_UNITS = 300
"""Of those dealt in bulk, the search may move this many from each part."""
_UNDEALT = -1
_ROUNDING = 1e-6

Faults = tuple[float, ...]


def cut(sizes: Rows, shares: Floats) -> Rows:
    """The part of each unit, taken in order. Every part gets one, if there are enough."""
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    starts, steps = np.searchsorted(middles, np.cumsum(shares)[:-1]), np.arange(1, len(shares))
    starts = np.maximum.accumulate((starts - steps).clip(0, max(len(sizes) - len(shares), 0))) + steps
    return np.searchsorted(starts, np.arange(len(sizes)), side="right")


def deal(units: Rows, shares: Floats, strata: Rows, random: Random, *, are_classes: bool = True) -> Rows:
    """Each row's part, from 0 for training. Strata that are not classes need not reach every part."""
    dealer = _Dealer(units, shares, strata, random, are_classes)
    if len(dealer.sizes) <= EXHAUSTIVE_UNITS:
        part = np.zeros(len(dealer.sizes), dtype=np.intp)
        dealer.redeal(np.flatnonzero(dealer.sizes), part, dealer.held(part))
        return part[units]
    found: list[tuple[Faults, Rows]] = []
    for _ in range(STARTS):
        found.append(dealer.search())
        if dealer.is_ideal(found[-1][1]):
            break
    return min(found, key=lambda each: each[0])[1][units]


class _Dealer:
    def __init__(self, units: Rows, shares: Floats, strata: Rows, random: Random, are_classes: bool) -> None:
        self.shares, self.random, self.are_classes = shares, random, are_classes
        self.sizes = np.bincount(units)
        self.counts = sparse.csr_array((np.ones(len(units)), (units, strata)))
        self.by_stratum = self.counts.tocsc()
        self.holders = np.diff(self.by_stratum.indptr)
        self.wanted = np.outer(shares, np.bincount(strata))
        self.stratum = np.zeros(len(self.sizes), dtype=np.intp)
        shuffled = random.permutation(len(units))  # a unit of several strata counts as that of a random row
        self.stratum[units[shuffled]] = strata[shuffled]

    def held(self, part: Rows) -> Floats:
        """The rows of each stratum in each part."""
        return np.array([(part == number) @ self.counts for number in range(len(self.shares))])

    def is_ideal(self, part: Rows) -> bool:
        """No class could be in more parts, and no move of even the least amount would bring the sizes closer."""
        held = self.held(part)
        excess = (held - self.wanted).sum(axis=1)
        return not len(self._lacking(held)) and bool(np.ptp(excess) <= np.gcd.reduce(self.sizes) + _ROUNDING)

    def _lacking(self, held: Floats) -> Rows:
        """The classes that have units enough to be in more parts."""
        reached = np.count_nonzero(held, axis=0)
        return np.flatnonzero(self.are_classes & (reached < np.minimum(self.holders, len(self.shares))))

    def _holders_of(self, stratum: int) -> Rows:
        start, stop = self.by_stratum.indptr[stratum : stratum + 2]
        return np.asarray(self.by_stratum.indices[start:stop])

    def search(self) -> tuple[Faults, Rows]:
        part, movable = self._first_deal()
        held, idle = self.held(part), 0
        best: Faults = (np.inf,)
        kinds = (self.sizes * len(self.holders) + self.stratum)[movable] * len(self.shares)
        for _ in range(MOST_HANDFULS):
            # Units that are alike share one chance, so that a handful is varied.
            _, kind, alike = np.unique(kinds + part[movable], return_inverse=True, return_counts=True)
            turn = self.random.exponential(size=len(movable)) * alike[kind]
            turn *= np.sqrt(np.bincount(part[movable]))[part[movable]]  # the small parts must be in it too
            handful = movable[np.argsort(turn)[:HANDFUL]]
            if len(lacking := self._lacking(held)):
                holders = self.random.permutation(self._holders_of(self.random.choice(lacking)))[: HANDFUL // 2]
                handful = np.union1d(holders, handful[: HANDFUL - len(holders)])
            faults = self.redeal(handful, part, held)
            idle = 0 if faults < best else idle + 1
            best = faults
            if idle == PATIENCE:
                break
        return best, part

    def _first_deal(self) -> tuple[Rows, Rows]:
        """A random deal that is near the shares, and the units that are worth moving."""
        part, held = np.full(len(self.sizes), _UNDEALT), np.zeros_like(self.wanted)
        room = self.wanted.sum(axis=1)

        def give(unit: int, number: int) -> None:
            cells = slice(*self.counts.indptr[unit : unit + 2])
            held[number, self.counts.indices[cells]] += self.counts.data[cells]
            room[number] -= self.sizes[unit]
            part[unit] = number

        for rarest in np.argsort(self.holders) if self.are_classes else ():
            for number in (0, *range(len(room) - 1, 0, -1)):  # test needs a class more than validation does
                free = self._holders_of(rarest)
                free = free[part[free] == _UNDEALT]
                if len(free) and not held[number, rarest]:
                    fitting = free[self.sizes[free] <= max(room[number], self.sizes[free].min())]
                    give(fitting[self.random.randint(len(fitting))], number)

        large = self.random.permutation(np.flatnonzero(self.sizes > LARGE_SHARE * self.sizes.sum()))
        for unit in large[np.argsort(-self.sizes[large], kind="stable")]:
            if part[unit] == _UNDEALT:
                chances = self._need(held, unit) * (room >= min(self.sizes[unit], room.max()))
                give(unit, self.random.choice(len(room), p=chances / chances.sum()))

        placed, rest = np.flatnonzero(part != _UNDEALT), np.flatnonzero((part == _UNDEALT) & (self.sizes > 0))
        if len(rest):
            rest = rest[_evenly_spread(self.stratum[rest], self.random)]
            part[rest] = cut(self.sizes[rest], room.clip(0) / room.clip(0).sum())
        spare = [self.random.permutation(rest[part[rest] == number])[:SPARE_UNITS] for number in range(len(room))]
        return part, np.concatenate([placed, *spare])

    def _need(self, held: Floats, unit: int) -> Floats:
        """The rows of this unit's stratum that each part still lacks. Any part may take it if no other can."""
        stratum = self.stratum[unit]
        return np.asarray((self.wanted[:, stratum] - held[:, stratum]).clip(1e-6))

    def redeal(self, units: Rows, part: Rows, held: Floats) -> Faults:
        """Deal these units in one of the best ways, updating `part` and `held`. Returns the faults that remain."""
        counts, numbers = self.counts[units].toarray(), np.arange(len(held))
        held -= (part[units] == numbers[:, None]) @ counts

        # A deal's faults are sums over its parts, so each part is judged once for each subset of the units.
        members, deals = _all_deals(len(units), len(held))
        by_part = [self._faults(number, held[number], counts, members) for number in range(len(held))]
        least = []
        for fault in zip(*by_part, strict=True):
            totals = np.sum([each[subsets] for each, subsets in zip(fault, deals, strict=True)], axis=0)
            deals = deals[:, totals <= totals.min() + _ROUNDING]
            least.append(round(float(totals.min()), 4))
        chosen = members[deals[:, self.random.randint(deals.shape[1])]]

        part[units] = chosen.argmax(axis=0)
        held += chosen @ counts
        return tuple(least)

    def _faults(self, number: int, held: Floats, counts: Floats, members: Floats) -> list[NDArray[Any]]:
        """A part's faults, the gravest first, if each subset of some units joined the rows that it holds."""
        rows = held.sum() + members @ counts.sum(axis=1)

        lacking = counts[:, self.are_classes & (held == 0)] > 0
        holder_bits, classes = np.unique(2 ** np.arange(len(counts)) @ lacking, return_counts=True)
        absent = ((np.arange(len(members))[:, None] & holder_bits) == 0) @ classes

        # Pearson's chi-square, with the square expanded so that no array is subsets by strata.
        scale = np.sqrt(self.wanted.sum(axis=0).clip(1))
        excess, added = (held - self.wanted[number]) / scale, counts / scale
        off_strata = excess @ excess + ((members @ (added @ added.T) + 2 * added @ excess) * members).sum(axis=1)

        return [rows == 0, absent * (number == 0), absent, (rows - self.wanted[number].sum()) ** 2, off_strata]


@cache
def _all_deals(units: int, parts: int) -> tuple[Floats, Rows]:
    """The 0/1 members of each subset of the units; and, by part and deal, the subset that the part gets."""
    members = (np.arange(2**units)[:, None] >> np.arange(units)) & 1
    deals = np.zeros((parts, 1), dtype=np.intp)
    for unit in range(units):
        deals = np.hstack([deals + (gets[:, None] << unit) for gets in np.eye(parts, dtype=np.intp)])
    return members.astype(float), deals


def _evenly_spread(strata: Rows, random: Random) -> Rows:
    """A random order along which every stratum is spread evenly."""
    shuffled = random.permutation(len(strata))
    order, sizes = shuffled[np.argsort(strata[shuffled], kind="stable")], np.bincount(strata)
    rank = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[strata[order]]
    return order[np.argsort((rank + random.uniform(size=len(order))) / sizes[strata[order]])]
