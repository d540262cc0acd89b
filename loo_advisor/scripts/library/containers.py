"""Lists, dicts, iteration and Python's built-in functions."""

from typing import NamedTuple

from loo_advisor.scripts.combine import as_data, either
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.facts import Loop, Outcome, Split, Varies
from loo_advisor.scripts.library import indexing, scores, splitting
from loo_advisor.scripts.library.indexing import Index, Span
from loo_advisor.scripts.values import (
    Const,
    Data,
    Entries,
    Items,
    Value,
    all_marks,
    constant,
    marked,
    only,
    union,
    without,
)

MOST_UNROLLED = 12
"""A loop over a literal list of up to this many models, splitters or metrics is followed once for each."""
_SCHEME_OF_KIND = {"size": "loo", "positions": "loo", "rows": "loo", "group-count": "logo", "unique": "logo"}


class Pass(NamedTuple):
    """One trip through a loop's body. With `loops`, it stands for any number of trips."""

    item: Value
    loops: tuple[Loop, ...] = ()


def passes(context: Context, iterable: Value, unroll: bool = True) -> list[Pass]:
    if isinstance(iterable, Entries):
        iterable = _view(context, iterable, "keys")
    if isinstance(iterable, Data) and iterable.kind == "grouped":
        iterable = rows_of(Call(context, "items", [], {}), iterable)
    if not isinstance(iterable, Items):
        return [_over_data(context, as_data(iterable))]
    items = [marked(item, iterable.marks) for item in iterable.items]
    only_numbers = all(isinstance(item, Const) and type(item.value) in (int, float) for item in items)
    if iterable.exact and not (only_numbers and len(items) > 1) and unroll and len(items) <= MOST_UNROLLED:
        return [Pass(item) for item in items]
    if iterable.across and unroll and 1 < len(items) <= MOST_UNROLLED:
        return [Pass(marked(item, map(Varies, iterable.across)), iterable.across) for item in items]
    loops = iterable.across or (Loop(len(items) if iterable.exact else None),)
    return [Pass(marked(_typical(items), map(Varies, loops)), loops)]


def _typical(items: list[Value]) -> Value:
    if items and all(constant(item, str) for item in items):
        return Data("labels", frozenset(), marks=all_marks(*items))
    typical = items[0] if items else Data()
    for item in items[1:]:
        typical = either(typical, item)
    return typical


def _over_data(context: Context, data: Data, passes: int | None = None) -> Pass:
    """Any loop over rows or values may turn out to hold each of them out in turn."""
    loop = Loop(passes)
    marks = all_marks(data) | {Varies(loop)}
    is_frame = data.kind == "rows" and data.table and data.table.is_frame
    if data.kind in ("labels", "summary") or is_frame:
        return Pass(Data("labels" if is_frame else data.kind, frozenset(), marks=marks), (loop,))
    if data.kind == "key":  # one of a fold's indices still belongs to that fold
        return Pass(data.but(marks=marks), (loop,))
    split = Split(_SCHEME_OF_KIND.get(data.kind), context.place, real=False, declared=False)
    split.one_row = data.kind in ("size", "positions")
    split.groups = data if data.kind == "unique" else None
    if data.kind == "rows":  # its items may be rows, or names of groups
        split.scheme = None
    loop.splits.add(split)
    item = data.but(kind="rows" if data.kind == "rows" else "key", parts=data.parts | {split.test}, marks=marks)
    item.table = data.table and data.table._replace(is_frame=False)
    return Pass(item, (loop,))


def _series(context: Context, each: Pass) -> Items:
    return Items([each.item], False, context.loops, each.loops)


def counting(call: Call) -> Value:
    """`range(...)`."""
    bounds = [constant(bound, int) for bound in call.args]
    stop = as_data(call.arg(1 if len(call.args) > 1 else 0))
    count = None
    if len(bounds) in (1, 2) and None not in bounds:
        count = max(0, (bounds[-1] or 0) - (bounds[0] or 0 if len(bounds) == 2 else 0))
    if stop.kind == "size" and len(call.args) < 3:
        return stop.but(kind="positions", table=None, marks=frozenset(only(Varies, stop.marks)))
    kind = stop.kind if stop.kind == "group-count" else "number"
    each = _over_data(call.context, Data(kind, frozenset(), marks=call.marks), count)
    return _series(call.context, each)


