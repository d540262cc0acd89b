"""What a value can be known to rest on. Each mark passes to whatever is computed from the value."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from loo_advisor.core.code import DependenceKind, StepKind
from loo_advisor.scripts.data import Data, TableView
from loo_advisor.scripts.facts import Loop, Place, ScriptEvaluation, ScriptFit, ScriptModel
from loo_advisor.scripts.rows import Part, Rows


@dataclass(frozen=True, slots=True)
class Varies:
    """The value may differ from one pass of the loop to the next."""

    loop: Loop


class Learned(NamedTuple):
    """The value was preprocessed with something learned from these rows."""

    name: str
    kind: StepKind
    rows: Rows
    place: Place
    loops: tuple[Loop, ...]
    variable: object = None
    """The column or array whose values it learned from, where it leaks only if that is the target."""
    is_guess: bool = False
    """It was only given that variable, by code that was not seen."""
    within: Part | None = None
    """It learned from one value of that variable, such as one class. That is no leak if all rows have that value."""
    keeps: int | None = None
    """A selector's `k`."""
    given: TableView | None = None
    """The columns that it was given, if the script has added none."""
    dropped: Part | None = None
    """The listed rows that it drops. If they are scored elsewhere, the list is a split."""

    @property
    def makes_exact_copies(self) -> bool:
        return self.kind == "oversampling" and self.name.endswith(("()", "Sampler"))


class Statistic(NamedTuple):
    """The value summarises these rows. That is harmless until it is applied to data."""

    name: str
    rows: Rows
    place: Place
    variable: object = None
    by_group: bool = False

    @property
    def is_rating(self) -> bool:
        return self.variable == THE_TARGET


THE_TARGET = "(the target)"
"""The `variable` of a statistic that rates columns against the target."""


class Ordered(NamedTuple):
    """Each row was made from several of these rows, taken in their order."""

    kind: DependenceKind
    name: str
    rows: Rows
    place: Place
    loop: Loop | None = None
    """The loop that cuts the windows."""
    steps: int | None = None
    """How far it looks ahead."""


@dataclass(frozen=True, slots=True)
class Nested:
    """The rows of that series lie within a single item, as the frames of one recording do."""

    series: Ordered


class Bounded(NamedTuple):
    """The value tells where this variable lies beyond a typed number."""

    variable: object


@dataclass(frozen=True, slots=True)
class Scrambled:
    """This variable was permuted on its own."""

    variable: object


class RowNumber(NamedTuple):
    column: str
    place: Place


class Derived(NamedTuple):
    """The table has a column that was computed from these others, row by row."""

    column: str
    reads: frozenset[str]
    place: Place
    roots: frozenset[str]
    """Those columns, with the ones that the script made replaced by what they were made from."""


class NetworkOutput(NamedTuple):
    model: ScriptModel
    inputs: Data
    truth: Data | None = None


@dataclass(frozen=True, slots=True)
class Thresholds:
    """The value holds this evaluation's results at many decision thresholds."""

    evaluation: ScriptEvaluation


class GroupBy(NamedTuple):
    """The script groups these rows by a column, or a notebook's saved output shows it to repeat."""

    column: str
    rows: Rows
    place: Place
    kind: Literal["entity", "preview"] = "entity"


@dataclass(frozen=True, slots=True)
class Choice:
    """The value was picked by this evaluation's scores."""

    evaluation: ScriptEvaluation


@dataclass(frozen=True, slots=True)
class Confirms:
    """Predictions of a chosen recipe, for rows that took no part in the choice."""

    evaluation: ScriptEvaluation


@dataclass(frozen=True, slots=True)
class Untraced:
    """Predictions for rows of which it is not known whether the fit saw them."""

    fit: ScriptFit


Stage = Literal["prediction", "error", "loss", "fold", "rooted", "mean", "best"]


class ScoreStage(NamedTuple):
    """The value is a result of the evaluation, at some stage between held-out predictions and the winning score."""

    evaluation: ScriptEvaluation
    stage: Stage
    metric: str | None = None


class Spread(NamedTuple):
    """The standard deviation of the evaluation's fold scores."""

    evaluation: ScriptEvaluation
    place: Place
