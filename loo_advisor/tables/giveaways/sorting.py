"""Probes that sort the rows by one column, and see whether neighbours then agree in another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from loo_advisor.core.target_facts import TargetFormula
from loo_advisor.core.words import joined, listed
from loo_advisor.tables.codes import Codes, Floats, encode, levels, one_row_each, pair, sizes
from loo_advisor.tables.giveaways.relations import least_squares

MOST_LEVELS = 30
ROWS_PER_LEVEL = 10
SURPRISE = 16.0
"""Minus the log of the chance that an unrelated input sorts the rows so well. It allows for some 50 inputs."""
VERY_CLOSE = 0.025
"""Disagreements between neighbours, as a share of those by chance. Real measurements seldom get under 5%."""
CLOSE_WHEN_EMPTY = 0.2
"""The same for whether a cell is empty, which is no measurement: such a column is filled in after the outcome."""
NEARLY_ALL = 0.95
SMALLEST_SIDE = 0.25
"""Where an input tells only some classes from the rest, each side needs this share of the rows."""
WIDEST_CUT = 8
"""A cut that someone chose falls in a gap like those around it. Natural kinds can lie many such gaps apart."""
ABRUPT_RUN = 25
"""Values of one class on each side of a cut."""
MOST_EXCEPTIONS = 0.1
FEWEST_CUT_ROWS = 50
"""In fewer rows, a strong effect can leave a gap that is as narrow as a cut."""
FEWEST_NESTED_ROWS = 200
"""In fewer rows, a real trait can be the same in every member of each class."""
ROWS_PER_BAND = 20
"""With fewer, the replicates of strong treatments can just fail to overlap."""
WIDEST_BAND = 0.9
"""Bands that leave a larger share of the rows together, as a shop's days of closure do, tell little of the target."""
PARTIAL_COPY = 0.6
"""Two measurements with 50 or more values do not agree to the last digit in this share of the rows."""
MOST_SUSPECTS = 2
FEWEST_RISES = 50
MOST_TERMS = 8


@dataclass(frozen=True)
class _Sorted:
    """Classes in the order of a key. The rows must come in random order, which then breaks the ties."""

    keys: Floats
    classes: Codes

    @classmethod
    def by(cls, keys: Floats, classes: Codes) -> "_Sorted":
        order = np.argsort(keys, kind="stable")[: np.count_nonzero(~np.isnan(keys))]
        return cls(keys[order], encode(classes[order]))

    def changes(self, *, tied: bool) -> Codes:
        """Where the class changes between equal keys, or between different ones."""
        return np.flatnonzero((np.diff(self.classes) != 0) & ((np.diff(self.keys) == 0) == tied))

    def is_close(self, errors: int, most: float, *, levels: int = 0, cuts: int = 0) -> bool:
        """Whether the errors are few, and beyond chance for a rule that chose a class for each level, or its cuts."""
        shares = sizes(self.classes) / len(self.classes)
        surprise = -(len(self.classes) - levels) * (shares @ np.log(shares)) - cuts * np.log(len(self.classes))
        return bool(surprise >= SURPRISE and errors <= most * len(self.classes) * (1 - shares @ shares))


def _by_levels(keys: Floats, classes: Codes, most: float = VERY_CLOSE) -> bool | None:
    """True if each of a few values always goes with one class, False if very nearly, and otherwise None."""
    rows = _Sorted.by(keys, classes)
    count, errors = len(np.unique(rows.keys)), len(rows.changes(tied=True))
    are_few = count <= MOST_LEVELS and (count == levels(classes) or len(rows.keys) >= ROWS_PER_LEVEL * count)
    are_enough = 2 * len(rows.keys) >= len(keys)
    return not errors if are_few and are_enough and rows.is_close(errors, most, levels=count) else None


def _is_filled_by_class(empty: NDArray[np.bool_], classes: Codes) -> bool:
    """Whether the cells are nearly all empty in some classes and nearly all filled in the others."""
    sides = encode((2 * np.bincount(classes, empty) > sizes(classes))[classes])
    if levels(sides) < 2 or (levels(classes) > 2 and sizes(sides).min() < SMALLEST_SIDE * len(sides)):
        return False
    rows = _Sorted.by(empty.astype(float), sides)
    return rows.is_close(len(rows.changes(tied=True)), CLOSE_WHEN_EMPTY, levels=levels(classes))


def _is_zero_by_class(values: Floats, classes: Codes) -> bool:
    """Whether an amount is 0 in one of two classes and seldom in the other, as the spending of refused customers is."""
    if levels(classes) != 2:
        return False
    zeros = np.bincount(classes, values == 0) / sizes(classes)
    is_amount = zeros.max() >= NEARLY_ALL and levels(encode(values)) > MOST_LEVELS
    return bool(is_amount) and _is_filled_by_class(values == 0, classes)


