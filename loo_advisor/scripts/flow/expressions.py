"""Evaluating expressions."""

import ast
import builtins
import operator
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.record import Location
from loo_advisor.scripts.combine import as_data, either, end_to_end, side_by_side
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Marks, Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.flow.syntax import takes_the_better
from loo_advisor.scripts.marks import ScoreStage
from loo_advisor.scripts.operations import (
    choices,
    containers,
    estimators,
    files,
    indexing,
    labels,
    masks,
    series,
    stacking,
    statistics,
)
from loo_advisor.scripts.operations.indexing import Index, Span
from loo_advisor.scripts.values import (
    LARGEST_NUMBER,
    LONGEST_TEXT,
    Const,
    Entries,
    Imported,
    Instance,
    Items,
    Method,
    Module,
    ModuleMember,
    Partial,
    Scope,
    all_marks,
    constant,
    is_constant,
    marked,
    only,
    strings,
    union,
)

MOST_NESTING = 120
"""Levels of statements and expressions, through calls. Each takes several of Python's 1,000 stack frames."""
_OVERTIME = 2
"""Past the allowance each statement is visited once, which takes far less than the allowance again."""
_FOLDED: dict[type, Callable[[Any, Any], object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Is: operator.eq,
    ast.IsNot: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_USUAL_IMPORTS = {"np": "numpy", "pd": "pandas"}


class Expressions(Context):
    def __init__(self, path: Path, step_limit: int) -> None:
        super().__init__(path)
        self.resolved_path = path.resolve()
        self.scope = Scope(names={"__file__": Const(self.resolved_path.as_posix()), "__name__": Const("__main__")})
        self.depth = 0
        self.steps = 0
        self.step_limit = step_limit

    @abstractmethod
    def attribute(self, owner: Value, name: str) -> Value: ...

    @abstractmethod
    def member_of(self, module: Module, name: str) -> Value: ...

    @abstractmethod
    def starred(self, scope: Scope, name: str) -> Value | None:
        """What a `from module import *` of the project's own modules binds to this name."""

    @abstractmethod
    def evaluate_other(self, node: ast.expr) -> Value:
        """The expressions that bind names or call functions."""

    def descend(self) -> None:
        self.steps += 1
        self.depth += 1
        if self.depth > MOST_NESTING:
            raise self.refusal(f"nested more than {MOST_NESTING} levels deep")
        if self.steps > _OVERTIME * self.step_limit:
            raise self.refusal("its calls multiply beyond what can be followed")

    def refusal(self, cause: str) -> AdvisorError:
        cell, line, *_ = self.caller or self.place
        place = Location(path=str(self.path), cell=cell, line=line)
        return AdvisorError(f"{place}: {cause}. Break it into steps, or add the file to `exclude`.")

    def evaluate(self, node: ast.expr) -> Value:
        self.descend()
        value = self._evaluate(node)
        self.depth -= 1
        return value

    def _evaluate(self, node: ast.expr) -> Value:
        match node:
            case ast.Name():
                return self.look_up(node.id)
            case ast.Constant():
                return Const(node.value)
            case ast.Attribute():
                return self.attribute(self.evaluate(node.value), node.attr)
            case ast.Subscript():
                return self._subscript(node)
            case ast.List() | ast.Tuple() | ast.Set():
                return self.sequence(node.elts)
            case ast.Dict():
                return self._dict(node)
            case ast.BinOp():
                return self._binary_chain(node)
            case ast.UnaryOp():
                return self._unary(node.op, self.evaluate(node.operand))
            case ast.Compare():
                return self._compare(node)
            case ast.BoolOp():
                return self._boolean(node)
            case ast.IfExp():
                return self._conditional(node)
            case ast.JoinedStr():
                return self._text([self.evaluate(piece) for piece in node.values])
            case ast.FormattedValue() | ast.Await() | ast.Starred():
                return self.evaluate(node.value)
        return self.evaluate_other(node)

    def find(self, name: str) -> Value | None:
        scope: Scope | None = self.scope
        while scope:
            if found := scope.names.get(name):
                return self.member_of(found.module, found.name) if isinstance(found, ModuleMember) else found
            if scope.star_imports and not hasattr(builtins, name) and (found := self.starred(scope, name)):
                return found
            scope = scope.parent
        if hasattr(builtins, name):
            return Imported(f"builtins.{name}")
        return Imported(_USUAL_IMPORTS[name]) if name in _USUAL_IMPORTS else None

    def look_up(self, name: str) -> Value:
        return self.find(name) or self.scope.outermost.names.setdefault(name, Data())

    def sequence(self, nodes: list[ast.expr]) -> Items:
        items = self.new_list([])
        for node in nodes:
            (containers.extend if isinstance(node, ast.Starred) else Context.add)(self, items, self.evaluate(node))
        return items

    def _dict(self, node: ast.Dict) -> Entries:
        entries = self.new_dict({})
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                containers.merge_into(self, entries, self.evaluate(value))
            elif isinstance(index := self.evaluate(key), Const):
                entries.known[index.value] = self.evaluate(value)
                series.note_subject(self, str(index.value), entries.known[index.value])
            else:
                containers.store(self, entries, index, self.evaluate(value))
        return entries

    def indices(self, node: ast.expr) -> list[Index]:
        def index(each: ast.expr) -> Index:
            if isinstance(each, ast.Slice):
                return Span(*(self.evaluate(end) if end else None for end in (each.lower, each.upper, each.step)))
            return self.evaluate(each)

        return [index(each) for each in node.elts] if isinstance(node, ast.Tuple) else [index(node)]

    def _subscript(self, node: ast.Subscript) -> Value:
        owner, indices = self.evaluate(node.value), self.indices(node.slice)
        self.line = node.lineno
        if isinstance(owner, Items | Entries) and len(indices) == 1:
            return containers.item_of(self, owner, indices[0])
        if isinstance(owner, ScriptModel) and indices:
            return estimators.step_of(owner, indices[0])
        if isinstance(owner, Imported) and owner.path in ("numpy.r_", "numpy.c_"):
            blocks = [Data("positions") if isinstance(index, Span) else index for index in indices]
            return stacking.stack(Call(self, owner.name, [self.new_list(blocks)], {}))
        if isinstance(owner, Imported):
            return Data()
        if isinstance(owner, Instance) and len(indices) == 1:
            getter = self.method_of(owner, "__getitem__")
            if isinstance(getter, Partial):
                return self.call(getter, [Const(...) if isinstance(indices[0], Span) else indices[0]], {})
        return indexing.select(self, as_data(owner), with_rows_first(node, indices))

    def _binary_chain(self, node: ast.BinOp) -> Value:
        """A long sum leans left, and is walked without recursion."""
        chain = [node]
        while isinstance(chain[-1].left, ast.BinOp):
            chain.append(chain[-1].left)
        value = self.evaluate(chain[-1].left)
        for link in reversed(chain):
            right = self.evaluate(link.right)
            self.line = link.lineno
            value = self.binary(value, link.op, right)
        return value

    def binary(self, left: Value, op: ast.operator, right: Value) -> Value:
        if folded := _folded(left, op, right):
            return folded
        if isinstance(op, ast.Add) and isinstance(left, Items) and isinstance(right, Items):
            joined = left.but(items=list(left.items))
            containers.extend(self, joined, right)
            return joined
        if isinstance(op, ast.Mult) and isinstance(right, Items):
            left, right = right, left
        if isinstance(left, Items) and series.is_range(left) and not isinstance(right, Items):  # `np.arange(n) * step`
            return left.but(items=[self.binary(left.items[0], op, right)])
        if isinstance(op, ast.Mult) and isinstance(left, Items):
            is_copied = len(left.items) == 1 and (constant(right, int) or 0) > 1
            marks = left.marks | labels.spread_over_file(self, as_data(left), right)
            return left.but(items=left.items * (2 if is_copied else 1), exact=False, marks=marks)
        if isinstance(op, ast.BitOr) and isinstance(left, Entries):
            merged = self.new_dict({})
            for entries in (left, right):
                containers.merge_into(self, merged, entries)
            return merged
        if isinstance(op, ast.Mod) and constant(left, str) is not None:
            return self.call(Method(left, "__mod__"), [right], {})
        is_column = any(isinstance(each, Data) and each.table for each in (left, right))
        if isinstance(op, ast.Add | ast.Div) and any(map(_is_text, (left, right))) and not is_column:
            series.note_subject_in_path(self, files.template_of(left), right)
            return files.partly_known(left, right, separator="/" if isinstance(op, ast.Div) else "")
        first, second = as_data(left), as_data(right)
        if isinstance(op, ast.Add) and masks.are_training_blocks(first, second):
            return end_to_end([first, second])
        power = right.value if isinstance(op, ast.Pow) and isinstance(right, Const) else None
        result = statistics.arithmetic(self, first, op, second, power)
        if isinstance(op, ast.BitAnd):  # `(time >= start) & (time < stop)`
            return series.between(self, result, left, right)
        result.marks |= series.inner_steps(self, left, op, right)
        result.position = series.moved(left, op, right)
        result.length = series.computed(left, op, right)
        if result.kind == "key":
            result.offset = _moved(first.offset, op, constant(right, int))
        elif first.kind == "size" and isinstance(op, ast.Div | ast.FloorDiv):
            result.divisor = constant(right, int)
        return result

    def _unary(self, op: ast.unaryop, operand: Value) -> Value:
        if isinstance(op, ast.Not) and (truth := truth_of(operand)) is not None:
            return Const(not truth, marks=operand.marks)
        if isinstance(op, ast.USub) and isinstance(operand, Const) and isinstance(operand.value, int | float):
            return Const(-operand.value, marks=operand.marks)
        data = as_data(operand)
        return masks.invert(data) if isinstance(op, ast.Invert | ast.Not) else data.but()

    def _compare(self, node: ast.Compare) -> Value:
        left, right, *others = (self.evaluate(each) for each in (node.left, *node.comparators))
        op = node.ops[0]
        if others:
            return side_by_side([left, right, *others])
        if folded := _folded(left, op, right):
            return folded
        if isinstance(op, ast.Is | ast.IsNot):
            is_object = not isinstance(left, Data) or bool(left.table)
            if is_object and isinstance(right, Const):
                return Const(isinstance(op, ast.IsNot), marks=left.marks)
            return Data("number", frozenset())
        if isinstance(op, ast.In | ast.NotIn) and isinstance(left, Const) and (known := _members(right)) is not None:
            return Const((left.value in known) == isinstance(op, ast.In), marks=left.marks)
        result = masks.compare(self, as_data(left), type(op).__name__, as_data(right))
        if isinstance(left, Data) and left.header and isinstance(op, ast.NotEq):
            result.header = left.header.without(strings(right))
        return statistics.beyond_constant(result) if is_constant(right, 0) else result

    def _boolean(self, node: ast.BoolOp) -> Value:
        undecided: list[Value] = []
        for position, each in enumerate(node.values, 1):
            value = self.evaluate(each)
            truth = truth_of(value)
            is_last = truth == isinstance(node.op, ast.Or) or position == len(node.values)
            if is_last or truth is None:
                undecided.append(value)
            if is_last:
                break
        return undecided[0] if len(undecided) == 1 else Data(marks=all_marks(*undecided))

    def _conditional(self, node: ast.IfExp) -> Value:
        test = self.evaluate(node.test)
        if (truth := truth_of(test)) is not None:
            return marked(self.evaluate(node.body if truth else node.orelse), test.marks)
        value = either(self.evaluate(node.body), self.evaluate(node.orelse))
        if takes_the_better(node) and (chosen := choices.choose(self, test)):
            return marked(test, chosen)
        if isinstance(value, Data) and value.kind == "number" and not only(ScoreStage, value.marks):
            return side_by_side([test, value])  # such as `1 if risk > 0.5 else 0`
        return marked(value, masks.steering(test))

    def _text(self, pieces: list[Value]) -> Value:
        marks = all_marks(*pieces)
        texts = [constant(piece, str) for piece in pieces]
        if None not in texts and sum(len(text or "") for text in texts) <= LONGEST_TEXT:
            return Const("".join(text or "" for text in texts), marks=marks)
        for text, piece in zip(texts, pieces[1:], strict=False):
            series.note_subject_in_path(self, text or "", piece)
        return files.partly_known(*pieces)


def _is_text(value: Value) -> bool:
    return constant(value, str) is not None or (isinstance(value, Data) and value.template is not None)


def _moved(offset: int | None, op: ast.operator, step: int | None) -> int | None:
    if offset is None or step is None or not isinstance(op, ast.Add | ast.Sub):
        return None
    return offset + step if isinstance(op, ast.Add) else offset - step


def with_rows_first(node: ast.Subscript, indices: list[Index]) -> list[Index]:
    """With `.loc` and `.iloc`, a lone index picks rows whatever it is."""
    is_by_row = isinstance(node.value, ast.Attribute) and node.value.attr in ("loc", "iloc")
    return [*indices, Span(None, None)] if is_by_row and len(indices) == 1 else indices


def truth_of(value: Value) -> bool | None:
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Items):
        return True if value.exact and value.items else None
    return None if isinstance(value, Data | Entries | Imported) else True


def _members(container: Value) -> list[object] | None:
    if isinstance(container, Items) and container.exact and all(isinstance(item, Const) for item in container.items):
        return [item.value for item in container.items if isinstance(item, Const)] or None
    return None


def _folded(left: Value, op: ast.operator | ast.cmpop, right: Value) -> Value | None:
    if not (isinstance(left, Const) and isinstance(right, Const)):
        return None
    marks: Marks = union([left.marks, right.marks])
    if isinstance(op, ast.Div) and (path := files.join(left, right)):
        return marked(path, marks)
    are_numbers = all(
        isinstance(each.value, int | float) and abs(each.value) < LARGEST_NUMBER for each in (left, right)
    )
    are_texts = all(isinstance(each.value, str) and len(each.value) < LONGEST_TEXT for each in (left, right))
    if type(op) in _FOLDED and (are_numbers or are_texts or isinstance(op, ast.cmpop)):
        with suppress(ArithmeticError, TypeError):
            return Const(_FOLDED[type(op)](left.value, right.value), marks=marks)
    return None
