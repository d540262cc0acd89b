"""Lists and dicts."""

from loo_advisor.scripts.combine import as_data, some_rows
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Marks, Value
from loo_advisor.scripts.marks import Choice, ScoreStage, Statistic, Varies
from loo_advisor.scripts.operations import choices, indexing, labels, masks, scores, series, splitting
from loo_advisor.scripts.operations.indexing import Index, Span
from loo_advisor.scripts.operations.iteration import Pass, passes, together, typical, unpack, view
from loo_advisor.scripts.values import Const, Entries, Items, all_marks, constant, marked, only, union, without


def item_of(context: Context, container: Items | Entries, index: Index) -> Value:
    if isinstance(index, Span):
        if isinstance(index.start, Data) and (windows := series.cut(context, as_data(container), *index[:2])):
            return windows
        return _slice_of(context, container, index) if isinstance(container, Items) else container
    inherited = union([container.marks, without(all_marks(index), ScoreStage)])
    if isinstance(container, Entries):
        if container.factory and not (
            index.value in container.known if isinstance(index, Const) else container.others.items
        ):
            _store_default(context, container, index, context.call(container.factory, [], {}))
        if isinstance(index, Const) and index.value in container.known:
            return marked(container.known[index.value], inherited)
        if container.by_prefix and (constant(index, str) or "").startswith(container.by_prefix[0]):
            return marked(container.by_prefix[1], inherited)
        container = view(container, "values", only_others=isinstance(index, Const) or bool(container.others.items))
        if constant(index, int) is not None and _has_one_for_each_pass(container):
            return _one_of(container, (container.across, constant(index, int)), inherited)
        if (name := constant(index, str)) and _has_one_for_each_pass(container) and _holds_data(container):
            entry = as_data(series.taken_out(typical(container.items)))
            return marked(entry if entry.table else indexing.named_piece(entry, name), inherited)
        is_among_some = isinstance(index, Data) and any(side == "some" for _, side in index.parts)  # as `keys[:-1]` are
        if is_among_some and not masks.folds_in(as_data(index)) and _has_one_for_each_pass(container):
            return _one_of(container, index, inherited)
    elif (position := constant(index, int)) is not None:
        if container.ranked_by is not None and position in (0, -1):
            inherited |= choices.choose(context, container)
        elif container.exact and -len(container.items) <= position < len(container.items):
            return marked(container.items[position], inherited)
        elif position > 0 and (peak := _peak_of_sweep(context, container)):
            inherited |= peak
        elif _has_one_for_each_pass(container):
            return _one_of(container, (container.across, position), inherited)
    if masks.folds_in(as_data(index)) and context.loops:  # `folds[k]`, in a loop over k
        if not any(split.real for loop in container.across for split in loop.splits):
            return (
                indexing.select_rows(context, as_data(container), index)
                if _holds_data(container)
                else marked(typical(container.items), inherited)
            )
        context.loops[-1].splits.update(split for loop in container.across for split in loop.splits)
    return marked(series.taken_out(typical(container.items)), inherited)


def _peak_of_sweep(context: Context, scores: Items) -> Marks:
    """A typed position in the scores of a range of values was read off a chart."""
    is_sweep = any(loop.splits for loop in scores.across) and not context.loops
    return choices.choose(context, scores) if is_sweep else frozenset()


def _has_one_for_each_pass(container: Items) -> bool:
    return bool(container.across) and not any(split.real for loop in container.across for split in loop.splits)


def _one_of(container: Items, key: object, marks: Marks) -> Value:
    """One session or subject, whose rows are not those of another."""
    return marked(_some_of(series.taken_out(typical(container.items)), key), marks)


def _holds_data(container: Items) -> bool:
    return all(isinstance(item, Data) and item.has_rows for item in container.items)


def _slice_of(context: Context, items: Items, span: Span) -> Value:
    items = items.but(marks=items.marks | choices.shortlist(context, items, span.stop or span.start))
    ends = [constant(end, int) for end in span]
    if items.exact and all(end is None or number is not None for end, number in zip(span, ends, strict=True)):
        return items.but(items=items.items[ends[0] : ends[1] : ends[2] or None])
    key, dealt = object(), as_data(items).shuffled
    shuffled = [item.but(shuffled=dealt) if isinstance(item, Data) and dealt else item for item in items.items]
    return items.but(
        items=[_some_of(item, key) for item in shuffled], exact=False, marks=union([items.marks, all_marks(*span)])
    )


def _some_of(value: Value, key: object) -> Value:
    """Fewer rows of an array, or of the arrays in a record such as `(inputs, label)`."""
    if isinstance(value, Items):
        return value.but(items=[_some_of(item, key) if isinstance(item, Data) else item for item in value.items])
    if isinstance(value, Entries):
        fields = {name: _some_of(each, key) if isinstance(each, Data) else each for name, each in value.known.items()}
        return value.but(known=fields)
    return some_rows(value, key) if isinstance(value, Data) and value.kind in ("rows", "key") else value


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


def merge_into(context: Context, entries: Entries, other: Value) -> None:
    if isinstance(other, Entries):
        other = view(other, "items")
    if not isinstance(other, Items):
        store(context, entries, Data("labels"), as_data(other))
        return
    for each in passes(context, other) if not other.exact else map(Pass, unpack(other, 0)):
        pair = unpack(each.item, 2)
        with context.inside(*each.loops):
            if len(pair) == 2:
                store(context, entries, pair[0], pair[1])


