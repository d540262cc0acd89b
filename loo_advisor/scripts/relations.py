"""How a file's evaluations stand to each other: which is nested in which, and which has a test set."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

from loo_advisor.concepts.names import words
from loo_advisor.concepts.schemes import SCHEMES
from loo_advisor.scripts import leaks
from loo_advisor.scripts.data import Value
from loo_advisor.scripts.facts import Loop, Place, ScriptEvaluation, ScriptSplit, family
from loo_advisor.scripts.marks import Choice, Learned, Scrambled, Varies
from loo_advisor.scripts.operations import choices
from loo_advisor.scripts.operations.evaluations import cuts_across
from loo_advisor.scripts.operations.series import names_repeats
from loo_advisor.scripts.operations.validation import predictor
from loo_advisor.scripts.rows import Collected, Part, Piece, Rows, Stacked, Unfollowed
from loo_advisor.scripts.values import Const, Entries, Items, all_marks, contents, is_constant, only

MOST_COMPARED = 200
"""Evaluations that each one is compared with. It is far beyond a real file, and keeps time linear."""
LONG_SWEEP = 10
"""Values whose scores are only shown. After a shorter sweep, a typed setting is as often a default as the winner."""
_ROLES = {
    **dict.fromkeys(("val", "valid", "validation", "dev", "eval"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


class Relations:
    def __init__(self, found: list[ScriptEvaluation], names_of_rows: Mapping[Rows, list[str]]) -> None:
        self._names_of_rows = names_of_rows
        self._words_for = cache(self._find_words_for)
        self._stems_of = cache(self._find_stems_of)
        found = [each for each in found if not each.is_lost or (each.chooses and self._are_test_rows(each.tested))]
        if controls := set(filter(_is_control, found)):  # a training score is then what they are held against
            found = [each for each in found if not (each in controls or each.on_training_rows)]
        with_model = {each.split for each in found if not each.is_bare}
        for each in found:
            if each.inputs and each.inputs.rows.stack(each.tested):  # a final fit may well take in the validation rows
                each.on_training_rows = not (_is_claimed(each) and self._are_test_rows(each.tested))
            else:
                each.on_training_rows = each.on_training_rows and not self._passes_for_test_score(each)
        found = [each for each in found if not self._were_not_told_apart(each)]
        held_out = [each for each in found if not each.on_training_rows]
        self.evaluations = [each for each in held_out if _is_used(each) or _stands_alone(each, with_model)]
        self._scored = [each for each in self.evaluations if each.scored and not each.is_training_loss][:MOST_COMPARED]
        self._searches = {each: tried for each in self._scored if (tried := _settings_tried(each))}
        reached = [each for each in self.evaluations if not each.tested.are_arguments]
        self.has_held_out_score = any(each.scored and (each.shown or not each.is_search) for each in reached)
        self._held_out = [each for each in reached if each.shown or each.is_bare][:MOST_COMPARED]
        self._tested_fits = {each.fit for each in self.evaluations if _is_claimed(each)}
        self.training_scores = [each for each in found if each.on_training_rows and self._is_only_score(each)]
        self._tested = {each.split for each in self.evaluations if _is_used(each)}
        self._soundly_tested = {each.split for each in self.evaluations if leaks.is_followed(each)}
        self._nested = {_recipe(each) for each in self.evaluations if each.chooses and self.around(each)}
        self._choosers: dict[ScriptSplit, ScriptEvaluation] = {}
        for each in self.evaluations:
            for split in self.around(each) if each.chooses else ():
                self._choosers.setdefault(split, each)
        self._purposeful = {loop for each in self.evaluations for loop in _loops_that_change(each)}

    def _were_not_told_apart(self, evaluation: ScriptEvaluation) -> bool:
        """`X_train` and `X_test` look alike, but were gathered in ways that may have kept them apart."""
        tested, inputs = evaluation.tested, evaluation.inputs
        if not (evaluation.on_training_rows and inputs) or tested.parts > inputs.parts:
            return False
        is_split = any(isinstance(of, ScriptSplit) and of.declared for of, _ in tested.parts)
        is_gathered = any(isinstance(of, Collected | Stacked | Unfollowed) for of, _ in tested.parts)
        twins = self._stems_of(inputs.rows, "train") & self._stems_of(tested, "test")
        return is_gathered and not is_split and any("loader" not in stem for stem in twins)  # two may serve one dataset

    def _find_stems_of(self, rows: Rows, role: str) -> set[tuple[str, ...]]:
        """What is left of the names of these rows that have this word."""
        named = (words(name) for name in self._names_of_rows.get(rows.whole, ()))
        return {tuple(word for word in name if word != role) for name in named if role in name}

    def _passes_for_test_score(self, evaluation: ScriptEvaluation) -> bool:
        """A training score on rows that the script calls its test rows, or of one fold's model on all rows."""
        tested = evaluation.tested
        is_set_aside = any(side == "test" and isinstance(of, ScriptSplit) and of.training for of, side in tested.parts)
        said = self._words_for(tested)
        left_out = evaluation.inputs.parts - tested.parts if evaluation.inputs else ()
        is_of_one_fold = any(isinstance(of, ScriptSplit) and not of.is_holdout for of, _ in left_out)
        is_after_folds = is_of_one_fold and not evaluation.loops
        is_set_aside |= bool(evaluation.inputs and cuts_across(evaluation.inputs.rows, tested))
        return _is_claimed(evaluation) and (is_after_folds or (is_set_aside and "test" in said and "train" not in said))

    def _is_only_score(self, evaluation: ScriptEvaluation) -> bool:
        """A training score that is shown, of a kind of model that has no other."""
        name = predictor(evaluation.model).name
        inputs = evaluation.inputs
        if evaluation.reconstructs:
            return False
        left_out = {part.of for part in inputs.parts - evaluation.tested.parts} if inputs else set()
        # Watching the test rows during a fit does not excuse a final score on all rows.
        recipes = {predictor(each.model).name for each in self._held_out if each.scored or each.split not in left_out}
        is_untraced = evaluation.fit and evaluation.fit.has_untraced_score
        has_other = is_untraced or not recipes.isdisjoint({name, ""}) or (recipes and not name)
        is_split = any(isinstance(of, ScriptSplit) for of in left_out)
        may_be_others = evaluation.tested.are_arguments and (evaluation.fit in self._tested_fits or not is_split)
        return _is_claimed(evaluation) and not (has_other or evaluation.epochs or may_be_others)

    def around(self, evaluation: ScriptEvaluation) -> list[ScriptSplit]:
        """The scored splits whose training rows it runs within."""
        parts = evaluation.tested.parts
        return [
            part.of
            for part in parts
            if part.side == "train" and isinstance(part.of, ScriptSplit) and part.of in self._tested
        ]

    def is_inner(self, evaluation: ScriptEvaluation) -> bool:
        is_nested = any(not split.is_holdout for split in self.around(evaluation))
        return evaluation.is_inner or (evaluation.chooses and is_nested)

    def inner_of(self, evaluation: ScriptEvaluation) -> ScriptEvaluation | None:
        return evaluation.inner or self._choosers.get(evaluation.split)

    def has_test_set(self, evaluation: ScriptEvaluation) -> bool:
        """Whether its choice is also scored on rows that took no part in it."""
        repeats_nested_search = _recipe(evaluation) in self._nested and evaluation.split not in self._choosers
        if evaluation.confirmed or self.around(evaluation) or repeats_nested_search:
            return True
        return any(_tests_beyond(other, evaluation) for other in self._scored)

    def tests_others(self, evaluation: ScriptEvaluation) -> bool:
        """Whether its rows are also split by group, or it validates a model that rows from no shuffle then test."""
        by_group = (each for each in self._scored if each.shown and _holds_out_entities(each.split))
        if any(each.all_tested == evaluation.all_tested for each in by_group):
            return True
        fitted = evaluation.inputs and evaluation.inputs.rows
        others = (each for each in self._scored if each.split.implicit and not each.split.shuffles)
        is_tested = any(each.inputs and each.inputs.rows == fitted for each in others)
        return is_tested and not self._are_test_rows(evaluation.tested)

    def best_claimed_at(self, evaluation: ScriptEvaluation) -> Place | None:
        """Where its winning score is shown as a result. Naming the winner of shown test scores does the same."""
        place = evaluation.best_shown_at
        if not place and evaluation.shown and self._roles_of(evaluation.tested) == {"test"}:
            has_score = evaluation.lists_thresholds or not evaluation.picks_threshold
            place = evaluation.winner_shown_at if evaluation.split.is_holdout and has_score else None
        has_mean, has_ends = "mean" in evaluation.summaries, {"min", "max"} <= evaluation.summaries
        is_range = (has_mean or has_ends) if evaluation.picks_split else (has_mean and has_ends)
        if not place or evaluation.picks_epoch or is_range:
            return None
        return place if self._is_test_result(evaluation) or not self.has_test_set(evaluation) else None

    def _is_test_result(self, choice: ScriptEvaluation) -> bool:
        """Its winner is scored again on what the script calls its test rows. A second test set does not undo that."""
        is_outermost = choice.split.is_holdout and not self.around(choice)
        return choice.is_rescored and is_outermost and self._are_test_rows(choice.tested)

    def may_have_test_set(self, evaluation: ScriptEvaluation) -> bool:
        """Whether a holdout is a validation set, whose test set is scored by a caller or by another script."""
        split, tested = evaluation.split, evaluation.tested
        if not split.is_holdout:
            return False
        roles = self._roles_of(tested)
        if tested.are_arguments:
            return roles != {"test"} if split.implicit else "test" not in roles
        is_second = any(isinstance(of, ScriptSplit) and of.is_holdout and of is not split for of, _ in tested.parts)
        return (is_second and roles != {"test"}) or (split.implicit and roles == {"validation"})

    def is_for_tuning(self, choice: ScriptEvaluation) -> bool:
        """Whether it is made on validation rows. The test rows may be scored elsewhere, as a competition's are."""
        is_validation = choice.split.is_holdout and self._roles_of(choice.tested) == {"validation"}
        return self.may_have_test_set(choice) or (is_validation and self._names_test_rows)

    @cached_property
    def _names_test_rows(self) -> bool:
        return any(map(self._are_test_rows, self._names_of_rows))

    def _roles_of(self, rows: Rows) -> set[str]:
        """What the names of the script's variables say that these rows are for."""
        roles = [_ROLES[word] for word in self._words_for(rows) if word in _ROLES]
        return {"test"} if roles[:1] == ["test"] else set(roles)  # `val_loss` makes no validation set of test rows

    def _are_test_rows(self, rows: Rows) -> bool:
        return self._roles_of(rows) == {"test"} and "train" not in self._words_for(rows)

    def _find_words_for(self, rows: Rows) -> list[str]:
        """A piece goes by its own names if the whole holds training rows too, as `parts["val"]` does."""
        whole = _words_in(self._names_of_rows.get(rows.whole, ()))
        keys = sorted(str(of.name) for of, _ in rows.parts if isinstance(of, Piece))
        own = _words_in([*keys, *self._names_of_rows.get(rows, ())]) if keys and "train" in whole else []
        return whole if _ROLES.keys().isdisjoint(own) else own

    def tuner(self, evaluation: ScriptEvaluation) -> ScriptEvaluation | None:
        """The evaluation that chose this one's recipe, on the rows that this one holds out and reports."""
        is_result = evaluation.shown and not (evaluation.chooses or evaluation.is_curve or evaluation.on_training_rows)
        if not is_result or self.around(evaluation):
            return None
        if seeds := [choice.evaluation for choice in only(Choice, evaluation.split.marks)]:
            return next((each for each in seeds if each.picks_split), None)
        earlier = leaks.choices_behind(evaluation)
        if self._roles_of(evaluation.tested) == {"validation"}:
            earlier = [each for each in earlier if not (each.tested == evaluation.tested and self.is_for_tuning(each))]
        pasted = [search for search, tried in self._searches.items() if _is_pasted(search, tried, evaluation)]
        sound = (search for search in pasted if search.is_search and self.around(search))
        explained = {name for search in sound for name in self._searches[search]}
        pasted = [search for search in pasted if not explained.issuperset(self._searches[search])]
        earlier += [search for search in pasted if not (self.has_test_set(search) or self.is_for_tuning(search))]
        return next((each for each in earlier if _rests_on_its_rows(each, evaluation.tested)), None)

    def early_steps(self, evaluation: ScriptEvaluation) -> list[Learned]:
        return [step for step in leaks.early_steps(evaluation) if step.dropped not in self._scored_parts]

    @cached_property
    def _scored_parts(self) -> set[Part]:
        return {part for each in self._scored for part in each.tested.parts}

    def exposures(self, evaluation: ScriptEvaluation) -> Iterator[leaks.SeenInFit]:
        # A full model's predictions, shown beside held-out ones, measure influence and claim no score.
        if not (evaluation.scored or (evaluation.shown and evaluation.split not in self._soundly_tested)):
            return
        is_test_set = self._roles_of(evaluation.tested) == {"test"}  # on a validation set, epochs are only progress
        for exposure in leaks.exposures(evaluation, is_test_set):
            if exposure.how != "early-stopping" or not (self._is_validation_set(evaluation) or evaluation.reconstructs):
                yield exposure

    def _is_validation_set(self, evaluation: ScriptEvaluation) -> bool:
        """Stopping on a validation set is sound when there is a test set too."""
        split, predicted = evaluation.split, evaluation.fit.predicted if evaluation.fit else ()
        seen = [evaluation.tested, *([evaluation.fit.inputs.rows] if evaluation.fit else [])]
        has_other_rows = any(all(map(rows.are_apart_from, seen)) for rows in predicted)
        has_other_rows = has_other_rows and self._roles_of(evaluation.tested) != {"test"}
        if split.is_holdout and (has_other_rows or self.may_have_test_set(evaluation)):
            return True
        return bool(self.around(evaluation)) or any(_tests_beyond(other, evaluation) for other in self._scored)

    def repeats(self, evaluation: ScriptEvaluation) -> int:
        """How often it runs with the same model and the same data."""
        fit, repeats = evaluation.fit, evaluation.split.repeats
        if not fit or fit.continues or (evaluation.is_search and not (evaluation.shown or evaluation.winner_shown_at)):
            return repeats
        for loop in fit.loops:
            if evaluation.by_hand and loop not in evaluation.loops:  # it is scored once, afterwards
                continue
            if loop.passes and loop not in self._purposeful and not any(split.real for split in loop.splits):
                repeats *= loop.passes
        return repeats


