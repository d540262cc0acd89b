"""Following held-out predictions as they become errors, fold scores, a mean, and at last a printed figure."""

from collections.abc import Callable, Sequence

from loo_advisor.concepts.metrics import find_metric, metric_of_function
from loo_advisor.scripts.combine import as_data, side_by_side
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Mark, Marks, Value
from loo_advisor.scripts.facts import Place, ScriptEvaluation, ScriptModel, ScriptSplit, Use
from loo_advisor.scripts.marks import (
    THE_TARGET,
    Choice,
    Confirms,
    NetworkOutput,
    ScoreStage,
    Spread,
    Statistic,
    Thresholds,
    Untraced,
    Varies,
)
from loo_advisor.scripts.values import Const, Instance, all_marks, constant, contents, is_given, only, union, without

AS_RATING = "A model's score"
_MSE = "mean_squared_error"
_ROOTS = {_MSE: "root_mean_squared_error", "mean_squared_log_error": "root_mean_squared_log_error"}
_SQUARES = {root: square for square, root in _ROOTS.items()}
_ALIASES = {
    "precision_recall_fscore_support": "f1_score",
    "fbeta_score": "f1_score",
    "roc_curve": "roc_auc_score",
    "corrcoef": "pearsonr",
    "corr": "pearsonr",
}


def _advanced(data: Data, step: Callable[[ScoreStage], Mark]) -> Data:
    def advance(marks: Marks) -> Marks:
        return frozenset(step(mark) if isinstance(mark, ScoreStage) else mark for mark in marks)

    return data.but(marks=advance(data.marks), columns={name: advance(own) for name, own in data.columns.items()})


def _in_one_fold(context: Context, data: Data, evaluation: ScriptEvaluation) -> bool:
    return evaluation.split.test in data.parts and context.is_in_fold(evaluation.split)


def _use(context: Context, evaluation: ScriptEvaluation, metric: str | None, per_fold: bool, **details: bool) -> None:
    if metric:
        evaluation.uses[Use(metric, "per-fold" if per_fold else "pooled", context.place, **details)] = None


def confirm(marks: Marks) -> None:
    for mark in only(Confirms, marks):
        mark.evaluation.confirmed = True


def _note_untraced(marks: Marks) -> None:
    for mark in only(Untraced, marks):
        mark.fit.has_untraced_score = True


def known_name(scorer: str | None) -> str | None:
    """A scorer's name as the metric table has it. Any other is kept, to be reported as not checked."""
    metric = find_metric(scorer) if scorer else None
    return metric.name if metric else scorer


def metric_name(call: Call) -> str | None:
    if call.name == "classification_report" and "output_dict" in call.kwargs:
        return "f1_macro"
    average = constant(call.arg(None, "average"), str)
    metric = metric_of_function(_ALIASES.get(call.name, call.name), average)
    if not metric or ("average" in call.kwargs and not average and metric.average):
        return None  # scores by class, or an unknown average
    if call.name == "precision_recall_fscore_support" and not average:
        return None
    if call.name == "roc_curve" and "pos_label" in call.kwargs:  # one class against any number of others
        return "auc"
    if call.name == "roc_auc_score":
        pairing = call.arg(None, "multi_class")
        return f"roc_auc_{constant(pairing, str) or 'ovr'}" if is_given(pairing) else "roc_auc"
    squared = call.arg(None, "squared")
    return _ROOTS.get(metric.name) if isinstance(squared, Const) and not squared.value else metric.name


def score(context: Context, metric: str | None, operands: list[Value], **details: bool) -> Data:
    """A metric of true values and predictions."""
    arrays = [as_data(operand) for operand in operands]
    whole = side_by_side(arrays)
    marks = all_marks(whole)
    confirm(marks)
    evaluations = [mark.evaluation for mark in only(ScoreStage, marks) if mark.stage == "prediction"]
    if metric not in (None, "correlation", "spearman") and not evaluations:
        presume_tested(context, arrays)
        evaluations = _of_unknown_model(context, arrays)
        _note_untraced(marks)
    if not evaluations and metric not in ("correlation", "spearman") and len(arrays) > 1:
        evaluations = _of_lost_model(context, *arrays[:2])
    outcomes: list[Mark] = [mark for mark in marks if isinstance(mark, Varies | Thresholds)]
    outcomes += _with_truth(only(NetworkOutput, marks), arrays)
    for evaluation in evaluations:
        per_fold = all(_in_one_fold(context, array, evaluation) for array in arrays if array.has_rows)
        evaluation.scored = True
        is_one_class = metric == "roc_auc" and _is_recoded(arrays[0], evaluation.target)
        _use(context, evaluation, "auc" if is_one_class else metric, per_fold, **details)
        outcomes.append(ScoreStage(evaluation, "fold" if per_fold else "mean", metric))
        if Choice(evaluation) in marks:  # the winner is scored again on the rows that chose it
            evaluation.is_rescored = True
            outcomes.append(ScoreStage(evaluation, "best", metric))
    return Data("number", frozenset(), whole.parts, marks=frozenset(outcomes))


