"""What an evaluation's model knew about its held-out rows."""

from collections.abc import Iterator
from typing import NamedTuple

from loo_advisor.concepts import names
from loo_advisor.concepts.schemes import SCHEMES
from loo_advisor.core.code import ExposureKind
from loo_advisor.scripts.data import Data, Marks
from loo_advisor.scripts.facts import Place, ScriptEvaluation, ScriptFit, ScriptSplit, family
from loo_advisor.scripts.marks import Choice, Derived, Learned, ScoreStage, Varies
from loo_advisor.scripts.operations.evaluations import cuts_across
from loo_advisor.scripts.operations.masks import as_cut
from loo_advisor.scripts.rows import Rows, Stacked, Unfollowed
from loo_advisor.scripts.values import all_marks, only

_USES_LABELS = ("selection", "target-encoding", "supervised-features")
_CLASSES = names.CATEGORY | {"target", "outcome", "y"}
_DROPS_ROWS = ("listed-rows", "test-rows", "trimming", "undersampling")


class SeenInFit(NamedTuple):
    how: ExposureKind
    place: Place


def input_marks(fit: ScriptFit) -> Marks:
    target = fit.target and fit.target.column
    return all_marks(fit.inputs.but(columns={name: own for name, own in fit.inputs.columns.items() if name != target}))


def early_steps(evaluation: ScriptEvaluation) -> list[Learned]:
    """The preprocessing of its data that learned from its test rows."""
    fit = evaluation.fit
    if not fit or evaluation.on_training_rows:
        return []
    marks = input_marks(fit)
    steps = [step for step in only(Learned, marks) if step.kind != "test-rows"]
    steps += [step for step in only(Learned, all_marks(fit.target) - marks) if step.kind == "listed-rows"]
    for step in only(Learned, evaluation.test_marks - marks):
        if step.kind in _USES_LABELS:
            steps.append(step)
        elif step.kind == "oversampling" and step.name.isidentifier() and not step.rows.include(fit.inputs.rows):
            steps.append(step._replace(kind="undersampling"))  # no copy reaches training, but the balance is false
        elif step.kind in _DROPS_ROWS and not step.rows.include(fit.inputs.rows):
            steps.append(step if step.kind == "undersampling" else step._replace(kind="test-rows"))
    leaking = [step for step in steps if _saw_test_rows(step, evaluation, fit)]
    if not any(step.kind == "oversampling" for step in leaking):
        leaking += _repeated_labels(evaluation, fit)
    return sorted(leaking, key=lambda step: (step.place.order(), step.name, step.kind))


def _repeated_labels(evaluation: ScriptEvaluation, fit: ScriptFit) -> list[Learned]:
    """The steps that made several rows of one, as its label shows, before a split that parts them."""
    split = evaluation.split
    if split.implicit or not split.shuffles or SCHEMES[split.scheme or "custom"].by_group:
        return []
    steps = [step for step in only(Learned, all_marks(fit.target)) if step.kind == "oversampling" and step.variable]
    return [step._replace(kind="shared-labels") for step in steps if split not in {of for of, _ in step.rows.parts}]


def _saw_test_rows(step: Learned, evaluation: ScriptEvaluation, fit: ScriptFit) -> bool:
    tested, split = evaluation.tested, evaluation.split
    if split.implicit and (own := tested.sources - fit.inputs.sources):  # any rows of another file are test rows
        tested = Rows(own, tested.parts | {part for part in step.rows.parts if part.side == "some"})
    is_reached = step.rows.include(tested) or (step.kind in _USES_LABELS and _are_dealt_anew(step.rows, evaluation))
    if not is_reached or step.within in tested.parts:
        return False
    if step.variable is not None:
        # A function that returns the target along with the inputs may only have split or shuffled them.
        is_returned = step.is_guess and step in all_marks(fit.target)
        return fit.target is not None and _is_of_target(step, fit.target) and not is_returned
    return not (step.makes_exact_copies and SCHEMES[split.scheme or "custom"].by_group)