def _words_in(names: Iterable[str]) -> list[str]:
    return [word for name in dict.fromkeys(names) for word in words(name)]


def _is_claimed(evaluation: ScriptEvaluation) -> bool:
    return evaluation.scored and evaluation.shown and not evaluation.is_training_loss


def _holds_out_entities(split: ScriptSplit) -> bool:
    column = split.groups.column if split.groups else None
    return SCHEMES[split.scheme or "custom"].by_group and not names_repeats(column or "")


def _is_control(evaluation: ScriptEvaluation) -> bool:
    """A loop permutes its target and not its inputs. Whatever it scores is what chance gives under this design."""
    target = evaluation.target
    is_scrambled = target is not None and Scrambled(target.variable) in target.marks
    is_redrawn = is_scrambled and bool(only(Varies, all_marks(target)))
    return is_redrawn and not only(Scrambled, all_marks(evaluation.inputs))


def _tests_beyond(other: ScriptEvaluation, evaluation: ScriptEvaluation) -> bool:
    """Whether `other` is trained on this one's data, and tested on rows that this one has never seen."""
    if not (other.inputs and evaluation.inputs) or other.inputs.sources.isdisjoint(evaluation.inputs.sources):
        return False
    is_same_code = other.split.place == evaluation.split.place and other.fit is not evaluation.fit
    if evaluation.split.train in other.tested.parts or (is_same_code and not other.split.implicit):
        return False
    is_apart = all(map(other.tested.are_apart_from, (evaluation.tested, evaluation.inputs.rows)))
    is_a_test = is_apart and not (other.is_curve or other.is_search)
    return is_a_test and (not other.chooses or other.split.order > evaluation.split.order)


