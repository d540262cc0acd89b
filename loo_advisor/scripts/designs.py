"""Evaluations, as the designs that rules read."""

from collections import defaultdict

from loo_advisor.concepts.schemes import SCHEMES
from loo_advisor.core.code import CodeFacts, Dependence, EarlyStep, Exposure, TrainingScore
from loo_advisor.core.design import Design, FoldFacts, InnerLoop, MetricUse, Plan
from loo_advisor.core.options import Options
from loo_advisor.core.paths import shown_path
from loo_advisor.core.record import Location
from loo_advisor.scripts import leaks
from loo_advisor.scripts.dependence import dependences
from loo_advisor.scripts.facts import Place, ScriptEvaluation, ScriptSplit, Use
from loo_advisor.scripts.flow.interpreter import Interpreter
from loo_advisor.scripts.marks import Learned
from loo_advisor.scripts.model_facts import model_facts
from loo_advisor.scripts.relations import MOST_COMPARED, Relations
from loo_advisor.scripts.rows import Unfollowed
from loo_advisor.scripts.table_use import columns_kept, share_of, table_use


def designs_of(script: Interpreter, options: Options) -> tuple[Design, ...]:
    """One design for each evaluation. Those that differ only in their models or their early steps are one."""
    relations = Relations(list(script.evaluations.values()), script.names_of_rows)
    writer = _Writer(relations, script, options)
    alike: dict[Design, list[ScriptEvaluation]] = defaultdict(list)
    for evaluation in (*relations.evaluations, *relations.training_scores):
        if not relations.is_inner(evaluation):
            alike[writer.design(evaluation)].append(evaluation)
    designs = [writer.completed(design, evaluations) for design, evaluations in alike.items()]
    return tuple(sorted(designs, key=lambda design: (design.location.cell or 0, design.location.line or 0)))


