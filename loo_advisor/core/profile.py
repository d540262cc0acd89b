"""The facts about a table that rules need. Saved as JSON, they are safe to commit when the data is not.

Nothing here may hold a cell value, an ID, a class label or a date, and that includes the `evidence` sentences.
Time is counted in ranks of distinct time points, and classes by their place in `class_counts`.
"""

import re
from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from loo_advisor.core.record import Origin, Record, Task
from loo_advisor.core.target_facts import Censoring, Confounder, TargetFormula, TargetLag
from loo_advisor.core.time_facts import TimeAxis

LONGEST_NOUN = 24


class Grouping(Record):
    """A division of the rows among entities. A row with no value is an entity of its own."""

    column: str
    """For a composite key, its parts joined by "+"."""
    parts: tuple[str, ...] = ()
    """The columns whose combination is the entity, if it takes several."""
    pattern: str | None = None
    """A regular expression whose first capture extracts the entity from the column."""
    origin: Origin
    evidence: str = ""
    """A phrase such as "18 values, 10 rows each, stored in runs"."""
    count: PositiveInt
    """The units that folds are made of: the entities, and each row with no value."""
    unlabelled: NonNegativeInt = 0
    """Rows with no value."""
    smallest: PositiveInt
    largest: PositiveInt
    repeated_rows: NonNegativeInt
    """Rows whose entity has another row."""
    per_class: tuple[PositiveInt, ...] = ()
    """How many entities hold each class."""
    lacking_a_class: NonNegativeInt = 0
    constant_target: NonNegativeInt = 0
    """Entities with a single target value, those with one row included."""
    keeps_whole: tuple[str, ...] = ()
    """The other groupings (by `column`) none of whose entities straddles two of these."""
    optimism: float | None = None
    """The share of a nearest-neighbour model's error on new entities that a split by row hides, if it was measured.

    It is 0 where the difference is small or could be chance.
    """
    first_rows_only: bool = False
    """The ID is written on the first row of each block, and the rows below were taken to share it."""

    @property
    def noun(self) -> str:
        """What one entity is called in a sentence, as in "a new patient"."""
        if self.parts:
            return f"{'-'.join(self.parts)} combination" if len(self.column) <= LONGEST_NOUN else "combination"
        if self.pattern:
            return f"{self.column} prefix" if self.pattern.startswith("^(") else f"part of {self.column}"
        return "group" if re.fullmatch(r"Unnamed: \d+|\W*", self.column) else self.column

    @property
    def entities(self) -> int:
        return self.count - self.unlabelled

    @property
    def columns(self) -> tuple[str, ...]:
        return self.parts or (self.column,)


DUPLICATE_SETS = "(duplicate rows)"
"""The `column` of the grouping that puts copies of a row together."""


class Duplicates(Record):
    sets: Grouping
    """Its origin is `inferred` where the copies are too detailed to be coincidence."""
    copies: PositiveInt
    """Rows that repeat an earlier one."""
    exact: bool = True


class RowOrder(Record):
    """With no time column, neighbouring rows depend on each other."""

    correlation: float | None = None
    """Of the target with its value in the row before, if that is notable."""
    near_share: float | None = None
    """The share of rows whose most similar row lies close by in the file, if that is far beyond chance."""


class Space(Record):
    """Two columns that hold each row's position."""

    columns: tuple[str, str]
    """East, then north."""
    origin: Origin
    """Never `inferred`: only the user knows whether new places are the goal."""
    geographic: bool = False
    """They are longitude and latitude, and positions are projected to kilometres."""
    places: NonNegativeInt = 0
    """How many different positions there are."""
    unplaced: NonNegativeInt = 0
    """Rows with no position."""
    dependent: bool = False
    """Rows at near positions were found to have like targets."""
    evidence: str = ""


class Pair(Record):
    """Two declared groups of which neither is nested in the other, such as drugs and proteins."""

    columns: tuple[str, str]
    levels: tuple[PositiveInt, PositiveInt]
    shared_ids: bool = False
    """Both columns draw on one set of IDs, as the two players of a match do."""


