"""Python's built-in functions, and the parts of the standard library, joblib and tqdm that pass values along."""

from dataclasses import replace
from math import isfinite
from operator import attrgetter

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import MOST_STEPS, Loop, ScriptModel
from loo_advisor.scripts.library.registry import handles, handles_method
from loo_advisor.scripts.marks import ScoreStage, Statistic, Varies
from loo_advisor.scripts.operations import arrays, choices, containers, estimators, files, indexing, iteration, scores
from loo_advisor.scripts.operations.catalog import words
from loo_advisor.scripts.values import (
    Const,
    Entries,
    Function,
    Imported,
    Instance,
    Items,
    Partial,
    all_marks,
    constant,
    marked,
    only,
    strings,
)

_MEDIA = words("png jpg jpeg tif tiff bmp dcm wav mp3 flac")

handles("builtins tqdm", "range trange")(iteration.counting)
handles("builtins", "zip enumerate")(iteration.together)
handles("itertools", "product")(iteration.product)
handles("builtins", "next")(containers.first_of)


@handles("builtins", "iter reversed staticmethod classmethod")
@handles("functools", "lru_cache cache")
@handles("joblib", "delayed")
@handles("tqdm rich", "tqdm tqdm_notebook track")
def _pass_through(call: Call) -> Value | None:
    first = call.arg(0)
    return iteration.view(first, "keys") if call.name == "iter" and isinstance(first, Entries) else first


@handles("heapq", "nlargest nsmallest")
def _top(call: Call) -> Value | None:
    ranked = _copy(replace(call, name="sorted", args=call.args[1:]))
    return marked(ranked, choices.shortlist(call.context, ranked, call.arg(0))) if isinstance(ranked, Items) else ranked


@handles("joblib", "Parallel")
def _parallel(call: Call) -> Value:
    return Imported("builtins.list")


@handles("threading multiprocessing", "Thread Process")
def _worker(call: Call) -> Value:
    if target := call.arg(None, "target"):
        call.context.call(target, iteration.unpack(call.arg(None, "args") or Items([]), 0), {})
    return Data()


@handles("importlib", "import_module")
def _import(call: Call) -> Value | None:
    name = constant(call.arg(0, "name"), str)
    return Imported(name) if name else None


@handles("dataclasses", "field")
def _field(call: Call) -> Value | None:
    factory = call.arg(None, "default_factory")
    return call.context.call(factory, [], {}) if factory else call.arg(None, "default")


@handles("functools", "partial")
def _partial(call: Call) -> Value | None:
    return Partial(call.args[0], call.args[1:], call.kwargs) if call.args else None


@handles("builtins", "map")
def _map(call: Call) -> Value | None:
    return containers.mapped(call.context, call.args[0], call.args[1:]) if call.args else None


@handles_method("map imap imap_unordered")
def _map_in_pool(call: Call, pool: Value) -> Value | None:
    is_pool = isinstance(pool, Data) and len(call.args) > 1 and isinstance(call.args[0], Function | Partial)
    return _map(call) if is_pool else None


@handles("builtins", "len")
def _length(call: Call) -> Value:
    first = call.arg(0)
    return Const(len(first.items)) if isinstance(first, Items) and first.exact else arrays.size_of(as_data(first))


@handles("builtins", "str repr format int float")
def _convert(call: Call) -> Value:
    first = call.arg(0)
    if isinstance(first, Const) and isinstance(first.value, int | float) and isfinite(first.value):
        if call.name in ("int", "str"):
            return Const(int(first.value) if call.name == "int" else str(first.value), marks=first.marks)
        if isinstance(first.value, int):
            return first
    is_unchanged = isinstance(first, Data) or (call.name == "str" and constant(first, str) is not None)
    return first if first and is_unchanged else as_data(first)


@handles("builtins", "isinstance hasattr callable type bool")
def _question(call: Call) -> Value:
    return Data("number", frozenset(), marks=frozenset(only(Varies, all_marks(call.arg(0)))))


@handles("builtins", "max min")
def _extreme(call: Call) -> Value | None:
    numbers = [each for each in call.args if isinstance(each, Const) and isinstance(each.value, int | float)]
    if len(numbers) == len(call.args) > 1:
        return marked({"max": max, "min": min}[call.name](numbers, key=attrgetter("value")), call.marks)
    ends = [each for each in call.args if isinstance(each, Data) and (each.position or (each.length and numbers))]
    if len(call.args) == 2 and len(ends) == 1 and not only(ScoreStage, call.marks):  # a window, kept within bounds
        return ends[0]
    is_of_array = len(call.args) == 1 and isinstance(call.args[0], Data) and not call.kwargs
    return containers.pick(call) if call.args and not is_of_array else _of_array(call)


