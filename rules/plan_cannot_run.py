from loo_advisor.advice.rule import Outcomes, Problem, rule
from loo_advisor.concepts.schemes import scheme_of
from loo_advisor.concepts.tasks import stratifies
from loo_advisor.core.code import Obstacle
from loo_advisor.core.design import Design
from loo_advisor.core.words import listed

_WORDING: dict[Obstacle, tuple[str, str]] = {
    "no-groups": ("The splitter holds out groups, but is given none, so it raises.", "pass groups= along with it."),
    "stratified-rows": (
        "There is one stratified fold for each row, so no class can fill them and scikit-learn raises. "
        "For a classifier, an integer cv stratifies.",
        "use cv=LeaveOneOut().",
    ),
    "no-partition": (
        "scikit-learn's cross_val_predict raises unless each row is tested exactly once, and these splits differ.",
        "use loo_advisor.cross_val_predict or cross_val_score.",
    ),
    "spent-folds": (
        "split() returns a generator, which is empty the second time that it is used. That model gets no score.",
        "keep the folds in a list, as in folds = list(cv.split(X, y)).",
    ),
}


@rule("LOO205", "plan-cannot-run")
def plan_cannot_run(design: Design) -> Outcomes:
    """scikit-learn would raise on this plan, or give it no score.

    A group splitter needs groups. Stratified folds need classes, each with a row for every fold. scikit-learn's
    `cross_val_predict` needs splits that test each row once. The generator from `split()` serves one pass. An
    encoder that rejects unknown levels fails in the fold that tests a level's only row, and the mean is then NaN.

    In Python, `check` tries the splitters inside a live model on the real target, without fitting it.

    ## Bad

    ```python
    from sklearn.model_selection import cross_val_score
    from sklearn.svm import SVC

    scores = cross_val_score(SVC(), X, y, cv=len(X))
    ```

    ## Good

    ```python
    from sklearn.model_selection import LeaveOneOut, cross_val_score
    from sklearn.svm import SVC

    scores = cross_val_score(SVC(), X, y, cv=LeaveOneOut())
    ```
    """
    data, plan, code = design.data, design.plan, design.code
    if code and code.obstacle:
        yield Problem("error", *_WORDING[code.obstacle])
    for obstacle in plan.obstacles:
        yield Problem("error", obstacle, "pass a splitter that suits these rows, such as KFold or LeaveOneOut.")
    if not data:
        return
    scheme = scheme_of(plan)
    if code and scheme.stratified and data.target and not stratifies(data) and code.stratifies_target:
        yield Problem(
            "error",
            f"{data.target} is a quantity, and stratified folds need classes, so scikit-learn raises.",
            "use KFold(shuffle=True).",
        )
    tests_every_row = scheme.is_known and not scheme.forward and plan.k != 1
    strict = [model.encoded for model in plan.models if model.strict_encoder]
    lone = tuple(name for name in data.lone_levels if any(each is None or name in each for each in strict))
    if lone and tests_every_row:
        yield Problem(
            "warning",
            f"A level of {listed(lone)} occurs only once, and the encoder rejects levels that it has not "
            "seen. The fold that tests that row gets no score.",
            'give the encoder handle_unknown="ignore".',
            lone,
        )
