"""Building, fitting and using estimators."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from loo_advisor.concepts.models import kind_of, may_draw, task_of_class
from loo_advisor.scripts.combine import as_data, some_rows
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Marks, Value
from loo_advisor.scripts.facts import MOST_STEPS, ScriptFit, ScriptModel, family
from loo_advisor.scripts.marks import (
    Choice,
    Learned,
    Nested,
    Ordered,
    ScoreStage,
    Statistic,
    Untraced,
    Varies,
)
from loo_advisor.scripts.operations import catalog, files, scores, splitting, statistics, stopping, validation
from loo_advisor.scripts.operations.datasets import rows_of_dataset
from loo_advisor.scripts.operations.evaluations import evaluation_of, without_training_side
from loo_advisor.scripts.operations.indexing import Index, Span
from loo_advisor.scripts.operations.masks import folds_in
from loo_advisor.scripts.operations.validation import as_model, predictor
from loo_advisor.scripts.values import (
    Const,
    Function,
    Instance,
    Items,
    ScriptScorer,
    all_marks,
    constant,
    contents,
    is_constant,
    is_given,
    only,
    strings,
    union,
    without,
)

PREDICTING = catalog.words(
    "predict predict_proba predict_log_proba decision_function score_samples predict_classes predict_generator"
)
FITTING = catalog.words(
    "fit partial_fit train_on_batch fit_generator fit_transform fit_resample fit_sample fit_predict"
)
METHODS = PREDICTING | FITTING | catalog.words("transform inverse_transform score evaluate evaluate_generator")
NETWORKS = ("Sequential", "Model")
_WRAPPED = ("estimator", "regressor", "base_estimator", "steps", "transformers", "transformer_list", "estimators")


def build(call: Call) -> ScriptModel:
    settings = dict(call.kwargs)
    wrapped = call.args if call.name.startswith("make_") else [call.arg(0, *_WRAPPED)]
    leaves = [leaf for value in wrapped if value for leaf, _ in contents(value)]
    steps = [leaf for leaf in leaves if isinstance(leaf, ScriptModel)]
    if call.name in catalog.WRAPPERS:  # a step of unknown class still decides what the whole is
        steps = [as_model(leaf) for leaf in leaves if isinstance(leaf, ScriptModel | Data | Instance)]
    if call.name in catalog.SEARCHES and len(call.args) > 1:
        settings["param_grid"] = call.args[1]
    elif call.args and not steps:
        settings["func" if call.name == "FunctionTransformer" else "(first)"] = call.args[0]
    if ignores_seed(ScriptModel(call.name, settings)):
        settings.pop("random_state", None)
    names = [name for leaf in leaves if (name := constant(leaf, str))] or [step.name.lower() for step in steps]
    return ScriptModel(
        call.name,
        settings,
        tuple(steps[-MOST_STEPS:]),
        call.context.loops,
        tuple(names) if len(names) == len(steps) <= MOST_STEPS else (),
        tuple(_columns_of_steps(wrapped)) if call.name in catalog.UNIONS else (),
        task_of_class(call.name),
        marks=without(all_marks(*call.args, *settings.values()), ScoreStage),
    )


def _columns_of_steps(wrapped: Sequence[Value | None]) -> Iterator[tuple[ScriptModel, tuple[str, ...]]]:
    """From `(step, columns)` arguments, or from a list of `(name, step, columns)`."""
    outer = [each for each in wrapped if isinstance(each, Items)]
    for entry in (*outer, *(item for each in outer for item in each.items[:MOST_STEPS])):
        match entry:
            case Items(items=[*_, ScriptModel() as step, columns]) if names := strings(columns):
                yield step, names


def ignores_seed(model: ScriptModel) -> bool:
    """Whether it draws no random numbers, even if it takes a `random_state`."""
    settings = {key: value.value if isinstance(value, Const) else None for key, value in model.settings.items()}
    is_plain = model.name in catalog.DETERMINISTIC_STEPS or not kind_of(model.name).random
    return (
        is_plain and not may_draw(settings) and settings.keys().isdisjoint({"score_func", "n_restarts_optimizer", "**"})
    )


def clone(context: Context, value: Value | None) -> ScriptModel:
    return as_model(value).but(fit=None, search=None, best=None, born=context.loops)


def method(call: Call, model: ScriptModel) -> Value | None:
    context, name = call.context, call.name
    inputs = rows_of_dataset(context, call.arg(0, "X", "x", "raw_documents", "data", "exog", "df", "generator"))
    if name in FITTING:
        fit(call, model, inputs, call.arg(1, "y", "Y"))
    if name in ("fit", "partial_fit", "fit_generator"):
        return model
    if name in ("fit_resample", "fit_sample"):
        resampled = transform(context, model, inputs) if model.name else inputs
        resampled = resampled.but(table=inputs.table and inputs.table.untraced, kind="rows")
        if not any(step.kind.endswith("sampling") for step in only(Learned, resampled.marks - inputs.marks)):
            resampled.marks |= {context.learned(model.name or "A sampler", "undersampling", inputs.rows)}
        return context.new_list([resampled, as_data(call.arg(1, "y")).but(table=None)])
    if name in ("transform", "fit_transform", "fit_predict"):
        return transform(context, model, inputs)
    if name == "sample" and model.fit:  # a generative model
        made = some_rows(model.fit.inputs)
        return made.but(marks=made.marks | {context.learned(model.name or "A generator", "oversampling", made.rows)})
    if name == "inverse_transform":
        return inputs.but(marks=without(inputs.marks, Learned))
    if name in PREDICTING:
        return predict(context, model, inputs)
    if name == "score" or name.startswith("evaluate"):
        return _own_score(call, model, inputs)
    if name == "set_params":
        model.settings = model.settings | call.kwargs
        model.marks = union([model.marks, call.marks])
        if model.step_names:
            pairs = zip(model.step_names, model.steps, strict=True)
            model.steps = tuple(_updated(step, name, call.kwargs) for name, step in pairs)
        return model
    if name == "get_params":
        return Data("summary", frozenset(), marks=model.marks)
    if name in ("get_support", "get_feature_names_out"):
        return Data("labels", frozenset(), marks=_learned_steps(context, model))
    if catalog.RATINGS.fullmatch(name):
        return attribute(context, model, name)
    return model if name in ("set_output", "train", "get_booster") or name.endswith("_request") else None


def _updated(step: ScriptModel, name: str, parameters: dict[str, Value]) -> ScriptModel:
    """A pipeline's step after `set_params`, which may replace it or change its settings."""
    step = as_model(parameters.get(name, step))
    own = {key.partition("__")[2]: value for key, value in parameters.items() if key.startswith(f"{name}__")}
    return step.but(settings=step.settings | own) if own else step


