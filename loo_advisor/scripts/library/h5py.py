"""h5py. An open file is a dict of arrays."""

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.library.registry import handles, handles_method
from loo_advisor.scripts.operations import containers, files
from loo_advisor.scripts.values import Entries, is_constant


@handles("h5py", "File")
def _open(call: Call) -> Value | None:
    if not is_constant(call.arg(1, "mode"), "w", "x", "w-"):
        return files.loaded(call.context, call.arg(0, "name"))
    arrays = call.context.new_dict({})
    files.save(call.context, call.arg(0, "name"), arrays)  # what is saved shares its entries
    return arrays


@handles_method("create_dataset")
def _write(call: Call, arrays: Value) -> Value | None:
    if not (isinstance(arrays, Entries) and (name := call.arg(0, "name"))):
        return None
    containers.store(call.context, arrays, name, array := call.arg(3, "data") or Data())
    return array
