"""Splitters, and the folds that they draw."""

from loo_advisor.concepts.schemes import SCHEME_OF_SPLITTER, SCHEMES
from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import Loop, ScriptSplit
from loo_advisor.scripts.marks import Choice, Varies
from loo_advisor.scripts.values import Const, Items, Splitter, all_marks, constant, is_constant, is_given, only

_DEFAULT_FOLDS = 5
_DEFAULT_REPEATS = 10
_DEFAULT_TEST_SHARE = 0.25
_TINY_FOLDS = range(2, 5)
"""Rows in a fold that are too few for any set metric. A larger size, such as a week, is taken to be meant."""
_MOST_FOLDS = 10**9
"""More than this is no count of folds that anyone meant."""


def splitter(call: Call) -> Splitter:
    settings = dict(zip(("n_splits", "shuffle", "random_state"), call.args, strict=False)) | call.kwargs
    # Before scikit-learn 0.20, the rows came first and the count after them.
    if count := call.arg(None, "n_folds", "n_iter") or (constant(call.arg(1), int) and call.arg(1)):
        settings = call.kwargs | {"n_splits": count}
    return Splitter(call.name, settings, marks=call.marks)


def draw(context: Context, cv: Value | None, arrays: list[Value | None], stratify: bool = False) -> ScriptSplit:
    """The split that a `cv` argument makes of X, y and the groups."""
    if isinstance(cv, Items):
        consume(context, cv)
        splits = [split for loop in cv.across for split in loop.splits if split.real]
        return splits[0] if len(splits) == 1 else ScriptSplit("custom", context.place, marks=all_marks(cv))
    inputs, target, groups = (as_data(array) if is_given(array) else None for array in arrays)
    if cv is None or not is_given(cv):
        cv = Const(_DEFAULT_FOLDS)
    if constant(cv, int) or (isinstance(cv, Data) and cv.kind in ("size", "number", "group-count")):
        cv = Splitter("StratifiedKFold" if stratify else "KFold", {"n_splits": cv}, marks=cv.marks)
    split = ScriptSplit(None, context.place, groups=groups, groups_passed=bool(groups), marks=all_marks(cv, groups))
    split.strata = target.variable if target and not (target.table and target.table.recoded) else None
    if isinstance(cv, Splitter):
        _describe(split, cv, [array for array in (inputs, target) if array])
        is_up_to_caller = arrays[2] is not None and inputs is not None and inputs.rows.are_arguments  # `groups=None`
        if SCHEMES[split.scheme or "custom"].by_group and not (groups or is_up_to_caller):
            split.obstacle = "no-groups"
    split.shuffles |= bool(inputs and inputs.shuffled and split.scheme and split.scheme.endswith("kfold"))
    if inputs and inputs.kind == "unique":
        split.holds_out_groups(inputs)
    return split


def _describe(split: ScriptSplit, cv: Splitter, arrays: list[Data]) -> None:
    scheme, settings = SCHEME_OF_SPLITTER[cv.name], cv.settings
    count = settings.get("n_splits") or settings.get("p") or settings.get("n_groups")
    default = _DEFAULT_REPEATS if cv.name.endswith("ShuffleSplit") and not scheme.by_group else _DEFAULT_FOLDS
    split.scheme = scheme.name
    if scheme.name not in ("loo", "logo", "column"):
        split.k = _count(count) if count else default
    if (scheme.name == "kfold" and _counts_rows_of(count, arrays)) or (scheme.name, split.k) == ("leave-p-out", 1):
        split.scheme, split.k = "loo", None
    elif scheme.name == "kfold" and isinstance(count, Data) and count.kind == "size" and not _narrowing(count):
        split.count = count
    if scheme.name == "stratified-kfold" and _counts_rows_of(count, arrays):
        split.obstacle = "stratified-rows"
    if scheme.name == "group-kfold" and isinstance(count, Data) and count.kind == "group-count":
        split.scheme = "logo"
    if not scheme.by_group:
        rows = count.divisor if isinstance(count, Data) and scheme.name.endswith("kfold") else None
        rows = rows or constant(settings.get("test_size"), int)
        split.one_row, split.fold_rows = rows == 1, rows if rows in _TINY_FOLDS else None
    is_repeated = cv.name.startswith("Repeated")
    if is_repeated:
        split.repeats = (_count(settings["n_repeats"]) or 1) if "n_repeats" in settings else _DEFAULT_REPEATS
    shuffles = "holdout" in scheme.name or not is_constant(settings.get("shuffle", Const(False)), False)
    split.shuffles = is_repeated or shuffles
    split.gap = constant(settings.get("gap", Const(0)), int)
    split.is_unseeded = split.shuffles and not is_given(settings.get("random_state"))
    split.reshuffled = is_repeated or (shuffles and constant(settings.get("random_state"), int) is None)


