"""The abstract values that stand in for constants, containers and the script's own code, and how marks are read."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from loo_advisor.scripts.data import Data, Mark, Marks, Value
from loo_advisor.scripts.facts import Loop, Place, ScriptModel
from loo_advisor.scripts.marks import Choice, ScoreStage, Statistic, Varies

MOST_MARKS = 256
"""On one value. It is far beyond a real script, and keeps time linear on a generated one."""
MOST_CONTENTS = 512
"""How many values inside a nest of containers are looked at, for the same reason."""
LONGEST_TEXT = 4_096
"""Of a text that is built from others, likewise."""
LARGEST_NUMBER = 10**12
"""Of a constant that is calculated with, likewise."""
T = TypeVar("T")


@dataclass(eq=False)
class Const(Value):
    value: object


@dataclass(eq=False)
class Imported(Value):
    path: str

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


@dataclass(eq=False)
class Module(Value):
    """One of the project's own modules or packages. It is read when something in it is first used."""

    path: Path


@dataclass(eq=False)
class ModuleMember(Value):
    module: Module
    name: str


class Append(NamedTuple):
    item: Value
    place: Place
    loops: tuple[Loop, ...]
    branch: object


@dataclass(eq=False)
class Items(Value):
    """A list, tuple, set or generator."""

    items: list[Value]
    exact: bool = True
    """These are its items, in order. Otherwise they are samples of what it holds."""
    born: tuple[Loop, ...] = ()
    across: tuple[Loop, ...] = ()
    """It has an item for each pass of these loops."""
    passes_left: int | None = None
    """How often it can be gone through, if it is a generator of folds."""
    ranked_by: Marks | None = None
    last_append: Append | None = None
    is_shuffled: bool = False


@dataclass(eq=False)
class Entries(Value):
    """A dict: its literal keys, and (key, value) pairs for the others."""

    known: dict[object, Value]
    others: Items
    factory: Value | None = None
    """What a `defaultdict` calls for a missing key."""
    by_prefix: tuple[str, Value] | None = None
    """The value of any other key that starts with this."""


@dataclass(eq=False)
class Scope:
    parent: "Scope | None" = None
    names: dict[object, Value] = field(default_factory=dict)
    outer_names: set[str] = field(default_factory=set)
    module: Path | None = None
    """On the outermost scope: the file, if it is not the one being checked."""
    star_imports: list[Imported | Module] = field(default_factory=list)

    @property
    def outermost(self) -> "Scope":
        return self.parent.outermost if self.parent else self


@dataclass(eq=False)
class Function(Value):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    cell: int | None
    defaults: dict[str, Value]
    decorators: frozenset[str] = frozenset()
    owner: "Class | None" = None


@dataclass(eq=False)
class Class(Value):
    bases: list[Value]
    names: dict[object, Value]
    fields: list[str]
    """Its annotated attributes, which a dataclass takes as arguments."""


@dataclass(eq=False)
class Instance(Value):
    of: Class
    names: dict[object, Value] = field(default_factory=dict)
    given: tuple[Value, ...] = ()
    """The arguments that it was made with."""
    estimator: ScriptModel | None = None
    """Set if it is a library's kind of network."""
    learner: ScriptModel | None = None
    """Set once its own `fit` is called."""
    rows: Data | None = None
    """Set once it is used as a dataset."""


@dataclass(eq=False)
class Partial(Value):
    function: Value
    args: list[Value]
    kwargs: dict[str, Value] = field(default_factory=dict)


@dataclass(eq=False)
class OneOf(Value):
    """One of the script's own functions, picked by something that is not known."""

    functions: tuple[Function, ...]


@dataclass(eq=False)
class Method(Value):
    """A library's method, not yet called."""

    receiver: Value
    name: str


@dataclass(eq=False)
class Splitter(Value):
    name: str
    settings: dict[str, Value]


@dataclass(eq=False)
class ScriptScorer(Value):
    function: Value
    kwargs: dict[str, Value]


