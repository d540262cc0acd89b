from dataclasses import replace

from loo_advisor.advice.goal import goal_of
from loo_advisor.advice.phrasing import as_options
from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.core.design import Design
from loo_advisor.core.leaking_inputs import InputLeak, batch_evidence, leaking_inputs
from loo_advisor.core.words import joined, listed


@rule("LOO106", "target-in-features", needs="data")
def target_in_features(design: Design) -> Outcomes:
    """An input, or a simple relation among several, gives the target away or nearly does.

    The model then only has to find the formula, and no split can make its score mean anything. Such inputs were
    nearly always computed from the outcome, or along with it, and will not be known when a prediction is needed.

    `run` leaves an input out only where it gives the target exactly, up to rounding. One that comes very close may
    be a precise measurement, so it stays, and the score is also shown without it. A batch that nearly equals the
    class is a note: whatever differs between the batches then seems to predict the class.

    After a run, a near-perfect score is a note that names the inputs that carry it.

    A pass does not show that every input is known at prediction time.

    ## Bad

    ```sh
    loo-advisor check examples/orders.csv --target revenue --cv kfold:5
    ```

    ## Good

    ```sh
    loo-advisor check examples/orders.csv --target revenue --drop quantity --cv kfold:5
    ```
    """
    data = design.data
    if not data or not data.inspected or data.target is None:
        yield NotChecked("no target given" if data and data.inspected else "no data seen")
        return
    horizon = (design.spec.horizon or 1) if goal_of(design).future else None
    batches = {(batch.column,) for batch in data.confounders}
    leaks = [leak for leak in leaking_inputs(data, horizon, design.spec.gap) if leak.code == "LOO106"]
    yield from (_problem(design, leak) for leak in leaks if leak.proven)
    if suspects := [leak for leak in leaks if not leak.proven and leak.columns not in batches]:
        yield _problem(design, _as_one(suspects))
    for batch in data.confounders:
        yield Problem(
            "note",
            f"{batch_evidence(data, batch)} The score may measure the batch, even if it is no input.",
            f"score within one value of {batch.column}, or test on a batch that holds every class.",
            (batch.column,),
        )
    named = {name for leak in leaks for name in leak.columns}
    if design.carrying_inputs and set(design.carrying_inputs) <= set(data.entity_inputs):
        named.update(design.carrying_inputs)  # entities may differ far more than their own rows do
    if (carrying := design.carrying_inputs) is not None and not (named & set(carrying) if carrying else named):
        cause = f", and rest on {joined(carrying)}" if carrying else ""
        yield Problem(
            "note",
            f"The held-out predictions are near perfect{cause}.",
            f"make sure that {'these' if carrying else 'all'} inputs are known before the target is.",
            carrying,
        )
    if data.outdated and not leaks:
        yield NotChecked("profile again")


def _as_one(suspects: list[InputLeak]) -> InputLeak:
    """They raise one question, and one second score answers it."""
    first = suspects[0]
    columns = tuple(dict.fromkeys(name for leak in suspects for name in leak.columns))
    if not (others := columns[len(first.columns) :]):
        return first
    evidence = f"{first.evidence} It is also nearly given by {listed(others, in_prose=True)}."
    return replace(first, columns=columns, evidence=evidence)


def _problem(design: Design, leak: InputLeak) -> Problem:
    is_one = len(leak.columns) == 1
    how = "" if design.code else f" ({as_options({'drop': ','.join(leak.columns)})})"
    if leak.proven:
        harm = "A score would only show that the model can work that out."
        which = leak.columns[0] if is_one else "whichever is not known at prediction time"
        fix = f"leave {which} out of the inputs{how}."
    else:
        harm = "That is either a very precise measurement or the outcome in another form."
        ignore = "add `# loo-advisor: ignore[LOO106]`" if design.code else "--ignore LOO106"
        fix = f"leave out what is not known at prediction time{how}. If all is known, {ignore}."
    return Problem(leak.severity, f"{leak.evidence} {harm}", fix, leak.columns)
