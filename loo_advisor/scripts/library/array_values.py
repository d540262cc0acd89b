"""The methods of NumPy, pandas and their kin that compute new values."""

from dataclasses import replace

from loo_advisor.scripts.combine import as_data, side_by_side, some_rows
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, TableView, Value
from loo_advisor.scripts.flow.syntax import fields_read
from loo_advisor.scripts.marks import Ordered, ScoreStage, Statistic, Varies
from loo_advisor.scripts.operations import indexing, labels, masks, scores, series, statistics
from loo_advisor.scripts.operations.arrays import OPERATORS, apply, elementwise, handles, retabled
from loo_advisor.scripts.operations.catalog import SCALING_FUNCTIONS, TARGET_TESTS
from loo_advisor.scripts.rows import Rows
from loo_advisor.scripts.values import (
    Const,
    Entries,
    Function,
    Imported,
    Items,
    all_marks,
    constant,
    is_constant,
    is_given,
    marked,
    only,
    strings,
    union,
    without,
)


@handles(*statistics.REDUCTIONS, *(f"nan{name}" for name in statistics.REDUCTIONS))
def _reduce(call: Call, data: Data) -> Value:
    other = call.arg(0, "other")
    if call.name == "corr" and isinstance(other, Data):
        return _rate(call, data)
    position = None if call.name.endswith(("quantile", "percentile", "corr")) else 0
    return statistics.reduce(call, data, call.arg(position, "axis", "dim"))


@handles("norm")
def _norm(call: Call, data: Data) -> Value:
    is_error = only(ScoreStage, data.marks)
    return _reduce(replace(call, name="sum", args=[]), scores.squared(data)) if is_error else elementwise(call, data)


@handles("value_counts")
def _count_values(call: Call, data: Data) -> Value:
    if data.kind == "grouped" or only(ScoreStage, data.marks):
        return _reduce(replace(call, name="sum"), data)
    return Data("summary", frozenset(), marks=frozenset(only(Varies, data.marks)))


@handles("count_nonzero")
def _count(call: Call, data: Data) -> Value:
    return _reduce(replace(call, name="sum"), data)


@handles(*TARGET_TESTS)
def _rate(call: Call, data: Data) -> Value:
    operands = [data, *call.args[:2]]
    if any(mark.stage == "prediction" for mark in only(ScoreStage, all_marks(*operands))):
        return scores.score(call.context, scores.metric_name(call), operands[:2])
    if call.name == "corrcoef" and not call.args:
        return statistics.reduce(Call(call.context, "corr", [], {}), data, None)
    return statistics.rating(call.context, call.name, operands)


@handles("svd", "eig", "eigh")
def _decompose(call: Call, data: Data) -> Value:
    context = call.context
    step = context.learned(f"{call.name}()", "projection", data.rows)
    marks = without(all_marks(data, *call.args), Statistic) | labels.by_class(context, step.name, data)
    summarised = (mark.rows for mark in only(Statistic, all_marks(data, *call.args)))
    sets = {rows for rows in summarised if rows.sources and all(side != "test" for _, side in rows.parts)}
    if len(sets) == 2 and Rows.are_apart_from(*sets):  # one class against another, as for spatial filters
        both = Rows(union(each.sources for each in sets), frozenset.intersection(*(each.parts for each in sets)))
        marks |= {step._replace(kind="supervised-features", rows=both)}
    return Data("summary", *data.rows, marks=marks | {step})


@handles("sqrt")
def _root(call: Call, data: Data) -> Value:
    return scores.rooted(retabled(data, recoded=True))


@handles("square")
def _square(call: Call, data: Data) -> Value:
    return scores.squared(retabled(data, recoded=True))


@handles("abs", "absolute", "fabs")
def _absolute(call: Call, data: Data) -> Value:
    return scores.absolute(data)


@handles(*OPERATORS)
def _operate(call: Call, data: Data) -> Value:
    other = call.arg(0, "other")
    if is_constant(call.arg(None, "axis"), 0, "index"):  # matched by row, as in dividing by each row's total
        return elementwise(call, data)
    power = other.value if isinstance(other, Const) and call.name.startswith("pow") else None
    return statistics.arithmetic(call.context, data, OPERATORS[call.name], as_data(other), power)


@handles("fillna", "nan_to_num", "clip", "mask", "replace")
def _fill(call: Call, data: Data) -> Value:
    filled = statistics.filled(call.context, data, call.values, "binning" if call.name == "clip" else "imputation")
    if call.name == "fillna" and not only(ScoreStage, all_marks(data)):  # predictions that fill gaps are inputs
        filled = filled.but(marks=without(filled.marks, ScoreStage))
    return filled if call.name == "fillna" else retabled(filled, recoded=True)


