"""Entities and the time axis, found together because each is evidence about the other."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from loo_advisor.concepts.names import YEAR, mentions
from loo_advisor.tables.codes import Codes
from loo_advisor.tables.giveaways.censoring import follow_up_columns
from loo_advisor.tables.groupings import Entities, declared_entities
from loo_advisor.tables.inference.calendars import infer_calendar
from loo_advisor.tables.inference.composites import main_part, series_key
from loo_advisor.tables.inference.entities import FoundEntities, infer_entities
from loo_advisor.tables.inference.scorer import EntityScorer
from loo_advisor.tables.inference.time_scales import Scale, time_scales
from loo_advisor.tables.roles import Roles
from loo_advisor.tables.survey import Survey
from loo_advisor.tables.target import TargetColumn
from loo_advisor.tables.timeline import Calendar, declared_calendar


@dataclass(frozen=True)
class Structure:
    entities: FoundEntities
    calendar: Calendar | None

    @property
    def axis(self) -> Calendar | None:
        """The calendar, if the advice rests on it."""
        return _if_sure(self.calendar)

    @property
    def main(self) -> Codes | None:
        return self.entities.held[0].codes if self.entities.held else None

    @property
    def series(self) -> Codes | None:
        """What has one row at each time point: a composite key, or else the main entity."""
        return next((entities.codes for entities in self.entities.others if entities.parts), self.main)

    def with_key(self, key: Entities | None) -> "Structure":
        """With a composite key as the main entity or, if it is only possible, as the first question."""
        if key is None:
            return self
        if key.origin == "possible":
            return replace(self, entities=replace(self.entities, others=[key, *self.entities.others]))
        return replace(self, entities=replace(self.entities, held=[key]))


def find_structure(
    survey: Survey, roles: Roles, target: TargetColumn | None, pattern: str | None, set_aside: Collection[str]
) -> Structure:
    """What the user declared, and what the other columns add to it. Those `set_aside` are no entities."""
    groups = declared_entities(survey, roles.groups, pattern)
    taken = {*roles.time, *(entities.column for entities in groups), *roles.group_columns, *roles.coordinates}
    taken.update(filter(None, [roles.target, roles.folds, roles.weight]))
    follow_up = follow_up_columns(survey, roles.target)
    taken.update(follow_up)
    scales = [] if roles.time else time_scales(survey, taken)
    if follow_up:
        scales = [replace(scale, bounds_a_follow_up=True) for scale in scales]
    calendar = declared_calendar(survey, roles.time) if roles.time else infer_calendar(scales, ())
    evident = _if_sure(calendar)
    taken.update(set_aside, evident.columns if evident else (), (scale.columns[0] for scale in scales if scale.named))

    timelike = {scale.columns[0] for scale in scales}
    found = infer_entities(EntityScorer(survey, target, calendar), taken, timelike, groups)
    structure = Structure(found, calendar)
    if found.held and not roles.time:
        others = [scale for scale in scales if found.held[0].column not in scale.columns]
        finer = [entities for entities in found.others if entities.column in found.inner_ids]
        structure = Structure(found, infer_calendar(others, [entities.codes for entities in (*found.held, *finer)]))
    if (calendar := structure.calendar or _unnamed_years(scales, found)) and len(found.held) < 2:
        labels = [name for name in survey.kinds if name not in taken and name not in calendar.columns]
        key = series_key(survey, calendar, next(iter(found.held), None), labels)
        if key and not structure.axis:  # the series may show that a possible axis is real
            structure = Structure(found, infer_calendar(scales, [key.codes]))
        key = key if structure.calendar else None
        if key and not found.held and (main := main_part(survey, key)):
            structure, key = structure.with_key(main), key.as_question()
        structure = structure.with_key(key)
    times = structure.axis.columns if structure.axis else ()
    found = replace(
        structure.entities,
        others=[entities for entities in structure.entities.others if entities.column not in times],
        doubts=[entities for entities in found.doubts if entities.column not in times],
    )
    return replace(structure, entities=found)


def _unnamed_years(scales: Sequence[Scale], found: FoundEntities) -> Calendar | None:
    """Numbers that could be years, to be believed only if the series of a composite key share them."""
    years = (scale for scale in scales if scale.form == "year" and scale.points > 2 and scale.regular)
    # Beside an entity, a name such as crop_year is needed too: its visits may be numbered in any way.
    scale = next((each for each in years if not found.held or mentions(each.columns[0], YEAR)), None)
    return Calendar(scale, "possible", scale.frame, ()) if scale else None


def _if_sure(calendar: Calendar | None) -> Calendar | None:
    return calendar if calendar and calendar.origin != "possible" else None
