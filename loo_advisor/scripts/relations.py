"""How a file's evaluations stand to each other: which is nested in which, and which has a test set."""

from collections.abc import Iterator

from loo_advisor.scripts import leaks
from loo_advisor.scripts.facts import Evaluation, Loop, Rows, Split, Varies
from loo_advisor.scripts.values import all_marks, family, only


class Relations:
    def __init__(self, found: list[Evaluation]) -> None:
        with_model = {each.split for each in found if not each.is_bare}
        self.evaluations = [each for each in found if _is_used(each) or _stands_alone(each, with_model)]
        self._tested = {each.split for each in self.evaluations if _is_used(each)}
        self._soundly_tested = {each.split for each in self.evaluations if leaks.is_followed(each)}
        self._nested = {_recipe(each) for each in self.evaluations if each.chooses and self.around(each)}
        self._choosers: dict[Split, Evaluation] = {}
        for each in self.evaluations:
            for split in self.around(each) if each.chooses else ():
                self._choosers.setdefault(split, each)
        self._purposeful = {loop for each in self.evaluations for loop in _loops_that_change(each)}

    def around(self, evaluation: Evaluation) -> list[Split]:
        """The scored splits whose training rows it runs within."""
        parts = evaluation.tested.parts
        return [
            part.of for part in parts if part.side == "train" and isinstance(part.of, Split) and part.of in self._tested
        ]

    def is_inner(self, evaluation: Evaluation) -> bool:
        is_nested = any(not split.is_holdout for split in self.around(evaluation))
        return evaluation.is_inner or (evaluation.chooses and is_nested)

    def inner_of(self, evaluation: Evaluation) -> Evaluation | None:
        return evaluation.inner or self._choosers.get(evaluation.split)

    def has_test_set(self, evaluation: Evaluation) -> bool:
        """Whether its choice is also scored on rows that took no part in it."""
        return evaluation.confirmed or bool(self.around(evaluation)) or _recipe(evaluation) in self._nested

    def tuner(self, evaluation: Evaluation) -> Evaluation | None:
        """The evaluation that chose this one's recipe, on the rows that this one holds out and reports."""
        if not evaluation.shown or evaluation.chooses or evaluation.is_curve or self.around(evaluation):
            return None
        earlier = leaks.choices_behind(evaluation)
        return next((each for each in earlier if _rests_on_its_rows(each, evaluation.tested)), None)

    def exposures(self, evaluation: Evaluation) -> Iterator[leaks.Exposure]:
        # A full model's predictions, shown beside held-out ones, measure influence and claim no score.
        if not (evaluation.scored or (evaluation.shown and evaluation.split not in self._soundly_tested)):
            return
        for exposure in leaks.exposures(evaluation):
            if exposure.how != "early-stopping" or not self._is_validation_set(evaluation):
                yield exposure

    def _is_validation_set(self, evaluation: Evaluation) -> bool:
        """Stopping on a validation set is sound when there is a test set too."""
        split, predicted = evaluation.split, evaluation.fit.predicted if evaluation.fit else ()
        has_other_rows = any(rows.parts.isdisjoint({split.train, split.test}) for rows in predicted)
        return bool(self.around(evaluation)) or (split.is_holdout and has_other_rows)

    def repeats(self, evaluation: Evaluation) -> int:
        """How often it runs with the same model and the same data."""
        fit, repeats = evaluation.fit, evaluation.split.repeats
        for loop in fit.loops if fit and not fit.continues else ():
            if loop.passes and loop not in self._purposeful and not any(split.real for split in loop.splits):
                repeats *= loop.passes
        return repeats


def _rests_on_its_rows(choice: Evaluation, tested: Rows) -> bool:
    if choice.tested.include(tested):
        return not choice.confirmed
    # It was made on a holdout's training rows, and the whole table is now scored.
    narrower = choice.tested.parts - tested.parts
    return tested.include(choice.tested) and all(isinstance(of, Split) and of.is_holdout for of, _ in narrower)


def _recipe(evaluation: Evaluation) -> tuple[str, ...]:
    return tuple(member.name for member in family(evaluation.model))


def _is_used(evaluation: Evaluation) -> bool:
    return evaluation.scored or evaluation.shown


def _stands_alone(unused: Evaluation, with_model: set[Split]) -> bool:
    """Folds are judged even if no score is seen. A holdout with no score may just be a way to take a sample."""
    split = unused.split
    return not (unused.is_bare and split in with_model) and (split.groups_passed or not split.is_holdout)


def _loops_that_change(evaluation: Evaluation) -> Iterator[Loop]:
    """The loops that give it another model, other data, or other folds by some means that is not a shuffle."""
    fit, split = evaluation.fit, evaluation.split
    marks = all_marks(evaluation.model, evaluation.inputs, evaluation.target) | (fit.weights if fit else frozenset())
    if not split.reshuffled:
        marks |= split.marks
    return (mark.loop for mark in only(Varies, marks))
