"""Columns that say how to fit and score the rows: a split, sample weights, and subgroups to report."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from loo_advisor.concepts.names import words
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import counted
from loo_advisor.tables.codes import MISSING, Codes, Floats, encode
from loo_advisor.tables.survey import Survey, as_floats
from loo_advisor.tables.target import TargetColumn

_ONLY_VALUES = ("external", "ext", "prediction")
"""Beside "train" these name a test set. A flag that is called so means something else."""
_PARTS = {
    **dict.fromkeys(("train", "training", "trn", "tr", "calibration", "cal"), "train"),
    **dict.fromkeys(("val", "valid", "validate", "validation", "dev", "tune", "tuning"), "validation"),
    **dict.fromkeys(("test", "testing", "tst", "te", "holdout", "heldout", "eval", "evaluation"), "test"),
    **dict.fromkeys(_ONLY_VALUES, "test"),
}
_FLAG_WORDS = frozenset(("is", "in", "for", "set", "flag", "split", "data", "sample", "row", "indicator"))
_FLAGS = {"1": True, "1.0": True, "true": True, "t": True, "yes": True, "y": True}
_FLAGS |= {"0": False, "0.0": False, "false": False, "f": False, "no": False, "n": False}
_SIGNS = {"1": True, "1.0": True, "-1": False, "-1.0": False}
_FOLDS_NAME = re.compile(r"(cv|k|test|val)?fold(id|no|number|index)?|cv(split|index)")
_SPLIT_NAME = re.compile(r"(data|train(ing)?(val|test)+)?(split|partition)(id|ind|flag)?|train(ing)?(val|test)+")
_WEIGHTS_NAME = re.compile(r"(sample|sampling|survey|case|instance|row|obs|ipw|prob|probability|p)(weights?|wgt|wt)")
SPLIT, WEIGHTS = "split column", "sample weights"
MOST_SUBGROUPS = 1_000
CLEAR_Z = 4.0


@dataclass(frozen=True)
class GivenSplit:
    folds: Codes
    """As in PredefinedSplit, -1 is never tested."""
    validation: NDArray[np.bool_] | None = None


def given_split(survey: Survey, name: str) -> GivenSplit:
    """The folds that a column assigns. Parts such as train, val and test make one split, tested on its last part."""
    column = survey.frame[name]
    if parts := _parts(survey, name):
        test, validation = _rows_of("test", parts, column), _rows_of("validation", parts, column)
        if test.any():
            return GivenSplit(np.where(test, 0, MISSING), validation if validation.any() else None)
        return GivenSplit(np.where(validation, 0, MISSING))
    if empty := int(column.isna().sum()):
        raise AdvisorError(
            f"The fold column {name!r} is empty in {counted(empty, 'row')}. Write -1 for rows that are never tested."
        )
    codes = encode(column.mask(column.isin([-1, "-1"])), sort=True)
    if (codes == codes[0]).all():
        what = "no row is tested" if codes[0] == MISSING else "no row is left to train on"
        raise AdvisorError(f"The fold column {name!r} holds one value, so {what}.")
    return GivenSplit(codes)


def training_rows(survey: Survey, name: str) -> NDArray[np.bool_] | None:
    """The rows that a column of parts marks as trained on. None for any other column."""
    parts = _parts(survey, name)
    return _rows_of("train", parts, survey.frame[name]) if parts else None


def _rows_of(part: str, parts: dict[object, str], column: "pd.Series[Any]") -> NDArray[np.bool_]:
    return column.isin([value for value in parts if parts[value] == part]).to_numpy()


def _stem(text: str) -> str:
    return "".join(word for word in words(text) if word not in _FLAG_WORDS)


def _part_named(text: str) -> str | None:
    """The part that a value such as "val" or "External validation" stands for. An abbreviation must stand alone."""
    named = {_PARTS.get(_stem(text)), *(_PARTS.get(word) for word in words(text) if len(word) > 3)}
    return next((part for part in ("test", "validation", "train") if part in named), None)


def _flagged_part(name: str) -> str | None:
    """The part that a flag such as is_train marks. Abbreviations are too short to tell."""
    stem = _stem(name)
    if stem in _ONLY_VALUES:
        return None
    return _PARTS.get(stem) if len(stem) > 3 or stem == "val" != name.lower() else None


def _parts(survey: Survey, name: str) -> dict[object, str] | None:
    """The part that each value stands for, if the values name parts or the column is a flag such as is_train."""
    if not 1 <= survey.distinct[name] <= len(_PARTS):
        return None
    column = survey.frame[name]
    if not _flagged_part(name) and not _part_named(str(column.iloc[0])):
        return None
    spelled = {value: str(value).strip().lower() for value in column.dropna().unique()}
    parts = {value: part for value in spelled if (part := _part_named(str(value)))}
    flagged = _flagged_part(name)
    if len(parts) < len(spelled) or column.hasnans:
        flags = next((each for each in (_FLAGS, _SIGNS) if each.keys() >= {*spelled.values()}), None)
        if not (flagged and flags):
            return None
        if column.hasnans and flagged != "train":  # only the rows that are set apart are marked
            return {value: flagged for value, text in spelled.items() if flags[text]} or None
        other = "test" if flagged == "train" else "train"
        parts = {value: flagged if flags[text] else other for value, text in spelled.items()}
    return parts if "train" in parts.values() and len(set(parts.values())) > 1 and not column.hasnans else None


def marked_columns(survey: Survey, target: TargetColumn | None, columns: Iterable[str]) -> dict[str, str]:
    """The columns that hold a split or sample weights although nobody said so, each with SPLIT or WEIGHTS."""
    marked = {}
    for name in columns:
        spelled = "".join(words(name))
        numbers_folds = name in survey.whole and survey.distinct[name] > 1 and _FOLDS_NAME.fullmatch(spelled)
        names_parts = (survey.kinds[name] == "text" or _flagged_part(name)) and _parts(survey, name)
        is_a_split = 2 <= survey.distinct[name] <= 3 and _SPLIT_NAME.fullmatch(spelled)
        if numbers_folds or is_a_split or (names_parts and not _is_a_finding(survey, name, target)):
            marked[name] = SPLIT
        elif _WEIGHTS_NAME.fullmatch(spelled) and name in survey.place and survey.bounds[name][0] >= 0:
            marked[name] = WEIGHTS
    return marked


def _is_a_finding(survey: Survey, name: str, target: TargetColumn | None) -> bool:
    """A flag called "test" or "training" may record a diagnosis or a treatment. Unlike a split, it moves the target."""
    if target is None or len(words(name)) > 1 or not _flagged_part(name) or survey.distinct[name] < 2:
        return False
    correlation = np.corrcoef(target.scores(survey.sampled), survey.sampled_codes(name))[0, 1]
    return bool(abs(correlation) * np.sqrt(len(survey.sampled)) >= CLEAR_Z)


def sample_weights(survey: Survey, name: str) -> Floats:
    if survey.kinds[name] != "number":
        raise AdvisorError(f"The weights in {name!r} must be numbers.")
    weights = as_floats(survey.frame[name])
    if unusable := int((~np.isfinite(weights) | (weights < 0)).sum()):
        raise AdvisorError(
            f"The weight {name!r} is empty, negative or infinite in {counted(unusable, 'row')}. "
            "Write 0 for a row that should not count."
        )
    if not weights.any():
        raise AdvisorError(f"The weight {name!r} is 0 in every row.")
    return weights


def subgroups(survey: Survey, name: str) -> tuple[Codes, tuple[str, ...]]:
    """Each row's code and each code's name, in the order of the values. Empty cells are the last subgroup."""
    codes, values = pd.factorize(survey.frame[name], sort=True)
    if len(values) > MOST_SUBGROUPS:
        raise AdvisorError(f"--by takes a column of at most {MOST_SUBGROUPS:,} values; {name!r} has {len(values):,}.")
    names = [str(value).removesuffix(" 00:00:00") for value in values]
    if name in survey.whole:
        names = [text.removesuffix(".0") for text in names]
    if (codes == MISSING).any():
        return np.where(codes == MISSING, len(names), codes), (*names, "(empty)")
    return codes, tuple(names)