def _count(value: Value) -> int | None:
    number = constant(value, int)
    return number if number and 0 < number <= _MOST_FOLDS else None


def _counts_rows_of(count: Value | None, arrays: list[Data]) -> bool:
    if not (isinstance(count, Data) and count.kind == "size"):
        return False
    return any(count.sources & array.sources and _narrowing(count) == _narrowing(array) for array in arrays)


def _narrowing(data: Data) -> set[object]:
    return {part for part in data.parts if part.side != "named"}


def folds(call: Call, cv: Value) -> Items:
    """`cv.split(X, y, groups)`: a pair of indices for each fold."""
    arrays = [call.arg(0, "X"), call.arg(1, "y"), call.arg(2, "groups")]
    split = draw(call.context, cv, arrays)
    split.marks |= set(only(Varies, call.marks))
    if "**" in call.kwargs:
        split.obstacle = None
    if split.scheme:
        call.context.bare_evaluation(split, as_data(arrays[0]).rows)
    pair = Items([Data("key", frozenset(), frozenset([part])) for part in (split.train, split.test)])
    return Items([pair], exact=False, born=call.context.loops, across=(Loop(splits={split}),), passes_left=1)


def consume(context: Context, folds: Value) -> None:
    """Go through the folds. The generator that `split()` returns is empty the second time."""
    if not isinstance(folds, Items) or folds.passes_left is None:
        return
    if not folds.passes_left or set(context.loops) - set(folds.born):
        for split in (split for loop in folds.across for split in loop.splits):
            split.obstacle = "spent-folds"
    if context.journal is None:  # in a branch, the other pass may be in another branch
        folds.passes_left = 0


def single_fold(folds: Items) -> None:
    """Only one fold is taken, which makes it a holdout."""
    for split in (split for loop in folds.across for split in loop.splits if split.declared and split.scheme):
        scheme = SCHEMES[split.scheme or "custom"]
        if not scheme.forward and scheme.name != "custom":
            split.scheme, split.k = "group-holdout" if scheme.by_group else "holdout", 1


def train_test_split(call: Call) -> Items:
    in_order = is_constant(call.arg(None, "shuffle"), False)
    split = ScriptSplit("holdout", call.context.place, k=1, marks=all_marks(*call.kwargs.values()))
    split.script = call.context.script
    split.seed = constant(call.arg(None, "random_state"), int)
    split.reshuffled = not in_order and split.seed is None
    split.is_unseeded = not in_order and not is_given(call.arg(None, "random_state")) and "**" not in call.kwargs
    split.is_stratified = is_given(call.arg(None, "stratify"))
    split.in_order, split.shuffles = in_order, not in_order
    if call.name == "train_test_split" and call.kwargs.keys().isdisjoint({"train_size", "**"}):
        share = constant(call.arg(None, "test_size") or Const(_DEFAULT_TEST_SHARE), float)
        split.test_share = share if share and 0 < share < 1 else None
    arrays = [as_data(array) for array in call.args]
    if arrays and arrays[0].kind == "unique":
        split.holds_out_groups(arrays[0])
    drawn_by = frozenset(mark for mark in split.marks if isinstance(mark, Varies | Choice))
    changes = call.context.varying if split.reshuffled else drawn_by
    sides: list[Value] = []
    for array in arrays:
        split.indexed |= array.sources
        kind = "key" if array.kind in ("positions", "unique") else "rows"
        sides += [
            array.but(parts=array.parts | {part}, marks=array.marks | changes, kind=kind)
            for part in (split.train, split.test)
        ]
    split.training = tuple(map(as_data, sides[::2]))
    return call.context.new_list(sides)
