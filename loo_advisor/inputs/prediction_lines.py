"""Which row, fold and repeat each line of a table of predictions is about."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.concepts.names import UNIT, mentions, names_a_row, names_an_id, says_only, words
from loo_advisor.concepts.schemes import parse_scheme
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import counted, joined
from loo_advisor.evaluate.arrays import Rows
from loo_advisor.evaluate.folds.base import UNTESTED, require_room, tested_only
from loo_advisor.tables.columns import resolve_column
from loo_advisor.tables.role_columns import given_split, training_rows
from loo_advisor.tables.survey import Survey

_FOLD = frozenset({"fold", "folds", "kfold", "split", "resample"})
_REPEAT = frozenset({"repeat", "repetition"})
_MODEL = frozenset({"model", "method", "algorithm", "estimator", "classifier", "epoch", "checkpoint"})
_INDEX = frozenset({"idx", "index"})
_FOLD_LABEL, _REPEAT_LABEL = r"(?i)(?:fold|resample|bootstrap|slice)[ _]?\d+\b", r"\bRep(?:eat)?(\d+)$"
"""As caret and tidymodels write them: Fold03, Repeat2, Fold03.Rep2."""


@dataclass(frozen=True)
class Lines:
    """One entry for each line of the table."""

    row: Rows
    fold: Rows
    repeat: Rows
    fold_column: str | None
    repeat_column: str | None
    row_column: str | None
    """Set if some row has several lines."""

    def by_repeat(self) -> list[tuple[Rows, Rows]]:
        """For each repeat that tests any row: the fold of each row, and its place among the tested lines."""
        tested, rows = self.fold != UNTESTED, int(self.row.max()) + 1
        row, fold, repeat = self.row[tested], self.fold[tested], self.repeat[tested]
        require_room(len(np.unique(repeat)), rows)
        repeats = []
        for number in np.unique(repeat):
            own = np.flatnonzero(repeat == number)
            fold_of_row, line = np.full(rows, UNTESTED), np.zeros(rows, np.intp)
            fold_of_row[row[own]], line[row[own]] = fold[own], own
            repeats.append((tested_only(fold_of_row), line))
        return repeats


def lines_of(frame: pd.DataFrame, free: list[str], target: str, cv: str | None) -> Lines:
    """`free` are the columns that have no declared role."""
    first = frame[free].iloc[0].astype(str)
    survey = Survey(frame[free])
    trained = {name: rows for name in free if (rows := training_rows(survey, name)) is not None}
    fold_column = _fold_column(frame, first, cv) or next(iter(trained), None)
    fold = _folds(frame[fold_column]) if fold_column else np.zeros(len(frame), dtype=np.intp)
    fold_column = fold_column if fold.any() else None
    for name, rows in trained.items():
        if scored := int((rows & (fold != UNTESTED)).sum()):
            raise AdvisorError(
                f"{name!r} marks {counted(scored, 'line')} as trained on, and their predictions would flatter the "
                f"score. Keep only the held-out lines or, if these too were held out, give --drop {name}."
            )

    for name in (name for name in free if says_only(name, _MODEL)):
        targets = {tuple(sorted(values)) for _, values in frame[target].groupby(frame[name])}
        if len(targets) == 1 and frame[name].groupby(fold).nunique().max() > 1:
            raise AdvisorError(
                f"Each value of {name!r} has the same rows, and one score would mix them. Give --by {name} or, to "
                "compare them, a column of predictions for each."
            )

    repeat_column, repeat = None, np.zeros_like(fold)
    if named := [name for name in free if says_only(name, _REPEAT)]:
        repeat_column, repeat = named[0], pd.factorize(frame[named[0]], sort=True, use_na_sentinel=False)[0]
    elif labelled := list(first.index[first.str.extract(_REPEAT_LABEL)[0].notna()]):
        repeat_column, repeat = labelled[0], pd.factorize(frame[labelled[0]].str.extract(_REPEAT_LABEL)[0])[0]

    # A patient's ID repeats too. So an ID stands for the row only where the table is known to hold repeats, or where
    # every fold tests the same IDs once, as the models of several folds do on one test set.
    keys = [name for name in free if "row" in words(name) or says_only(name, _INDEX)]
    keys += [name for name in frame.columns if repeat.any() and (names_an_id(name) or names_a_row(name))]
    keys += [name for name in free if names_an_id(name) and not mentions(name, UNIT) and _is_one_set(frame[name], fold)]
    for key in keys:
        row = pd.factorize(frame[key], use_na_sentinel=False)[0]
        if frame[key].is_unique or frame[target].groupby(row).nunique().max() > 1:
            continue
        # Resamples that overlap, such as bootstraps, are each a repeat.
        for each in [repeat] if repeat.any() else [repeat, fold - UNTESTED]:
            if not pd.MultiIndex.from_arrays([row, each]).has_duplicates:
                return Lines(row, fold, each, fold_column, repeat_column, key)
        if "row" in words(key):
            raise AdvisorError(
                f"Some values of {key!r} have several predictions in one fold or repeat. Keep one model's final "
                f"predictions, or give --drop {key} if it does not number the rows."
            )
    if repeat.any() and not any(frame[key].is_unique for key in keys):
        raise AdvisorError(
            f"{repeat_column!r} numbers repeats, and no column says which lines are the same row. Add a column `row`, "
            f"or give --drop {repeat_column} if these are different rows."
        )
    # No row comes twice, so each repeat's folds are further folds.
    fold = tested_only(np.where(fold == UNTESTED, UNTESTED, fold + repeat * (fold.max() + 1)))
    return Lines(np.arange(len(frame)), fold, np.zeros_like(fold), fold_column, repeat_column, None)


def _is_one_set(ids: "pd.Series[Any]", fold: Rows) -> bool:
    tested = fold != UNTESTED
    lines = pd.MultiIndex.from_arrays([ids[tested], fold[tested]])
    return lines.is_unique and len(lines) == np.prod(lines.levshape)


def _folds(column: "pd.Series[Any]") -> Rows:
    """A table of predictions, unlike one to fit, need not hold any training rows."""
    values = {str(value).strip().lower() for value in column.unique()}
    if values <= {"-1", "train", "training"}:
        raise AdvisorError(f"The fold column {column.name!r} marks every row as trained on, so none was held out.")
    if len(values) == 1:
        return np.zeros(len(column), dtype=np.intp)
    if "test" in values and values <= {"val", "valid", "validation", "dev", "test"}:
        # The validation rows chose the model.
        return np.where(column.str.strip().str.lower() == "test", 0, UNTESTED)
    return given_split(Survey(column.to_frame()), str(column.name)).folds


def _fold_column(frame: pd.DataFrame, first: "pd.Series[str]", cv: str | None) -> str | None:
    """The one that `cv` names, else the one that looks it by its name or its `first` value."""
    if cv:
        if not (column := parse_scheme(cv).column):
            raise AdvisorError(f"score draws no folds, so it takes no --cv {cv}. Name yours with --cv column:COL.")
        found = [resolve_column(column, frame.columns)]
    else:
        labelled = first.str.match(_FOLD_LABEL)
        found = [name for name in first.index if labelled[name] or says_only(name, _FOLD | {"cv"})]
    found = [name for name in found if frame[name].nunique() > 1] or found[:1]
    if len(found) > 1:
        raise AdvisorError(f"{joined(found, 'or')} could hold the folds. Name one with --cv column:COL.")
    return found[0] if found else None
