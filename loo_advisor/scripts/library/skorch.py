"""skorch and Braindecode."""

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.operations import estimators

handles("skorch", "NeuralNet NeuralNetClassifier NeuralNetRegressor EarlyStopping")(estimators.build)
handles("braindecode", "EEGClassifier EEGRegressor")(estimators.build)


@handles("skorch", "predefined_split")
def _validation_rows(call: Call) -> Value | None:
    return call.arg(0, "dataset")
