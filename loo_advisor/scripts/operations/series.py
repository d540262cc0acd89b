"""Rows that are cut from one series: overlapping windows, lags, and values from later rows."""

import ast
import re
from collections.abc import Collection

from loo_advisor.concepts import names
from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Length, Marks, Position, Value
from loo_advisor.scripts.facts import Loop
from loo_advisor.scripts.marks import Derived, Nested, Ordered, ScoreStage, Varies
from loo_advisor.scripts.operations import catalog
from loo_advisor.scripts.values import (
    LARGEST_NUMBER,
    Const,
    Items,
    all_marks,
    constant,
    is_constant,
    marked,
    only,
    without,
)

SUBJECTS = frozenset({"subject", "subj", "patient", "participant", "actor"})
"""Not persons or speakers, who are as often the classes."""
_REPEATS = catalog.words("trial session visit epoch segment window recording repetition replicate")
_BOUNDS = catalog.words("start end onset")
_LAST_NAME = re.compile(r"(?:^|[/\\_])([A-Za-z]+)[-_0]*$")
_TIME = frozenset({"date", "datetime", "timestamp"})
_CUTTING = frozenset({"window", "windows", "segment", "segments"})
_CLOSING_PRICES = ("Close", "Adj Close", "close")
_SOME_OF_IT = 0.5
"""What is taken to be left of a length when an unknown overlap is subtracted."""


def _length(value: Value) -> Length:
    if isinstance(value, Data):
        return value.length or Length(1, value.variable)
    number = constant(value, int) or constant(value, float) or 0
    return Length(number) if 0 < abs(number) < LARGEST_NUMBER or is_constant(value, 0) else Length(1, value)


def computed(left: Value, operator: ast.operator, right: Value) -> Length:
    """The length that arithmetic makes of two others, as in `int(rate * 2 * (1 - overlap))`."""
    first, second = _length(left), _length(right)
    match operator:
        case ast.Mult() if None in (first.unit, second.unit):
            return Length(first.times * second.times, first.unit or second.unit)
        case ast.Mult():
            return Length(first.times * second.times, frozenset([first.unit, second.unit]))
        case ast.Div() | ast.FloorDiv() if second.unit is None and second.times:
            return Length(first.times / second.times, first.unit)
        case ast.Sub() if first.unit == second.unit or not second.times:
            return Length(first.times - second.times, first.unit)
        case ast.Sub():
            return Length(first.times * _SOME_OF_IT, first.unit)
    return Length(1, object())


def stepping(step: Value, start: int = 0) -> Position | None:
    """The position of a counter that moves by this step."""
    stride, unit = _length(step)
    return Position(stride, 0, unit) if unit else Position(stride, start) if abs(stride) >= 1 else None


def is_range(values: Items) -> bool:
    return bool(len(values.items) == 1 and values.across and as_data(values.items[0]).position)


def moved(left: Value, operator: ast.operator, right: Value) -> Position | None:
    """The position that arithmetic makes of a loop's counter, as in `i * step + width`."""
    if isinstance(right, Data) and right.position and not isinstance(operator, ast.Sub):
        left, right = right, left
    if not (isinstance(left, Data) and left.position) or (isinstance(right, Data) and right.position):
        return None
    (stride, offset, unit), other = left.position, _length(right)
    if isinstance(operator, ast.Mult) and None in (unit, other.unit):
        return Position(stride * other.times, offset and offset * other.times, unit or other.unit)
    if not isinstance(operator, ast.Add | ast.Sub):
        return None
    if offset is None or other.unit != unit:
        return Position(stride, None, unit)
    return Position(stride, offset + other.times if isinstance(operator, ast.Add) else offset - other.times, unit)


def inner_steps(context: Context, left: Value, operator: ast.operator, right: Value) -> Marks:
    """The marks of `i + j`, where `i` moves by one row and an inner loop's `j` goes through a window."""
    counters = [each for each in (left, right) if isinstance(each, Data) and each.position == Position(1, 0)]
    if len(counters) < 2 or len(context.loops) < 2 or not isinstance(operator, ast.Add | ast.Sub):
        return frozenset()
    moving = [loop for loop in context.loops if any(Varies(loop) in each.marks for each in counters)]
    is_window = len(moving) == 2 and (moving[1].passes or 2) > 1
    return as_windows(context, Data("number", frozenset()), moving[0]).marks if is_window else frozenset()


def _overlap(start: Position, stop: Position) -> bool:
    """Whether a slice with these ends is longer than the step that the loop moves it by."""
    (stride, first, unit), last = start, stop.offset
    if first is None or last is None:  # a step that is set apart from the width is set so that windows overlap
        return unit is not None or stride == 1
    return last - first > stride > 0


