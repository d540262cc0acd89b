"""Stage 3: the fits. From a schedule to held-out predictions and the final model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np

from loo_advisor.concepts.schemes import title_of
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import counted, duration
from loo_advisor.evaluate.fitting.cross_validation import CrossValidation, cross_validate
from loo_advisor.evaluate.fitting.execution import Execution
from loo_advisor.evaluate.fitting.procedure import FittedProcedure
from loo_advisor.evaluate.held_out import Collector, HeldOut
from loo_advisor.evaluate.models.user_code import describe_failure
from loo_advisor.stages.choose import Schedule
from loo_advisor.stages.evaluation import Evaluation
from loo_advisor.stages.experiment import without_leaking_rows
from loo_advisor.stages.near_perfect import carrying_inputs, is_near_perfect

Announce = Callable[[str], None]


class ShortcutDeclined(AdvisorError):
    """A shortcut stepped aside once it saw the numbers, and refitting its folds would break the budget."""


@dataclass(frozen=True)
class Executed:
    main: CrossValidation
    estimated_seconds: float
    warnings: tuple[str, ...]
    seconds: float = 0
    others: dict[str, Sequence[HeldOut]] = field(default_factory=dict)
    """By the field of `Score` that each fills."""
    final_model: Any = None
    winner: str | None = None
    """The candidate that was chosen on all rows."""
    unnested: dict[str, float] = field(default_factory=dict)
    """The candidates' scores that chose it."""
    carrying_inputs: tuple[str, ...] | None = None
    notices: tuple[str, ...] = ()


def announcement(evaluations: Sequence[Evaluation], seconds: float) -> str:
    fits = sum(each.scheme.fits for each in evaluations)
    return f"Running {evaluations[0].scheme.title}: {counted(fits, 'fit')}, about {duration(seconds)} of fitting."


def execute(schedule: Schedule, execution: Execution, announce: Announce, *, wants_model: bool) -> Executed:
    """Unless it is wanted, the final model is fitted only to name a winner or to explain a near-perfect score."""
    main, candidates = schedule.main, schedule.main.procedure.candidates
    wants_model = wants_model or len(candidates) > 1 or candidates[0].has_own_cv
    estimate = _estimate(schedule, wants_model)
    announce(announcement([main], estimate))
    start = perf_counter()
    has_test_table = bool(main.design.options.test and main.design.plan.assigned)
    validation = run_folds(main, execution, final=wants_model and not has_test_table)
    others, notices = {}, []
    for name, evaluation in schedule.others.items():
        try:
            others[name] = run_folds(evaluation, execution).repeats
        except AdvisorError as error:
            notices.append(f"There is no score for {title_of(evaluation.design)} to compare with. {error}")
    if schedule.settled.fault == "leaks" and schedule.settled.chosen == "as planned":
        others |= without_leaking_rows(main.prepared.table, main.design, validation.repeats)
    final_model, winner, unnested = FittedProcedure(None, None, {})
    carrying = None
    is_too_good = is_near_perfect(main.prepared.layout, validation.repeats[0])
    if wants_model or is_too_good:
        pricer = main.prepared.pricer
        if has_test_table:  # the final model will be tried on that table, so it must not have seen it
            pricer = pricer.on_rows(main.folds[0].train(0))
        (final_model, winner, unnested), _ = pricer.fitted_on_all_rows(main.procedure)
        if not has_test_table:
            others["training"] = [_on_training_rows(main, final_model, execution)]
    if is_too_good:
        with execution.conditions():
            carrying = carrying_inputs(main, final_model)
    seconds = perf_counter() - start

    if resumed := execution.resume_report():
        announce(resumed)
    return Executed(
        validation,
        estimate,
        warnings=tuple(map(str, execution.warnings)),
        seconds=seconds,
        others=others,
        final_model=final_model,
        winner=winner,
        unnested=unnested,
        carrying_inputs=carrying,
        notices=tuple(notices),
    )


def _estimate(schedule: Schedule, wants_model: bool) -> float:
    """The user's own model was fitted on all rows to price it, so its final fit is done."""
    main = schedule.main
    rows, prepared = len(main.prepared.layout), main.prepared
    fits_again = wants_model and prepared.candidates[0].recipe
    final_fit = prepared.pricer.fit_seconds(main.procedure, rows, rows) if fits_again else 0.0
    return final_fit + sum(each.seconds for each in (main, *schedule.others.values()))


def run_folds(evaluation: Evaluation, execution: Execution, *, final: bool = False) -> CrossValidation:
    """With `final`, the fit on all rows is made while any workers are busy with the folds."""
    prepared, procedure, options = evaluation.prepared, evaluation.procedure, evaluation.prepared.table.options

    def before_refits(splits: int) -> None:
        if splits and not procedure.why_refit() and not options.force:
            seconds = splits * prepared.pricer.refit_seconds(procedure, evaluation.folds[0])
            if seconds > max(options.budget, 2 * evaluation.seconds):
                raise ShortcutDeclined("Its refits would exceed the budget.")

    label = evaluation.scheme.title
    with prepared.pricer.sharing_cores(procedure, evaluation.folds[0], final=final):
        return cross_validate(procedure, prepared.X, prepared.layout, evaluation.folds, execution, label, before_refits)


def _on_training_rows(main: Evaluation, final_model: Any, execution: Execution) -> HeldOut:
    layout = main.prepared.layout
    everyone = Collector(np.zeros(len(layout), dtype=np.intp), layout.classes)
    try:
        with execution.conditions():
            outputs = main.procedure.outputs(final_model, main.prepared.X, layout)
    except Exception as error:
        raise AdvisorError(f"The final model failed to predict: {describe_failure(error)}") from error
    everyone.store(np.arange(len(layout)), outputs)
    return everyone.finished()
