"""Reduces a table to a dataset: declared roles first, then what the values show."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.profile import Profile
from loo_advisor.core.record import Task
from loo_advisor.core.words import counted, listed
from loo_advisor.tables.codes import MISSING, Codes, encode, sizes
from loo_advisor.tables.dataset import Dataset
from loo_advisor.tables.groupings import Entities, declared_entities, describe_grouping, link
from loo_advisor.tables.roles import Roles, choose_inputs
from loo_advisor.tables.survey import Survey
from loo_advisor.tables.table import Table
from loo_advisor.tables.target import settle_target
from loo_advisor.tables.timeline import declared_calendar, describe_time


def build_dataset(table: Table, options: Options, task_hint: Task | None = None) -> Dataset:
    roles = Roles.declared(table.frame, options)
    _refuse_doubtful(table, [roles.target, *roles.time])
    rows = _rows_with_target(table.frame, roles.target)
    frame = table.frame if len(rows) == len(table.frame) else table.frame.take(rows).reset_index(drop=True)
    survey = Survey(frame)
    task = options.task or task_hint
    target = None if roles.target is None else settle_target(survey, roles.target, task)
    classes = target.classes if target else None

    groups = declared_entities(survey, roles.groups, options.group_pattern)
    calendar = declared_calendar(survey, roles.time) if roles.time else None
    inputs = choose_inputs(survey, roles, groups, calendar)
    _refuse_doubtful(table, inputs.features)

    held = [entities for entities in groups if entities.origin != "possible"]
    linked = link(held, None)
    divisions = [*groups, *filter(None, [linked])]
    described = {entities.column: describe_grouping(entities, divisions, target) for entities in divisions}
    profile = Profile(
        target=roles.target,
        task=target.task if target else task,
        rows=len(rows),
        rows_without_target=len(table.frame) - len(rows),
        class_counts=() if classes is None else tuple(sizes(classes).tolist()),
        features=tuple(inputs.features),
        width=sum(survey.distinct[name] if survey.kinds[name] == "text" else 1 for name in inputs.features),
        plain_inputs=_are_plain(survey, inputs.features),
        left_out=inputs.left_out,
        identifiers=inputs.identifiers,
        groups=tuple(described[entities.column] for entities in groups),
        linked=described[linked.column] if linked else None,
        time=describe_time(calendar, held[0].codes if held else None, classes) if calendar else None,
    )
    return Dataset(
        profile=profile,
        rows=rows,
        frame=frame,
        y=target.y if target else None,
        groupings={entities.column: entities.codes for entities in divisions},
        time=calendar.undated_last if calendar else None,
        fold_column=_fold_codes(survey, roles.folds) if roles.folds else None,
        notices=(*table.notices, *(target.notices if target else ()), *_gap_notices(held, profile)),
    )


def _refuse_doubtful(table: Table, columns: Iterable[str | None]) -> None:
    for name in columns:
        if name in table.doubts:
            raise AdvisorError(table.doubts[name])


def _rows_with_target(frame: pd.DataFrame, target: str | None) -> Codes:
    if not len(frame):
        raise AdvisorError("The table has no rows.")
    rows = np.arange(len(frame)) if target is None else np.flatnonzero(frame[target].notna())
    if not len(rows):
        raise AdvisorError(f"The target {target!r} is empty in every row.")
    return rows


def _are_plain(survey: Survey, features: Sequence[str]) -> bool:
    if any(survey.kinds[name] != "number" or survey.present[name] < len(survey.sampled) for name in features):
        return False
    return survey.sample is survey.frame or not survey.frame[list(features)].isna().to_numpy().any()


def _fold_codes(survey: Survey, name: str) -> Codes:
    column = survey.frame[name]
    if empty := int(column.isna().sum()):
        raise AdvisorError(
            f"The fold column {name!r} is empty in {counted(empty, 'row')}. Write -1 for rows that are never tested."
        )
    codes = encode(column.mask(column.isin([-1, "-1"])), sort=True)
    if (codes == codes[0]).all():
        what = "no row is tested" if codes[0] == MISSING else "no row is left to train on"
        raise AdvisorError(f"The fold column {name!r} holds one value, so {what}.")
    return codes


def _gap_notices(held: Sequence[Entities], profile: Profile) -> Iterator[str]:
    for entities in held:
        if entities.unlabelled:
            yield (
                f"{entities.column} is empty in {counted(entities.unlabelled, 'row')}, each taken as a group of its "
                "own. Any that belong to another group will leak: fill them in or remove them."
            )
    if (time := profile.calendar) and time.undated:
        yield (
            f"{listed(time.columns)} is empty in {counted(time.undated, 'row')}, which splits by time neither train "
            "nor test on."
        )
