"""librosa, and TensorFlow's function of the same name."""

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.operations import series


@handles("librosa tensorflow", "frame")
def _frames(call: Call) -> Value:
    signal = as_data(call.arg(0, "x", "signal"))
    series.note_recordings(call.context.loops, signal)
    width, step = call.arg(1, "frame_length") or Data(), call.arg(2, "hop_length", "frame_step") or Data()
    return series.as_windows(call.context, signal) if series.exceeds(width, step) else signal.but()
