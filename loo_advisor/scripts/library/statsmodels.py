"""statsmodels, whose models take their data when they are built."""

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.library.registry import handles, handles_method
from loo_advisor.scripts.operations import arrays, estimators

handles("statsmodels", "add_constant")(arrays.on_first_argument)


@handles("statsmodels", "OLS WLS GLM Logit ols glm logit")
def _model(call: Call) -> Value | None:
    if not (inputs := call.arg(1, "data", "exog")):
        return None
    model = ScriptModel(born=call.context.loops)
    estimators.fit(Call(call.context, "fit", [], {}), model, as_data(inputs), None)
    return model


@handles_method("fit")
def _fit(call: Call, model: Value) -> Value | None:
    is_built_with_data = isinstance(model, ScriptModel) and model.fit and not model.name and not call.args
    return model if is_built_with_data else None
