"""The state of one pass over a file, which the interpreter and the library models share."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from loo_advisor.core.code import StepKind
from loo_advisor.scripts.data import Data, Marks, Value
from loo_advisor.scripts.facts import Loop, Place, ScriptEvaluation, ScriptModel, ScriptSplit
from loo_advisor.scripts.marks import GroupBy, Learned, Varies
from loo_advisor.scripts.rows import FileRead, Rows
from loo_advisor.scripts.values import MOST_CONTENTS, Entries, Items, all_marks, union

Names = dict[object, Value]
Journal = dict[tuple[int, object], tuple[Names, Value | None]]
"""What a branch overwrote: for each (identity of a mapping, key), the mapping and its earlier value."""


class Context(ABC):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.cell: int | None = None
        self.line = 1
        self.loops: tuple[Loop, ...] = ()
        self.evaluations: dict[object, ScriptEvaluation] = {}
        self.control: Marks = frozenset()
        """The marks of the conditions that the current statement runs under."""
        self.condition: Data | None = None
        """The innermost of those conditions that tests a value of some rows."""
        self.journal: Journal | None = None
        self.module: Path | None = None
        """The file that is being followed, if it is not `path`."""
        self.caller: Place | None = None
        self.saved: dict[str, Value] = {}
        """What the script has written, by the file's name."""
        self.script = path
        """The file that is being run from the top: this one, or one that saves what this one loads."""
        self.reads: dict[str, list[FileRead]] = defaultdict(list)
        """By the file's name."""
        self.folder = "."
        """The working folder, with `*` for what is not known."""
        self.groupings: list[GroupBy] = []
        self.routes_metadata = False
        self.import_paths: tuple[str, ...] = ()

    @abstractmethod
    def call(self, function: Value, args: list[Value], kwargs: dict[str, Value]) -> Value:
        """Call any value: the script's own functions are followed."""

    @abstractmethod
    def method_of(self, owner: Value, name: str) -> Value: ...

    @abstractmethod
    def saved_elsewhere(self, name: str) -> Value | None:
        """What another script of the project writes to the file with this name."""

    @property
    def place(self) -> Place:
        return Place(self.cell, self.line, self.module, self.caller)

    def learned(self, name: str, kind: StepKind, rows: Rows, variable: object = None) -> Learned:
        return Learned(name, kind, rows, self.place, self.loops, variable)

    @property
    def varying(self) -> Marks:
        """The marks of a value that may be different each time that it is computed."""
        return frozenset(map(Varies, self.loops))

    def is_in_fold(self, split: ScriptSplit) -> bool:
        return any(split in loop.splits for loop in self.loops)

    def bare_evaluation(self, split: ScriptSplit, tested: Rows) -> ScriptEvaluation:
        """The evaluation on this split of a model that cannot be seen."""
        fresh = ScriptEvaluation(split, ScriptModel(), None, tested, split.place, by_hand=True, is_bare=True)
        evaluation = self.evaluations.setdefault(split, fresh)
        evaluation.tested = tested
        return evaluation

    def presumed_evaluation(self, split: ScriptSplit) -> ScriptEvaluation:
        """The evaluation of a model that cannot be seen, fitted on the training side of `train_test_split`."""
        fit = split.presumed_fit
        sources, parts = fit.inputs.rows
        evaluation = self.bare_evaluation(split, Rows(sources, parts - {split.train} | {split.test}))
        evaluation.fit = fit
        return evaluation

    @contextmanager
    def inside(self, *loops: Loop) -> Iterator[None]:
        outer = self.loops
        self.loops = (*outer, *loops)
        try:
            yield
        finally:
            self.loops = outer

    def write(self, names: Names, key: object, value: Value) -> None:
        if self.journal is not None:
            self.journal.setdefault((id(names), key), (names, names.get(key)))
        names[key] = value

    def new_list(self, items: list[Value], exact: bool = True) -> Items:
        return Items(items, exact, self.loops)

    def new_dict(self, known: Names) -> Entries:
        return Entries(known, self.new_list([]))

    def loops_since(self, container: Items) -> list[Loop]:
        """The running loops that began after the list was made, and so may fill it."""
        return [loop for loop in self.loops if loop not in container.born]

    def add(self, container: Items, item: Value) -> None:
        across = tuple(loop for loop in self.loops_since(container) if loop not in container.across)
        container.across += across
        if container.across or len(container.items) >= MOST_CONTENTS:
            container.exact = False
        if len(container.items) < MOST_CONTENTS:
            container.items.append(item)
        else:
            container.marks = union([container.marks, all_marks(item)])


@dataclass
class Call:
    """A call into a library."""

    context: Context
    name: str
    args: list[Value]
    kwargs: dict[str, Value]
    package: str = ""

    def arg(self, position: int | None, *keywords: str) -> Value | None:
        if position is not None and position < len(self.args):
            return self.args[position]
        return next((self.kwargs[keyword] for keyword in keywords if keyword in self.kwargs), None)

    @property
    def values(self) -> list[Value]:
        return [*self.args, *self.kwargs.values()]

    @property
    def marks(self) -> Marks:
        return all_marks(*self.values)
