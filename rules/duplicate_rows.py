from loo_advisor.advice.folds import folds_of
from loo_advisor.advice.goal import goal_of
from loo_advisor.advice.metric_fit import unknown_folds
from loo_advisor.advice.optimism import are_few
from loo_advisor.advice.recommend import options_for
from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.concepts.axes.copies import COPIES
from loo_advisor.core.design import Design
from loo_advisor.core.words import counted


@rule("LOO103", "duplicate-rows", needs="data")
def duplicate_rows(design: Design) -> Outcomes:
    """Identical or near-identical rows, beyond chance, fall on both sides of a split.

    A flexible model answers a test row by recalling its copy. Copies that a few discrete columns produce by chance
    are no leak, and get a note at most. Tight families with one outcome each, such as augmented samples, analogues
    or homologous sequences, count as near copies. Group schemes keep each set of copies on one side. In the table that
    a script reads, near copies are a note, and so are exact ones in under 4% of the rows, with each class counted
    as the rarest.

    ## Bad

    ```sh
    loo-advisor check examples/assays.csv --target yield --cv kfold:10
    ```

    ## Good

    ```sh
    loo-advisor check examples/assays.csv --target yield --cv group-kfold:10
    ```
    """
    data, goal, folds = design.data, goal_of(design), folds_of(design)
    if not (data and data.inspected):
        yield NotChecked("no data seen")
        return
    if not (duplicates := data.duplicates) or goal.rows_declared:
        return
    if folds.split_groupings is None:
        yield NotChecked(unknown_folds(design))
    elif duplicates.sets.column in folds.split_groupings:
        kind = "copies" if duplicates.exact else "copies or near copies"
        evidence = f"{duplicates.copies:,} of {counted(data.rows, 'row')} are {kind} of an earlier row"
        is_slight = design.code and are_few(duplicates.copies, data)
        if "copies" in goal.axes and COPIES.leaks(design, folds) and not is_slight:
            fix = "remove the copies, or keep them together" if duplicates.exact else "keep each set of them together"
            dismissal = "add `# loo-advisor: ignore[LOO103]`" if design.code else "say --unseen row"
            yield Problem(
                "warning",
                f"{evidence}, too detailed to be coincidence. A model can answer a test row by recalling its copy.",
                f"{fix}{'' if design.code else options_for(design)}. If such copies will recur in use, {dismissal}.",
            )
        else:
            yield Problem("note", f"{evidence}, and may fall on both sides.", "if they are one record, keep only one.")
