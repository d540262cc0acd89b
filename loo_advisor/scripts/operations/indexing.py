"""Selecting and dropping rows and columns."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from loo_advisor.scripts.combine import as_data, some_rows
from loo_advisor.scripts.context import Context
from loo_advisor.scripts.data import Data, Header, Mark, Marks, Picked, TableView, Value
from loo_advisor.scripts.facts import ScriptSplit
from loo_advisor.scripts.marks import (
    Choice,
    Derived,
    Learned,
    NetworkOutput,
    Ordered,
    RowNumber,
    ScoreStage,
    Statistic,
    Varies,
)
from loo_advisor.scripts.operations import choices, labels, series, statistics
from loo_advisor.scripts.operations.masks import after, before, complement, folds_in
from loo_advisor.scripts.rows import Item, Part, Piece, Unfollowed
from loo_advisor.scripts.values import (
    MOST_MARKS,
    Const,
    Imported,
    Items,
    all_marks,
    constant,
    is_constant,
    marked,
    only,
    ratings,
    strings,
    union,
    without,
)


class Span(NamedTuple):
    """A slice."""

    start: Value | None
    stop: Value | None
    step: Value | None = None


Index = Value | Span


def select(context: Context, data: Data, indices: list[Index]) -> Value:
    first, *others = indices or [Span(None, None)]
    if data.header:
        data = data.but(header=first.header if isinstance(first, Data) else None)
    if data.kind == "shape":
        is_length = isinstance(first, Const) and first.value == 0
        return data.but(kind="size" if is_length else "number")
    for each in indices:
        if isinstance(each, Span):
            varying = frozenset(only(Varies, all_marks(first))) if isinstance(first, Data) else frozenset()
            data = series.cut(context, data.but(marks=data.marks | varying), each.start, each.stop) or data
    if not others and not isinstance(first, Span) and _names_columns(data, first):
        return select_columns(context, data, first)
    selected = select_rows(context, data, first)
    for index in others:
        selected = select_columns(context, selected, index)
    return selected


def _names_columns(data: Data, index: Value) -> bool:
    selector = as_data(index)
    if strings(index) or selector.kind in ("labels", "summary"):
        return True
    if ratings(selector.marks) and not any(split.declared for split, _ in folds_in(selector)):
        marks = all_marks(data)
        if not (ratings(marks) or only(ScoreStage, marks)):  # or its rows are about columns
            return True
    is_ranking = any(step.variable for step in only(Learned, selector.marks - data.marks))
    may_be_names = selector.kind == "rows" or (selector.kind == "positions" and selector.sources != data.sources)
    is_from_other_side = any(side == "train" and split.test in data.parts for split, side in folds_in(selector))
    if (is_from_other_side and selector.has_rows) or (is_ranking and may_be_names and _is_frame(data)):
        return True
    picks_rows = (
        isinstance(index, Const)
        or selector.kind in ("mask", "fold-mask", "positions")
        or any(split.real for split, _ in folds_in(selector))
        or bool(only(Choice, selector.marks))
        or (selector.has_rows and not selector.sources.isdisjoint(data.sources))
    )
    return _is_frame(data) and not picks_rows


def _is_frame(data: Data) -> bool:
    return bool(data.table and data.table.is_frame)


def select_rows(context: Context, data: Data, index: Index) -> Data:
    if isinstance(index, Span):
        return _sliced(as_data(marked(data, choices.shortlist(context, data, index.stop or index.start))), index)
    selector = as_data(index)
    if only(ScoreStage, selector.ranked_by or frozenset()):  # as from `argsort`
        data = data.but(ranked_by=selector.ranked_by)
    passed_on: Marks = frozenset(mark for mark in selector.marks if isinstance(mark, Varies | Choice))
    passed_on |= ratings(selector.marks)  # the rows may be those of a table about columns
    passed_on |= {mark for mark in only(Ordered, selector.marks) if mark.kind == "subjects"}  # a label's code
    passed_on |= series.of_indices(selector, data)
    if isinstance(index, Const) and data.ranked_by is not None and index.value in (0, -1):
        passed_on = choices.choose(context, data)
    if data.kind == "summary" and any(split.declared for split, _ in folds_in(selector)):
        data = data.but(kind="rows")  # such as a mean for each subject: whatever a splitter divides is rows
    if not data.has_rows:
        if isinstance(index, Const):
            data = data.but(marks=statistics.against_target(data.marks))
        return as_data(marked(data, passed_on | frozenset(only(Statistic, selector.marks))))
    data = as_data(marked(data, passed_on))
    if is_constant(index, None) or (isinstance(index, Imported) and index.name == "newaxis"):
        return data.but(has_new_axis=True)
    if isinstance(index, Const):
        return _item_at(context, data, index.value)
    if folds := folds_in(selector):
        return _rows_of_fold(context, data, index, selector, folds)
    if selector.kind == "positions" and selector.parts == data.parts:  # every row, in another order
        return data.but(
            table=data.table and data.table._replace(in_file_order=False), shuffled=selector.shuffled and data.rows
        )
    copies = frozenset(mark for mark in only(Learned, selector.marks) if mark.kind.endswith("sampling"))
    subset = some_rows(data, index).but(shuffled=data.rows if selector.shuffled else data.shuffled)
    if selector.kind == "mask" and not selector.sources.isdisjoint(data.sources):  # their values pick them, not chance
        subset.shuffled = data.shuffled and subset.rows
    if selector.kind == "positions" and data.parts < selector.parts and data.sources == selector.sources:
        subset.parts = selector.parts  # `y.loc[X_train.index]` has the rows of `X_train`
    for output in only(NetworkOutput, subset.marks):  # a loss of these outputs trains on these rows alone
        narrowed = output._replace(inputs=some_rows(output.inputs, index))
        subset.marks = subset.marks - {output} | {narrowed}
    marks = {mark._replace(rows=subset.rows) for mark in copies} | labels.trimmed(context, data, selector)
    if data.kind == "positions" or selector.kind == "mask":  # `table.index[[4, 17]]` matters once those are dropped
        marks |= labels.marked_for_dropping(context, data, index)
    return subset.but(marks=subset.marks | marks)


def _item_at(context: Context, data: Data, position: object) -> Data:
    if position is Ellipsis or any(side == "test" for _, side in folds_in(data)):
        return data
    if data.column:  # one cell is no series
        data = data.but(marks=series.summarised(context, data.marks))
    depth = sum(isinstance(of, Item) for of, _ in data.parts)
    return some_rows(data, Item(position, depth))


def _rows_of_fold(
    context: Context, data: Data, index: Value, selector: Data, folds: list[tuple[ScriptSplit, str]]
) -> Data:
    """`selector` is the index as an array, and `folds` are the sides that it lies in."""
    for split, side in folds:
        split.indexed |= data.sources
        if side == "test" and not split.declared and selector.kind == "rows" and selector.offset is None:
            split.one_row = False  # many positions were made from the loop variable
    for loop in context.loops:
        is_counter = any(split in loop.splits and not split.real for split, _ in folds)
        if is_counter or (loop.has_indices and Varies(loop) in selector.marks):
            data = data.but(marks=series.one_window(context, data.marks, loop))
    is_new = not selector.parts <= data.parts
    kind = "rows" if data.kind == "unique" else "key" if data.kind == "positions" else data.kind
    offset = None if kind == "key" else selector.offset  # `edges[k]` and `edges[k + 1]` may be far apart
    selected = data.but(parts=union([data.parts, selector.rows.whole.parts]), kind=kind, offset=offset)
    if selector.kind == "rows":
        if is_new and any(split.declared for split, _ in folds):
            return some_rows(selected, Unfollowed(selector.parts))  # `table.loc[names[test]]` may be many rows
        if unpacked := frozenset(of for of, _ in selector.parts if isinstance(of, Piece) and type(of.name) is int):
            return some_rows(selected, unpacked)  # as in `for train, test in folds`, where the folds are not known
    return selected if is_new else some_rows(selected, index)


def _sliced(data: Data, span: Span) -> Data:
    if not data.has_rows or (span.start is None and span.stop is None and constant(span.step, int) in (None, 1, -1)):
        return data.but(marks=union([data.marks, all_marks(*span)]))
    start, stop = (as_data(end) if end else None for end in span[:2])
    data = data.but(marks=union([data.marks, frozenset(only(Varies, all_marks(*span)))]))
    if (
        start
        and stop
        and start.kind == stop.kind == "key"
        and start.parts == stop.parts
        and not _looks_back(start, stop)
    ):
        for split, _ in folds_in(start):
            split.indexed |= data.sources
            split.one_row = split.one_row and start.offset is not None and stop.offset == start.offset + 1
        return data.but(parts=data.parts | start.parts, offset=start.offset)
    if stop and (mask := before(data.but(kind="positions"), stop)):
        return data.but(parts=mask.parts, offset=mask.offset)
    if start and start.kind == "key" and not stop and (mask := after(start)):
        return data.but(parts=data.parts | mask.parts)
    for split, _ in folds_in(start) if start else ():
        split.one_row = False
    ends = tuple(end.value if isinstance(end, Const) else end for end in span)
    return some_rows(data, ends)


def _looks_back(start: Data, stop: Data) -> bool:
    """A sliding window of training rows, such as `X[t - 50:t]`."""
    return stop.offset in (0, 1) and (start.offset is None or start.offset < -1)


def select_columns(context: Context, data: Data, index: Index) -> Data:
    if index == Span(None, None):
        return data
    names = None if isinstance(index, Span) else strings(index)
    marks = all_marks(*index) if isinstance(index, Span) else all_marks(index)
    marks = statistics.picked(context, marks) if data.has_rows else marks
    data = as_data(marked(data, without(marks, ScoreStage)))
    if left_out := _left_out_by(data, index):
        return drop_columns(context, data, left_out)
    data = _keeping_derived(data, lambda column: column in (names or ()))
    if not names:
        # Components that were added to a table are as often for a plot as for the model.
        columns = {
            name: own
            for name, own in data.columns.items()
            if not any(step.kind == "projection" for step in only(Learned, own))
        }
        # What looks ahead or counts rows is as likely to be what an unknown selection leaves out.
        columns = {name: frozenset(filter(_survives_selection, own)) for name, own in columns.items()}
        position = constant(index, int) if isinstance(index, Const) else None
        table = data.table and picking(data.table, _ends(index) if position is None else position)
        if position is not None:
            data = data.but(marks=statistics.against_target(data.marks))
        return data.but(
            table=table, column=None, columns=columns, variable=object() if position is None else (position,)
        )
    data = series.as_prices(context, data, names)
    own = {name: data.columns[name] for name in names if name in data.columns}
    table = data.table and data.table._replace(
        kept=tuple(name for name in names if name not in own), recoded=data.table.recoded or bool(own)
    )
    if isinstance(index, Items):
        if own and table and table.kept:  # rows that are alike in the other columns may differ in these
            table = table._replace(has_copies=False)
        return data.but(columns=own, table=table, column=None, variable=names[0] if len(names) == 1 else object())
    marks = statistics.of_column(union([data.marks, *own.values()]), names[0])
    parts = data.parts if data.table else named_piece(data, names[0]).parts
    table = table and table._replace(is_frame=False)
    column = data.but(marks=marks, columns={}, table=table, parts=parts, estimator=None)
    return column.but(column=names[0], variable=names[0], reads=frozenset(names))


def _keeping_derived(data: Data, keeps: Callable[[str], bool]) -> Data:
    """The data as a choice of its columns leaves it. The mark of a column may have spread to the whole."""
    gone = {mark for mark in only(Derived, data.marks) if not keeps(mark.column)}
    return data.but(marks=data.marks - gone if gone else data.marks, reads=None)


def _survives_selection(mark: Mark) -> bool:
    return not (isinstance(mark, RowNumber | Derived) or (isinstance(mark, Ordered) and mark.kind == "look-ahead"))


def _ends(index: Index) -> tuple[int | None, int | None] | None:
    is_literal = isinstance(index, Span) and all(end is None or constant(end, int) is not None for end in index)
    if not (isinstance(index, Span) and is_literal) or index.step:
        return None
    return constant(index.start, int), constant(index.stop, int)


def picking(table: TableView, picked: Picked | None) -> TableView:
    """The table after a choice of columns that only its header can put names to."""
    is_as_read = table.inputs_known and table.kept is None and table.removed == ()
    return table._replace(inputs_known=False, picked=picked if is_as_read else None)


def renamed(data: Data, old_names: Mapping[str, str | int] | None) -> Data:
    """The data once its columns have new names, here with the name or position that each had."""
    if not (table := data.table):
        return data
    is_by_position = any(isinstance(old, int) for old in (old_names or {}).values())
    is_as_read = table.kept is None and not (table.dropped or table.removed or table.picked or data.columns)
    if old_names is None or table.renamed is None or (is_by_position and not is_as_read):
        return data.but(table=table._replace(renamed=None, all_columns=False))
    new_names, in_file = {old: new for new, old in old_names.items()}, dict(table.renamed)

    def anew(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(new_names.get(name, name) for name in names)

    in_file |= {new: in_file.get(str(old), old) for new, old in old_names.items() if old not in data.columns}
    table = table._replace(kept=table.kept and anew(table.kept), renamed=tuple(in_file.items())[:MOST_MARKS])
    return data.but(table=table, columns=dict(zip(anew(tuple(data.columns)), data.columns.values(), strict=True)))


def named_in_order(data: Data, header: Value) -> Data:
    names = strings(header)
    return renamed(data, {name: position for position, name in enumerate(names)} if names else None)


def labels_of(data: Data) -> Data:
    """Column names tell which columns were picked, and nothing of how their values were changed."""
    steps = {mark for mark in only(Learned, data.marks) if mark.kind not in ("selection", "filtering")}
    table = data.table
    is_whole = table and table.all_columns and table.inputs_known and table.kept is None
    header = Header(data.sources, table.removed, _state_of_columns(data)) if table and is_whole else None
    return Data("labels", frozenset(), marks=data.marks - steps, ranked_by=data.ranked_by, header=header)


def _state_of_columns(data: Data) -> object:
    return frozenset(data.columns), data.table and data.table.renamed


def _left_out_by(data: Data, index: Index) -> Items | None:
    """The further columns that the table loses, if the index is a list of all its others."""
    header = index.header if isinstance(index, Data) else None
    if not (header and data.table and data.table.is_frame):
        return None
    is_its_own = (header.sources, header.state) == (data.sources, _state_of_columns(data))
    return Items([Const(name) for name in header.left_out if name not in data.table.removed]) if is_its_own else None


def named_piece(data: Data, name: object) -> Data:
    """A piece of something that is not known to be a table: it may be a column, or other rows altogether."""
    depth = sum(part.side == "named" for part in data.parts)  # `[0][1]` is not `[1][0]`
    parts = union([data.parts, frozenset([Part(Piece(name, depth), "named")])])
    return data.but(parts=parts, estimator=None, variable=(data.variable, name))


def drop_columns(context: Context, data: Data, index: Value) -> Data:
    names = strings(index)
    if data.header:
        data = data.but(header=data.header.without(names))
    if names is None:
        return select_columns(context, data, index.but(header=None) if isinstance(index, Data) else index)
    data = _keeping_derived(data, lambda column: column not in names)
    table = data.table or TableView()
    table = table._replace(
        dropped=(*table.dropped, *names)[:MOST_MARKS],
        removed=(*table.removed, *names)[:MOST_MARKS],
        kept=table.kept and tuple(name for name in table.kept if name not in names),
        picked=None,
    )
    return data.but(columns={name: own for name, own in data.columns.items() if name not in names}, table=table)


def drop_rows(context: Context, data: Data, index: Value) -> Data:
    position = as_data(index)
    if not folds_in(position.but(parts=position.parts - data.parts)):
        rest = data.but(marks=data.marks | labels.dropped(context, data, index))
        if rest.table and labels.are_few_rows(index):
            return rest.but(table=rest.table._replace(has_all_rows=False))
        return some_rows(rest)
    for split, _ in folds_in(position):
        split.indexed |= data.sources
    kept = complement(position)
    kind = "key" if data.kind == "positions" else data.kind
    return data.but(parts=data.parts | kept.parts, marks=data.marks | set(only(Varies, kept.marks)), kind=kind)
