"""Facts that only source code can show."""

from typing import Literal

from loo_advisor.core.options import Options
from loo_advisor.core.record import Location, Record

Lesson = Literal[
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
    "undersampling",
]
"""What a step learns from rows. `filtering` picks columns without the target, `selection` with it."""


class TableUse(Record):
    """The table that a script cross-validates, where it is read from a literal path."""

    path: str
    """As written in the script. One built from `__file__` is absolute."""
    options: Options
    """What the script shows of `target`, `features`, `drop`, `group`, `sep` and the like."""
    in_file_order: bool = True
    """False where the script sorts or shuffles the rows."""
    target_picked: bool = False
    """The script lists the target itself among the inputs."""
    inputs_known: bool = True
    """False where the script picks columns in a way that was not followed, so a column may not be an input."""


class EarlyStep(Record):
    """Preprocessing that learned from rows which the evaluation then holds out."""

    name: str
    """Such as "StandardScaler" or "median()"."""
    lesson: Lesson
    location: Location


class Exposure(Record):
    """A way in which the fit sees the rows that it is scored on."""

    how: Literal["fit", "early-stopping", "warm-start"]
    location: Location


class CodeFacts(Record):
    table: TableUse | None = None
    early_steps: tuple[EarlyStep, ...] = ()
    takes_shortcuts: bool = False
    """It calls loo_advisor.cross_val_predict."""
    scale_free: bool = False
    """Shifting or rescaling a column cannot change the model's predictions, as with least squares or trees."""
    only_tunes: bool = False
    """The scores choose a recipe, and none of them is shown."""
    exposures: tuple[Exposure, ...] = ()
    fit_followed: bool = True
    """False where it is not known which rows a hand-written loop fits on."""
    tuned_at: Location | None = None
    """Where the evaluated recipe was chosen, on rows that this evaluation holds out."""
    best_score_at: Location | None = None
    """Where the winning candidate's own score is shown."""
    spread_at: Location | None = None
    """Where the standard deviation of the fold scores is taken, if it is then shown."""