def together(call: Call) -> Value:
    """`zip(...)` and `enumerate(...)`."""
    context = call.context
    iterables = call.args[:1] if call.name == "enumerate" else call.args
    columns = [passes(context, iterable) for iterable in iterables]
    if columns and all(not each.loops for column in columns for each in column):
        rows = [[each.item for each in row] for row in zip(*columns, strict=False)]
        numbered = [[Const(number), *row] if call.name == "enumerate" else row for number, row in enumerate(rows)]
        return context.new_list([context.new_list(row) for row in numbered])
    firsts = [passes(context, iterable, unroll=False)[0] for iterable in iterables]
    items, loops = [each.item for each in firsts], tuple(dict.fromkeys(loop for each in firsts for loop in each.loops))
    if call.name == "enumerate" and items:
        own = frozenset(split.test for loop in loops for split in loop.splits if not split.declared)
        items.insert(0, Data("key" if own else "number", frozenset(), own, marks=frozenset(map(Varies, loops))))
    return _series(context, Pass(context.new_list(items), loops))


def product(call: Call) -> Value:
    context = call.context
    combinations = [Pass(Items([]))]
    for iterable in call.args:
        choices = passes(context, iterable)
        if len(combinations) * len(choices) > MOST_UNROLLED:
            choices = passes(context, iterable, unroll=False)
        combinations = [
            Pass(Items([*unpack(context, chosen.item, 0), each.item]), chosen.loops + each.loops)
            for chosen in combinations
            for each in choices
        ]
    loops = tuple(dict.fromkeys(loop for each in combinations for loop in each.loops))
    return Items([each.item for each in combinations], not loops, context.loops, loops)


def rows_of(call: Call, data: Data) -> Value:
    """`iterrows()`, `itertuples()` and `items()` of a table, and iteration over its groups."""
    context = call.context
    each = _over_data(context, data.but(kind="unique" if data.kind == "grouped" else "positions"))
    rows = as_data(each.item).but(kind="rows", table=data.table and data.table._replace(path=None))
    label = as_data(each.item).but(columns={}, marks=frozenset(map(Varies, each.loops)))
    return _series(context, each._replace(item=rows if call.name == "itertuples" else context.new_list([label, rows])))


def unpack(context: Context, value: Value, count: int) -> list[Value]:
    """The items of a sequence. If they are not known, `count` stand-ins."""
    if isinstance(value, Items) and value.exact:
        return [marked(item, value.marks) for item in value.items]
    data = as_data(value)
    if data.kind == "shape":
        return [data.but(kind="number" if position else "size") for position in range(count)]
    return [indexing.named_piece(data, position) for position in range(count)]


def item_of(context: Context, container: Items | Entries, index: Index) -> Value:
    if isinstance(index, Span):
        return _slice_of(container, index) if isinstance(container, Items) else container
    inherited = union([container.marks, without(all_marks(index), Outcome)])
    if isinstance(container, Entries):
        if container.factory and not (
            index.value in container.known if isinstance(index, Const) else container.others.items
        ):
            _store_default(context, container, index, context.call(container.factory, [], {}))
        if isinstance(index, Const) and index.value in container.known:
            return marked(container.known[index.value], inherited)
        container = _view(context, container, "values", only_others=isinstance(index, Const))
    elif (position := constant(index, int)) is not None:
        if container.ranked and position in (0, -1):
            inherited |= scores.choices(container)
        elif container.exact and -len(container.items) <= position < len(container.items):
            return marked(container.items[position], inherited)
    if indexing.folds_in(as_data(index)) and context.loops:  # `folds[k]`, in a loop over k
        if not any(split.real for loop in container.across for split in loop.splits):
            return (
                indexing.select_rows(context, as_data(container), index)
                if _holds_data(container)
                else marked(_typical(container.items), inherited)
            )
        context.loops[-1].splits.update(split for loop in container.across for split in loop.splits)
    return marked(_typical(container.items), inherited)


def _holds_data(container: Items) -> bool:
    return all(isinstance(item, Data) and item.has_rows for item in container.items)


def _slice_of(items: Items, span: Span) -> Value:
    ends = [constant(end, int) for end in span]
    if items.exact and all(end is None or number is not None for end, number in zip(span, ends, strict=True)):
        return items.but(items=items.items[ends[0] : ends[1] : ends[2] or None])
    return items.but(items=list(items.items), exact=False, marks=union([items.marks, all_marks(*span)]))


def store(context: Context, container: Items | Entries, index: Index, value: Value) -> None:
    if isinstance(container, Items):
        position = None if isinstance(index, Span) else constant(index, int)
        if container.exact and position is not None and 0 <= position < len(container.items):
            container.items[position] = value
        else:
            container.exact = False
            context.add(container, value)
    elif isinstance(index, Const):
        context.write(container.known, index.value, value)
    elif not isinstance(index, Span):
        container.others.exact = False
        context.add(container.others, Items([index, value]))


