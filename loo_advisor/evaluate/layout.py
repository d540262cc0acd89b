"""The rows that an evaluation works on."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from loo_advisor.core.record import Task
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.evaluate.arrays import Floats, Mask, Rows, recoded
from loo_advisor.evaluate.targets import Target, target_of

T = TypeVar("T")


def required(value: T | None) -> T:
    """A part of a layout that its scheme needs. Plans are checked against the profile before folds are drawn."""
    if value is None:
        raise LookupError("the rows lack what this scheme splits them by")
    return value


@dataclass(frozen=True)
class Layout:
    """All that splitting and scoring need to know about the rows."""

    y: NDArray[Any]
    """The target's value or, for classes, its index in `classes`."""
    classes: NDArray[Any] | None = None
    unit: Rows | None = None
    """What group schemes hold out."""
    time: Rows | None = None
    dated: Mask | None = None
    """Set if some rows have no time. They rank after all others, and splits by time leave them out."""
    identified: Mask | None = None
    """Set if some rows have no ID. Each of those is a unit of its own, but no entity."""
    entity: Rows | None = None
    """Whose row it is. `unit` may join entities, or be sets of copies."""
    series: Rows | None = None
    """Which series it continues: its entity's, unless that has several, as a store has one for each product."""
    validation: Mask | None = None
    """The rows that the user set aside for choosing among candidates."""
    weights: Floats | None = None
    """Each row's weight in the fit and in the score."""
    instant: Floats | None = None
    """Each row's time in seconds, where the axis has units."""
    season: Rows | None = None
    """Each row's place in the season, such as its weekday, where the axis has one."""
    positions: Floats | None = None
    """East and north, a row for each row."""
    pair: Rows | None = None
    """The two members of each row, in one set of codes."""
    pair_identified: Mask | None = None
    """Whether both have an ID. A member with none has a code of its own."""
    ordered: bool = False
    """Whether stretches of rows, by time or else by position, may have to be unseen."""

    def __len__(self) -> int:
        return len(self.y)

    @property
    def target(self) -> Target:
        return target_of(self.y, self.classes)

    @property
    def task(self) -> Task:
        return self.target.task

    @property
    def labels(self) -> NDArray[Any]:
        """The target as a model is given it."""
        return self.target.labels

    @property
    def class_codes(self) -> Rows:
        return self.target.class_codes

    @property
    def series_codes(self) -> Rows:
        """Each row's series. Without any, all rows are one."""
        return np.zeros(len(self), dtype=np.intp) if self.series is None else self.series

    @property
    def row_weights(self) -> Floats:
        """Each row's weight, which is 1 if none were given."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def placed(self) -> Rows:
        """The rows that have a position."""
        return np.flatnonzero(~np.isnan(required(self.positions)).any(axis=1))

    @property
    def points(self) -> int:
        """How many distinct time points there are."""
        if self.time is None:
            return 0
        time = self.time if self.dated is None else self.time[self.dated]
        return int(time.max(initial=-1)) + 1

    @property
    def groups(self) -> Rows:
        return required(self.unit)

    @property
    def ranks(self) -> Rows:
        return required(self.time)

    @property
    def instants(self) -> Floats:
        """Each time point in seconds."""
        seconds = np.empty(self.points + 1)
        seconds[self.ranks] = required(self.instant)
        return seconds[:-1]

    @property
    def order(self) -> Rows:
        return np.arange(len(self)) if self.time is None else self.time

    def order_and_gap(self, spec: SchemeSpec) -> tuple[Floats, float]:
        """Each row's place in the order, and the gap on the same scale."""
        if spec.gap_seconds:
            return required(self.instant), spec.gap_seconds
        return self.order.astype(float), spec.gap

    def subset(self, rows: Rows) -> "Layout":
        arrays = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "classes"}
        taken: dict[str, Any] = {name: each[rows] for name, each in arrays.items() if isinstance(each, np.ndarray)}
        taken.update({name: recoded(taken[name]) for name in ("unit", "time", "entity", "series") if name in taken})
        return replace(self, **taken)


@dataclass(frozen=True)
class RowNames:
    """How the user knows each row."""

    position: Rows
    """In the table as given."""
    group: Callable[[int], str]
    time: Callable[[int], str]
