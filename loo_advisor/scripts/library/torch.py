"""PyTorch. A network is fitted on the rows whose loss is propagated backwards."""

from dataclasses import replace

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import ScriptFit, ScriptModel
from loo_advisor.scripts.library.registry import handles, handles_method
from loo_advisor.scripts.marks import NetworkOutput, ScoreStage
from loo_advisor.scripts.operations import arrays, files, indexing, scores, splitting, stacking
from loo_advisor.scripts.operations.datasets import labelled, rows_in_folder, rows_of_dataset
from loo_advisor.scripts.operations.masks import folds_in
from loo_advisor.scripts.operations.validation import as_model
from loo_advisor.scripts.values import Const, Instance, Items, all_marks, only

_ALIKE = "torch torch_geometric"
_LOSSES = "cross_entropy nll_loss mse_loss l1_loss binary_cross_entropy binary_cross_entropy_with_logits"

handles("torch", "cat concat vstack stack")(stacking.stack)


@handles(_ALIKE, "*")
def _function(call: Call) -> Value | None:
    return (
        arrays.on_first_argument(call)
        if call.name[:1].islower() or call.name.endswith(("Tensor", "Variable"))
        else None
    )


@handles(_ALIKE, "nn.*")
def _layer(call: Call) -> Value | None:
    if call.name in ("DataParallel", "DistributedDataParallel"):
        return call.arg(0, "module")
    return ScriptModel(call.name, born=call.context.loops, marks=call.marks) if call.name[:1].isupper() else None


@handles("torch", _LOSSES)
def _loss(call: Call) -> Value:
    return scores.score(call.context, None, call.args[:2])


@handles("torch", "TensorDataset")
def _dataset(call: Call) -> Value:
    return labelled(call.arg(0), call.args[-1] if len(call.args) > 1 else None)


handles("torch", "ConcatDataset")(stacking.stack)


@handles("torchvision", "ImageFolder DatasetFolder")
def _folder(call: Call) -> Value:
    return rows_in_folder(call.arg(0, "root"))


@handles("torch", "Subset")
def _subset(call: Call) -> Value:
    return indexing.select_rows(call.context, _rows(call), call.arg(1, "indices") or Data())


@handles("torch", "SubsetRandomSampler")
def _sampler(call: Call) -> Value:
    return as_data(call.arg(0, "indices"))


@handles("torch", "random_split")
def _random_split(call: Call) -> Value:
    lengths = call.arg(1, "lengths")
    parts = len(lengths.items) if isinstance(lengths, Items) and lengths.exact else 2
    rest: Value = _rows(call)
    held_out: list[Value] = []
    for _ in range(parts - 1):
        rest, last = splitting.train_test_split(Call(call.context, call.name, [rest], {})).items
        held_out.insert(0, last)
    return call.context.new_list([rest, *held_out])


@handles(_ALIKE, "DataLoader")
def _loader(call: Call) -> Value:
    rows, sampler = _rows(call), call.arg(None, "sampler", "batch_sampler")
    if isinstance(sampler, Data):
        rows = indexing.select_rows(call.context, rows, sampler)
    for split, _ in folds_in(rows):
        if not split.declared:  # what a loop holds out and then cuts into batches is many rows
            split.holds_out_groups()
    return rows.but(kind="batches")


def _rows(call: Call) -> Data:
    return rows_of_dataset(call.context, call.arg(0, "dataset"))


@handles_method("scale")
def _scaled_loss(call: Call, scaler: Value) -> Value | None:
    return call.arg(0) if only(NetworkOutput, call.marks) else None


@handles_method("backward")
def _backward(call: Call, loss: Value) -> Value:
    context = call.context
    for output in sorted(only(NetworkOutput, all_marks(loss, *call.args)), key=_precedence):
        target = output.truth or output.inputs.labels
        output.model.fit = ScriptFit(output.inputs, target, context.place, context.loops, continues=True)
    for outcome in only(ScoreStage, loss.marks):
        outcome.evaluation.is_training_loss = True
    return Const(None)


def _precedence(output: NetworkOutput) -> tuple[bool, bool, bool, str]:
    """Of several losses, the target is that of the dataset's labels, or else of one that reconstructs nothing."""
    inputs, truth = output.inputs, output.truth
    if not truth:
        return False, False, False, ""
    is_label = inputs.labels is not None and truth.variable == inputs.labels.variable
    return True, is_label, truth.variable != inputs.variable, truth.column or ""


@handles_method("to cuda cpu eval float double half detach")
def _same_object(call: Call, receiver: Value) -> Value | None:
    is_expression = call.name == "eval" and call.args  # of pandas
    return receiver if isinstance(receiver, ScriptModel | Instance | Data) and not is_expression else None


@handles_method("state_dict")
def _state(call: Call, network: Value) -> Value:
    return as_model(network).but()


@handles_method("load_state_dict")
def _load_state(call: Call, network: Value) -> Value:
    model, state = as_model(network), call.arg(0, "state_dict")
    fit = state.fit if isinstance(state, ScriptModel) else model.fit
    model.born = call.context.loops
    model.fit = fit and replace(fit, stops_on=fit.checkpoint_on)
    return Const(None)


@handles_method("apply reset_parameters children modules")
def _reinitialise(call: Call, network: Value) -> Value | None:
    if not isinstance(network, ScriptModel | Instance):
        return None
    as_model(network).born = call.context.loops  # its layers are gone through in order to reset them
    return network


@handles("torch", "save")
def _save(call: Call) -> Value:
    return files.save(call.context, call.arg(1, "f"), call.arg(0, "obj") or Data(), shows=False)


@handles("torch", "load")
def _load(call: Call) -> Value:
    return files.loaded(call.context, call.arg(0, "f")) or Data()