def exceeds(width: Value, step: Value) -> bool:
    """Whether windows of this width overlap."""
    first, second = _length(width), _length(step)
    return first.times > second.times if first.unit == second.unit else second.unit is not None or second.times == 1


def asks_for_overlapping_windows(call: Call) -> bool:
    """Whether an unknown function is named for cutting windows, and its arguments say that they overlap."""
    if not names.mentions(call.name.replace("windowed", "window"), _CUTTING):
        return False
    settings = {word: value for key, value in call.kwargs.items() for word in names.words(key)[:1]}
    if overlap := settings.get("overlap"):
        return isinstance(overlap, Const) and bool(overlap.value)
    width, step = settings.get("window"), settings.get("stride") or settings.get("step") or settings.get("hop")
    return isinstance(width, Const) and isinstance(step, Const) and exceeds(width, step)


def as_windows(context: Context, data: Data, loop: Loop | None = None) -> Data:
    return data.but(marks=data.marks | {Ordered("windows", "windows", data.rows, context.place, loop)})


def cut(context: Context, data: Data, start: Value | None, stop: Value | None) -> Data | None:
    """The data as overlapping windows, if a loop moves these ends of a slice by less than they are apart."""
    if not (context.loops and isinstance(start, Data) and isinstance(stop, Data) and start.position and stop.position):
        return None
    if start.position._replace(offset=0) != stop.position._replace(offset=0) or not start.parts <= stop.parts:
        return None
    # A window belongs to the loop that moves its start. Those inside that one go through channels.
    moving = next((loop for loop in reversed(context.loops) if Varies(loop) in start.marks), context.loops[-1])
    outer = context.loops[: context.loops.index(moving)]
    if any(loop.makes_rows and Varies(loop) not in start.marks for loop in outer):
        return None
    if (start.position.unit or start.position.stride > 1) and not moving.takes_batches:
        note_recordings(outer, data)
    return as_windows(context, data, moving) if _overlap(start.position, stop.position) else None


def between(context: Context, index: Data, start: Value | None, stop: Value | None) -> Data:
    """Indices or a mask that take the place of a slice with these ends."""
    windows = cut(context, Data("number", frozenset()), start, stop)
    return index.but(marks=index.marks | windows.marks) if windows else index


def of_indices(index: Data, data: Data) -> Marks:
    """The marks of the windows that these indices cut from the data."""
    cuts = (mark for mark in only(Ordered, index.marks) if mark.kind == "windows" and not mark.rows.sources)
    return frozenset(mark._replace(rows=data.rows) for mark in cuts)


def note_recordings(loops: tuple[Loop, ...], signal: Data) -> None:
    """A loop goes through recordings if what changes with it is cut into pieces."""
    loop = next((loop for loop in reversed(loops) if Varies(loop) in signal.marks), None)
    if loop and signal.kind == "rows" and not signal.lists_files:
        loop.has_recordings = True


def note_nesting(loops: list[Loop], row: Data) -> None:
    """Rows that two loops pick from each of several arrays, as `trials[j][k]` is, are pieces of the trials."""
    if len(loops) < 3 or row.kind != "rows" or Varies(loops[-3]) not in row.marks or only(ScoreStage, row.marks):
        return
    picked_by = [{split.test for split in loop.splits if not split.real} & row.parts for loop in loops[-2:]]
    are_items = any(loop.lists_files or loop.takes_batches or loop.in_step - {loop} for loop in loops[-2:])
    if all(picked_by) and not are_items:
        loops[-2].has_recordings = True


def one_window(context: Context, marks: Marks, loop: Loop) -> Marks:
    """The marks of one of an array's windows. The loop that takes them out stands for the one that cut them."""
    windows = {mark for mark in only(Ordered, marks) if mark.kind == "windows" and Nested(mark) not in marks}
    windows = {mark for mark in windows if mark.loop not in context.loops}  # a loop within one goes through channels
    return marks - windows | {mark._replace(loop=loop) for mark in windows} if windows else marks


def within_rows(marks: Marks, loops: Collection[Loop]) -> Marks:
    """The marks without the windows of these loops, which were laid along the columns."""
    return marks - {mark for mark in only(Ordered, marks) if mark.kind == "windows" and mark.loop in loops}


def names_repeats(column: str) -> bool:
    """Such as `trial_no` or `window_start`."""
    is_bound = names.mentions(column, _CUTTING) and names.mentions(column, _BOUNDS)
    return is_bound or names.says_only(column, _REPEATS)


