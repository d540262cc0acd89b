"""Joining arrays and tables."""

from loo_advisor.scripts.combine import as_data, end_to_end, side_by_side
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.marks import Nested, Varies
from loo_advisor.scripts.operations import labels, series
from loo_advisor.scripts.operations.iteration import typical
from loo_advisor.scripts.operations.masks import folds_in
from loo_advisor.scripts.values import Const, Items, is_constant, without


def stack(call: Call) -> Value:
    """`concat`, `vstack`, `hstack` and the like, which take their blocks in a list."""
    whole = _stacked(call)
    return whole if call.name == "stack" else whole.but(marks=without(whole.marks, Nested))


def _stacked(call: Call) -> Data:
    given = call.arg(0, "objs") or Data()
    is_written_out = isinstance(given, Items) and (given.exact or (len(given.items) > 1 and not given.across))
    blocks = (
        call.args[:2] if call.name == "append" else given.items if isinstance(given, Items) and is_written_out else []
    )
    if not blocks:
        whole = as_data(given)
        for split, side in folds_in(whole):
            # The training items are blocks of rows, such as one subject's.
            if side == "train" and whole.has_rows and call.name != "stack":
                split.holds_out_groups()
        if isinstance(given, Items) and _adds_many_rows(call, typical(given.items)):
            whole = whole.but(marks=whole.marks | series.pooled(call.context, (), given.across, typical(given.items)))
        if isinstance(given, Items) and _lies_side_by_side(call):
            whole = whole.but(marks=series.within_rows(whole.marks, given.across))
        collected = [as_data(item) for item in given.items] if isinstance(given, Items) else []
        if call.name == "concat" and len(collected) > 1 and not call.arg(1, "axis") and _repeats_rows(collected):
            whole = whole.but(marks=whole.marks | {call.context.learned("concat()", "oversampling", whole.rows)})
        return whole.but(table=whole.table and whole.table.untraced)
    if _lies_side_by_side(call):
        wider, table = side_by_side(blocks), as_data(blocks[0]).table
        is_whole = table and table.all_columns and table.is_frame and table.kept is None and table.picked is None
        return wider.but(table=table) if is_whole else wider  # it still has the first table's columns
    arrays = [as_data(block) for block in blocks]
    pooled = series.pooled(call.context, (), call.context.loops, blocks[-1])
    if pooled and _adds_many_rows(call, blocks[-1]) and Varies(call.context.loops[-1]) in arrays[0].marks:
        arrays[-1] = arrays[-1].but(marks=arrays[-1].marks | pooled)
    if call.name == "hstack" and len({frozenset(folds_in(array)) for array in arrays}) == 1:
        return side_by_side(blocks)
    whole = end_to_end(arrays)
    if _are_of_one_row(arrays[0]):
        return whole
    if _repeats_rows(arrays) and is_constant(_axis(call), 0):
        context = call.context
        whole.marks |= {context.learned(f"{call.name}()", "oversampling", whole.rows)}
    whole.marks |= labels.rebalanced(call.context, f"{call.name}()", arrays, whole)
    return whole


def _axis(call: Call) -> Value:
    return call.arg(2 if call.name == "append" else 1, "axis", "dim") or Const(0)


def _lies_side_by_side(call: Call) -> bool:
    return call.name in ("column_stack", "c_") or is_constant(_axis(call), 1, -1, "columns")


def _adds_many_rows(call: Call, block: Value) -> bool:
    """`vstack` and its kin often stack single rows, and so does `concat` unless it is given tables from files."""
    is_file = isinstance(block, Data) and bool(block.table and block.table.all_columns)
    return is_file or (call.name in ("concatenate", "hstack") and not (isinstance(block, Items) and block.exact))


def _are_of_one_row(values: Data) -> bool:
    """As in a loop over rows."""
    return any(not (split.real or split.groups) for split, _ in folds_in(values))


def _repeats_rows(blocks: list[Data]) -> bool:
    """A table is stacked with some of its own rows, or with altered copies of them."""
    first, *others = blocks
    return not _are_of_one_row(first) and any(
        first.kind == other.kind == "rows"
        and _may_have_same_columns(first, other)
        and first.sources <= other.sources
        and first.rows.include(other.rows)
        and all(part.side == "some" for part in other.parts - first.parts)
        for other in others
    )


def _may_have_same_columns(first: Data, other: Data) -> bool:
    if all(each.table and not each.table.inputs_known for each in (first, other)) and first.variable != other.variable:
        return False
    return (first.column, first.table and first.table.kept) == (other.column, other.table and other.table.kept)
