"""What is known about each splitting scheme."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from loo_advisor.core.errors import AdvisorError, did_you_mean


@dataclass(frozen=True)
class Scheme:
    name: str
    title: str
    """For people; `{k}` and `{unit}` are filled in."""
    splitters: tuple[str, ...] = ()
    """The scikit-learn classes that do this; the first is the one that draws our folds."""
    default_k: int | None = None
    """None where the scheme takes no `:K`."""
    by_group: bool = False
    forward: bool = False
    stratified: bool = False
    shuffles: bool = False
    selectable: bool = True
    """False for schemes that are only met in users' code."""

    def spelled(self, k: int | None) -> str:
        """As a `--cv` value."""
        return f"{self.name}:{k}" if self.default_k else self.name


SCHEMES = {
    scheme.name: scheme
    for scheme in (
        Scheme("loo", "leave-one-out", ("LeaveOneOut",)),
        Scheme("kfold", "{k}-fold", ("KFold", "RepeatedKFold"), 5, shuffles=True),
        Scheme(
            "stratified-kfold",
            "stratified {k}-fold",
            ("StratifiedKFold", "RepeatedStratifiedKFold"),
            5,
            stratified=True,
            shuffles=True,
        ),
        Scheme("trimmed-stratified-kfold", "trimmed stratified {k}-fold", (), 5, stratified=True, shuffles=True),
        Scheme("logo", "leave one {unit} out", ("LeaveOneGroupOut",), by_group=True),
        Scheme("group-kfold", "{k} folds by {unit}", ("GroupKFold",), 5, by_group=True, shuffles=True),
        Scheme(
            "stratified-group-kfold",
            "{k} stratified folds by {unit}",
            ("StratifiedGroupKFold",),
            5,
            by_group=True,
            stratified=True,
            shuffles=True,
        ),
        Scheme("rolling", "{k} rolling origins", (), 10, forward=True),
        Scheme("group-rolling", "{k} rolling origins on unseen values of {unit}", (), 10, by_group=True, forward=True),
        Scheme("holdout", "one holdout", ("ShuffleSplit", "StratifiedShuffleSplit"), shuffles=True),
        Scheme("group-holdout", "one holdout by {unit}", ("GroupShuffleSplit",), by_group=True, shuffles=True),
        Scheme("column", "the folds in a column", ("PredefinedSplit",)),
        Scheme("leave-p-out", "leave-{k}-out", ("LeavePOut",), selectable=False),
        Scheme("leave-p-groups-out", "leave {k} groups out", ("LeavePGroupsOut",), by_group=True, selectable=False),
        Scheme("time-series-split", "TimeSeriesSplit", ("TimeSeriesSplit",), forward=True, selectable=False),
        Scheme("custom", "your splits", selectable=False),
    )
}
SCHEME_OF_SPLITTER = {splitter: scheme for scheme in SCHEMES.values() for splitter in scheme.splitters}

INNER_FOLDS = 5
GROUP_ROLLING_FOLDS = 5
HOLDOUT_FOLDS = 5
"""A holdout is the first of this many folds, so it tests a fifth of the units."""


def scheme_of_splitter(splitter: object) -> Scheme:
    """By exact class: a subclass or a namesake may split in any way."""
    kind = type(splitter)
    known = kind.__module__.startswith("sklearn.") and kind.__name__ in SCHEME_OF_SPLITTER
    return SCHEME_OF_SPLITTER[kind.__name__] if known else SCHEMES["custom"]


@dataclass(frozen=True)
class SchemeChoice:
    """A parsed `--cv` value."""

    scheme: Scheme
    k: int | None = None
    column: str | None = None


def parse_scheme(text: str) -> SchemeChoice:
    name, colon, argument = (part.strip() for part in text.partition(":"))
    selectable = [scheme.name for scheme in SCHEMES.values() if scheme.selectable]
    if name.lower() not in selectable:
        raise AdvisorError(
            f"Unknown scheme {name!r}.{did_you_mean(name, selectable)} The schemes are: {', '.join(selectable)}."
        )
    scheme = SCHEMES[name.lower()]
    if scheme.name == "column":
        if not argument:
            raise AdvisorError("Name the column that holds the folds, as in column:fold.")
        return SchemeChoice(scheme, column=argument)
    if not colon:
        return SchemeChoice(scheme, scheme.default_k)
    if scheme.default_k is None:
        raise AdvisorError(f"The scheme {scheme.name} takes no number: write {scheme.name!r}, not {text!r}.")
    fewest = 1 if scheme.forward else 2
    if not argument.isdecimal() or len(argument) > 12 or int(argument) < fewest:
        raise AdvisorError(f"{text!r} needs a whole number of {fewest} or more after the colon, as in {name}:5.")
    return SchemeChoice(scheme, int(argument))


def first_window(points: int) -> int:
    """How many time points come before the first origin."""
    return (points + 1) // 2


def most_origins(points: int, horizon: int | None) -> int:
    return (points - first_window(points)) // (horizon or 1)


def rolling_blocks(points: int, origins: int, horizon: int | None) -> Iterator[tuple[int, int]]:
    """The (start, stop) of each test block, in ranks of distinct time points. The last ends at the last point.

    With no horizon the blocks tile all that follows the first window. With one, each block is that long, and
    fewer origins than would fit are spaced evenly.
    """
    if horizon is None:
        start = first_window(points)
        return pairwise(start + (points - start) * edge // origins for edge in range(origins + 1))
    steps = most_origins(points, horizon) - 1
    stops = (points - horizon * (steps * back // max(origins - 1, 1)) for back in reversed(range(origins)))
    return ((stop - horizon, stop) for stop in stops)
