"""Facts that only source code can show."""

from typing import Literal

from loo_advisor.core.options import Options
from loo_advisor.core.record import Location, Record

StepKind = Literal[
    "scaling",
    "imputation",
    "projection",
    "vocabulary",
    "binning",
    "filtering",
    "selection",
    "target-encoding",
    "supervised-features",
    "oversampling",
    "shared-labels",
    "undersampling",
    "trimming",
    "listed-rows",
    "test-rows",
]
"""What a step does with what it learns from rows. `filtering` picks columns without the target, `selection` with it.
`shared-labels` gives one row's or file's label to several rows.
`trimming` drops rows by their targets, `listed-rows` by a typed list, and `test-rows` drops from the test side."""
DependenceKind = Literal[
    "windows",
    "lags",
    "look-ahead",
    "label-horizon",
    "entity",
    "preview",
    "subjects",
    "pieces",
    "repeats",
    "row-number",
    "target",
    "source",
    "derived",
]
ExposureKind = Literal["fit", "early-stopping", "warm-start", "frozen"]
TrainingScore = Literal["alone", "beside-others", "descriptive"]
"""`descriptive` is the fit of ordinary least squares to a whole table."""
Obstacle = Literal["no-groups", "stratified-rows", "no-partition", "spent-folds"]
"""Why scikit-learn raises on a plan, or gives it no score."""


class TableUse(Record):
    """The table that a script cross-validates, where it is read from a literal path."""

    path: str
    """As written in the script. One built from `__file__` is absolute."""
    options: Options
    """What the script shows of `target`, `features`, `drop`, `group`, `sep` and the like."""
    renamed: tuple[tuple[str, str | int], ...] = ()
    """The names in `options` that are the script's own, each with the file's name or position for that column."""
    in_file_order: bool = True
    """False where the script sorts or shuffles the rows."""
    has_all_rows: bool = True
    """False where the script drops the rows with gaps, repeated rows or a few that it lists."""
    has_copies: bool = True
    """False where it drops repeated rows, or adds inputs in which they may differ."""
    inputs_known: bool = True
    """False where the script picks columns in a way that was not followed, so a column may not be an input."""
    input_span: tuple[int | None, int | None] | None = None
    """The inputs are this slice of the columns that were not dropped."""
    numbers_only: bool = False
    """The inputs are the numeric columns."""
    target_position: int | None = None
    """The target is the column at this position."""
    test_path: str | None = None
    """The table that holds the test rows, if it is another one."""


class EarlyStep(Record):
    """Preprocessing that learned from rows which the evaluation then holds out."""

    name: str
    """Such as "StandardScaler" or "median()"."""
    kind: StepKind
    location: Location
    keeps: int | None = None
    """How many columns a selector keeps, where it is given the table's own columns."""
    share: float | None = None
    """Of the table's rows, those that it learned from."""


class Exposure(Record):
    """A way in which the fit sees the rows that it is scored on."""

    how: ExposureKind
    location: Location


class Dependence(Record):
    """A tie between the training and the test rows, or between the inputs and the target, that the code shows."""

    kind: DependenceKind
    subject: str
    """A column's name, or an operation such as "rolling()"."""
    location: Location | None = None


class CodeFacts(Record):
    table: TableUse | None = None
    shuffles: bool = False
    """The split deals the rows at random."""
    early_steps: tuple[EarlyStep, ...] = ()
    unfollowed_step: str | None = None
    """A function that was given the rows before the split, and whose code was not seen."""
    dependences: tuple[Dependence, ...] = ()
    takes_shortcuts: bool = False
    """It calls loo_advisor.cross_val_predict."""
    only_tunes: bool = False
    """The scores choose a recipe, and none of them is shown."""
    exposures: tuple[Exposure, ...] = ()
    fit_followed: bool = True
    """False where it is not known which rows the model has learned from."""
    training_score: TrainingScore | None = None
    """The model is scored only on rows that it was fitted on. Other models in the file may have held-out scores."""
    tuned_at: Location | None = None
    """Where the evaluated recipe was chosen, on rows that this evaluation holds out."""
    best_score_at: Location | None = None
    """Where the winning candidate's own score is shown."""
    picks_on_test: bool = False
    """The choice is made on the rows that were set aside for testing, not by a cross-validation that tunes."""
    shows_all_candidates: bool = False
    """Each candidate's score is shown, not only the winner's."""
    tried: int | None = None
    """How many candidates that choice had."""
    choosing_share: float | None = None
    """Of the table's rows, those whose scores made that choice."""
    spread_at: Location | None = None
    """Where the standard deviation of the fold scores is taken, if it is then shown."""
    stratifies_target: bool = False
    """The splitter is given the target itself to stratify by, not bins of it."""
    obstacle: Obstacle | None = None
    t_test_at: Location | None = None
    """Where its fold scores go into a t-test."""
    unpaired_at: Location | None = None
    """Where its fold scores are matched with those of other folds."""
    permutes_within_groups: bool = False
