"""What a script shows of the model that it evaluates."""

from itertools import chain

from loo_advisor.concepts.models import class_facts
from loo_advisor.core.design import ModelFacts
from loo_advisor.scripts.facts import ScriptModel, family
from loo_advisor.scripts.operations import catalog, estimators
from loo_advisor.scripts.operations.validation import predicted_task, predictor
from loo_advisor.scripts.values import Const, constant, is_constant

_ENCODERS = ("OneHotEncoder", "OrdinalEncoder")


def model_facts(model: ScriptModel) -> ModelFacts:
    last, members = predictor(model), family(model)
    steps = [each.name for each in members if each is not last and each.name not in catalog.PIPELINES]
    encoders = list(filter(_rejects_new_levels, members))
    return class_facts(last.name, steps).replace(
        strict_encoder=bool(encoders),
        encoded=_columns_given(encoders, members) if encoders else None,
        task=predicted_task(model),
        deterministic=True if all(map(_is_deterministic, members)) else None,
    )


def _columns_given(encoders: list[ScriptModel], members: list[ScriptModel]) -> tuple[str, ...] | None:
    """None unless a column transformer names the columns of each encoder."""
    named = [(family(step), columns) for member in members for step, columns in member.step_columns]
    given = [[name for parts, columns in named if encoder in parts for name in columns] for encoder in encoders]
    return tuple(chain.from_iterable(given)) if all(given) else None


def _is_deterministic(model: ScriptModel) -> bool:
    return constant(model.settings.get("random_state"), int) is not None or estimators.ignores_seed(model)


def _rejects_new_levels(model: ScriptModel) -> bool:
    is_strict = is_constant(model.settings.get("handle_unknown", Const("error")), "error")
    return model.name in _ENCODERS and is_strict and model.settings.keys().isdisjoint({"categories", "**"})
