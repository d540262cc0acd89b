"""How values merge: side by side, end to end, or as the two ways through a branch."""

from collections.abc import Sequence
from itertools import chain, islice

from loo_advisor.scripts.data import Data, Mark, Marks, Value
from loo_advisor.scripts.facts import Loop, ScriptModel, ScriptSplit
from loo_advisor.scripts.marks import Learned, ScoreStage, Scrambled, Varies
from loo_advisor.scripts.rows import Collected, Part, Stacked
from loo_advisor.scripts.values import (
    MOST_CONTENTS,
    Const,
    Entries,
    Function,
    Instance,
    Items,
    OneOf,
    Splitter,
    all_marks,
    contents,
    is_given,
    only,
    union,
)

MOST_FUNCTIONS = 6
"""That are followed in a call of one of several."""
MOST_BLOCKS = 16
"""That stacked rows are known to hold."""


def some_rows(data: Data, key: object = None) -> Data:
    """A subset of the rows about which no more is known. Equal keys select the same subset."""
    part = Part(object() if key is None else key, "some")
    table = data.table
    if table:
        table = table._replace(path=None, cut_from=table.path) if table.all_columns else table.untraced
    return data.but(parts=union([data.parts, frozenset([part])]), table=table)


def as_data(value: Value | None) -> Data:
    """Any value as an array. A list that was filled across folds holds rows of them all."""
    if isinstance(value, Data):
        return value
    if not isinstance(value, Items | Entries):
        return Data("number", frozenset(), marks=all_marks(value))
    leaves = [_pooled(as_data(leaf), across) for leaf, across in contents(value)]
    data = side_by_side(leaves)
    if isinstance(value, Items):
        data.ranked_by = value.ranked_by
        data.shuffled = data.shuffled or (data.rows if value.is_shuffled else None)
    records = value.items if isinstance(value, Items) else [value]
    named = [record for record in records if isinstance(record, Entries) and record.known]
    if not named or len(named) < len(records):
        return data
    # A dict of records is a table, whichever way round it is read.
    inner = [cell for record in named for cell in record.known.values() if isinstance(cell, Entries)]
    cells = islice(chain.from_iterable(record.known.items() for record in (*named, *inner)), MOST_CONTENTS)
    fields: dict[str, Marks] = {}
    for key, cell in cells:
        own = all_marks(cell) - _passes(value) - _passes(cell)
        fields[str(key)] = union([fields.get(str(key), frozenset()), own])
    shared = union([value.marks, all_marks(*(record.others for record in named))]) - _passes(value)
    return data.but(marks=shared, columns=fields)


def _passes(value: Value) -> Marks:
    """A list with an item for each pass of a loop no longer changes with it."""
    return frozenset(map(Varies, value.across if isinstance(value, Items) else ()))


def _pooled(data: Data, across: tuple[Loop, ...]) -> Data:
    if not across:
        return data
    walked = next((loop.rows for loop in across if loop.rows), None)
    if walked and not data.sources and not only(ScoreStage, data.marks):  # such as a text or a label for each row
        picked = frozenset(part for part in data.parts if part.side == "some" and data.kind == "key")
        data = data.but(kind="rows", sources=walked.sources, parts=walked.parts | picked)
    splits = {split for loop in across for split in loop.splits}

    def lasts(mark: Mark) -> bool:  # a step inside the loop learned from one pass's rows, not from the whole
        if isinstance(mark, Learned):
            copies_by_class = mark.kind == "oversampling" and splits and not any(split.real for split in splits)
            is_vote = data.kind == "labels" and any(split.declared for split in splits)  # each fold's columns
            return bool(copies_by_class or is_vote or mark.variable) or not any(loop in mark.loops for loop in across)
        return not (isinstance(mark, Varies) and mark.loop in across)

    parts = frozenset(part for part in data.parts if part.of not in splits or _outlasts(part, data))
    # A plain loop may skip passes, so what it collects need not be every row.
    parts |= {
        Part(Collected(part.of), "some")
        for part in data.parts - parts
        if isinstance(part.of, ScriptSplit) and not part.of.declared
    }
    kind = "rows" if data.kind == "key" or (data.kind == "summary" and parts != data.parts) else data.kind
    marks = frozenset(filter(lasts, all_marks(data)))
    if parts != data.parts and not any(split.real for split in splits):
        marks = _copies_spread(marks, parts)
    return data.but(parts=parts, marks=marks, columns={}, table=None, kind=kind, offset=None, position=None)


def _outlasts(part: Part, data: Data) -> bool:
    """Training rows, pooled over folds, must not pass for held-out ones or for the whole."""
    return part.side == "train" and isinstance(part.of, ScriptSplit) and part.of.test not in data.parts


def side_by_side(values: Sequence[Value]) -> Data:
    """The result of an operation that matches its operands row for row."""
    operands = [as_data(value) for value in values]
    with_rows = [data for data in operands if data.has_rows]
    if not with_rows:
        kinds = {data.kind for data in operands}
        return Data(
            "summary" if "summary" in kinds else "labels" if "labels" in kinds else "number",
            union(data.sources for data in operands),
            union(data.parts for data in operands),
            marks=all_marks(*operands),
        )
    main, *others = with_rows
    table = main.table
    if table and others:
        same_file = all(data.table and data.table.path == table.path for data in others)
        table = table._replace(kept=None, dropped=(), inputs_known=False, picked=None) if same_file else table.untraced
    reads = [data.reads for data in with_rows if data.reads]
    return main.but(
        reads=union(reads) if len(reads) == len(with_rows) else None,
        marks=union([main.marks, all_marks(*(data for data in operands if data is not main))]),
        sources=union(data.sources for data in with_rows),
        parts=union(data.parts for data in with_rows),
        column=None if others else main.column,
        kind="rows" if others and main.kind == "key" else main.kind,
        table=table,
        estimator=None,
        position=None,
        offset=main.offset if all(data.offset == main.offset for data in others) else None,
    )


