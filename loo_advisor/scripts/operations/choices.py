"""Picking the best of several scores: among candidates, thresholds or epochs."""

from collections import Counter
from itertools import dropwhile
from math import prod

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Context
from loo_advisor.scripts.data import Data, Marks, Value
from loo_advisor.scripts.facts import Loop, ScriptEvaluation, ScriptFit, ScriptSplit, family
from loo_advisor.scripts.marks import Choice, ScoreStage, Stage, Thresholds, Varies
from loo_advisor.scripts.rows import Rows
from loo_advisor.scripts.values import Items, all_marks, constant, contents, marked, only


def choose(context: Context, value: Value) -> Marks:
    """The marks of whatever is picked by comparing these scores, if they are those of several candidates."""
    ranked_by = value.ranked_by if isinstance(value, Data | Items) else None
    marks = ranked_by or all_marks(value)
    outcomes = [each for each in only(ScoreStage, marks) if each.stage != "prediction"]
    outcomes = [each for each in outcomes if not each.evaluation.on_training_rows]
    if not outcomes or _mix_two_sets([each.evaluation for each in outcomes]):
        return frozenset()
    running = {*context.loops, *(loop for _, across in contents(value) for loop in across)}
    scored = {each.evaluation for each in outcomes if each.stage in ("mean", "best")}
    tasks = Counter(map(_task, scored))
    rivals = []
    for evaluation, stage, _ in outcomes:
        by_threshold = Thresholds(evaluation) in marks
        is_history = any(Varies(loop) not in marks for loop in evaluation.epochs) and "mean" not in evaluation.summaries
        if evaluation.fit and (is_history or running.intersection(evaluation.epochs)):
            evaluation.picks_epoch = True
            evaluation.steers_training |= any(loop in context.loops for loop in evaluation.epochs)
            evaluation.fit.checkpoint_on = (Data("rows", *evaluation.tested),)
            evaluation.epochs[0].watched_fit = evaluation.fit
        elif _is_a_folds_own(evaluation, stage) and evaluation.split.test in as_data(value).parts:
            if not (by_threshold or _tries_candidates_in_each_fold(evaluation)):
                continue
            evaluation.chooses_by_fold = True
        elif evaluation not in scored:
            continue
        elif not (by_threshold or evaluation.is_search) and (count := swept(evaluation)) in (1, 2):
            evaluation.candidates = max(evaluation.candidates or 0, count * tasks[_task(evaluation)])
        elif by_threshold or evaluation.is_search or tries_candidates(evaluation):
            evaluation.sweeps |= by_threshold or not evaluation.is_search or tries_candidates(evaluation)
        elif _tries_splits(running, evaluation):
            evaluation.sweeps = evaluation.picks_split = True
        elif tasks[_task(evaluation)] > 1:
            evaluation.candidates = max(evaluation.candidates or 0, tasks[_task(evaluation)])
        elif evaluation.split.is_holdout and running.intersection(_reruns(evaluation)):
            evaluation.sweeps = evaluation.picks_split = True
        else:
            continue
        evaluation.chooses = True
        evaluation.picks_threshold |= by_threshold
        rivals.append(evaluation)
    return frozenset(map(Choice, rivals))


def _is_a_folds_own(evaluation: ScriptEvaluation, stage: Stage) -> bool:
    return stage == "fold" or (stage == "loss" and evaluation.split.one_row)


def _mix_two_sets(evaluations: list[ScriptEvaluation]) -> bool:
    """Whether they score one fit on a validation set and on a test set. It is then not known which are compared."""
    tested: dict[ScriptFit | None, Rows] = {}
    return any(tested.setdefault(each.fit, each.tested).are_apart_from(each.tested) for each in evaluations if each.fit)


def shortlist(context: Context, ranking: Data | Items, count: Value | None) -> Marks:
    """The marks of the top of a ranking. A few of the few candidates that are written out may be all of them."""
    scored = {each.evaluation for each in only(ScoreStage, ranking.ranked_by or frozenset())}
    is_cut = 0 < abs(constant(count, int) or 0) < len(scored) or (count and all(map(tries_candidates, scored)))
    return choose(context, ranking) if scored and is_cut else frozenset()


