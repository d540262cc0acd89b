"""The native interfaces of LightGBM, XGBoost and CatBoost."""

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import ScriptFit, ScriptModel
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.marks import ScoreStage
from loo_advisor.scripts.operations import datasets, estimators, splitting, validation
from loo_advisor.scripts.values import Const, Entries, Splitter, all_marks

_DEFAULT_FOLDS = {"lightgbm": 5, "xgboost": 3}

handles("lightgbm", "early_stopping")(estimators.build)


@handles("lightgbm xgboost catboost", "Dataset DMatrix QuantileDMatrix Pool")
def _dataset(call: Call) -> Value:
    return datasets.labelled(call.arg(0, "data"), call.arg(1, "label"))


def _booster(call: Call) -> ScriptModel:
    parameters = call.arg(0, "params")
    settings = {str(key): value for key, value in parameters.known.items()} if isinstance(parameters, Entries) else {}
    name = "XGBooster" if call.package == "xgboost" else "Booster"
    return ScriptModel(name, settings, born=call.context.loops, marks=all_marks(parameters))


@handles("lightgbm xgboost", "train")
def _train(call: Call) -> Value:
    model, arguments = _booster(call), dict(call.kwargs)
    if watched := call.arg(3):
        arguments["evals"] = watched
    estimators.fit(Call(call.context, "fit", [], arguments), model, as_data(call.arg(1, "train_set", "dtrain")), None)
    return model


@handles("lightgbm xgboost", "cv")
def _cross_validate(call: Call) -> Value:
    context, data = call.context, as_data(call.arg(1, "train_set", "dtrain"))
    settings = {"n_splits": Const(_DEFAULT_FOLDS[call.package]), "shuffle": Const(True), "random_state": Const(0)}
    for argument, setting in (("nfold", "n_splits"), ("shuffle", "shuffle"), ("seed", "random_state")):
        settings[setting] = call.arg(None, argument) or settings[setting]  # type: ignore[assignment]
    cv = call.arg(None, "folds") or Splitter("KFold", {**settings})
    split = splitting.draw(context, cv, [data, None, None])
    evaluation = validation.evaluate(
        context, _booster(call), ScriptFit(data, data.labels, context.place, context.loops), split
    )
    evaluation.scored = True
    return Data(marks=context.varying | {ScoreStage(evaluation, "mean")})
