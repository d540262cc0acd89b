"""Applying a method to an array or a table. One with no handler is taken to work cell by cell."""

import ast
from collections.abc import Callable

from loo_advisor.scripts.combine import as_data, side_by_side
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Kind, Value
from loo_advisor.scripts.marks import GroupBy, Varies
from loo_advisor.scripts.operations import choices
from loo_advisor.scripts.operations.catalog import words
from loo_advisor.scripts.operations.masks import folds_in
from loo_advisor.scripts.values import Items, contents, is_constant, marked, only

Handler = Callable[[Call, Data], Value]
"""A method's receiver, or a function's first argument, is the `Data`; the call holds the other arguments."""
_HANDLERS: dict[str, Handler] = {}
_SAME_VALUES = words(
    "copy deepcopy astype reset_index to_frame infer_objects convert_dtypes DataFrame Series float int item dropna"
)
_AS_ARRAY = words(
    "array asarray asanyarray to_numpy tolist to_list ravel flatten squeeze reshape toarray todense tocsr atleast_1d "
    "atleast_2d expand_dims csr_matrix float32 float64 nonzero flatnonzero tensor from_numpy numpy "
    "view view_as type_as unsqueeze permute long contiguous type as_matrix pad_sequences"
)
_ROW_BY_ROW = words(
    "lower upper strip isna isnull notna notnull ffill bfill cumsum rank "
    "interpolate to_dict to_string contains any all round"
)
OPERATORS: dict[str, ast.operator] = {
    **dict.fromkeys(("sub", "subtract"), ast.Sub()),
    **dict.fromkeys(("div", "divide", "truediv"), ast.Div()),
    **dict.fromkeys(("pow", "power"), ast.Pow()),
    **dict.fromkeys(("mul", "multiply"), ast.Mult()),
    **dict.fromkeys(("dot", "matmul"), ast.MatMult()),
}
_RECODINGS = words(
    "map apply replace where select digitize cut qcut isin eq ne between isna isnull log log1p log10 sqrt round"
)
_KEEP_OWN_ROW = _RECODINGS.union(_SAME_VALUES, _AS_ARRAY, OPERATORS, words("rolling ewm diff pct_change fillna"))
"""Their result for a row rests on that row's own value."""
_KEEP_NAMES = _SAME_VALUES.union(_AS_ARRAY, words("drop difference"))


def handles(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _HANDLERS.update(dict.fromkeys(names, handler))
        return handler

    return register


def knows(name: str) -> bool:
    return name in _HANDLERS


def apply(call: Call, data: Data) -> Value:
    result = _HANDLERS.get(call.name, elementwise)(call, data)
    if not isinstance(result, Data):
        return result
    if data.reads and call.name not in _KEEP_OWN_ROW and data.kind != "window":
        result = result.but(reads=None)
    if result.header and call.name not in _KEEP_NAMES:
        result = result.but(header=None)
    if changing := frozenset(only(Varies, call.marks)) - result.marks:
        result = result.but(marks=result.marks | changing)
    if data.kind == "grouped" and data.repeated:
        call.context.groupings.append(GroupBy(data.repeated, result.rows, call.context.place))
    if call.name == "dropna":
        result = retabled(result, has_all_rows=False)
    if is_constant(call.arg(None, "inplace"), True):
        vars(data).update(vars(result))
    return result


def on_first_argument(call: Call) -> Value | None:
    """`function(array, ...)`, taken as `array.function(...)`."""
    keyword = next((key for key in ("data", "X", "a", "left") if key in call.kwargs), None)
    if not call.args and not keyword:
        return None
    first = call.args[0] if call.args else call.kwargs[keyword or ""]
    rest = Call(call.context, call.name, call.args[1:], {key: v for key, v in call.kwargs.items() if key != keyword})
    if isinstance(first, Items) and call.name in ("max", "min", "argmax", "argmin"):
        first = marked(as_data(first), choices.choose(call.context, first))
    return apply(rest, as_data(first))


def size_of(data: Data) -> Data:
    is_groups = data.kind in ("unique", "grouped")
    kind: Kind = "group-count" if is_groups else "size" if data.has_rows else "number"
    varies = frozenset(only(Varies, data.marks))
    return Data(kind, data.sources, data.parts, variable=("size", data.variable), marks=varies)


def retabled(data: Data, **changes: bool) -> Data:
    return data.but(table=data.table and data.table._replace(**changes), estimator=None)  # type: ignore[arg-type]


@handles(*_ROW_BY_ROW)
def elementwise(call: Call, data: Data) -> Value:
    result = retabled(side_by_side([data, *call.values]), recoded=True)
    return result.but(kind="rows") if result.kind in ("grouped", "unique", "positions") else result


@handles(*_SAME_VALUES)
def _same(call: Call, data: Data) -> Value:
    return data.but(kind="rows" if data.kind == "carried" else data.kind, estimator=None)


@handles(*_AS_ARRAY)
def _array(call: Call, data: Data) -> Value:
    shape = [leaf for argument in call.args for leaf, _ in contents(argument)]
    if call.name == "reshape" and len(shape) > 1 and _joins_axes(shape, data):
        for split, side in folds_in(data):
            if side == "train" and not split.is_holdout:  # each item along the first axis becomes many rows
                split.holds_out_groups()
    has_new_axis = call.name in ("expand_dims", "unsqueeze") and is_constant(call.arg(0, "axis", "dim"), 0)
    return retabled(data, is_frame=False).but(has_new_axis=has_new_axis)


def _joins_axes(shape: list[Value], data: Data) -> bool:
    """As in `reshape(-1, columns)` and `reshape(a.shape[0] * a.shape[1], columns)`."""
    first = shape[0]
    is_product = isinstance(first, Data) and first.kind == "number" and first.sources == data.sources
    return is_product or (is_constant(first, -1) and len(shape) == 2 and not is_constant(shape[1], 1))
