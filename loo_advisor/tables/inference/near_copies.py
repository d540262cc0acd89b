"""Rows that differ only by a little noise or rounding, as after augmentation or a second export.

Any table has close pairs, but then a wider radius holds more of them: four times the radius holds at least four
times the pairs. Copies show as a plateau, a radius beyond which there is hardly anything for a long way.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from loo_advisor.tables.codes import Codes, Floats, connected
from loo_advisor.tables.survey import Survey, as_floats, some_rows

RADII = tuple(np.geomspace(0.1, 0.001, 12).tolist())
"""As the root mean square difference over the columns, in standard deviations."""
PLATEAU = 4
"""How many times the radius must hold few more pairs."""
FEWEST_COLUMNS = 3
MOST_COLUMNS = 64
FEWEST_VALUES = 20
"""A column with fewer values has no "nearly"."""
PROBES = 300
BATCH = 16
"""The distances from this many probes fit in the processor's cache."""
FEWEST_PROBES_WITH_COPIES = 10
LARGEST_SET = 30
"""Larger tight sets are clusters of the data, not copies of one row."""
GRID_COLUMNS = 8
GRID_ROUNDS = 12
"""A pair shares a cell of a randomly shifted grid about half the time, so a dozen grids miss one in thousands."""


def near_copies(survey: Survey, inputs: Sequence[str]) -> Codes | None:
    """Equal codes for rows that are near copies of each other in their continuous inputs."""
    names = [name for name in inputs if name in survey.place and survey.distinct[name] >= FEWEST_VALUES]
    names = [name for name in names if survey.present[name] >= 0.9 * len(survey.sampled)][:MOST_COLUMNS]
    if len(names) < FEWEST_COLUMNS:
        return None
    sample = survey.matrix[[survey.place[name] for name in names]]
    centre, spread = np.nanmedian(sample, axis=1), _usual_spread(sample)

    def points(rows: Codes) -> Floats:
        values = np.array([as_floats(survey.frame[name])[rows] for name in names]).T
        return np.asarray(np.nan_to_num((values - centre) / spread, posinf=0, neginf=0))

    radius = _plateau_radius(points(_central_rows(survey, names[:FEWEST_COLUMNS])))
    return None if radius is None else _link(points(np.arange(survey.rows)), radius)


def _usual_spread(sample: Floats) -> Floats:
    """Each column's standard deviation without its wild values, beside which all the others would look equal."""
    low, high = np.nanquantile(sample, [0.05, 0.95], axis=1, keepdims=True)
    reach = np.where(high > low, high - low, np.inf)
    return np.asarray(np.nanstd(sample.clip(low - reach, high + reach), axis=1))


def _central_rows(survey: Survey, names: Sequence[str]) -> Codes:
    """A random sample of a long table would part rows from their copies. A box keeps them together."""
    if survey.sample is survey.frame:
        return survey.sampled
    side = (len(survey.sampled) / survey.rows) ** (1 / len(names))
    inside = np.ones(survey.rows, dtype=bool)
    for name in names:
        low, high = np.nanquantile(survey.matrix[survey.place[name]], [0.5 - side / 2, 0.5 + side / 2])
        values = as_floats(survey.frame[name])
        inside &= (values >= low) & (values <= high)
    return np.flatnonzero(inside)[: 2 * len(survey.sampled)]


def _plateau_radius(points: Floats) -> float | None:
    points = points[~pd.Series(points @ np.random.default_rng(0).random(points.shape[1])).duplicated().to_numpy()]
    probes = some_rows(len(points), PROBES)
    owners, distances = _close_pairs(points, probes)
    plateau = []
    for radius in RADII:
        close = np.bincount(owners[distances <= radius], minlength=len(probes))
        around = np.bincount(owners[distances <= PLATEAU * radius], minlength=len(probes))
        copied = close > 0
        flat = around.sum() <= 1.25 * close.sum()
        if flat and copied.sum() >= FEWEST_PROBES_WITH_COPIES and np.median(close[copied]) < LARGEST_SET:
            plateau.append(radius)
    # The widest would crowd the grid's cells with strangers, and the narrowest would lose the noisiest copies.
    return plateau[(len(plateau) - 1) // 2] if plateau else None


def _close_pairs(points: Floats, probes: Codes) -> tuple[Codes, Floats]:
    """For each row within the widest radius of a probe, the probe's number and the distance."""
    norms, ones = (points**2).sum(axis=1), np.ones(len(points))
    # One product gives |a|² - 2ab + |b|², averaged over the columns.
    left = np.column_stack([-2 * points[probes], norms[probes], ones[probes]]) / points.shape[1]
    right = np.vstack([points.T, ones, norms])
    owners, distances = [], []
    for batch in np.array_split(np.arange(len(probes)), len(probes) // BATCH + 1):
        squares = left[batch] @ right
        squares[np.arange(len(batch)), probes[batch]] = np.inf
        close = np.flatnonzero(squares <= (PLATEAU * RADII[0]) ** 2)
        owners.append(batch[close // len(points)])
        distances.append(np.sqrt(squares.ravel()[close].clip(min=0)))
    return np.concatenate(owners), np.concatenate(distances)


def _link(points: Floats, radius: float) -> Codes:
    """Compares each row with the next one in its cell of a grid, over several grids."""
    rng = np.random.default_rng(0)
    rows, width = points.shape
    linked = np.arange(rows)
    for _ in range(GRID_ROUNDS):
        axes = rng.permutation(width)[:GRID_COLUMNS]
        cells = np.floor(points[:, axes] / (2 * PLATEAU * radius) + rng.random(len(axes))).astype(np.int64)
        keys = cells @ rng.integers(1, 2**62, len(axes))
        order = np.argsort(keys)
        pairs = np.flatnonzero((np.diff(keys[order]) == 0) & (np.diff(linked[order]) != 0))
        apart = np.ones(rows - 1, dtype=bool)
        apart[pairs] = ((points[order[pairs]] - points[order[pairs + 1]]) ** 2).mean(axis=1) > (2 * radius) ** 2
        chains = np.empty(rows, dtype=np.intp)
        chains[order] = np.append(0, apart.cumsum())
        linked = connected(linked, chains)
    return linked
