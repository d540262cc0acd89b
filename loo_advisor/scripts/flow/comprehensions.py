"""Evaluating comprehensions."""

import ast
from functools import reduce

from loo_advisor.scripts.data import Data, Header, Value
from loo_advisor.scripts.flow.statements import Statements
from loo_advisor.scripts.flow.syntax import exclusions
from loo_advisor.scripts.operations import containers, masks, series
from loo_advisor.scripts.values import Const, Entries, Items, Scope, strings

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


def evaluate(script: Statements, node: Comprehension) -> Value:
    if isinstance(node, ast.ListComp) and (header := _header_without(script, node)):
        return header
    result = script.new_dict({}) if isinstance(node, ast.DictComp) else script.new_list([])
    script.scope = Scope(outer := script.scope)
    _comprehend(script, node, 0, result, [])
    script.scope = outer
    return result


def _header_without(script: Statements, node: ast.ListComp) -> Data | None:
    """`[name for name in table.columns if name not in (...)]`."""
    if (excluded := exclusions(node)) is None:
        return None
    names = script.evaluate(node.generators[0].iter)
    if not (isinstance(names, Data) and names.header):
        return None
    header: Header | None = names.header
    for each in excluded:
        header = header and header.without(strings(script.evaluate(each)))
    return header and names.but(header=header)


def _comprehend(
    script: Statements, node: Comprehension, level: int, result: Items | Entries, tests: list[Value]
) -> None:
    if level == len(node.generators):
        if isinstance(node, ast.DictComp):
            containers.store(script, result, script.evaluate(node.key), script.evaluate(node.value))
        elif isinstance(result, Items):
            script.add(result, series.as_one_item(script, reduce(masks.kept_if, tests, script.evaluate(node.elt))))
        return
    generator = node.generators[level]

    def body(item: Value) -> None:
        script.assign(generator.target, item)
        own = [script.evaluate(test) for test in generator.ifs]
        if not any(isinstance(test, Const) and not test.value for test in own):
            if isinstance(result, Items) and not all(isinstance(test, Const) for test in own):
                result.exact = False
            _comprehend(script, node, level + 1, result, tests + own)

    script.descend()
    for each in script.passes(script.evaluate(generator.iter), generator):
        with script.inside(*each.loops):
            body(each.item)
    script.depth -= 1
