from math import comb
from typing import NamedTuple

from loo_advisor.advice.optimism import is_slight
from loo_advisor.advice.rule import NotChecked, Outcomes, Problem, rule
from loo_advisor.core.code import EarlyStep, StepKind
from loo_advisor.core.design import Design
from loo_advisor.core.record import Severity
from loo_advisor.core.report import Related


class _StepWording(NamedTuple):
    severity: Severity
    deed: str
    harm: str
    stand_in: str = "a transformer"


_SLIGHT = "That seldom moves a score much."
_GRAVE = "The score can then look good on pure noise."
_EASIER = "The score then leaves out the hard cases, which new data will have."
_WORDING: dict[StepKind, _StepWording] = {
    "scaling": _StepWording("note", "learns its scale from", _SLIGHT, "StandardScaler"),
    "imputation": _StepWording("note", "takes the values that fill gaps from", _SLIGHT, "SimpleImputer"),
    "projection": _StepWording("note", "learns its components from", _SLIGHT),
    "vocabulary": _StepWording("note", "learns its vocabulary or weights from", _SLIGHT),
    "binning": _StepWording("note", "takes its cut points from", _SLIGHT),
    "filtering": _StepWording("note", "picks columns by looking at", _SLIGHT),
    "selection": _StepWording("error", "picks columns using the targets of", _GRAVE, "SelectKBest or SelectFromModel"),
    "target-encoding": _StepWording("error", "builds an input from the targets of", _GRAVE, "TargetEncoder"),
    "supervised-features": _StepWording("error", "builds inputs from the targets of", _GRAVE),
    "oversampling": _StepWording(
        "error", "makes copies of", "A row is then tested on a model that has trained on its copy."
    ),
    "shared-labels": _StepWording(
        "error", "gives one item's label to several", "Copies or pieces of that item then fall on both sides."
    ),
    "undersampling": _StepWording(
        "warning", "changes the class balance of", "The score then describes a balance that new data will not have."
    ),
    "trimming": _StepWording("warning", "uses the target to drop", _EASIER),
    "listed-rows": _StepWording("warning", "drops", _EASIER),
    "test-rows": _StepWording("error", "drops", _EASIER),
}
_DROPS_ROWS = ("trimming", "listed-rows", "test-rows")


@rule("LOO402", "preprocessing-before-split", needs="code")
def preprocessing_before_split(design: Design) -> Outcomes:
    """Something was learned from all rows before the split.

    The held-out rows have then shaped the training data. Steps that use the target or copy rows (feature selection,
    target encoding, oversampling) can score 0.9 on pure noise, and are errors. So is dropping rows from the test
    set. Dropping rows by their class, their target or a long typed list before the split is a warning.

    Scaling, imputing and projecting use no target and seldom move a score, so they are notes. Where the scores only
    tune and are never shown, the graver steps are notes and these pass. A selector is a note too where the inspected
    table shows that it keeps every column, or has so many rows that the choice adds less than 0.02 by luck.

    ## Bad

    ```python
    from sklearn.feature_selection import SelectKBest
    from sklearn.model_selection import cross_val_score
    from sklearn.svm import SVC

    best_columns = SelectKBest(k=10).fit_transform(X, y)
    scores = cross_val_score(SVC(), best_columns, y)
    ```

    ## Good

    ```python
    from sklearn.feature_selection import SelectKBest
    from sklearn.model_selection import cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import SVC

    scores = cross_val_score(make_pipeline(SelectKBest(k=10), SVC()), X, y)
    ```
    """
    if not (code := design.code):
        return
    steps: dict[StepKind, list[EarlyStep]] = {}
    grave = {(step.name, step.location) for step in code.early_steps if _WORDING[step.kind].severity != "note"}
    for step in code.early_steps:
        if _WORDING[step.kind].severity != "note" or not (code.only_tunes or (step.name, step.location) in grave):
            steps.setdefault(step.kind, []).append(step)
    for kind, (first, *others) in steps.items():
        wording = _WORDING[kind]
        if all(_is_harmless(step, design) for step in (first, *others)):
            wording = wording._replace(severity="note", harm="On this table it has too little choice to move a score.")
        rows = "rows from the test set" if kind == "test-rows" else "rows that are later held out"
        yield Problem(
            "note" if code.only_tunes else wording.severity,
            f"{first.name} ({_where(first, design)}) {wording.deed} {rows}. {wording.harm}",
            _fix(first),
            related=tuple(
                Related(label="dropped here" if kind in _DROPS_ROWS else "learned here", location=location)
                for location in dict.fromkeys(step.location for step in (first, *others))
            ),
        )
    if code.unfollowed_step:
        yield NotChecked(f"{code.unfollowed_step}() could not be followed")


def _is_harmless(step: EarlyStep, design: Design) -> bool:
    """Whether a selector keeps every column, or has few sets of columns to choose from for so many rows."""
    if not (step.keeps and design.data):
        return False
    unused = {each.column for each in design.data.left_out}  # the script may still use them
    columns = len(design.options.features or {*design.data.features, *unused})
    return 0 < columns <= step.keeps or bool(is_slight(design, comb(columns, max(step.keeps, 0)), step.share))


def _where(step: EarlyStep, design: Design) -> str:
    place = step.location
    line = f"cell {place.cell}, line {place.line}" if place.cell else f"line {place.line}"
    return line if place.path == design.location.path else f"{place.path}, {line}"


def _fix(step: EarlyStep) -> str:
    if step.kind in _DROPS_ROWS:
        return "drop rows from the training side only, after the split."
    if step.kind == "shared-labels":
        return "split the items first, or keep each one's rows together with GroupKFold."
    if step.kind.endswith("sampling"):
        return "resample only each fold's training rows, as imblearn's Pipeline does."
    if step.name.isidentifier() and step.name[0].isupper():
        return f"put the step inside the model, as in make_pipeline({step.name}(), model), and pass the raw data."
    return f"compute it from each fold's training rows, or use {_WORDING[step.kind].stand_in} inside a Pipeline."
