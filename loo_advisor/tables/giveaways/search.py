"""Adds to a profile what its inputs tell of the target."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from loo_advisor.core.profile import Profile
from loo_advisor.core.target_facts import TargetFormula
from loo_advisor.tables.codes import Codes, Floats, encode, levels, one_row_each, varies_within
from loo_advisor.tables.giveaways import sorting
from loo_advisor.tables.giveaways.censoring import find_censoring
from loo_advisor.tables.giveaways.confounding import confounders
from loo_advisor.tables.giveaways.lags import target_lags
from loo_advisor.tables.giveaways.overlap import label_overlap
from loo_advisor.tables.giveaways.relations import relations
from loo_advisor.tables.giveaways.series import TargetSeries
from loo_advisor.tables.inference.structure import Structure
from loo_advisor.tables.survey import Survey, as_floats
from loo_advisor.tables.target import TargetColumn

MOST_ROWS = 2_000
MOST_COLUMNS = 150
"""Of a wider table, the inputs most correlated with the target are searched."""
MOST_FORMULAS = 5
STEADY = 0.9
"""Where this share of its changes go one way, the target is in the order of anything else that grows."""


def with_giveaways(
    profile: Profile,
    survey: Survey,
    target: TargetColumn,
    inputs: Sequence[str],
    structure: Structure,
    positions: Codes,
) -> Profile:
    """`positions` are those of the rows in the whole table, in which some may have no target."""
    axis, series = structure.axis, None
    if axis and target.name in survey.place:
        series = TargetSeries.of(survey, target.name, axis.ranks, structure.series)
    searched = [*inputs, *(each.column for each in profile.identifiers if each.of == "row")]
    censoring = find_censoring(survey, target.name)
    with np.errstate(all="ignore"):
        lags = (
            target_lags(survey, series, inputs, [axis.times.values, positions.astype(float)]) if series and axis else ()
        )
        formulas = _formulas(survey, target, searched, structure.main, series)
        # A slow target is nearly its own last value, and LOO102 judges whether that is known in time.
        shifted = {(lag.column,) for lag in lags}
        profile = profile.replace(
            target_lags=lags,
            target_formulas=_distinct(each for each in formulas if each.columns not in shifted),
            confounders=confounders(survey, target),
            censoring=None if censoring and axis and censoring.duration in axis.columns else censoring,
        )
        if series and profile.time:
            profile = profile.replace(time=profile.time.replace(label_overlap=label_overlap(series)))
    return profile


def _distinct(formulas: Iterable[TargetFormula]) -> tuple[TargetFormula, ...]:
    """Proofs first, and no input in two."""
    kept: list[TargetFormula] = []
    for formula in sorted(formulas, key=lambda formula: (not formula.exact, len(formula.columns))):
        if all(set(other.columns).isdisjoint(formula.columns) for other in kept):
            kept.append(formula)
    return tuple(kept[:MOST_FORMULAS])


def _formulas(
    survey: Survey, target: TargetColumn, inputs: Sequence[str], entities: Codes | None, series: TargetSeries | None
) -> Iterator[TargetFormula]:
    classes = survey.sampled_codes(target.name)
    is_number = target.name in survey.place
    y = survey.matrix[survey.place[target.name]] if is_number else classes.astype(float)
    varied = [name for name in inputs if survey.present[name] and survey.distinct[name] + _has_gaps(survey, name) > 1]
    names = _most_correlated(survey, [name for name in varied if name in survey.place], y)
    durations = [name for name in varied if survey.kinds[name] == "duration"]
    seconds = [as_floats(survey.sample[name].dt.total_seconds()) for name in durations]
    matrix = np.vstack([survey.matrix[[survey.place[name] for name in names]], *seconds])
    names = [*names, *durations]
    if is_number and levels(classes) > 2 and names:
        yield from relations(names, matrix, y, _naive_error(y, series))

    rows = _probed_rows(classes, None if entities is None else entities[survey.sampled])
    numbers = dict(zip(names, matrix[:, rows], strict=True))
    texts = {name: _coded(survey, name, rows) for name in varied[: 4 * MOST_COLUMNS] if survey.kinds[name] == "text"}
    if target.classes is None and not (series and _is_steady(series.changes)):
        yield from sorting.of_amounts(numbers, texts, y[rows])
    if levels(classes) > sorting.MOST_LEVELS and target.classes is not None:
        yield from sorting.of_many_classes({**numbers, **texts}, encode(classes[rows]))
    if levels(classes) <= sorting.MOST_LEVELS:
        # In a file that is sorted by class, a count of the rows cuts the classes apart too.
        counters = {name for name, values in zip(names, matrix, strict=True) if (np.diff(values) > 0).all()}
        numbers = {name: values for name, values in numbers.items() if name not in counters}
        singles = list(sorting.of_classes(numbers, texts, classes := encode(classes[rows])))
        yield from singles
        told = {name for each in singles for name in each.columns}
        others = {name: values for name, values in numbers.items() if name not in told}
        yield from sorting.of_flags({**others, **texts}, classes)
        yield from sorting.of_parts(others | {name: texts[name] for name in texts if name not in told}, classes)
        yield from sorting.of_sums(others, classes)


def _has_gaps(survey: Survey, name: str) -> bool:
    return survey.present[name] < len(survey.sampled)


def _most_correlated(survey: Survey, names: list[str], y: Floats) -> list[str]:
    if len(names) <= min(MOST_COLUMNS, len(y) // 3):
        return names
    matrix = survey.matrix[[survey.place[name] for name in names]]
    centred = np.nan_to_num(matrix - np.nanmean(matrix, axis=1, keepdims=True))
    strengths = np.nan_to_num(np.abs(centred @ (y - y.mean())) / np.linalg.norm(centred, axis=1))
    return [names[place] for place in np.argsort(-strengths, kind="stable")[:MOST_COLUMNS]]


def _is_steady(changes: Floats) -> bool:
    rises, falls = (changes > 0).sum(), (changes < 0).sum()
    return bool(max(rises, falls) >= STEADY * (rises + falls))


def _naive_error(y: Floats, series: TargetSeries | None) -> float:
    """The mean change from the row before. Prices of one day are all very close, next to their range over years."""
    changes = series.changes if series else np.diff(y)
    if np.isnan(changes).all() or (not series and _is_steady(changes)):
        return np.inf
    return float(np.nanmean(np.abs(changes)))


def _probed_rows(classes: Codes, entities: Codes | None) -> Codes:
    """Rows of the sample in random order. Where the target belongs to the entity, its further rows are no evidence."""
    rows = np.arange(len(classes))
    if entities is not None:
        owners = encode(entities)
        rows = np.flatnonzero(varies_within(owners, classes)[owners] | (one_row_each(owners)[owners] == rows))
    random = np.random.default_rng(0)
    rows = random.permutation(rows)
    if levels(classes) <= sorting.MOST_LEVELS and len(rows) > MOST_ROWS:  # so that a rare class keeps its rows
        rows = rows[pd.Series(rows).groupby(classes[rows]).cumcount().to_numpy() < MOST_ROWS / 2][:MOST_ROWS]
        rows = random.permutation(rows)  # or the last rows would all be of the rare class, and ties would look sorted
    return rows[:MOST_ROWS]


def _coded(survey: Survey, name: str, rows: Codes) -> Floats:
    codes = survey.sampled_codes(name)[rows]
    return np.where(codes < 0, np.nan, codes)
