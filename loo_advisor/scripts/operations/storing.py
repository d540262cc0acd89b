"""Storing into the rows and columns of an array or a table."""

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Context
from loo_advisor.scripts.data import Data, Mark, Marks, Value
from loo_advisor.scripts.marks import (
    Choice,
    Derived,
    Learned,
    RowNumber,
    ScoreStage,
    Statistic,
    Thresholds,
    Varies,
)
from loo_advisor.scripts.operations import series, statistics
from loo_advisor.scripts.operations.indexing import Index, Span
from loo_advisor.scripts.operations.masks import complement, folds_in
from loo_advisor.scripts.rows import Blank
from loo_advisor.scripts.values import (
    MOST_MARKS,
    Const,
    Items,
    all_marks,
    only,
    ratings,
    strings,
    union,
    without,
)


def store(context: Context, data: Data, indices: list[Index], value: Value) -> None:
    """`data[indices] = value`, in place."""
    first = indices[0] if indices else Span(None, None)
    stored = as_data(value)
    if (
        isinstance(value, Const)
        and isinstance(first, Data | Items)
        and not data.table
        and _store_mask(data, first, value)
    ):
        return
    marks = without(all_marks(stored), Derived)
    picks_cells = len(indices) > 1 or (isinstance(first, Data | Items) and not strings(first))
    if stored.kind == "summary" and data.has_rows and picks_cells:
        marks = statistics.applied(context, marks, "imputation")
    if not isinstance(first, Span):  # `p[p > cut] = 1` rests on the cut
        marks = union([marks, frozenset(m for m in all_marks(first) if isinstance(m, Varies | Choice | Thresholds))])
    along_columns = only(Varies, all_marks(*(each for each in indices[1:] if not isinstance(each, Span))))
    marks = series.within_rows(marks, {each.loop for each in along_columns})
    key = first if len(indices) == 1 and not isinstance(first, Span) and not folds_in(as_data(first)) else None
    column = key if key and "mask" not in as_data(key).kind else None
    marks = _as_whole_column(marks, column)
    if column and data.table and data.table.is_frame and data.table.kept is None and stored.sources <= data.sources:
        marks = _beside_the_rest(marks, as_data(column))
    last = indices[-1] if indices else first
    names = None if isinstance(last, Span) else strings(last)
    if key and stored.kind == "rows" and all(isinstance(source, Blank) for source in data.sources):
        marks |= statistics.picked(context, ratings(context.control))  # a table of the columns that pass
        data.sources, data.parts = stored.sources or data.sources, stored.rows.whole.parts
    if names:
        series.note_subject(context, names[0], value)
    if names and stored.kind == "positions" and stored.position and len(indices) == 1:
        marks |= {RowNumber(names[0], context.place)}
    if names and len(names) == 1 and (reads := _columns_read(data, names[0], indices[:-1], value)) is not None:
        made = {each.column: each.roots for each in only(Derived, all_marks(data))}
        roots = union(made.get(name) or frozenset([name]) for name in reads)
        marks |= {Derived(names[0], reads, context.place, roots)}
    if names and isinstance(first, Data) and first.reads and names[0] in first.reads:
        others = first.reads - {names[0]}  # the value that fills a column's gaps depends on what these hold
        marks |= {context.learned("A fill by class", "supervised-features", data.rows, each) for each in others}
    if (
        names
        and data.table
        and data.table.kept
        and _may_part_copies({*data.table.kept, *data.columns}, names[0], stored)
    ):
        data.table = data.table._replace(has_copies=False)
    if names and len(data.columns) < MOST_MARKS:
        kept = frozenset() if len(indices) == 1 else union(data.columns.get(name, frozenset()) for name in names)
        data.columns = data.columns | dict.fromkeys(names, union([without(kept, Derived), marks]))
    else:
        # Statistics by group would later be taken for those of whichever column is picked.
        data.marks = union([data.marks, marks - {mark for mark in only(Statistic, marks) if mark.by_group}])
        data.table = data.table and data.table._replace(recoded=True, all_columns=False)
    if data.kind in ("number", "carried"):
        data.kind = "rows"
    if not (data.table and data.table.all_columns):  # a file's rows stay its own, whatever fills a column
        data.sources = union([data.sources, stored.sources])


def _may_part_copies(held: set[str], name: str, column: Data) -> bool:
    """Whether some of a file's columns gain one that is not computed from them."""
    return name not in held and not (column.reads and column.reads <= held)


def _beside_the_rest(marks: Marks, name: Data) -> Marks:
    """Columns that were picked only to be recoded, or to gain a square, leave out none of the others."""
    picked_at = {mark.place for mark in name.marks if isinstance(mark, Statistic | Learned)}
    return frozenset(
        mark._replace(kind="filtering")
        if isinstance(mark, Learned) and mark.kind == "selection" and mark.place in picked_at
        else mark
        for mark in marks
    )


def _columns_read(data: Data, name: str, rows: list[Index], value: Value) -> frozenset[str] | None:
    """The columns that give this one, row by row, once the value is stored in these of its rows. None if unknown."""
    own = [mark.reads for mark in only(Derived, data.columns.get(name, frozenset())) if mark.column == name]
    match rows, value:
        case [], Const():
            return frozenset()
        case [], Data(reads=frozenset() as reads) if value.sources == data.sources:
            return reads - {name} | own[0] if own and name in reads else reads
        case [], Items():
            return _columns_read(data, name, rows, as_data(value))
        case [Data(reads=frozenset() as reads)], Const() if own:
            return reads - {name} | own[0]
    return None


def _store_mask(data: Data, index: Value, value: Const) -> bool:
    """`mask[i] = False` turns an array of ones into a fold's training rows."""
    position = as_data(index)
    if not folds_in(position) or value.value not in (True, False) or only(ScoreStage, data.marks):
        return False
    if type(value.value) is not bool and data.kind != "mask":
        return False
    data.kind, data.parts = "fold-mask", (position if value.value else complement(position)).parts
    data.marks = union([data.marks, position.marks])
    return True


def _as_whole_column(marks: Marks, index: Value | None) -> Marks:
    """What was picked by name and is stored back was a column, so it stood for all rows."""

    def widened(mark: Mark) -> Mark:
        if not isinstance(mark, Learned):
            return mark
        parts = frozenset(part for part in mark.rows.whole.parts if index is None or part.of is not index)
        return mark._replace(rows=mark.rows._replace(parts=parts))

    return frozenset(map(widened, marks))
