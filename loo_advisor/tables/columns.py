"""Finds the column that a user means by a name."""

from collections.abc import Collection, Iterable
from unicodedata import normalize

from loo_advisor.core.errors import AdvisorError, did_you_mean
from loo_advisor.core.words import listed


def resolve_column(name: str, columns: Iterable[str]) -> str:
    """The column of exactly this name, or else the one that differs from it only in case and spaces."""
    return _Columns(columns).resolve(name)


def resolve_columns(names: Iterable[str], columns: Iterable[str]) -> list[str]:
    """The columns named, in order and once each. An entry that is no column's name is a comma-separated list."""
    known = _Columns(columns)
    entries = ([name] if known.matches(name) else _split(name) for name in names)
    return list(dict.fromkeys(known.resolve(name) for entry in entries for name in entry))


def is_named(column: str, names: Iterable[str]) -> bool:
    """Whether `resolve_columns` could take one of `names` for this column."""
    return any(_loose(column) in map(_loose, [name, *_split(name)]) for name in names)


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _loose(name: str) -> str:
    return normalize("NFC", " ".join(name.split())).casefold()


class _Columns:
    def __init__(self, columns: Iterable[str]) -> None:
        self._spellings: dict[str, list[str]] = {}
        for column in columns:
            self._spellings.setdefault(_loose(column), []).append(column)

    def matches(self, name: str) -> Collection[str]:
        spellings = self._spellings.get(_loose(name), [])
        return [name] if name in spellings else spellings

    def resolve(self, name: str) -> str:
        match list(self.matches(name)):
            case [column]:
                return column
            case []:
                columns = [column for spellings in self._spellings.values() for column in spellings]
                hint = did_you_mean(name, columns) or f" The columns are: {listed(columns, most=12)}."
                raise AdvisorError(f"There is no column {name!r}.{hint}")
            case several:
                raise AdvisorError(f"{name!r} could mean {' or '.join(map(repr, several))}. Spell it exactly.")