def end_to_end(values: Sequence[Value]) -> Data:
    """Blocks of rows, stacked."""
    blocks = [as_data(value) for value in values]
    whole = side_by_side(blocks)
    blocks = [block for block in blocks if block.has_rows or block.kind == "carried"]
    if len(blocks) < 2:
        return whole
    parts = frozenset.intersection(*(block.parts for block in blocks))
    rest = whole.parts - parts
    whole = whole.but(parts=parts, table=whole.table and whole.table.untraced, kind="rows", offset=None)
    are_sides = all(isinstance(part.of, ScriptSplit) and {part.of.train, part.of.test} <= rest for part in rest)
    if not are_sides or any(block.sources != whole.sources for block in blocks if block.has_rows):
        pieces = (piece for block in blocks for piece in block.rows.blocks or [block.rows])
        whole = some_rows(whole, Stacked(tuple(islice(pieces, MOST_BLOCKS)), parts))
    return whole.but(marks=_copies_spread(whole.marks, whole.parts))


def _copies_spread(marks: Marks, parts: frozenset[Part]) -> Marks:
    """Copies of some rows, once stacked with the others, are copies within the whole."""
    return frozenset(
        mark._replace(rows=mark.rows._replace(parts=parts))
        if isinstance(mark, Learned) and mark.kind == "oversampling" and not mark.rows.parts <= parts
        else mark
        for mark in marks
    )


def either(first: Value, second: Value, depth: int = 2) -> Value:
    """A value that is one of two. What they do not share is unknown; a mark on either stays, unless it excuses."""
    if first is second:
        return first
    marks = union([first.marks, second.marks])
    match first, second:
        case Const(), Const() if type(first.value) is type(second.value) and first.value == second.value:
            return first.but(marks=marks)
        case Splitter(), Splitter() if first.name == second.name:
            return first.but(marks=marks, settings=_either_entry(first.settings, second.settings))
        case ScriptModel(), ScriptModel():
            if (first.name, len(first.steps)) == (second.name, len(second.steps)) and not first.steps:
                return second.but(marks=marks, settings=_either_entry(first.settings, second.settings))
            return ScriptModel(
                task=first.task if first.task == second.task else None,
                marks=marks,
                born=second.born,
                fit=second.fit or first.fit,
            )
        case Items(), Items() if depth and first.exact and second.exact and len(first.items) == len(second.items):
            pairs = zip(first.items, second.items, strict=True)
            return first.but(marks=marks, items=[either(one, other, depth - 1) for one, other in pairs])
        case Items(), Items():
            return max(first, second, key=lambda each: len(each.across)).but(
                marks=all_marks(first, second), exact=False
            )
        case Instance(), Instance() if first.of is second.of or (first.estimator and second.estimator):
            return second.but(marks=marks)
        case Entries(), Entries() if depth and first.known.keys() == second.known.keys():
            known = {key: either(value, second.known[key], depth - 1) for key, value in first.known.items()}
            return first.but(marks=union([marks, all_marks(second.others)]), known=known)
        case Function() | OneOf(), Function() | OneOf():
            options = (each.functions if isinstance(each, OneOf) else (each,) for each in (first, second))
            return OneOf(tuple(chain.from_iterable(options))[:MOST_FUNCTIONS], marks=marks)
        case Data(), Data():
            return _either_data(first, second)
        case (Data(kind="number") as number, Const(value=int() | float())) | (
            Const(value=int() | float()),
            Data(kind="number") as number,
        ) if only(ScoreStage, number.marks):  # a penalty in place of a score
            return number.but(marks=marks)
    given = [value for value in (first, second) if is_given(value) and getattr(value, "kind", "") != "carried"]
    if len(given) == 1 and not isinstance(given[0], Const):
        return given[0].but(marks=marks)
    return Data(
        "number" if isinstance(first, Const) and isinstance(second, Const) else "rows", marks=all_marks(first, second)
    )


def _either_entry(first: dict[str, Value], second: dict[str, Value]) -> dict[str, Value]:
    return {key: either(first.get(key, Data()), second.get(key, Data()), 0) for key in first | second}


def _either_data(first: Data, second: Data) -> Data:
    if first.kind == "carried" or (second.has_rows and not first.has_rows):
        first, second = second, first
    merged = first.but(
        marks=union([first.marks, second.marks]) - set(only(Scrambled, first.marks ^ second.marks)),
        sources=union([first.sources, second.sources]),
        parts=union([first.parts, second.parts]),
        column=first.column if first.column == second.column else None,
        header=first.header if first.header == second.header else None,
        reads=first.reads if first.reads == second.reads else None,
        columns=first.columns
        | {name: union([own, first.columns.get(name, own)]) for name, own in second.columns.items()},
        table=first.table and first.table.or_else(second.table),
    )
    if first.kind != second.kind and not first.has_rows and second.kind != "carried":
        merged.kind = "number"
    return merged
