"""pymrmr, which takes the target as the table's first column."""

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.marks import Varies
from loo_advisor.scripts.operations import statistics
from loo_advisor.scripts.values import marked, only


@handles("pymrmr", "mRMR")
def _select(call: Call) -> Value:
    return marked(statistics.rating(call.context, call.name, call.args[:1]), only(Varies, call.marks))
