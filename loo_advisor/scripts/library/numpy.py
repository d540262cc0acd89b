"""NumPy, and the functions of `math` and `statistics`."""

from loo_advisor.scripts.combine import as_data, some_rows
from loo_advisor.scripts.context import Call, Names
from loo_advisor.scripts.data import Data, TableView, Value
from loo_advisor.scripts.facts import Loop
from loo_advisor.scripts.library.registry import handles, handles_method
from loo_advisor.scripts.marks import Learned, Scrambled, Statistic, Varies
from loo_advisor.scripts.operations import arrays, files, iteration, labels, series, stacking
from loo_advisor.scripts.values import Const, Imported, Items, constant, is_constant, only, without

handles("numpy", "concatenate concat vstack hstack column_stack stack append")(stacking.stack)
handles("numpy", "arange")(iteration.counting)
handles("skimage", "view_as_windows")(arrays.on_first_argument)
handles("numpy math statistics", "*")(arrays.on_first_argument)


@handles("numpy", "load loadtxt genfromtxt")
def _load(call: Call) -> Value:
    path, table = call.arg(0, "file", "fname"), None if call.name == "load" else TableView(is_frame=False)
    saved = files.loaded(call.context, path)
    return saved or Data(sources=frozenset([files.source_of(call, path)]), marks=call.marks, table=table)


@handles("numpy", "save savetxt savez savez_compressed")
def _save(call: Call) -> Value:
    arrays: Names = {f"arr_{place}": each for place, each in enumerate(call.args[1:])}
    arrays.update(call.kwargs.items())
    content = call.context.new_dict(arrays) if call.name.startswith("savez") else call.arg(1, "arr", "X")
    return files.save(call.context, call.arg(0, "file", "fname"), content or Data())


@handles("numpy", "linspace logspace geomspace")
def _sequence(call: Call) -> Value:
    numbers: list[Value] = [Data("number", frozenset(), marks=call.marks)]
    return Items(numbers, False, call.context.loops, (Loop(values=constant(call.arg(2, "num"), int)),))


@handles("numpy torch", "zeros ones empty full zeros_like ones_like empty_like full_like")
def _blank(call: Call) -> Value:
    dtype = call.arg(1, "dtype")
    is_mask = isinstance(dtype, Imported) and dtype.name.startswith("bool")
    blank = Data("mask" if is_mask else "rows", marks=frozenset(only(Varies, call.marks)))
    like = call.arg(0, "shape")
    like = like.items[0] if isinstance(like, Items) and like.items else like
    if isinstance(like, Data) and like.sources and like.kind in ("size", "shape", "rows"):  # a row for each of those
        blank.sources, blank.parts = like.rows
    if call.name == "full":
        blank.marks |= labels.spread_over_file(call.context, call.arg(1, "fill_value"), like)
    return blank


@handles("numpy", "apply_along_axis")
def _apply_along_axis(call: Call) -> Value:
    return arrays.retabled(as_data(call.arg(2, "arr")), recoded=True)


@handles("numpy", "sliding_window_view as_strided")
def _windows(call: Call) -> Value:
    data = as_data(call.arg(0, "x"))
    is_along_rows = call.name == "sliding_window_view" and is_constant(call.arg(2, "axis"), 1) and data.table
    return data.but() if is_along_rows else series.as_windows(call.context, data)


@handles("numpy", "random.*")
@handles("random", "shuffle sample choice")
@handles("torch", "randperm")
def _random(call: Call) -> Value:
    context, first = call.context, as_data(call.arg(0, "a"))
    if call.name == "shuffle":
        for value in call.args:
            value.marks |= context.varying
            if isinstance(value, Data):
                value.shuffled = value.rows
                value.marks |= {Scrambled(value.variable)} if context.journal is None else set()
            elif isinstance(value, Items):
                value.is_shuffled = True
        return Const(None)
    marks = call.marks | context.varying
    if call.name in ("permutation", "randperm"):
        kind = "positions" if first.kind == "size" else first.kind
        marks |= {Scrambled(first.variable)} if kind == "rows" else set()
        return first.but(kind=kind, marks=marks, table=None, shuffled=first.rows)
    if (
        call.name == "choice"
        and first.sources
        and not is_constant(call.arg(2, "replace"), False)
        and call.arg(1, "size")
    ):
        drawn = some_rows(first.but(kind="positions"))
        return drawn.but(marks=marks | {context.learned("choice()", "oversampling", drawn.rows)})
    if call.name == "choice" and context.loops and first.kind == "rows" and first.sources and len(call.values) == 1:
        return first.but(marks=marks | {context.learned("choice()", "oversampling", first.rows)._replace(loops=())})
    if call.name in ("choice", "sample") and first.kind in ("positions", "size"):
        return some_rows(first).but(kind="positions", shuffled=first.rows)
    drawn = Data(marks=without(marks, Learned, Statistic))
    return drawn.but(shuffled=drawn.rows) if call.name in ("rand", "random", "uniform") else drawn


@handles_method("permutation shuffle choice integers randint normal random uniform standard_normal")
def _draw_from_generator(call: Call, generator: Value) -> Value | None:
    return _random(call) if isinstance(generator, Data) and not generator.table else None
