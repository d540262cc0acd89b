"""Questions about a piece of syntax that need no values."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from loo_advisor.concepts import names
from loo_advisor.scripts.operations.series import SUBJECTS

_MUTATING = {"append", "extend", "insert", "pop", "remove", "update", "set_params", "shuffle", "add", "fill", "sort"}
_ALL_FILES_OF_FOLDERS = re.compile(r"\b(\w+-?\*)[/\\]\*\.\w+$")
_FILES_OF_ONE_NAME = re.compile(r"\b(\w+-?\*)\.\w+$")
_COMMENTED_CALL = re.compile(r"^[ \t]*#+[ \t]*(?:\w[\w, ]{0,200}= *)?(?:print\()?(\w+)\(", re.MULTILINE)
_CONDITION_REACH = 3
"""Statements before an `if` in which its condition is looked for. A bound keeps time linear."""


class Changes(NamedTuple):
    rebound: frozenset[str]
    mutated: frozenset[str]
    steps: dict[str, ast.expr]
    """What each counter is increased by."""


def changes_in(loop: ast.AST) -> Changes:
    """The variables that a loop assigns, and those whose contents it changes."""
    rebound, mutated, steps = set(), [], defaultdict(list)
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(target=ast.Name(id=counter), op=ast.Add(), value=step):
                steps[counter].append(step)
            case ast.Assign(
                targets=[ast.Name(id=counter)], value=ast.BinOp(left=ast.Name(id=same), op=ast.Add(), right=step)
            ) if same == counter:
                steps[counter].append(step)
            case ast.Name(ctx=ast.Store()):
                rebound.add(node.id)
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                mutated.append(node.value)
            case ast.Call(func=ast.Attribute() as method) if method.attr in _MUTATING:
                mutated += node.args if method.attr == "shuffle" else [method.value]
    steady = {counter: step for counter, (step, *others) in steps.items() if not others and _is_arithmetic(step)}
    return Changes(frozenset(rebound), frozenset(filter(None, map(_root_name, mutated))), steady)


def _is_arithmetic(node: ast.expr) -> bool:
    """Whether it can be evaluated ahead of its turn, as it calls nothing but `int`."""
    calls = (each.func for each in ast.walk(node) if isinstance(each, ast.Call))
    return all(_variable(function) == "int" for function in calls)


def _root_name(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def subject_of(loop: ast.For | ast.AsyncFor | ast.comprehension) -> str | None:
    """The loop's variable or a pattern such as `subject_*.csv`, if those name the subjects of a study."""
    targets = [node.id for node in ast.walk(loop.target) if isinstance(node, ast.Name)]
    over_subjects = names.says_only((_variable(loop.iter) or "").removesuffix("s"), SUBJECTS)
    named = (name for name in targets if over_subjects or names.mentions(name, SUBJECTS))
    return next(named, None) or _named_for_subjects(loop.iter, _FILES_OF_ONE_NAME)


def takes_batches(loop: ast.For | ast.AsyncFor | ast.comprehension) -> bool:
    """As in `range(0, n, batch_size)`."""
    calls = (node for node in ast.walk(loop.iter) if isinstance(node, ast.Call) and _variable(node.func) == "range")
    return any("batch" in names.words(_variable(step) or "") for call in calls for step in call.args[2:])


def reads_its_variable(loop: ast.For) -> bool:
    read = (node for statement in loop.body for node in ast.walk(statement) if isinstance(node, ast.Name))
    return any(node.id == _variable(loop.target) for node in read)


def subject_folders(listing: ast.expr) -> str | None:
    """The folders of a pattern such as `Actor_*/*.wav`, which lists all the files of each subject."""
    return _named_for_subjects(listing, _ALL_FILES_OF_FOLDERS)


def _named_for_subjects(listing: ast.expr, form: re.Pattern[str]) -> str | None:
    texts = (node.value for node in ast.walk(listing) if isinstance(node, ast.Constant) and isinstance(node.value, str))
    patterns = (found[1] for text in texts if (found := form.search(text)))
    return next((pattern for pattern in patterns if names.says_only(pattern, SUBJECTS)), None)


