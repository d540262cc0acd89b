from loo_advisor.advice.folds import folds_of
from loo_advisor.advice.goal import goal_of
from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.advice.units import FEWEST_OF_A_CLASS, rarest_class
from loo_advisor.concepts.schemes import scheme_of
from loo_advisor.core.design import Design
from loo_advisor.core.profile import Profile
from loo_advisor.core.record import Severity
from loo_advisor.core.words import counted


@rule("LOO204", "rare-class", needs="data")
def rare_class(design: Design) -> Outcomes:
    """A class is missing from some training fold, or is too rare to score.

    A model cannot predict a class that it never saw. With two classes that fit fails, and `nanmean` over the other
    folds can report a perfect score. Where new groups are the goal, what counts is the number of groups that hold
    a class, not its rows.

    In a script, a class that cannot fill the stratified folds is a note, as scikit-learn warns of it too. So is a
    single row among several classes, which can only lower the score.

    ## Bad

    ```sh
    loo-advisor check --class-counts 59,1 --metric accuracy
    ```

    ## Good

    ```sh
    loo-advisor check --class-counts 90,30 --metric accuracy
    ```
    """
    data, plan = design.required_data, design.plan
    if not (rarest := rarest_class(data, goal_of(design))):
        if data.lacks_class_counts:
            yield NotChecked(_no_counts(data))
        return
    count, unit = rarest
    evidence = f"The rarest class occurs in {counted(count, unit)}."
    more = "collect more of it, or merge it with another class."
    if count == 1 or folds_of(design).train_lacks_class:
        fix = more if count == 1 else "use stratified folds or, over time, start after every class has occurred."
        lone: Severity = "note" if design.code and count == 1 and len(data.class_counts or ()) > 2 else "error"
        yield Problem(lone, f"{evidence} Some fold trains without a class, and so can never predict it.", fix)
    elif scheme_of(plan).stratified and plan.k and count < plan.k:
        severity: Severity = "note" if design.code else "warning"  # scikit-learn only warns, and goes on
        yield Problem(severity, f"{evidence} That cannot fill {plan.k} stratified folds.", f"use {count} folds.")
    elif count < FEWEST_OF_A_CLASS:
        yield Problem("note", f"{evidence} Any score for it rests on those few.", more)


def _no_counts(data: Profile) -> str:
    if not data.inspected:
        return "no class counts given"
    return "the profile was made for regression: profile again" if data.target else "no target given"