def constant(value: Value | None, kind: type[T]) -> T | None:
    return value.value if isinstance(value, Const) and type(value.value) is kind else None


def is_constant(value: Value | None, *options: object) -> bool:
    return isinstance(value, Const) and value.value in options


def is_given(value: Value | None) -> bool:
    return value is not None and not (isinstance(value, Const) and value.value is None)


def strings(value: Value | None) -> tuple[str, ...] | None:
    """The names in a literal string or a list of them."""
    items = value.items if isinstance(value, Items) and value.exact else [value]
    names = [constant(item, str) for item in items]
    return None if None in names else tuple(name for name in names if name is not None)


def union(sets: Iterable[frozenset[T]]) -> frozenset[T]:
    total: frozenset[T] = frozenset()
    for each in sets:
        if each and len(total) + len(each) <= MOST_MARKS:
            total = total | each if total else each
    return total


def marked(value: Value, marks: Iterable[Mark]) -> Value:
    """The value with further marks. A score that is picked by its own evaluation's choice is the winning score."""
    added = frozenset(marks)
    if not added or (isinstance(value, ScriptModel) and added <= value.marks):
        return value
    if isinstance(value, Items | Entries | ScriptModel) and all(isinstance(mark, Varies) for mark in added):
        value.marks = union([value.marks, added])  # a copy would miss what is later done to it in place
        return value
    changed = value.but(marks=_with_winners(union([value.marks, added]), added))
    if isinstance(changed, Data):
        changed.columns = {name: _with_winners(own, added) for name, own in changed.columns.items()}
    return changed


def _with_winners(marks: Marks, added: Marks) -> Marks:
    chosen = {mark.evaluation for mark in added if isinstance(mark, Choice)}
    if not chosen:
        return marks
    return frozenset(
        mark._replace(stage="best")
        if isinstance(mark, ScoreStage) and mark.evaluation in chosen and _is_compared(mark)
        else mark
        for mark in marks
    )


def _is_compared(outcome: ScoreStage) -> bool:
    if outcome.evaluation.picks_epoch:
        return outcome.stage != "prediction"
    return outcome.stage == ("fold" if outcome.evaluation.chooses_by_fold else "mean")


def contents(value: Value) -> Iterator[tuple[Value, tuple[Loop, ...]]]:
    """The values in a nest of containers, each with the loops that it was collected across."""
    pending: list[tuple[Value, tuple[Loop, ...], Marks]] = [(value, (), frozenset())]
    for _ in range(MOST_CONTENTS):
        if not pending:
            return
        current, across, inherited = pending.pop()
        if isinstance(current, Items):
            inside, across = current.items[:MOST_CONTENTS], (*across, *current.across)
        elif isinstance(current, Entries):
            inside = [*islice(current.known.values(), MOST_CONTENTS), current.others]
        else:
            yield marked(current, inherited), across
            continue
        inherited = union([inherited, current.marks])
        if inherited and not inside:
            yield Const(None, marks=inherited), across
        pending += [(each, across, inherited) for each in reversed(inside)]


def all_marks(*values: Value | None) -> Marks:
    sets: list[Marks] = []
    for value in values:
        if isinstance(value, Items | Entries):
            sets += [_own_marks(leaf) for leaf, _ in contents(value)]
        elif value:
            sets.append(_own_marks(value))
    return union(sets)


def _own_marks(value: Value) -> Marks:
    return union([value.marks, *value.columns.values()]) if isinstance(value, Data) and value.columns else value.marks


def only(kind: type[T], marks: Marks) -> list[T]:
    return [mark for mark in marks if isinstance(mark, kind)] if marks else []


def ratings(marks: Marks) -> frozenset[Statistic]:
    """The statistics that rate columns against the target."""
    return frozenset(mark for mark in only(Statistic, marks) if mark.is_rating)


def without(marks: Marks, *kinds: type) -> Marks:
    return frozenset(mark for mark in marks if not isinstance(mark, kinds)) if marks else marks