def is_unit_test(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Its scores are held to a bound, and claim nothing about new data."""
    return function.name.startswith("test") and any(
        isinstance(node, ast.Assert) or (_variable(node) or "").startswith(("assert", "raises"))
        for node in ast.walk(function)
    )


def switched_off(texts: Iterable[str]) -> frozenset[str]:
    """The functions whose calls are commented out."""
    return frozenset(name for text in texts for name in _COMMENTED_CALL.findall(text))


def exits(statement: ast.Expr) -> bool:
    return isinstance(statement.value, ast.Call) and _variable(statement.value.func) in ("exit", "quit")


def previewed_name(shown: ast.expr) -> str | None:
    """The variable whose neighbouring rows a cell's last expression shows."""
    match shown:
        case ast.Name(id=name) | ast.Call(ast.Attribute(ast.Name(id=name), "head" | "tail")):
            return name
    return None


def returned_name(function: ast.AST) -> str | None:
    """The variable that a function ends by returning."""
    match function:
        case ast.FunctionDef(body=[*_, ast.Return(value=ast.Name(id=name))]):
            return name
    return None


def fields_read(function: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> frozenset[str] | None:
    """The fields of its one parameter that a function reads, if it rests on nothing else and calls nothing."""
    nodes = list(ast.walk(function))
    if len(function.args.args) != 1 or any(isinstance(node, ast.Call) for node in nodes):
        return None
    row, fields = function.args.args[0].arg, []
    for node in nodes:
        match node:
            case ast.Subscript(ast.Name(id=owner), ast.Constant(str(name))) | ast.Attribute(ast.Name(id=owner), name):
                fields += [name] if owner == row else []
    uses = sum(isinstance(node, ast.Name) and node.id == row for node in nodes)
    return frozenset(fields) if fields and uses == len(fields) else None


def exclusions(comprehension: ast.ListComp) -> list[ast.expr] | None:
    """What it leaves out of a table's columns, if that is all that it does."""
    match comprehension:
        case ast.ListComp(ast.Name(id=kept), [ast.comprehension(ast.Name(id=item), ast.Attribute(ast.Name()), ifs)]):
            tests = [each for test in ifs for each in _conjuncts(test)]
            excluded = [found for test in tests if (found := _excluded_by(test, item))]
            return excluded if kept == item and len(excluded) == len(tests) else None
    return None


def _conjuncts(test: ast.expr) -> list[ast.expr]:
    return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]


def _excluded_by(test: ast.expr, item: str) -> ast.expr | None:
    match test:
        case ast.Compare(ast.Name(id=name), [ast.NotIn() | ast.NotEq()], [excluded]) if name == item:
            return excluded if not any(_variable(node) == item for node in ast.walk(excluded)) else None
    return None


def keeps_the_best(branch: ast.If, guarded: Sequence[ast.stmt] | None) -> bool:
    """Whether it has the form `if score > best: best = score`: what it compares with is what it assigns."""
    assigned = _assigned_in([*branch.body, *branch.orelse, *(guarded or ())])
    return any(
        _variable(operand) in assigned
        for node in (ast.walk(branch.test) if assigned else ())
        if is_bound(node)
        for operand in ast.walk(node)
    )


def with_condition_written_out(branch: ast.If, block: Sequence[ast.stmt], place: int) -> ast.If:
    """`if is_best:` as `if score > best:`, where a statement just before its place assigns that, and none undoes it."""
    if not isinstance(branch.test, ast.Name):
        return branch
    earlier = block[max(0, place - _CONDITION_REACH) : place]
    for position, statement in enumerate(earlier, 1):
        match statement:
            case ast.Assign([ast.Name(id=name)], ast.Compare() | ast.BoolOp() as test) if name == branch.test.id:
                if _assigned_in(earlier[position:]).isdisjoint([name, *map(_variable, ast.walk(test))]):
                    return ast.copy_location(ast.If(test, branch.body, branch.orelse), branch)
    return branch


def takes_the_better(choice: ast.IfExp) -> bool:
    """Whether it has the form `score if score > best else best`."""
    compared = {_variable(node) for node in ast.iter_child_nodes(choice.test)} - {None}
    return is_bound(choice.test) and compared == {_variable(choice.body), _variable(choice.orelse)}


def is_bound(test: ast.AST) -> bool:
    return isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE)


def stops_at_a_bound(branch: ast.If) -> bool:
    return isinstance(branch.body[-1], ast.Break) and any(map(is_bound, ast.walk(branch.test)))


def skips_the_pass(branch: ast.If) -> bool:
    return isinstance(branch.body[-1], ast.Continue)


def initialises(branch: ast.If) -> bool:
    """Whether it has the form `if self.best is None: self.best = ...`, which holds only the first time."""
    return _is_unset(branch.test, branch)


def after_the_first_time(branch: ast.If) -> ast.expr:
    """What is left of `if self.best is None or score > self.best` once there is a best."""
    match branch.test:
        case ast.BoolOp(ast.Or(), [first, other]) if _is_unset(first, branch):
            return other
    return branch.test


def _is_unset(test: ast.expr, branch: ast.If) -> bool:
    match test:
        case ast.Compare(left, [ast.Is()]) | ast.UnaryOp(ast.Not(), left):
            return _variable(left) in _assigned_in(branch.body)
    return False


def _assigned_in(body: Sequence[ast.stmt]) -> set[str]:
    targets: list[ast.expr] = []
    for statement in body:
        match statement:
            case ast.Assign():
                targets += statement.targets
            case ast.Expr(ast.Call(ast.Attribute(record, "update"))):
                targets.append(record)
    return {name for target in targets for node in getattr(target, "elts", [target]) if (name := _variable(node))}


def _variable(node: ast.AST) -> str | None:
    if isinstance(node, ast.Subscript):
        return _variable(node.value)
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None
