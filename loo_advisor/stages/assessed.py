"""What the last stage hands on, whether the predictions were made here or elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version

from loo_advisor.core.comparison import Compared
from loo_advisor.core.outcome import Outcome
from loo_advisor.evaluate.folds.base import Folds
from loo_advisor.evaluate.held_out import HeldOut
from loo_advisor.inputs.table import TableInput

_LIBRARIES = ("loo-advisor", "scikit-learn", "numpy", "pandas")


@dataclass(frozen=True)
class Assessed:
    """An outcome, with the rows and predictions that its figures and files are made from."""

    outcome: Outcome
    table: TableInput
    folds: Sequence[Folds]
    repeats: Sequence[HeldOut]
    leaking_folds: Folds | None
    """Those behind `Score.planned`."""


@dataclass(frozen=True)
class FinishedComparison:
    compared: Compared
    models: Sequence[Assessed]


def library_versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}
