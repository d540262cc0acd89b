"""The command, or the Python call, that repeats a run with nothing left to inference."""

import shlex

from loo_advisor.advice.folds import folds_of, plan_leaks
from loo_advisor.advice.phrasing import as_options, is_table_file, plan_options, python_call, structure, unseen_option
from loo_advisor.concepts.schemes import parse_scheme
from loo_advisor.core.design import Design
from loo_advisor.core.outcome import Chosen
from loo_advisor.inputs.table import TableInput

_NO_EFFECT_ON_SCORES = {
    "jobs",
    "scheduler",
    "resume",
    "select",
    "extend_select",
    "fail_on",
    "verbose",
    "nested",
    "holdout",
    "measure",
}


def repeating_command(command: str, table: TableInput, design: Design, chosen: Chosen) -> str:
    options, request = table.options, table.request
    given = options.model_dump(exclude_defaults=True, exclude=_NO_EFFECT_ON_SCORES)
    if chosen in ("recommended", "instead of the plan"):
        given |= plan_options(design)
        if (fold_column := parse_scheme(options.cv).column) and not options.features:
            given["drop"] = (*options.drop, fold_column)
        if design.plan.inner_folds != options.inner_folds:
            given["inner_folds"] = design.plan.inner_folds
    # Folds that contradict a guess are scored as given, but would give way once it was declared.
    may_declare = chosen != "as planned" or not plan_leaks(design) or folds_of(design).splits == 1
    if may_declare and design.data and design.data.entities and design.data.calendar:
        given |= unseen_option(design)
    if options.test and design.plan.assigned:
        del given["cv"]
    if request.test is not None:
        del given["test"]
    if not request.options.gap:  # one that a splitter brought goes with it
        given.pop("gap", None)
    target = given.pop("target")
    given = (structure(design) if may_declare else {}) | given
    objects = {
        "cv": request.cv is not None,
        "model": request.models,
        "metric": request.metrics,
        "params": request.grids,
        "test": request.test is not None,
    }
    live = [key for key, is_given in objects.items() if is_given and key not in given]
    if (is_table_file(design.location.path) or design.location.path == "-") and not live and not request.columns:
        return f"loo-advisor {command} {shlex.quote(design.location.path)} {as_options({'target': target, **given})}"
    return python_call(command, design, given).removesuffix(")") + "".join(f", {key}={key}" for key in live) + ")"
