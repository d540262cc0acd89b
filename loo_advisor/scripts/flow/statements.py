"""Executing statements. A branch that cannot be decided is followed both ways, and a loop once for a typical pass."""

import ast
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from loo_advisor.scripts.combine import as_data, either
from loo_advisor.scripts.context import Journal
from loo_advisor.scripts.data import Data, Marks, Value
from loo_advisor.scripts.facts import Loop, ScriptModel
from loo_advisor.scripts.flow.expressions import Expressions, truth_of, with_rows_first
from loo_advisor.scripts.flow.syntax import (
    Changes,
    after_the_first_time,
    changes_in,
    exits,
    initialises,
    is_bound,
    keeps_the_best,
    reads_its_variable,
    skips_the_pass,
    stops_at_a_bound,
    subject_folders,
    subject_of,
    takes_batches,
    with_condition_written_out,
)
from loo_advisor.scripts.marks import Choice, Learned, ScoreStage, Statistic, Thresholds, Varies
from loo_advisor.scripts.operations import (
    choices,
    containers,
    indexing,
    iteration,
    labels,
    masks,
    scores,
    splitting,
    storing,
)
from loo_advisor.scripts.operations.iteration import Pass
from loo_advisor.scripts.operations.series import indexed_by_time, names_time, note_subject, stepping
from loo_advisor.scripts.rows import Rows
from loo_advisor.scripts.values import (
    Class,
    Const,
    Entries,
    Imported,
    Instance,
    Items,
    Method,
    Module,
    ModuleMember,
    all_marks,
    constant,
    marked,
    union,
    without,
)


@dataclass
class Frame:
    """One call of a function."""

    yielded: Items | None = None
    is_generator: bool = False
    returned: list[Value] = field(default_factory=list)


