"""`compare` and `score`, and the comparison that users hold."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from loo_advisor.api.report import Report
from loo_advisor.core.scores import Difference, Score
from loo_advisor.inputs.request import Request
from loo_advisor.render.lines import plain
from loo_advisor.render.text_comparison import comparison_lines
from loo_advisor.stages.assessed import FinishedComparison
from loo_advisor.stages.scoring_predictions import score_stages


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` or `score` measured."""

    finished: FinishedComparison

    @property
    def models(self) -> dict[str, list[Score]]:
        """Each model's scores, by its name. The first model is the reference."""
        return {outcome.model: list(outcome.scores) for outcome in self.finished.compared.outcomes}

    @property
    def differences(self) -> list[Difference]:
        """Each later model less the reference, by metric and then by model."""
        return list(self.finished.compared.differences)

    @cached_property
    def report(self) -> Report:
        return Report(self.finished.compared.reference.report, self.finished.models[-1].table)

    def to_dict(self) -> dict[str, Any]:
        return self.finished.compared.to_dict()

    def to_html(self) -> str:
        """One offline page. It needs the extra `report`."""
        from loo_advisor.outputs.pages import comparison_page

        return comparison_page(self.finished)

    def _repr_html_(self) -> str:
        from loo_advisor.render.html.notebook import comparison_view

        return comparison_view(self.finished.compared)

    def __repr__(self) -> str:
        return plain(comparison_lines(self.finished.compared))


def compare(data: Any, target: Any = None, **options: Any) -> Comparison:
    """Score several models on the same folds, with paired differences from the first. Takes `run`'s arguments.

    `model` is a list of recipes' names and estimators, or a dict of them by name. `against_features` adds the first
    model on those inputs alone, as the reference.

    >>> x = [0, 1, 2, 3, 4, 5, 6, 7]
    >>> list(compare(x, [1, 2, 2, 4, 8, 7, 9, 9], model={"plain": "linear", "shrunk": "ridge"}).models)
    ['plain', 'shrunk']
    """
    from loo_advisor.stages.comparing import compare_stages  # `score` does without scikit-learn

    names = []
    if isinstance(models := options.get("model"), Mapping):
        names, options["model"] = [str(name) for name in models], list(models.values())
    return Comparison(compare_stages(Request.from_keywords(data, target, options), names, lambda line: None))


def score(data: Any, target: Any = None, predicted: Any = None, **options: Any) -> Comparison:
    """Score held-out predictions that were made elsewhere, and audit their folds. Takes `check`'s arguments.

    `predicted` is a column's name, a pattern or a list of them; or an array, as `cross_val_predict` gives; or a dict
    of arrays by name. Several are compared with the first.

    >>> score({"y": [1.5, 2.5, 4.5], "guess": [1, 3, 4]}, "y", "guess", metric="mae").models["guess"][0].value
    0.5
    """
    is_names = isinstance(predicted, list | tuple) and all(isinstance(each, str) for each in predicted)
    if is_names and np.ndim(data) and len(predicted) == len(data):  # a label for each row
        is_names = all(each in getattr(data, "columns", ()) for each in predicted)
    values: Mapping[str, Any] = {}
    if predicted is None or isinstance(predicted, str) or is_names:
        options["predicted"] = predicted
    else:
        values = predicted if isinstance(predicted, Mapping) else {"predicted": predicted}
    return Comparison(score_stages(Request.from_keywords(data, target, options), values))
