"""A look at the score itself: which inputs carry a result that is almost too good."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.evaluate.layout import Layout
from loo_advisor.stages.evaluation import Evaluation

LEAST_EXPLAINED = 0.99
"""Of the variance of the target, or of its classes' indicators. Noisy outcomes rarely allow this much."""
FEWEST_ROWS = 30
MOST_ROWS, MOST_INPUTS = 200, 100
"""Each input costs one prediction on this many rows. Past that many inputs, none stands out."""
CARRYING_SHARE = 0.05
"""An input carries the score if shuffling it does this share of the harm that the most important one does."""


def _unexplained(layout: Layout, predicted: np.ndarray) -> float:
    actual = layout.target.columns
    answered = replace(layout.target, y=predicted).columns
    return float(((actual - answered) ** 2).sum() / max(((actual - actual.mean(axis=0)) ** 2).sum(), 1e-300))


def is_near_perfect(layout: Layout, held_out: HeldOut) -> bool:
    if len(tested := held_out.rows) < FEWEST_ROWS:
        return False
    return _unexplained(layout.subset(tested), held_out.outputs["predict"][tested]) <= 1 - LEAST_EXPLAINED


def carrying_inputs(main: Evaluation, model: Any) -> tuple[str, ...]:
    """The inputs that the final model depends on, the most important first."""
    prepared = main.prepared
    layout, X, names = prepared.layout, prepared.X, prepared.table.dataset.profile.features
    has_named_columns = isinstance(X, pd.DataFrame | np.ndarray) and X.shape[1:] == (len(names),)
    if not (has_named_columns and 0 < len(names) <= MOST_INPUTS):
        return ()
    rows = np.random.default_rng(0).permutation(len(layout))[:MOST_ROWS]
    sample, harm = layout.subset(rows), []
    for column in range(len(names)):
        shuffled = pd.DataFrame(X).iloc[rows].reset_index(drop=True)
        shuffled.isetitem(column, shuffled.iloc[:, column].array[::-1])
        inputs = shuffled if isinstance(X, pd.DataFrame) else shuffled.to_numpy()
        outputs = main.procedure.outputs(model, inputs, sample)
        harm.append(_unexplained(sample, layout.target.encoded(outputs["predict"])))
    return tuple(names[column] for column in np.argsort(harm)[::-1] if harm[column] >= CARRYING_SHARE * max(harm))
