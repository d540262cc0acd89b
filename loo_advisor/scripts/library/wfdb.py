"""WFDB, which reads PhysioNet's recordings."""

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.operations import series


@handles("wfdb", "rdrecord rdsamp rdann")
def _record(call: Call) -> Value:
    record = Data(marks=call.marks)
    series.note_recordings(call.context.loops, record)
    return record
