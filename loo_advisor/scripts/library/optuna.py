"""Optuna."""

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.library.registry import handles_method
from loo_advisor.scripts.operations import choices
from loo_advisor.scripts.values import Const, Function, Instance, Partial


@handles_method("optimize")
def _optimize(call: Call, study: Value) -> Value | None:
    objective = call.arg(0, "func")
    if not (isinstance(study, Data) and isinstance(objective, Function | Partial | Instance)):
        return None
    chosen, best_score = choices.optimise(call.context, objective)
    study.columns = {"best_value": best_score, "best_params": chosen, "best_trial": chosen | best_score}
    return Const(None)
