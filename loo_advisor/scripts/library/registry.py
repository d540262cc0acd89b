"""The table of library functions, methods and attributes that the scanner understands."""

import pkgutil
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TypeVar

from loo_advisor.scripts import library
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value

FunctionHandler = Callable[[Call], Value | None]
MemberHandler = Callable[[Call, Value], Value | None]
"""It is also given the object. Any handler returns None to leave the call to a more general one."""
Handler = TypeVar("Handler")

_FUNCTIONS: dict[str, list[FunctionHandler]] = defaultdict(list)
_MEMBERS: dict[str, list[MemberHandler]] = defaultdict(list)


def handles(packages: str, names: str) -> Callable[[FunctionHandler], FunctionHandler]:
    """Register for each `package.name`, whichever submodule it is imported from.

    Both are separated by spaces. `submodule.*` stands for all of a submodule's functions, and `*` for all the rest.
    """
    return _registering(_FUNCTIONS, [f"{package}.{name}" for package in packages.split() for name in names.split()])


def handles_method(names: str) -> Callable[[MemberHandler], MemberHandler]:
    """Register by the name alone, because a script seldom shows an object's class."""
    return _registering(_MEMBERS, [f"{name}()" for name in names.split()])


def handles_attribute(names: str) -> Callable[[MemberHandler], MemberHandler]:
    return _registering(_MEMBERS, names.split())


def _registering(table: dict[str, list[Handler]], keys: list[str]) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        for key in keys:
            table[key].append(handler)
        return handler

    return register


@cache
def known_packages() -> frozenset[str]:
    """The packages that have handlers. The first call loads the libraries' files."""
    for module in pkgutil.iter_modules(library.__path__):
        import_module(f"{library.__name__}.{module.name}")
    return frozenset(key.partition(".")[0] for key in _FUNCTIONS)


def is_registered(package: str, name: str) -> bool:
    return package in known_packages() and f"{package}.{name}" in _FUNCTIONS


@cache
def function_handlers(qualified_name: str) -> list[FunctionHandler]:
    """The most particular first."""
    known_packages()
    package, *inside = qualified_name.split(".")
    names = [*inside[-1:], *(f"{submodule}.*" for submodule in reversed(inside[:-1])), "*"]
    return [handler for name in names for handler in _FUNCTIONS.get(f"{package}.{name}", ())]


def member_handlers(name: str) -> list[MemberHandler]:
    """A method's name ends in `()`."""
    known_packages()
    return _MEMBERS.get(name, [])
