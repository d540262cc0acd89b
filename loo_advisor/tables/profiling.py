"""Reduces a table to a dataset: declared roles first, then what the values show."""

import shlex
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from loo_advisor.advice.goal import default_unseen
from loo_advisor.concepts.models import most_levels
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.profile import DUPLICATE_SETS, Duplicates, Profile
from loo_advisor.core.record import Task
from loo_advisor.core.words import counted, listed
from loo_advisor.tables.codes import Codes, sizes
from loo_advisor.tables.dataset import Dataset
from loo_advisor.tables.giveaways.missing_codes import missing_codes
from loo_advisor.tables.giveaways.search import with_giveaways
from loo_advisor.tables.groupings import FILL_IN, Entities, describe_grouping
from loo_advisor.tables.identifiers import holds_sequences, is_prose, row_labels
from loo_advisor.tables.inference.row_order import is_sorted_by
from loo_advisor.tables.inference.structure import find_structure
from loo_advisor.tables.inference.ties import Ties, find_ties
from loo_advisor.tables.inference.time_scales import date_columns
from loo_advisor.tables.inputs import Inputs, choose_inputs, known_ids
from loo_advisor.tables.role_columns import SPLIT, WEIGHTS, given_split, marked_columns, sample_weights, subgroups
from loo_advisor.tables.roles import Roles
from loo_advisor.tables.survey import Survey
from loo_advisor.tables.table import Table
from loo_advisor.tables.target import TargetColumn, settle_target
from loo_advisor.tables.timeline import describe_time


def build_dataset(
    table: Table, options: Options, task_hint: Task | None = None, *, encodes_categories: bool = True
) -> Dataset:
    """The table with its roles settled.

    `task_hint` is the task that the metric or the model implies. A user's own estimator may not take text, so
    without `encodes_categories` only numbered entities are added to its inputs, and they stay numbers.
    """
    roles = Roles.declared(table.frame, options)
    table.admit(roles=[roles.target, *roles.time, *roles.group_columns, *roles.coordinates, roles.weight])
    rows = _rows_with_target(table.frame, roles.target)
    frame = table.frame if len(rows) == len(table.frame) else table.frame.take(rows).reset_index(drop=True)
    survey = Survey(frame)
    task = options.task or task_hint
    target = None if roles.target is None else settle_target(survey, roles.target, task)
    if target and target.class_counts and (target.name,) in roles.groups:
        raise AdvisorError(
            f"{target.name!r} is the target, and a class that is held out whole cannot be learned. "
            "If its values are amounts, each measured several times, give --task regression."
        )

    marked = marked_columns(survey, target, [name for name in survey.kinds if name not in roles.named])
    reasons = date_columns(survey) | marked | roles.reasons
    structure = find_structure(survey, roles, target, options.group_pattern, reasons)
    times = structure.axis.columns if structure.axis else ()
    if roles.time or options.unseen != "row":  # dismissed, an inferred axis is an input again
        reasons |= dict.fromkeys(times, "time axis")
    taken = {roles.target, *times, *roles.group_columns, *roles.coordinates, *reasons}
    labels = row_labels(survey, [name for name in survey.kinds if name not in taken])
    offered = choose_inputs(survey, roles, structure, labels, reasons).features
    measured = [name for name in offered if name not in labels and name not in times]

    ties = find_ties(survey, structure, target, measured, roles.coordinates)
    structure = ties.structure
    profile = _described(survey, ties, target).replace(task=target.task if target else task)
    known = known_ids(survey, structure, default_unseen(profile, options))
    if not encodes_categories:
        known = {name: False for name in known if name in survey.place}
    inputs = choose_inputs(survey, roles, structure, labels, reasons, known)
    held = [entities.column for entities in structure.entities.held]
    used = [*times, *held, *inputs.features]
    table.admit(inputs=used)
    profile = _with_inputs(profile, survey, inputs, [name for name in inputs.features if known.get(name)]).replace(
        rows_without_target=len(table.frame) - len(rows),
        missing_codes=missing_codes(survey, [*([target.name] if target else []), *measured]),
    )
    if target:
        profile = with_giveaways(profile, survey, target, measured, structure, rows)

    split = given_split(survey, roles.folds) if roles.folds else None
    return Dataset(
        profile=profile,
        rows=rows,
        file_rows=table.file_rows(rows),
        frame=frame,
        target=target,
        groupings={entities.column: entities.codes for entities in ties.divisions},
        time=structure.calendar.undated_last if structure.calendar else None,
        calendar=structure.calendar,
        fold_column=split.folds if split else None,
        validation=split.validation if split else None,
        pair=ties.members,
        positions=ties.positions,
        weights=sample_weights(survey, roles.weight) if roles.weight else None,
        by=subgroups(survey, roles.by) if roles.by else None,
        row_ids=tuple(labels),
        notices=(
            *table.notices_for([*roles.named, *roles.coordinates, roles.by, *used]),
            *(target.notices if target else ()),
            *_notices(structure.entities.held, profile, options),
        ),
    )


