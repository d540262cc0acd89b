"""The script's own functions and classes: binding arguments and finding attributes."""

import ast

from loo_advisor.scripts.context import Context, Names
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.operations.series import note_subject
from loo_advisor.scripts.rows import Argument
from loo_advisor.scripts.values import Class, Function, Imported, Instance, Partial

FORWARD_METHODS = ("forward", "call")
MOST_BASES = 32
"""Classes searched for an attribute; the cap keeps time linear on a generated hierarchy."""


def bind_arguments(context: Context, function: Function, args: list[Value], kwargs: dict[str, Value]) -> Names:
    """A parameter that gets no argument takes its default or, if it has none, an unknown value."""
    spec = function.node.args
    positional = [parameter.arg for parameter in (*spec.posonlyargs, *spec.args)]
    parameters = [*positional, *(parameter.arg for parameter in spec.kwonlyargs)]
    given = kwargs | dict(zip(positional, args, strict=False))
    unread = kwargs.get("**")  # a mapping whose keys are not known may override any default
    names: Names = {
        name: given.get(name) or (Data(marks=unread.marks) if unread else function.defaults.get(name) or _argument())
        for name in parameters
    }
    for name, value in given.items():
        note_subject(context, name, value)
    if spec.vararg:
        names[spec.vararg.arg] = context.new_list(args[len(positional) :])
    if spec.kwarg:
        names[spec.kwarg.arg] = context.new_dict({key: value for key, value in kwargs.items() if key not in parameters})
    return names


def _argument() -> Data:
    return Data(sources=frozenset([Argument()]))


def is_network(classes: list[Class]) -> bool:
    """Whether it derives from a library's class and has the method through which that library runs a network."""
    has_library_base = any(isinstance(base, Imported) for cls in classes for base in cls.bases)
    return has_library_base and any(member(classes, name) for name in FORWARD_METHODS)


def lineage(cls: Class) -> list[Class]:
    classes = [cls]
    for each in classes:
        classes += [base for base in each.bases if isinstance(base, Class)][: MOST_BASES - len(classes)]
    return classes


def member(classes: list[Class], name: str) -> Value | None:
    return next((cls.names[name] for cls in classes if name in cls.names), None)


def bound(found: Value, owner: Instance | Class) -> Value:
    if not isinstance(found, Function) or "staticmethod" in found.decorators:
        return found
    if "classmethod" in found.decorators:
        return Partial(found, [owner.of if isinstance(owner, Instance) else owner])
    return Partial(found, [owner]) if isinstance(owner, Instance) else found


def decorator_name(node: ast.expr) -> str:
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def callers_first(functions: list[Function]) -> list[Function]:
    """Those that no other of them mentions come first, and otherwise the order of definition holds."""
    mentioned = {
        node.id if isinstance(node, ast.Name) else node.attr
        for function in functions
        for node in ast.walk(function.node)
        if isinstance(node, ast.Name | ast.Attribute)
    }
    return sorted(functions, key=lambda function: getattr(function.node, "name", "") in mentioned)
