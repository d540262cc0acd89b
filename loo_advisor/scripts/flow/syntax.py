"""Questions about a piece of syntax that need no values."""

import ast
from typing import NamedTuple

_MUTATING = {"append", "extend", "insert", "pop", "remove", "update", "set_params", "shuffle", "add", "fill", "sort"}


class Changes(NamedTuple):
    rebound: frozenset[str]
    mutated: frozenset[str]


def changes_in(loop: ast.AST) -> Changes:
    """The variables that a loop assigns, and those whose contents it changes."""
    rebound, mutated = set(), []
    for node in ast.walk(loop):
        match node:
            case ast.Name(ctx=ast.Store()):
                rebound.add(node.id)
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                mutated.append(node.value)
            case ast.Call(func=ast.Attribute() as method) if method.attr in _MUTATING:
                mutated += node.args if method.attr == "shuffle" else [method.value]
    return Changes(frozenset(rebound), frozenset(filter(None, map(_root_name, mutated))))


def _root_name(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def keeps_the_best(branch: ast.If) -> bool:
    """Whether it has the form `if score > best: best = score`: what it compares with is what it assigns."""
    targets = [target for node in branch.body if isinstance(node, ast.Assign) for target in node.targets]
    assigned = {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    return any(
        isinstance(operand, ast.Name) and operand.id in assigned
        for node in (ast.walk(branch.test) if assigned else ())
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE)
        for operand in ast.walk(node)
    )
