"""Ties between rows, and between the inputs and the target, that a script shows with no table."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from loo_advisor.concepts import names
from loo_advisor.concepts.schemes import SCHEMES
from loo_advisor.core.code import DependenceKind
from loo_advisor.core.words import joined
from loo_advisor.scripts import leaks
from loo_advisor.scripts.data import Data, Marks
from loo_advisor.scripts.facts import Place, ScriptEvaluation, ScriptFit, ScriptModel, ScriptSplit, family
from loo_advisor.scripts.marks import Derived, GroupBy, Nested, Ordered, RowNumber
from loo_advisor.scripts.operations import catalog
from loo_advisor.scripts.operations.series import names_repeats, names_time, person_with_repeats
from loo_advisor.scripts.rows import Part
from loo_advisor.scripts.values import Const, all_marks, only


class Tie(NamedTuple):
    kind: DependenceKind
    subject: str
    place: Place | None = None
    """None where no one line makes it. It is then one finding, however many models are fitted."""


def dependences(evaluation: ScriptEvaluation, groupings: list[GroupBy], tests_others: bool) -> Iterator[Tie]:
    fit, split = evaluation.fit, evaluation.split
    if not fit or evaluation.on_training_rows:
        return
    scheme = SCHEMES[split.scheme or "custom"]
    mixes_rows = (split.shuffles or split.scheme == "loo") and not scheme.by_group
    marks = leaks.input_marks(fit)
    series = [mark for mark in only(Ordered, marks) if Nested(mark) not in marks and mark.loop not in fit.loops]
    series = [mark for mark in series if mark.kind != "subjects"]
    # A loop round the fit gives each subject a model or holds it out.
    if not (tests_others or any(loop.subject or loop.has_recordings for loop in fit.loops)):
        own = all_marks(fit.target)
        series += [mark for mark in only(Ordered, own) if mark.kind == "subjects" and Nested(mark) not in own]
    first: dict[DependenceKind, Tie] = {}
    for mark in sorted(series, key=lambda mark: (mark.place.order(), mark.name)):
        if mark.kind == "look-ahead" or (mixes_rows and _precedes(mark, evaluation)):
            first.setdefault(mark.kind, Tie(mark.kind, mark.name, mark.place))
    ahead = [mark for mark in only(Ordered, all_marks(fit.target)) if mark.kind in ("look-ahead", "lags")]
    for mark in sorted(ahead, key=lambda mark: (mark.name, mark.place.order())):
        if mixes_rows and Nested(mark) not in all_marks(fit.target) and _precedes(mark, evaluation):
            first.setdefault("lags", Tie("lags", mark.name, mark.place))
        elif split.scheme == "time-series-split" and split.gap is not None and split.gap < (mark.steps or 0) - 1:
            first.setdefault("label-horizon", Tie("label-horizon", mark.name, mark.place))
    if mixes_rows and isinstance(date := fit.inputs.variable, str) and names_time(Const(date)):
        first.setdefault("lags", Tie("lags", f"A model of {date} alone"))
    if mixes_rows and fit.target and _is_next_row(fit.inputs, fit.target):
        first.setdefault("lags", Tie("lags", "A target from the next row"))
    if (pooled := first.get("subjects")) and not pooled.subject:
        del first["subjects"]
        if "windows" not in first:  # which has the same cure
            first["pieces"] = pooled._replace(kind="pieces")
    yield from first.values()
    if mixes_rows and not tests_others:
        entities = (each for each in groupings if _is_ignored_entity(each, evaluation, fit))
        if entity := next(entities, None):
            yield Tie(entity.kind, entity.column, entity.place)
        elif "subjects" not in first and (person := _person_with_repeats(fit)):
            yield Tie("repeats", person)
    if not (_may_pick_columns(evaluation.model) or evaluation.reconstructs):
        counters = sorted(only(RowNumber, marks), key=lambda mark: mark.column)
        yield from (Tie("row-number", *each) for each in counters if _names_a_row(each.column))
        if fit.target and fit.target.column and _holds_target(fit.inputs, fit.target):
            yield Tie("target", fit.target.column)
        elif fit.target and (position := _position_held(fit.inputs, fit.target)) is not None:
            yield Tie("target", f"at position {position}")
        elif fit.target and not any(mark.kind == "look-ahead" for mark in only(Ordered, all_marks(fit.target))):
            yield from islice(_shared_columns(fit, fit.target, marks), 1)


def _precedes(mark: Ordered, evaluation: ScriptEvaluation) -> bool:
    """Whether the rows were made from each other before the split."""
    if evaluation.split.implicit and evaluation.inputs:
        return mark.rows.parts.isdisjoint(evaluation.inputs.parts - evaluation.tested.parts)
    return not any(part.of is evaluation.split for part in mark.rows.parts)


def _is_next_row(inputs: Data, target: Data) -> bool:
    """As in `X[:-1], y[1:]`."""
    match [of for of, _ in inputs.parts - target.parts], [of for of, _ in target.parts - inputs.parts]:
        case [(None | 0, stop, None)], [(int(start), None, None)]:
            return start > 0 and stop is not None and inputs.sources == target.sources
    return False


def _shared_columns(fit: ScriptFit, target: Data, marks: Marks) -> Iterator[Tie]:
    """Inputs that are computed from the target, and the one input that the target is computed from."""
    inputs = fit.inputs
    if not _are_of_one_table(inputs, target) or not (target.column and inputs.table and inputs.table.inputs_known):
        return
    made = [mark for mark in only(Derived, target.marks) if mark.column == target.column]
    sources = (made[0].reads if len(made) == 1 else target.reads) or frozenset()
    for columns in (sources, made[0].roots) if len(made) == 1 else (sources,):
        uses_other_rows = only(
            Ordered, target.marks.difference(inputs.marks, *(inputs.columns.get(name, ()) for name in columns))
        )
        if columns and not (inputs.column or uses_other_rows) and all(_has_column(inputs, name) for name in columns):
            yield Tie("source", joined(sorted(columns)), made[0].place if made else None)
    for mark in sorted(only(Derived, marks), key=lambda mark: mark.column):
        if target.column in mark.reads and mark.column != target.column and sources == {target.column}:
            yield Tie("derived", mark.column, mark.place)


def _names_a_row(column: str) -> bool:
    return names.names_an_id(column) or names.names_a_row(column)


def _is_ignored_entity(grouping: GroupBy, evaluation: ScriptEvaluation, fit: ScriptFit) -> bool:
    """It is named like an entity, its rows reach the model without being summed up, and it is not an input."""
    column, inputs = grouping.column, fit.inputs
    is_person = names.says_only(column, names.PEOPLE) or grouping.kind == "preview"
    is_id = names.names_an_id(column) and not names.mentions(column, names.CATEGORY | names.PLACE)
    later = (inputs.parts & evaluation.tested.parts) - grouping.rows.parts  # the split itself may be a slice
    if not grouping.rows.include(inputs.rows) or not all(_keeps_repeats(part, column) for part in later):
        return False
    target = fit.target
    made_from = {name for mark in only(Derived, all_marks(target)) for name in mark.roots}
    is_target = target is not None and (column == target.column or column in made_from)
    may_be_target = is_target or (grouping.kind == "preview" and not (target and target.column))
    return not may_be_target and (is_person or (is_id and not _has_column(inputs, column)))


def _keeps_repeats(part: Part, entity: str) -> bool:
    """A split, a loop or a mask does, unless it goes by the entity or by the number of the repeat."""
    if isinstance(part.of, ScriptSplit):
        groups = None if part.of.declared else part.of.groups
        return not groups or entity not in (groups.column, groups.grouped_by)
    columns = (part.of.reads or {part.of.column}) if isinstance(part.of, Data) else {None}
    return all(column and column != entity and not names_repeats(column) for column in columns)


def _person_with_repeats(fit: ScriptFit) -> str | None:
    """A column of people that is dropped along with one that numbers each person's repeats."""
    dropped = fit.inputs.table.removed if fit.inputs.table else ()
    target = fit.target and fit.target.column
    person = person_with_repeats([name for name in dropped if name != target])
    return person if person and all(_keeps_repeats(part, person) for part in fit.inputs.parts) else None


