"""A dataset's rows as splitting and scoring see them, and as the user knows them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.advice.goal import goal_of
from loo_advisor.concepts.schemes import scheme_of
from loo_advisor.core.design import Design
from loo_advisor.core.profile import Grouping, Profile
from loo_advisor.evaluate.arrays import Mask, Rows
from loo_advisor.evaluate.layout import Layout, RowNames
from loo_advisor.inputs.sources import Source
from loo_advisor.tables.dataset import Dataset
from loo_advisor.tables.timeline import places_in_season


def layout_of(source: Source, dataset: Dataset, design: Design) -> Layout:
    """`design.data` decides which of the dataset's groupings is the unit."""
    profile = design.data or dataset.profile
    y = np.arange(profile.rows, dtype=float) if dataset.y is None else dataset.y
    classes = None
    if profile.class_counts:
        y, classes = pd.factorize(source.labels(dataset), sort=True)
    asks_for_blocks = "block" in goal_of(design).axes | scheme_of(design.plan).axes
    # A time axis that is only possible must not order the blocks of a file.
    time = None if asks_for_blocks and not profile.calendar else dataset.time
    members = [each for each in profile.groups if profile.pair and each.column in profile.pair.columns]
    series = _series_key(profile)
    return Layout(
        y,
        classes,
        unit=dataset.groupings[profile.unit.column] if profile.unit else None,
        time=time,
        dated=time < profile.time.points if time is not None and profile.time and profile.time.undated else None,
        identified=_identified(dataset, profile.entities[:1]),
        entity=dataset.groupings[profile.entities[0].column] if profile.entities else None,
        series=dataset.groupings[series.column] if series else None,
        validation=dataset.validation,
        weights=dataset.weights,
        instant=None if time is None else _instant(dataset, time),
        season=None if time is None else _season(dataset, profile, time),
        positions=dataset.positions,
        pair=_members(dataset),
        pair_identified=_identified(dataset, members),
        ordered=asks_for_blocks or profile.row_order is not None or profile.sorted_by_target,
    )


def _identified(dataset: Dataset, groupings: Sequence[Grouping]) -> Mask | None:
    """The rows with an ID in each of these, unless that is all of them."""
    identified = np.all([dataset.labels(each).notna() for each in groupings], axis=0)
    return None if identified.all() else identified


def _series_key(profile: Profile) -> Grouping | None:
    main = next(iter(profile.entities), None)
    finer = (each for each in profile.groups if main and profile.calendar and set(main.columns) < set(each.parts))
    return next(finer, main)


def _instant(dataset: Dataset, time: Rows) -> Any:
    instants = dataset.calendar.instants if dataset.calendar else None
    return None if instants is None else np.append(instants, np.nan)[time]


def _season(dataset: Dataset, profile: Profile, time: Rows) -> Rows | None:
    axis, instants = profile.time, dataset.calendar.instants if dataset.calendar else None
    if instants is None or not (axis and axis.season and axis.step_seconds):
        return None
    return np.append(places_in_season(instants, axis.step_seconds), 0)[time]


def _members(dataset: Dataset) -> Rows | None:
    if dataset.pair is None or not dataset.profile.pair:
        return None
    first, second = dataset.pair
    return np.column_stack([first, second if dataset.profile.pair.shared_ids else second + first.max() + 1])


def rows_in_file(source: Source) -> int:
    """As many as pandas finds, those that reading skipped included."""
    return source.table.file_length or len(source.table.frame)


def row_names(dataset: Dataset) -> RowNames:
    entities, calendar = dataset.profile.entities, dataset.calendar
    position = dataset.file_rows
    labels = dataset.labels(entities[0]) if entities else None

    def group(row: int) -> str:
        return f"row {position[row]}" if labels is None else str(labels.iloc[row]).removesuffix(".0")

    def time(row: int) -> str:
        return calendar.point_name(calendar.ranks[row]) if calendar else f"row {position[row]}"

    return RowNames(position, group, time)
