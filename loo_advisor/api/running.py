"""`run`: check, evaluate with a sound scheme, then fit the final model."""

from typing import Any

from loo_advisor.api.result import Result
from loo_advisor.inputs.request import Request
from loo_advisor.stages.execute import Announce
from loo_advisor.stages.running import run_stages


def run(data: Any, target: Any = None, **options: Any) -> Result:
    """Score a model with a sound scheme, and fit it on all rows. Takes `check`'s arguments.

    `model` is a recipe's name, an estimator or a list of them; `params` maps parameter names to values. Any choice
    among them is nested. `metric` also takes a scorer, or a function of (actual, predicted).

    >>> round(run([0, 1, 2, 3, 4], [1, 2, 2, 4, 8], model="linear", metric="mse").score, 4)
    4.287
    """
    return run_request(Request.from_keywords(data, target, options))


def run_request(request: Request, announce: Announce = lambda line: None, *, wants_model: bool = True) -> Result:
    return Result(run_stages(request, announce, wants_model=wants_model))
