"""Sends each call into a library to its handler. What has none yields an unknown value."""

import re
import sys
from itertools import pairwise

from loo_advisor.concepts.metrics import metric_of_function
from loo_advisor.scripts.combine import as_data, side_by_side, some_rows
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Marks, Value
from loo_advisor.scripts.facts import ScriptFit, ScriptModel
from loo_advisor.scripts.library import registry
from loo_advisor.scripts.marks import Choice, NetworkOutput, Ordered, Statistic
from loo_advisor.scripts.operations import (
    arrays,
    choices,
    containers,
    estimators,
    files,
    indexing,
    iteration,
    labels,
    masks,
    scores,
    series,
    splitting,
    stacking,
    statistics,
    storing,
    validation,
)
from loo_advisor.scripts.operations.catalog import STEP_KINDS, WRAPPERS, words
from loo_advisor.scripts.operations.validation import as_model
from loo_advisor.scripts.rows import Unfollowed
from loo_advisor.scripts.skimming import as_template
from loo_advisor.scripts.values import (
    LONGEST_TEXT,
    Const,
    Entries,
    Function,
    Imported,
    Instance,
    Items,
    Method,
    Partial,
    Splitter,
    all_marks,
    constant,
    contents,
    marked,
    only,
    ratings,
    strings,
    union,
    without,
)

_VIEWS = words("loc iloc at iat str dt cat codes style")
_PRINTS = words("print display info debug format plot scatter hist imshow")
_METRIC = re.compile(r"(score|metric|accuracy|error|loss|index|auc|r2|msl?e|map?e)(_|$)", re.IGNORECASE)
"""How a word ends in the name of a function that returns a score."""
_PREDICTORS = ("Classifier", "Regressor", "Regression")
_MARKERS = words("plot scatter bar barh fill fill_between annotate")
_GUIDES = ("lim", "hline", "vline", "hlines", "vlines", "ticks", "axis")
"""A plot's limits and guide lines claim no score."""


def function(call: Call, imported: Imported) -> Value:
    call.package = imported.path.partition(".")[0]
    results = (handler(call) for handler in registry.function_handlers(imported.path))
    return next(filter(None, results), None) or unknown(call)


def registered_member(call: Call, key: str, receiver: Value) -> Value | None:
    return next(filter(None, (handler(call, receiver) for handler in registry.member_handlers(key))), None)


def named_metric(call: Call) -> Data | None:
    """The score, if a function is named like a metric and is given predictions beside the true values."""
    for pair in pairwise(call.args[:3]) if _METRIC.search(call.name) else ():
        if scores.are_predictions_and_truth(*pair):
            cut = side_by_side([each for each in call.values if each not in pair])
            swept = choices.thresholded(side_by_side(pair), cut)
            return scores.score(call.context, None, [marked(each, swept) for each in pair])
    return None


def unknown(call: Call, *receiver: Value) -> Data:
    """It may show its arguments, learn from them, return any of their rows, and give something else each time."""
    context = call.context
    if score := named_metric(call):
        return score
    if call.name in ("print", "info"):
        scores.announce(context, *call.values)
    if call.name == "text":  # the other arguments are its position
        scores.show(context, *call.args[-1:])
    elif not call.name.endswith(_GUIDES):
        scores.show(context, *call.values, is_plot=call.name in _MARKERS)
    result = scores.unfollowed(side_by_side([*receiver, *call.values]))
    marks = union([statistics.ratings_only(all_marks(result)), context.varying])
    for objective in call.values:  # an optimiser, such as Hyperopt's `fmin`, returns what scores best
        if _may_be_objective(objective):
            fixed = call.arg(None, "args") or (call.arg(2) if call.package == "scipy" else None)
            chosen, best_score = choices.optimise(
                context, objective, *(fixed.items if isinstance(fixed, Items) else ())
            )
            marks = union([marks, chosen])
            if any(choice.evaluation.shown for choice in only(Choice, chosen)):  # each trial's score, so the best too
                scores.show(context, Data(marks=best_score))
            if call.package == "scipy":
                return Data(marks=marks, columns={"fun": best_score})
    if not result.has_rows:
        return Data(marks=marks)
    if call.name not in _PRINTS:
        _may_train(call)
    for model in (value for value in call.values if isinstance(value, ScriptModel)):  # it may score it on these rows
        scores.confirm(validation.confirmations(model, result.rows))
        if model.fit:
            model.fit.predicted.add(result.rows)
    marks = union([marks, labels.from_pairs(context, f"{call.name or 'a function'}()", call.values)])
    returned = Data("rows", result.sources, result.parts, marks=marks)
    if series.asks_for_overlapping_windows(call):
        returned = series.as_windows(context, returned)
    return some_rows(returned, Unfollowed(result.parts, call.name if call.name and not receiver else None))


