from loo_advisor.advice.goal import goal_of
from loo_advisor.advice.phrasing import as_options
from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.concepts.schemes import scheme_of
from loo_advisor.core.design import Design
from loo_advisor.core.profile import Identifier
from loo_advisor.core.record import Severity


@rule("LOO105", "identifier-as-feature", needs="data")
def identifier_as_feature(design: Design) -> Outcomes:
    """A row or group ID is among the inputs.

    An ID says nothing about a new row, but it often follows the order in which the data was collected or sorted,
    and a model will use that. A group's ID lets the model recognise the group, which is of no use on new groups.
    It is a fair input when the model will only meet the same groups again, as when forecasting for known stores.
    In a backtest a row number may stand for a trend, and is a note.

    Other IDs are left out of the inputs by default, so this arises when you list the inputs yourself.

    ## Bad

    ```sh
    loo-advisor check examples/visits.csv --target severity --group patient --features patient,age --cv logo
    ```

    ## Good

    ```sh
    loo-advisor check examples/visits.csv --target severity --group patient --features age --cv logo
    ```
    """
    data = design.data
    if not (data and data.inspected):
        yield NotChecked("no data seen")
        return
    for identifier in data.identifiers:
        if identifier.of == "group" and not goal_of(design).new_groups:
            continue
        name = identifier.column
        how = "" if design.code else f" ({as_options({'drop': name})})"
        may_be_a_trend = identifier.of != "group" and scheme_of(design.plan).forward
        severity = "note" if may_be_a_trend else _severity(identifier)
        yield Problem(severity, _message(identifier), f"leave {name} out of the inputs{how}.", (name,))


def _severity(identifier: Identifier) -> Severity:
    return "error" if identifier.declared else "warning" if identifier.certain else "note"


def _message(identifier: Identifier) -> str:
    name = identifier.column
    if identifier.of == "group":
        claim = "is" if identifier.declared else "looks like"
        return f"The input {name} {claim} the group's ID. What a model learns from it is of no use on new groups."
    claim = "names each row" if identifier.certain else "numbers the rows, so it may be a row number"
    return (
        f"The input {name} {claim}. A model can learn the order of the file from it, and new rows have no such order."
    )
