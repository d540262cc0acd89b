"""What a script shows of the model that it evaluates."""

from loo_advisor.core.design import ModelFacts
from loo_advisor.scripts.library import catalog
from loo_advisor.scripts.library.validation import predictor, task_of
from loo_advisor.scripts.values import Model, constant, family

_SHORTCUTS = ("linear", "ridge", "lasso", "logistic", "pls", "knn", "lda")
_EXACT_SOLVERS = ("lbfgs", "liblinear", "newton-cg", "newton-cholesky", "cholesky", "svd", "lsqr", "eigen")


def model_facts(model: Model) -> ModelFacts:
    last, members = predictor(model), family(model)
    recipe = catalog.RECIPES.get(last.name)
    has_only_scalers = all(each is last or each.name in ("StandardScaler", *catalog.PIPELINES) for each in members)
    return ModelFacts(
        name=last.name,
        recipe=recipe,
        task=task_of(model),
        deterministic=True if all(map(_is_deterministic, members)) else None,
        unstable=catalog.is_tree(last.name),
        shortcut=recipe in _SHORTCUTS and has_only_scalers,
    )


def _is_deterministic(model: Model) -> bool:
    if constant(model.settings.get("random_state"), int) is not None:
        return True
    is_exact = constant(model.settings.get("solver"), str) in _EXACT_SOLVERS
    return catalog.ignores_seed(model.name, model.settings.keys() - ({"solver"} if is_exact else set()))


def is_scale_free(model: Model) -> bool:
    steps = [each for each in family(model) if each.name not in catalog.SEARCHES | catalog.PIPELINES]
    return len(steps) == 1 and (steps[0].name == "LinearRegression" or catalog.is_tree(steps[0].name))
