"""PyCaret, whose `setup` splits the rows at random unless it is told otherwise."""

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import ScriptFit, ScriptModel, ScriptSplit
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.operations import indexing, validation
from loo_advisor.scripts.values import strings

_OWN_SPLITS = ("test_data", "fold_strategy", "fold_groups", "data_split_shuffle", "**")


@handles("pycaret", "setup")
def _setup(call: Call) -> Value | None:
    context, table, target = call.context, as_data(call.arg(0, "data")), call.arg(1, "target")
    if not target or not strings(target):
        return None
    inputs = indexing.drop_columns(context, table, target)
    if ignored := call.arg(None, "ignore_features"):
        inputs = indexing.drop_columns(context, inputs, ignored)
    is_random = not any(name in call.kwargs for name in _OWN_SPLITS)
    split = ScriptSplit("holdout" if is_random else None, context.place, k=1, shuffles=is_random)
    fit = ScriptFit(inputs, indexing.select_columns(context, table, target), context.place, context.loops)
    evaluation = validation.evaluate(context, ScriptModel(), fit, split)
    evaluation.scored = evaluation.shown = True
    return Data()
