"""Positions on a map, and how far the likeness of neighbours reaches."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from loo_advisor.concepts.names import words
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.profile import Space
from loo_advisor.core.record import Origin
from loo_advisor.core.words import counted, listed
from loo_advisor.tables.codes import Codes, Floats, encode, levels, one_row_each, sizes
from loo_advisor.tables.survey import Survey, as_floats, some_rows
from loo_advisor.tables.target import TargetColumn

KM_PER_DEGREE = 111.2
FALSE_ORIGIN = 10_000
"""A map's grid puts its origin far outside the land. Sizes and accelerations start near 0."""
MOST_PAIRS = 2
FEWEST_PLACES = 20
NEIGHBOURS = 5
NOTABLE = 0.1
"""The least Moran's I of the residuals that is reported."""
STRIKING = 0.3
"""The same for the target itself. Inputs that are smooth on the map explain it, but also tell a model the place."""
CLEAR_Z = 2.5
MOST_TESTED, MOST_NEIGHBOURS, MOST_INPUTS = 600, 5_000, 50
MOST_POINTS = 1_500
"""A correlogram compares every two of this many rows."""
UNCORRELATED = 0.05
LONGEST_RANGE = 0.35
"""As a share of the map's extent. A wider buffer would leave too little to train on."""
DISTANCE_BINS = 20

_AXES = {
    "degrees": (r"lon\w+tude?|\b(long?|lng)(\b|(?=dd|deg|num))", r"lat\w+tude?|\blat(\b|(?=dd|deg|num))"),
    "grid": (r"easting|\beast\b|(?<=utm) ?e\b", r"northing|\bnorth\b|(?<=utm) ?n\b"),
    "letters": tuple(rf"\b{letter}(\b|(?=coord|pos|loc))|(?<=coord){letter}|(?<=utm){letter}" for letter in "xyz"),
}
"""How names spell east, north and up."""
_COMPASS = frozenset(("n", "e", "s", "w", "north", "east", "south", "west"))
_MAY_BE_AN_AXIS = re.compile(r"lat|lon|lng|east|north|utm|[xyz](?!\W?_?\d)", re.IGNORECASE)
_ON_A_MAP = re.compile(r"coord|utm|\b(pos|position|loc|location|map|geo|gps|wgs|point|centroid|m|km|ft)\b")


def find_space(
    survey: Survey, declared: Sequence[str], target: TargetColumn | None, inputs: Sequence[str]
) -> tuple[Space | None, Floats | None]:
    """The facts about the coordinates, and each row's position. Of several pairs, the first with like neighbours."""
    if declared:
        if len(declared) != 2 or any(survey.kinds[name] != "number" for name in declared):
            raise AdvisorError("--coordinates takes two columns of numbers, such as longitude,latitude or x,y.")
        east, north = reversed(declared) if _axis_of(declared[0])[0] == "north" else declared
        return _described(survey, (east, north), "declared", target, inputs)
    named = islice(_named_coordinates(survey, target.name if target else None), MOST_PAIRS)
    found = [_described(survey, columns, "possible", target, inputs) for columns in named]
    found = [(space, positions) for space, positions in found if space.places]
    return max(found, key=lambda entry: entry[0].dependent) if found else (None, None)


def _axis_of(name: str) -> tuple[str | None, str, str]:
    """The direction that a name speaks of, its kind of coordinate, and the rest of the name."""
    spelled = " ".join(words(name))
    for kind, patterns in _AXES.items():
        for direction, pattern in zip(("east", "north", "up"), patterns, strict=False):
            if re.search(pattern, spelled):
                rest = re.sub(pattern, "", spelled).split()
                return direction, kind, " ".join(word for word in rest if word not in _COMPASS)
    return None, "", spelled


def _named_coordinates(survey: Survey, target: str | None) -> Iterator[tuple[str, str]]:
    """Pairs such as pickup_lon and pickup_lat, degrees first. With a z beside them, small x and y are rarely a map."""
    numbers = [name for name in survey.numbers if name != target]
    axes = {_axis_of(name): name for name in reversed(numbers) if _MAY_BE_AN_AXIS.search(name)}
    for wanted in _AXES:
        for (direction, kind, rest), east in reversed(axes.items()):
            if (direction, kind) != ("east", wanted) or not (north := axes.get(("north", kind, rest))):
                continue
            is_bare = len(east) == 1 and ("up", kind, rest) not in axes
            if kind != "letters" or is_bare or _ON_A_MAP.search(rest) or _are_projected(survey, east, north):
                yield east, north


