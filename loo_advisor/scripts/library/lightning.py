"""PyTorch Lightning. The trainer stands for the network that it fits."""

from dataclasses import replace

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.library.registry import handles, handles_method
from loo_advisor.scripts.operations import estimators, stopping
from loo_advisor.scripts.values import Const, Instance, constant

_PACKAGES = "lightning pytorch_lightning"
_TRAINER = "LightningTrainer"

handles(_PACKAGES, "EarlyStopping ModelCheckpoint")(estimators.build)


@handles(_PACKAGES, "Trainer")
def _trainer(call: Call) -> Value:
    return estimators.build(replace(call, name=_TRAINER))


@handles_method("fit")
def _fit(call: Call, trainer: Value) -> Value | None:
    if not (isinstance(trainer, ScriptModel) and trainer.name == _TRAINER):
        return None
    if module := _data_module(call):
        call.context.call(call.context.method_of(module, "setup"), [Data("labels", frozenset())], {})
    if training := _loader(call, "train", call.arg(1, "train_dataloaders", "train_dataloader")):
        watched = _loader(call, "val", call.arg(2, "val_dataloaders")) or Const(None)
        estimators.fit(Call(call.context, "partial_fit", [], {"validation_data": watched}), trainer, training, None)
    return Const(None)


@handles_method("test validate")
def _evaluate(call: Call, trainer: Value) -> Value | None:
    if not (isinstance(trainer, ScriptModel) and trainer.name == _TRAINER and (fit := trainer.fit)):
        return None
    stage = "test" if call.name == "test" else "val"
    rows = _loader(call, stage, call.arg(1, "dataloaders", "test_dataloaders"))
    checkpoints = stopping.callbacks({}, trainer, "ModelCheckpoint")
    loads_best = constant(call.arg(2, "ckpt_path"), str) == "best" or not call.arg(0, "model")
    if loads_best and fit.monitored and any("monitor" in each.settings for each in checkpoints):
        trainer = trainer.but(fit=replace(fit, stops_on=(fit.monitored,)))
    return rows and estimators.method(Call(call.context, "evaluate", [rows], {}), trainer)


def _data_module(call: Call) -> Instance | None:
    module = call.arg(1, "datamodule") or call.arg(0, "model")
    return module if isinstance(module, Instance) else None


def _loader(call: Call, stage: str, given: Value | None) -> Data | None:
    """The loader that is passed, or else the one that a data module or the network makes for this stage."""
    if not isinstance(given, Data) and (module := _data_module(call)):
        given = call.context.call(call.context.method_of(module, f"{stage}_dataloader"), [], {})
    return as_data(given).but(kind="rows") if isinstance(given, Data) and given.kind == "batches" else None
