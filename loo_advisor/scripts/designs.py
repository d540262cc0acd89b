"""Evaluations, as the designs that rules read."""

from collections import Counter, defaultdict

from loo_advisor.core.code import CodeFacts, EarlyStep, Exposure
from loo_advisor.core.design import Design, FoldFacts, InnerLoop, MetricUse, ModelFacts, Plan
from loo_advisor.core.options import Options
from loo_advisor.core.record import Location
from loo_advisor.core.schemes import SCHEMES
from loo_advisor.scripts import leaks
from loo_advisor.scripts.facts import Evaluation, Place, Split, Use, Varies
from loo_advisor.scripts.library import catalog
from loo_advisor.scripts.library.validation import family, predictor, task_of
from loo_advisor.scripts.table_use import table_use
from loo_advisor.scripts.values import Model, all_marks, constant, is_given

_SHORTCUTS = ("linear", "ridge", "lasso", "logistic", "pls", "knn", "lda")


def designs_of(evaluations: list[Evaluation], path: str, options: Options) -> tuple[Design, ...]:
    """One design for each evaluation. Those that differ only in their models are one."""
    script = _Script(
        [each for each in evaluations if each.scored or each.shown or not each.split.is_holdout], path, options
    )
    models: dict[Design, dict[ModelFacts, None]] = defaultdict(dict)
    for evaluation in script.evaluations:
        if not script.is_inner(evaluation):
            models[script.design(evaluation)][_model_facts(evaluation.model)] = None
    designs = [
        design.replace(plan=design.plan.replace(models=tuple(facts) if all(each.name for each in facts) else ()))
        for design, facts in models.items()
    ]
    return tuple(sorted(designs, key=lambda design: (design.location.cell or 0, design.location.line or 0)))


class _Script:
    """A file's evaluations, and how they stand to each other."""

    def __init__(self, evaluations: list[Evaluation], path: str, options: Options) -> None:
        self.evaluations, self.path, self.options = evaluations, path, options
        self.tested_splits = {each.split for each in evaluations if each.scored or each.shown}
        self.nested = {each.inner.model.origin for each in evaluations if each.inner}
        self.nested |= {each.model.origin for each in evaluations if each.is_search and self._around(each)}
        self.tests_of_fit = Counter(each.fit.inputs for each in evaluations if each.fit)
        self.choosers: dict[Split, Evaluation] = {}
        for each in evaluations:
            for split in self._around(each) if each.chooses else ():
                self.choosers.setdefault(split, each)

    def _around(self, evaluation: Evaluation) -> list[Split]:
        """The scored splits whose training rows it runs within."""
        return [
            part.of
            for part in evaluation.tested.parts
            if part.side == "train" and isinstance(part.of, Split) and part.of in self.tested_splits
        ]

    def is_inner(self, evaluation: Evaluation) -> bool:
        is_nested = any(not split.is_holdout for split in self._around(evaluation))
        return evaluation.is_inner or (evaluation.chooses and is_nested)

    def _has_test_set(self, evaluation: Evaluation) -> bool:
        """Whether its choice is also scored on rows that took no part in it."""
        is_nested_too = evaluation.is_search and evaluation.model.origin in self.nested
        return evaluation.confirmed or bool(self._around(evaluation)) or is_nested_too

    def _at(self, place: Place | None) -> Location | None:
        return place and self._location(place)

    def _location(self, place: Place) -> Location:
        return Location(path=self.path, cell=place.cell, line=place.line)

    def design(self, evaluation: Evaluation) -> Design:
        split = evaluation.split
        tuner = self._tuner(evaluation)
        shows_best = evaluation.best_shown_at if not self._has_test_set(evaluation) else None
        only_tunes = evaluation.chooses and not evaluation.shown
        exposures = [
            Exposure(how=how, location=self._location(place))
            for how, place in leaks.exposures(evaluation)
            if (evaluation.scored or evaluation.shown)
            and not (how == "early-stopping" and self._is_validation_set(evaluation))
        ]
        code = CodeFacts(
            table=table_use(evaluation),
            early_steps=tuple(
                dict.fromkeys(
                    EarlyStep(name=step.name, lesson=step.lesson, location=self._location(step.place))
                    for step in leaks.early_steps(evaluation)
                )
            ),
            scale_free=_is_scale_free(evaluation.model),
            only_tunes=only_tunes,
            exposures=tuple(exposures),
            fit_followed=leaks.is_followed(evaluation),
            tuned_at=self._at(tuner and tuner.place),
            best_score_at=self._at(shows_best),
            spread_at=self._at(evaluation.spread_at),
        )
        repeats, reshuffled = _repeats(evaluation)
        scheme = _scheme(evaluation)
        plan = Plan(
            scheme=scheme,
            k=split.k,
            repeats=repeats,
            reshuffled=reshuffled,
            metrics=tuple(self._metric(use) for use in _distinct(evaluation)),
            candidates=None if evaluation.chooses or tuner else 1,
            selection="reported"
            if tuner or shows_best or not evaluation.chooses
            else "holdout"
            if self._has_test_set(evaluation)
            else "tuning-only",
            inner=self._inner(evaluation),
            groups_passed=split.groups_passed,
        )
        one_row = scheme not in (None, "loo") and split.one_row
        folds = FoldFacts(smallest_test=1, largest_test=1, test_lacks_variety=1.0) if one_row else None
        return Design(
            location=self._location(evaluation.place), options=self.options, plan=plan, folds=folds, code=code
        )

    def _tuner(self, evaluation: Evaluation) -> Evaluation | None:
        """The evaluation that chose this one's recipe on the rows that this one holds out, and reports."""
        if not evaluation.shown or evaluation.chooses or evaluation.is_curve or self._around(evaluation):
            return None
        return next(
            (
                each
                for each in leaks.choices_behind(evaluation)
                if each.tested.include(evaluation.tested) and not each.confirmed
            ),
            None,
        )

    def _is_validation_set(self, evaluation: Evaluation) -> bool:
        """Stopping on a validation set is sound when there is a test set too."""
        fit = evaluation.fit
        has_test_set = evaluation.split.is_holdout and fit is not None and (self.tests_of_fit[fit.inputs] > 1)
        return has_test_set or bool(self._around(evaluation))

    def _metric(self, use: Use) -> MetricUse:
        facts = use._asdict()
        return MetricUse(location=self._location(facts.pop("place")), **facts)

    def _inner(self, evaluation: Evaluation) -> InnerLoop | None:
        split = evaluation.split
        inner = evaluation.inner or self.choosers.get(split)
        scheme = SCHEMES[split.scheme or "custom"]
        if not inner or (split.is_holdout and not scheme.by_group):
            return None
        # Where a holdout's search is a design of its own, its metric is judged there.
        uses = [] if split.is_holdout else _distinct(inner)
        return InnerLoop(
            owner=inner.model.name if inner.is_search else "The inner loop",
            scheme=_scheme(inner),
            splits=inner.split.k,
            gets_groups=bool(
                inner.split.groups or inner.by_hand or (inner.fit and inner.fit.gets_groups) or not inner.is_search
            ),
            metric=self._metric(uses[0]) if uses else None,
            location=self._location(inner.place),
        )


