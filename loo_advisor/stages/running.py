"""The four stages, in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import require_own_options
from loo_advisor.core.report import Finding
from loo_advisor.evaluate.fitting.execution import Execution
from loo_advisor.inputs.profile import is_profile
from loo_advisor.inputs.request import Request
from loo_advisor.inputs.table import TableInput, load_table, naming
from loo_advisor.stages.assess import assess
from loo_advisor.stages.assessed import Assessed
from loo_advisor.stages.choose import Schedule, choose
from loo_advisor.stages.execute import Announce, Executed, ShortcutDeclined, execute
from loo_advisor.stages.leaking_inputs import without_leaking_inputs
from loo_advisor.stages.permuting import against_chance
from loo_advisor.stages.prepare import prepare

T = TypeVar("T")


@dataclass(frozen=True)
class FinishedRun(Assessed):
    schedule: Schedule
    executed: Executed


def run_stages(request: Request, announce: Announce, *, wants_model: bool = True) -> FinishedRun:
    require_own_options(request.options, "run")
    return on_table(request, partial(_run, announce=announce, wants_model=wants_model))


def on_table(request: Request, work: Callable[[TableInput, Sequence[Finding], Execution], T]) -> T:
    """What `work` makes of the table without its leaking inputs, the findings about those, and the resources."""
    options = request.options
    if is_profile(request.data):
        raise AdvisorError(f"{request.data} is a profile, which holds no values to fit. Give the table itself.")
    table = load_table(request, load_models=True)
    with (
        Execution(options.jobs, options.scheduler, options.resume, progress=True, seed=options.seed) as execution,
        naming(table.source),
    ):
        table, left_out = without_leaking_inputs(table)
        try:
            return work(table, left_out, execution)
        except ShortcutDeclined:
            design = table.design.replace(options=table.options.replace(engine="refit"))
            return work(replace(table, design=design), left_out, execution)


def _run(
    table: TableInput, left_out: Sequence[Finding], execution: Execution, announce: Announce, wants_model: bool
) -> FinishedRun:
    schedule = choose(prepare(table, execution))
    executed = execute(schedule, execution, announce, wants_model=wants_model)
    main, repeats, leaking = schedule.main, executed.main.repeats, schedule.others.get("planned")
    permutation, notices = against_chance(schedule, repeats[0], execution, announce)
    outcome = assess(schedule, replace(executed, notices=(*executed.notices, *notices)), left_out)
    outcome = outcome.replace(permutation=permutation)
    leaking_folds = leaking.folds[0] if leaking else None
    return FinishedRun(outcome, main.prepared.table, main.folds, repeats, leaking_folds, schedule, executed)
