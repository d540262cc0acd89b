"""Keras and TensorFlow."""

from dataclasses import replace

from loo_advisor.scripts.combine import some_rows
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import Loop, ScriptModel
from loo_advisor.scripts.library.registry import handles, handles_attribute, handles_method
from loo_advisor.scripts.marks import Choice, ScoreStage, Varies
from loo_advisor.scripts.operations import arrays, datasets, estimators, files, scores
from loo_advisor.scripts.operations.iteration import unpack
from loo_advisor.scripts.operations.validation import as_model
from loo_advisor.scripts.values import Const, Entries, Items, Method, constant, is_given, only, union

_LOGGED = "val_loss val_accuracy val_acc"
"""The usual ones, for a table that is made of a history."""

handles("keras tensorflow", "to_categorical convert_to_tensor constant expand_dims cast argmax pad_sequences")(
    arrays.on_first_argument
)


@handles("keras tensorflow", "*")
def _build(call: Call) -> Value | None:
    if call.name == "ModelCheckpoint" and call.args:
        call.kwargs["filepath"] = call.args[0]
    if call.name == "EarlyStopping" and call.args:
        call.kwargs["monitor"] = call.args[0]
    if not call.name[:1].isupper():
        return None
    built, whole = estimators.build(call), call.arg(0, "inputs")
    if call.name == "Model" and isinstance(whole, Method) and isinstance(whole.receiver, ScriptModel):
        built.fit = whole.receiver.fit  # `Model(trained.input, layer.output)` shares the trained layers
    return built


@handles("keras tensorflow", "TimeseriesGenerator timeseries_dataset_from_array")
def _windows(call: Call) -> Value:
    return datasets.labelled(call.arg(0, "data"), call.arg(1, "targets"))


@handles("tensorflow", "from_tensor_slices")
def _dataset(call: Call) -> Value:
    inputs, *rest = unpack(call.arg(0) or Data(), 1) or [Data()]
    return datasets.labelled(inputs, rest[0] if rest else None)


@handles_method("flow")
def _batches(call: Call, generator: Value) -> Value | None:
    inputs = call.arg(0, "x")
    return inputs and _subset(call, datasets.labelled(inputs, call.arg(1, "y")))


@handles("keras tensorflow", "image_dataset_from_directory")
def _folder(call: Call) -> Value:
    return _subset(call, datasets.rows_in_folder(call.arg(0, "directory")))


handles_method("flow_from_directory")(lambda call, generator: _folder(call))


def _subset(call: Call, rows: Data) -> Data:
    subset = call.arg(None, "subset")
    return some_rows(rows, constant(subset, str)) if is_given(subset) else rows


@handles_method("batch prefetch cache shuffle")
def _same_rows(call: Call, dataset: Value) -> Value | None:
    return dataset if isinstance(dataset, Data) and dataset.labels else None


@handles_method("add compile")
def _configure(call: Call, network: Value) -> Value | None:
    if not (isinstance(network, ScriptModel) and network.name in estimators.NETWORKS):
        return None
    network.marks = union([network.marks, frozenset(mark for mark in call.marks if isinstance(mark, Varies | Choice))])
    return Const(None)


@handles("keras tensorflow", "load_model")
def _load_model(call: Call) -> Value | None:
    return files.loaded(call.context, call.arg(0, "filepath"))


@handles_method("load_weights set_weights")
def _load_weights(call: Call, network: Value) -> Value:
    model, saved = as_model(network), files.loaded(call.context, call.arg(0, "filepath"))
    model.born = call.context.loops
    if isinstance(saved, ScriptModel):
        model.fit = saved.fit
    return Const(None)


@handles_attribute("history")
def _history(call: Call, model: Value) -> Value | None:
    """The validation scores, one for each epoch. `fit` is taken to return the model, which has them too."""
    context, epochs = call.context, Loop()
    if isinstance(model, Entries):  # `model.history.history`
        return model
    if not (isinstance(model, ScriptModel) and (fit := model.fit) and fit.monitored):
        return None
    if not fit.history:
        each_epoch = replace(fit.on_the_rest or fit, loops=(*fit.loops, epochs), stops_on=(), continues=True)
        in_training = model.but(fit=each_epoch)
        with context.inside(epochs):
            score = scores.score(context, None, [estimators.predict(context, in_training, fit.monitored)])
        for outcome in only(ScoreStage, score.marks):
            outcome.evaluation.is_curve = True
        curve = Items([score], exact=False, across=(epochs,))
        fit.history = context.new_dict(dict.fromkeys(_LOGGED.split(), curve)).but(by_prefix=("val_", curve))
    return fit.history
