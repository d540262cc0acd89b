"""statsmodels, whose models take their data when they are built."""

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.library.registry import handles, handles_attribute, handles_method
from loo_advisor.scripts.operations import arrays, estimators, indexing, scores
from loo_advisor.scripts.operations.files import template_of
from loo_advisor.scripts.values import Const

_LEAST_SQUARES, _GENERALISED = "LinearRegression", "GeneralisedLinearModel"

handles("statsmodels", "add_constant")(arrays.on_first_argument)


@handles("statsmodels", "OLS WLS GLM Logit ols glm logit")
def _model(call: Call) -> Value | None:
    if not (inputs := call.arg(1, "data", "exog")):
        return None
    context, target = call.context, call.arg(0, "endog", "formula")
    if call.name.islower():
        outcome = template_of(target).partition("~")[0].strip()
        target = indexing.select_columns(context, as_data(inputs), Const(outcome))
        inputs = indexing.select_columns(context, as_data(inputs), as_data(call.arg(0, "formula")))
    model = ScriptModel(_LEAST_SQUARES if call.name.endswith(("LS", "ls")) else _GENERALISED, {"data": inputs})
    model.born = context.loops
    estimators.fit(Call(context, "fit", [], {}), model, as_data(inputs), target)
    return model


def _as_fitted(model: Value) -> ScriptModel | None:
    return model if isinstance(model, ScriptModel) and "data" in model.settings and model.fit else None


@handles_method("fit get_influence")
def _same_model(call: Call, model: Value) -> Value | None:
    return _as_fitted(model)


@handles_method("outlier_test")
@handles_attribute("resid resid_pearson resid_studentized_internal resid_studentized_external cooks_distance")
def _residuals(call: Call, model: Value) -> Value | None:
    if not (fitted := _as_fitted(model)):
        return None
    return scores.as_residuals(estimators.predict(call.context, fitted, as_data(fitted.settings["data"])))
