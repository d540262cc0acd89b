"""The columns that the user named, and the inputs that remain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.profile import Identifier, LeftOut
from loo_advisor.core.schemes import parse_scheme
from loo_advisor.tables.codes import levels
from loo_advisor.tables.columns import resolve_column, resolve_columns
from loo_advisor.tables.groupings import Entities
from loo_advisor.tables.identifiers import row_labels
from loo_advisor.tables.names import names_an_id
from loo_advisor.tables.survey import Survey
from loo_advisor.tables.timeline import Calendar

MOST_NUMBERED_CATEGORIES = 10
"""A column such as region_id with no more values than this is a category, which recurs in use."""


@dataclass(frozen=True)
class Roles:
    target: str | None
    groups: list[str]
    time: list[str]
    folds: str | None
    features: list[str]
    drop: list[str]

    @classmethod
    def declared(cls, frame: pd.DataFrame, options: Options) -> Self:
        columns = frame.columns.tolist()
        folds = parse_scheme(options.cv).column if options.cv else None

        def resolved(names: Sequence[str]) -> list[str]:
            return resolve_columns(names, columns) if names else []

        roles = cls(
            target=None if options.target is None else resolve_column(options.target, columns),
            groups=resolved(options.group),
            time=resolved(options.time),
            folds=folds and resolve_column(folds, columns),
            features=resolved(options.features),
            drop=resolved(options.drop),
        )
        for option, names in (("--features", roles.features), ("--time", roles.time), ("--group", roles.groups)):
            if roles.target in names:
                raise AdvisorError(f"{roles.target!r} is the target, so it cannot also be in {option}.")
        return roles


@dataclass(frozen=True)
class Inputs:
    features: list[str]
    left_out: tuple[LeftOut, ...]
    identifiers: tuple[Identifier, ...]


def choose_inputs(survey: Survey, roles: Roles, groups: Sequence[Entities], axis: Calendar | None) -> Inputs:
    withheld = {roles.target, *roles.drop}
    offered = [name for name in roles.features or survey.kinds if name not in withheld]
    times = axis.columns if axis else ()
    labels = row_labels(survey, [name for name in offered if name not in times])
    ids = {entities.column: entities for entities in groups if _is_an_id(entities)}
    if roles.features:
        identifiers = [
            Identifier(column=name, of="group", declared=ids[name].origin == "declared")
            if name in ids
            else Identifier(column=name, of="row", certain=labels[name].certain)
            for name in offered
            if name in ids or name in labels
        ]
        return Inputs(offered, (), tuple(identifiers))

    reasons = {
        **{name: "empty" for name in offered if not survey.present[name] and not survey.frame[name].count()},
        **dict.fromkeys(survey.of_kind("datetime"), "date"),
        **{name: "identifier" if entities.origin == "possible" else "group" for name, entities in ids.items()},
        **{name: label.reason for name, label in labels.items() if name not in roles.groups},
        **dict.fromkeys(times, "time axis"),
        **({roles.folds: "fold column"} if roles.folds else {}),
    }
    left_out = tuple(LeftOut(column=name, reason=reasons[name]) for name in offered if name in reasons)
    return Inputs([name for name in offered if name not in reasons], left_out, ())


def _is_an_id(entities: Entities) -> bool:
    if entities.origin != "possible":
        return True
    return names_an_id(entities.column) and levels(entities.codes) > MOST_NUMBERED_CATEGORIES