def attribute(context: Context, model: ScriptModel, name: str) -> Value | None:
    if result := validation.search_result(model, name):
        return result
    if name in ("labels_", "x_scores_") and model.fit:
        return transform(context, model, model.fit.inputs)
    if model.fit and catalog.RATINGS.fullmatch(name):
        rating = statistics.rating(context, name, [model.fit.inputs])
        return rating.but(
            marks=frozenset(mark._replace(place=model.fit.place) for mark in only(Statistic, rating.marks))
        )
    for watched in model.fit.stops_on if model.fit and name in ("best_score", "best_score_") else ():
        if any(side == "test" and context.is_in_fold(split) for split, side in folds_in(watched)):
            return scores.score(context, None, [predict(context, model, watched)])  # a booster's, where it stopped
    if name == "oob_score_" and model.fit:
        model.fit.has_untraced_score = True
    if name.startswith("k_feature_"):
        return Data("labels", frozenset(), marks=_learned_steps(context, model))
    if name == "named_steps":
        return model
    return step_of(model, Const(name)) if name in model.step_names else model.settings.get(name)


def step_of(model: ScriptModel, index: Index) -> ScriptModel:
    """`pipeline["name"]`, `pipeline[0]` or `pipeline[:-1]`."""
    if isinstance(index, Span):
        return model.but(steps=model.steps[constant(index.start, int) : constant(index.stop, int)], step_names=())
    name, position = constant(index, str), constant(index, int)
    if name in model.step_names:
        position = model.step_names.index(name)
    step = (
        model.steps[position]
        if position is not None and -len(model.steps) <= position < len(model.steps)
        else ScriptModel()
    )
    return step.but(fit=model.fit or step.fit, marks=union([step.marks, model.marks]))


