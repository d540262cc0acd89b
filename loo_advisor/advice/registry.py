"""Finds the installed rules, and the ones that the user selected."""

import importlib
import pkgutil
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import entry_points
from types import ModuleType

from loo_advisor.advice.rule import Rule
from loo_advisor.core.errors import AdvisorError, did_you_mean

ENTRY_POINT_GROUP = "loo_advisor.rules"


@cache
def all_rules() -> tuple[Rule, ...]:
    rules: dict[str, Rule] = {}
    for plugin in entry_points(group=ENTRY_POINT_GROUP):
        try:
            found = list(_rules_in(plugin.load()))
        except Exception as error:
            raise AdvisorError(f"The rule plugin {plugin.name!r} ({plugin.value}) failed to load: {error}") from error
        if not found:
            raise AdvisorError(f"The rule plugin {plugin.name!r} ({plugin.value}) holds no rules.")
        for rule in found:
            if rules.setdefault(rule.code, rule) is not rule:
                raise AdvisorError(f"Two rules have the code {rule.code}: {rules[rule.code].name} and {rule.name}.")
    if not rules:
        raise AdvisorError("No rules are installed, so nothing can be checked. Reinstall loo-advisor.")
    return tuple(rules[code] for code in sorted(rules))


def _rules_in(module: ModuleType) -> Iterator[Rule]:
    yield from (value for value in vars(module).values() if isinstance(value, Rule))
    for child in pkgutil.iter_modules(getattr(module, "__path__", ())):
        yield from _rules_in(importlib.import_module(f"{module.__name__}.{child.name}"))


def matching_rules(selector: str) -> list[Rule]:
    """The rules behind a code, a code prefix or a name. A selector that matches none is a typo, so an error."""
    rules = all_rules()
    matches = [rule for rule in rules if rule.code.startswith(selector.upper()) or rule.name == selector.lower()]
    if not matches:
        hint = did_you_mean(selector, [label for rule in rules for label in (rule.code, rule.name)])
        raise AdvisorError(f"No rule matches {selector!r}.{hint} `loo-advisor rules` lists them.")
    return matches


@cache
def selected_rules(select: Sequence[str], ignore: Sequence[str]) -> tuple[Rule, ...]:
    wanted = {rule.code for selector in select for rule in matching_rules(selector)}
    ignored = {rule.code for selector in ignore for rule in matching_rules(selector)}
    return tuple(rule for rule in all_rules() if (rule.code in wanted or not select) and rule.code not in ignored)
