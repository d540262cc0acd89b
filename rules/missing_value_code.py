from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.core.design import Design
from loo_advisor.core.profile import MissingCode
from loo_advisor.core.words import counted, listed


@rule("LOO107", "missing-value-code", needs="data")
def missing_value_code(design: Design) -> Outcomes:
    """A column often holds a code such as -200 or 9999, far outside its other values.

    Loggers and surveys write such codes for "not measured". Read as numbers, they distort any model that scales or
    fits that input. In the target they decide the score, so `run` stops until `--na` marks the code as missing or
    `--ignore LOO107` says that it is a real value. For a script, a code in an input is a note, as the score stays true.

    ## Bad

    ```sh
    loo-advisor check examples/soils.csv --target carbon --cv kfold:5
    ```

    ## Good

    ```sh
    loo-advisor check examples/soils.csv --target carbon --na -999 --cv kfold:5
    ```
    """
    data = design.data
    if not (data and data.inspected):
        yield NotChecked("no data seen")
        return
    by_code: dict[float | None, list[MissingCode]] = {}
    for found in data.missing_codes:
        by_code.setdefault(found.code, []).append(found)
    for code, found_in in by_code.items():
        columns = tuple(found.column for found in found_in)
        written = None if code is None else f"{code:.12g}"
        first = found_in[0]
        subject = f"The target {first.column}" if first.column == data.target else first.column
        also = f" So {'do' if len(columns) > 2 else 'does'} {listed(columns[1:])}." if len(columns) > 1 else ""
        harm = "the score" if data.target in columns else "the model"
        mark = "replace it with NaN" if design.code else f"mark it (--na {written or 'CODE'})"
        yield Problem(
            "note" if design.code and data.target not in columns else "warning",
            f"{subject} holds {written or 'one value'} in {counted(first.rows, 'row')}, far outside its other values."
            f"{also} If that stands for missing, it distorts {harm}.",
            f"{mark}. If it is a real value, ignore LOO107.",
            columns,
        )
