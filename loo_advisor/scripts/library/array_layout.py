"""The methods of NumPy, pandas and their kin that pick, order, group or join rows and columns."""

import re

from loo_advisor.scripts.combine import as_data, some_rows
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Kind, TableView, Value
from loo_advisor.scripts.marks import GroupBy, Learned, Ordered, ScoreStage, Scrambled, Statistic
from loo_advisor.scripts.operations import choices, indexing, labels, scores, series, statistics, storing
from loo_advisor.scripts.operations.arrays import elementwise, handles, retabled
from loo_advisor.scripts.operations.masks import compare, folds_in
from loo_advisor.scripts.rows import Sampled, Unfollowed
from loo_advisor.scripts.values import (
    Const,
    Entries,
    Function,
    Imported,
    Items,
    all_marks,
    constant,
    contents,
    is_constant,
    marked,
    only,
    ratings,
    strings,
    union,
    without,
)

_SUBSETS = "head tail first last drop_duplicates nlargest nsmallest choice compress extract split array_split"
_HEAD = 5
_SIMPLE_QUERY = re.compile(r"\s*(\w+)\s*([=!]=|[<>]=?)\s*[-\w.'\"]+\s*")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("groupby", "resample"), "grouped"),
    **dict.fromkeys(("rolling", "expanding", "ewm"), "window"),
    **dict.fromkeys(("unique", "set"), "unique"),
    "nunique": "group-count",
}


def _ranked(call: Call, data: Data) -> Data:
    """The order tells of the statistics in the column that it goes by."""
    names = [name for value in call.values for name in strings(value) or () if name in data.columns]
    keys = union(data.columns[name] for name in names)
    ranked_by = keys | data.marks if names else all_marks(data)
    return data.but(
        ranked_by=ranked_by, marks=data.marks | set(only(Statistic, scores.with_ratings(keys if names else ranked_by)))
    )


@handles(*_KINDS)
def _regarded(call: Call, data: Data) -> Value:
    if data.kind in ("labels", "key"):
        return data
    if call.name == "unique" and is_constant(call.arg(None, "axis"), 0):  # distinct rows, not a column's values
        return some_rows(data)
    result, context = data.but(kind=_KINDS[call.name]), call.context
    if result.kind == "window":
        result.marks |= series.in_sequence(call, data)
    elif call.name == "resample" and strings(call.arg(0, "rule")):
        result = series.indexed_by_time(context, result, "resample()")
    elif call.name == "groupby":
        key = call.arg(0, "by")
        columns = strings(key) or ((key.column,) if isinstance(key, Data) and key.column else ())
        result.grouped_by = key.variable if isinstance(key, Data) else columns[0] if columns else None
        result.repeated = series.person_with_repeats(columns)
        context.groupings += [GroupBy(column, data.rows, context.place) for column in columns[:1]]
    return result


@handles("shift", "pct_change", "diff")
def _shift(call: Call, data: Data) -> Value:
    if call.name == "diff" and not (data.table and data.column):  # of an array, it runs along each row
        return elementwise(call, data)
    return series.shifted(call, as_data(elementwise(call, data)))


@handles(*_SUBSETS.split())
def _subset(call: Call, data: Data) -> Value:
    if call.name in ("nlargest", "nsmallest"):
        data = _ranked(call, data)
    if call.name in ("head", "tail", "nlargest", "nsmallest"):
        data = as_data(marked(data, choices.shortlist(call.context, data, call.arg(0, "n") or Const(_HEAD))))
    if data.kind == "grouped" and call.name == "head" and data.grouped_by and not is_constant(call.arg(0, "n"), 1):
        data = data.but(
            marks=data.marks | {call.context.learned("head()", "undersampling", data.rows, data.grouped_by)}
        )
    if data.kind == "grouped" or (call.name == "drop_duplicates" and call.arg(0, "subset")):
        data = series.one_for_each_group(data).but(kind="rows")
    if call.name == "drop_duplicates":
        data = data.but(marks=data.marks - {step for step in only(Learned, data.marks) if step.makes_exact_copies})
    if call.name == "drop_duplicates" and data.column:
        data = data.but(kind="unique")
    elif call.name == "drop_duplicates" and not call.arg(0, "subset") and data.table and data.table.kept is None:
        return retabled(data, has_all_rows=False, has_copies=False)
    if call.name.endswith("split") and data.has_rows:  # its items are blocks, not single rows
        data = data.but(kind="rows")
        if call.name == "array_split":
            series.note_recordings(call.context.loops, data)
    return some_rows(data) if data.has_rows else data.but(marks=data.marks | call.marks)


