"""Finds the column that a user means by a name."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from typing import Literal
from unicodedata import normalize

from loo_advisor.core.errors import AdvisorError, did_you_mean
from loo_advisor.core.options import Options
from loo_advisor.core.words import listed


def resolve_column(name: str, columns: Iterable[str]) -> str:
    """The column of exactly this name, or else the one that differs from it only in case and spaces."""
    return _Columns(columns).resolve(name)


def resolve_columns(names: Iterable[str], columns: Iterable[str], *, unswept: Collection[str | None] = ()) -> list[str]:
    """The columns named, in order and once each.

    An entry that is no column's name is a comma-separated list of names, or of patterns with * and ?. A pattern
    passes over the `unswept` columns, such as the target.
    """
    known = _Columns(columns)
    entries = ([name] if known.matches(name) else _split(name) for name in names)
    return list(dict.fromkeys(column for entry in entries for name in entry for column in known.expand(name, unswept)))


def is_named(column: str, names: Iterable[str]) -> bool:
    """Whether `resolve_columns` could take one of `names` for this column."""
    return any(_fits(column, part) for name in names for part in [name, *_split(name)])


def role_of(column: str, options: Options) -> Literal["target", "time", "group", "other"]:
    """The role that the options give this column."""
    if options.target and is_named(column, [options.target]):
        return "target"
    if is_named(column, options.time):
        return "time"
    return "group" if is_named(column, options.group) else "other"


def _fits(column: str, pattern: str) -> bool:
    return fnmatchcase(_loose(column), _loose(pattern).replace("[", "[[]"))


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _loose(name: str) -> str:
    words = name.replace("\\n", " ").split()  # as a header of two lines is printed
    return normalize("NFC", " ".join(words)).casefold()


def _without_accents(name: str) -> bytes:
    """What is the same in every code page."""
    return normalize("NFC", name).encode("ascii", "ignore").lower()


class _Columns:
    def __init__(self, columns: Iterable[str]) -> None:
        self._spellings: dict[str, list[str]] = {}
        self._names = list(columns)
        for column in self._names:
            self._spellings.setdefault(_loose(column), []).append(column)

    def matches(self, name: str) -> Collection[str]:
        spellings = self._spellings.get(_loose(name), [])
        return [name] if name in spellings else spellings

    def expand(self, name: str, unswept: Collection[str | None]) -> list[str]:
        if self.matches(name) or not {"*", "?"} & set(name):
            return [self.resolve(name)]
        if columns := [column for column in self._names if column not in unswept and _fits(column, name)]:
            return columns
        raise AdvisorError(f"No column matches {name!r}. The columns are: {listed(self._names, most=12)}.")

    def resolve(self, name: str) -> str:
        match list(self.matches(name)):
            case [column]:
                return column
            case []:
                hint = did_you_mean(name, self._names) or f" The columns are: {listed(self._names, most=12)}."
                if _without_accents(name) in map(_without_accents, self._names):
                    hint += " If a file's accents were misread, give its --encoding."
                raise AdvisorError(f"There is no column {name!r}.{hint}")
            case several:
                raise AdvisorError(f"{name!r} could mean {' or '.join(map(repr, several))}. Spell it exactly.")
