"""What ties rows together beyond the entities that a column names, and which doubts are worth a question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from loo_advisor.core.profile import DUPLICATE_SETS, Pair, RowOrder, Space
from loo_advisor.tables.codes import Codes, Floats, sibling_share
from loo_advisor.tables.groupings import Entities, link
from loo_advisor.tables.inference.clusters import families
from loo_advisor.tables.inference.composites import repeated_inputs
from loo_advisor.tables.inference.duplicates import CopySets, find_copies
from loo_advisor.tables.inference.entities import COMMON_REPEATS
from loo_advisor.tables.inference.neighbours import Probe
from loo_advisor.tables.inference.row_order import row_order
from loo_advisor.tables.inference.structure import Structure
from loo_advisor.tables.pairs import find_pair
from loo_advisor.tables.space import find_space
from loo_advisor.tables.survey import Survey
from loo_advisor.tables.target import TargetColumn

MOST_QUESTIONS = 3
"""Any more would bury the findings."""


@dataclass(frozen=True)
class Ties:
    structure: Structure
    groups: list[Entities]
    """The held entities, then the possible ones."""
    copies: CopySets | None
    linked: Entities | None
    pair: Pair | None
    members: tuple[Codes, Codes] | None
    space: Space | None
    positions: Floats | None
    row_order: RowOrder | None

    @property
    def divisions(self) -> list[Entities]:
        return [*self.groups, *filter(None, [self.linked, self.copies.sets if self.copies else None])]


def find_ties(
    survey: Survey, structure: Structure, target: TargetColumn | None, inputs: list[str], coordinates: Sequence[str]
) -> Ties:
    """Every tie among the rows. `inputs` hold no ID and no time."""
    probe = Probe(survey, target, inputs) if target else None
    if probe and not (structure.axis or structure.entities.held):
        structure = structure.with_key(repeated_inputs(probe, inputs))
    held, times = structure.entities.held, structure.axis.columns if structure.axis else ()
    also = [*times, *structure.entities.other_ids, *([target.name] if target else [])]
    also = [name for name in also if name not in inputs]
    copies = find_copies(survey, inputs, also, structure.main, near=not times, coarse=not (held or times))
    space, positions = find_space(survey, coordinates, target, inputs)
    asked = [_priced(entities, probe) for entities in structure.entities.others[:MOST_QUESTIONS]]
    order = None
    # One cause is one finding, so weaker evidence is looked for only where nothing plainer ties the rows.
    if probe and not (held or times or (space and space.dependent) or any(entities.optimism for entities in asked)):
        order = row_order(probe, copies.sets.codes if copies else None)
        if not (copies and copies.sets.origin == "inferred") and (codes := families(probe, inputs)) is not None:
            copies = CopySets(Entities(DUPLICATE_SETS, "possible" if order else "inferred", codes), exact=False)
    if not (asked or order or (space and space.dependent) or any(entities.parts for entities in held)):
        doubts = [_priced(entities, probe) for entities in structure.entities.doubts[:MOST_QUESTIONS]]
        asked = sorted((each for each in doubts if each.optimism), key=lambda each: each.optimism or 0)[-1:]
    pair, members = find_pair(survey, held)
    linked = link(held, copies.sets if copies else None, members if pair and pair.shared_ids else None)
    return Ties(structure, [*held, *asked], copies, linked, pair, members, space, positions, order)


def _priced(entities: Entities, probe: Probe | None) -> Entities:
    """With the probe's estimate, unless it has one or its repeats are too rare for a sample to hold."""
    if probe is None or entities.parts or sibling_share(entities.codes) < COMMON_REPEATS:
        return entities
    return replace(entities, optimism=probe.optimism_of(entities.codes))