def fit(call: Call, model: ScriptModel, inputs: Data, target: Value | None) -> None:
    context = call.context
    last = predictor(model)
    continues = (
        call.name == "partial_fit"
        or last.name in NETWORKS
        or ("epochs" in call.kwargs and not last.name)
        or (constant(last.settings.get("warm_start"), bool) is True and catalog.remembers(last.name))
    )
    groups = next((value for key, value in call.kwargs.items() if key.endswith("groups")), None)
    if model.name in catalog.SEARCHES:  # older versions took them by position
        groups = groups or call.arg(2)
    scores.presume_tested(context, call.values, beside_training=True)
    watched = stopping.watched_data(context, call.kwargs, last)
    stops_on = stopping.stopping_data(context, call.kwargs, last)
    if context.journal is not None and model.fit and not model.fit.predicted and model.fit.loops == context.loops:
        stops_on += model.fit.stops_on  # that fit was in another branch
    model.fit = ScriptFit(
        inputs.but(),
        as_data(target).but() if is_given(target) else inputs.labels,
        context.place,
        context.loops,
        stops_on,
        continues,
        monitored=watched[-1] if watched else None,
        gets_groups=is_given(groups) or "**" in call.kwargs,
        weights=all_marks(call.arg(None, "sample_weight")),
    )
    model.best = None
    if not watched and model.fit.target and is_given(call.arg(None, "validation_split")):
        _set_last_rows_aside(context, model.fit, model.fit.target)
    for checkpoint in stopping.callbacks(call.kwargs, last, "ModelCheckpoint"):
        if is_constant(checkpoint.settings.get("save_best_only"), True):
            best = model.but(fit=replace(model.fit, stops_on=watched))
            files.save(context, checkpoint.settings.get("filepath"), best, shows=False)
    frozen = [step for member in family(model) if member.name == "FrozenEstimator" for step in member.steps]
    for member in family(model)[1:] if model.name in catalog.PIPELINES and not frozen else ():
        member.fit = model.fit  # a pipeline fits its steps in place
    if search := validation.own_search(model):
        search.search = validation.run_search(context, search, model.fit, groups if search is model else None)


def _set_last_rows_aside(context: Context, whole: ScriptFit, target: Data) -> None:
    is_shuffled = Const(whole.inputs.shuffled is not None)
    sides = splitting.train_test_split(Call(context, "fit", [whole.inputs, target], {"shuffle": is_shuffled}))
    inputs, whole.monitored, labels, _ = map(as_data, sides.items)
    whole.on_the_rest = replace(whole, inputs=inputs, target=labels)


def _learned_steps(context: Context, model: ScriptModel) -> Marks:
    if not model.fit:
        return frozenset()
    rows, place = model.fit.inputs.rows, model.fit.place
    if model.name in ("", "UMAP") and model.fit.target:  # a transformer that uses the labels if it is given them
        name, variable = model.name or "A transformer", model.fit.target.variable
        return frozenset([Learned(name, "supervised-features", rows, place, context.loops, variable)])
    keeps = constant(model.settings.get("k"), int)
    given = model.fit.inputs.table if keeps and not model.fit.inputs.columns else None
    return frozenset(
        Learned(member.name, kind, rows, place, context.loops, keeps=keeps, given=given)
        for member in family(model)
        if (kind := catalog.STEP_KINDS.get(member.name)) and _learns(member)
    )