def _settings_tried(evaluation: ScriptEvaluation) -> dict[str, Value]:
    """The values that a search, or a loop whose scores the author sees, tries for each setting."""
    if evaluation.is_search:
        grid = evaluation.model.settings.get("param_grid") or evaluation.model.settings.get("param_distributions")
        grid = grid.items[0] if isinstance(grid, Items) and len(grid.items) == 1 else grid
        known = grid.known if isinstance(grid, Entries) and evaluation.chooses else {}
        return {str(key).rpartition("__")[2]: values for key, values in known.items()}
    if not ((evaluation.shown or evaluation.chooses) and choices.tries_candidates(evaluation)):
        return {}
    if not evaluation.chooses and (choices.swept(evaluation) or LONG_SWEEP) < LONG_SWEEP:
        return {}
    tried = {name: value for name, value in predictor(evaluation.model).settings.items() if only(Varies, value.marks)}
    return tried if evaluation.split.is_holdout or len(tried) > 1 else {}  # one setting hardly overfits many folds


def _is_pasted(search: ScriptEvaluation, tried: dict[str, Value], evaluation: ScriptEvaluation) -> bool:
    """Whether a later model's settings were typed in from those that were tried."""
    model = predictor(evaluation.model)
    if evaluation.inner or search.order >= evaluation.order or model.name != predictor(search.model).name:
        return False
    for name, values in tried.items():
        if not isinstance(setting := model.settings.get(name), Const):
            return False
        is_listed = isinstance(values, Items) and values.exact
        if is_listed and not any(is_constant(value, setting.value) for value, _ in contents(values)):
            return False
    return True


