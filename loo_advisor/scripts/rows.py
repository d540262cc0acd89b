"""Which rows a value holds.

They are described by the *parts* that they lie in, such as "the training side of this split". More parts mean fewer
rows, so rows with parts A include rows with parts B when A is a subset of B.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Argument:
    """The source of rows that an unknown caller passes in. That caller may hold a test set."""


class Blank:
    """The source of a table that was made empty. The first column that is stored gives it its rows."""


class Part(NamedTuple):
    of: object
    """A `ScriptSplit`, or whatever else selected the rows."""
    side: Literal["train", "test", "some", "named"]
    """`named` is a piece picked by a name or key, which may be a column or a set of rows."""


@dataclass(eq=False)
class Unfollowed:
    """The rows that an unknown function, or a look-up by name, returned when it was given these parts."""

    given: frozenset[Part]
    function: str | None = None


class Collected(NamedTuple):
    """The rows that a plain loop has gathered. It may have skipped some."""

    split: object


class Rows(NamedTuple):
    sources: frozenset[object]
    parts: frozenset[Part]

    def include(self, other: "Rows") -> bool:
        return self.parts <= other.parts and not self.sources.isdisjoint(other.sources)

    def are_apart_from(self, other: "Rows") -> bool:
        """Whether they come from other files, lie on opposite sides of a split, or were selected in two ways."""
        if self.sources - other.sources and other.sources - self.sources:
            return True
        own, others = self.parts - other.parts, other.parts - self.parts
        splits = [{part.of for part in parts if part.side in ("train", "test")} for parts in (own, others)]
        return bool(splits[0] & splits[1]) or (len(own) > len(splits[0]) and len(others) > len(splits[1]))

    @property
    def whole(self) -> "Rows":
        """The rows without the pieces that were picked by name, such as the inputs of a batch."""
        return self._replace(parts=frozenset(part for part in self.parts if part.side != "named"))

    @property
    def are_arguments(self) -> bool:
        return any(isinstance(source, Argument) for source in self.sources)
