"""scikit-learn, and the packages whose estimators follow its interface."""

from loo_advisor.concepts.schemes import SCHEME_OF_SPLITTER
from loo_advisor.scripts.combine import as_data, side_by_side
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, TableView, Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.marks import ScoreStage, Thresholds
from loo_advisor.scripts.operations import arrays, catalog, estimators, masks, scores, splitting, statistics, validation
from loo_advisor.scripts.values import Const, ScriptScorer, is_constant, is_given, only, without

_ALIKE = (
    "sklearn imblearn xgboost lightgbm catboost skopt category_encoders feature_engine mlxtend umap boruta cuml "
    "dask_ml sklearnex scikeras optuna_integration pytorch_tabnet skrub loo_advisor"
)
_CURVES = ("roc_curve", "precision_recall_curve", "det_curve")

handles(_ALIKE, " ".join(SCHEME_OF_SPLITTER))(splitting.splitter)
handles(_ALIKE, "train_test_split")(splitting.train_test_split)
handles(_ALIKE, "cross_val_score cross_validate cross_val_predict permutation_test_score")(validation.cross_validate)
handles(_ALIKE, "learning_curve validation_curve")(validation.cross_validate)
handles(_ALIKE, " ".join(catalog.SCALING_FUNCTIONS | catalog.TARGET_TESTS))(arrays.on_first_argument)
handles(_ALIKE, "normalize label_binarize")(arrays.on_first_argument)


@handles("sklearn", "set_config config_context")
def _configure(call: Call) -> Value:
    call.context.routes_metadata |= is_constant(call.arg(None, "enable_metadata_routing"), True)
    return Const(None)


@handles("sklearn", "binarize")
def _binarize(call: Call) -> Value:
    return masks.compare(call.context, as_data(call.arg(0, "X")), "Gt", as_data(call.arg(1, "threshold")))


@handles("sklearn", "clone")
def _clone(call: Call) -> Value:
    return estimators.clone(call.context, call.arg(0, "estimator"))


@handles("sklearn", "make_scorer")
def _make_scorer(call: Call) -> Value | None:
    settings = {key: value for key, value in call.kwargs.items() if key != "score_func"}
    function = call.arg(0, "score_func")
    return function and ScriptScorer(function, settings, marks=call.marks)


@handles("sklearn", "get_scorer")
def _get_scorer(call: Call) -> Value | None:
    scoring = call.arg(0, "scoring")
    return ScriptScorer(scoring, {}) if isinstance(scoring, Const) else scoring


@handles("sklearn", "ParameterGrid ParameterSampler")
def _grid(call: Call) -> Value:
    return Data(marks=call.marks)


@handles("sklearn", "resample shuffle")
def _resample(call: Call) -> Value:
    each = Call(call.context, "resample_rows" if call.name == "resample" else call.name, [], call.kwargs)
    samples = [arrays.apply(each, as_data(array)) for array in call.args]
    return samples[0] if len(samples) == 1 else call.context.new_list(samples)


@handles(_ALIKE, "datasets.*")
def _bundled_data(call: Call) -> Value:
    is_made = call.name.startswith("make_")
    is_random = is_made and "random_state" not in call.kwargs
    data = Data(
        marks=call.marks | (call.context.varying if is_random else frozenset()), table=TableView(is_frame=False)
    )
    if is_made or "return_X_y" in call.kwargs:
        return call.context.new_list([data, data.but(variable=object())])
    return data


@handles("sklearn", "from_predictions from_estimator plot_confusion_matrix plot_roc_curve plot_precision_recall_curve")
def _display(call: Call) -> Value | None:
    if call.name == "from_predictions":
        operands = call.values[:2]
    elif isinstance(model := call.arg(0, "estimator"), ScriptModel) and isinstance(target := call.arg(2, "y"), Data):
        operands = [target, estimators.predict(call.context, model, as_data(call.arg(1, "X")))]
    else:
        return None
    scores.show(call.context, scores.score(call.context, None, operands))
    return Data()


@handles(_ALIKE, "metrics.*")
def _metric(call: Call) -> Value | None:
    if call.name[:1].isupper():
        return None
    given = (call.arg(0, "y_true"), call.arg(1, "y_pred", "y_score", "y_proba", "y_prob", "probas_pred"))
    operands = [each for each in given if each]
    if len(operands) < 2 or call.name == "auc" or "distance" in call.name or "kernel" in call.name:
        result = side_by_side(call.values)
        return result.but(marks=without(result.marks, Thresholds))
    labels_given = is_given(call.arg(None, "labels"))
    result = scores.score(call.context, scores.metric_name(call), operands, labels_given=labels_given)
    outcomes = only(ScoreStage, result.marks)
    if call.name == "roc_auc_score" and not outcomes:  # of one column, as a way to rate it
        return statistics.rating(call.context, call.name, operands)
    if call.name in _CURVES:
        rates = result.but(marks=result.marks | {Thresholds(each.evaluation) for each in outcomes})
        return call.context.new_list([rates, rates.but(), result.but(marks=without(result.marks, ScoreStage))])
    return result


@handles(_ALIKE, "*")
def _estimator(call: Call) -> Value | None:
    if call.name[:1].isupper() or call.name.startswith("make_"):
        return estimators.build(call)
    return _metric(call) if scores.metric_name(call) else None