def extend(context: Context, items: Items, more: Value) -> None:
    if not (isinstance(more, Items) and more.exact):
        items.marks |= series.pooled(context, items.born, context.loops, more)
    if isinstance(more, Items) and len(set(more.items)) == 1 and not more.across:
        is_counted = len(more.items) > 1  # `[label] * 3`, as against `[label] * len(pieces)`
        if is_counted or not more.exact:
            items.marks |= labels.copied(context, items, more.items[0], is_counted)
    if isinstance(more, Items):
        with context.inside(*more.across):
            for item in list(more.items):
                context.add(items, marked(item, more.marks.union(only(Statistic, context.control))))
    else:
        context.add(items, more)
    items.exact = items.exact and isinstance(more, Items) and more.exact


def _append(context: Context, items: Items, item: Value) -> None:
    data = as_data(item)
    items.marks |= labels.repeated(context, items, item) | labels.jittered(context, items, data)
    series.note_nesting(context.loops_since(items), data)
    if not _may_be_one_file(context, data):
        outer = tuple(loop for loop in context.loops[:-1] if loop not in context.loops[-1].in_step)
        items.marks |= series.pooled(context, items.born, outer, item)
    if context.journal is not None and isinstance(item, Data | Items):  # it has met a condition
        is_one_file = isinstance(item, Data) and item.table and context.loops and context.loops[-1].lists_files
        if is_one_file or any(not split.real for split, _ in masks.folds_in(data)):
            key = context.condition.but() if context.condition else items
            item = _some_of(item, key) if isinstance(item, Items) else some_rows(data, key)
    context.add(items, series.as_one_item(context, marked(item, context.control)))


def method(call: Call, container: Items | Entries) -> Value | None:
    context, name, first = call.context, call.name, call.arg(0)
    if name == "copy":
        return duplicate(context, container)
    if isinstance(container, Entries):
        return _dict_method(call, container)
    if name in ("append", "add", "insert") and call.args:
        _append(context, container, call.args[-1])
        container.exact = container.exact and name == "append"
    elif name in ("extend", "update") and first:
        extend(context, container, first)
    elif name == "index" and first:
        return Data("number", frozenset(), marks=without(first.marks, ScoreStage))
    elif name in ("pop", "remove", "sort", "reverse", "clear"):
        container.ranked_by = ranking(call, container) if name == "sort" else None
        container.exact = False
        reasons = only(Statistic, context.control | scores.with_ratings(container.ranked_by or frozenset()))
        container.marks = union([container.marks, call.marks, context.varying, frozenset(reasons)])
        return marked(typical(container.items), only(Statistic, container.marks))
    else:
        return None
    return Const(None)


def _may_be_one_file(context: Context, label: Data) -> bool:
    """A condition may pick one file of a subject, but hardly if the label is then read from the file's name."""
    for loop in context.loops[-1:]:
        if (loop.rows or not loop.splits) and Varies(loop) in context.control:  # a listing, not a counter
            is_looked_up = not label.has_rows and Varies(loop) in label.marks
            return not (is_looked_up or any(split.test in label.parts for split in loop.splits))
    return False


def _dict_method(call: Call, entries: Entries) -> Value | None:
    context, key, default = call.context, call.arg(0), call.arg(1)
    if call.name in ("keys", "values", "items"):
        return view(entries, call.name)
    if call.name == "update":
        for other in (*call.args, context.new_dict({**call.kwargs})):  # type: ignore[dict-item]
            merge_into(context, entries, marked(other, only(Choice, context.control)))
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
        return container.but(items=list(container.items), born=context.loops, passes_left=None)
    return container.but(known=dict(container.known), others=duplicate(context, container.others))


def mapped(context: Context, function: Value, iterables: list[Value]) -> Items:
    results = context.new_list([])
    for each in passes(context, together(Call(context, "zip", iterables, {}))):
        with context.inside(*each.loops):
            context.add(results, context.call(function, unpack(each.item, 1), {}))
    return results


def ranking(call: Call, values: Value) -> Marks:
    """The marks of what `sorted` or `sort` goes by."""
    key = call.arg(None, "key")
    return all_marks(mapped(call.context, key, [values]) if key else values)


def pick(call: Call) -> Value:
    """`max(...)` or `min(...)` of a container or of several values, by a key if one is given."""
    context = call.context
    rivals = call.args[0] if len(call.args) == 1 else context.new_list(call.args)
    item = passes(context, rivals, unroll=False)[0].item
    scores.summarised(rivals, call.name)
    if key := call.arg(None, "key"):
        chosen = choices.choose(context, mapped(context, key, [rivals]))
    else:  # `max(0, score)` only sets a floor
        is_floor = len(call.args) == 2 and any(isinstance(each, Const) for each in call.args)
        outcomes = {frozenset(only(ScoreStage, all_marks(each))) for each in call.args}
        is_one_score = len(call.args) > 1 and len(outcomes) == 1  # as in `max(auc, 1 - auc)`
        chosen = frozenset() if is_floor or is_one_score else choices.choose(context, rivals)
    return marked(item if key or isinstance(item, Items) else as_data(rivals).but(kind="number"), chosen)


def first_of(call: Call) -> Value:
    """`next(...)`."""
    iterable = call.arg(0) or Data()
    if isinstance(iterable, Items) and not call.context.loops:
        splitting.single_fold(iterable)
    is_ranked = isinstance(iterable, Items) and iterable.ranked_by is not None
    first = passes(call.context, iterable, unroll=False)[0].item
    return marked(first, choices.choose(call.context, iterable)) if is_ranked else first