def optimise(context: Context, objective: Value, *fixed: Value) -> tuple[Marks, Marks]:
    """The marks of the arguments for which an optimiser finds the best score, and those of that score."""
    trials = Loop()
    trial = Data(marks=context.varying | {Varies(trials)})
    with context.inside(trials):
        result = as_data(context.call(objective, [trial, *fixed], {"**": trial}))
    chosen = choose(context, result)
    return chosen, marked(result, chosen).marks


def _tries_splits(loops: set[Loop], evaluation: ScriptEvaluation) -> bool:
    """Whether these loops draw new holdouts, or new seeds for a model on one holdout."""
    split = evaluation.split
    drawn = split.marks | _seed_marks(evaluation)
    if split.reshuffled:
        drawn |= all_marks(*split.training)
    return split.is_holdout and any(Varies(loop) in drawn for loop in loops)


def _reruns(evaluation: ScriptEvaluation) -> list[Loop]:
    """The loops that fit again for the same target. If their scores are compared, chance or a setting differs."""
    loops = evaluation.fit.loops if evaluation.fit and evaluation.target else ()
    return [loop for loop in loops if Varies(loop) not in all_marks(evaluation.target) and loop in evaluation.loops]


def _seed_marks(evaluation: ScriptEvaluation) -> Marks:
    return all_marks(*(member.settings.get("random_state") for member in family(evaluation.model)))


def _task(evaluation: ScriptEvaluation) -> object:
    """Only evaluations of one target under one scheme compete. One model on two test sets has no rival."""
    target, split = evaluation.target, evaluation.split
    tested = evaluation.tested if split.implicit else None
    return split.scheme, split.k, tested, target and (target.sources, target.column)


def tries_candidates(evaluation: ScriptEvaluation) -> bool:
    """Its model or its inputs change in a loop that is neither over its folds nor over new splits or seeds."""
    changing = only(Varies, all_marks(evaluation.model, evaluation.inputs))
    new_data = all_marks(evaluation.target) | _seed_marks(evaluation) | evaluation.split.marks
    loops = evaluation.fit.loops if evaluation.fit and not evaluation.by_hand else evaluation.loops
    return any(
        mark.loop in loops or evaluation.is_curve
        for mark in changing
        if mark not in new_data and not any(each.real for each in mark.loop.splits)
    )


def swept(evaluation: ScriptEvaluation) -> int | None:
    """How many models or inputs its loops try, if that is known."""
    changing = only(Varies, all_marks(evaluation.model, evaluation.inputs))
    counts = [loop.values or 0 for loop in {mark.loop for mark in changing}.intersection(evaluation.loops)]
    return prod(counts) or None if counts else None


def _tries_candidates_in_each_fold(evaluation: ScriptEvaluation) -> bool:
    loops = evaluation.fit.loops if evaluation.fit else ()
    inside = list(dropwhile(lambda loop: evaluation.split not in loop.splits, loops))[1:]
    has_settings = any(Varies(loop) in evaluation.model.marks for loop in inside) and tries_candidates(evaluation)
    return has_settings or any(loop.only_repeats for loop in inside if loop in _reruns(evaluation))


def thresholded(predictions: Data, cut: Data) -> Marks:
    """The marks of predictions that are cut at, or weighed by, a number which a loop tries values for."""
    changing = only(Varies, cut.marks - predictions.marks)
    tried = {mark.loop for mark in changing if not any(split.real for split in mark.loop.splits)}
    return frozenset(
        Thresholds(outcome.evaluation)
        for outcome in only(ScoreStage, predictions.marks)
        if outcome.stage == "prediction" and tried.difference(outcome.evaluation.loops)
        if not _are_set_aside_to_tune(predictions, outcome.evaluation)
    )


def _are_set_aside_to_tune(predictions: Data, evaluation: ScriptEvaluation) -> bool:
    """Whether the predictions were split again, and these are the training side."""
    later = predictions.parts - evaluation.tested.parts
    return any(side == "train" and isinstance(of, ScriptSplit) and of.declared for of, side in later)
