from loo_advisor.advice.rule import Outcomes, Problem, rule
from loo_advisor.core.design import Design


@rule("LOO406", "no-held-out-score", needs="code")
def no_held_out_score(design: Design) -> Outcomes:
    """A model's only reported score comes from rows that it was fitted on.

    Such a score measures memory: a forest or a nearest neighbour gets it almost perfect on pure noise. It is the
    same when a model that was fitted on a training set is scored on the whole table. A training score beside a
    held-out one is fine. Where other models in the file have held-out scores, this is a note. So is the fit of a plain
    `LinearRegression` to a whole table, which usually describes that table.

    ## Bad

    ```python
    from sklearn.ensemble import RandomForestClassifier

    print(RandomForestClassifier().fit(X, y).score(X, y))
    ```

    ## Good

    ```python
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import cross_val_score

    print(cross_val_score(RandomForestClassifier(), X, y).mean())
    ```
    """
    if design.code and design.code.training_score:
        yield Problem(
            "warning" if design.code.training_score == "alone" else "note",
            "The model's only score includes the rows that it was fitted on, so it says little about new data.",
            "score it on rows that the fit has not seen, as with cross_val_score(model, X, y).",
        )
