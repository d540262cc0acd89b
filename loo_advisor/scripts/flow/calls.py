"""Defining and calling a file's own functions and classes. Other calls go to `dispatch`."""

import ast
from functools import reduce
from pathlib import Path

from loo_advisor.scripts.combine import as_data, either
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.flow import comprehensions, dispatch, objects
from loo_advisor.scripts.flow.modules import Modules
from loo_advisor.scripts.flow.statements import Frame, Statements
from loo_advisor.scripts.flow.syntax import is_unit_test
from loo_advisor.scripts.marks import Choice, ScoreStage, Varies
from loo_advisor.scripts.operations import containers, estimators, iteration
from loo_advisor.scripts.project import Project
from loo_advisor.scripts.values import (
    Class,
    Const,
    Entries,
    Function,
    Imported,
    Instance,
    Method,
    Module,
    OneOf,
    Partial,
    Scope,
    ScriptScorer,
    all_marks,
    constant,
    marked,
    only,
)

MOST_CALL_DEPTH = 60
"""In levels of nesting. A call below this is not entered; its function is followed later, on its own."""


class Calls(Modules):
    def __init__(self, path: Path, step_limit: int, project: Project) -> None:
        super().__init__(path, step_limit, project)
        self.defined: dict[ast.AST, Function] = {}
        self.entered: set[ast.AST] = set()
        self.active: list[Function] = []
        self.arguments = Instance(Class([], {}, []))
        """The defaults of the script's `argparse` options."""

    def define(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> Value:
        if not isinstance(node, ast.ClassDef):
            function = self._function(node)
            function.decorators = frozenset(map(objects.decorator_name, node.decorator_list))
            if not (self.module or is_unit_test(node)):
                self.defined[node] = function
            return function
        bases = [self.evaluate(base) for base in node.bases]
        outer = self.scope
        body = self.scope = Scope(outer)
        self.run(node.body)
        self.scope = outer
        annotated = [each.target for each in node.body if isinstance(each, ast.AnnAssign)]
        cls = Class(bases, body.names, [target.id for target in annotated if isinstance(target, ast.Name)])
        for value in body.names.values():
            if isinstance(value, Function) and value.scope is body:
                value.owner, value.scope = cls, outer
        return cls

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> Function:
        spec = node.args
        pairs = [
            *zip(reversed([*spec.posonlyargs, *spec.args]), reversed(spec.defaults), strict=False),
            *zip(spec.kwonlyargs, spec.kw_defaults, strict=True),
        ]
        defaults = {parameter.arg: self.evaluate(default) for parameter, default in pairs if default}
        return Function(node, self.scope, self.cell, defaults)

    def evaluate_other(self, node: ast.expr) -> Value:
        match node:
            case ast.Call():
                return self._call_expression(node)
            case ast.Lambda():
                return self._function(node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return comprehensions.evaluate(self, node)
            case ast.NamedExpr():
                self.assign(node.target, value := self.evaluate(node.value))
                return value
            case ast.Yield(value=ast.expr() as given) | ast.YieldFrom(value=given) if self.frame.yielded:
                self.frame.is_generator = True
                add = containers.extend if isinstance(node, ast.YieldFrom) else Statements.add
                add(self, self.frame.yielded, self.evaluate(given))
        return Data()

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Module):
            return self.member_of(owner, name)
        if not isinstance(owner, Instance | Class):
            return dispatch.attribute(self, owner, name)
        if isinstance(owner, Instance) and name in owner.names:
            return marked(owner.names[name], owner.marks)
        found = objects.member(objects.lineage(owner.of if isinstance(owner, Instance) else owner), name)
        if isinstance(owner, Instance) and owner.estimator and name in objects.FORWARD_METHODS:
            return owner
        if found is None:
            return owner.names.setdefault(name, Data(marks=owner.marks))
        if isinstance(found, Function) and found.decorators & {"property", "cached_property"}:
            return self.call(found, [owner], {})
        return objects.bound(found, owner)

    def method_of(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Instance) and not objects.member(objects.lineage(owner.of), name):
            return owner.names.get(name) or Method(owner, name)
        return (
            self.attribute(owner, name)
            if isinstance(owner, Instance | Class | Imported | Module)
            else Method(owner, name)
        )

    def _callee(self, node: ast.expr) -> Value:
        match node:
            case ast.Attribute(value=ast.Call(func=ast.Name(id="super"))):
                return self._inherited(node.attr)
            case ast.Attribute():
                return self.method_of(self.evaluate(node.value), node.attr)
            case ast.Name():
                return self.find(node.id) or self.from_library(node.id) or self.look_up(node.id)
        return self.evaluate(node)

    def _inherited(self, name: str) -> Value:
        function = self.active[-1] if self.active else None
        if not (function and function.owner and function.node.args.args):
            return Data()
        found = objects.member(objects.lineage(function.owner)[1:], name)
        return Partial(found, [self.look_up(function.node.args.args[0].arg)]) if found else Data()

    def _call_expression(self, node: ast.Call) -> Value:
        callee = self._callee(node.func)
        match callee, node.args:
            case Imported(path="builtins.zip"), [ast.Starred(value=records)]:
                return iteration.transposed(self, self.evaluate(records))
        args = self.sequence(node.args)
        kwargs: dict[str, Value] = {}
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            if keyword.arg:
                kwargs[keyword.arg] = value
            elif isinstance(value, Entries) and not value.others.items:
                kwargs |= {str(key): marked(each, value.marks) for key, each in value.known.items()}
            else:
                kwargs["**"] = as_data(value)
        if not args.exact:
            kwargs["**"] = Data(marks=all_marks(args))
        self.line = node.func.end_lineno or node.lineno
        result = self.call(callee, args.items, kwargs)
        if (
            constant(kwargs.get("inplace"), bool)
            and isinstance(node.func, ast.Attribute)
            and isinstance(node.func.value, ast.Subscript)
        ):
            self.assign(node.func.value, result)  # `frame["age"].fillna(..., inplace=True)`
        return result

    def call(self, function: Value, args: list[Value], kwargs: dict[str, Value]) -> Value:
        self.descend()
        result = self._call(function, args, kwargs)
        self.depth -= 1
        return result

    def _call(self, function: Value, args: list[Value], kwargs: dict[str, Value]) -> Value:
        match function:
            case Partial():
                return self.call(function.function, function.args + args, function.kwargs | kwargs)
            case Function() if self._may_enter(function):
                result = marked(self.enter(function, args, kwargs), function.marks)
                result = self._as_metric(Call(self, getattr(function.node, "name", ""), args, kwargs), result)
                return self._as_estimator(function, [*args, *kwargs.values()], result)
            case OneOf():
                return reduce(either, (self.call(each, args, kwargs) for each in function.functions))
            case Class():
                return self.instantiate(function, args, kwargs)
            case Imported(path="argparse.ArgumentParser"):
                return self.arguments
            case Imported(path="builtins.getattr") if len(args) > 1 and (name := constant(args[1], str)):
                return self.attribute(args[0], name)
            case Imported(path="types.SimpleNamespace" | "argparse.Namespace"):
                return self.instantiate(Class([], {}, []), [], kwargs)
            case ScriptScorer():
                return estimators.use_scorer(Call(self, "", args, kwargs), function)
            case Imported():
                return marked(dispatch.function(Call(self, function.name, args, kwargs), function), function.marks)
            case Method(receiver=Instance() as instance):
                return self._library_method(instance, Call(self, function.name, args, kwargs))
            case Method():
                return dispatch.method(Call(self, function.name, args, kwargs), function.receiver)
            case Instance() if found := objects.member(objects.lineage(function.of), "__call__"):
                return self.call(found, [function, *args], kwargs) if isinstance(found, Function) else Data()
            case Instance(estimator=ScriptModel()) | ScriptModel() | Data():
                return dispatch.network(Call(self, "", args, kwargs), function)
            case Function(node=ast.FunctionDef(name=name)):
                return dispatch.unknown(Call(self, name, args, kwargs))
        return dispatch.unknown(Call(self, "", args, kwargs))

    def _as_metric(self, call: Call, result: Value) -> Value:
        """A function that is named like a metric gives a score, even if its arithmetic was not followed."""
        if not isinstance(result, Data) or result.has_rows or only(Choice, result.marks):
            return result
        is_lost = all(mark.stage == "prediction" for mark in only(ScoreStage, result.marks))
        return (is_lost and dispatch.named_metric(call)) or result

    def _as_estimator(self, method: Function, given: list[Value], result: Value) -> Value:
        """A class with `fit` and `predict` is a model, even if it is written in plain arithmetic."""
        match getattr(method.node, "name", ""), given:
            case "fit", [Instance() as instance, Data() as inputs, Data() as target, *_]:
                chosen = only(Choice, all_marks(*instance.given))
                instance.learner = ScriptModel(born=self.loops, marks=instance.marks.union(chosen))
                estimators.fit(Call(self, "fit", [], {}), instance.learner, inputs, target)
            case name, [Instance(learner=ScriptModel() as model), Data() as inputs, *_] if (
                name in estimators.PREDICTING
            ):
                if not only(ScoreStage, all_marks(result)):
                    return estimators.predict(self, model, inputs)
        return result

    def _library_method(self, instance: Instance, call: Call) -> Value:
        """A method that the script's class inherits from a library."""
        if instance is self.arguments:
            flag = max((constant(arg, str) or "" for arg in call.args), key=len, default="")
            if call.name == "add_argument" and (default := call.arg(None, "default")):
                name = constant(call.arg(None, "dest"), str) or flag.lstrip("-").replace("-", "_")
                instance.names[name] = default
            return instance
        if call.name == "fit_transform":
            self.call(self.method_of(instance, "fit"), call.args, call.kwargs)
            return self.call(self.method_of(instance, "transform"), call.args[:1], {})
        found = dispatch.registered_member(call, f"{call.name}()", instance)
        model = instance.estimator or instance.learner
        return found or (model and estimators.method(call, model)) or dispatch.unknown(call)

    def _may_enter(self, function: Function) -> bool:
        is_recursive = any(each.node is function.node for each in self.active)
        return not is_recursive and self.depth < MOST_CALL_DEPTH and not self.is_over_allowance

    def enter(self, function: Function, args: list[Value], kwargs: dict[str, Value]) -> Value:
        self.entered.add(function.node)
        self.active.append(function)
        frame = Frame(self.new_list([]))
        parameters = objects.bind_arguments(self, function, args, kwargs)
        for name, value in parameters.items():
            if isinstance(value, Data) and value.rows.are_arguments and value.rows not in self.names_of_rows:
                self.names_of_rows[value.rows].append(str(name))
        with self.visiting(Scope(function.scope, parameters), frame):
            self.cell = function.cell
            if isinstance(function.node, ast.Lambda):
                frame.returned.append(self.evaluate(function.node.body))
            else:
                self.run(function.node.body)
        self.active.pop()
        if frame.is_generator and frame.yielded:
            return frame.yielded
        return reduce(either, frame.returned) if frame.returned else Const(None)

    def instantiate(self, cls: Class, args: list[Value], kwargs: dict[str, Value]) -> Value:
        classes = objects.lineage(cls)
        given = (*args, *kwargs.values())
        marks = all_marks(*given)
        instance = Instance(cls, given=given, marks=frozenset(only(Varies, marks)))
        if objects.is_network(classes):
            instance.estimator = ScriptModel("Module", born=self.loops, marks=instance.marks | set(only(Choice, marks)))
        initialiser = objects.member(classes, "__init__")
        if not isinstance(initialiser, Function):
            fields = [name for each in reversed(classes) for name in each.fields]
            instance.names.update([*zip(fields, args, strict=False), *kwargs.items()])
            initialiser, args, kwargs = objects.member(classes, "__post_init__"), [], {}
        if isinstance(initialiser, Function):
            self.call(initialiser, [instance, *args], kwargs)
        return instance