def _scheme(evaluation: Evaluation) -> str | None:
    """Indices that select names, by which the data is then loaded, say nothing about how many rows a fold has."""
    split = evaluation.split
    selects_its_rows = not split.indexed.isdisjoint(evaluation.tested.sources)
    if selects_its_rows or SCHEMES[split.scheme or "custom"].by_group:
        return split.scheme
    return None


def _distinct(evaluation: Evaluation) -> list[Use]:
    return list({use._replace(place=Place(None, 0)): use for use in reversed(evaluation.uses)}.values())[::-1]


def _repeats(evaluation: Evaluation) -> tuple[int, bool]:
    """How often it runs with the same model and data, and whether the folds are drawn anew each time."""
    split, fit = evaluation.split, evaluation.fit
    repeats, reshuffled = split.repeats, split.reshuffled
    if not fit or fit.continues:
        return repeats, reshuffled
    changing = all_marks(evaluation.model, fit.inputs, fit.target)
    for loop in fit.loops:
        if loop.passes and Varies(loop) not in changing and not any(each.real for each in loop.splits):
            if Varies(loop) in split.marks and not split.reshuffled:
                continue  # the number of folds changes, or the groups do
            repeats *= loop.passes
    return repeats, reshuffled


def _model_facts(model: Model) -> ModelFacts:
    last, members = predictor(model), family(model)
    recipe = catalog.RECIPES.get(last.name)
    has_only_scalers = all(each is last or each.name in ("StandardScaler", *catalog.PIPELINES) for each in members)
    return ModelFacts(
        name=last.name,
        recipe=recipe,
        task=task_of(model),
        deterministic=True if all(map(_is_deterministic, members)) else None,
        unstable=catalog.is_tree(last.name),
        shortcut=recipe in _SHORTCUTS and has_only_scalers,
    )


def _is_deterministic(model: Model) -> bool:
    if constant(model.settings.get("random_state"), int) is not None:
        return True
    draws = any(is_given(model.settings.get(name)) for name in ("probability", "selection", "random_state", "**"))
    return (
        model.name in catalog.DETERMINISTIC
        and not draws
        and constant(model.settings.get("solver"), str) not in ("sag", "saga")
    )


def _is_scale_free(model: Model) -> bool:
    steps = [each for each in family(model) if each.name not in catalog.SEARCHES | catalog.PIPELINES]
    return len(steps) == 1 and (steps[0].name == "LinearRegression" or catalog.is_tree(steps[0].name))