def _described(
    survey: Survey, columns: tuple[str, str], origin: Origin, target: TargetColumn | None, inputs: Sequence[str]
) -> tuple[Space, Floats]:
    geographic = all(_axis_of(name)[1] == "degrees" for name in columns) and _are_degrees(survey, *columns)
    positions = _positions(survey, *columns, geographic)
    placed = np.flatnonzero(~np.isnan(positions[:, 0]))
    if not len(placed) and origin == "declared":
        raise AdvisorError(f"No row has a position in {listed(columns)}.")
    places = encode(positions[placed, 0] + 1j * positions[placed, 1])
    space = Space(
        columns=columns,
        origin=origin,
        geographic=geographic,
        places=levels(places),
        unplaced=survey.rows - len(placed),
        evidence=counted(levels(places), "position"),
    )
    if target is None or levels(places) < FEWEST_PLACES:
        return space, positions
    chosen = some_rows(len(placed), MOST_NEIGHBOURS)
    rows = placed[chosen]
    residuals = _residuals(survey.frame[[name for name in inputs if name not in columns]], target, rows)
    for what, values, least in (("residuals", residuals, NOTABLE), ("target", target.scores(rows), STRIKING)):
        if (likeness := _morans_i(positions[rows], encode(places[chosen]), values)) >= least:
            evidence = f"{space.evidence}; Moran's I of the {what} is {likeness:.2f} among the {NEIGHBOURS} nearest"
            return space.replace(dependent=True, evidence=evidence), positions
    return space, positions


def _morans_i(positions: Floats, places: Codes, values: Floats) -> float:
    """The correlation of a place's mean value with its neighbours', or 0 unless it is beyond chance.

    Rows at one position are merged first: their likeness is that of an entity, not of a neighbourhood.
    """
    if levels(places) < FEWEST_PLACES:
        return 0
    points, means = positions[one_row_each(places)], np.bincount(places, values) / sizes(places)
    means = (means - means.mean()) / max(means.std(), 1e-12)
    tested = some_rows(len(points), MOST_TESTED)
    distances = (points[tested, :1] - points[:, 0]) ** 2 + (points[tested, 1:] - points[:, 1]) ** 2
    distances[np.arange(len(tested)), tested] = np.inf
    nearest = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    moran = float((means[tested] * means[nearest].mean(axis=1)).mean())
    # Two places are often each other's neighbours, which at most doubles the variance.
    noise = np.sqrt((1 + len(tested) / len(points)) / (NEIGHBOURS * len(tested)))
    return moran if moran >= CLEAR_Z * noise else 0


def _are_projected(survey: Survey, east: str, north: str) -> bool:
    return all(survey.bounds[name][0] >= FALSE_ORIGIN for name in (east, north))


def _are_degrees(survey: Survey, east: str, north: str) -> bool:
    return max(map(abs, survey.bounds[east])) <= 360 and max(map(abs, survey.bounds[north])) <= 90


def _positions(survey: Survey, east: str, north: str, geographic: bool) -> Floats:
    """Degrees become kilometres by the sinusoidal projection about the mean longitude, which keeps areas true."""
    positions = np.column_stack([as_floats(survey.frame[east]), as_floats(survey.frame[north])])
    positions[~np.isfinite(positions).all(axis=1)] = np.nan
    if not geographic:
        return positions
    longitude, latitude = positions.T
    centre = np.angle(np.nansum(np.exp(1j * np.radians(longitude[survey.sampled]))), deg=True)
    eastward = (longitude - centre + 180) % 360 - 180
    positions[:, 0] = eastward * np.cos(np.radians(latitude))
    return positions * KM_PER_DEGREE


def _residuals(inputs: pd.DataFrame, target: TargetColumn, rows: Codes) -> Floats:
    """What a ridge regression on the ranks of the numeric inputs leaves of the target in these rows, standardised.

    The same positions in another projection are no inputs here: they would explain the dependence that is sought.
    """
    numbers = inputs.select_dtypes(["number", "bool"], exclude="timedelta")
    names = [name for name in numbers.columns if _axis_of(name)[1] not in ("degrees", "grid")]
    ranks = numbers[names[: min(MOST_INPUTS, len(rows) // 10)]].take(rows).rank()
    X, y = ((ranks - ranks.mean()) / ranks.std()).fillna(0).to_numpy(dtype=float), target.scores(rows)
    residuals = y - X @ np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ y)
    return np.asarray(residuals / max(residuals.std(), 1e-12))


def correlation_range(positions: Floats, inputs: pd.DataFrame, target: TargetColumn) -> float:
    """The first distance at which the residuals' correlation falls under UNCORRELATED."""
    rows = np.flatnonzero(~np.isnan(positions[:, 0]))
    rows = rows[some_rows(len(rows), MOST_POINTS)]
    if len(rows) < 3:
        return 0.0
    points, residuals = positions[rows], _residuals(inputs, target, rows)
    # A few mistyped positions must not stretch the map.
    extent = float(np.ptp(np.quantile(points, [0.01, 0.99], axis=0), axis=0).max())
    if not extent:
        return 0.0
    step = LONGEST_RANGE * extent / DISTANCE_BINS
    first, second = np.triu_indices(len(rows), k=1)
    bins = (np.hypot(*(points[first] - points[second]).T) / step).clip(max=DISTANCE_BINS).astype(np.intp)
    pairs = np.bincount(bins, minlength=DISTANCE_BINS + 1)
    products = np.bincount(bins, residuals[first] * residuals[second], minlength=DISTANCE_BINS + 1)
    faded = np.flatnonzero(products < UNCORRELATED * pairs)
    return float(step * min(faded.min(initial=DISTANCE_BINS) + 0.5, DISTANCE_BINS))
