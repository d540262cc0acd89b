"""Finds the entities behind the rows, and which of them a split should hold out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from loo_advisor.concepts.names import PLACE, TIME_OF_DAY, mentions, names_an_entity, names_an_id, says_only
from loo_advisor.tables.codes import MISSING, encode, levels, nested_in, one_row_each, sibling_share
from loo_advisor.tables.groupings import MOST_UNLABELLED, Entities, extract
from loo_advisor.tables.identifiers import holds_documents, holds_sequences, is_prose, is_unique_text
from loo_advisor.tables.inference.embedded import embedded_entity
from loo_advisor.tables.inference.scorer import EntityScorer
from loo_advisor.tables.inference.signs import FEWEST_ENTITIES, NEARLY_ALL
from loo_advisor.tables.inference.weights import SEVERAL, STRONG, WORTH_PROBING, Evidence
from loo_advisor.tables.periods import month_numbers
from loo_advisor.tables.survey import Survey, some_rows
from loo_advisor.tables.target import TargetColumn
from loo_advisor.tables.timeline import Calendar

MOST_CANDIDATES = 40
COMMON_REPEATS = 0.2
"""Where a smaller share of the rows has a sibling, a row split flatters too little to measure."""
TIMELIKE_HANDICAP = 3.0
"""In a panel the years show the same signs as the entities. Of the two, what looks like time comes second."""
ALIAS = 0.95
"""A nested grouping with this share of the other's count is the same entity under another name."""
_CLOCK_RANGE = r"\d\d?:\d\d ?[-–] ?\d\d?:\d\d"


@dataclass(frozen=True, eq=False)
class _Weighed:
    entities: Entities
    evidence: Evidence

    @property
    def count(self) -> int:
        return levels(self.entities.codes)

    @property
    def rank(self) -> float:
        """Points count for the rows that can leak. Of like factors, the one with more values is the sampled one."""
        points = self.evidence.points * sibling_share(self.entities.codes)
        return points + float(np.log10(self.count)) - bool(self.entities.pattern)


@dataclass(frozen=True)
class FoundEntities:
    held: list[Entities]
    """The declared entities, or else the main inferred one."""
    others: list[Entities]
    """Further entities that are plain to see, each a question: finer, coarser or crossed ones."""
    doubts: list[Entities]
    """Columns with weaker signs, the likeliest first. They are worth a question only if the answer matters."""
    inner_ids: list[str]
    """The columns that are new whenever the main entity is: its other names, and the IDs of its parts."""
    other_ids: list[str]
    """The columns that are named as IDs of the other entities."""


def infer_entities(
    scorer: EntityScorer,
    excluded: Collection[str],
    timelike: Collection[str],
    declared: Sequence[Entities],
) -> FoundEntities:
    survey = scorer.survey
    found = [
        candidate
        for name in _columns_to_examine(survey, excluded)
        for candidate in _examine(scorer, name)
        if not _is_part_of(scorer.calendar, candidate.entities) and not _is_the_class(scorer.target, candidate)
    ]
    found.sort(key=lambda candidate: TIMELIKE_HANDICAP * (candidate.entities.column in timelike) - candidate.rank)
    found = _without_attributes(scorer, found, declared)
    strong = [candidate for candidate in found if candidate.entities.origin == "inferred"]
    main = [_by_its_label(survey, _main(strong).entities, excluded)] if strong else []
    result = FoundEntities(list(declared) or main, [], [], [], [])
    for candidate in found:
        entities = candidate.entities
        if any(entities.codes is held.codes for held in result.held) or not candidate.evidence.is_label:
            continue
        is_plain = candidate.evidence.points >= STRONG
        if any(_are_aliases(entities, held) for held in result.held):
            result.inner_ids.append(entities.column)
            continue
        if is_plain and any(_inside(entities, held, share=1) for held in result.held):
            result.inner_ids.append(entities.column)
        elif is_plain and candidate.count > SEVERAL and names_an_entity(entities.column) and not entities.pattern:
            result.other_ids.append(entities.column)
        if not any(_are_aliases(entities, other) for other in (*result.others, *result.doubts)):
            (result.others if is_plain else result.doubts).append(entities.as_question())
    for entities in _first_row_ids(survey, excluded):
        result.others.append(entities)
        result.inner_ids.append(entities.column)
    return result


