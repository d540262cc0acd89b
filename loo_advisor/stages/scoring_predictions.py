"""`score`: the last stage of a run, for predictions that were made elsewhere."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from loo_advisor.advice.engine import judge
from loo_advisor.advice.folds import plan_leaks
from loo_advisor.advice.goal import goal_of
from loo_advisor.concepts.schemes import scheme_of, title_of
from loo_advisor.concepts.tasks import TASKS
from loo_advisor.core.comparison import Compared
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import require_own_options
from loo_advisor.core.outcome import Outcome, SchemeRun
from loo_advisor.core.report import Unchecked, Verdict
from loo_advisor.core.words import listed
from loo_advisor.evaluate.folds.base import Forward, Partition
from loo_advisor.evaluate.folds.inspection import inspect_folds
from loo_advisor.evaluate.scoring.assess import assess, baselines_of
from loo_advisor.evaluate.scoring.breakdown import RowLosses
from loo_advisor.evaluate.scoring.differences import compare_models
from loo_advisor.evaluate.scoring.measures import Measure
from loo_advisor.evaluate.scoring.subgroups import scores_by
from loo_advisor.inputs.prediction_table import PredictionTable, load_predictions
from loo_advisor.inputs.request import Request
from loo_advisor.inputs.rows import row_names
from loo_advisor.inputs.sources import load_source
from loo_advisor.inputs.table import naming
from loo_advisor.stages.assessed import Assessed, FinishedComparison, library_versions
from loo_advisor.stages.command import repeating_command
from loo_advisor.stages.experiment import experiment_of, without_leaking_rows
from loo_advisor.stages.measures import Metrics, is_served, metrics_for

_RULES_ON_FOLDS = ("LOO101", "LOO102", "LOO103", "LOO104", "LOO108")
_RULES_ON_INPUTS = ("LOO103", "LOO104")
"""They compare rows by their inputs. The rules left out are about a model, its inputs or its code."""
_ABOUT_FITTING = ("model", "param", "top_features", "test", "repeats")


def score_stages(request: Request, values: Mapping[str, Any]) -> FinishedComparison:
    """`values` holds predictions that are no columns of the table, by the name of their model."""
    require_own_options(request.options, "score")
    if request.models or request.grids or any(getattr(request.options, name) for name in _ABOUT_FITTING):
        raise AdvisorError("score fits nothing, so it takes no model, parameters, repeats or test table. Use run.")
    source = load_source(request)
    with naming(source):
        return _scored(load_predictions(request, source, values))


def _scored(loaded: PredictionTable) -> FinishedComparison:
    table, dataset = loaded.table, loaded.table.dataset
    design = table.design.replace(goal=goal_of(table.design))
    metrics, notices = _served(loaded)
    verdict = _audit(loaded).replace(notices=(*dataset.notices, *notices, *_caveats(loaded)))
    scheme, splits = scheme_of(design.plan), sum(map(len, loaded.folds))
    has_folds = bool(table.given) or splits > len(loaded.folds)
    title = title_of(design) if has_folds else "one test set"
    experiment = experiment_of(table, design, loaded.folds if has_folds else ())
    ran = SchemeRun(scheme=scheme.name, title=title, repeats=design.plan.repeats, splits=splits, fits=0)
    as_typed = replace(table, design=design.replace(options=loaded.options))
    command = repeating_command("score", as_typed, design, "as planned")
    if not loaded.options.predicted:
        command = f"{command.removesuffix(')')}, predicted=predicted)"
    assessed, measures = [], metrics.measures
    for name, repeats in loaded.models.items():
        others = without_leaking_rows(table, design, repeats) if verdict.leaks else {}
        baselines = loaded.baselines or baselines_of(replace(experiment, folds=table.given or ()), repeats)
        breakdown = RowLosses(experiment, measures[0], repeats).breakdown(row_names(dataset), experiment.layout.entity)
        outcome = Outcome(
            report=verdict,
            design=design,
            model=name,
            candidates=1,
            scheme=ran,
            inner_scheme="",
            chosen="as planned",
            plan_fault="leaks" if verdict.leaks else None,
            engine="elsewhere",
            scores=assess(experiment, measures, repeats, others, baselines=baselines),
            by=scores_by(experiment, measures, repeats, *dataset.by) if dataset.by else (),
            positive=metrics.positive,
            breakdown=breakdown if table.given else breakdown.replace(by_step=()),  # steps count from a training row
            estimated_seconds=0,
            seconds=0,
            seed=table.options.seed,
            versions=library_versions(),
            command=command,
        )
        assessed.append(Assessed(outcome, table, table.given or (), repeats, None))
    outcomes = tuple(each.outcome for each in assessed)
    differences = compare_models(experiment, measures, loaded.models)
    return FinishedComparison(Compared(outcomes=outcomes, differences=differences), assessed)


def _served(loaded: PredictionTable) -> tuple[Metrics, list[str]]:
    """The metrics that these predictions and folds support, and notices about the default ones that they do not."""
    layout, spec = loaded.table.layout, loaded.table.design.spec
    metrics = metrics_for(loaded.table)
    tests = [Partition(each.scoring_fold) for each in loaded.folds]

    def obstacle(measure: Measure) -> str | None:
        if measure.scorer:
            return "it needs the fitted model"
        for name, (first, *_) in loaded.models.items():
            if not is_served(measure, first.outputs, layout):
                return f"{name} holds labels, not probabilities"
        if not measure.metric.can_be_pooled and inspect_folds(tests, layout, {}, spec).test_lacks_variety:
            return f"it is taken fold by fold, and some fold {TASKS[layout.task].lacks_variety}"
        return None

    obstacles = {each.metric.name: reason for each in metrics.measures if (reason := obstacle(each))}
    notices = [
        f"There is no {listed([name for name in obstacles if obstacles[name] == reason])}: {reason}."
        for reason in dict.fromkeys(obstacles.values())
    ]
    served = [each for each in metrics.measures if each.metric.name not in obstacles]
    if notices and not (metrics.are_defaults and served):
        raise AdvisorError(notices[0])
    return replace(metrics, measures=served), notices


def _audit(loaded: PredictionTable) -> Verdict:
    verdict, has_inputs = judge(loaded.table.design), bool(loaded.table.dataset.profile.features)
    examined = [code for code in _RULES_ON_FOLDS if has_inputs or code not in _RULES_ON_INPUTS]
    blind = [Unchecked(code=code, reason="no --features were named") for code in _RULES_ON_INPUTS if not has_inputs]
    return verdict.replace(
        findings=tuple(each for each in verdict.findings if each.code in examined),
        passed=tuple(code for code in verdict.passed if code in examined),
        not_checked=(*(each for each in verdict.not_checked if each.code in examined), *blind),
    )


def _caveats(loaded: PredictionTable) -> Iterator[str]:
    yield (
        "A table cannot show that these rows were really held out: from the fit, and from any preprocessing, "
        "tuning or early stopping. If they were not, the scores flatter."
    )
    yield from loaded.assumptions
    if isinstance(loaded.folds[0], Forward) and loaded.table.request.cv is None:
        yield (
            "The folds follow each other in time, so they are taken as a backtest, each trained on earlier rows only. "
            "If they trained on all other folds, give --unseen block."
        )
    elif plan_leaks(loaded.table.design):
        yield "To train again on sound folds, write them with `loo-advisor split`."
    elif not loaded.table.given and len(loaded.folds[0]) == 1:
        yield "No folds were audited, and the rows count as one test set. If there are folds, give --cv column:COL."
    if not loaded.table.given and not loaded.baselines:
        yield "The baseline is fitted on the scored rows. For a fair one, add the training rows with the fold -1."
