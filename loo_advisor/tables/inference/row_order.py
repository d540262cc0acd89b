"""Dependence between neighbouring rows that sorting the file does not explain."""

import numpy as np
import pandas as pd

from loo_advisor.core.profile import RowOrder
from loo_advisor.tables.codes import Codes, Floats, encode, levels, pair, sizes
from loo_advisor.tables.inference.neighbours import MOST_ROWS, Probe, optimism
from loo_advisor.tables.survey import SAMPLE_ROWS, as_floats, stretches
from loo_advisor.tables.target import TargetColumn

NOTABLE = 0.3
"""A weaker correlation between neighbours explains under a tenth of the target."""
CLEAR_Z = 5.0
SORTED = 0.9
"""The share of a column's changes that go one way when the file is sorted by it, overall or within blocks."""
FEWEST_ROWS = 50
FEWEST_VALUES = 10
"""Rows are not told apart by inputs with fewer values."""
NEARBY = 0.02
"""The share of the rows, on either side, that count as close by in the file."""
EXCESS = 0.1
"""By how much the share of rows whose nearest neighbour is close by must exceed chance."""


def is_sorted_by(target: TargetColumn) -> bool:
    steps = np.diff(target.outcomes)
    is_in_classes = np.count_nonzero(steps) < len(target.class_counts)
    return bool(len(steps) >= FEWEST_VALUES and (is_in_classes or (steps >= 0).all() or (steps <= 0).all()))


def row_order(probe: Probe, copies: Codes | None) -> RowOrder | None:
    """The evidence that rows depend on their neighbours in the file. `copies` are equal for copies of a row."""
    survey, target = probe.survey, probe.target
    originals = np.arange(survey.rows) if copies is None else np.flatnonzero(~pd.Series(copies).duplicated())
    head = originals[:SAMPLE_ROWS]
    blocks, sort_keys = _sorting(probe, head)
    if target.name in sort_keys:
        return None
    correlation = None
    if not (target.class_counts or sort_keys):  # classes are often stored in blocks, which shuffling makes harmless
        y = pd.Series(target.scores(head))
        correlation = _correlation(as_floats(y - y.groupby(blocks).transform("mean")))
    near_share = _near_share(probe, originals[stretches(len(originals), MOST_ROWS)])
    return RowOrder(correlation=correlation, near_share=near_share) if correlation or near_share else None


def _sorting(probe: Probe, rows: Codes) -> tuple[Codes, list[str]]:
    """Equal codes for rows that sorting has put together, and the quantities that the file is sorted by."""
    blocks, sort_keys = np.zeros(len(rows), dtype=np.intp), []
    survey, target = probe.survey, probe.target
    for name in (target.name, *probe.inputs):
        column = survey.frame[name].take(rows)
        steps = np.diff(as_floats(column) if name in survey.place else encode(column, sort=True))
        rises, falls, values = (steps > 0).sum(), (steps < 0).sum(), survey.distinct[name]
        is_class = name == target.name and target.class_counts
        if is_class or (values <= FEWEST_VALUES and rises + falls <= min(3 * (values - 1), len(rows) / 4)):
            blocks = pair(blocks, encode(column))
        elif rises + falls >= FEWEST_VALUES and max(rises, falls) >= SORTED * (rises + falls):
            sort_keys.append(name)
            codes = encode(column, sort=True)
            blocks = pair(blocks, FEWEST_VALUES * (codes + 1) // (levels(codes) + 1))
    return blocks, sort_keys


def _correlation(values: Floats) -> float | None:
    """Between each value and the next, if it is notable and beyond chance."""
    correlation = float(values[1:] @ values[:-1] / max(float(values @ values), 1e-9))
    return round(correlation, 2) if correlation >= max(NOTABLE, CLEAR_Z / np.sqrt(len(values))) else None


def _near_share(probe: Probe, rows: Codes) -> float | None:
    """The share of rows whose nearest neighbour is close by in the file, if it is beyond chance and helps a model."""
    survey = probe.survey
    strata, sort_keys = _sorting(probe, rows)
    graded = [name for name in probe.inputs if name in survey.place and survey.distinct[name] >= FEWEST_VALUES]
    inputs = [name for name in graded if name not in sort_keys]
    if len(inputs) < 2 or len(rows) < FEWEST_ROWS:
        return None
    near = probe.neighbours(rows, inputs)
    places, nearest = np.arange(len(rows)), near.distances.argmin(axis=1)
    reach = max(3, int(NEARBY * len(rows)))
    close = np.tri(len(rows), k=reach, dtype=bool) & ~np.tri(len(rows), k=-reach - 1, dtype=bool)
    share = close[places, nearest].mean()
    # By chance, the neighbour could be any other row of its own stratum.
    is_same = strata == strata[nearest]
    candidates = (close & (strata == strata[nearest, None])).sum(axis=1) - is_same
    chances = candidates / np.maximum(sizes(strata)[strata[nearest]] - is_same, 1)
    noise = np.sqrt((chances * (1 - chances)).sum()) / len(chances)
    if share - chances.mean() < max(EXCESS, CLEAR_Z * noise):
        return None
    return round(float(share), 2) if optimism(near.residuals()[:1], near.residuals(close)[:1]) else None