def _is_of_target(step: Learned, target: Data) -> bool:
    """The target is that column or a recoding of it or, if picked by position, a class that rows are balanced by."""
    made = [mark for mark in only(Derived, target.marks) if mark.column == target.variable]
    is_recoding = any(mark.roots == {step.variable} for mark in made)
    is_class = isinstance(step.variable, str) and names.mentions(step.variable, _CLASSES)
    is_balanced = is_class and step.kind == "undersampling" and not isinstance(target.variable, str)
    return step.variable == target.variable or is_recoding or is_balanced


def unfollowed_step(evaluation: ScriptEvaluation) -> str | None:
    """A function whose code was not seen, and which made the inputs from rows that include the test rows."""
    inputs, tested = evaluation.inputs, evaluation.tested
    steps = [part.of for part in (inputs.parts if inputs else ()) if isinstance(part.of, Unfollowed)]
    return min((step.function for step in steps if step.function and step.given <= tested.parts), default=None)


def exposures(evaluation: ScriptEvaluation, is_test_set: bool) -> Iterator[SeenInFit]:
    fit, split = evaluation.fit, evaluation.split
    if not fit or evaluation.is_bare or evaluation.on_training_rows:
        return
    for member in family(evaluation.model):
        earlier = member.steps[0].fit if member.name == "FrozenEstimator" and member.steps else None
        if earlier and earlier.target and earlier.inputs.rows.include(evaluation.tested):
            yield SeenInFit("frozen", earlier.place)
    is_acted_on = evaluation.steers_training or evaluation.winner_shown_at
    if evaluation.picks_epoch and (evaluation.best_shown_at or (is_test_set and evaluation.shown and is_acted_on)):
        yield SeenInFit("early-stopping", fit.place)
    stops_on = () if evaluation.epochs else fit.stops_on  # a score during training is only progress
    if split.implicit:
        tested, fitted = evaluation.tested, fit.inputs.rows
        is_within = fitted.sources == tested.sources and tested.include(fitted)
        if is_within or fitted.stack(tested) or cuts_across(fitted, tested):
            yield SeenInFit("fit", fit.place)
        if any(data.sources == tested.sources and tested.include(data.rows) for data in stops_on):
            yield SeenInFit("early-stopping", fit.place)
        folds = (each for loop in evaluation.loops for each in loop.splits if each.has_folds)
        if fit.continues and not evaluation.epochs and any(_outlives_folds(each, evaluation, fit) for each in folds):
            yield SeenInFit("warm-start", fit.place)
        return
    # Weights or labels that change with the fold may be how the test rows are kept out.
    masks_rows = any(split in mark.loop.splits for mark in only(Varies, fit.weights | all_marks(fit.target)))
    sees_them = fit.inputs.rows.include(evaluation.tested) and (split.test in fit.inputs.parts or not masks_rows)
    sees_some = _overshoots(fit.inputs, evaluation) or _is_split_again(fit.inputs.rows, evaluation)
    if evaluation.by_hand and (sees_them or sees_some or _is_balanced_from_all(fit.inputs, evaluation)):
        yield SeenInFit("fit", fit.place)
    # The held-out rows may be cut again, into a validation set and a test set.
    stops_on = tuple(data for data in stops_on if not as_cut(data.rows).are_apart_from(as_cut(evaluation.tested)))
    if any(
        split.test in data.parts if evaluation.by_hand else data.rows.include(evaluation.tested) for data in stops_on
    ):
        yield SeenInFit("early-stopping", fit.place)
    if fit.continues and _outlives_folds(split, evaluation, fit):
        yield SeenInFit("warm-start", fit.place)


def _is_split_again(trained: Rows, evaluation: ScriptEvaluation) -> bool:
    """Whether the test rows come from another split of the rows that these training rows came from."""
    split, tested = evaluation.split, evaluation.tested
    if not split.declared or split.implicit or split.in_order or split.train in trained.parts:
        return False
    for other, side in trained.parts:
        if side == "train" and isinstance(other, ScriptSplit) and _differ(other, evaluation):
            whole = trained._replace(parts=trained.parts - {other.train})
            if other.train not in tested.parts:
                return whole.include(tested) and other.test not in tested.parts
    return False


