"""Python's built-in functions, and the parts of the standard library and of joblib that pass values along."""

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.facts import Marks, Statistic, Varies
from loo_advisor.scripts.library import arrays, containers, estimators, iteration
from loo_advisor.scripts.library.catalog import words
from loo_advisor.scripts.values import (
    LONGEST_TEXT,
    Const,
    Data,
    Entries,
    Imported,
    Items,
    Model,
    Partial,
    Value,
    all_marks,
    constant,
    marked,
    only,
)

_PASS_THROUGH = words("iter reversed tqdm track delayed lru_cache cache staticmethod classmethod")
_COPIES = words("list tuple sorted copy deepcopy")
_PACKAGES = words("builtins copy itertools functools collections joblib tqdm rich dataclasses")


def size_of(data: Data) -> Data:
    is_groups = data.kind in ("unique", "grouped")
    kind = "group-count" if is_groups else "size" if data.has_rows else "number"
    return Data(kind, data.sources, data.parts, marks=frozenset(only(Varies, data.marks)))  # type: ignore[arg-type]


def function(call: Call, package: str) -> Value | None:
    if package not in _PACKAGES:
        return None
    context, name, first = call.context, call.name, call.arg(0)
    if name in ("range", "trange"):
        return iteration.counting(call)
    if name in ("zip", "enumerate"):
        return iteration.together(call)
    if name == "product":
        return iteration.product(call)
    if name in ("dict", "OrderedDict", "defaultdict"):
        return _dictionary(call)
    if name == "Parallel":
        return Imported("builtins.list")
    if name == "field":
        factory = call.arg(None, "default_factory")
        return context.call(factory, [], {}) if factory else call.arg(None, "default")
    if first is None:
        return context.new_list([]) if name in ("list", "set", "tuple") else None
    if name in _PASS_THROUGH:
        return first
    if name in _COPIES:
        return _copy(call, first)
    if name == "partial":
        return Partial(first, call.args[1:], call.kwargs)
    if name == "map":
        return containers.mapped(context, first, call.args[1:])
    return _of_value(call, first)


def _of_value(call: Call, first: Value) -> Value | None:
    name = call.name
    if name == "len":
        is_literal = isinstance(first, Items) and first.exact
        return Const(len(first.items)) if isinstance(first, Items) and is_literal else size_of(as_data(first))
    if name == "next":
        return containers.first_of(call)
    if name in ("max", "min") and not (len(call.args) == 1 and isinstance(first, Data) and not call.kwargs):
        return containers.pick(call)
    if name in ("str", "repr", "format", "int", "float"):
        is_unchanged = isinstance(first, Data) or constant(first, str if name == "str" else int) is not None
        return first if is_unchanged else as_data(first)
    if name in ("isinstance", "hasattr", "callable", "type", "bool"):
        return Data("number", frozenset(), marks=frozenset(only(Varies, all_marks(first))))
    if name in ("sum", "max", "min", "abs", "round", "pow", "set", "any", "all"):
        return arrays.apply(Call(call.context, name, call.args[1:] if name == "pow" else [], {}), as_data(first))
    return None


def text_method(call: Call, text: str, marks: Marks) -> Value:
    if call.name == "split" and not call.values:
        return call.context.new_list([Const(word, marks=marks) for word in text.split()])
    marks, filler = marks | call.marks, constant(call.arg(0), str)
    slot = {"format": "{}", "__mod__": "%s"}.get(call.name)
    if slot and filler and len(call.values) == 1 and len(text) + len(filler) <= LONGEST_TEXT and slot in text:
        return Const(text.replace(slot, filler, 1), marks=marks)
    return Data("labels", frozenset(), marks=marks)


def _dictionary(call: Call) -> Entries:
    context = call.context
    entries = context.new_dict({})
    if call.name == "defaultdict":
        entries.factory = call.arg(0)
    elif first := call.arg(0):
        containers.merge_into(context, entries, first)
    entries.known.update(call.kwargs.items())
    return entries


def _copy(call: Call, value: Value) -> Value:
    if isinstance(value, Model):
        return estimators.clone(call.context, value).but(fit=value.fit, search=value.search)
    if isinstance(value, Entries) and "copy" not in call.name:
        value = containers.method(Call(call.context, "keys", [], {}), value) or value
    if isinstance(value, Data) and value.table and value.table.is_frame and "copy" not in call.name:
        return Data("labels", frozenset())
    if call.name == "sorted":  # the order tells of the statistics that it rests on
        key = call.arg(None, "key")
        keys = containers.mapped(call.context, key, [value]) if key else value
        value = marked(value, only(Statistic, all_marks(keys)))
    copied = containers.duplicate(call.context, value) if isinstance(value, Items | Entries) else value.but()
    return copied.but(ranked=True) if call.name == "sorted" and isinstance(copied, Items | Data) else copied
