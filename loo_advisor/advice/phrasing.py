"""A plan in words, as command-line options and as Python. Users' names are always quoted, so they stay text."""

import shlex
from typing import Any

from loo_advisor.advice.folds import folds_of
from loo_advisor.advice.goal import goal_of
from loo_advisor.core.design import Design
from loo_advisor.core.options import READING_OPTIONS, Options
from loo_advisor.core.profile import DUPLICATE_SETS, Profile
from loo_advisor.core.record import Aggregate
from loo_advisor.core.schemes import SCHEMES

FRAME, ARRAYS, COUNTS = "<frame>", "<arrays>", "<counts>"
"""The `source` of inputs that are not files."""
_NOT_TABLES = (".py", ".ipynb", ".toml", ".profile.json")


def unit_name(data: Profile | None) -> str:
    if not data or not data.unit:
        return "group"
    unit = data.unit if len(data.declared) > 1 else next(iter(data.entities), data.unit)
    if unit.column == DUPLICATE_SETS:
        return "set of duplicates"
    return f"entity in {unit.column}" if unit.pattern else unit.column


def scheme_title(design: Design) -> str:
    plan = design.plan
    title = plan.traits.title.format(k=f"{plan.k:,}" if plan.k else "k", unit=unit_name(design.data))
    if plan.scheme == "kfold" and plan.reshuffled and not design.code:
        title = f"shuffled {title}"
    if plan.traits.name.endswith("holdout") and (splits := folds_of(design).splits or 1) > 1:
        return title.replace("one holdout", f"{splits:,} holdouts")
    if plan.k == 1:
        title = title.replace("origins", "origin")
    return f"{title}, repeated {plan.repeats} times" if plan.repeats > 1 else title


def assumption(design: Design) -> str:
    goal, data = goal_of(design), design.data
    opening = "As declared," if goal.stated else "Assumes that"
    if goal.unseen == "row":
        return f"{opening} the model will predict new rows like these."
    groups = f"new values of {unit_name(data)}"
    if goal.unseen == "group":
        return f"{opening} the model will predict for {groups}."
    time = ", ".join(data.time.columns) if data and data.time else "time"
    whose = f" for {groups}" if goal.new_groups else ""
    return f"{opening} the model will predict later values of {time}{whose}, from inputs known by then."


def as_options(values: dict[str, Any]) -> str:
    words = []
    for key, value in values.items():
        flag = f"--{key.replace('_', '-')}"
        for item in value if isinstance(value, tuple | list) else [value]:
            if item is not None and item is not False:
                words.append(flag if item is True else f"{flag} {shlex.quote(str(item))}")
    return " ".join(words)


def structure(design: Design) -> dict[str, Any]:
    """The options that declare what the plan rests on."""
    data, goal, options = design.data, goal_of(design), design.options
    values: dict[str, Any] = {}
    if data and data.inspected and goal.new_groups and data.entities:
        declared = [grouping.column for grouping in data.declared]
        values |= {"group": declared or [data.entities[0].column], "group_pattern": data.entities[0].pattern}
    if data and data.time and goal.future:
        values |= {"time": list(data.time.columns)} if data.inspected else {}
        values |= {"horizon": options.horizon, "gap": options.gap or None}
    return {key: value for key, value in values.items() if value}


def plan_options(design: Design) -> dict[str, Any]:
    plan = design.plan
    return {"cv": plan.traits.spelled(plan.k), "repeats": plan.repeats if plan.repeats > 1 else None}


def command_options(design: Design, aggregate: Aggregate) -> str:
    plan, data = design.plan, design.data
    tunes = plan.candidates != 1
    return as_options(
        {
            **structure(design),
            "unseen": design.options.unseen
            if data and ((data.groups and data.time) or not structure(design))
            else None,
            **plan_options(design),
            "aggregate": aggregate if aggregate == "pooled" else None,
            "nested": tunes,
            "inner_folds": plan.inner_folds if tunes and plan.inner_folds != Options().inner_folds else None,
        }
    )


def python_code(design: Design, aggregate: Aggregate) -> str:
    lines = _scikit_learn_code(design) or _own_splitter_code(design)
    if aggregate == "pooled":
        lines.append("# Compute the metric on each repeat's held-out predictions together, as loo_advisor.run does.")
    if design.plan.candidates != 1:
        lines.append("# Choose among the candidates inside each training fold, as loo_advisor.run does.")
    return "\n".join(lines)


def _scikit_learn_code(design: Design) -> list[str] | None:
    """None where no scikit-learn splitter draws these folds. For bare counts, the nearest one."""
    plan, data, options = design.plan, design.data, design.options
    scheme = plan.traits
    assert data is not None
    unit = data.unit if scheme.by_group else None
    plain_unit = not unit or (unit in data.groups and not unit.pattern)
    exact = scheme.name in ("loo", "kfold", "stratified-kfold", "logo") or (
        scheme.name == "group-kfold" and plan.repeats == 1
    )
    if data.inspected and not (exact and plain_unit and not data.rows_without_target):
        return None
    seed = f"random_state={options.seed}"
    note = ""
    if unit:
        named = data.inspected and design.location.path != ARRAYS
        note = f"  # with groups=frame[{unit.column!r}]" if named else "  # with groups=groups"
    if scheme.forward:
        name, arguments = "TimeSeriesSplit", f"n_splits={max(plan.k or 2, 2)}, gap={options.gap}"
        note = "  # for one row a time point, sorted by time"
    elif scheme.name.endswith("holdout"):
        name, arguments = scheme.splitters[0], f"n_splits=1, test_size=0.2, {seed}"
    elif not scheme.default_k:
        name, arguments = scheme.splitters[0], ""
    else:
        splitters = scheme.splitters or SCHEMES["stratified-kfold"].splitters
        name, arguments = splitters[0], f"n_splits={plan.k}, shuffle=True, {seed}"
        if plan.repeats > 1 and not scheme.by_group:
            name, arguments = splitters[1], f"n_splits={plan.k}, n_repeats={plan.repeats}, {seed}"
    return [f"from sklearn.model_selection import {name}", f"cv = {name}({arguments}){note}"]


def _own_splitter_code(design: Design) -> list[str]:
    options = design.options
    keywords = options.model_dump(include={"task", "features", "drop", *READING_OPTIONS}, exclude_defaults=True)
    keywords |= {**structure(design), **plan_options(design), "seed": options.seed or None}
    return ["import loo_advisor", f"cv = {python_call('make_splitter', design, keywords)}"]


def is_table_file(source: str) -> bool:
    return source not in (FRAME, ARRAYS, COUNTS, "-") and not source.endswith(_NOT_TABLES)


def python_call(function: str, design: Design, keywords: dict[str, Any]) -> str:
    """A call on the design's own file or, for data in memory, on `frame` or on `X, y, groups, times`."""
    source, target, keywords = design.location.path, design.data and design.data.target, dict(keywords)
    arguments = [repr(source) if is_table_file(source) else "frame", repr(target)]
    if source == ARRAYS:
        arguments = ["X", "y"]
        keywords.pop("features", None)
        for role in ("group", "time"):
            if list(keywords.get(role, ())) == [role]:
                arguments.append(f"{role}={keywords.pop(role)[0]}s")
    for key, value in keywords.items():
        if value is not None:
            arguments.append(f"{key}={value[0] if isinstance(value, list | tuple) and len(value) == 1 else value!r}")
    return f"loo_advisor.{function}({', '.join(arguments)})"
