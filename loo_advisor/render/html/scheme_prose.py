"""A scheme as a paper would describe it."""

from collections.abc import Sequence

from loo_advisor.advice.goal import Goal
from loo_advisor.core.design import Design
from loo_advisor.core.profile import DUPLICATE_SETS, Profile
from loo_advisor.core.schemes import GROUP_ROLLING_FOLDS, HOLDOUT_FOLDS
from loo_advisor.core.words import counted, listed
from loo_advisor.render.html.words import short_name


def joined(parts: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def quoted(names: Sequence[str]) -> str:
    return listed([f"“{short_name(name)}”" for name in names])


def _groups(data: Profile | None) -> str:
    if not data or not (unit := data.unit):
        return "groups"
    if unit.column == DUPLICATE_SETS:
        return f"{unit.count:,} sets of duplicate rows (a row with no copy being a set of one)"
    if not data.inspected:
        return f"{unit.count:,} groups"
    if unit is data.linked:
        linked = [each.column for each in data.entities if each.column in unit.keeps_whole] or [data.entities[0].column]
        copies = " or being duplicates" if DUPLICATE_SETS in unit.keeps_whole else ""
        return f"{unit.count:,} groups of rows linked by {quoted(linked)}{copies}"
    return f"{unit.count:,} groups defined by {'part of ' if unit.pattern else ''}{quoted([unit.column])}"


def described(design: Design, splits: int) -> str:
    """`splits` counts those of one repeat."""
    plan, groups = design.plan, _groups(design.data)
    ours = bool(design.options.cv)  # a user's own splitter of the same kind may not shuffle, or hold out another share
    k_fold = f"{'shuffled ' * ours}{'stratified ' * plan.traits.stratified}{splits:,}-fold cross-validation"
    match plan.scheme:
        case "loo":
            text = "leave-one-out cross-validation"
        case "logo":
            text = f"leave-one-group-out cross-validation, holding out in turn each of the {groups}"
        case "kfold" | "stratified-kfold":
            text = k_fold
        case "trimmed-stratified-kfold":
            text = f"{k_fold}, with training sets trimmed to identical class counts"
        case "group-kfold" | "stratified-group-kfold":
            text = f"{k_fold}, with each of the {groups} kept within one fold"
        case "rolling" | "group-rolling":
            text = _backtest(design)
        case "holdout" | "group-holdout" if ours:
            text = _holdout(design)
        case "column":
            text = f"cross-validation on {counted(splits, 'predefined fold')}"
        case "custom":
            text = f"cross-validation on {counted(splits, 'custom split')}"
        case _:
            splitter = " or ".join(plan.traits.splitters)
            text = f"cross-validation on {counted(splits, 'split')} from scikit-learn's {splitter}"
    return f"{text}, repeated {plan.repeats:,} times" if plan.repeats > 1 else text


def _holdout(design: Design) -> str:
    data = design.data
    unit = data.unit if data and design.plan.traits.by_group else None
    share = f"1/{min(HOLDOUT_FOLDS, unit.count) if unit else HOLDOUT_FOLDS}"
    stratified = ", stratified by class" if data and data.task == "classification" else ""
    return f"a random holdout of about {share} of the {_groups(data) if unit else 'rows'}{stratified}"


def _backtest(design: Design) -> str:
    data, options = design.data, design.options
    axis = f" over {quoted(data.time.columns)}" if data and data.time and data.inspected else ""
    block = f"the next {counted(options.horizon, 'time point')}" if options.horizon else "the next block of time points"
    gap = f", except the last {options.gap:,} before the origin," if options.gap else ""
    text = (
        f"a rolling-origin backtest{axis} with {counted(design.plan.k or 1, 'origin')}, "
        f"refitting at each on all earlier time points{gap} and testing on {block}"
    )
    if design.plan.traits.by_group:
        text += (
            f", with the {_groups(data)} divided at random into up to {GROUP_ROLLING_FOLDS} sets "
            "and each set predicted from the past of the others"
        )
    return text


def inner_splits(design: Design, goal: Goal) -> str:
    folds = design.plan.inner_folds
    if goal.future:
        return f"on up to {folds:,} inner rolling origins{' with unseen groups' * goal.new_groups}"
    return f"on up to {folds:,} inner folds{' that keep each group whole' * bool(goal.unit)}"
