"""Statistics in plain numpy and pandas, and what data learns when they are applied to it."""

import ast

from loo_advisor.core.code import StepKind
from loo_advisor.scripts.combine import as_data, side_by_side
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Marks, TableView, Value
from loo_advisor.scripts.facts import ScriptSplit
from loo_advisor.scripts.marks import (
    THE_TARGET,
    Bounded,
    Choice,
    Learned,
    Ordered,
    ScoreStage,
    Spread,
    Statistic,
    Thresholds,
)
from loo_advisor.scripts.operations import choices, labels, scores, series
from loo_advisor.scripts.operations.catalog import words
from loo_advisor.scripts.rows import Collected, Part
from loo_advisor.scripts.values import Const, all_marks, is_constant, marked, only, ratings, union, without

_CENTRES = words("mean median average mode fmean")
_SPREADS = words("std var stdev pstdev variance")
_EXTREMES = words("max min amax amin")
_PICKS = words("argmax argmin idxmax idxmin")
REDUCTIONS = _CENTRES | _SPREADS | _EXTREMES | _PICKS | words("sum quantile percentile ptp sem corr cov describe")


def reduce(call: Call, data: Data, axis: Value | None) -> Value:
    """A mean, a maximum or the like. Along a row it learns nothing from other rows."""
    context, name = call.context, call.name.removeprefix("nan")
    scores.summarised(data, "mean" if name in _CENTRES else name)
    if name in _PICKS and (chosen := choices.choose(context, data)):
        return Data("number", frozenset(), marks=without(all_marks(data), ScoreStage, Thresholds) | chosen)
    if name == "describe" or (name == "sum" and is_constant(axis, 1, -1)):  # a row's sum makes a distance
        data = scores.unfollowed(data)
    elif name in _CENTRES or name == "sum":
        data = scores.averaged(context, data)
    elif name in _SPREADS:
        data = scores.spread(context, data)
    elif name in _EXTREMES:
        data = as_data(marked(data, choices.choose(context, data)))
    data = data.but(marks=labels.across_folds(data.marks, lambda split: not context.is_in_fold(split)))
    along_rows = axis is None or (isinstance(axis, Const) and axis.value in (0, None, "index"))
    if data.kind == "window" or (data.has_rows and not along_rows):
        rows = data.but(kind="rows", column=None, table=data.table and data.table.untraced)
        if data.kind == "window":  # each column stays its own
            return rows
        return rows.but(marks=all_marks(data), columns={}, reads=_names_of_columns(data))
    if not data.has_rows or data.kind == "key":
        return data.but(kind="summary" if data.kind == "summary" else "number")
    statistic = Statistic(name, data.rows, context.place, data.variable, by_group=data.kind == "grouped")
    marks = series.summarised(context, data.marks) | {statistic} | labels.by_class(context, f"{name}()", data)
    marks |= _for_each_level(statistic)
    if statistic.by_group:  # a table of its own, with a row for each group
        groups = series.one_for_each_group(data)
        return Data(marks=marks | groups.marks, columns=groups.columns, table=TableView())
    return data.but(kind="summary", marks=marks, table=None)


def _for_each_level(statistic: Statistic) -> Marks:
    """One that a loop takes for each value of a column is one by group."""
    parts = statistic.rows.parts
    levels = {part for part in parts if isinstance(part.of, ScriptSplit) and part.of.groups and not part.of.real}
    by_group = statistic._replace(rows=statistic.rows._replace(parts=parts - levels), by_group=True)
    return frozenset([by_group] if levels else ())


def _names_of_columns(data: Data) -> frozenset[str] | None:
    names = data.table and data.table.kept
    return frozenset([*names, *data.columns]) if names is not None and data.table and data.table.inputs_known else None