@handles("pivot", "melt", "crosstab", "wide_to_long", "merge_asof")
def _reshape_rows(call: Call, data: Data) -> Value:
    return some_rows(data, Unfollowed(data.parts)) if data.has_rows else data.but(marks=data.marks | call.marks)


@handles("query")
def _query(call: Call, data: Data) -> Value:
    """One that holds a column against a typed value is the mask that says the same."""
    test = _SIMPLE_QUERY.fullmatch(constant(call.arg(0, "expr"), str) or "")
    if not test:
        return _subset(call, data)
    column = indexing.select_columns(call.context, data, Const(test[1]))
    mask = compare(call.context, column, "Eq" if test[2] in ("==", "!=") else "Lt", as_data(Const(None)))
    return indexing.select_rows(call.context, data, mask)


@handles("explode")
def _explode(call: Call, data: Data) -> Value:
    copies = some_rows(data)
    return copies.but(marks=copies.marks | {call.context.learned("explode()", "oversampling", copies.rows)})


@handles("pivot_table")
def _pivot_table(call: Call, data: Data) -> Value:
    values, keys = call.arg(0, "values"), call.arg(1, "index")
    if not (strings(values) and keys and values) or call.arg(2, "columns"):
        return _reshape_rows(call, data)
    groups = as_data(_regarded(Call(call.context, "groupby", [keys], {}), data))
    return statistics.reduce(
        Call(call.context, "mean", [], {}), indexing.select_columns(call.context, groups, values), None
    )


@handles("intersection")
def _intersection(call: Call, data: Data) -> Value:
    return data.but(marks=data.marks | call.marks) if data.kind == "labels" else elementwise(call, data)


@handles("repeat", "tile")
def _repeat(call: Call, data: Data) -> Value:
    copies, context = as_data(_subset(call, data)), call.context
    count = call.arg(0, "repeats", "reps")
    is_of_rows = is_constant(call.arg(1, "axis"), 0) or (data.kind == "positions" and not data.position)
    if call.name == "tile" and isinstance(count, Items) and len(count.items) > 1:
        count, *others = count.items
        is_of_rows = all(is_constant(each, 1) for each in others) and not is_constant(count, 1)
    copies.marks |= labels.spread_over_file(context, data, count)
    is_broadcast = isinstance(count, Data) and not count.has_rows  # such as the length of another array
    are_labels = data.kind == "rows" and data.sources  # unlike the numbers of the classes
    if data.has_rows and is_of_rows and not (is_broadcast or data.has_new_axis):
        copies.marks |= {context.learned(f"{call.name}()", "oversampling", copies.rows)}
    elif are_labels and not (context.loops or isinstance(count, Items) or is_constant(count, 1)):
        # Labels that are spelled out show that several rows were made of one.
        copies.marks |= {context.learned(f"{call.name}()", "oversampling", data.rows, data.variable)}
    return copies


@handles("unfold", "view_as_windows")
def _windows(call: Call, data: Data) -> Value:
    first = int(call.name == "unfold")  # which takes the axis first
    width, step = call.arg(first, "size", "window_shape") or Data(), call.arg(first + 1, "step") or Const(1)
    return series.as_windows(call.context, data) if series.exceeds(width, step) else data.but()


@handles("transpose")
def _transpose(call: Call, data: Data) -> Value:
    """What was learned down the columns is now within each row. The file's columns are no longer the inputs."""
    axes = [constant(leaf, int) for each in call.values for leaf, _ in contents(each)]
    keeps_rows = axes[:1] == [0] if len(axes) > 2 else bool(axes) and 0 not in axes  # an order of axes, or a swap
    is_one_item = any(not split.real for split, _ in folds_in(data))
    if keeps_rows or is_one_item or not data.has_rows or only(ScoreStage, all_marks(data)):
        return data
    by_column = {mark for mark in only(Learned, all_marks(data)) if not mark.variable and mark.kind != "selection"}
    picked = statistics.picked(call.context, ratings(data.marks))  # rows that ratings picked are now columns
    return data.but(
        marks=without(all_marks(data), Ordered) - by_column | picked,
        columns={},
        table=data.table and data.table.untraced,
    )


@handles("merge", "join")
def _merge(call: Call, data: Data) -> Value:
    other = as_data(call.arg(0, "right", "other"))
    marks = statistics.encoded(call.context, all_marks(other))
    return data.but(marks=data.marks | without(marks, Statistic), table=TableView())


