"""scikit-learn's own cross-validation: `cross_val_score` and its kin, and searches."""

from dataclasses import replace
from math import prod

from loo_advisor.concepts.models import task_of_class
from loo_advisor.core.record import Task
from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Marks, TableView, Value
from loo_advisor.scripts.facts import Loop, ScriptEvaluation, ScriptFit, ScriptModel, ScriptSplit, Use, family
from loo_advisor.scripts.marks import Choice, Confirms, ScoreStage, Varies
from loo_advisor.scripts.operations import catalog, scores, splitting, stopping
from loo_advisor.scripts.rows import Rows
from loo_advisor.scripts.values import (
    Const,
    Entries,
    Imported,
    Instance,
    Items,
    all_marks,
    constant,
    is_constant,
    is_given,
    only,
)

_DEFAULT_DRAWS = 10
"""The `n_iter` of a randomised search."""


def as_model(value: Value | None) -> ScriptModel:
    if isinstance(value, ScriptModel):
        return value
    if isinstance(value, Data):
        born = tuple(mark.loop for mark in only(Varies, value.marks))
        value.estimator = value.estimator or ScriptModel(born=born, marks=value.marks)
    if isinstance(value, Data | Instance) and isinstance(value.estimator, ScriptModel):
        return value.estimator
    bases = [base.name for base in value.of.bases if isinstance(base, Imported)] if isinstance(value, Instance) else []
    tasks = [task_of_class(base.removesuffix("Mixin")) for base in bases]
    has_own_score = isinstance(value, Instance) and "score" in value.of.names
    return ScriptModel(marks=all_marks(value), task=None if has_own_score else next(filter(None, tasks), None))


def own_search(model: ScriptModel) -> ScriptModel | None:
    """The member that runs a cross-validation of its own when the model is fitted."""
    searching = catalog.SEARCHES | catalog.SELF_TUNING | catalog.SELF_VALIDATING | catalog.CROSS_FITTING
    members = family(model)
    is_prefit = any(
        each.name == "FrozenEstimator" or is_constant(each.settings.get("cv"), "prefit") for each in members
    )
    return None if is_prefit else next((member for member in members if member.name in searching), None)


def predictor(model: ScriptModel) -> ScriptModel:
    while model.steps and model.name in catalog.WRAPPERS:
        model = model.steps[-1]
    return model


def predicted_task(model: ScriptModel) -> Task | None:
    return predictor(model).task


def default_metric(model: ScriptModel) -> str | None:
    if predictor(model).name == "KerasRegressor":  # Keras's own wrapper scores by the loss, and SciKeras's by R²
        return None
    return {"regression": "r2", "classification": "accuracy", None: None}[predicted_task(model)]


def confirmations(model: ScriptModel, tested: Rows) -> Marks:
    choices = only(Choice, all_marks(model, model.fit.inputs if model.fit else None))
    made = [choice.evaluation for choice in choices] + [each.search for each in family(model) if each.search]
    return frozenset(Confirms(evaluation) for evaluation in made if not _took_part(tested, evaluation))


def _took_part(rows: Rows, choice: ScriptEvaluation) -> bool:
    """Whether the rows scored the candidates, or trained them."""
    return choice.all_tested.include(rows) or bool(choice.inputs and choice.inputs.rows.include(rows))


def evaluate(
    context: Context, model: ScriptModel, fit: ScriptFit, split: ScriptSplit, is_search: bool = False
) -> ScriptEvaluation:
    split.indexed |= fit.inputs.sources
    evaluation = ScriptEvaluation(split, model.but(), fit, fit.inputs.rows, context.place, is_search=is_search)
    context.evaluations[evaluation] = evaluation
    return evaluation