@handles("where", "argwhere")
def _where(call: Call, data: Data) -> Value:
    if not call.values:
        return call.context.new_list([data]) if call.name == "where" else data
    operands = [as_data(value) for value in (data, *call.args)]
    result = side_by_side([each for each in operands if each.kind != "summary"] or operands)
    fillers: list[Value] = [each for each in operands if each.kind == "summary"]
    return statistics.filled(
        call.context, result.but(kind="rows" if result.has_rows else result.kind), fillers, "imputation"
    )


@handles(*SCALING_FUNCTIONS, "qcut")
def _rescale(call: Call, data: Data) -> Value:
    axis = call.arg(0 if call.name == "zscore" else None, "axis")
    if is_given(axis) and not is_constant(axis, 0):
        return elementwise(call, data)
    context = call.context
    step = context.learned(f"{call.name}()", "binning" if call.name == "qcut" else "scaling", data.rows)
    return retabled(data.but(marks=data.marks | {step}), recoded=True)


@handles("apply", "transform", "map", "pipe", "applymap", "agg", "aggregate")
def _map(call: Call, data: Data) -> Value:
    context, function = call.context, call.arg(0, "func", "arg")
    if data.kind == "grouped" and (by_column := _aggregates(call)):
        columns = {
            name: indexing.select_columns(context, data, Const(column)) for name, (column, _) in by_column.items()
        }
        made = {name: _map(replace(call, args=[by_column[name][1]], kwargs={}), each) for name, each in columns.items()}
        return Data(columns={name: all_marks(each) for name, each in made.items()}, table=TableView())
    if names := strings(function):
        results = {name: as_data(apply(Call(context, name, [], call.kwargs), data)) for name in names}
        result: Value = results[names[0]]
        if len(names) > 1 and data.kind == "grouped" and not only(ScoreStage, all_marks(data)):
            return result.but(marks=all_marks(*results.values()))
        if len(names) > 1 and only(ScoreStage, all_marks(data)):
            result = results[names[0]].but(
                marks=frozenset(), columns={n: all_marks(each) for n, each in results.items()}
            )
    elif not isinstance(function, Function | Imported):  # a lookup table, or several aggregates
        result = data.but(marks=data.marks | statistics.encoded(context, all_marks(function)))
        if data.kind == "grouped":
            return some_rows(series.one_for_each_group(result).but(kind="rows"))
        return retabled(result, recoded=True)
    elif call.name == "pipe":
        return context.call(function, [data, *call.args[1:]], call.kwargs)
    elif data.kind == "grouped" or (_has_columns(data) and call.name != "map" and call.arg(1, "axis") is None):
        result = context.call(function, [data], {})  # it is given whole columns
    else:
        piece = some_rows(data.but(kind="rows"))
        marks = statistics.encoded(context, all_marks(context.call(function, [piece], {})))
        own = only(Ordered, all_marks(data))  # any other series lies within one row
        mapped = data.but(marks=without(marks, Ordered).union(own))
        if call.name == "apply" and is_constant(call.arg(1, "axis"), 1) and "result_type" not in call.kwargs:
            mapped = retabled(mapped, is_frame=False)  # one value for each row
            mapped.reads = fields_read(function.node) if isinstance(function, Function) else None
        return retabled(mapped, recoded=True)
    if data.kind == "grouped" and call.name == "transform":
        return data.but(kind="rows", marks=statistics.encoded(context, all_marks(result)))
    return some_rows(as_data(result).but(kind="rows")) if data.kind == "grouped" else result


def _has_columns(data: Data) -> bool:
    return data.column is None and (not data.table or data.table.is_frame)


def _aggregates(call: Call) -> dict[str, tuple[str, Value]]:
    """The column and the function behind each result of `agg({"y": "mean"})` or `agg(level=("y", "mean"))`."""
    if isinstance(by_column := call.arg(0, "func"), Entries) and call.name.startswith("agg"):
        return {name: (name, function) for name, function in by_column.known.items() if isinstance(name, str)}
    pairs = {name: pair.items for name, pair in call.kwargs.items() if isinstance(pair, Items) and len(pair.items) == 2}
    return {name: (column, how) for name, (source, how) in pairs.items() if (column := constant(source, str))}


@handles("isin", "in1d", "eq", "equal", "ne")
def _membership(call: Call, data: Data) -> Value:
    negated = call.name == "ne" or is_constant(call.arg(None, "invert"), True)
    values = call.arg(0, "values") or Data()
    mask = masks.compare(call.context, data, "NotEq" if negated else "Eq", as_data(values))
    return marked(mask, labels.marked_for_dropping(call.context, data, values)) if data.kind == "positions" else mask


@handles("between")
def _between(call: Call, data: Data) -> Value:
    return masks.compare(call.context, data, "GtE", side_by_side(call.values))


@handles("logical_not", "invert")
def _invert(call: Call, data: Data) -> Value:
    return masks.invert(data)
