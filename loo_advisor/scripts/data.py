"""The abstract value that stands in for an array or a table."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

from loo_advisor.scripts.rows import Part, Rows

Mark = Hashable
"""Something that is known of a value and passes to whatever is computed from it. The kinds are in `marks`."""
Marks = frozenset[Mark]
Kind = Literal[
    "rows",
    "summary",  # a statistic of rows
    "number",
    "size",  # the number of rows
    "group-count",
    "shape",
    "labels",  # column names
    "positions",  # row numbers or labels
    "unique",  # a column's distinct values
    "key",  # a fold's indices, or a loop variable that may serve as such
    "mask",
    "fold-mask",  # true on one side of a fold
    "grouped",
    "window",
    "batches",  # what a data loader yields
    "carried",  # what an earlier pass of a loop left in a variable
]
_SAME_TABLE = ("path", "cut_from", "reading", "is_frame", "renamed")
Picked = tuple[int | None, int | None] | int | Literal["numbers"]


class Length(NamedTuple):
    """A number, or a multiple of one that is not known."""

    times: float
    unit: object = None


class Position(NamedTuple):
    """A number that grows by `stride` with each pass of a loop, and lies `offset` from the loop's counter."""

    stride: float
    offset: float | None
    unit: object = None
    """What both are multiples of, as in a `Length`."""


class Header(NamedTuple):
    """The names of all a table's columns, but for some that are spelled out."""

    sources: frozenset[object]
    left_out: tuple[str, ...]
    state: object
    """What the script had done to those columns by then. After any more, the names may no longer be all."""

    def without(self, names: tuple[str, ...] | None) -> "Header | None":
        return None if names is None else self._replace(left_out=(*self.left_out, *names))


class TableView(NamedTuple):
    """Which of a file's columns a value holds. With no path, it is a table that cannot be traced to a file."""

    path: str | None = None
    reading: tuple[tuple[str, object], ...] = ()
    kept: tuple[str, ...] | None = None
    dropped: tuple[str, ...] = ()
    """What the inspection of the file leaves out. It starts anew where the inputs are lost track of."""
    inputs_known: bool = True
    in_file_order: bool = True
    has_all_rows: bool = True
    has_copies: bool = True
    """False once repeated rows are dropped, or may differ in a column that is added to some of the file's."""
    cut_from: str | None = None
    """The file, where it has no path because its rows were taken from the file's in one step."""
    widened: bool = False
    """It has more columns than the file, such as one for each category."""
    recoded: bool = False
    is_frame: bool = True
    """Plain indexing picks its columns. For an array or a single column, it picks rows."""
    all_columns: bool = False
    """It has every column that was read, but for those that `kept` and `removed` leave out."""
    removed: tuple[str, ...] = ()
    """The names that the script has dropped. Unlike `dropped`, they stay gone after a join, or once it is saved."""
    picked: Picked | None = None
    """The last thing done to its columns, if that was to take a slice of them, one position, or the numeric ones."""
    renamed: tuple[tuple[str, str | int], ...] | None = ()
    """The script's own names, each with the file's name or position for that column. None if they are not known."""

    @property
    def untraced(self) -> "TableView":
        return TableView(is_frame=self.is_frame, inputs_known=self.inputs_known)

    def or_else(self, other: "TableView | None") -> "TableView":
        """What holds of both. A column that one drops counts as dropped, as after `if "id" in table.columns`."""
        if other is None or any(getattr(self, key) != getattr(other, key) for key in _SAME_TABLE):
            return self.untraced
        has_same_columns = (self.kept, self.picked) == (other.kept, other.picked)
        return self._replace(
            kept=self.kept if has_same_columns else None,
            picked=self.picked if has_same_columns else None,
            inputs_known=has_same_columns and self.inputs_known and other.inputs_known,
            dropped=tuple(dict.fromkeys((*self.dropped, *other.dropped))),
            removed=tuple(dict.fromkeys((*self.removed, *other.removed))),
            in_file_order=self.in_file_order and other.in_file_order,
            has_all_rows=self.has_all_rows and other.has_all_rows,
            has_copies=self.has_copies and other.has_copies,
            all_columns=self.all_columns and other.all_columns,
            widened=self.widened or other.widened,
            recoded=self.recoded or other.recoded,
        )


@dataclass(eq=False, kw_only=True)
class Value:
    marks: Marks = frozenset()

    def but(self, **changes: Any) -> Self:
        changed = object.__new__(type(self))
        changed.__dict__ = self.__dict__ | changes
        return changed


@dataclass(eq=False)
class Data(Value):
    """An array or a table, and also anything about which nothing is known."""

    kind: Kind = "rows"
    sources: frozenset[object] = field(default_factory=lambda: frozenset([object()]))
    parts: frozenset[Part] = frozenset()
    column: str | None = None
    variable: object = field(default_factory=object)
    """Which column or array it holds values of, whatever the rows: a column's name, or else a token."""
    reads: frozenset[str] | None = None
    """The columns whose values in the same row it is computed from, if those are known."""
    grouped_by: object = None
    repeated: str | None = None
    """Of groups: the column of people, if they are also grouped by trial, visit or the like."""
    labels: "Data | None" = None
    """The target, where a dataset holds it beside the inputs."""
    shuffled: Rows | None = None
    """The rows among which its own were shuffled."""
    position: Position | None = None
    length: Length | None = None
    template: str | None = None
    """Of a text that is partly known, with `*` for the rest."""
    columns: dict[str, Marks] = field(default_factory=dict)
    """The marks of single columns, beyond those of the whole. Replaced, never changed in place."""
    table: TableView | None = None
    header: Header | None = None
    """Of column names, or of a mask over them."""
    ranked_by: Marks | None = None
    """If it is sorted, the marks of what it is sorted by."""
    estimator: Value | None = None
    """The model that an unknown object turns out to be, once it is fitted."""
    offset: int | None = None
    """How far a key lies from its loop variable: 1 for `t + 1`. Of rows that keys selected, the offset of the last
    if they are training rows, and of the first if they are test rows."""
    lists_files: bool = False
    has_new_axis: bool = False
    """Its first axis is not one of rows, as in `picture[None]`."""
    divisor: int | None = None
    """It is the number of rows divided by this."""

    @property
    def rows(self) -> Rows:
        return Rows(self.sources, self.parts)

    @property
    def has_rows(self) -> bool:
        return self.kind not in ("summary", "number", "size", "group-count", "shape", "labels", "carried")