def _may_be_objective(value: Value) -> bool:
    function = value.function if isinstance(value, Partial) and value.kwargs else value
    return isinstance(function, Function) and not function.owner


def _may_train(call: Call) -> None:
    """An unknown function that is given a fold's training rows probably fits a model to them."""
    context = call.context
    leaves = (leaf for value in call.values for leaf, _ in contents(value))
    given = [each for each in leaves if isinstance(each, Data) and each.kind in ("rows", "batches")]
    tested = [data for data in given if any(side == "test" for _, side in masks.folds_in(data))]
    if len({data.variable for data in tested}) > 1:  # the inputs and the target
        scores.presume_tested(context, tested)
    for data in given:
        for split, side in masks.folds_in(data):
            bare = context.evaluations.get(split)
            if bare and side == "train" and not bare.fit:
                bare.fit = ScriptFit(data.but(), None, context.place, ())
                bare.tested = data.rows._replace(parts=data.parts - {split.train})


def network(call: Call, callee: Value) -> Value:
    """A call of an object, which may be a network, a loss, or a layer that predictions pass through."""
    context = call.context
    arrays = [each for each in map(as_data, call.values) if each.has_rows]
    outputs = [each for each in arrays if only(NetworkOutput, each.marks)]
    if not arrays:
        return unknown(call)
    if outputs and len(outputs) < len(arrays):
        return scores.score(context, None, [*arrays])
    if outputs:
        return side_by_side(arrays)
    model = as_model(callee)
    is_known = model.fit or not isinstance(callee, Data)
    result = estimators.predict(context, model, arrays[0]) if is_known else unknown(call)
    return result.but(marks=result.marks | {NetworkOutput(model, arrays[0]), *only(Choice, callee.marks)})


def attribute(context: Context, owner: Value, name: str) -> Value:
    if isinstance(owner, Imported):
        return Imported(f"{owner.path}.{name}")
    if registry.member_handlers(name) and (found := registered_member(Call(context, name, [], {}), name, owner)):
        return found
    if isinstance(owner, ScriptModel):
        return estimators.attribute(context, owner, name) or _unfitted(owner, name)
    if isinstance(owner, Splitter) and name in owner.settings:
        return owner.settings[name]
    if isinstance(owner, Const) and isinstance(owner.value, str) and name in ("parent", "parents"):
        parents: list[Value] = [files.parent(owner.value, levels) for levels in range(1, 6)]
        return parents[0] if name == "parent" else Items(parents)
    if not isinstance(owner, Data):
        return Method(owner, name)
    if name in _VIEWS or (name == "data" and only(NetworkOutput, owner.marks)):
        return owner
    if name == "T":
        return arrays.apply(Call(context, "transpose", [], {}), owner)
    if name in ("values", "A", "array"):
        return owner.but(table=owner.table and owner.table._replace(is_frame=False))
    if name in ("shape", "size"):
        return arrays.size_of(owner).but(kind="shape") if name == "shape" else arrays.size_of(owner)
    if name == "index" and owner.has_rows:
        return owner.but(kind="key" if owner.kind in ("key", "fold-mask") else "positions", columns={}, table=None)
    if name in ("columns", "index"):
        return indexing.labels_of(owner)
    if owner.estimator and (found := estimators.attribute(context, as_model(owner), name)):
        return found
    return indexing.select_columns(context, owner, Const(name))


def _unfitted(model: ScriptModel, name: str) -> Value:
    return Data("summary", frozenset(), marks=model.marks) if name.endswith("_") else Method(model, name)


