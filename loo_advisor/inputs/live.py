"""The part of a plan that live objects describe: estimators, searches, scorers and parameter grids."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from loo_advisor.advice.folds import folds_of
from loo_advisor.concepts.models import is_own_model, named_model
from loo_advisor.core.design import Design, MetricUse, Plan
from loo_advisor.evaluate.layout import Layout
from loo_advisor.inputs.parameters import parse_params
from loo_advisor.inputs.plans import count_candidates, plan_of
from loo_advisor.inputs.request import Request


def models_of(request: Request, *, load: bool) -> tuple[Any, ...]:
    """Estimators and names. Only with `load` is the user's own code run to turn `file.py:name` into an estimator."""
    models = request.models or request.options.model
    if load and any(isinstance(model, str) and is_own_model(model) for model in models):
        from loo_advisor.evaluate.models.loading import load_model

        models = tuple(load_model(m) if isinstance(m, str) and is_own_model(m) else m for m in models)
    return tuple(named_model(model).name if isinstance(model, str) else model for model in models)


def grids_of(request: Request) -> tuple[Mapping[str, Any], ...]:
    return (*request.grids, *filter(None, [parse_params(request.options.param)]))


def live_plan(request: Request, models: Sequence[Any]) -> Plan:
    options = request.options
    candidates = count_candidates(options, len(models), grids_of(request))
    plan = plan_of(options).replace(candidates=candidates)
    if request.metrics:
        from loo_advisor.evaluate.scoring.measures import metric_name

        uses = (MetricUse(name=metric_name(each), aggregate=options.aggregate) for each in request.metrics)
        plan = plan.replace(metrics=tuple(uses))
    if not (estimators := [model for model in models if not isinstance(model, str)]):
        return plan

    from loo_advisor.evaluate.models.estimators import fresh_copy, model_facts, search_size, worst_inner_loop

    searched = max(search_size(fresh_copy(estimator, options.seed)) for estimator in estimators)
    return plan.replace(
        models=tuple(named_model(model) if isinstance(model, str) else model_facts(model) for model in models),
        inner=worst_inner_loop(estimators),
        candidates=candidates * searched,
        # A search is fitted inside each fold, so it is nested by construction.
        selection="nested" if searched > 1 and candidates == 1 else plan.selection,
    )


def with_obstacles(design: Design, cv: Any, models: Sequence[Any], layout: Layout) -> Design:
    estimators = [model for model in models if not isinstance(model, str)]
    if not (estimators or isinstance(cv, Integral)):  # any other cv has been drawn already
        return design
    from loo_advisor.inputs.obstacles import obstacles

    found = obstacles(cv, estimators, layout, folds_of(design).smallest_train)
    return design.replace(plan=design.plan.replace(obstacles=tuple(dict.fromkeys(found))))


def frozen_notices(models: Sequence[Any]) -> tuple[str, ...]:
    """A notice if a model has prefitted parts. A pretrained one is no fault, but only the user can vouch for it."""
    if not (estimators := [model for model in models if not isinstance(model, str)]):
        return ()
    from loo_advisor.evaluate.models.prefitted import prefitted_parts

    if not any(map(prefitted_parts, estimators)):
        return ()
    return ("The model has a frozen step, which no fold refits: the score leaks if it was fitted on these rows.",)