def _described(survey: Survey, ties: Ties, target: TargetColumn | None) -> Profile:
    """The facts about the rows, which hold whatever the inputs are."""
    classes = target.classes if target else None
    structure, copies = ties.structure, ties.copies
    described = {entities.column: describe_grouping(entities, ties.divisions, target) for entities in ties.divisions}
    return Profile(
        target=target.name if target else None,
        rows=survey.rows,
        class_counts=target.class_counts if target else (),
        groups=tuple(described[entities.column] for entities in ties.groups),
        linked=described[ties.linked.column] if ties.linked else None,
        time=describe_time(structure.calendar, structure.main, classes) if structure.calendar else None,
        duplicates=copies and Duplicates(sets=described[DUPLICATE_SETS], copies=copies.count, exact=copies.exact),
        row_order=ties.row_order,
        sorted_by_target=target is not None and is_sorted_by(target),
        space=ties.space,
        pair=ties.pair,
    )


def _with_inputs(profile: Profile, survey: Survey, inputs: Inputs, entity_inputs: Sequence[str]) -> Profile:
    categories = {name for name in inputs.features if survey.kinds[name] == "text"} | set(entity_inputs)
    return profile.replace(
        features=tuple(inputs.features),
        width=sum(_encoded_width(survey, name) if name in categories else 1 for name in inputs.features),
        plain_inputs=not categories and _are_plain(survey, inputs.features),
        entity_inputs=tuple(entity_inputs),
        lone_levels=tuple(name for name in inputs.features if _has_a_lone_level(survey, name)),
        left_out=inputs.left_out,
        identifiers=inputs.identifiers,
    )


def _encoded_width(survey: Survey, name: str) -> int:
    """A number for each level or, past a limit, for each of the commonest words; a large category takes just one."""
    most, distinct = most_levels(survey.rows), survey.distinct[name]
    is_varied_text = survey.kinds[name] == "text" and 2 * distinct > survey.present[name]
    if is_varied_text and (is_prose(survey, name) or holds_sequences(survey, name)):
        return most
    return distinct if distinct <= most else 1


def _has_a_lone_level(survey: Survey, name: str) -> bool:
    """A long column is counted in full only if its sample has one."""
    if survey.kinds[name] != "text" or 1 not in survey.sampled_counts(name):
        return False
    return 1 in sizes(survey.text_codes(name))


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
    return survey.sample is survey.frame or not any(np.isnan(survey.frame[name].to_numpy().min()) for name in features)


def _notices(held: Sequence[Entities], profile: Profile, options: Options) -> Iterator[str]:
    for column in profile.left_out:
        name, typed = column.column, shlex.quote(column.column)
        if column.reason == SPLIT:
            yield f"{name} looks like a ready-made split, so it is no input. To score it, give --cv column:{typed}."
        elif column.reason == WEIGHTS:
            yield f"{name} looks like sample weights, so it is no input. To use them, give --sample-weight {typed}."
    for entities in held:
        yield from entities.notices
        if entities.unlabelled:
            rows = counted(entities.unlabelled, "row")
            yield f"{entities.column} is empty in {rows}, each taken as a group of its own. {FILL_IN}"
    if (time := profile.calendar) and time.undated:
        yield (
            f"{listed(time.columns)} is empty in {counted(time.undated, 'row')}, which splits by time neither train "
            "nor test on."
        )
    if (space := profile.space) and space.unplaced and (space.origin == "declared" or options.unseen == "area"):
        yield (
            f"{' or '.join(space.columns)} is empty in {counted(space.unplaced, 'row')}, which splits by area neither "
            "train nor test on."
        )