def _are_finer_classes(labels: Floats, classes: Codes) -> bool:
    """Whether each of many labels always goes with one class. That is no proof, as an entity's label does so too."""
    rows = _Sorted.by(labels, classes)
    count = len(np.unique(rows.keys))
    are_enough = 2 * len(rows.keys) >= max(len(labels), ROWS_PER_LEVEL * count)
    return are_enough and rows.is_close(len(rows.changes(tied=True)), 0, levels=count)


def _by_cuts(keys: Floats, classes: Codes) -> bool | None:
    """True if the classes are intervals of the key that meet, False if they are apart or nearly so, else None."""
    rows = _Sorted.by(keys, classes)
    values, cuts, most_cuts = np.unique(rows.keys), rows.changes(tied=False), 2 * (levels(rows.classes) - 1)
    errors = len(rows.changes(tied=True)) + max(len(cuts) - most_cuts, 0)
    # An attribute of a few subjects also keeps each subject's rows together, but not the classes.
    values_per_cut = 2 if len(cuts) <= most_cuts else 10
    if 2 * len(rows.keys) < len(keys) or not 0 < values_per_cut * len(cuts) < len(values):
        return None
    if rows.is_close(errors, VERY_CLOSE, cuts=len(cuts)):
        places = np.searchsorted(values, rows.keys[cuts])
        return not errors and bool(np.median([_width(values, place) for place in places]) <= WIDEST_CUT)
    # A measurement errs most where the classes meet. A rule with exceptions is abrupt there.
    places = np.flatnonzero(np.diff(rows.classes[np.searchsorted(rows.keys, values)]))
    runs = np.diff(places, prepend=-1, append=len(values) - 1)
    abrupt = places[np.minimum(runs[:-1], runs[1:]) >= ABRUPT_RUN]
    is_rule = 0 < len(abrupt) <= most_cuts and all(_width(values, place) <= WIDEST_CUT for place in abrupt)
    return False if is_rule and rows.is_close(errors, MOST_EXCEPTIONS, cuts=len(abrupt)) else None


def _width(values: Floats, place: int) -> float:
    """The gap after this place in the sorted values, relative to the gaps around it."""
    gaps = np.diff(values)
    return float(gaps[place] / np.r_[gaps[max(place - 10, 0) : place], gaps[place + 1 : place + 11]].mean())


def _formula(columns: Sequence[str], phrase: str, exact: bool) -> TargetFormula:
    return TargetFormula(columns=tuple(columns), formula=phrase if exact else f"all but {phrase}", exact=exact)


def of_classes(numbers: Mapping[str, Floats], texts: Mapping[str, Floats], classes: Codes) -> Iterator[TargetFormula]:
    """The inputs that tell the class: by their values, by being empty, or by cuts in them. `texts` are coded."""
    cut, filled_later = {}, []
    for name, values in {**numbers, **texts}.items():
        empty = np.isnan(values)
        if (exact := _by_levels(values, classes)) is not None:
            yield _formula([name], f"a recoding of {name}", exact)
        elif empty.any() and _by_levels(empty.astype(float), classes):
            yield _formula([name], f"fixed by whether {name} is empty", exact=True)
        elif empty.any() and _is_filled_by_class(empty, classes):
            filled_later.append(name)
        elif name in numbers and _is_zero_by_class(values, classes):
            yield TargetFormula(columns=(name,), formula=f"largely told by whether {name} is 0", exact=False)
        elif name in texts and _are_finer_classes(values, classes):
            yield TargetFormula(columns=(name,), formula=f"the same for all rows with one {name}", exact=False)
        elif name in numbers and (exact := _by_cuts(values, classes)) is not None:
            cut[name] = exact and len(classes) >= FEWEST_CUT_ROWS
    if filled_later:
        phrase = f"largely told by the empty cells of {listed(filled_later)}"
        yield TargetFormula(columns=tuple(filled_later), formula=phrase, exact=False)
    # Among many measurements of few rows, or where several come close, the classes are simply easy to tell apart.
    if len(classes) >= 2 * len(numbers):
        for name, exact in cut.items():
            if exact or len(cut) <= MOST_SUSPECTS:
                yield _formula([name], f"fixed by the range in which {name} lies", exact)


def of_many_classes(inputs: Mapping[str, Floats], classes: Codes) -> Iterator[TargetFormula]:
    """The inputs that are the classes under other names. With many classes, nothing subtler can be told."""
    for name, values in inputs.items():
        if np.array_equal(encode(values), classes) and len(classes) >= ROWS_PER_LEVEL / 2 * levels(classes):
            yield _formula([name], f"a recoding of {name}", exact=True)


