"""Rows that are cut from one series: overlapping windows, lags, and values from later rows."""

import ast
from math import inf

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Marks, Position, Value
from loo_advisor.scripts.facts import Loop
from loo_advisor.scripts.marks import Nested, Ordered, ScoreStage
from loo_advisor.scripts.values import all_marks, constant, is_constant, marked, only, without


def stepping(step: Value, start: int = 0) -> Position | None:
    """The position of a counter that moves by this step."""
    if isinstance(step, Data):
        return Position(0, 0, step.fraction_of) if step.fraction_of else None
    stride = constant(step, int) or constant(step, float) or 0
    return Position(int(stride), start) if 1 <= abs(stride) < inf else None


def moved(left: Value, operator: ast.operator, right: Value) -> Position | None:
    """The position that arithmetic makes of a loop's counter, as in `i * step + width`."""
    if isinstance(right, Data) and right.position and not isinstance(operator, ast.Sub):
        left, right = right, left
    if not (isinstance(left, Data) and left.position) or (isinstance(right, Data) and right.position):
        return None
    (stride, offset, width), number = left.position, constant(right, int)
    if width is not None:
        return Position(0, 1, width) if right is width and isinstance(operator, ast.Add) else None
    if isinstance(operator, ast.Mult) and number:
        return Position(stride * number, offset and offset * number)
    if isinstance(operator, ast.Mult) and (stride, offset) == (1, 0):
        return stepping(right)
    if not isinstance(operator, ast.Add | ast.Sub):
        return None
    if offset is None or number is None:
        return Position(stride, None)
    return Position(stride, offset + number if isinstance(operator, ast.Add) else offset - number)


def shrinks(operator: ast.operator, factor: Value) -> bool:
    if isinstance(operator, ast.Sub):
        return (constant(factor, int) or 0) > 0
    number = constant(factor, int) or constant(factor, float) or 1
    return number < 1 if isinstance(operator, ast.Mult) else number > 1 and isinstance(operator, ast.Div | ast.FloorDiv)


def overlap(start: Value | None, stop: Value | None) -> bool:
    """Whether a slice with these ends is longer than the step that the loop moves it by."""
    if not (isinstance(start, Data) and isinstance(stop, Data) and start.position and stop.position):
        return False
    (stride, first, _), (stop_stride, last, _) = start.position, stop.position
    if stride != stop_stride or not start.parts <= stop.parts:
        return False
    return stride == 1 if first is None or last is None else last - first > stride >= 0


def as_windows(context: Context, data: Data, loop: Loop | None = None) -> Data:
    return data.but(marks=data.marks | {Ordered("windows", "windows", data.rows, context.place, loop)})


def pooled(context: Context, born: tuple[Loop, ...], loops: tuple[Loop, ...], item: Value) -> Marks:
    """The marks of a list that gets many rows in each pass of these loops, if one of them goes through subjects."""
    for loop in loops:
        if loop.subject and loop not in born:
            (name, variable), data = loop.subject, as_data(item)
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


def shifted(call: Call, data: Data) -> Data:
    marks = all_marks(data)
    added = in_sequence(call, data)
    if call.name == "shift" and any(mark.kind == "lags" for mark in only(Ordered, added)):
        # It may move values from later rows back to where they are known.
        marks = frozenset(mark for mark in marks if not (isinstance(mark, Ordered) and mark.kind == "look-ahead"))
    return data.but(marks=marks | added, columns={})


def summarised(context: Context, marks: Marks) -> Marks:
    """The marks that outlast a summary of rows. A whole series that becomes one number is no longer a series."""
    return frozenset(mark for mark in marks if not isinstance(mark, Ordered) or mark.loop in context.loops)


def as_one_item(context: Context, item: Value) -> Value:
    """A value as it is appended to a list. A finished series is then a single row, until the list is concatenated."""
    finished = [mark for mark in only(Ordered, all_marks(item)) if mark.loop not in context.loops]
    return marked(item, map(Nested, finished)) if context.loops else item


def taken_out(item: Value) -> Value:
    """An item as it comes out of a list again."""
    return item.but(marks=without(item.marks, Nested)) if only(Nested, item.marks) else item
