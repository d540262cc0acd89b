"""Loops: what one pass over a list, a range, a table or a set of folds is given."""

from itertools import islice
from typing import NamedTuple

from loo_advisor.scripts.combine import as_data, either
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Position, Value
from loo_advisor.scripts.facts import Loop, ScriptSplit
from loo_advisor.scripts.marks import Varies
from loo_advisor.scripts.operations import indexing, series, splitting
from loo_advisor.scripts.values import (
    MOST_CONTENTS,
    Const,
    Entries,
    Items,
    Splitter,
    all_marks,
    constant,
    marked,
    only,
    union,
)

MOST_UNROLLED = 12
"""A loop over a literal list of up to this many models, splitters or metrics is followed once for each."""
_SCHEME_OF_KIND = {"positions": "loo", "group-count": "logo", "unique": "logo"}
"""The items of any other array may be rows, or names of groups."""


class Pass(NamedTuple):
    """One trip through a loop's body. With `loops`, it stands for any number of trips."""

    item: Value
    loops: tuple[Loop, ...] = ()


def passes(context: Context, iterable: Value, unroll: bool = True) -> list[Pass]:
    if isinstance(iterable, Entries):
        iterable = view(iterable, "keys")
    if isinstance(iterable, Splitter):  # as before scikit-learn 0.20
        iterable = splitting.folds(Call(context, "split", [], {"**": Data()}), iterable)
    if isinstance(iterable, Data) and iterable.kind == "grouped":
        iterable = rows_of(Call(context, "items", [], {}), iterable)
    if isinstance(iterable, Data) and iterable.kind == "batches":
        return [_over_batches(iterable)]
    if not isinstance(iterable, Items):
        return [_over_data(context, as_data(iterable))]
    items = [marked(series.taken_out(item), iterable.marks) for item in iterable.items]
    only_numbers = all(isinstance(item, Const) and type(item.value) in (int, float) for item in items)
    if iterable.exact and not (only_numbers and len(items) > 1) and unroll and len(items) <= MOST_UNROLLED:
        return [Pass(item) for item in items]
    if iterable.across and unroll and 1 < len(items) <= MOST_UNROLLED:
        return [Pass(marked(item, map(Varies, iterable.across)), iterable.across) for item in items]
    is_count = iterable.exact and all(constant(each, int) is not None for each in items)
    loops = iterable.across or (Loop(len(items) if is_count else None, len(items) if iterable.exact else None),)
    return [Pass(marked(typical(items), map(Varies, loops)), loops)]


def typical(items: list[Value]) -> Value:
    if items and all(constant(item, str) for item in items):
        return Data("labels", frozenset(), marks=all_marks(*items))
    merged = items[0] if items else Data()
    for item in items[1:]:
        merged = either(merged, item)
    return merged


def _over_batches(batches: Data) -> Pass:
    loop = Loop()
    return Pass(batches.but(kind="rows", table=None), (loop,))


def _over_data(context: Context, data: Data, passes: int | None = None) -> Pass:
    """Any loop over rows or values may turn out to hold each of them out in turn."""
    loop = Loop(passes, passes, data.lists_files)
    marks = series.one_window(context, all_marks(data), loop) | {Varies(loop)}
    is_frame = data.kind == "rows" and data.table and data.table.is_frame
    if data.kind in ("labels", "summary") or is_frame:
        return Pass(Data("labels" if is_frame else data.kind, frozenset(), marks=marks), (loop,))
    if data.kind == "key":  # one of a fold's indices still belongs to that fold
        loop.has_indices = True
        return Pass(data.but(marks=marks), (loop,))
    split = ScriptSplit(_SCHEME_OF_KIND.get(data.kind), context.place, real=False, declared=False)
    split.one_row = data.kind in ("number", "positions")
    split.groups = data if data.kind == "unique" else None
    loop.splits.add(split)
    loop.rows = data.rows if data.sources and data.kind in ("rows", "positions") else None
    item = data.but(kind="rows" if data.kind == "rows" else "key", parts=data.parts | {split.test}, marks=marks)
    item.lists_files = False
    item.table = data.table and data.table._replace(is_frame=False)
    item.offset = 0
    item.position = data.position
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
        return stop.but(
            kind="positions", table=None, position=Position(1, 0), marks=frozenset(only(Varies, stop.marks))
        )
    kind = stop.kind if stop.kind == "group-count" else "number"
    counter = Data(kind, frozenset(), position=series.stepping(call.arg(2) or Const(1)), marks=call.marks)
    each = _over_data(call.context, series.between(call.context, counter, call.arg(0), call.arg(1)), count)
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
    innermost = {each.loops[-1] for each in firsts if each.loops}
    for loop in innermost:
        loop.in_step |= innermost
    if call.name == "enumerate" and items:
        own = frozenset(split.test for loop in loops for split in loop.splits if not split.declared)
        varies = frozenset(map(Varies, loops))
        items.insert(0, Data("key" if own else "number", frozenset(), own, offset=0, marks=varies))
    return _series(context, Pass(context.new_list(items), loops))


def transposed(context: Context, records: Value) -> Value:
    """`zip(*records)`: a list for each of their fields."""
    record = typical(records.items) if isinstance(records, Items) else None
    if not (isinstance(records, Items) and isinstance(record, Items) and record.exact) or records.exact:
        return together(Call(context, "zip", unpack(records, 1), {}))
    return context.new_list([records.but(items=[field]) for field in unpack(record, 0)])


def product(call: Call) -> Value:
    context = call.context
    combinations = [Pass(Items([]))]
    for iterable in call.args:
        choices = passes(context, iterable)
        if len(combinations) * len(choices) > MOST_UNROLLED:
            choices = passes(context, iterable, unroll=False)
        combinations = [
            Pass(Items([*unpack(chosen.item, 0), each.item]), chosen.loops + each.loops)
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


def unpack(value: Value, count: int) -> list[Value]:
    """The items of a sequence. If they are not known, `count` stand-ins."""
    if isinstance(value, Items) and value.exact:
        return [marked(item, value.marks) for item in value.items]
    data = as_data(value)
    if data.labels and count > 1:  # a batch
        return [data, *[data.labels.but(sources=data.sources, parts=data.parts, kind="rows")] * (count - 1)]
    if data.kind == "shape":
        return [data.but(kind="number" if position else "size") for position in range(count)]
    return [indexing.named_piece(data, position) for position in range(count)]


def view(entries: Entries, name: str, only_others: bool = False) -> Items:
    pairs = [] if only_others else [[Const(key), value] for key, value in islice(entries.known.items(), MOST_CONTENTS)]
    pairs += [unpack(pair, 2) for pair in entries.others.items]
    items = [pair[0] if name == "keys" else pair[1] if name == "values" else Items(pair) for pair in pairs]
    return entries.others.but(items=items, marks=union([entries.marks, entries.others.marks]))