def _with_truth(outputs: list[NetworkOutput], arrays: list[Data]) -> list[NetworkOutput]:
    """What a network's output is held against is its target. For an autoencoder, that is its inputs."""
    truths = [each for each in arrays if each.has_rows and not only(NetworkOutput, each.marks)]
    return [output._replace(truth=output.truth or truths[0]) for output in outputs] if truths else outputs


def _is_recoded(truth: Data, target: Data | None) -> bool:
    """Whether these are no longer the target's own classes, as after `y == 2` or `label_binarize`."""
    return bool(target and target.table and (truth.kind == "mask" or truth.variable != target.variable))


def _of_unknown_model(context: Context, arrays: list[Data]) -> list[ScriptEvaluation]:
    """Predictions made in plain arithmetic, or by an unknown function, are still scored fold by fold."""
    return [
        context.bare_evaluation(split, arrays[0].rows)
        for split, side in arrays[0].parts
        if side == "test" and isinstance(split, ScriptSplit) and split.real and context.is_in_fold(split)
        if all(split.test in array.parts for array in arrays) and split.train not in arrays[0].parts
    ]


def _of_lost_model(context: Context, truth: Data, predicted: Data) -> list[ScriptEvaluation]:
    """Whatever made these predictions, picking the best of their scores is a choice on these rows."""
    if not (truth.has_rows and truth.sources) or only(ScoreStage, truth.marks):
        return []
    earlier = (choice.evaluation for choice in only(Choice, predicted.marks))
    if choosers := [each for each in earlier if each.is_lost and each.tested.whole == truth.rows.whole]:
        return choosers
    split = ScriptSplit("custom", context.place, k=1, implicit=True)
    model = ScriptModel(marks=frozenset(only(Varies, predicted.marks - truth.marks)))
    fresh = ScriptEvaluation(split, model, None, truth.rows, context.place, True, loops=context.loops, is_lost=True)
    return [context.evaluations.setdefault((truth.rows, context.place, context.loops), fresh)]


def presume_tested(context: Context, values: Sequence[Value], beside_training: bool = False) -> None:
    """Count a holdout as an evaluation even if no model is seen, since its test rows go where scores are made."""
    parts = union(leaf.parts for value in values for leaf, _ in contents(value) if isinstance(leaf, Data))
    for split in (of for of, side in parts if side == "test" and isinstance(of, ScriptSplit)):
        if len(split.training) > 1 and (split.train in parts or not beside_training):
            context.presumed_evaluation(split).is_presumed = True


def is_against_truth(left: Data, right: Data) -> bool:
    """Neither is a constant, and they are not both predictions."""
    return bool(left.sources and right.sources) and not all(only(ScoreStage, each.marks) for each in (left, right))


def are_predictions_and_truth(first: Value, second: Value) -> bool:
    is_predicted = any(mark.stage == "prediction" for mark in only(ScoreStage, all_marks(first, second)))
    return is_predicted and is_against_truth(as_data(first), as_data(second))


def pairs_with_target(first: Data, second: Data) -> bool:
    """Whether one holds predictions and the other what was predicted, as in `(predicted == 1) & (y == 1)`."""
    return any(
        stage == "prediction" and evaluation.target and evaluation.target.variable == truth.variable
        for predictions, truth in ((first, second), (second, first))
        for evaluation, stage, _ in only(ScoreStage, predictions.marks - truth.marks)
    )


def compared(data: Data, loss: str | None = None) -> Data:
    """Predictions less the true values or, with a loss, tested against them."""
    confirm(data.marks)
    _note_untraced(data.marks)

    def step(outcome: ScoreStage) -> Mark:
        if outcome.stage != "prediction":
            return outcome
        outcome.evaluation.scored = True
        return ScoreStage(outcome.evaluation, "loss" if loss else "error", loss)

    return _advanced(data, step)


def as_residuals(predictions: Data) -> Data:
    """A library's own, which are for diagnosis and claim no score."""
    return _advanced(predictions, lambda was: was._replace(stage="error"))


def with_ratings(marks: Marks) -> Marks:
    """The marks of whatever these values sort or sift. A score may then rate a column against the target."""
    scored = (each.evaluation for each in only(ScoreStage, marks) if each.stage in ("fold", "mean"))
    return marks.union(Statistic(AS_RATING, each.all_tested, each.place, THE_TARGET) for each in scored)


def hits(test: Value) -> Marks:
    """What is counted under `if predicted == actual` is an accuracy, and a class set by a prediction is one too."""
    outcomes = only(ScoreStage, test.marks)
    passed_on = {mark for mark in outcomes if mark.stage == "prediction" or mark[1:] == ("loss", "accuracy")}
    return frozenset(passed_on).union(only(Thresholds, test.marks) if passed_on else ())


def squared(data: Data) -> Data:
    def step(outcome: ScoreStage) -> Mark:
        evaluation, stage, metric = outcome
        if stage not in ("fold", "rooted") or metric not in _SQUARES:
            return outcome
        # Squaring each fold's root undoes it.
        evaluation.uses = {
            use._replace(name=_SQUARES[metric]) if use.name == metric else use: None for use in evaluation.uses
        }
        return ScoreStage(evaluation, "fold", _SQUARES[metric])

    return _as_loss(_advanced(data, step), _MSE)


