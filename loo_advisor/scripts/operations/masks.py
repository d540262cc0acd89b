"""Comparisons, and the masks that hand-written loops make of them to hold rows out."""

from loo_advisor.scripts.combine import side_by_side, some_rows
from loo_advisor.scripts.context import Context
from loo_advisor.scripts.data import Data, Marks, Value
from loo_advisor.scripts.facts import ScriptSplit
from loo_advisor.scripts.marks import Bounded, Choice, GroupBy, Learned, ScoreStage, Statistic, Thresholds, Varies
from loo_advisor.scripts.operations import choices, scores
from loo_advisor.scripts.rows import Collected, Part, Rows, Unfollowed
from loo_advisor.scripts.values import Const, all_marks, marked, only, without


def folds_in(data: Data) -> list[tuple[ScriptSplit, str]]:
    """The outermost first."""
    folds: list[tuple[ScriptSplit, str]] = [(of, side) for of, side in data.parts if isinstance(of, ScriptSplit)]
    return sorted(folds, key=lambda fold: (fold[0].order, fold[1]))


def complement(index: Data) -> Data:
    """The other side of the innermost fold that an index selects."""
    folds = folds_in(index)
    if not folds:
        return index.but()
    split, side = folds[-1]
    split.real = True
    here, there = (split.test, split.train) if side == "test" else (split.train, split.test)
    return index.but(parts=index.parts - {here} | {there})


def invert(data: Data) -> Data:
    """`~mask`."""
    return complement(data) if data.kind == "fold-mask" else data.but(kind="mask" if data.kind == "rows" else data.kind)


def matching(data: Data, wanted: Data, equal: bool) -> Data | None:
    """The mask `data == wanted`, where `wanted` names what a fold holds out, or what it trains on."""
    folds = folds_in(wanted.but(parts=wanted.parts - data.parts))
    if not folds or not data.has_rows or only(ScoreStage, data.marks | wanted.marks):
        return None
    if any(split.training and {split.train, split.test} <= wanted.parts for split, _ in folds):
        return None  # it is computed from both sides, as a prediction is
    for split, _ in folds:
        split.indexed |= data.sources
        if data.kind not in ("positions", "key"):
            split.holds_out_groups(data)
            split.groups = split.groups or data
    parts = (wanted if equal else complement(wanted)).parts
    marks = frozenset(only(Varies, wanted.marks))
    return Data("fold-mask", data.sources, data.parts | parts, offset=wanted.offset if equal else None, marks=marks)


def before(data: Data, position: Data, included: bool = False) -> Data | None:
    """The mask `data < position` or `data <= position`: a loop that trains on what came before is a backtest."""
    fresh = [split for split, side in folds_in(position) if side == "test" and not split.declared]
    if position.kind != "key" or not fresh or only(ScoreStage, data.marks):
        return None
    split = max(fresh, key=lambda each: each.order)
    split.indexed |= data.sources
    split.bound = position
    if not split.real:
        split.scheme, split.one_row = "rolling", split.one_row and data.kind == "positions"
    last = position.offset if included or position.offset is None else position.offset - 1
    return complement(Data("fold-mask", data.sources, data.parts | position.parts, offset=last, marks=position.marks))


def after(position: Data) -> Data | None:
    """The rows from a position on, if they are the second block of training rows, as in `X[:i]` and `X[i + 1:]`."""
    for split, _ in folds_in(position):
        bound = split.bound
        is_bound = bound is position or (bound and bound.offset is not None and bound.offset == position.offset)
        if split.declared or is_bound or not (position.offset == 1 or (bound and position.offset != 0)):
            continue
        split.one_row = split.one_row and position.offset == 1
        if split.scheme == "rolling":
            split.scheme = "loo" if split.one_row else "kfold"
        return complement(position)
    return None


def compare(context: Context, left: Data, operator: str, right: Data) -> Data:
    """`operator` is the name of an `ast` comparison."""
    is_match = operator in ("Eq", "NotEq", "In", "NotIn")
    if is_match:
        equal = operator in ("Eq", "In")
        if left.kind == right.kind == "key" and _depth(left) < _depth(right):
            left, right = right, left  # in `j != i`, the outer loop's variable is the one held out
        if mask := matching(left, right, equal) or matching(right, left, equal):
            if left.column and any(not split.declared for split, _ in folds_in(mask)):  # a loop takes each one's rows
                context.groupings.append(GroupBy(left.column, left.rows, context.place))
            return mask
    if operator in ("Gt", "GtE", "Lt", "LtE") and right.kind == "key" and only(ScoreStage, left.marks):
        right = right.but(kind="number")  # a threshold, not a row
    is_cut = operator in ("Lt", "LtE") and left.kind != "key" and left.has_rows
    if is_cut and (mask := before(left, right, included=operator == "LtE")):
        return mask
    result = side_by_side([left, right])
    if operator in ("Eq", "NotEq") and scores.is_against_truth(left, right):
        result = scores.compared(result, "accuracy")
        if left.kind == right.kind == "rows":
            scores.presume_tested(context, [result])
    if not is_match:
        result.marks = scores.with_ratings(result.marks)
    # A rate that is held against a fixed bound picks an operating point, not the best score.
    if not right.marks and operator not in ("Eq", "NotEq"):
        result.marks = without(result.marks, Thresholds)
    if not result.has_rows:
        return result
    if not is_match:  # rows past a moving bound are not a fold
        result.parts = left.parts if left.kind != "key" else right.parts
        result.marks |= choices.thresholded(left, right)
        result.position = right.position
        if left.column and right.kind == "number" and not right.marks:
            result.marks |= {Bounded(left.variable)}
    return result.but(kind="mask", table=result.table and result.table.untraced, column=left.column or right.column)


def _depth(key: Data) -> int:
    return max((split.order for split, _ in folds_in(key)), default=0)


def are_training_blocks(first: Data, second: Data) -> bool:
    """`rows[:i] + rows[i + 1:]`, where adding lists joins them."""
    return any(
        side == "train" and not split.declared and split.train in second.parts for split, side in folds_in(first)
    )


def as_cut(rows: Rows) -> Rows:
    """The rows as splitters and slices cut them, without what loops, masks and unknown functions did."""
    return rows._replace(parts=frozenset(part for part in rows.parts if _is_cut(part)))


def _is_cut(part: Part) -> bool:
    if isinstance(part.of, ScriptSplit):
        return part.of.declared
    return part.side == "some" and not isinstance(part.of, Unfollowed | Collected | Data)


def steering(test: Value) -> Marks:
    """The marks that a condition passes to whatever is decided by it."""
    marks = frozenset(mark for mark in all_marks(test) if isinstance(mark, Varies | Choice | Statistic))
    is_about_columns = isinstance(test, Data) and test.kind == "labels"  # as a selector's mask is
    return marks.union(only(Learned, test.marks)) if is_about_columns else marks


def kept_if(item: Value, test: Value) -> Value:
    """An item of a comprehension that passed a test, as in `[j for j in range(n) if j != i]`."""
    if isinstance(item, Data) and isinstance(test, Data) and test.kind == "fold-mask":
        kept = item.but(parts=item.parts | test.parts)
        is_a_side = any(split.real for split, _ in folds_in(test))
        return kept if is_a_side or item.kind != "key" else some_rows(kept)
    if isinstance(item, Data) and item.kind == "key" and not isinstance(test, Const):
        item = some_rows(item)
    return marked(item, steering(test))
