"""Which rows a value holds.

They are described by the *parts* that they lie in, such as "the training side of this split". More parts mean fewer
rows, so rows with parts A include rows with parts B when A is a subset of B.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple


class Argument:
    """The source of rows that an unknown caller passes in. That caller may hold a test set."""


class Blank:
    """The source of a table that was made empty. The first column that is stored gives it its rows."""


@dataclass(eq=False)
class FileRead:
    """The source of a file's rows."""

    path: str
    selection: object
    """The sheet, or whatever else picks some of the file's rows."""
    script: Path
    resolved: str
    """The path from the folder that the script started in."""


class Sampled:
    """Selects rows at random, whichever were taken before."""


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


class Item(NamedTuple):
    """The rows at a typed position. The depth tells `a[0][0]` from `a[0]`."""

    position: object
    depth: int


class Piece(NamedTuple):
    """What a name or key picks from something that is not known to be a table."""

    name: object
    depth: int


class Collected(NamedTuple):
    """The rows that a plain loop has gathered. It may have skipped some."""

    split: object


@dataclass(eq=False)
class Stacked:
    """The rows of these blocks, end to end."""

    blocks: tuple["Rows", ...]
    shared: frozenset[Part]


class Rows(NamedTuple):
    sources: frozenset[object]
    parts: frozenset[Part]

    def include(self, other: "Rows") -> bool:
        return self._span(other) or self.stack(other)

    def _span(self, other: "Rows") -> bool:
        are_untraced = not (self.sources or other.sources)  # such as lists of numbers that loops have worked out
        return self.parts <= other.parts and (are_untraced or not self.sources.isdisjoint(other.sources))

    def stack(self, other: "Rows") -> bool:
        """Whether the others are one of the blocks that these were stacked from, or a split's side of it."""
        matches = [
            block._span(other) and all(side in ("train", "test") for _, side in other.parts - block.parts)
            for block in self.blocks
        ]
        return matches.count(True) == 1  # if several match, the blocks were not told apart

    @property
    def blocks(self) -> tuple["Rows", ...]:
        """What they were stacked from, if none has been left out since."""
        stacks = (of for of, _ in self.parts if isinstance(of, Stacked))
        return next((each.blocks for each in stacks if len(self.parts - each.shared) == 1), ())

    def are_apart_from(self, other: "Rows") -> bool:
        """Whether they come from other files, lie on opposite sides of a split, or were selected in two ways."""
        if self.stack(other) or other.stack(self):
            return False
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
