"""skorch and Braindecode."""

from dataclasses import replace

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.library.registry import handles, handles_method
from loo_advisor.scripts.operations import estimators, stopping
from loo_advisor.scripts.values import Const

handles("skorch", "NeuralNet NeuralNetClassifier NeuralNetRegressor EarlyStopping Checkpoint")(estimators.build)
handles("braindecode", "EEGClassifier EEGRegressor")(estimators.build)


@handles("skorch", "predefined_split")
def _validation_rows(call: Call) -> Value | None:
    return call.arg(0, "dataset")


@handles_method("load_params")
def _load_checkpoint(call: Call, network: Value) -> Value | None:
    if not (isinstance(network, ScriptModel) and network.fit and network.fit.monitored):
        return None
    if stopping.callbacks({}, network, "Checkpoint"):
        network.fit = replace(network.fit, stops_on=(network.fit.monitored,))
    return Const(None)