def absolute(data: Data) -> Data:
    """The distance to a wanted rate picks an operating point, not the best score."""
    return _as_loss(data.but(marks=without(data.marks, Thresholds)), "mean_absolute_error")


def _as_loss(data: Data, metric: str) -> Data:
    return _advanced(data, lambda was: ScoreStage(was.evaluation, "loss", metric) if was.stage == "error" else was)


def rooted(data: Data) -> Data:
    def step(outcome: ScoreStage) -> Mark:
        if outcome.stage == "fold" and outcome.metric in _ROOTS:
            return ScoreStage(outcome.evaluation, "rooted", _ROOTS[outcome.metric])
        return outcome

    return _advanced(data, step)


def averaged(context: Context, data: Data) -> Data:
    """A mean or a sum: within a fold it gives that fold's score, and otherwise the evaluation's."""

    def step(outcome: ScoreStage) -> Mark:
        evaluation, stage, metric = outcome
        if stage in ("prediction", "best", "mean"):
            return outcome
        if _in_one_fold(context, data, evaluation):
            return outcome._replace(stage="fold") if stage == "loss" else outcome
        if stage in ("rooted", "loss"):
            _use(context, evaluation, metric, per_fold=stage == "rooted")
        return outcome._replace(stage="mean")

    return _advanced(data, step)


def summarised(value: Value, how: str) -> None:
    for outcome in only(ScoreStage, all_marks(value)):
        if outcome.stage in ("mean", "best"):
            outcome.evaluation.summaries.add(how)


def unfollowed(data: Data) -> Data:
    """Losses or fold scores went through something unknown, which may have averaged them."""
    return _advanced(data, lambda was: was._replace(stage="error") if was.stage in ("loss", "fold", "rooted") else was)


def returned_by_scorer(context: Context, outcomes: list[ScoreStage]) -> Marks:
    """Whatever a scorer returns is a fold's score, and will be averaged."""
    for evaluation, stage, metric in outcomes:
        if stage == "rooted":
            _use(context, evaluation, metric, per_fold=True)
    return frozenset(ScoreStage(each.evaluation, "fold", each.metric) for each in outcomes)


def explained(context: Context, residual: Data, variation: Data) -> None:
    """Squared errors are divided by the target's own variation, which is R² written out."""
    for evaluation, stage, metric in only(ScoreStage, residual.marks):
        if metric == _MSE and stage == "fold" and _in_one_fold(context, variation, evaluation):
            _use(context, evaluation, "r2", per_fold=True)


def spread(context: Context, data: Data) -> Data:
    def step(outcome: ScoreStage) -> Mark:
        evaluation = outcome.evaluation
        of_folds = outcome.stage in ("fold", "rooted") or (outcome.stage == "loss" and evaluation.by_hand)
        if of_folds and not _in_one_fold(context, data, evaluation):
            return Spread(evaluation, context.place)
        return outcome._replace(stage="error")

    return _advanced(data, step)


def paired(context: Context, first: Value, second: Value) -> None:
    """Two arrays of scores are matched fold for fold."""
    left, right = (
        [each.evaluation for each in only(ScoreStage, v.marks) if each.stage == "fold"] for v in (first, second)
    )
    if len(left) == len(right) == 1 and left[0].split is not right[0].split and right[0].split.is_unseeded:
        right[0].unpaired_at = context.place


def announce(context: Context, *values: Value) -> None:
    """The values are printed or saved. With no score among them, they may name a winner."""
    marks = all_marks(*values)
    for choice in () if only(ScoreStage, marks) else only(Choice, marks):
        choice.evaluation.winner_shown_at = context.place


def show(context: Context, *values: Value, is_plot: bool = False) -> None:
    """The values leave the script: they are printed, logged, plotted or saved. A marked peak claims no score."""
    fields = [field for value in values if isinstance(value, Instance) for field in value.names.values()]
    marks = all_marks(*values, *fields)
    winners = {choice.evaluation for choice in only(Choice, context.control)}
    winners |= {each for each, stage, _ in only(ScoreStage, marks) if stage == "best" and each.is_rescored}
    for mark in marks:
        if isinstance(mark, Spread):
            mark.evaluation.spread_at = min(mark.place, mark.evaluation.spread_at or mark.place, key=Place.order)
        elif isinstance(mark, Thresholds):
            mark.evaluation.lists_thresholds |= not is_plot
        elif isinstance(mark, ScoreStage):
            mark.evaluation.shown = True
            mark.evaluation.is_listed |= mark.stage in ("fold", "mean") and mark.evaluation not in winners
            is_progress = any(loop in context.loops for loop in mark.evaluation.epochs)
            if mark.stage == "best" and not (is_progress or is_plot):
                mark.evaluation.best_shown_at = mark.evaluation.best_shown_at or context.place
