"""A table with its roles settled: the profile for the rules, and the arrays for the runner."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loo_advisor.core.profile import Profile
from loo_advisor.tables.codes import Codes


@dataclass(frozen=True)
class Dataset:
    """Everything here covers only the rows that have a target, in the order given."""

    profile: Profile
    rows: NDArray[np.intp]
    """The position of each row in the table as it was given."""
    frame: pd.DataFrame
    """Every column, typed; `profile.features` names the inputs."""
    y: NDArray[Any] | None
    """Floats for regression; the labels themselves for classification."""
    groupings: dict[str, Codes]
    """By `Grouping.column`, for every grouping in the profile: `groups`, `linked` and `duplicates.sets`."""
    time: Codes | None
    """The rank of each row's time point, if the profile has a time axis. Undated rows have rank `points`."""
    fold_column: Codes | None
    """With `--cv column:COL`, each row's fold; as in PredefinedSplit, -1 is never tested."""
    notices: tuple[str, ...] = ()
    """The table's own, then those about its roles."""
