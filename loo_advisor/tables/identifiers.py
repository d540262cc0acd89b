"""Columns that name each row instead of describing it."""

from dataclasses import dataclass

import numpy as np

from loo_advisor.concepts.names import AMOUNT, STEP, mentions, names_a_row, names_an_entity, names_an_id, words
from loo_advisor.concepts.sequences import are_sequences
from loo_advisor.tables.codes import levels
from loo_advisor.tables.survey import SAMPLE_ROWS, Survey, as_floats
from loo_advisor.tables.table import TEXT

NEARLY_UNIQUE = 0.9
"""The share of distinct values from which a label cannot teach a model anything about new rows."""
FEWEST_CONSECUTIVE = 29
"""A shorter count is as likely to be a dose or a step as a row number."""
MOST_TIES = 0.02
"""A few rows get pasted twice. A measurement has at least half as many ties as steps of one."""
MOST_RESTARTS = 3
FEWEST_INDEX_CODES = 10
FEWEST_WORDS_OF_PROSE = 3
FEWEST_WORDS_OF_A_DOCUMENT = 8
"""More than the name of a person, a firm or a product has."""


@dataclass(frozen=True)
class RowLabel:
    reason: str
    certain: bool = True


def row_labels(survey: Survey, columns: list[str]) -> dict[str, RowLabel]:
    found = {name: _row_label(survey, name, alone=len(columns) == 1) for name in columns}
    return {name: label for name, label in found.items() if label}


def _row_label(survey: Survey, name: str, alone: bool) -> RowLabel | None:
    if name in survey.whole and names_a_row(name) and _counts_rows(survey, name):
        return RowLabel("row number")
    if _is_a_saved_index(survey, name):
        return RowLabel("identifier")
    if survey.distinct[name] < max(NEARLY_UNIQUE * survey.present[name], 3):
        return None
    if survey.kinds[name] == "text":
        describes = is_prose(survey, name) or holds_sequences(survey, name)
        return RowLabel("identifier") if not describes and is_unique_text(survey, name) else None
    if name not in survey.whole:
        return None
    if names_an_id(name) or (names_an_entity(name) and _counts_rows(survey, name)):
        return RowLabel("identifier")
    if names_a_row(name):  # but an index can be a price, and an obs an observed value
        low, high = survey.bounds[name]
        serial = "unnamed" in words(name) or high - low < 1.2 * survey.rows
        return RowLabel("row number") if serial else None
    may_be_measured = alone or mentions(name, AMOUNT | STEP | {"rank"})
    return RowLabel("row number", certain=False) if not may_be_measured and _is_serial(survey, name) else None


def _is_a_saved_index(survey: Survey, name: str) -> bool:
    """A first column of codes with no name, as pandas writes an index. They repeat where frames were joined."""
    is_index = name == "Unnamed: 0" and survey.kinds[name] == "text" and survey.distinct[name] >= FEWEST_INDEX_CODES
    return is_index and bool(survey.sample[name].dropna().str.contains(r"\d").all())


def is_unique_text(survey: Survey, name: str) -> bool:
    """Over all rows: a category with many levels can be nearly unique in a sample."""
    if survey.kinds[name] != "text" or survey.distinct[name] < NEARLY_UNIQUE * survey.present[name]:
        return False
    return bool(levels(survey.text_codes(name)) >= NEARLY_UNIQUE * survey.frame[name].count())


def _counts_rows(survey: Survey, name: str) -> bool:
    """It rises in steps of one, but where rows were filtered out or one of a few joined files starts again."""
    steps = np.diff(as_floats(survey.frame[name].head(SAMPLE_ROWS)))
    return bool(len(steps) > 1 and (steps == 1).mean() >= NEARLY_UNIQUE and (steps <= 0).sum() <= MOST_RESTARTS)


def _is_serial(survey: Survey, name: str) -> bool:
    """Hardly two rows share a number, though so many differ by one that a measurement would have had many ties."""
    if survey.distinct[name] < (1 - MOST_TIES) * len(survey.sampled):
        return False
    steps = np.diff(np.sort(survey.frame[name].to_numpy()))
    consecutive = (steps == 1).sum()
    return bool(consecutive >= FEWEST_CONSECUTIVE and (steps == 0).sum() <= MOST_TIES * consecutive)


def is_prose(survey: Survey, name: str, words: int = FEWEST_WORDS_OF_PROSE) -> bool:
    spaces = survey.sample[name].dropna().head(200).astype(TEXT).str.strip().str.count(r"\s+")
    return bool(spaces.median() + 1 >= words) and not names_an_id(name)


def holds_sequences(survey: Survey, name: str) -> bool:
    """Many different molecules or sequences, as opposed to a few reagents, which are categories."""
    varied = survey.kinds[name] == "text" and 4 * survey.distinct[name] >= survey.present[name]
    return varied and are_sequences(survey.sample[name].dropna())


def holds_documents(survey: Survey, name: str) -> bool:
    """Reviews or messages, as opposed to a few long category names. Two of them are not equal by chance."""
    varied = survey.kinds[name] == "text" and 4 * survey.distinct[name] >= survey.present[name] > 0
    return varied and is_prose(survey, name, FEWEST_WORDS_OF_A_DOCUMENT)