def _first_row_ids(survey: Survey, excluded: Collection[str]) -> Iterator[Entities]:
    """IDs that are written once, on the first row of each block, as in a spreadsheet with merged cells."""
    for place, (name, kind) in enumerate(survey.kinds.items()):
        is_sparse = FEWEST_ENTITIES <= survey.present[name] < (1 - MOST_UNLABELLED) * len(survey.sampled)
        if not is_sparse or name in excluded or survey.distinct[name] < survey.present[name]:
            continue
        written = survey.frame[name].notna().to_numpy()
        if written[0] and (names_an_entity(name) or (place == 0 and kind == "text")):
            signs = ("written only on the first row of each block",)
            yield Entities(name, "possible", written.cumsum() - 1, signs, first_rows_only=True)


def _are_aliases(first: Entities, second: Entities) -> bool:
    coarse, fine = sorted((first, second), key=lambda entities: levels(entities.codes))
    return levels(coarse.codes) >= ALIAS * levels(fine.codes) and _inside(fine, coarse)


def _is_the_class(target: TargetColumn | None, candidate: _Weighed) -> bool:
    """The classes under another name show every sign of an entity. Many numbered classes are read as amounts."""
    if target is None or candidate.count != (len(target.class_counts) or np.ptp(target.outcomes) + 1):
        return False
    return nested_in(candidate.entities.codes, encode(target.outcomes))


def _columns_to_examine(survey: Survey, excluded: Collection[str]) -> list[str]:
    names = [
        name
        for name, kind in survey.kinds.items()
        if survey.distinct[name] >= FEWEST_ENTITIES
        and survey.present[name] >= (1 - MOST_UNLABELLED) * len(survey.sampled)
        and name not in excluded
        and (kind == "text" or name in survey.whole or (kind == "number" and names_an_entity(name)))
    ]
    if len(names) <= MOST_CANDIDATES:
        return names
    # In a wide table: the named ones, then text and numbers in runs, then those nearest to either edge.
    changes = (survey.matrix[:, 1:] != survey.matrix[:, :-1]).sum(axis=1).tolist()

    def promise(place: int) -> tuple[bool, bool, int]:
        name = names[place]
        values = survey.distinct[name]
        in_runs = name in survey.place and changes[survey.place[name]] < values <= survey.present[name] / 2
        label = name not in survey.place and values >= SEVERAL
        return names_an_entity(name), in_runs or label, -min(place, len(names) - place)

    return [names[place] for place in sorted(sorted(range(len(names)), key=promise)[-MOST_CANDIDATES:])]


def _examine(scorer: EntityScorer, name: str) -> Iterator[_Weighed]:
    survey = scorer.survey
    unique = is_unique_text(survey, name)
    if (is_prose(survey, name) or holds_sequences(survey, name)) if unique else holds_documents(survey, name):
        return
    if survey.kinds[name] == "text" and not unique and _labels_times(survey, name):
        return
    evidence = scorer.evidence(name)
    if evidence.points < STRONG and _is_id_with_repeats(survey, name):
        evidence = Evidence(STRONG, ("named like an entity",), is_label=True)
    if evidence.is_pinned or evidence.points >= (WORTH_PROBING if evidence.is_label else STRONG):
        yield from _graded(Entities.of_columns(survey, [name], "inferred", evidence.phrases), evidence)
    if unique and (best := embedded_entity(scorer, name)) and best[1].points >= WORTH_PROBING:
        pattern, evidence = best
        if (codes := extract(survey.frame[name], pattern)) is not None:
            yield from _graded(Entities.of(name, "inferred", codes, evidence.phrases, pattern), evidence)


def _labels_times(survey: Survey, name: str) -> bool:
    """Months, or slots of the day such as 07:00-08:00. Each has one row for each year or date, as an entity would."""
    labels = survey.sample[name].dropna()
    if says_only(name, TIME_OF_DAY) or month_numbers(labels) is not None:
        return True
    return bool(labels.head(200).str.fullmatch(_CLOCK_RANGE).all())


def _is_id_with_repeats(survey: Survey, name: str) -> bool:
    """A few repeats escape any sample, so a column that is named as an ID is counted in full."""
    if not names_an_id(name) or mentions(name, PLACE) or 2 * survey.distinct[name] < survey.present[name]:
        return False
    codes = survey.text_codes(name) if survey.kinds[name] == "text" else encode(survey.frame[name])
    return bool(levels(codes) < (codes != MISSING).sum())


