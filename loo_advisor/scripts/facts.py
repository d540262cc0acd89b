"""What the interpreter finds in a script: its loops, splits, models, fits and evaluations."""

from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from loo_advisor.core.code import Obstacle
from loo_advisor.core.record import Aggregate, Task
from loo_advisor.scripts.data import Data, Marks, TableView, Value
from loo_advisor.scripts.rows import Part, Rows

MOST_STEPS = 64
"""How many estimators inside one model are looked at. It keeps time linear on a generated script."""


class Place(NamedTuple):
    cell: int | None
    line: int
    module: Path | None = None
    """The file, if it is not the one being checked."""
    caller: "Place | None" = None
    """Where the file being checked led into that one."""

    def order(self) -> tuple[int, int, str]:
        return self.cell or 0, self.line, str(self.module)


@dataclass(eq=False)
class Loop:
    """A loop whose body is followed once, for a typical pass."""

    passes: int | None = None
    """Of a counted loop."""
    values: int | None = None
    """How many numbers it goes through, counted or not."""
    lists_files: bool = False
    only_repeats: bool = False
    """It runs a set number of times, and its body does not read its counter."""
    takes_batches: bool = False
    """Its slices are of rows that stay as they are, not pieces of a recording."""
    makes_rows: bool = False
    """Each pass makes one item of a dataset, so windows that do not move with it lie within a row."""
    has_indices: bool = False
    """It goes through those of one side of a split."""
    has_recordings: bool = False
    """Each pass cuts another recording into pieces."""
    splits: set["ScriptSplit"] = field(default_factory=set)
    """The splits whose folds it runs through."""
    watched_fit: "ScriptFit | None" = None
    """The fit whose epochs it runs through and compares. Leaving it early is then early stopping."""
    in_step: set["Loop"] = field(default_factory=set)
    """The loops that `zip` runs beside it, not round it."""
    rows: Rows | None = None
    """The rows that it goes through, one in each pass."""
    subject: tuple[str, object] | None = None
    """If it goes through subjects: the name of its variable, and which array that holds values of."""


@dataclass(eq=False)
class ScriptSplit:
    scheme: str | None
    place: Place
    k: int | None = None
    real: bool = True
    """Any loop variable may be used to hold rows out. Its split is real once the other rows are selected."""
    declared: bool = True
    """It comes from a splitter, not from a loop variable."""
    order: int = field(default_factory=count().__next__)
    """Of two nested splits, the inner one is made later."""
    one_row: bool = False
    """Each fold tests a single row, even if the scheme is a forward one."""
    fold_rows: int | None = None
    """How many rows a fold tests, where the splitter's arguments say so."""
    test_share: float | None = None
    """Of a holdout, likewise."""
    bound: Data | None = None
    """Where a hand-written loop ends its first block of training rows."""
    count: Data | None = None
    """Its number of folds, where that is the length of some array."""
    in_order: bool = False
    """A holdout of the last rows, not of random ones."""
    implicit: bool = False
    """No splitter made it: a model is fitted on some rows, and predicts for a file, slice or mask."""
    shuffles: bool = False
    strata: object = None
    """The variable that is given to the splitter as `y`."""
    is_unseeded: bool = False
    is_stratified: bool = False
    """Of `train_test_split`, which then draws other rows from the same seed."""
    gap: int | None = 0
    obstacle: Obstacle | None = None
    training: tuple[Data, ...] = ()
    """The training sides of the arrays that `train_test_split` was given."""
    script: Path | None = None
    """The one that called `train_test_split`, if only through a helper."""
    seed: int | None = None
    repeats: int = 1
    reshuffled: bool = False
    groups: Data | None = None
    groups_passed: bool = False
    marks: Marks = frozenset()
    is_fitted: bool = False
    """A model has been fitted on its training side."""
    indexed: set[object] = field(default_factory=set)
    """The sources of the data that its indices select from."""

    @property
    def train(self) -> Part:
        return Part(self, "train")

    @property
    def test(self) -> Part:
        return Part(self, "test")

    @property
    def has_folds(self) -> bool:
        """Whether it is a splitter's, and tests each row in turn."""
        return self.declared and not self.is_holdout

    @property
    def is_holdout(self) -> bool:
        return self.implicit or (self.scheme in ("holdout", "group-holdout") and self.k == 1)

    @property
    def presumed_fit(self) -> "ScriptFit":
        """The fit on its training side, where none was seen."""
        inputs, *others = self.training
        return ScriptFit(inputs, others[0] if others else None, self.place, ())

    def holds_out_groups(self, groups: Data | None = None) -> None:
        """What it splits turns out to be entities, not rows. What is done after the fit says nothing of that."""
        if self.is_fitted:
            return
        if scheme := _BY_GROUP.get(self.scheme):
            self.scheme, self.groups, self.groups_passed = scheme, groups, False
        self.one_row = False


_BY_GROUP: dict[str | None, str] = {
    "loo": "logo",
    "kfold": "group-kfold",
    "stratified-kfold": "stratified-group-kfold",
    "holdout": "group-holdout",
    "leave-p-out": "leave-p-groups-out",
}


@dataclass(eq=False)
class ScriptFit:
    inputs: Data
    target: Data | None
    place: Place
    loops: tuple[Loop, ...]
    stops_on: tuple[Data, ...] = ()
    continues: bool = False
    """It starts from what the last fit learned."""
    monitored: Data | None = None
    """The rows that it scores after each epoch."""
    on_the_rest: "ScriptFit | None" = None
    """The same fit without those rows, where it set them aside itself."""
    history: Value | None = None
    checkpoint_on: tuple[Data, ...] = ()
    """The rows that pick the epoch which is saved. They matter once that is loaded again."""
    gets_groups: bool = False
    weights: Marks = frozenset()
    predicted: set[Rows] = field(default_factory=set)
    """The rows that the fitted model has been asked about."""
    has_untraced_score: bool = False

    def __post_init__(self) -> None:
        for split, side in self.inputs.parts:
            if isinstance(split, ScriptSplit) and side == "train":
                split.is_fitted = True