def _has_column(data: Data, column: str) -> bool:
    table = data.table
    if not (table and table.inputs_known):
        return False
    is_kept = column not in (*table.removed, *table.dropped) and (table.kept is None or column in table.kept)
    return column in data.columns or (table.all_columns and is_kept)


def _are_of_one_table(inputs: Data, target: Data) -> bool:
    """The same rows may have been saved as a file of inputs and a file of targets."""
    paths = {each.table.path for each in (inputs, target) if each.table and each.table.path}
    return inputs.rows.whole == target.rows.whole and len(paths) < 2


def _holds_target(inputs: Data, target: Data) -> bool:
    is_as_read = target.table is not None and not target.table.recoded
    is_held = (is_as_read or target.column in inputs.columns) and _has_column(inputs, target.column or "")
    return is_held and _are_of_one_table(inputs, target)


def _position_held(inputs: Data, target: Data) -> int | None:
    """The target's position in its table, if the inputs are all of that or a slice that takes it in."""
    if not (inputs.table and target.table and _are_of_one_table(inputs, target)):
        return None
    match inputs.table.picked, target.table.picked:
        case (start, stop), int(position) if (start or 0) >= 0:
            is_after_start = position >= (start or 0) or position == -1
            is_before_stop = stop is None or 0 <= position < stop
            return position if is_after_start and is_before_stop else None
        case None, int(position) if inputs.table.all_columns and inputs.table.inputs_known:
            return position if inputs.table.kept is None and not inputs.table.removed else None
    return None


def _may_pick_columns(model: ScriptModel) -> bool:
    return any(member.name in catalog.UNIONS or not member.name for member in family(model))
