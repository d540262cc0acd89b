"""MNE."""

from loo_advisor.scripts.combine import as_data, some_rows
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.operations import series
from loo_advisor.scripts.values import Const


@handles("mne", "make_fixed_length_epochs")
def _epochs(call: Call) -> Value:
    epochs, overlap = some_rows(as_data(call.arg(0, "raw"))), call.arg(None, "overlap")
    return series.as_windows(call.context, epochs) if isinstance(overlap, Const) and overlap.value else epochs