def rating(context: Context, name: str, operands: list[Value]) -> Data:
    """How columns go with the target. Picking columns by it is feature selection."""
    whole = side_by_side(operands)
    # A t-test is given one class's rows on each side, so only the splits say which rows it saw.
    parts = (part for part in whole.parts if _limits_all(part, operands) and not _is_one_of_many(context, part))
    rows = whole.rows._replace(parts=frozenset(parts))
    return Data("summary", frozenset(), marks=all_marks(whole) | {Statistic(name, rows, context.place, THE_TARGET)})


def _is_one_of_many(context: Context, part: Part) -> bool:
    """A sample for each group, from a loop that has ended, as in `f_oneway(*samples)`."""
    split = part.of.split if isinstance(part.of, Collected) else part.of
    return isinstance(split, ScriptSplit) and bool(split.groups) and not (split.real or context.is_in_fold(split))


def _limits_all(part: Part, operands: list[Value]) -> bool:
    arrays = [data for data in map(as_data, operands) if data.has_rows]
    is_fold = isinstance(part.of, ScriptSplit) and part.of.real  # any other loop may run over the columns
    return is_fold or (part.side != "named" and all(part in data.parts for data in arrays))


def against_target(marks: Marks) -> Marks:
    """One column of a correlation matrix rates the others against it."""
    return frozenset(
        mark._replace(variable=THE_TARGET) if isinstance(mark, Statistic) and mark.name == "corr" else mark
        for mark in marks
    )


def of_column(marks: Marks, name: str) -> Marks:
    """The marks of one column of a table of statistics. Those by group, of a whole table, are now of that column."""
    grouped = {mark for mark in only(Statistic, marks) if mark.by_group and not isinstance(mark.variable, str)}
    return against_target(marks - grouped | {mark._replace(variable=name) for mark in grouped})


def applied(context: Context, marks: Marks, kind: StepKind, names: frozenset[str] = REDUCTIONS) -> Marks:
    """The marks that data gets from being changed by these statistics."""
    return ratings_only(encoded(context, marks) if kind == "imputation" else marks) | {
        _learned(context, mark, kind)
        for mark in only(Statistic, marks)
        if mark.name in names and (kind == "imputation" or not mark.by_group)
    }


def encoded(context: Context, marks: Marks) -> Marks:
    """The marks that rows get from looking up their group's statistic."""
    grouped = [mark for mark in only(Statistic, marks) if mark.by_group]
    return marks | {_learned(context, mark, "target-encoding")._replace(variable=mark.variable) for mark in grouped}


def picked(context: Context, marks: Marks) -> Marks:
    """The marks that data gets when these values pick its columns."""
    statistics = [mark for mark in only(Statistic, marks) if not mark.by_group]
    if any(not choice.evaluation.is_lost for choice in only(Choice, marks)):  # a winner is judged as one
        statistics = [mark for mark in statistics if mark.name != scores.AS_RATING]
    kept = frozenset(
        mark._replace(kind="selection") if isinstance(mark, Learned) and mark.kind == "supervised-features" else mark
        for mark in without(marks, Statistic, Ordered)
    )
    return kept | {
        _learned(context, mark, "selection" if mark.is_rating else "filtering")
        for mark in statistics
        if mark.is_rating or mark.name in _SPREADS or mark.name == "corr"
    }


def ratings_only(marks: Marks) -> Marks:
    """The marks without the statistics, but for those that rate columns against the target."""
    return without(marks, Statistic) | ratings(marks)


def beyond_constant(test: Data) -> Data:
    """`X.std() > 0` finds constant columns, which no model can use."""
    return test.but(marks=test.marks - {mark for mark in only(Statistic, test.marks) if mark.name in _SPREADS})


def _learned(context: Context, statistic: Statistic, kind: StepKind) -> Learned:
    name = statistic.name if statistic.name.endswith(("_", "values", scores.AS_RATING)) else f"{statistic.name}()"
    loops = () if statistic.is_rating else context.loops  # a rating may be applied row by row
    return Learned(name, kind, statistic.rows, statistic.place, loops)