@handles("assign")
def _assign(call: Call, data: Data) -> Value:
    result = data.but()
    for name, value in call.kwargs.items():
        column = call.context.call(value, [result], {}) if isinstance(value, Function) else value
        storing.store(call.context, result, [Const(name)], column)
    return result


@handles("pop")
def _pop(call: Call, data: Data) -> Value:
    key = call.arg(0, "item") or Data()
    if not strings(key) and folds_in(as_data(key)):
        taken, rest = indexing.select_rows(call.context, data, key), indexing.drop_rows(call.context, data, key)
    else:
        taken, rest = indexing.select_columns(call.context, data, key), _without_columns(call, data, key)
    vars(data).update(vars(rest))
    return taken


@handles("drop", "delete", "setdiff1d", "difference")
def _drop(call: Call, data: Data) -> Value:
    names = call.arg(0, "labels", "columns", "index", "obj") or Data()
    is_columns = "columns" in call.kwargs or is_constant(call.arg(1, "axis"), 1, -1, "columns") or strings(names)
    if is_columns or data.kind == "labels":
        return _without_columns(call, data, names)
    return indexing.drop_rows(call.context, data, names)


def _without_columns(call: Call, data: Data, names: Value) -> Data:
    """The condition that they are dropped under has picked them too."""
    return indexing.drop_columns(call.context, data, marked(names, only(Statistic, call.context.control)))


@handles("take", "get", "get_group")
def _take(call: Call, data: Data) -> Value:
    index = call.arg(0, "indices") or Data()
    if is_constant(call.arg(1, "axis"), 1):
        return indexing.select_columns(call.context, data, index)
    return indexing.select(call.context, data, [index])


@handles("rename")
def _rename(call: Call, data: Data) -> Value:
    mapping = call.arg(0, "columns", "mapper")
    pairs = mapping.known.items() if isinstance(mapping, Entries) and not mapping.others.items else ()
    old_names = {new: old for old, value in pairs if isinstance(old, str) and (new := constant(value, str))}
    return indexing.renamed(data, old_names if len(old_names) == len(pairs) > 0 else None)


@handles("reindex")
def _reindex(call: Call, data: Data) -> Value:
    columns = call.arg(None, "columns")
    return indexing.select_columns(call.context, data, columns) if columns else data.but(estimator=None)


@handles("select_dtypes", "filter", "set_index", "get_dummies", "add_constant")
def _reshape_columns(call: Call, data: Data) -> Value:
    if data.kind == "grouped":
        return some_rows(data.but(kind="rows"))
    if call.name == "filter" and (columns := call.arg(0, "items")):
        return indexing.select_columns(call.context, data, columns)
    if call.name == "set_index" and series.names_time(call.arg(0, "keys")):
        data = series.indexed_by_time(call.context, data, "A time index")
    if not data.table or call.name in ("get_dummies", "add_constant"):
        return retabled(data, widened=True)
    kinds = call.arg(0, "include")
    is_numbers = strings(kinds) == ("number",) or (isinstance(kinds, Imported) and kinds.name == "number")
    return data.but(table=indexing.picking(data.table, "numbers" if is_numbers else None))


@handles("sort_values", "sort_index", "sort", "argsort")
def _sort(call: Call, data: Data) -> Value:
    if call.name == "argsort" and data.has_rows and not only(ScoreStage, data.marks):
        return data.but(kind="positions")
    if series.names_time(call.arg(0, "by")):
        data = series.indexed_by_time(call.context, data, "Sorting by time")
    return _ranked(call, retabled(data, in_file_order=False))


@handles("sample", "resample_rows", "shuffle", "permutation")
def _sample(call: Call, data: Data) -> Value:
    context = call.context
    is_seeded = constant(call.arg(None, "random_state"), int) is not None
    data = data.but(marks=data.marks | call.marks | (frozenset() if is_seeded else context.varying))
    if data.kind == "grouped":
        data.kind = "rows"
        if "frac" not in call.kwargs and data.grouped_by:
            data.marks |= {context.learned("sample()", "undersampling", data.rows, data.grouped_by)}
    if call.name in ("shuffle", "permutation") or (
        is_constant(call.arg(None, "frac"), 1) and "replace" not in call.kwargs
    ):
        return retabled(data, in_file_order=False).but(
            shuffled=data.rows, marks=data.marks | {Scrambled(data.variable)}
        )
    subset = some_rows(data, Sampled() if call.name == "sample" and data.table else None).but(shuffled=data.rows)
    if is_constant(call.arg(None, "replace") or Const(call.name != "sample"), True):
        name = f"{call.name.removesuffix('_rows')}()"
        subset.marks |= {context.learned(name, "oversampling", subset.rows)}
    return subset