def _is_balanced_from_all(trained: Data, evaluation: ScriptEvaluation) -> bool:
    """Whether a balanced sample was drawn from the table that the split divides, with no regard for the split."""
    split, tested = evaluation.split, evaluation.tested
    if not split.declared or split.train in trained.parts or trained.sources != tested.sources:
        return False
    whole = tested.parts - {split.test}
    for step in only(Learned, trained.marks):
        match step.kind, [*step.rows.parts - whole]:
            case "undersampling", [(Stacked(blocks), _)]:
                if not any(isinstance(of, ScriptSplit) for block in blocks for of, _ in block.parts - whole):
                    return True
    return False


def _are_dealt_anew(rows: Rows, evaluation: ScriptEvaluation) -> bool:
    """Whether these are some of the rows that a splitter deals out, picked with no regard for it."""
    split = evaluation.split
    cuts = rows._replace(parts=frozenset(part for part in rows.parts if part.side != "some"))
    if _is_split_again(cuts, evaluation):
        return True
    if not split.declared or split.implicit or split.in_order or SCHEMES[split.scheme or "custom"].forward:
        return False
    whole = evaluation.tested._replace(parts=evaluation.tested.parts - {split.test})
    return whole.include(rows) and all(side == "some" for _, side in rows.parts - whole.parts)


def _differ(first: ScriptSplit, evaluation: ScriptEvaluation) -> bool:
    """Whether they surely hold out different rows. Two written loops over folds may draw the same ones."""
    second = evaluation.split
    if not (first.declared and first.scheme and second.scheme):
        return False
    if not (first.training and second.training):
        return first.is_holdout != second.is_holdout or not (first.is_holdout or evaluation.by_hand)
    has_other_seed = None not in (first.seed, second.seed) and first.seed != second.seed
    return has_other_seed or first.is_stratified != second.is_stratified or first.is_unseeded or second.is_unseeded


def _outlives_folds(split: ScriptSplit, evaluation: ScriptEvaluation, fit: ScriptFit) -> bool:
    """Whether one model is fitted in fold after fold. In a backtest, what it keeps is only the past."""
    is_reused = any(split in loop.splits and loop not in evaluation.model.born for loop in fit.loops)
    return is_reused and not SCHEMES[split.scheme or "custom"].forward


def _overshoots(training: Data, evaluation: ScriptEvaluation) -> bool:
    """A backtest's training rows run into its test rows, as with `X[:t + 1]` and `X[t]`."""
    split, last, first = evaluation.split, training.offset, evaluation.offset
    if split.scheme != "rolling" or last is None or first is None or last < first:
        return False
    return training.rows._replace(parts=training.parts - {split.train}).include(evaluation.tested)


def choices_behind(evaluation: ScriptEvaluation) -> list[ScriptEvaluation]:
    """The evaluations that chose its model's settings or its inputs."""
    is_stacked = only(ScoreStage, all_marks(evaluation.inputs))  # its inputs are other models' predictions
    marks = all_marks(evaluation.model, None if is_stacked else evaluation.inputs)
    earlier = [choice.evaluation for choice in only(Choice, marks) if choice.evaluation is not evaluation]
    return sorted((each for each in earlier if not each.is_lost), key=lambda each: each.split.order)


def is_followed(evaluation: ScriptEvaluation) -> bool:
    """Whether it is known which rows the model has learned from."""
    fit, split = evaluation.fit, evaluation.split
    if fit is None or evaluation.is_bare:
        return False
    if not evaluation.by_hand or split.implicit:
        return True
    may_remember = not evaluation.model.name and _outlives_folds(split, evaluation, fit)
    return split.train in fit.inputs.parts and not may_remember