@dataclass(eq=False)
class ScriptModel(Value):
    """An estimator, a transformer or a pipeline. Its name is empty where its class is not known."""

    name: str = ""
    settings: dict[str, Value] = field(default_factory=dict)
    steps: tuple["ScriptModel", ...] = ()
    """What it wraps, with the one that predicts last."""
    born: tuple[Loop, ...] = ()
    step_names: tuple[str, ...] = ()
    step_columns: tuple[tuple["ScriptModel", tuple[str, ...]], ...] = ()
    """Of a column transformer: the steps whose columns are typed in, with those."""
    task: Task | None = None
    fit: ScriptFit | None = None
    search: "ScriptEvaluation | None" = None
    """Its own cross-validation, once it has been fitted."""
    best: "ScriptModel | None" = None
    """A fitted search's `best_estimator_`."""
    scored_in: "ScriptEvaluation | None" = None
    """Set on the stand-in that is handed to the script's own scorer."""


def family(model: ScriptModel) -> list[ScriptModel]:
    """The model and all that it wraps."""
    members = [model]
    for member in members:
        members += member.steps[: MOST_STEPS - len(members)]
    return members


class Use(NamedTuple):
    """A metric, as an evaluation applies it."""

    name: str
    aggregate: Aggregate
    place: Place
    labels_given: bool = False
    implicit: bool = False


@dataclass(eq=False)
class ScriptEvaluation:
    """One model, tested on one split's held-out rows."""

    split: ScriptSplit
    model: ScriptModel
    fit: ScriptFit | None
    tested: Rows
    place: Place
    by_hand: bool = False
    order: int = field(default_factory=count().__next__)
    offset: int | None = None
    """Of its first test row, from the loop variable."""
    loops: tuple[Loop, ...] = ()
    """Those that its predictions are made in."""
    test_table: TableView | None = None
    test_marks: Marks = frozenset()
    on_training_rows: bool = False
    is_training_loss: bool = False
    inner: "ScriptEvaluation | None" = None
    """The search that its model runs inside each training fold."""
    takes_shortcuts: bool = False
    is_inner: bool = False
    is_bare: bool = False
    """Only the split was seen, and no prediction."""
    is_presumed: bool = False
    """It is bare, but its test rows are scored or handed to something that trains."""
    is_lost: bool = False
    """Only a score was seen. It counts if it chooses something on test rows."""
    is_search: bool = False
    is_curve: bool = False
    """A learning or validation curve, which describes a recipe without claiming a score for it."""
    uses: dict[Use, None] = field(default_factory=dict)
    """An ordered set."""
    score_names: tuple[str, ...] = ()
    """What a search calls its scores in `cv_results_`."""
    scored: bool = False
    chooses: bool = False
    candidates: int | None = None
    """How many it chooses among, if that is known."""
    sweeps: bool = False
    """It also chooses among a loop's passes or among thresholds, which are not counted."""
    picks_threshold: bool = False
    lists_thresholds: bool = False
    """Its score at each threshold is shown, other than in a plot."""
    is_rescored: bool = False
    """Its predictions are scored again with what they chose."""
    picks_split: bool = False
    """It takes the best of several holdouts or seeds."""
    summaries: set[str] = field(default_factory=set)
    """What is taken of its scores, such as "mean" or "max"."""
    picks_epoch: bool = False
    steers_training: bool = False
    """It picks an epoch while they still run, not afterwards from their list of scores."""
    chooses_by_fold: bool = False
    """Each fold's test rows pick that fold's candidate."""
    confirmed: bool = False
    """What it chose was then scored on other rows."""
    shown: bool = False
    is_listed: bool = False
    """Its score is shown whether or not it wins."""
    best_shown_at: Place | None = None
    winner_shown_at: Place | None = None
    """Where what it chose is named or saved."""
    spread_at: Place | None = None
    t_test_at: Place | None = None
    unpaired_at: Place | None = None
    permutes_within_groups: bool = False

    @property
    def epochs(self) -> list[Loop]:
        """The loops in which one model is trained further and then scored."""
        shared = [loop for loop in self.loops if self.fit and self.fit.continues and loop in self.fit.loops]
        return [loop for loop in shared if loop not in self.model.born and not any(each.real for each in loop.splits)]

    @property
    def all_tested(self) -> Rows:
        """The rows that its folds test between them. In a loop over a splitter's folds, `tested` is one fold's."""
        if not self.split.has_folds:
            return self.tested
        return self.tested._replace(parts=self.tested.parts - {self.split.test})

    @property
    def is_random_holdout_by_hand(self) -> bool:
        return self.split.implicit and self.split.shuffles and not self.on_training_rows

    @property
    def reconstructs(self) -> bool:
        """An autoencoder's error describes its rows, and claims no prediction."""
        inputs, target = self.inputs, self.target
        if not (inputs and target) or (inputs.variable, inputs.table) != (target.variable, target.table):
            return False
        return all(isinstance(of, Data) for of, _ in inputs.parts ^ target.parts)  # unlike `batch[0]` and `batch[1]`

    @property
    def inputs(self) -> Data | None:
        return self.fit.inputs if self.fit else None

    @property
    def target(self) -> Data | None:
        return self.fit.target if self.fit else None