def cross_validate(call: Call) -> Value:
    context = call.context
    model, inputs, target = as_model(call.arg(0, "estimator")), call.arg(1, "X"), call.arg(2, "y")
    passed = call.arg(None, "params", "fit_params")
    gets_groups = _passes_groups(context, passed, model)
    fit = ScriptFit(as_data(inputs).but(), as_data(target).but(), context.place, context.loops, gets_groups=gets_groups)
    fit.stops_on = _stopping_data(context, passed, model)
    unread = Data() if "**" in call.kwargs else None
    arrays = [inputs, target, call.arg(None, "groups")]
    split = splitting.draw(context, call.arg(None, "cv") or unread, arrays, predicted_task(model) == "classification")
    if call.name == "permutation_test_score":
        split.groups_passed = False  # with any splitter, they keep the permutations within groups
    elif isinstance(passed, Entries) and is_given(passed.known.get("groups")) and not own_search(model):
        split.groups_passed, split.groups = True, as_data(passed.known["groups"])
    if split.obstacle == "no-groups" and (unread or (gets_groups and context.routes_metadata)):
        split.obstacle = None
    is_partition = split.repeats == 1 and split.scheme not in ("holdout", "group-holdout", "time-series-split")
    if call.name == "cross_val_predict" and call.package == "sklearn" and not is_partition:
        split.obstacle = "no-partition"
    evaluation = evaluate(context, model, fit, split)
    evaluation.permutes_within_groups = call.name == "permutation_test_score" and split.groups is not None
    evaluation.model.marks |= all_marks(call.arg(None, "scoring"), passed)
    if search := own_search(model):
        _nest(context, evaluation, search, fit)
    inherited = context.varying | confirmations(model, evaluation.tested)
    if call.name == "cross_val_predict":
        evaluation.takes_shortcuts = call.package == "loo_advisor"
        return Data("rows", *evaluation.tested, marks=inherited | {ScoreStage(evaluation, "prediction")})
    scores.confirm(inherited)
    results = apply_scoring(context, evaluation, call.arg(None, "scoring") or unread)
    fold_scores = Data(marks=context.varying.union(*results.values()))
    if call.name == "cross_validate":
        return Data(marks=context.varying, columns={f"test_{name}": marks for name, marks in results.items()})
    if call.name == "cross_val_score":
        return fold_scores
    mean = scores.averaged(context, fold_scores)
    if call.name == "permutation_test_score":
        return context.new_list([mean, Data(), Data("number")])
    evaluation.is_curve = True
    if call.name == "validation_curve":  # it loops over candidates
        evaluation.model.marks |= {Varies(Loop())}
    return context.new_list([*[Data()] * (1 + (call.name == "learning_curve")), fold_scores])


def _passes_groups(context: Context, passed: Value | None, model: ScriptModel) -> bool:
    """Whether `params` brings the groups to an inner splitter. Only a search takes them without metadata routing."""
    if not isinstance(passed, Entries):
        return is_given(passed)
    is_taken = context.routes_metadata or model.name in catalog.SEARCHES | catalog.SELF_VALIDATING
    return any(str(key).endswith("__groups") or (key == "groups" and is_taken) for key in passed.known)


def _nest(context: Context, outer: ScriptEvaluation, search: ScriptModel, fit: ScriptFit) -> None:
    training = fit.inputs.but(parts=fit.inputs.parts | {outer.split.train})
    outer.inner = run_search(context, search, replace(fit, inputs=training), None)
    outer.inner.is_inner = True


def _stopping_data(context: Context, passed: Value | None, model: ScriptModel) -> tuple[Data, ...]:
    if not isinstance(passed, Entries):
        return ()
    return stopping.stopping_data(context, {str(key): value for key, value in passed.known.items()}, predictor(model))


def apply_scoring(context: Context, evaluation: ScriptEvaluation, scoring: Value | None) -> dict[str, Marks]:
    """Note the metrics that a `scoring` argument names. The result has the marks of each one's fold scores."""
    evaluation.scored = True
    if isinstance(scoring, Entries):
        named = {str(name): scorer for name, scorer in scoring.known.items()}
    elif isinstance(scoring, Items):
        named = {str(constant(scorer, str)): scorer for scorer in scoring.items}
    else:
        return {"score": _score(context, evaluation, scoring)}
    return {name: _score(context, evaluation, scorer) for name, scorer in named.items()}


def _score(context: Context, evaluation: ScriptEvaluation, scorer: Value | None) -> Marks:
    implicit = not is_given(scorer)
    search = evaluation.model
    while search.name in catalog.PIPELINES and search.steps:
        search = search.steps[-1]
    if implicit and search.name in catalog.SCORE_AS_THEY_TUNE and not evaluation.is_search:
        scorer = own_scorer(search)
        implicit = not is_given(scorer)
    name = default_metric(evaluation.model) if implicit else scores.known_name(constant(scorer, str))
    if scorer is None or implicit or name:
        if name:
            evaluation.uses[Use(name, "per-fold", context.place, implicit=implicit)] = None
        return frozenset([ScoreStage(evaluation, "fold", name)])
    outcomes = [
        each for each in only(ScoreStage, _run_scorer(context, evaluation, scorer)) if each.evaluation is evaluation
    ]
    if not outcomes:
        return frozenset([ScoreStage(evaluation, "fold")])
    return scores.returned_by_scorer(context, outcomes)