class Statements(Expressions):
    def __init__(self, path: Path, step_limit: int) -> None:
        super().__init__(path, step_limit)
        self.frame = Frame()
        self.names_of_rows: dict[Rows, list[str]] = defaultdict(list)
        self._changes: dict[ast.AST, Changes] = {}

    @abstractmethod
    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> Value: ...

    @abstractmethod
    def imported(self, name: str, level: int = 0) -> Imported | Module: ...

    @property
    def is_over_allowance(self) -> bool:
        return self.steps > self.step_limit

    def run(self, body: Sequence[ast.stmt]) -> bool:
        """Execute statements, and tell whether control can run past the last of them."""
        outer, goes_on = self.control, True
        for position, node in enumerate(body, 1):
            self.line = node.lineno
            self.descend()
            if isinstance(node, ast.If):
                branch = with_condition_written_out(node, body, position - 1)
                goes_on = self._if(branch, body[position:] if skips_the_pass(node) else None)
            else:
                goes_on = self._execute(node) is not False
            self.depth -= 1
            if not goes_on:
                break
        self.control = outer
        return goes_on

    def _execute(self, node: ast.stmt) -> bool | None:
        match node:
            case ast.Expr():
                self.evaluate(node.value)
                return not exits(node)
            case ast.Assign(
                [ast.Name(name) as total], ast.BinOp(ast.Name(same), ast.Add(), ast.Constant(1) as one)
            ) if name == same:
                self._augment(ast.AugAssign(total, ast.Add(), one))
            case ast.Assign():
                value = self.evaluate(node.value)
                for target in node.targets:
                    self.assign(target, value)
            case ast.AnnAssign(value=ast.expr() as assigned):
                self.assign(node.target, self.evaluate(assigned))
            case ast.AugAssign():
                self._augment(node)
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self.bind(node.name, self.define(node))
            case ast.Return():
                self.frame.returned.append(
                    marked(self.evaluate(node.value), self.control) if node.value else Const(None)
                )
                return False
            case ast.Break():
                if self.loops and (fit := self.loops[-1].watched_fit):
                    fit.stops_on = fit.checkpoint_on
                return False
            case ast.Raise() | ast.Continue():
                return False
            case ast.For() | ast.AsyncFor():
                self._for(node)
            case ast.While():
                self.repeat(node, Pass(self.evaluate(node.test), (Loop(),)), lambda _: self._until(node))
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    value = self.evaluate(item.context_expr)
                    if item.optional_vars:
                        self.assign(item.optional_vars, value)
                return self.run(node.body)
            case ast.Try() | ast.TryStar():  # handlers deal with failures, which say nothing about the design
                goes_on = self.run(node.body) and self.run(node.orelse)
                return self.run(node.finalbody) and (goes_on or (bool(node.handlers) and not self.frame.returned))
            case ast.Match():
                return self._match(node)
            case ast.Global() | ast.Nonlocal():
                self.scope.outer_names.update(node.names)
            case ast.Delete():
                for target in node.targets:
                    self._delete(target)
        return None

    def bind(self, name: str, value: Value) -> None:
        scope = self.scope
        if name in scope.outer_names:
            while scope.parent and (scope is self.scope or name not in scope.names):
                scope = scope.parent
        self.write(scope.names, name, value)
        note_subject(self, name, value)
        if isinstance(value, Data) and value.has_rows:
            for rows in {value.rows, value.rows.whole}:
                self.names_of_rows[rows].append(name)

    def assign(self, target: ast.expr, value: Value) -> None:
        if not self.control <= value.marks:
            is_class = isinstance(value, Const) and isinstance(target, ast.Subscript)
            value = marked(value, self.control if is_class else without(self.control, ScoreStage, Thresholds))
        match target:
            case ast.Name():
                self.bind(target.id, value)
            case ast.Tuple() | ast.List():
                self._unpack(target.elts, value)
            case ast.Attribute():
                self._set_attribute(self.evaluate(target.value), target.attr, value)
            case ast.Subscript():
                owner, indices = self.evaluate(target.value), self.indices(target.slice)
                if isinstance(owner, Items | Entries):
                    containers.store(self, owner, indices[0] if len(indices) == 1 else Data(), value)
                elif isinstance(owner, Data):
                    storing.store(self, owner, with_rows_first(target, indices), value)
                    self._store_in_matrix(target.value, indices, value)

    def _store_in_matrix(self, row: ast.expr, indices: list[indexing.Index], value: Value) -> None:
        """`scores[i][j] = value` changes `scores`."""
        if isinstance(row, ast.Subscript) and isinstance(row.value, ast.Name):
            matrix = self.look_up(row.value.id)
            if isinstance(matrix, Data) and not matrix.table:
                storing.store(self, matrix, [*self.indices(row.slice), *indices], value)

    def _unpack(self, targets: list[ast.expr], value: Value) -> None:
        items = iteration.unpack(value, len(targets))
        star = next((place for place, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
        if star is not None and len(items) >= len(targets) - 1:
            stop = len(items) - (len(targets) - star - 1)
            items[star:stop] = [self.new_list(items[star:stop], isinstance(value, Items) and value.exact)]
        if len(items) != len(targets):
            items = iteration.unpack(as_data(value), len(targets))
        for target, item in zip(targets, items, strict=True):
            self.assign(target.value if isinstance(target, ast.Starred) else target, item)

    def _set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if isinstance(owner, Instance | Class):
            self.write(owner.names, name, value)
        elif isinstance(owner, ScriptModel):
            owner.settings = owner.settings | {name: value}
            owner.marks = union([owner.marks, all_marks(value)])
        elif isinstance(owner, Data) and name == "columns":
            owner.table = indexing.named_in_order(owner, value).table
        elif isinstance(owner, Data) and name == "index" and names_time(Const(as_data(value).column)):
            owner.marks = indexed_by_time(self, owner, "A time index").marks
        elif isinstance(owner, Data) and name != "index":
            storing.store(self, owner, [Const(name)], value)

    def _augment(self, node: ast.AugAssign) -> None:
        current, change = self.evaluate(node.target), self.evaluate(node.value)
        if isinstance(current, Items) and isinstance(node.op, ast.Add):
            containers.extend(self, current, change)
            return
        if self.loops and not (isinstance(current, Data) and current.has_rows):
            current = as_data(current).but(kind="carried")
        if self.loops and isinstance(change, Data):
            change = change.but(marks=labels.accumulated(self, change))
        self.assign(node.target, self.binary(current, node.op, marked(change, self.control)))

    def _delete(self, target: ast.expr) -> None:
        if isinstance(target, ast.Subscript) and isinstance(owner := self.evaluate(target.value), Data):
            self.call(Method(owner, "pop"), [self.evaluate(target.slice)], {})

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                package = alias.name.partition(".")[0]
                self.bind(alias.asname or package, self.imported(alias.name if alias.asname else package))
                continue
            module = self.imported(node.module or "", node.level)
            if alias.name == "*":
                self.scope.outermost.star_imports.append(module)
            elif isinstance(module, Module):
                self.bind(alias.asname or alias.name, ModuleMember(module, alias.name))
            else:
                self.bind(alias.asname or alias.name, Imported(f"{module.path}.{alias.name}"))

    def _if(self, node: ast.If, guarded: Sequence[ast.stmt] | None) -> bool:
        """`guarded` are the statements that a `continue` in its body skips."""
        ways: list[Callable[[], bool]] = []
        control, condition = self.control, self.condition
        rest: list[ast.stmt] = [node]
        while len(rest) == 1 and isinstance(branch := rest[0], ast.If):  # `elif` chains, without recursion
            test = self.evaluate(after_the_first_time(branch) if self.loops else branch.test)
            truth = None if self.loops and branch.orelse and initialises(branch) else truth_of(test)
            chosen = choices.choose(self, test) if truth is None and keeps_the_best(branch, guarded) else frozenset()
            if truth is None and not chosen and stops_at_a_bound(branch):
                chosen = self._settle_for(branch.test, test)
            control = union([control, masks.steering(test), scores.hits(test), chosen])
            condition = test if isinstance(test, Data) and test.kind == "mask" else condition
            rest = branch.body if truth else branch.orelse
            if truth:
                break
            if truth is None:
                ways.append(partial(self.run, branch.body))
        outer, self.control, self.condition = (self.control, self.condition), control, condition
        goes_on = self._any_of([*ways, partial(self.run, rest)])
        self.control, self.condition = outer
        if guarded:
            self.control |= {mark for mark in control if isinstance(mark, Statistic | Choice | Learned)}
        return goes_on

    def _until(self, node: ast.While) -> None:
        self.run(node.body)
        if is_bound(node.test):
            self._settle_for(node.test, self.evaluate(node.test))

    def _settle_for(self, test: ast.expr, outcome: Value) -> Marks:
        """A loop that ends once a score is good enough has picked that score."""
        chosen = choices.choose(self, outcome)
        for name in {node.id for node in ast.walk(test) if isinstance(node, ast.Name)} if chosen else ():
            self.bind(name, marked(self.look_up(name), chosen))
        return chosen

    def _match(self, node: ast.Match) -> bool:
        subject = self.evaluate(node.subject)
        ways: list[Callable[[], bool]] = []
        for case in node.cases:
            pattern = self.evaluate(case.pattern.value) if isinstance(case.pattern, ast.MatchValue) else None
            if isinstance(subject, Const) and isinstance(pattern, Const) and not case.guard:
                if subject.value == pattern.value:
                    return self._any_of([*ways, partial(self.run, case.body)])
            else:
                ways.append(partial(self.run, case.body))
        return self._any_of([*ways, lambda: True])

    def _any_of(self, ways: list[Callable[[], bool]]) -> bool:
        """Follow each way from the same state, then merge what they wrote."""
        if len(ways) == 1:
            return ways[0]()
        outer, touched, results = self.journal, Journal(), []
        for way in ways:
            journal = self.journal = Journal()
            goes_on = way()
            written = {slot: names[slot[1]] for slot, (names, _) in journal.items()}
            results.append((goes_on, written))
            for (_, key), (names, before) in journal.items():
                if before is None:
                    del names[key]
                else:
                    names[key] = before
            touched |= journal
        self.journal = outer
        finished = [written for goes_on, written in results if goes_on]
        for slot, (names, before) in touched.items():
            values = [value for written in finished if (value := written.get(slot, before))]
            # What a way wrote before leaving a loop or a function is still there afterwards.
            values = values or [written[slot] for _, written in results if slot in written]
            merged = values[0]
            for value in values[1:]:
                merged = either(merged, value)
            self.write(names, slot[1], merged)
        return bool(finished)

    def _for(self, node: ast.For | ast.AsyncFor) -> None:
        def body(item: Value) -> None:
            self.assign(node.target, item)
            self.run(node.body)

        iterable = self.evaluate(node.iter)
        splitting.consume(self, iterable)
        for each in self.passes(iterable, node):
            self.repeat(node, each, body)
        self.run(node.orelse)

    def passes(self, iterable: Value, loop: ast.For | ast.AsyncFor | ast.comprehension) -> list[Pass]:
        self.line, name = loop.target.lineno, subject_of(loop)
        passes = iteration.passes(self, iterable, unroll=not (name or self.is_over_allowance))
        for each in (each for each in passes if each.loops):
            innermost = each.loops[-1]
            innermost.takes_batches |= takes_batches(loop)
            if name:
                innermost.subject = name, as_data(each.item).variable
            if (innermost.passes or 0) > 1 and isinstance(loop, ast.For):
                innermost.only_repeats = not reads_its_variable(loop)
        if folders := subject_folders(loop.iter):
            return [each._replace(loops=(Loop(subject=(folders, None)), *each.loops)) for each in passes]
        return passes

    def repeat(self, node: ast.AST, each: Pass, body: Callable[[Value], object]) -> None:
        if each.loops:
            self._forget_what_changes(node, frozenset(map(Varies, each.loops)))
        with self.inside(*each.loops):
            body(each.item)

    def _forget_what_changes(self, loop: ast.AST, varies: Marks) -> None:
        """On a typical pass, earlier passes have already changed these variables."""
        if loop not in self._changes:
            self._changes[loop] = changes_in(loop)
        rebound, mutated, steps = self._changes[loop]
        for name in rebound | mutated:
            value = self.scope.names.get(name)
            if name in rebound and (isinstance(value, Const) or (isinstance(value, Data) and value.kind == "number")):
                is_counter = name in steps
                position = stepping(self.evaluate(steps[name]), constant(value, int) or 0) if is_counter else None
                self.bind(name, Data("carried", frozenset(), position=position, marks=value.marks | varies))
            elif value and not isinstance(value, Imported | Const):
                value.marks = union([value.marks, varies])
