"""yfinance, whose rows are always a series of prices."""

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, TableView, Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.operations import series


@handles("yfinance", "download")
def _download(call: Call) -> Value:
    return series.indexed_by_time(call.context, Data(table=TableView()), "download()")
