"""A verdict holds the design that was planned. These are the one that is recommended, and the one that ran."""

from loo_advisor.advice.engine import apply_rules
from loo_advisor.advice.goal import Goal, goal_of
from loo_advisor.advice.recommend import following
from loo_advisor.core.design import Design
from loo_advisor.core.outcome import Outcome
from loo_advisor.core.report import Finding, Verdict


def recommended_design(verdict: Verdict) -> Design:
    assert verdict.recommendation is not None
    return following(verdict.design, verdict.recommendation)


def design_that_ran(outcome: Outcome) -> Design:
    planned = outcome.chosen in ("as planned", "forced")
    design = outcome.report.design if planned else recommended_design(outcome.report)
    # The rounds of a splitter such as LeavePOut are not repeats.
    repeats = outcome.scheme.repeats if design.plan.traits.default_k or design.options.cv else 1
    return design.replace(plan=design.plan.replace(repeats=repeats))


def goal_that_ran(outcome: Outcome) -> Goal:
    """With no time axis, a run on the user's own forward splits takes the order of the rows as time."""
    goal = goal_of(outcome.report.design)
    return Goal("future", stated=False) if outcome.breakdown.by_origin and not goal.future else goal


def dealt_with(outcome: Outcome) -> list[Finding]:
    """The errors and warnings about the plan that the rules no longer raise against what ran."""
    grave = [finding for finding in outcome.report.findings if finding.reaches("warning")]
    if not grave or outcome.chosen == "forced":
        return []
    ran = design_that_ran(outcome)
    # A run aggregates each metric soundly and draws the inner splits itself, whatever the plan said.
    after = apply_rules(ran.replace(plan=ran.plan.replace(stated=False, inner=None, groups_passed=False)))
    standing = {finding.code for finding in after.findings if finding.reaches("warning")}
    standing |= {entry.code for entry in after.not_checked}
    return [finding for finding in grave if finding.code not in standing]