def of_flags(inputs: Mapping[str, Floats], classes: Codes) -> Iterator[TargetFormula]:
    """Rare flags that each imply one class, and that together tell the classes apart."""
    flags = {}
    for name, values in inputs.items():
        codes = encode(values)
        if levels(codes) == 2 and (raised := codes == sizes(codes).argmin()).sum() >= ROWS_PER_LEVEL / 2:
            counts = np.bincount(classes[raised])
            if counts.max() >= (1 - VERY_CLOSE) * counts.sum():
                flags[name] = raised * (counts.argmax() + 1.0)
    if not 1 < len(flags) <= MOST_TERMS:
        return
    # Flags that never mislead are a rule, as an abrupt cut is, even if some rows of their class have none.
    if (exact := _by_levels(np.max([*flags.values()], axis=0), classes, MOST_EXCEPTIONS)) is not None:
        yield _formula([*flags], f"fixed by which of {joined([*flags])} is set", exact)


def of_parts(inputs: Mapping[str, Floats], classes: Codes) -> Iterator[TargetFormula]:
    """Inputs that each follow from the class and spell it, as the factors of a treatment do, or much of it."""
    typical = one_row_each(classes)[classes]
    parts = {name: encode(values) for name, values in inputs.items() if (values == values[typical]).all()}
    parts = {name: codes for name, codes in parts.items() if levels(codes) > 1}
    if len(parts) > 1 and _by_levels(reduce(pair, parts.values()).astype(float), classes):
        yield _formula([*parts], f"fixed by the combination of {listed([*parts])}", exact=True)
    elif levels(classes) > 2 and len(classes) >= FEWEST_NESTED_ROWS:
        coarser = [name for name, codes in parts.items() if sizes(codes).max() <= (1 - SMALLEST_SIDE) * len(codes)]
        if coarser:
            phrase = f"nested without exception in {listed(coarser)}"
            yield TargetFormula(columns=tuple(coarser), formula=phrase, exact=False)


def of_sums(numbers: Mapping[str, Floats], classes: Codes) -> Iterator[TargetFormula]:
    """Classes that are cut from a plain sum or difference, of the inputs that weigh most in a linear fit."""
    names = [name for name, values in numbers.items() if not np.isnan(values).any()][: len(classes) // ROWS_PER_LEVEL]
    if len(names) < 2 or len(classes) < max(FEWEST_CUT_ROWS, 2 * len(numbers)):
        return
    inputs = np.array([numbers[name] for name in names])
    centred = inputs - inputs.mean(axis=1, keepdims=True)
    members = (classes[:, None] == np.arange(levels(classes))).astype(float)
    each = least_squares(centred, members)
    slopes = each[:, (each * (centred @ members)).sum(axis=0).argmax()]
    # Inputs that nearly repeat each other get large slopes that cancel, so each counts for what it alone adds.
    inflation = np.linalg.pinv(np.nan_to_num(np.corrcoef(centred)), hermitian=True).diagonal().clip(min=1)
    heaviest = np.argsort(-np.abs(slopes) * centred.std(axis=1) / np.sqrt(inflation))[:MOST_TERMS]
    totals = np.cumsum(np.sign(slopes[heaviest, None]) * inputs[heaviest], axis=0).round(9)
    for terms in range(2, len(heaviest) + 1):
        if _by_cuts(totals[terms - 1], classes):
            columns = [names[place] for place in sorted(heaviest[:terms])]
            yield _formula(columns, f"fixed by a sum or difference of {joined(columns)}", exact=True)
            return


def of_amounts(numbers: Mapping[str, Floats], texts: Mapping[str, Floats], y: Floats) -> Iterator[TargetFormula]:
    """The inputs that are bands of the target, that often equal it, or that put it in order as a rank does.

    They were made from the target, but they do not give its value, so they are only suspects.
    """
    for name, values in {**numbers, **texts}.items():
        codes = encode(values)
        known = codes >= 0
        if 2 * known.sum() < len(y):
            continue
        if levels(codes) <= MOST_LEVELS:
            are_enough = known.sum() >= max(FEWEST_CUT_ROWS, ROWS_PER_BAND * levels(codes))
            if are_enough and sizes(codes).max() <= WIDEST_BAND * known.sum() and _by_cuts(y[known], codes[known]):
                yield TargetFormula(columns=(name,), formula=f"cut into bands by {name}", exact=False)
        elif name in numbers and (share := _share_copied(values, y)) >= PARTIAL_COPY:
            yield TargetFormula(columns=(name,), formula=f"equal to {name} in {share:.0%} of the rows", exact=False)
        elif name in numbers:
            rows = one_row_each(codes)
            steps = np.sign(np.diff(y[rows[np.argsort(values[rows])]]))
            moves = np.count_nonzero(steps)
            if moves >= FEWEST_RISES and abs(steps.sum()) >= (1 - 2 * VERY_CLOSE) * moves:
                yield TargetFormula(columns=(name,), formula=f"ranked by {name}", exact=False)


def _share_copied(values: Floats, y: Floats) -> float:
    """The share of the rows in which the input equals the target, leaving aside a usual value such as 0."""
    codes = encode(y)
    is_rare = sizes(codes)[codes] <= len(y) / ROWS_PER_LEVEL
    is_copied = (values == y) & is_rare
    return float(is_copied.mean()) if levels(encode(y[is_copied])) >= FEWEST_RISES else 0
