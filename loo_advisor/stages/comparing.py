"""`compare`: several models on the same folds, each tuned inside them. No final model is fitted."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from loo_advisor.core.comparison import Compared
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import require_own_options
from loo_advisor.core.report import Finding
from loo_advisor.core.words import listed
from loo_advisor.evaluate.fitting.execution import Execution
from loo_advisor.evaluate.models.candidates import parameter_paths
from loo_advisor.evaluate.models.estimators import search_size
from loo_advisor.evaluate.scoring.differences import compare_models
from loo_advisor.inputs.request import Request
from loo_advisor.inputs.table import TableInput
from loo_advisor.stages.assess import assess
from loo_advisor.stages.assessed import Assessed, FinishedComparison
from loo_advisor.stages.choose import Schedule, settle_models
from loo_advisor.stages.command import repeating_command
from loo_advisor.stages.execute import Announce, Executed, announcement, run_folds
from loo_advisor.stages.experiment import experiment_of
from loo_advisor.stages.leaking_inputs import without_leaking_inputs
from loo_advisor.stages.prepare import Prepared, prepare
from loo_advisor.stages.running import on_table


def compare_stages(request: Request, names: Sequence[str], announce: Announce) -> FinishedComparison:
    """`names` are the user's own for the models, if any."""
    options = request.options
    require_own_options(options, "compare")
    if len(request.models or options.model) < 2 and not options.against_features:
        raise AdvisorError(
            "compare needs two models or more: give --model twice, or --against-features to compare one model on "
            "fewer inputs. To score one model, use run."
        )
    return on_table(request, partial(_compare, names=names or options.model, announce=announce))


def _compare(
    table: TableInput, left_out: Sequence[Finding], execution: Execution, names: Sequence[str], announce: Announce
) -> FinishedComparison:
    models = _prepared_models(table, execution, names)
    settled, evaluations = settle_models(list(models.values()))
    announce(announcement(evaluations, sum(each.seconds for each in evaluations)))
    validations = []
    for name, evaluation in zip(models, evaluations, strict=True):
        with _blaming(name):
            validations.append(run_folds(evaluation, execution))
    if resumed := execution.resume_report():
        announce(resumed)

    main = evaluations[-1]  # it has all the inputs
    warnings = tuple(map(str, execution.warnings))
    assessed = []
    command = repeating_command("compare", main.prepared.table, main.design, settled.chosen)
    for name, evaluation, validation in zip(models, evaluations, validations, strict=True):
        executed = Executed(validation, evaluation.seconds, warnings)
        with _blaming(name):
            outcome = assess(Schedule(settled, evaluation, {}), executed, left_out)
        outcome = outcome.replace(model=name, command=command)
        assessed.append(Assessed(outcome, evaluation.prepared.table, evaluation.folds, validation.repeats, None))

    experiment = experiment_of(main.prepared.table, main.design, main.folds, forced=settled.chosen == "forced")
    predictions = {each.outcome.model: each.repeats for each in assessed}
    compared = Compared(
        outcomes=tuple(each.outcome for each in assessed),
        differences=compare_models(experiment, main.prepared.metrics.measures, predictions),
        wins={name: dict(each.wins.most_common()) for name, each in zip(models, validations, strict=True) if each.wins},
    )
    return FinishedComparison(compared, assessed)


@contextmanager
def _blaming(model: str) -> Iterator[None]:
    try:
        yield
    except AdvisorError as error:
        raise type(error)(f"{model}: {error}") from error.__cause__


def _prepared_models(table: TableInput, execution: Execution, names: Sequence[str]) -> dict[str, Prepared]:
    """Each model as `run` would prepare it alone, with the metrics that all of them can serve."""
    tables, untuned = [], []
    for model in table.models_to_fit:
        plan = table.design.plan.replace(candidates=1 if isinstance(model, str) else search_size(model))
        tables.append(replace(table, models=(model,), grids=(), design=table.design.replace(plan=plan)))
        untuned.append(prepare(tables[-1], execution))
    labels = list(names) or [each.candidates[0].recipe or each.candidates[0].name for each in untuned]

    estimators = [each.candidates[0].estimator for each in untuned]
    paths = {name: parameter_paths(name, estimators) for grid in table.grids for name in grid}
    for place, own in enumerate(tables):
        grids = ({name: values for name, values in grid.items() if paths[name][place]} for grid in table.grids)
        tables[place] = replace(own, grids=tuple(filter(None, grids)))
    models = [prepare(own, execution) if own.grids else plain for own, plain in zip(tables, untuned, strict=True)]
    if table.options.against_features:
        fewer = _on_inputs(tables[0], table.options.against_features)
        models.insert(0, prepare(fewer, execution))
        labels.insert(0, f"{labels[0]} on {listed(fewer.dataset.profile.features, 3)}")

    served = [each for each in models[0].metrics.measures if all(each in other.metrics.measures for other in models)]
    return {
        label: replace(model, metrics=replace(model.metrics, measures=served))
        for label, model in zip(_numbered_apart(labels), models, strict=True)
    }


def _numbered_apart(labels: list[str]) -> Iterator[str]:
    for place, label in enumerate(labels):
        yield f"{label} #{labels[:place].count(label) + 1}" if label in labels[:place] else label


def _on_inputs(table: TableInput, columns: Sequence[str]) -> TableInput:
    """The same rows, groups and folds, with only these inputs. Rows that agree on a few inputs are no copies."""
    options = table.options.replace(top_features=())
    named = table.design.replace(options=options.replace(features=columns, drop=()))
    own, _ = without_leaking_inputs(replace(table, design=named).without(()))  # stops on a named input that leaks
    profile = table.dataset.profile.with_inputs_of(own.dataset.profile)
    return replace(table, design=table.design.replace(options=options), dataset=replace(table.dataset, profile=profile))