def _graded(entities: Entities, evidence: Evidence) -> Iterator[_Weighed]:
    repeated = sibling_share(entities.codes)
    may_be_units = levels(entities.codes) >= SEVERAL or names_an_entity(entities.column)
    if repeated < COMMON_REPEATS:
        if repeated > 0 and names_an_id(entities.column) and not entities.pattern:
            yield _Weighed(entities.as_question(), evidence)
    elif evidence.points >= STRONG:
        yield _Weighed(entities, evidence)
    elif evidence.is_pinned or (evidence.points >= WORTH_PROBING and may_be_units):
        yield _Weighed(entities.as_question(), evidence)


def _is_part_of(calendar: Calendar | None, entities: Entities) -> bool:
    """A weekday, a month or an era: on a regular calendar, whatever is fixed by the date is no entity."""
    is_named = entities.pattern is None and names_an_entity(entities.column)
    if not calendar or calendar.origin == "possible" or not calendar.regular or is_named:
        return False
    dated = calendar.ranks != MISSING
    points = replace(entities, codes=calendar.ranks[dated])
    return _inside(points, replace(entities, codes=entities.codes[dated]))


def _inside(inner: Entities, outer: Entities, share: float = NEARLY_ALL) -> bool:
    """Nested, but for a few rows."""
    strays = (outer.codes != outer.codes[one_row_each(inner.codes)][inner.codes]).sum()
    return bool(strays <= (1 - share) * (len(inner.codes) - levels(inner.codes)))


def _without_attributes(scorer: EntityScorer, found: list[_Weighed], declared: Sequence[Entities]) -> list[_Weighed]:
    """A patient's age shows all the signs of the patient. A hospital still shows them with one row a patient."""
    found = list({candidate.entities.column: candidate for candidate in reversed(found)}.values())[::-1]
    strong = [*declared, *(candidate.entities for candidate in found if candidate.entities.origin == "inferred")]
    kept = []
    for candidate in found:
        entities = candidate.entities
        rivals = strong[: strong.index(entities)] if entities in strong else strong
        finer = [other for other in strong if levels(other.codes) > candidate.count or other in rivals]
        inner = next((other for other in finer if _inside(other, entities)), None)
        if inner is None or (candidate.evidence.is_label and _are_aliases(entities, inner)):
            kept.append(candidate)
        elif candidate.evidence.is_label:
            rows = np.sort(one_row_each(inner.codes))
            rows = rows[some_rows(len(rows), len(scorer.survey.sampled))]
            by_unit = candidate.evidence if entities.pattern else scorer.evidence(entities.column, rows)
            # The first patients of all sites share a number and nothing else, whatever that number is called.
            points = min(by_unit.points, WORTH_PROBING if by_unit.restarts else candidate.evidence.points)
            kept += _graded(entities, replace(candidate.evidence, points=points, is_pinned=False))
    return kept


def _by_its_label(survey: Survey, main: Entities, excluded: Collection[str]) -> Entities:
    """A number that goes with a text, value for value, is more likely its attribute than its ID, unless named so."""
    if main.column not in survey.place or names_an_entity(main.column):
        return main
    names = (name for name in survey.of_kind("text") if name not in excluded)
    alike = (name for name in names if ALIAS <= survey.distinct[name] / survey.distinct[main.column] <= 1 / ALIAS)
    texts = (Entities.of_columns(survey, [name], "inferred", [f"each with its own {main.column}"]) for name in alike)
    return next((text for text in texts if _are_aliases(text, main)), main)


def _main(strong: Sequence[_Weighed]) -> _Weighed:
    """The likeliest entity or, where that is nested in others, the coarsest level that still has several units."""
    best = strong[0]
    share = 1 if best.evidence.is_label else NEARLY_ALL  # a measured number can be the same in two entities
    around = [
        candidate
        for candidate in strong
        if SEVERAL <= candidate.count < ALIAS * best.count
        and not (names_an_id(best.entities.column) and mentions(candidate.entities.column, PLACE))
        and _inside(best.entities, candidate.entities, share)
    ]
    return min(around, key=lambda candidate: candidate.count, default=best)
