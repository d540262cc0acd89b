"""Which evaluation a model's predictions belong to."""

from itertools import permutations

from loo_advisor.scripts.context import Context
from loo_advisor.scripts.data import Data
from loo_advisor.scripts.facts import ScriptEvaluation, ScriptFit, ScriptModel, ScriptSplit
from loo_advisor.scripts.marks import Learned
from loo_advisor.scripts.operations.masks import as_cut, folds_in
from loo_advisor.scripts.rows import Rows, Sampled, Stacked, Unfollowed
from loo_advisor.scripts.values import all_marks, only


def without_training_side(inputs: Data, fit: ScriptFit) -> Data:
    """What is computed from both sides of a split, such as a kernel matrix, has a row for each test row."""
    held_out = (
        split for split, _ in folds_in(inputs) if split.declared and split.test in inputs.parts - fit.inputs.parts
    )
    sides = {split.train for split in held_out} & inputs.parts & fit.inputs.parts
    return inputs.but(parts=inputs.parts - sides) if sides else inputs


def evaluation_of(context: Context, model: ScriptModel, inputs: Data) -> ScriptEvaluation | None:
    """The evaluation that these predictions belong to, by how their rows stand to those that were fitted."""
    fit = model.fit
    tested = [split for split, side in folds_in(inputs) if side == "test" and split.train not in inputs.parts]
    seen = fit.inputs.parts if fit else frozenset()
    real = [split for split in tested if split.real and not (split.test in seen and split.is_holdout)]
    # One row at a time, in a loop over them all, is still all of them.
    rows = inputs.rows._replace(parts=inputs.parts - ({split.test for split in tested if not split.real} - seen))
    if real:
        split: ScriptSplit = max(real, key=lambda each: (each.train in seen, each.order))
        key: object = (
            split,
            fit,
            as_cut(inputs.rows).parts,
            frozenset(step.place for step in only(Learned, inputs.marks) if step.kind.endswith("rows")),
        )
        rows = inputs.rows
    elif fit and (fit.target or fit.continues) and (rows.are_apart_from(fit.inputs.rows) or _are_trained_on(rows, fit)):
        split, key = ScriptSplit("custom", context.place, k=1, implicit=True), (rows, fit)
        split.shuffles = any(
            one.shuffled and one.shuffled.include(other.rows) for one, other in permutations([fit.inputs, inputs])
        )
    else:
        return None
    fresh = ScriptEvaluation(split, model.but(), fit, rows, split.place, by_hand=True, offset=inputs.offset)
    fresh.loops, fresh.test_marks = context.loops, all_marks(inputs)
    if not fit and split.training:
        fresh.fit, fresh.is_bare = split.presumed_fit, True
    fresh.test_table = inputs.table
    fresh.on_training_rows = bool(fit and not real and _are_trained_on(rows, fit))
    return context.evaluations.setdefault((key, bool(fresh.epochs)), fresh)


def _are_trained_on(rows: Rows, fit: ScriptFit) -> bool:
    """Whether these are the fitted rows, a slice or sample of them, or the whole that a splitter took them from."""
    fitted = fit.inputs.rows
    cuts = (of for of, _ in fitted.parts - rows.parts)
    are_sides = all(isinstance(of, Stacked) or (isinstance(of, ScriptSplit) and of.declared) for of in cuts)
    is_by_hand = any(isinstance(of, ScriptSplit) and of.real and not of.declared for of, _ in rows.parts)
    if fitted.stack(rows) and not is_by_hand:
        return True
    if not rows.sources or rows.sources != fitted.sources or is_by_hand:
        return False
    if fitted.parts < rows.parts:
        return all(side == "some" and not isinstance(of, Unfollowed | Data) for of, side in rows.parts - fitted.parts)
    return (rows.parts <= fitted.parts and are_sides) or cuts_across(fitted, rows)


def cuts_across(fitted: Rows, rows: Rows) -> bool:
    """Whether both were taken from one table with no regard for each other, so that they share many rows."""
    own, others = fitted.parts - rows.parts, rows.parts - fitted.parts
    if fitted.sources != rows.sources or len(own) != 1 or len(others) != 1:
        return False
    (trained,), (tested,) = own, others
    match trained.of, tested.of:
        case ScriptSplit(shuffles=True) | Sampled(), Sampled() | (int() | None, int() | None, None):
            return isinstance(trained.of, Sampled) or trained.side == "train"
        case (None | 0, int(stop), None), (int() | None as start, int(end), None):
            return 0 <= (start or 0) < end <= stop
    return False
