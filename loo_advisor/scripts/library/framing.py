"""The functions of signal libraries that cut a recording into windows."""

from loo_advisor.scripts.combine import as_data, some_rows
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.marks import Ordered
from loo_advisor.scripts.operations import series
from loo_advisor.scripts.values import Const, is_constant, only


@handles("mne", "make_fixed_length_epochs make_fixed_length_events")
def _epochs(call: Call) -> Value:
    epochs = some_rows(as_data(call.arg(0, "raw")))
    series.note_recordings(call.context.loops, epochs)
    return epochs if is_constant(call.arg(None, "overlap") or Const(0), 0) else series.as_windows(call.context, epochs)


@handles("mne", "Epochs")
def _epochs_at_events(call: Call) -> Value | None:
    events = as_data(call.arg(1, "events"))
    return events if only(Ordered, events.marks) else None


@handles("librosa tensorflow", "frame")
def _frames(call: Call) -> Value:
    signal = as_data(call.arg(0, "x", "signal"))
    series.note_recordings(call.context.loops, signal)
    width, step = call.arg(1, "frame_length") or Data(), call.arg(2, "hop_length", "frame_step") or Data()
    return series.as_windows(call.context, signal) if series.exceeds(width, step) else signal.but()