def method(call: Call, receiver: Value) -> Value:
    if result := registered_member(call, f"{call.name}()", receiver):
        return result
    if isinstance(receiver, ScriptModel):
        result = estimators.method(call, receiver)
    elif isinstance(receiver, Splitter):
        result = _splitter_method(call, receiver)
    elif isinstance(receiver, Items | Entries):
        result = containers.method(call, receiver)
    elif isinstance(receiver, Const) and isinstance(receiver.value, str):
        result = files.path_method(call, receiver.value) or _text_method(call, receiver.value, receiver.marks)
    if result is None and isinstance(receiver, Data | Items):
        result = _data_method(call, as_data(receiver))
    return result or unknown(call, receiver)


def _text_method(call: Call, text: str, marks: Marks) -> Value:
    if call.name == "split" and not call.values:
        return call.context.new_list([Const(word, marks=marks) for word in text.split()])
    marks, filler = without(marks | call.marks, Ordered), constant(call.arg(0), str)
    slot = {"format": "{}", "__mod__": "%s"}.get(call.name)
    if slot and call.args:
        series.note_subject_in_path(call.context, re.split("[{%]", text)[0], call.args[0])
    if slot and filler and len(call.values) == 1 and len(text) + len(filler) <= LONGEST_TEXT and slot in text:
        return Const(text.replace(slot, filler, 1), marks=marks)
    return Data("labels", frozenset(), marks=marks, template=as_template(text) if slot else None)


def _splitter_method(call: Call, splitter: Splitter) -> Value | None:
    if call.name == "split":
        return splitting.folds(call, splitter)
    if call.name == "get_n_splits" and splitter.name == "LeaveOneOut" and call.args:
        return arrays.size_of(as_data(call.args[0]))
    return Data("number", frozenset())


def _data_method(call: Call, data: Data) -> Value | None:
    name, first = call.name, call.arg(0, "X", "x")
    takes_data = isinstance(first, Data | Items | Instance)
    if (name in estimators.METHODS and (takes_data or data.estimator)) or (name == "sample" and data.estimator):
        return estimators.method(call, as_model(data))
    if name == "split" and isinstance(first, Data) and first.has_rows:
        return splitting.folds(call, data)
    if name in ("iterrows", "itertuples") or (name == "items" and data.table):
        return iteration.rows_of(call, data)
    if name in ("items", "values", "keys"):
        return marked(Data("labels" if name == "keys" else "rows"), all_marks(data))
    if name == "remove" and data.kind == "positions" and call.args:
        vars(data).update(vars(indexing.drop_rows(call.context, data, call.args[0])))
        return Const(None)
    if name == "insert" and data.table and len(call.args) == 3:
        storing.store(call.context, data, [call.args[1]], call.args[2])
        return Const(None)
    if name in ("append", "_append", "extend", "insert", "remove"):
        data.header = data.header.without(strings(first)) if data.header and name == "remove" else None
        data.marks = union([data.marks, call.marks, frozenset(only(Statistic, call.context.control))])
        return stacking.stack(Call(call.context, "append", [data, *call.args[-1:]], {}))
    if name == "update":
        data.marks = union([data.marks, ratings(call.marks)])
    if name == "size":
        return arrays.size_of(data)
    if name == "plot":
        scores.show(call.context, data)
    return arrays.apply(call, data) if arrays.knows(name) else None


def likely_module(name: str, star_imports: list[str]) -> str | None:
    """Which of these libraries an unbound name came from."""
    modules = [each for each in star_imports if each.partition(".")[0] in registry.known_packages()]
    modules = [each for each in modules if each.partition(".")[0] not in sys.stdlib_module_names]
    exact = [each for each in modules if registry.is_registered(each.partition(".")[0], name)]
    if "numpy" in modules and arrays.knows(name):
        return "numpy"
    is_distinctive = ("_" in name or name[0].isupper()) and registry.is_registered("sklearn", name)
    is_known = name in STEP_KINDS or name in WRAPPERS or metric_of_function(name) or name.endswith(_PREDICTORS)
    default = "sklearn" if is_distinctive or is_known else None
    if "sklearn.metrics" in modules and not exact:
        return "sklearn.metrics"
    return next((each.partition(".")[0] for each in exact or sorted(modules, key="numpy".__eq__)), default)