def person_with_repeats(columns: Collection[str]) -> str | None:
    """The column of people among these, if another numbers each person's repeats."""
    if not any(map(names_repeats, columns)):
        return None
    return next((name for name in columns if names.says_only(name, names.PEOPLE) or names.words(name) == ("id",)), None)


def note_subject(context: Context, name: str, value: Value) -> None:
    """A loop goes through subjects if what changes with it is stored under a name such as `subject_id`."""
    loop = next((loop for loop in reversed(context.loops) if Varies(loop) in value.marks), None)
    if loop and not loop.subject and isinstance(value, Data) and names.says_only(name, SUBJECTS):
        loop.subject = name, value.variable


def note_subject_in_path(context: Context, before: str, value: Value) -> None:
    """So it does if that completes the name of a file or folder, as in `data/subject_{number}.csv`."""
    if context.loops and (name := _LAST_NAME.search(before)):
        note_subject(context, name[1], value)


def pooled(context: Context, born: tuple[Loop, ...], loops: tuple[Loop, ...], item: Value) -> Marks:
    """The marks of a list that gets many rows for each subject, or for each recording, which has no name."""
    for loop in loops:
        if (loop.subject or loop.has_recordings) and loop not in born:
            (name, variable), data = loop.subject or ("", None), as_data(item)
            names_subject = data.variable == variable or data.kind in ("key", "carried")
            if not names_subject:  # a list of subjects may be what is predicted
                return frozenset([Ordered("subjects", name, data.rows, context.place, loop)])
    return frozenset()


def in_sequence(call: Call, data: Data) -> Marks:
    """The marks of `shift`, `rolling` and the like, which mix each row with its neighbours."""
    if call.name == "expanding":  # a mean of all that came before tells little about any one neighbour
        return frozenset()
    if not data.has_rows or is_constant(call.arg(None, "axis"), 1, "columns") or only(ScoreStage, data.marks):
        return frozenset()
    periods = constant(call.arg(0, "periods"), int) or 0
    mark = Ordered("lags", f"{call.name}()", data.rows, call.context.place)
    if is_constant(call.arg(None, "center"), True):
        return frozenset([mark._replace(kind="look-ahead", name="a centred rolling()")])
    if periods < 0:
        return frozenset([mark._replace(kind="look-ahead", name=f"{call.name}({periods})", steps=-periods)])
    return frozenset([mark])


def names_time(column: Value | None) -> bool:
    return names.says_only(constant(column, str) or "", _TIME)


def indexed_by_time(context: Context, data: Data, name: str) -> Data:
    return data.but(marks=data.marks | {Ordered("lags", name, data.rows, context.place)})


def as_prices(context: Context, data: Data, columns: tuple[str, ...]) -> Data:
    """A table with a closing price is a series, wherever it came from."""
    is_new = not set(columns).isdisjoint(_CLOSING_PRICES) and not only(Ordered, data.marks)
    return indexed_by_time(context, data, "A closing price") if is_new and data.has_rows else data


def shifted(call: Call, data: Data) -> Data:
    marks = all_marks(data)
    added = in_sequence(call, data)
    if call.name == "shift" and any(mark.kind == "lags" for mark in only(Ordered, added)):
        # It may move values from later rows back to where they are known.
        marks = frozenset(mark for mark in marks if not (isinstance(mark, Ordered) and mark.kind == "look-ahead"))
    return data.but(marks=without(marks, Derived) | added, columns={})


def summarised(context: Context, marks: Marks) -> Marks:
    """The marks that outlast a summary of rows. A whole series that becomes one number is no longer a series."""
    return frozenset(mark for mark in marks if not isinstance(mark, Ordered) or mark.loop in context.loops)


def one_for_each_group(data: Data) -> Data:
    """The data once each group is one row. Only periods of time are still a series."""
    ended = {mark for mark in only(Ordered, all_marks(data)) if mark.name != "resample()"}
    return data.but(marks=data.marks - ended, columns={name: own - ended for name, own in data.columns.items()})


def as_one_item(context: Context, item: Value) -> Value:
    """A value as it is appended to a list. A finished series is then a single row, until the list is concatenated."""
    if not context.loops:
        return item
    finished = [mark for mark in only(Ordered, all_marks(item)) if mark.loop not in context.loops]
    if not any(split.groups for split in context.loops[-1].splits):  # or a subject becomes one row
        finished = [mark for mark in finished if mark.kind != "subjects"]
    return marked(item, map(Nested, finished))


def taken_out(item: Value) -> Value:
    """An item as it comes out of a list again."""
    return item.but(marks=without(item.marks, Nested)) if only(Nested, item.marks) else item
