"""KerasTuner."""

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import Loop, ScriptModel
from loo_advisor.scripts.library.registry import handles, handles_method
from loo_advisor.scripts.marks import Varies
from loo_advisor.scripts.operations import choices, estimators, scores

_TUNER = "KerasTuner"


@handles("keras_tuner kerastuner", "RandomSearch GridSearch Hyperband BayesianOptimization")
def _tuner(call: Call) -> Value:
    return ScriptModel(_TUNER)


@handles_method("search")
def _search(call: Call, tuner: Value) -> Value | None:
    if not (isinstance(tuner, ScriptModel) and tuner.name == _TUNER):
        return None
    context, trials = call.context, Loop()
    with context.inside(trials):
        network = ScriptModel("Sequential", born=context.loops, marks=frozenset([Varies(trials)]))
        estimators.fit(call, network, as_data(call.arg(0, "x")), call.arg(1, "y"))
        if network.fit and (watched := network.fit.monitored):
            trial = network.but(fit=network.fit.on_the_rest or network.fit)
            score = scores.score(context, None, [estimators.predict(context, trial, watched)])
            tuner.marks = choices.choose(context, score)
    tuner.best = network.but(marks=tuner.marks)
    return Data()


@handles_method("get_best_models get_best_hyperparameters")
def _best(call: Call, tuner: Value) -> Value | None:
    if not (isinstance(tuner, ScriptModel) and tuner.best):
        return None
    best = tuner.best if call.name.endswith("models") else Data("summary", frozenset(), marks=tuner.marks)
    return call.context.new_list([best], exact=False)
