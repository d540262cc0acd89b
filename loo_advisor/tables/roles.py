"""The columns that the user named, and the inputs that remain."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.profile import Identifier, LeftOut
from loo_advisor.core.schemes import parse_scheme
from loo_advisor.tables.columns import resolve_column, resolve_columns
from loo_advisor.tables.groupings import Entities
from loo_advisor.tables.identifiers import row_labels
from loo_advisor.tables.survey import Survey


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


def choose_inputs(
    survey: Survey, roles: Roles, held: Sequence[Entities], other_ids: Sequence[str], times: Sequence[str]
) -> Inputs:
    withheld = {roles.target, *roles.drop}
    offered = [name for name in roles.features or survey.kinds if name not in withheld]
    labels = row_labels(survey, [name for name in offered if name not in times and name not in roles.groups])
    groups = {entities.column: entities.origin for entities in held}
    if roles.features:
        identifiers = [
            Identifier(column=name, of="row", certain=labels[name].certain)
            if name in labels
            else Identifier(column=name, of="group", declared=groups[name] == "declared")
            for name in offered
            if name in groups or name in labels
        ]
        return Inputs(offered, (), tuple(identifiers))

    reasons = {
        **{name: "empty" for name in offered if not survey.present[name] and not survey.frame[name].count()},
        **dict.fromkeys(survey.of_kind("datetime"), "date"),
        **dict.fromkeys(other_ids, "identifier"),
        **dict.fromkeys(groups, "group"),
        **{name: label.reason for name, label in labels.items()},
        **dict.fromkeys(times, "time axis"),
        **({roles.folds: "fold column"} if roles.folds else {}),
    }
    left_out = tuple(LeftOut(column=name, reason=reasons[name]) for name in offered if name in reasons)
    return Inputs([name for name in offered if name not in reasons], left_out, ())