def _run_scorer(context: Context, evaluation: ScriptEvaluation, scorer: Value) -> Marks:
    """Follow the script's own scorer through one fold."""
    sources, parts = evaluation.tested
    actual = Data("rows", sources, parts | {evaluation.split.test})
    with context.inside(Loop(splits={evaluation.split})):
        fitted = evaluation.model.but(scored_in=evaluation)
        return all_marks(context.call(scorer, [fitted, actual, actual.but()], {}))


def own_scorer(search: ScriptModel) -> Value | None:
    """The scorer that a search chooses by."""
    scoring = search.settings.get("scoring")
    if isinstance(scoring, Entries):
        return scoring.known.get(constant(search.settings.get("refit"), str), Data())
    if isinstance(scoring, Items):
        return search.settings.get("refit", Data())
    return scoring or (Data() if "**" in search.settings else None)


def run_search(context: Context, search: ScriptModel, fit: ScriptFit, groups: Value | None) -> ScriptEvaluation:
    """The cross-validation that an estimator runs inside its own `fit`."""
    cv = search.settings.get("cv") or (Data() if "**" in search.settings else None)
    in_closed_form = search.name.startswith("Ridge") and not is_given(cv)
    if in_closed_form:
        split = ScriptSplit("loo", context.place)
    else:
        split = splitting.draw(
            context, cv, [fit.inputs, fit.target, groups], predicted_task(search) == "classification"
        )
    evaluation = evaluate(context, search, fit, split, is_search=True)
    evaluation.candidates = _candidates(search)
    evaluation.chooses = evaluation.candidates != 1
    evaluation.is_inner = search.name in catalog.CROSS_FITTING  # it matters only within an outer loop
    if in_closed_form or search.name not in catalog.SCORED_BY_FOLD:
        evaluation.scored = True  # these pool their predictions, or always use the squared error
    else:
        scoring = search.settings.get("scoring") if "**" not in search.settings else own_scorer(search)
        evaluation.score_names = tuple(apply_scoring(context, evaluation, scoring))
    return evaluation


def _candidates(search: ScriptModel) -> int | None:
    """How many settings a search tries, where its arguments say so."""
    if search.name == "RandomizedSearchCV":
        return constant(search.settings.get("n_iter", Const(_DEFAULT_DRAWS)), int) or None
    grid = search.settings.get("param_grid")
    grids = grid.items if isinstance(grid, Items) and grid.exact else [grid]
    if search.name != "GridSearchCV" or not all(isinstance(each, Entries) and not each.others.items for each in grids):
        return None
    sizes = [[_length(values) for values in each.known.values()] for each in grids if isinstance(each, Entries)]
    return sum(map(prod, sizes)) or None if all(map(all, sizes)) else None


def _length(values: Value) -> int:
    """Zero where it is not known."""
    if not isinstance(values, Items):
        return 0
    return len(values.items) if values.exact else (values.across[0].passes or 0) if len(values.across) == 1 else 0


def search_result(search: ScriptModel, name: str) -> Value | None:
    """An attribute of a fitted search."""
    if not (evaluation := search.search):
        return None
    choice = search.marks | {Choice(evaluation)} if evaluation.chooses else search.marks
    if name == "best_estimator_":
        candidate = search.steps[-1] if search.steps else ScriptModel()
        search.best = search.best or candidate.but(marks=candidate.marks | choice, fit=search.fit)
        return search.best
    if name == "best_score_":
        return Data("number", marks=frozenset([ScoreStage(evaluation, "best" if evaluation.chooses else "mean")]))
    if name == "cv_results_":
        means: Marks = frozenset([ScoreStage(evaluation, "mean")])
        return Data(columns={f"mean_test_{score}": means for score in evaluation.score_names}, table=TableView())
    if name in ("scores_", "mse_path_"):
        return Data(marks=frozenset([ScoreStage(evaluation, "fold")]))
    return Data("summary", frozenset(), marks=choice) if name in catalog.TUNED_ATTRIBUTES else None
