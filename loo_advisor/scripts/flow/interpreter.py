"""Following a whole file: its cells in order, and then the functions that nothing calls."""

import ast
from collections.abc import Iterator, Sequence
from pathlib import Path

from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.flow import objects
from loo_advisor.scripts.flow.calls import Calls
from loo_advisor.scripts.flow.modules import STEPS_PER_CHARACTER
from loo_advisor.scripts.flow.syntax import previewed_name, returned_name, switched_off
from loo_advisor.scripts.marks import Choice, GroupBy, ScoreStage
from loo_advisor.scripts.operations import scores
from loo_advisor.scripts.previews import repeated_entity
from loo_advisor.scripts.project import Project
from loo_advisor.scripts.source import Cell
from loo_advisor.scripts.values import Class, Function, Instance, Partial, all_marks, contents, only

SPARE_STEPS = 20_000
"""Each step is one statement, expression or call, and each takes several characters. Past this allowance calls
are not entered and loops are not unrolled, so time stays linear in the size of any file."""


def interpret(path: Path, cells: Sequence[Cell], project: Project) -> "Interpreter":
    """The interpreter, once it has been through the whole file."""
    steps = SPARE_STEPS + STEPS_PER_CHARACTER * sum(len(cell.text) for cell in cells)
    interpreter = Interpreter(path, steps, project)
    try:
        for cell in cells if len(cells) > 1 else ():  # cells are run in any order, so a later import may serve
            interpreter.run([node for node in cell.tree.body if isinstance(node, ast.Import | ast.ImportFrom)])
        for cell in cells:
            interpreter.run_cell(cell)
        interpreter.run_uncalled(cells)
    except RecursionError:  # the caller's own stack was already deep
        raise interpreter.refusal("nested too deeply") from None
    return interpreter


class Interpreter(Calls):
    def run_cell(self, cell: Cell) -> None:
        self.cell = cell.number
        displays = cell.number and not cell.text.rstrip().endswith(";")
        for node in cell.tree.body:
            is_output = displays and node is cell.tree.body[-1]
            if isinstance(node, ast.Expr) and (is_output or not cell.number):
                self.line = node.lineno
                value = self.evaluate(node.value)
                # A script's bare figure is left for a console to show.
                if is_output or (isinstance(value, Data) and value.kind in ("number", "summary")):
                    scores.show(self, value)
                if is_output and cell.result:
                    self._note_preview(node.value, cell.result)
            else:
                self.run([node])

    def _note_preview(self, shown: ast.expr, html: str) -> None:
        name = previewed_name(shown)
        table = self.find(name) if name else None
        if isinstance(table, Data) and table.kind == "rows" and (column := repeated_entity(html)):
            self.groupings.append(GroupBy(column, table.rows, self.place, "preview"))

    def run_uncalled(self, cells: Sequence[Cell]) -> None:
        """Follow the functions that nothing here calls. Their callers go first, for they know the arguments."""
        instances: dict[Class, Value] = {}
        results: dict[str, Value] = {}  # scores that one returns are taken to reach a parameter of the same name
        # In a module that evaluates nothing itself, a call in a comment is an example of use.
        commented_out = switched_off(cell.text for cell in cells) if self.evaluations else frozenset()
        for function in self._uncalled():
            args = self._receiver_of(function, instances)
            if function.node in self.entered:  # making its instance has called it
                continue
            if getattr(function.node, "name", "") in commented_out:
                self._pass_over(function, args)
                continue
            parameters = {each.arg for each in function.node.args.args}
            result = self.enter(function, args, {name: results[name] for name in parameters & results.keys()})
            self._hand_back(result)
            if only(ScoreStage, all_marks(result)) and (name := returned_name(function.node)):
                results[name] = result

    def _uncalled(self) -> Iterator[Function]:
        """Following one may call or define others, so each is looked at when its turn comes."""
        while pending := [function for node, function in self.defined.items() if node not in self.entered]:
            yield from (function for function in objects.callers_first(pending) if function.node not in self.entered)

    def _receiver_of(self, function: Function, instances: dict[Class, Value]) -> list[Value]:
        """The `self` or `cls` that a method takes first. The methods of a class share one instance."""
        if not (owner := function.owner):
            return []
        if owner not in instances:
            instances[owner] = self.instantiate(owner, [], {})
        instance = instances[owner]
        callee = objects.bound(function, instance) if isinstance(instance, Instance) else function
        return callee.args if isinstance(callee, Partial) else []

    def _pass_over(self, function: Function, args: list[Value]) -> None:
        """Its evaluations are dropped, with those of the helpers that only it calls."""
        live, self.evaluations = self.evaluations, {}
        self.enter(function, args, {})
        self.evaluations = live

    def _hand_back(self, result: Value) -> None:
        """An unknown caller scores a split that it gets, and shows a score, unless the chosen recipe goes with it."""
        recipes = [
            leaf for leaf, _ in contents(result) if only(Choice, leaf.marks) and not only(ScoreStage, leaf.marks)
        ]
        if not recipes:
            scores.show(self, result)
        scores.presume_tested(self, [result], beside_training=True)
