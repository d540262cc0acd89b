"""What is computed from an array that may turn out to be the target.

Which array that is shows only when a model is fitted. So each mark names the variable that it learned from, and
counts as a leak if that is then the target.
"""

from collections.abc import Callable

from loo_advisor.core.words import counted
from loo_advisor.scripts.combine import as_data, some_rows
from loo_advisor.scripts.context import Context
from loo_advisor.scripts.data import Data, Mark, Marks, Value
from loo_advisor.scripts.facts import Loop, ScriptSplit
from loo_advisor.scripts.marks import Bounded, Learned, Ordered, ScoreStage, Statistic, Varies
from loo_advisor.scripts.rows import Collected, Part, Rows, Stacked, Unfollowed
from loo_advisor.scripts.values import (
    Append,
    Const,
    Items,
    Splitter,
    all_marks,
    constant,
    is_constant,
    only,
    ratings,
    without,
)

MANY_LISTED_ROWS = 10
"""A few rows that are dropped by number are known errors. This many were picked by looking at how they fit."""
_STANDARD_SCORES = ("zscore()", "std()")
_FENCES = ("quantile", "percentile", "std", *_STANDARD_SCORES)


def from_pairs(context: Context, name: str, values: list[Value]) -> Marks:
    """The marks of an unknown result that was computed from several arrays, such as inputs and their labels."""
    if name[0].isupper() and name.endswith("()"):  # a class, such as a dataset that merely holds both
        return frozenset()
    arrays = [each for each in values if isinstance(each, Data) and each.kind == "rows"]
    if not arrays or any(isinstance(each, Splitter) for each in values):  # one that is given folds cross-fits
        return frozenset()
    variables = {other.variable for other in arrays[1:]}
    if arrays[0].table and arrays[0].table.is_frame:  # as in `select(table, target="y")`
        variables.update(filter(None, (constant(each, str) for each in values)))
    return frozenset(
        context.learned(name, "supervised-features", arrays[0].rows, variable)._replace(is_guess=True)
        for variable in variables - {arrays[0].variable}
    )


def _selected_by(part: Part) -> object:
    """The variable whose values picked these rows, as `y` does in `X[y == 1]`."""
    if isinstance(part.of, ScriptSplit):
        groups = None if part.of.real else part.of.groups
        return groups and (groups.grouped_by or groups.variable)
    return part.of.variable if isinstance(part.of, Data) and part.of.kind == "mask" else None


def by_class(context: Context, name: str, data: Data) -> Marks:
    """The marks of a summary of the rows that share a value of some variable."""
    parts = frozenset(part for part in data.parts if not isinstance(part.of, Collected))
    marks = {
        context.learned(name, "supervised-features", Rows(data.sources, parts - {part}), variable)._replace(within=part)
        for part in data.parts
        if (variable := _selected_by(part))
    }
    if data.kind == "grouped" and data.grouped_by:
        marks.add(context.learned(name, "supervised-features", data.rows, data.grouped_by))
    return frozenset(marks)


def accumulated(context: Context, term: Data) -> Marks:
    """A total over the passes of a loop has learned from the rows of them all."""
    innermost = {context.loops[-1], *context.loops[-1].in_step}
    passes = {split.test for loop in innermost for split in loop.splits if not split.real}
    marks = across_folds(term.marks, context.loops[-1].splits.__contains__)
    if term.kind == "rows" and passes & term.parts and context.loops[-1].rows:
        terms = term.but(parts=term.parts - passes)
        marks |= by_class(context, "A sum", some_rows(terms, context.condition) if context.condition else terms)
    return frozenset(
        mark._replace(rows=mark.rows._replace(parts=mark.rows.parts - passes))
        if isinstance(mark, Learned) and mark.within
        else mark
        for mark in marks
    )


def across_folds(marks: Marks, is_pooled: Callable[[ScriptSplit], bool]) -> Marks:
    """The training sides of all folds cover every row, and so does a rating that is pooled over them."""
    rated = ratings(marks)

    def pooled(rows: Rows) -> Rows:
        folds = (of for of, _ in rows.parts if isinstance(of, ScriptSplit) and of.has_folds)
        return rows._replace(parts=rows.parts - {split.train for split in folds if is_pooled(split)})

    return marks - rated | {mark._replace(rows=pooled(mark.rows)) for mark in rated} if rated else marks


