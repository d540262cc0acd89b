"""What a run concludes."""

from typing import Any, Literal

from pydantic import Field

from loo_advisor.core.design import Design
from loo_advisor.core.goal import Goal
from loo_advisor.core.record import Record
from loo_advisor.core.report import JSON_SCHEMA_VERSION, Finding, Verdict
from loo_advisor.core.scores import Breakdown, PermutationTest, Score, Subgroup

Chosen = Literal["recommended", "as planned", "instead of the plan", "forced"]
PlanFault = Literal["leaks", "is over budget", "cannot give this score"]
"""Completes "Your plan ..."."""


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
    unnested: dict[str, float] = Field(default_factory=dict)
    """Each candidate's score on the first metric, from the folds that chose the final one. The best one flatters."""


class OtherUse(Record):
    """A use of the model that was not the goal, but that the table makes a question of."""

    field: str
    """Of `Score`, which holds the figures."""
    heading: str
    """Such as "new patient"."""
    setting: str
    """Such as "on a new patient"."""
    scheme: str
    options: str
    """Those that make it the goal."""
    held_out: tuple[str, ...] = ()
    """The columns whose values are new in this use, if it is about an entity."""


class Outcome(Record):
    report: Verdict
    """On the user's plan or, with none, on leave-one-out."""
    design: Design
    """What ran, with its goal."""
    model: str
    settings: dict[str, str] = Field(default_factory=dict)
    """Of the final model."""
    candidates: int
    """How many the run itself chose among; a search of the user's counts as one."""
    scheme: SchemeRun
    inner_scheme: str
    """What compares candidates within a training fold, if there are any."""
    chosen: Chosen
    """`forced` only where the plan is unsound."""
    plan_fault: PlanFault | None = None
    """Why the plan was replaced or had to be forced. Splits that the user assigned may leak and run as planned."""
    settled: tuple[Finding, ...] = ()
    """The report's findings that do not apply to what ran."""
    left_out: tuple[Finding, ...] = ()
    """Those among them that were settled by leaving inputs out."""
    other_uses: tuple[OtherUse, ...] = ()
    suspects: tuple[str, ...] = ()
    """The inputs that `Score.without_suspects` leaves out."""
    planned_scheme: str | None = None
    """The title of the scheme behind `Score.planned`."""
    engine: Literal["shortcut", "refit", "elsewhere"]
    """`elsewhere` for predictions that were only scored here."""
    why_refit: str | None = None
    scores: tuple[Score, ...]
    by: tuple[Subgroup, ...] = ()
    """For each value of the `--by` column."""
    positive: str | None = None
    selection: Selection | None = None
    permutation: PermutationTest | None = None
    breakdown: Breakdown
    warnings: tuple[str, ...] = ()
    estimated_seconds: float
    seconds: float
    seed: int
    versions: dict[str, str]
    command: str
    """Repeats the run."""

    @property
    def goal(self) -> Goal:
        return self.design.goal or Goal()

    @property
    def scored_with_leak(self) -> bool:
        return self.plan_fault == "leaks" and self.chosen != "instead of the plan"

    @property
    def ran_the_plan(self) -> bool:
        return self.chosen in ("as planned", "forced")

    @property
    def threshold(self) -> float | None:
        """The stated probability from which the positive class was predicted."""
        return next((score.threshold for score in self.scores if score.threshold is not None), None)

    def to_dict(self) -> dict[str, Any]:
        rest = self.model_dump(mode="json", exclude={"report", "design", "settled", "left_out"})
        rest["settled"] = list(dict.fromkeys(finding.code for finding in self.settled))
        return {"schema": JSON_SCHEMA_VERSION, "report": self.report.to_dict(), **rest}
