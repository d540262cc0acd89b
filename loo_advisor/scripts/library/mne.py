"""MNE and pyRiemann."""

from loo_advisor.scripts.combine import as_data, some_rows
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.marks import Ordered
from loo_advisor.scripts.operations import estimators, series
from loo_advisor.scripts.values import Const, is_constant, only

# Any other transformer is taken to use the labels that it is given.
handles("mne", "Vectorizer Scaler PSDEstimator FilterEstimator UnsupervisedSpatialFilter Xdawn")(estimators.build)
handles("pyriemann", "Covariances TangentSpace")(estimators.build)


@handles("mne", "make_fixed_length_epochs make_fixed_length_events")
def _epochs(call: Call) -> Value:
    epochs = some_rows(as_data(call.arg(0, "raw")))
    series.note_recordings(call.context.loops, epochs)
    return epochs if is_constant(call.arg(None, "overlap") or Const(0), 0) else series.as_windows(call.context, epochs)


@handles("mne", "Epochs")
def _epochs_at_events(call: Call) -> Value | None:
    events, loops = as_data(call.arg(1, "events")), call.context.loops
    series.note_recordings(tuple(loop for loop in loops if loop.lists_files), as_data(call.arg(0, "raw")))
    return events if only(Ordered, events.marks) else None