def trimmed(context: Context, data: Data, mask: Data) -> Marks:
    """The marks of rows that are kept by how far a variable lies from its centre, or from its predictions."""
    if mask.kind != "mask":
        return frozenset()
    earlier = {mark.place for mark in only(Statistic, data.marks)}  # a column names them anew
    own = frozenset(m for m in mask.marks - data.marks if not (isinstance(m, Statistic) and m.place in earlier))
    names = [f"{mark.name}()" for mark in only(Statistic, own) if mark.variable == mask.variable]
    names += [mark.name for mark in only(Learned, own) if mark.name in _STANDARD_SCORES]
    steps = {context.learned(f"A filter on {min(names)}", "trimming", data.rows, mask.variable)} if names else set()
    for statistic in (mark for mark in own if isinstance(mark, Statistic | Learned) and mark.name in _FENCES):
        for part in statistic.rows.parts:  # the fences are those of one class
            if variable := _selected_by(part):
                rows = Rows(data.sources, frozenset(each for each in data.parts - {part} if each.side != "some"))
                steps.add(context.learned("A filter on one class's spread", "trimming", rows, variable))
    for outcome in only(ScoreStage, own):
        if outcome.stage in ("error", "loss") and (target := outcome.evaluation.target):
            steps.add(context.learned("A filter on residuals", "trimming", data.rows, target.variable))
    return frozenset(steps)


def dropped(context: Context, data: Data, index: Value) -> Marks:
    """The marks of the rows that are left when these are dropped."""
    picked = without(marked_for_dropping(context, data, index), Bounded)
    return picked | trimmed(context, data, as_data(index)) | _off_the_trend(context, data, all_marks(index))


def marked_for_dropping(context: Context, data: Data, index: Value) -> Marks:
    """The marks of these rows, or of their labels, which may be dropped next."""
    count, marks = listed_rows(index), all_marks(index)
    steps: set[Mark] = {mark for mark in only(Learned, marks) if mark.kind in ("trimming", "listed-rows")}
    steps.update(only(Bounded, marks))
    if isinstance(index, Data) and index.kind == "positions" and index.shuffled:  # a random sample of one class
        variables = filter(None, map(_selected_by, index.parts - data.parts))
        steps |= {context.learned("drop()", "undersampling", data.rows, each) for each in variables}
    if count:
        name = f"A list of {counted(count, 'row')}"
        step = context.learned(name, "listed-rows" if count >= MANY_LISTED_ROWS else "test-rows", data.rows)
        steps.add(step._replace(dropped=Part(index, "some")))
    return frozenset(steps)


def _off_the_trend(context: Context, data: Data, marks: Marks) -> Marks:
    """Rows that are dropped for being far out in two variables at once were picked from a plot of those two."""
    bounds = only(Bounded, marks - data.marks)
    name = "A filter on two typed bounds"
    return frozenset(context.learned(name, "trimming", data.rows, each.variable) for each in bounds if len(bounds) == 2)


def listed_rows(index: Value) -> int:
    """How many row numbers were typed in. A list that starts at the top of the file skips headings."""
    numbers = _typed_numbers(index) or []
    return 0 if numbers == list(range(len(numbers))) else len(numbers)


def are_few_rows(index: Value) -> bool:
    """Typed in by number, such as headings or known errors. The table is much the same without them."""
    numbers = _typed_numbers(index)
    return constant(index, int) is not None or (numbers is not None and len(numbers) < MANY_LISTED_ROWS)


def _typed_numbers(index: Value) -> list[int | None] | None:
    if not (isinstance(index, Items) and index.exact):
        return None
    numbers = [constant(item, int) for item in index.items]
    return None if None in numbers else numbers


def rebalanced(context: Context, name: str, blocks: list[Data], whole: Data) -> Marks:
    """The marks of a table that is stacked from classes of which some were cut down."""
    shared = frozenset.intersection(*(block.parts for block in blocks))
    own = [block.parts - shared for block in blocks]
    variables = [{variable for part in parts if (variable := _selected_by(part))} for parts in own]
    is_cut = any(_may_be_a_sample(part) for parts in own for part in parts)
    slices = [{part.of for part in parts if type(part.of) is tuple} for parts in own]
    is_split = all(slices) and not set.intersection(*slices)  # each class has a cut of its own
    if not is_cut or is_split or any(step.kind == "oversampling" for step in only(Learned, whole.marks)):
        return frozenset()
    return frozenset(context.learned(name, "undersampling", whole.rows, each) for each in set.intersection(*variables))