def arithmetic(context: Context, left: Data, operator: ast.operator, right: Data, power: object = None) -> Data:
    if isinstance(operator, ast.Add | ast.Sub) and "carried" in (left.kind, right.kind):
        return _running_total(context, side_by_side([left, right]))
    if isinstance(operator, ast.Div) and _is_variation(right):
        scores.explained(context, left, right)
    weights = _as_weights(context, left, right) if isinstance(operator, ast.Mult | ast.MatMult) else frozenset()
    if left.has_rows and right.kind == "summary":
        right = right.but(marks=_rescaling(context, operator, all_marks(right)), columns={})
    result = side_by_side([left, right])
    result = result.but(table=result.table and result.table._replace(recoded=True), marks=result.marks | weights)
    if isinstance(operator, ast.Mult):
        result.marks |= choices.thresholded(left, right) | choices.thresholded(right, left)
    if isinstance(operator, ast.MatMult):
        result.marks |= labels.from_pairs(context, "A matrix product", [left, right])
    if isinstance(operator, ast.Sub):
        scores.paired(context, left, right)
    if "mask" in result.kind and isinstance(operator, ast.BitOr):
        result.parts, result.marks = left.parts & right.parts, without(result.marks, Bounded)
    if isinstance(operator, ast.BitAnd) and scores.pairs_with_target(left, right):
        return scores.compared(result, "accuracy")
    if isinstance(operator, ast.Sub) and _are_class_summaries(left, right):
        return rating(context, "mean", [left.but(kind="rows"), right.but(kind="rows")])
    if isinstance(operator, ast.Sub) and scores.is_against_truth(left, right):
        scores.presume_tested(context, [result], beside_training=True)
        return scores.compared(result)
    is_scaled_by_data = isinstance(operator, ast.Mult) and bool(left.sources and right.sources)
    if isinstance(operator, ast.Div) or is_scaled_by_data:  # a spread over √n is a standard error
        result.marks = without(result.marks, Spread)
    if power == 2 or (isinstance(operator, ast.Mult) and left is right):
        return scores.squared(result)
    return scores.rooted(result) if power == 0.5 else result


def _as_weights(context: Context, *factors: Data) -> Marks:
    """The marks of rows that are weighed by how the columns go with the target, as in `X @ model.coef_`."""
    weights = [mark for each in factors if not each.has_rows for mark in ratings(each.marks)]
    is_applied = any(each.has_rows for each in factors)
    return frozenset(_learned(context, mark, "supervised-features") for mark in weights if is_applied)


def _rescaling(context: Context, operator: ast.operator, marks: Marks) -> Marks:
    if isinstance(operator, ast.Div):
        return applied(context, marks, "scaling", REDUCTIONS - {"sum"})
    # Subtracting a minimum or a maximum alone is how dates become day counts.
    return applied(context, marks, "scaling", _CENTRES if isinstance(operator, ast.Sub) else frozenset())


def _are_class_summaries(left: Data, right: Data) -> bool:
    """The same statistic of two sets of rows, as in `X[y == 1].mean(0) - X[y == 0].mean(0)`."""
    different = left.parts ^ right.parts
    is_pair = left.kind == right.kind == "summary" and left.sources == right.sources and len(different) == 2
    return is_pair and all(isinstance(part.of, Data) for part in different) and not only(ScoreStage, left.marks)


def _is_variation(data: Data) -> bool:
    """A variance, or a sum of deviations from a mean, that owes nothing to a prediction."""
    names = {mark.name for mark in data.marks if isinstance(mark, Statistic | Learned)}
    return data.kind == "summary" and bool(names & {"var", "mean()"}) and not only(ScoreStage, data.marks)


def _running_total(context: Context, total: Data) -> Data:
    parts = frozenset(
        part for part in total.parts if not (isinstance(part.of, ScriptSplit) and context.is_in_fold(part.of))
    )
    return scores.averaged(context, total.but(parts=parts))


def filled(context: Context, data: Data, fillers: list[Value], kind: StepKind) -> Data:
    """Data with some cells replaced, as by `fillna` or `clip`."""
    return data.but(marks=union([data.marks, applied(context, all_marks(*fillers), kind)]))