def _learns(step: ScriptModel) -> bool:
    settings = {key: value.value for key, value in step.settings.items() if isinstance(value, Const)}
    if step.name == "VarianceThreshold":  # dropping constant columns changes no model
        return settings.get("threshold", 0) != 0
    is_idle = settings.get("with_mean") is False and settings.get("with_std") is False
    return not (is_idle or settings.get("strategy") == "constant" or settings.get("k") == "all")


def transform(context: Context, model: ScriptModel, inputs: Data) -> Data:
    for step in model.steps if model.name in catalog.PIPELINES else [model]:
        function = step.settings.get("func")
        if step.name == "FunctionTransformer" and isinstance(function, Function):
            inputs = as_data(context.call(function, [inputs.but()], {}))
    learned = _learned_steps(context, model)
    if model.name == "SelectFromModel" and not model.fit and model.steps:  # prefit=True
        learned = _learned_steps(context, model.but(fit=model.steps[0].fit))
    inherited = model.marks | all_marks(model.fit.inputs if model.fit else None)
    marks = union([all_marks(inputs), learned, frozenset(m for m in inherited if isinstance(m, Varies | Choice))])
    table = inputs.table and inputs.table._replace(is_frame=False)
    if table and model.name != "LabelEncoder":
        keeps_all = all(member.name not in catalog.UNIONS for member in family(model))
        table = table._replace(recoded=True, inputs_known=table.inputs_known and keeps_all)
    return inputs.but(marks=marks, columns={}, table=table, kind="rows", estimator=None)


def predict(context: Context, model: ScriptModel, inputs: Data) -> Data:
    if model.name in catalog.STEP_KINDS and not task_of_class(model.name):  # cluster labels, used as an input
        return transform(context, model, inputs)
    if model.fit:
        inputs = without_training_side(inputs, model.fit)
        model.fit.predicted.add(inputs.rows)
    marks = context.varying | validation.confirmations(model, inputs.rows) | set(only(Choice, model.marks))
    if evaluation := model.scored_in or evaluation_of(context, model, inputs):
        marks |= {ScoreStage(evaluation, "prediction")}
        marks |= {step for step in only(Learned, inputs.marks) if step.kind == "oversampling"}  # for a second stage
    else:  # such as an encoder's outputs, which are the same rows in other terms
        marks |= {mark for mark in inputs.marks if isinstance(mark, Learned | Ordered | Nested)}
        if (fit := model.fit) and not (fit.inputs.sources == inputs.sources and fit.inputs.parts <= inputs.parts):
            marks |= {Untraced(fit)}
    if model.fit and model.fit.target:
        name, fitted = f"A prediction of {model.name or 'a model'}", model.fit.inputs.rows
        if fitted.include(inputs.rows) or inputs.rows.include(fitted):  # the predictions may become an input
            marks |= {context.learned(name, "supervised-features", fitted, model.fit.target.variable)}
    return Data("rows", inputs.sources, inputs.parts, marks=marks)


def _own_score(call: Call, model: ScriptModel, inputs: Data) -> Value:
    context = call.context
    predicted = predict(context, model, inputs)
    operands: list[Value] = [as_data(call.arg(1, "y")), predicted]
    scorer = validation.own_scorer(model) if model.name in catalog.SCORE_AS_THEY_TUNE else None
    if call.name == "score" and not is_given(scorer):
        return scores.score(context, validation.default_metric(model), operands, implicit=True)
    result = scores.score(context, scores.known_name(constant(scorer, str)), operands)
    if call.name == "evaluate" and not is_constant(call.arg(3, "verbose"), 0):  # Keras prints it
        scores.show(context, result)
    return result


def use_scorer(call: Call, scorer: ScriptScorer) -> Value:
    """`scorer(model, X, y)`."""
    context = call.context
    operands: list[Value] = [
        as_data(call.arg(2, "y_true")),
        predict(context, as_model(call.arg(0)), as_data(call.arg(1, "X"))),
    ]
    if isinstance(scorer.function, Const):
        return scores.score(context, scores.known_name(constant(scorer.function, str)), operands)
    return context.call(scorer.function, operands, scorer.kwargs)