def _may_be_a_sample(part: Part) -> bool:
    """Unlike rows that were only gathered, stacked or reshaped."""
    is_whole = isinstance(part.of, Collected | Stacked) or (isinstance(part.of, Unfollowed) and not part.of.function)
    return part.side == "some" and not (is_whole or _selected_by(part))


def repeated(context: Context, labels: Items, item: Value) -> Marks:
    """The marks of a list to which a loop over rows or files appends each one's label more than once."""
    last, labels.last_append = labels.last_append, Append(item, context.place, context.loops, context.journal)
    loops = context.loops_since(labels)
    label, rows = as_data(item), _rows_walked(loops, item)
    in_inner_loop = (rows and label.table and label.column and Varies(loops[-1]) not in item.marks) or (
        _is_shared_by_files(loops[:-1], item) and not loops[-1].lists_files
    )
    if (loops and last and _repeats(last, labels.last_append)) or (in_inner_loop and context.journal is None):
        return _shared("append()", context, rows, label)
    return frozenset()


def jittered(context: Context, rows: Items, data: Data) -> Marks:
    """The marks of a list to which an inner loop that only repeats appends altered copies of one row."""
    loops = context.loops_since(rows)
    if len(loops) < 2 or not loops[-1].only_repeats or data.kind != "rows" or only(ScoreStage, data.marks):
        return frozenset()
    walked = next((loop.rows for loop in loops[:-1] if loop.rows and loop.rows.include(data.rows)), None)
    return frozenset([context.learned("A loop of copies", "oversampling", walked)._replace(loops=())] if walked else ())


def copied(context: Context, labels: Items, item: Value, is_counted: bool) -> Marks:
    """The marks of a list that a loop over rows or files extends with several copies of each one's label."""
    loops = context.loops_since(labels)
    label, rows = as_data(item), _rows_walked(loops, item)
    is_a_rows_own = rows and label.kind == "rows" and label.table and (label.column or is_counted)
    return (
        _shared("extend()", context, rows, label) if is_a_rows_own or _is_shared_by_files(loops, item) else frozenset()
    )


def spread_over_file(context: Context, label: Value | None, count: Value | None) -> Marks:
    """The marks of a folder's label that is repeated for each row of one of its files, as in `[label] * len(rows)`."""
    if not (label and isinstance(count, Data) and _is_shared_by_files([*context.loops], label)):
        return frozenset()
    files = context.loops[-1]
    counts_its_rows = count.kind == "size" and Varies(files) in count.marks
    return frozenset([Ordered("subjects", "", count.rows, context.place, files)] if counts_its_rows else ())


def _shared(name: str, context: Context, rows: Rows | None, label: Data) -> Marks:
    return frozenset([Learned(name, "oversampling", rows or label.rows, context.place, (), label.variable)])


def _rows_walked(loops: list[Loop], item: Value) -> Rows | None:
    return next((loop.rows for loop in loops if loop.rows and Varies(loop) in item.marks), None)


def _is_shared_by_files(loops: list[Loop], label: Value) -> bool:
    """Whether the innermost loop lists the files of one class, as in a folder for each."""
    changing = {mark.loop for mark in only(Varies, label.marks)}
    return len(loops) > 1 and loops[-1].lists_files and loops[-1] not in changing and bool(changing.intersection(loops))


def _repeats(first: Append, second: Append) -> bool:
    """Whether one label is appended twice in the same pass of a loop, as for a file and its altered copy."""
    one, other = as_data(first.item), as_data(second.item)
    is_same_row = one.kind == "rows" and (one.rows, one.variable) == (other.rows, other.variable)
    is_same_class = isinstance(first.item, Const) and is_constant(second.item, first.item.value)
    is_same = first.item is second.item or (is_same_class and second.loops[-1].lists_files)
    in_one_pass = bool(first.loops) and first.loops == second.loops[: len(first.loops)]
    is_twice = is_same_row or (is_same and first.place != second.place)
    return is_twice and in_one_pass and (first.branch is None or first.branch is second.branch)
