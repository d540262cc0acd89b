"""What a run concludes."""

from typing import Any, Literal

from loo_advisor.core.record import Record
from loo_advisor.core.report import JSON_SCHEMA_VERSION, Verdict


class Score(Record):
    metric: str
    is_loss: bool
    value: float
    interval: tuple[float, float] | None = None
    """Approximate 95%, usually conservative."""
    no_interval: str | None = None
    """Why there is none."""
    aggregation: str
    training: float | None = None
    baseline: float | None = None
    """Predicting the training mean, or the class prior."""
    last_value: float | None = None
    """Predicting each entity's last training value."""
    planned: float | None = None
    """The score of the plan that leaks."""
    new_groups: float | None = None
    future: float | None = None
    """With `new_groups`: on a panel, the score for the use that was not the goal."""


class SchemeRun(Record):
    scheme: str
    title: str
    repeats: int
    splits: int
    fits: int


class Selection(Record):
    wins: dict[str, int]
    """How many outer folds each candidate won."""
    final: str


class PartScore(Record):
    """The mean loss of one group, or of one origin's test block."""

    name: str
    rows: int
    value: float


class WorstRow(Record):
    row: int
    actual: float | str
    predicted: float | str
    loss: float


class Breakdown(Record):
    """Where the error comes from, in terms of one row-wise `metric`."""

    metric: str
    by_group: tuple[PartScore, ...] = ()
    """The worst first."""
    by_origin: tuple[PartScore, ...] = ()
    worst_rows: tuple[WorstRow, ...] = ()


class Outcome(Record):
    report: Verdict
    model: str
    candidates: int
    """How many the run itself chose among; a search of the user's counts as one."""
    scheme: SchemeRun
    chosen: Literal["recommended", "as planned", "instead of the plan", "forced"]
    """`forced` only where the plan is unsound."""
    planned_scheme: str | None = None
    """The title of the scheme behind `Score.planned`."""
    engine: Literal["shortcut", "refit"]
    why_refit: str | None = None
    scores: tuple[Score, ...]
    positive: str | None = None
    selection: Selection | None = None
    breakdown: Breakdown
    warnings: tuple[str, ...] = ()
    estimated_seconds: float
    seconds: float
    seed: int
    versions: dict[str, str]
    command: str
    """Repeats the run."""

    def to_dict(self) -> dict[str, Any]:
        rest = self.model_dump(mode="json", exclude={"report"})
        return {"schema": JSON_SCHEMA_VERSION, "report": self.report.to_dict(), **rest}
