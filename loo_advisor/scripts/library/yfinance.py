"""yfinance, whose rows are always a series of prices."""

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, TableView, Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.marks import Ordered


@handles("yfinance", "download")
def _download(call: Call) -> Value:
    prices = Data(table=TableView())
    return prices.but(marks=frozenset([Ordered("lags", "download()", prices.rows, call.context.place)]))
