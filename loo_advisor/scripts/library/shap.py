"""SHAP, whose values rate columns by what a model learned from its targets."""

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.operations import statistics
from loo_advisor.scripts.operations.validation import as_model


@handles("shap", "Explainer TreeExplainer LinearExplainer")
def _explainer(call: Call) -> Value | None:
    fit = as_model(call.arg(0, "model")).fit
    return statistics.rating(call.context, "shap_values", [fit.inputs]) if fit else None