@handles("builtins", "sum abs round pow set any all")
def _of_array(call: Call) -> Value | None:
    if not call.args:
        return call.context.new_list([])
    if call.name == "round" and len(call.args) == 1 and constant(call.args[0], float) is not None:
        return _convert(replace(call, name="int"))
    others = call.args[1:] if call.name == "pow" else []
    return arrays.apply(Call(call.context, call.name, others, {}), as_data(call.args[0]))


@handles("os pathlib", "Path PurePath join abspath realpath normpath fspath")
def _join(call: Call) -> Value:
    return files.join(*call.args) or files.partly_known(*call.args, separator="/")


@handles("os pathlib", "cwd getcwd")
def _here(call: Call) -> Value:
    return Const(".")


@handles("os", "chdir")
def _change_folder(call: Call) -> Value:
    call.context.folder = files.resolved(call.context, files.template_of(call.arg(0, "path")))
    return Const(None)


def _listing(call: Call, folder: Value | None = None) -> Value:
    return Data(marks=call.marks | all_marks(folder) | call.context.varying, lists_files=True)


handles("os glob", "listdir scandir glob iglob")(_listing)
handles_method("glob rglob iterdir")(_listing)


@handles_method("endswith")
def _has_suffix(call: Call, name: Value) -> Value | None:
    """A folder holds many pictures or sounds, so such a test does not pick one file of it."""
    suffixes = strings(call.arg(0))
    is_media = suffixes and all(each.lower().lstrip(".") in _MEDIA for each in suffixes)
    return Data("number", frozenset()) if is_media else None


@handles("os", "walk")
def _walk(call: Call) -> Value:
    step = call.context.new_list([Data("labels", frozenset()), Data(), _listing(call)])
    return Items([step], False, call.context.loops, (Loop(),))


@handles("os", "dirname")
def _parent(call: Call) -> Value | None:
    path = constant(call.arg(0), str)
    return files.parent(path) if path else None


@handles("sys", "append insert")
def _extend_import_path(call: Call) -> Value:
    if call.args and "\0" not in (path := constant(call.args[-1], str) or "."):
        call.context.import_paths = (path, *call.context.import_paths)[:MOST_STEPS]
    return Const(None)


@handles("builtins", "open")
def _open(call: Call) -> Value:
    return Data(marks=call.marks | call.context.varying, template=files.template_of(call.arg(0, "file")))


@handles("pickle cPickle dill joblib json", "dump")
def _dump(call: Call) -> Value:
    return files.save(call.context, call.arg(1, "file", "filename"), call.arg(0, "obj", "value") or Data())


@handles("pickle cPickle dill joblib json", "load")
def _load(call: Call) -> Value:
    return files.loaded(call.context, call.arg(0, "file", "filename")) or Data(marks=call.marks)


@handles("builtins collections", "dict OrderedDict defaultdict")
def _dictionary(call: Call) -> Entries:
    context = call.context
    entries = context.new_dict({})
    if call.name == "defaultdict":
        entries.factory = call.arg(0)
    elif first := call.arg(0):
        containers.merge_into(context, entries, first)
        entries.others.ranked_by = first.ranked_by if isinstance(first, Items) else None
    entries.known.update(call.kwargs.items())
    return entries


@handles("builtins copy", "list tuple sorted copy deepcopy")
def _copy(call: Call) -> Value:
    if not (value := call.arg(0)):
        return call.context.new_list([])
    if isinstance(value, Instance) and value.estimator:
        return value.but(estimator=value.estimator.but(born=call.context.loops))
    if isinstance(value, ScriptModel):
        return estimators.clone(call.context, value).but(fit=value.fit, search=value.search)
    if isinstance(value, Entries) and "copy" not in call.name:
        value = containers.method(Call(call.context, "keys", [], {}), value) or value
    if isinstance(value, Data) and value.table and value.table.is_frame and "copy" not in call.name:
        return Data("labels", frozenset(), header=indexing.labels_of(value).header)
    copied = containers.duplicate(call.context, value) if isinstance(value, Items | Entries) else value.but()
    if call.name != "sorted" or not isinstance(copied, Items | Data):
        return copied
    keys = containers.ranking(call, value)
    told = only(Statistic, scores.with_ratings(keys))  # by the order
    return copied.but(ranked_by=keys, marks=copied.marks.union(told))
