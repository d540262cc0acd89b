"""What a script shows of the table that it cross-validates."""

from loo_advisor.core.code import TableUse
from loo_advisor.core.options import Options
from loo_advisor.scripts.data import Data, TableView
from loo_advisor.scripts.facts import ScriptEvaluation, ScriptSplit
from loo_advisor.scripts.marks import Learned
from loo_advisor.scripts.operations.validation import predicted_task
from loo_advisor.scripts.rows import Rows


def table_use(evaluation: ScriptEvaluation) -> TableUse | None:
    fit = evaluation.fit
    if not fit:
        return None
    table, path = fit.inputs.table, _file_split(evaluation, fit.inputs)
    if not path and fit.target and fit.target.table:  # inputs that were not followed still have the target's rows
        table = fit.target.table._replace(kept=None, dropped=(), picked=None, inputs_known=False)
        path = _file_split(evaluation, fit.target)
    if not (table and path):
        return None
    target, group = _column_of(fit.target, table), _column_of(evaluation.split.groups, table)
    if table.renamed is None:
        table, target, group = table._replace(kept=None, dropped=(), inputs_known=False), None, None
    if fit.target and fit.target.table and fit.target.table.recoded:
        target = None  # the column's classes or values are not the ones that are predicted
    if (groups := evaluation.split.groups) and groups.table and groups.table.recoded:
        group = None  # it may be a part of the column's values
    picked = [name for name in table.kept or () if name not in table.dropped]
    features = [name for name in picked if name != target]
    facts = {
        **dict(table.reading),
        "target": target,
        "task": predicted_task(evaluation.model) if target else None,
        "group": group,
        "features": features or None,
        "drop": [name for name in dict.fromkeys(table.dropped) if name not in (target, group) and not features] or None,
    }
    return TableUse(
        path=path,
        options=Options.parse(facts),
        renamed=table.renamed or (),
        input_span=table.picked if isinstance(table.picked, tuple) else None,
        test_path=evaluation.test_table.path if evaluation.split.implicit and evaluation.test_table else None,
        numbers_only=table.picked == "numbers",
        target_position=_position_of(fit.target, table),
        in_file_order=table.in_file_order,
        has_all_rows=table.has_all_rows,
        has_copies=table.has_copies,
        inputs_known=table.inputs_known and table.kept != (),
    )


def share_of(rows: Rows, evaluation: ScriptEvaluation) -> float | None:
    """How much of the evaluation's table these rows are, where the sizes of its holdouts tell."""
    share = 1.0
    for of, side in rows.parts:
        if not (isinstance(of, ScriptSplit) and of.test_share):
            return None
        share *= of.test_share if side == "test" else 1 - of.test_share
    return share if evaluation.inputs and evaluation.inputs.sources == rows.sources else None


def columns_kept(step: Learned, evaluation: ScriptEvaluation) -> int | None:
    """How many columns a selector keeps, if it was given those that `table_use` names."""
    given, used = step.given, evaluation.inputs and evaluation.inputs.table
    if not (given and used) or given.recoded or given.widened or not (given.inputs_known or given.picked):
        return None
    return step.keeps if (given.kept, given.dropped, given.picked) == (used.kept, used.dropped, used.picked) else None


def _file_split(evaluation: ScriptEvaluation, fitted: Data) -> str | None:
    """The file whose rows the evaluation splits."""
    if fitted.table and evaluation.is_random_holdout_by_hand and len(fitted.parts) == 1:
        return fitted.table.cut_from
    return fitted.table.path if fitted.table and _has_the_files_rows(evaluation, fitted) else None


def _has_the_files_rows(evaluation: ScriptEvaluation, inputs: Data) -> bool:
    """Setting a random test set aside leaves the table's structure as it was. Other subsets may not."""
    if evaluation.split.implicit and (evaluation.tested.parts or not evaluation.test_table):
        return False
    if evaluation.split.in_order or evaluation.on_training_rows:
        return False
    return all(
        part.of is evaluation.split or (isinstance(part.of, ScriptSplit) and part.of.scheme == "holdout")
        for part in inputs.parts
    )


def _column_of(data: Data | None, table: TableView) -> str | None:
    if data and data.table and _are_of_one_file(data.table, table) and data.table.kept == (data.column,):
        return data.column
    return None


def _position_of(data: Data | None, table: TableView) -> int | None:
    own = data and data.table
    is_as_read = own and _are_of_one_file(own, table) and not own.recoded
    return own.picked if own and is_as_read and isinstance(own.picked, int) else None


def _are_of_one_file(first: TableView, second: TableView) -> bool:
    return (first.path, first.cut_from) == (second.path, second.cut_from)
