"""scikit-learn's own cross-validation: `cross_val_score` and its kin, and searches."""

from dataclasses import replace

from loo_advisor.core.record import Task
from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.facts import (
    Choice,
    Confirms,
    Evaluation,
    Fit,
    Loop,
    Marks,
    Outcome,
    Rows,
    Split,
    Use,
    Varies,
)
from loo_advisor.scripts.library import catalog, scores, splitting
from loo_advisor.scripts.values import (
    Const,
    Data,
    Entries,
    Imported,
    Instance,
    Items,
    Model,
    Table,
    Value,
    all_marks,
    constant,
    family,
    is_given,
    only,
)

FUNCTIONS = catalog.words(
    "cross_val_score cross_validate cross_val_predict permutation_test_score learning_curve validation_curve"
)


def as_model(value: Value | None) -> Model:
    if isinstance(value, Model):
        return value
    if isinstance(value, Data):
        value.estimator = value.estimator or Model(marks=value.marks)
        return value.estimator
    bases = [base.name for base in value.of.bases if isinstance(base, Imported)] if isinstance(value, Instance) else []
    tasks = [catalog.task_of(base.removesuffix("Mixin")) for base in bases]
    has_own_score = isinstance(value, Instance) and "score" in value.of.names
    return Model(marks=all_marks(value), task=None if has_own_score else next(filter(None, tasks), None))


def own_search(model: Model) -> Model | None:
    """The member that runs a cross-validation of its own when the model is fitted."""
    searching = catalog.SEARCHES | catalog.SELF_TUNING | catalog.SELF_VALIDATING | catalog.CROSS_FITTING
    return next((member for member in family(model) if member.name in searching), None)


def predictor(model: Model) -> Model:
    while model.steps and model.name in catalog.WRAPPERS:
        model = model.steps[-1]
    return model


def task_of(model: Model) -> Task | None:
    return predictor(model).task


def default_metric(model: Model) -> str | None:
    return {"regression": "r2", "classification": "accuracy", None: None}[task_of(model)]


def confirmations(model: Model, tested: Rows) -> Marks:
    choices = only(Choice, all_marks(model, model.fit.inputs if model.fit else None))
    made = [choice.evaluation for choice in choices] + [each.search for each in family(model) if each.search]
    return frozenset(Confirms(evaluation) for evaluation in made if not evaluation.tested.include(tested))


def _evaluate(context: Context, model: Model, fit: Fit, split: Split, is_search: bool = False) -> Evaluation:
    split.indexed |= fit.inputs.sources
    evaluation = Evaluation(split, model.but(), fit, fit.inputs.rows, context.place, is_search=is_search)
    context.evaluations[evaluation] = evaluation
    return evaluation


def cross_validate(call: Call) -> Value:
    context = call.context
    model, inputs, target = as_model(call.arg(0, "estimator")), call.arg(1, "X"), call.arg(2, "y")
    passed = call.arg(None, "params", "fit_params")
    gets_groups = is_given(passed) and not (
        isinstance(passed, Entries) and not any(str(key).endswith("groups") for key in passed.known)
    )
    fit = Fit(as_data(inputs).but(), as_data(target).but(), context.place, context.loops, gets_groups=gets_groups)
    fit.stops_on = _stopping_data(passed, model)
    unread = Data() if "**" in call.kwargs else None
    arrays = [inputs, target, call.arg(None, "groups")]
    split = splitting.draw(context, call.arg(None, "cv") or unread, arrays, task_of(model) == "classification")
    if call.name == "permutation_test_score":
        split.groups_passed = False  # with any splitter, they keep the permutations within groups
    elif isinstance(passed, Entries) and is_given(passed.known.get("groups")) and not own_search(model):
        split.groups_passed, split.groups = True, as_data(passed.known["groups"])
    evaluation = _evaluate(context, model, fit, split)
    evaluation.model.marks |= all_marks(call.arg(None, "scoring"), passed)
    if search := own_search(model):
        _nest(context, evaluation, search, fit)
    inherited = context.varying | confirmations(model, evaluation.tested)
    if call.name == "cross_val_predict":
        evaluation.takes_shortcuts = call.package == "loo_advisor"
        return Data("rows", *evaluation.tested, marks=inherited | {Outcome(evaluation, "prediction")})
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


def _nest(context: Context, outer: Evaluation, search: Model, fit: Fit) -> None:
    training = fit.inputs.but(parts=fit.inputs.parts | {outer.split.train})
    outer.inner = run_search(context, search, replace(fit, inputs=training), None)
    outer.inner.is_inner = True


def _stopping_data(passed: Value | None, model: Model) -> tuple[Data, ...]:
    if not isinstance(passed, Entries):
        return ()
    return stopping_data({str(key): value for key, value in passed.known.items()}, model)


