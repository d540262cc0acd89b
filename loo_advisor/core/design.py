"""A validation design: the facts about the data, and the plan for it. Rules read nothing else."""

from typing import Literal

from loo_advisor.core.audit import Audit
from loo_advisor.core.code import CodeFacts
from loo_advisor.core.goal import AxisName, Goal
from loo_advisor.core.options import Options
from loo_advisor.core.profile import Profile
from loo_advisor.core.record import Aggregate, Location, Record, Task
from loo_advisor.core.scheme_spec import INNER_FOLDS, SchemeSpec, with_reach


class MetricUse(Record):
    name: str
    """A name that `find_metric` knows; any other is reported as not checked."""
    aggregate: Aggregate = "per-fold"
    labels_given: bool = False
    implicit: bool = False
    """Nobody chose it: it is the estimator's own `score`."""
    location: Location | None = None


class InnerLoop(Record):
    """A search, or an estimator's own cross-validation, that runs inside each training fold."""

    owner: str
    """Its class name, such as GridSearchCV or RidgeCV."""
    scheme: str | None = None
    """A key of `SCHEMES`; None or `custom` where it is not known."""
    splits: int | None = None
    gets_groups: bool = False
    """The groups reach its splitter. Without them a group splitter raises."""
    metric: MetricUse | None = None
    location: Location | None = None


class ModelFacts(Record):
    name: str
    recipe: str | None = None
    """The built-in recipe that it is, or resembles in cost."""
    task: Task | None = None
    deterministic: bool | None = None
    """Refitting it on the same rows gives the same model."""
    unstable: bool = False
    """One row more or less can change its predictions a lot, as with trees."""
    strict_encoder: bool = False
    """It holds an encoder that raises on a level which the training rows lack."""
    encoded: tuple[str, ...] | None = None
    """The columns that reach such an encoder, if a column transformer names them all."""
    shortcut: bool = False
    """An exact shortcut should be able to replace its leave-one-out refits."""


class Plan(Record):
    scheme: str | None = "loo"
    """A key of `SCHEMES`, or None where a script's splitter could not be worked out."""
    k: int | None = None
    """The number of folds or origins; for leave-p-out, p; for a holdout, how many are drawn."""
    stated: bool = True
    """False when `run` was given no plan, so there is nobody to warn about its metric or cost."""
    repeats: int = 1
    reshuffled: bool = True
    """Each repeat seeds the splitter anew. That changes nothing for a scheme that does not shuffle."""
    assigned: bool = False
    """The user gave each row its side: by a column, index pairs or a test file."""
    metrics: tuple[MetricUse, ...] = ()
    models: tuple[ModelFacts, ...] = ()
    candidates: int | None = 1
    """How many recipes are compared; None for "several"."""
    selection: Literal["reported", "nested", "holdout", "tuning-only"] = "reported"
    """With several candidates: whether the scores that choose among them are also reported as performance."""
    inner_folds: int = INNER_FOLDS
    """The size of the loop that nests the choice among candidates."""
    inner: InnerLoop | None = None
    groups_passed: bool = False
    """Code hands `groups=` to the splitter."""
    fit_seconds: float | None = None
    """The cost of one fit, told or timed."""
    obstacles: tuple[str, ...] = ()
    """Why scikit-learn would raise on these live objects, as sentences."""


class FoldFacts(Record):
    """What a plan's folds do to the rows: measured on real splits, or worked out from a profile. None is unknown."""

    splits: int | None = None
    """Over all repeats."""
    smallest_test: int | None = None
    largest_test: int | None = None
    smallest_train: int | None = None
    split_groupings: tuple[str, ...] | None = None
    """The groupings (by `column`) with an entity on both sides of some fold."""
    lead: int | None = None
    """The least that a fold's first test time exceeds its last training time by; 0 or less trains on the future."""
    lead_seconds: float | None = None
    test_lacks_variety: float | None = None
    """The chance that some test fold lacks a class or has a constant target: 0 or 1 unless it rests on a shuffle."""
    train_lacks_class: bool | None = None
    single_group_tests: bool = False
    """Some test fold holds just one entity."""
    rows_on_both_sides: int = 0
    kept_apart: tuple[AxisName, ...] | None = None
    """Which of space, block and pair the folds respect."""


class Influence(Record):
    """A row or group that stood out in a finished run."""

    subject: str
    """Such as "row 4" or "subject 308"."""
    row: int | None = None
    """Its position in the table, if it is a row."""
    loss_share: float
    units: int
    outside_range: tuple[str, ...] = ()
    """Inputs on which it lies outside the rows that its model was trained on."""


class Design(Record):
    location: Location
    """The input or, for a script or a config file, the line that sets out the plan."""
    options: Options
    plan: Plan
    data: Profile | None = None
    goal: Goal | None = None
    """Set once it is settled; until then `advice.goal.goal_of` works it out."""
    folds: FoldFacts | None = None
    """Set where real splits were inspected; otherwise `advice.folds` works them out."""
    audit: Audit | None = None
    """Set where the user assigned the rows."""
    seconds: float | None = None
    """Set by `run`, which prices the plan with the engine that it will use; otherwise plain refits are assumed."""
    code: CodeFacts | None = None
    influence: tuple[Influence, ...] | None = None
    """Set after a run."""
    carrying_inputs: tuple[str, ...] | None = None
    """Set after a run whose score is near perfect: the inputs that the model depends on, if they can be told."""

    @property
    def required_data(self) -> Profile:
        """`data`, where there must be some: after a run, or in a rule that needs it."""
        if self.data is None:
            raise LookupError(f"no data was seen for {self.location}")
        return self.data

    @property
    def spec(self) -> SchemeSpec:
        """The plan's scheme with all its arguments."""
        plan, options, time = self.plan, self.options, self.data.time if self.data else None
        spec = SchemeSpec(plan.scheme or "custom", plan.k, plan.repeats, seed=options.seed)
        gap = time.label_overlap if time and "gap" not in options.model_fields_set else options.gap
        return with_reach(spec, options.horizon, gap, time)

    def with_spec(self, spec: SchemeSpec) -> "Design":
        """The design with these folds as its plan."""
        plan = self.plan.replace(scheme=spec.name, k=spec.k, repeats=spec.repeats, reshuffled=True, assigned=False)
        return self.replace(plan=plan, folds=None, audit=None, seconds=None)
