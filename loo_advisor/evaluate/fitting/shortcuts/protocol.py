"""What a family of shortcuts gives, and what callers get back."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from loo_advisor.evaluate.arrays import Floats, Mask, Rows
from loo_advisor.evaluate.targets import Outputs

COLLINEAR = "the inputs are too close to collinear"
FEW_FOLDS = "refitting so few folds is quicker"


@dataclass(frozen=True)
class Answer:
    outputs: Outputs
    """By method, over all rows. Entries of untested rows and of unsettled folds are unspecified."""
    unsettled: Rows
    """The folds that failed a numerical guard, for the caller to refit."""
    reason: str | None = None
    """Why there are no outputs at all. A phrase for users, such as "there is no shortcut for SVC"."""


class Unsuitable(Exception):
    """Raised anywhere in this package to step aside. Its message is the reason."""


@dataclass(frozen=True)
class Understood:
    """The parameters of a class that a shortcut accounts for. Any other parameter or value means refits."""

    any_value: str = ""
    """Names, separated by spaces."""
    only: Mapping[str, tuple[object, ...]] = field(default_factory=dict)

    def where(self, **only: tuple[object, ...]) -> "Understood":
        """The same, but with these values for some parameters."""
        return Understood(self.any_value, {**self.only, **only})


@dataclass
class Solution:
    values: Floats
    """For each row: its prediction, or a score for each class."""
    trusted: Mask
    """For each fold: it passed the family's guards."""
    are_probabilities: bool = False
    """Otherwise class scores are log-probabilities, up to a constant for each row."""
    stopping_error: float = 0.0
    """How far from these scores the real solver may stop. A label that is closer than this needs a refit."""

    def record(self, folds: Rows, rows: Rows, values: Floats, trusted: Mask) -> None:
        self.values[rows] = values
        self.trusted[folds] = trusted