def stopping_data(arguments: dict[str, Value], model: Model) -> tuple[Data, ...]:
    """The data that decides when a fit stops. Without early stopping, an evaluation set is only logged."""
    last = predictor(model)
    settings = {key.rpartition("__")[2]: value for key, value in (last.settings | arguments).items()}
    watched = next((settings[key] for key in catalog.WATCHED if key in settings), None)
    if watched is None:
        return ()
    switches = [settings[key] for key in catalog.STOPPING if key in settings]
    callbacks = settings.get("callbacks")
    listed = callbacks.items if isinstance(callbacks, Items) else [callbacks]
    stops = any(not (isinstance(switch, Const) and not switch.value) for switch in switches) or any(
        isinstance(callback, Model) and callback.name in catalog.STOPPING_CALLBACKS for callback in listed
    )
    keeps_best = last.name.startswith("CatBoost") and "use_best_model" not in settings
    if not (stops or keeps_best):
        return ()
    sets = watched.items if isinstance(watched, Items) else [watched]
    # XGBoost stops on the last of several sets, and merely logs the others.
    return tuple(as_data(each) for each in (sets[-1:] if last.name.startswith("XGB") else sets))


def apply_scoring(context: Context, evaluation: Evaluation, scoring: Value | None) -> dict[str, Marks]:
    """Note the metrics that a `scoring` argument names. The result has the marks of each one's fold scores."""
    evaluation.scored = True
    if isinstance(scoring, Entries):
        named = {str(name): scorer for name, scorer in scoring.known.items()}
    elif isinstance(scoring, Items):
        named = {str(constant(scorer, str)): scorer for scorer in scoring.items}
    else:
        return {"score": _score(context, evaluation, scoring)}
    return {name: _score(context, evaluation, scorer) for name, scorer in named.items()}


def _score(context: Context, evaluation: Evaluation, scorer: Value | None) -> Marks:
    implicit = not is_given(scorer)
    if implicit and (search := evaluation.model).name in catalog.SEARCHES and not evaluation.is_search:
        scorer = own_scorer(search)
        implicit = not is_given(scorer)
    name = default_metric(evaluation.model) if implicit else scores.known_name(constant(scorer, str))
    if scorer is None or implicit or name:
        if name:
            evaluation.uses[Use(name, "per-fold", context.place, implicit=implicit)] = None
        return frozenset([Outcome(evaluation, "fold", name)])
    outcomes = [
        each for each in only(Outcome, _run_scorer(context, evaluation, scorer)) if each.evaluation is evaluation
    ]
    if not outcomes:
        return frozenset([Outcome(evaluation, "fold")])
    return scores.returned_by_scorer(context, outcomes)


def _run_scorer(context: Context, evaluation: Evaluation, scorer: Value) -> Marks:
    """Follow the script's own scorer through one fold."""
    sources, parts = evaluation.tested
    actual = Data("rows", sources, parts | {evaluation.split.test})
    with context.inside(Loop(splits={evaluation.split})):
        fitted = evaluation.model.but(scored_in=evaluation)
        return all_marks(context.call(scorer, [fitted, actual, actual.but()], {}))


def own_scorer(search: Model) -> Value | None:
    """The scorer that a search chooses by."""
    scoring = search.settings.get("scoring")
    if isinstance(scoring, Entries):
        return scoring.known.get(constant(search.settings.get("refit"), str), Data())
    if isinstance(scoring, Items):
        return search.settings.get("refit", Data())
    return scoring or (Data() if "**" in search.settings else None)


def run_search(context: Context, search: Model, fit: Fit, groups: Value | None) -> Evaluation:
    """The cross-validation that an estimator runs inside its own `fit`."""
    cv = search.settings.get("cv") or (Data() if "**" in search.settings else None)
    in_closed_form = search.name.startswith("Ridge") and not is_given(cv)
    if in_closed_form:
        split = Split("loo", context.place)
    else:
        split = splitting.draw(context, cv, [fit.inputs, fit.target, groups], task_of(search) == "classification")
    evaluation = _evaluate(context, search, fit, split, is_search=True)
    evaluation.chooses = True
    evaluation.is_inner = search.name in catalog.CROSS_FITTING  # it matters only within an outer loop
    if in_closed_form or search.name not in catalog.SCORED_BY_FOLD:
        evaluation.scored = True  # these pool their predictions, or always use the squared error
    else:
        scoring = search.settings.get("scoring") if "**" not in search.settings else own_scorer(search)
        evaluation.score_names = tuple(apply_scoring(context, evaluation, scoring))
    return evaluation


def search_result(search: Model, name: str) -> Value | None:
    """An attribute of a fitted search."""
    if not (evaluation := search.search):
        return None
    choice = search.marks | {Choice(evaluation)}
    if name == "best_estimator_":
        candidate = search.steps[-1] if search.steps else Model()
        search.best = search.best or candidate.but(marks=candidate.marks | choice, fit=search.fit)
        return search.best
    if name == "best_score_":
        return Data("number", marks=frozenset([Outcome(evaluation, "best")]))
    if name == "cv_results_":
        means: Marks = frozenset([Outcome(evaluation, "mean")])
        return Data(columns={f"mean_test_{score}": means for score in evaluation.score_names}, table=Table())
    if name in ("scores_", "mse_path_"):
        return Data(marks=frozenset([Outcome(evaluation, "fold")]))
    return Data("summary", frozenset(), marks=choice) if name in catalog.TUNED_ATTRIBUTES else None