class LeftOut(Record):
    """A column that is not among the inputs although the user did not drop it."""

    column: str
    reason: str
    """A phrase such as "row number" or "identifier"."""


class Identifier(Record):
    """An identifier that is among the inputs."""

    column: str
    of: Literal["row", "group"]
    declared: bool = False
    """It is the column that the user named as the group."""
    certain: bool = True
    """False for a count from 0 or 1 that could also be a real input."""


class MissingCode(Record):
    column: str
    rows: PositiveInt
    code: float | None = None
    """The one cell value in a profile; it is removed before saving."""


class Profile(Record):
    target: str | None = None
    task: Task | None = None
    rows: PositiveInt
    """Rows with a target."""
    rows_without_target: NonNegativeInt = 0
    class_counts: tuple[PositiveInt, ...] = ()
    """Rows in each class, the largest first."""

    features: tuple[str, ...] = ()
    width: NonNegativeInt | None = None
    """How many numbers a model sees for a row once categories are encoded."""
    plain_inputs: bool = True
    """Every input is a number and none is missing."""
    entity_inputs: tuple[str, ...] = ()
    """The inputs that are IDs of entities which will be known in use. They are categories, even if they are numbers."""
    lone_levels: tuple[str, ...] = ()
    """The text inputs with a value that occurs in just one row."""
    left_out: tuple[LeftOut, ...] = ()

    groups: tuple[Grouping, ...] = ()
    """The main one first, and `possible` ones last."""
    linked: Grouping | None = None
    """Where the main grouping would split another declared one, or sets of duplicates: the joined entities."""
    time: TimeAxis | None = None
    duplicates: Duplicates | None = None
    row_order: RowOrder | None = None
    sorted_by_target: bool = False
    """The file holds one class after another, or rises or falls with the target."""
    space: Space | None = None
    pair: Pair | None = None

    identifiers: tuple[Identifier, ...] = ()
    target_formulas: tuple[TargetFormula, ...] = ()
    target_lags: tuple[TargetLag, ...] = ()
    confounders: tuple[Confounder, ...] = ()
    censoring: Censoring | None = None
    missing_codes: tuple[MissingCode, ...] = ()

    inspected: bool = True
    """False for bare counts: no values were seen, so the lack of a fact proves nothing."""
    outdated: bool = False
    """It was read from a profile of format 1, which lacks the later facts. Rules that need one say "not checked"."""

    @property
    def lacks_class_counts(self) -> bool:
        """The target may have classes, and how many rows each has is not known."""
        return self.task != "regression" and not self.class_counts

    @property
    def entities(self) -> tuple[Grouping, ...]:
        """The groupings that the advice rests on."""
        return tuple(grouping for grouping in self.groups if grouping.origin != "possible")

    @property
    def declared(self) -> tuple[Grouping, ...]:
        return tuple(grouping for grouping in self.groups if grouping.origin == "declared")

    @property
    def calendar(self) -> TimeAxis | None:
        """The time axis, if the advice rests on it."""
        return self.time if self.time and self.time.origin != "possible" else None

    @property
    def copies(self) -> Grouping | None:
        """The sets of duplicates, if they are beyond chance."""
        return self.duplicates.sets if self.duplicates and self.duplicates.sets.origin != "possible" else None

    @property
    def groupings(self) -> tuple[Grouping, ...]:
        """All of them, those that are only possible and the sets of duplicates included."""
        return (*self.groups, self.duplicates.sets) if self.duplicates else self.groups

    def with_inputs_of(self, other: "Profile") -> "Profile":
        """These rows, groups and times, with the inputs of another profile of the same table."""
        facts = ("features", "width", "plain_inputs", "entity_inputs", "lone_levels")
        return self.replace(**{fact: getattr(other, fact) for fact in facts})

    @property
    def unit(self) -> Grouping | None:
        """What group schemes hold out."""
        return self.linked or next(iter(self.entities), self.copies)