def _view(context: Context, entries: Entries, name: str, only_others: bool = False) -> Items:
    pairs = [] if only_others else [[Const(key), value] for key, value in entries.known.items()]
    pairs += [unpack(context, pair, 2) for pair in entries.others.items]
    items = [pair[0] if name == "keys" else pair[1] if name == "values" else Items(pair) for pair in pairs]
    return entries.others.but(items=items, marks=union([entries.marks, entries.others.marks]))


def merge_into(context: Context, entries: Entries, other: Value) -> None:
    if isinstance(other, Entries):
        other = _view(context, other, "items")
    if not isinstance(other, Items):
        store(context, entries, Data("labels"), as_data(other))
        return
    for each in passes(context, other) if not other.exact else map(Pass, unpack(context, other, 0)):
        pair = unpack(context, each.item, 2)
        with context.inside(*each.loops):
            store(context, entries, pair[0], pair[-1]) if pair else None


def extend(context: Context, items: Items, more: Value) -> None:
    if isinstance(more, Items):
        with context.inside(*more.across):
            for item in list(more.items):
                context.add(items, marked(item, more.marks))
    else:
        context.add(items, more)
    items.exact = items.exact and isinstance(more, Items) and more.exact


def method(call: Call, container: Items | Entries) -> Value | None:
    context, name, first = call.context, call.name, call.arg(0)
    if name == "copy":
        return duplicate(context, container)
    if isinstance(container, Entries):
        return _dict_method(call, container)
    if name in ("append", "add", "insert") and call.args:
        context.add(container, marked(call.args[-1], context.control))
        container.exact = container.exact and name == "append"
    elif name in ("extend", "update") and first:
        extend(context, container, first)
    elif name == "index" and first:
        return Data("number", frozenset(), marks=without(first.marks, Outcome))
    elif name in ("pop", "remove", "sort", "reverse", "clear"):
        container.exact, container.ranked = False, name == "sort"
        container.marks = union([container.marks, call.marks, context.varying])
        return _typical(container.items)
    else:
        return None
    return Const(None)


def _dict_method(call: Call, entries: Entries) -> Value | None:
    context, key, default = call.context, call.arg(0), call.arg(1)
    if call.name in ("keys", "values", "items"):
        return _view(context, entries, call.name)
    if call.name == "update":
        for other in (*call.args, context.new_dict({**call.kwargs})):  # type: ignore[dict-item]
            merge_into(context, entries, other)
        return Const(None)
    if call.name not in ("get", "pop", "setdefault") or not key:
        return None
    is_missing = isinstance(key, Const) and key.value not in entries.known and not entries.others.items
    if call.name == "setdefault" and default and (is_missing or not isinstance(key, Const)):
        _store_default(context, entries, key, default)
        return default
    return (default or Const(None)) if is_missing else item_of(context, entries, key)


def _store_default(context: Context, entries: Entries, key: Value, default: Value) -> None:
    if isinstance(default, Items):  # it lasts as long as the dict does, not for one pass of a loop
        default.born = entries.others.born
    store(context, entries, key, default)


def duplicate(context: Context, container: Items | Entries) -> Value:
    if isinstance(container, Items):
        return container.but(items=list(container.items), born=context.loops)
    return container.but(known=dict(container.known), others=duplicate(context, container.others))


def pick(call: Call) -> Value:
    """`max(...)` or `min(...)` of a container or of several values, by a key if one is given."""
    context = call.context
    rivals = call.args[0] if len(call.args) == 1 else context.new_list(call.args)
    item = passes(context, rivals, unroll=False)[0].item
    if key := call.arg(None, "key"):
        keys = [context.call(key, [each.item], {}) for each in passes(context, rivals)]
        chosen = scores.choices(context.new_list(keys))
    else:  # `max(0, score)` only sets a floor
        is_floor = len(call.args) == 2 and any(isinstance(each, Const) for each in call.args)
        chosen = frozenset() if is_floor else scores.choices(rivals)
    return marked(item if key or isinstance(item, Items) else as_data(rivals).but(kind="number"), chosen)


def first_of(call: Call) -> Value:
    """`next(...)`."""
    iterable = call.arg(0) or Data()
    if isinstance(iterable, Items) and not call.context.loops:
        splitting.single_fold(iterable)
    return passes(call.context, iterable, unroll=False)[0].item
