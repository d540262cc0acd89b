"""Two declared groups that are crossed, as drugs are with proteins, or that are the two members of a pair."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from loo_advisor.core.profile import Pair
from loo_advisor.tables.codes import Codes, encode, levels, missing_apart, nested_in
from loo_advisor.tables.groupings import Entities
from loo_advisor.tables.spelling import join_spellings
from loo_advisor.tables.survey import Survey

SHARED = 0.2
"""The share of the smaller set of IDs that must also occur in the other column."""
EXPECTED_SELF_PAIRS = 5
"""Where chance would pair this many rows' numbers with themselves and none is, the numbers name the same things."""


def find_pair(survey: Survey, held: Sequence[Entities]) -> tuple[Pair | None, tuple[Codes, Codes] | None]:
    """The facts about the pair and its members' codes, if exactly two groups were declared and they form one."""
    declared = [entities for entities in held if entities.origin == "declared"]
    if len(declared) != 2:
        return None, None
    first, second = declared
    shared = _shared_codes(survey, first, second)
    if not shared and (nested_in(first.codes, second.codes) or nested_in(second.codes, first.codes)):
        return None, None
    counts = levels(first.codes) - first.unlabelled, levels(second.codes) - second.unlabelled
    pair = Pair(columns=(first.column, second.column), levels=counts, shared_ids=shared is not None)
    return pair, shared or (first.codes, second.codes)


def _shared_codes(survey: Survey, first: Entities, second: Entities) -> tuple[Codes, Codes] | None:
    """Both columns in one set of codes, if they draw on the same IDs."""
    if first.parts or second.parts or first.pattern or second.pattern:
        return None
    kind = survey.kinds[first.column]
    if kind != survey.kinds[second.column]:
        return None
    values = pd.concat([survey.frame[first.column], survey.frame[second.column]], ignore_index=True)
    left, right = np.split(missing_apart(encode(join_spellings(values).column)), 2)
    counts = levels(first.codes), levels(second.codes)
    common = len(np.intersect1d(left, right))
    if common < SHARED * min(counts):
        return None
    if kind == "text":
        return left, right
    # Users and films are both numbered from 1, so small numbers overlap whatever they name.
    is_sparse = values.max() > 2 * max(counts) and common >= max(counts) / 2
    size = sum(counts) - common
    by_chance = np.bincount(left, minlength=size) @ np.bincount(right, minlength=size) / survey.rows
    avoids_itself = by_chance >= EXPECTED_SELF_PAIRS and not (left == right).any()
    is_mirrored = np.isin(left * size + right, right * size + left).mean() > 0.9 and survey.rows < size**2 / 2
    return (left, right) if is_sparse or avoids_itself or is_mirrored else None