def _rests_on_its_rows(choice: ScriptEvaluation, tested: Rows) -> bool:
    if choice.tested.are_apart_from(tested):
        return False
    if choice.tested.include(tested) or (choice.split.test not in tested.parts and choice.all_tested.include(tested)):
        return not choice.confirmed
    # It was made on a holdout's training rows, and the whole table is now scored.
    narrower = choice.tested.parts - tested.parts
    return tested.include(choice.tested) and all(isinstance(of, ScriptSplit) and of.is_holdout for of, _ in narrower)


def _recipe(evaluation: ScriptEvaluation) -> tuple[str, ...]:
    return tuple(member.name for member in family(evaluation.model))


def _is_used(evaluation: ScriptEvaluation) -> bool:
    return evaluation.scored or (evaluation.shown and not evaluation.split.implicit)


def _stands_alone(unused: ScriptEvaluation, with_model: set[ScriptSplit]) -> bool:
    """Folds are judged even if no score is seen. A holdout with no score may just be a way to take a sample."""
    split = unused.split
    is_meant = split.groups_passed or unused.is_presumed or not split.is_holdout
    return is_meant and not (unused.is_bare and split in with_model)


def _loops_that_change(evaluation: ScriptEvaluation) -> Iterator[Loop]:
    """The loops that give it another model, other data, or other folds by some means that is not a shuffle."""
    fit, split = evaluation.fit, evaluation.split
    marks = all_marks(evaluation.model, evaluation.inputs, evaluation.target) | (fit.weights if fit else frozenset())
    if not split.reshuffled:
        marks |= split.marks
    return (mark.loop for mark in only(Varies, marks))
