"""What an evaluation can take as independent."""

from dataclasses import dataclass

import numpy as np

from loo_advisor.core.scores import UnitKind
from loo_advisor.evaluate.arrays import Rows, recoded
from loo_advisor.evaluate.layout import required


@dataclass(frozen=True)
class Units:
    """All codes are whole numbers from 0, one for each row of the layout."""

    kind: UnitKind = "row"
    factors: tuple[Rows, ...] = ()
    """Rows that share a code of any of these depend on each other."""
    time: Rows | None = None
    """Set if near rows in this order depend on each other."""
    shared_levels: bool = False
    """A code means the same in every factor."""

    @classmethod
    def rows(cls) -> "Units":
        return cls()

    @classmethod
    def groups(cls, codes: Rows) -> "Units":
        return cls("group", (codes,))

    @classmethod
    def series(cls, time: Rows, groups: Rows | None = None) -> "Units":
        """A backtest. Give `groups` only if they will be new too."""
        return cls("time point", (), time) if groups is None else cls("group", (groups,), time)

    @classmethod
    def regions(cls, codes: Rows) -> "Units":
        return cls("region", (codes,))

    @classmethod
    def blocks(cls, codes: Rows) -> "Units":
        """Stretches of consecutive rows or times."""
        return cls("block", (codes,))

    @classmethod
    def crossed(cls, first: Rows, second: Rows) -> "Units":
        return cls("level", (first, second))

    @classmethod
    def pairs(cls, first: Rows, second: Rows) -> "Units":
        """Two columns that share their IDs."""
        return cls("level", (first, second), shared_levels=True)

    @property
    def are_exchangeable(self) -> bool:
        """Unlike time points, regions, blocks and crossed levels, which are not quite independent."""
        return self.kind in ("row", "group")

    def time_points(self, rows: Rows) -> Rows:
        """Of these rows of a backtest, counted from 0."""
        return recoded(required(self.time)[rows])

    def memberships(self, rows: Rows) -> list[Rows]:
        """For each way in which these rows cluster, an array with a line for each unit that a row belongs to."""
        if not self.factors:
            return [np.arange(len(rows))[None]] if self.time is None else []
        codes = np.array([each[rows] for each in self.factors])
        return [codes] if self.shared_levels else list(codes[:, None])