class _Writer:
    def __init__(self, relations: Relations, script: Interpreter, options: Options) -> None:
        self.relations, self.script, self.options = relations, script, options

    def design(self, evaluation: ScriptEvaluation) -> Design:
        code = self._code(evaluation)
        plan = self._plan(evaluation, is_reported=bool(code.tuned_at or code.best_score_at))
        folds = _folds(evaluation.split) if plan.scheme not in (None, "loo") else None
        location = self._at(evaluation.place.caller or evaluation.place)
        return Design(location=location, options=self.options, plan=plan, folds=folds, code=code)

    def completed(self, design: Design, evaluations: list[ScriptEvaluation]) -> Design:
        """With the models and the early steps of all these evaluations."""
        models = tuple(dict.fromkeys(model_facts(each.model) for each in evaluations))
        early = ((step, each) for each in evaluations for step in self.relations.early_steps(each))
        steps = dict.fromkeys(self._step(step, each) for step, each in early)
        return design.replace(
            plan=design.plan.replace(models=models if all(each.name for each in models) else ()),
            code=design.code and design.code.replace(early_steps=tuple(steps)),
        )

    def _step(self, step: Learned, evaluation: ScriptEvaluation) -> EarlyStep:
        return EarlyStep(
            name=step.name,
            kind=step.kind,
            location=self._at(step.place),
            keeps=columns_kept(step, evaluation),
            share=share_of(step.rows, evaluation) if step.keeps else None,
        )

    def _at(self, place: Place) -> Location:
        return Location(
            path=str(shown_path(place.module) if place.module else self.script.path), cell=place.cell, line=place.line
        )

    def _code(self, evaluation: ScriptEvaluation) -> CodeFacts:
        relations = self.relations
        tuner = relations.tuner(evaluation)
        best_shown_at = relations.best_claimed_at(evaluation)
        # Shuffling a series in order to tune does no harm to a test set, which is judged on its own.
        only_tunes = (evaluation.chooses or evaluation.is_curve) and relations.has_test_set(evaluation)
        tests_others = relations.tests_others(evaluation)
        only_validates = only_tunes or (tests_others and relations.is_for_tuning(evaluation))
        found = dependences(evaluation, self.script.groupings[:MOST_COMPARED], tests_others)
        ties = [
            Dependence(kind=kind, subject=subject, location=place and self._at(place))
            for kind, subject, place in found
            if not (only_validates and kind in ("lags", "windows", "label-horizon"))
        ]
        choice = tuner or evaluation
        is_counted = choice.chooses and not (choice.sweeps or choice.chooses_by_fold)
        return CodeFacts(
            takes_shortcuts=evaluation.takes_shortcuts,
            table=table_use(evaluation),
            shuffles=evaluation.split.shuffles,
            unfollowed_step=leaks.unfollowed_step(evaluation),
            dependences=tuple(ties),
            training_score=self._training_score(evaluation),
            picks_on_test=bool(tuner or evaluation.chooses) and self._picks_on_test(choice),
            shows_all_candidates=bool(best_shown_at) and evaluation.is_listed,
            tried=choice.candidates if is_counted else None,
            choosing_share=share_of(choice.all_tested, evaluation) if is_counted else None,
            obstacle=None
            if evaluation.is_search and evaluation.split.obstacle == "no-groups"
            else evaluation.split.obstacle,
            stratifies_target=bool(evaluation.target and evaluation.target.variable == evaluation.split.strata),
            t_test_at=evaluation.t_test_at and self._at(evaluation.t_test_at),
            unpaired_at=evaluation.unpaired_at and self._at(evaluation.unpaired_at),
            permutes_within_groups=evaluation.permutes_within_groups,
            only_tunes=((evaluation.chooses or evaluation.is_search) and not evaluation.shown)
            or (evaluation.is_curve and only_tunes),
            exposures=tuple(
                Exposure(how=how, location=self._at(place)) for how, place in relations.exposures(evaluation)
            ),
            fit_followed=leaks.is_followed(evaluation),
            tuned_at=tuner and self._at(tuner.place),
            best_score_at=best_shown_at and self._at(best_shown_at),
            spread_at=evaluation.spread_at and self._at(evaluation.spread_at),
        )

    def _training_score(self, evaluation: ScriptEvaluation) -> TrainingScore | None:
        if not evaluation.on_training_rows:
            return None
        if evaluation.model.name == "LinearRegression" and evaluation.inputs and not evaluation.inputs.parts:
            return "descriptive"
        return "beside-others" if self.relations.has_held_out_score else "alone"

    def _picks_on_test(self, choice: ScriptEvaluation) -> bool:
        if choice.is_search or self.relations.is_for_tuning(choice):
            return False
        return choice.chooses_by_fold or choice.split.is_holdout or (choice.picks_threshold and choice.is_rescored)

    def _plan(self, evaluation: ScriptEvaluation, is_reported: bool) -> Plan:
        split = evaluation.split
        plan = Plan(
            scheme=_scheme(evaluation),
            k=split.k,
            repeats=self.relations.repeats(evaluation),
            reshuffled=split.reshuffled,
            metrics=tuple(map(self._metric, _distinct_uses(evaluation))),
            inner=self._inner(evaluation),
            groups_passed=split.groups_passed,
        )
        candidates = evaluation.candidates if evaluation.chooses else None
        if is_reported:
            return plan.replace(candidates=candidates)
        if evaluation.chooses:
            return plan.replace(
                candidates=candidates, selection="holdout" if self.relations.has_test_set(evaluation) else "tuning-only"
            )
        return plan

    def _metric(self, use: Use) -> MetricUse:
        facts = use._asdict()
        return MetricUse(location=self._at(facts.pop("place")), **facts)

    def _inner(self, evaluation: ScriptEvaluation) -> InnerLoop | None:
        split, inner = evaluation.split, self.relations.inner_of(evaluation)
        if evaluation.is_search and split.obstacle == "no-groups":
            return InnerLoop(owner=evaluation.model.name, scheme=split.scheme, splits=split.k)
        if not inner or (split.is_holdout and not SCHEMES[split.scheme or "custom"].by_group):
            return None
        # A holdout's search is a design of its own, and its metric is judged there.
        uses = [] if split.is_holdout else _distinct_uses(inner)
        return InnerLoop(
            owner=inner.model.name if inner.is_search else "The inner loop",
            scheme=_scheme(inner),
            splits=inner.split.k,
            gets_groups=bool(inner.split.groups or not inner.is_search or (inner.fit and inner.fit.gets_groups)),
            metric=self._metric(uses[0]) if uses else None,
            location=self._at(inner.place),
        )


def _folds(split: ScriptSplit) -> FoldFacts | None:
    if split.one_row:
        return FoldFacts(smallest_test=1, largest_test=1, test_lacks_variety=1.0)
    return FoldFacts(smallest_test=split.fold_rows) if split.fold_rows else None


def _scheme(evaluation: ScriptEvaluation) -> str | None:
    """Indices that select names, by which the data is then loaded, say nothing about how many rows a fold has."""
    split, (sources, parts) = evaluation.split, evaluation.tested
    if split.scheme == "kfold" and split.count and split.count.sources <= split.indexed and parts <= {split.test}:
        return "loo"
    if evaluation.is_random_holdout_by_hand:
        return "holdout"
    is_loaded = any(isinstance(part.of, Unfollowed) and split.test in part.of.given for part in parts)
    selects_rows = split.test not in parts or not (is_loaded or split.indexed.isdisjoint(sources))
    return split.scheme if selects_rows or SCHEMES[split.scheme or "custom"].by_group else None


def _distinct_uses(evaluation: ScriptEvaluation) -> list[Use]:
    """Each metric once, at its first place."""
    first: dict[Use, Use] = {}
    for use in evaluation.uses:
        first.setdefault(use._replace(place=evaluation.place), use)
    return list(first.values())
