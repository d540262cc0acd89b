"""lifelines, whose models take the outcome as columns of their table."""

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.library.registry import handles, handles_attribute
from loo_advisor.scripts.operations import estimators, statistics

_COX = "CoxPHFitter"

handles("lifelines", _COX)(estimators.build)


@handles_attribute("summary params_ hazard_ratios_ concordance_index_")
def _ratings(call: Call, model: Value) -> Value | None:
    if not (isinstance(model, ScriptModel) and model.name == _COX and model.fit):
        return None
    return statistics.rating(call.context, _COX, [model.fit.inputs])
