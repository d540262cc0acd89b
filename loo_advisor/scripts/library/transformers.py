"""Hugging Face's trainer, which stands for the network that it fits."""

from dataclasses import replace

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.library.registry import handles, handles_method
from loo_advisor.scripts.operations import estimators
from loo_advisor.scripts.operations.datasets import rows_of_dataset
from loo_advisor.scripts.operations.validation import as_model
from loo_advisor.scripts.values import Const

_TRAINER = "TransformersTrainer"

handles("transformers", "TrainingArguments")(estimators.build)


@handles("transformers", "Trainer")
def _trainer(call: Call) -> Value:
    return estimators.build(replace(call, name=_TRAINER))


@handles_method("train evaluate predict")
def _run(call: Call, trainer: Value) -> Value | None:
    if not (isinstance(trainer, ScriptModel) and trainer.name == _TRAINER):
        return None
    context, settings = call.context, trainer.settings
    training, watched = (
        settings.get(name) and rows_of_dataset(context, settings[name]) for name in ("train_dataset", "eval_dataset")
    )
    if call.name == "train" and training:
        keeps_best = as_model(settings.get("args")).settings.get("load_best_model_at_end", Const(False))
        arguments = {"validation_data": watched or Const(None), "use_best_model": keeps_best}
        estimators.fit(Call(context, "partial_fit", [], arguments), trainer, as_data(training), None)
        return Const(None)
    given = call.arg(0, "eval_dataset", "test_dataset")
    rows = rows_of_dataset(context, given) if given else watched
    return rows and estimators.method(Call(context, call.name, [rows], {"verbose": Const(0)}), trainer)
