"""Whether folds keep from training what the goal says must be unseen."""

from loo_advisor.advice.folds import folds_of
from loo_advisor.advice.goal import Goal, goal_of
from loo_advisor.core.design import Design, FoldFacts


def splits_groups(design: Design, folds: FoldFacts) -> bool:
    """The main entity, or any other that was declared, falls on both sides."""
    binding = (design.data.declared or design.data.entities[:1]) if design.data else ()
    return any(grouping.column in (folds.split_groupings or ()) for grouping in binding)


def sees_future(design: Design, folds: FoldFacts) -> bool:
    return folds.lead is not None and folds.lead <= design.options.gap


def splits_copies(design: Design, folds: FoldFacts, goal: Goal) -> bool:
    """Duplicates fall on both sides although they could be kept together."""
    copies = design.data and design.data.copies
    if not copies or not goal.unit or copies.column not in (folds.split_groupings or ()):
        return False
    return copies.column in (goal.unit.column, *goal.unit.keeps_whole)


def leaks(design: Design, folds: FoldFacts, goal: Goal) -> bool:
    return (
        (goal.new_groups and splits_groups(design, folds))
        or (goal.future and sees_future(design, folds))
        or splits_copies(design, folds, goal)
        or folds.rows_on_both_sides > 0
    )


def plan_leaks(design: Design) -> bool:
    return leaks(design, folds_of(design), goal_of(design))
