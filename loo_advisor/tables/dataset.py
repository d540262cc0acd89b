"""A table with its roles settled: the profile for the rules, and the arrays for the runner."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loo_advisor.core.profile import Grouping, Profile
from loo_advisor.tables.codes import Codes, Floats
from loo_advisor.tables.space import correlation_range
from loo_advisor.tables.spelling import join_spellings
from loo_advisor.tables.table import TEXT
from loo_advisor.tables.target import TargetColumn
from loo_advisor.tables.timeline import Calendar


@dataclass(frozen=True)
class Dataset:
    """Everything here covers only the rows that have a target, in the order given."""

    profile: Profile
    rows: NDArray[np.intp]
    """The position of each row in the table as it was given."""
    file_rows: NDArray[np.intp]
    """The number that pandas gives each row when it reads the user's file."""
    frame: pd.DataFrame
    """Every column, typed; `profile.features` names the inputs."""
    target: TargetColumn | None
    groupings: dict[str, Codes]
    """By `Grouping.column`, for every grouping in the profile: `groups`, `linked` and `duplicates.sets`."""
    time: Codes | None
    """The rank of each row's time point, if the profile has a time axis. Undated rows have rank `points`."""
    calendar: Calendar | None
    fold_column: Codes | None
    """With `--cv column:COL`, each row's fold; as in PredefinedSplit, -1 is never tested."""
    validation: NDArray[np.bool_] | None = None
    """Where the fold column holds roles, the validation rows. Their fold is -1, like that of the training rows."""
    pair: tuple[Codes, Codes] | None = None
    """The members of `profile.pair`, in one set of codes where they share their IDs."""
    positions: Floats | None = None
    """For `profile.space`, one row (east, north) for each row of the table; NaN where it has no position."""
    weights: Floats | None = None
    by: tuple[Codes, tuple[str, ...]] | None = None
    """With `--by`, each row's code and each code's name."""
    row_ids: tuple[str, ...] = ()
    """The columns that name each row."""
    notices: tuple[str, ...] = ()
    """The table's own, then those about its roles."""

    @property
    def y(self) -> NDArray[Any] | None:
        """Floats for regression; the labels themselves for classification."""
        return self.target.y if self.target else None

    @cached_property
    def spatial_range(self) -> float:
        """The distance, in the units of `positions`, beyond which rows' residuals are no longer alike."""
        if self.positions is None or self.profile.space is None or self.target is None:
            return 0.0
        inputs = self.frame[[name for name in self.profile.features if name not in self.profile.space.columns]]
        return correlation_range(self.positions, inputs, self.target)

    @property
    def recipe_inputs(self) -> pd.DataFrame:
        """The inputs as a built-in model takes them: numbered entities are text, which makes them categories."""
        inputs = self.frame[list(self.profile.features)]
        numbered = [name for name in self.profile.entity_inputs if inputs[name].dtype.kind != "O"]
        return inputs.assign(**{name: _as_text(inputs[name]) for name in numbered}) if numbered else inputs

    def labels(self, grouping: Grouping) -> "pd.Series[Any]":
        """Each row's entity as the table writes it, for one of `profile.groups`."""
        first, *others = (self.frame[name] for name in grouping.columns)
        if grouping.first_rows_only:
            return first.ffill()
        if grouping.pattern:
            return _as_text(first).str.extract(grouping.pattern)[0]
        if others:
            keys = _as_text(first).str.cat(pd.concat(map(_as_text, others), axis=1), sep="+", na_rep="")
            return keys.where(self.frame[list(grouping.columns)].notna().any(axis=1))
        return join_spellings(first).column


def _as_text(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Whole numbers that became floats because of a gap lose their ".0"."""
    text = column.astype(TEXT)
    return text.str.removesuffix(".0") if column.dtype.kind == "f" else text
