"""Entities hidden inside a row ID or a file name, such as the subject in S07_trial3.wav."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from loo_advisor.concepts.names import names_an_entity
from loo_advisor.tables.codes import MISSING, Codes, sizes
from loo_advisor.tables.groupings import captures
from loo_advisor.tables.inference.scorer import EntityScorer
from loo_advisor.tables.inference.signs import FEWEST_ENTITIES, IN_RUNS, NEARLY_ALL, Signs
from loo_advisor.tables.inference.weights import Evidence, weigh
from loo_advisor.tables.table import TEXT

MOST_TOKENS = 6
"""Counted from the first that varies, so that a long common folder hides nothing."""
_SEPARATORS = "-_/. "


def embedded_entity(scorer: EntityScorer, name: str) -> tuple[str, Evidence] | None:
    """The pattern that extracts the likeliest entity from a column of nearly unique text."""
    rows = _rows_for(scorer, name)
    ids = scorer.survey.frame[name].take(rows)
    found: list[tuple[str, Evidence]] = []
    columns = None
    for pattern in _patterns(ids.tolist()):
        if None in captures(ids.head(20), pattern) or None in (parts := captures(ids, pattern)):
            continue
        codes, values = pd.factorize(pd.Series(parts, dtype=TEXT))
        if not FEWEST_ENTITIES <= len(values) <= 0.9 * len(rows):
            continue
        if scorer.survey.sample is not scorer.survey.frame:
            codes[sizes(codes)[codes] == 1] = MISSING  # sampling has parted these rows from their siblings
        columns = columns or scorer.other_columns(rows)
        signs = Signs(name, codes, False, columns)
        if scorer.target and signs.key_with == scorer.target.name:
            continue  # cat_1 and dog_1 are each the first of their class, and no more
        if _is_serial_number(signs, values):
            continue
        if any(_restates(scorer, rows, other, len(values)) for other in signs.attributes):
            continue
        # Any sorted IDs have prefixes in runs, and any serial numbers have balanced ones, so more is asked for.
        word = re.sub(r"[\W\d_]+", " ", str(values[0])).strip()
        name_in_value = word if names_an_entity(word) else ""
        if name_in_value or (signs.measurable and (signs.alike or signs.attributes)):
            found.append((pattern, weigh(name_in_value, signs, values, scorer.target_name, order_counts=False)))
    return max(found, key=lambda entry: entry[1].points, default=None)


def _restates(scorer: EntityScorer, rows: Codes, attribute: str, values: int) -> bool:
    """Whether the part is just a code for a text that has its own column, which is weighed by its own signs."""
    survey = scorer.survey
    return survey.kinds[attribute] == "text" and survey.frame[attribute].take(rows).nunique() >= NEARLY_ALL * values


def _is_serial_number(signs: Signs, values: "pd.Index[str]") -> bool:
    """Whether it starts again under each prefix, as in A-1, A-2, B-1. The IDs of a second wave bring attributes."""
    counts_up = (np.diff(signs.codes) == 1).mean() >= IN_RUNS if signs.measurable else False
    return bool(counts_up and values.str.isdecimal().all() and not signs.attributes and np.median(signs.sizes) == 1)


def _patterns(ids: list[str]) -> Iterator[str]:
    """All but a last number; then each leading part, longest first; then each inner part."""
    example = ids[0]
    separators = _SEPARATORS + (r"\\" if "\\" in example else "")
    token, gap = f"[^{separators}]+", f"[{separators}]+"
    extremes = zip(re.findall(token, min(ids)), re.findall(token, max(ids)), strict=False)
    shared = next((place for place, (first, last) in enumerate(extremes) if first != last), 0)
    tokens = min(len(re.findall(token, example)), shared + MOST_TOKENS)
    start = f"^{gap}" if re.match(gap, example) else "^"
    if ending := re.search(r"([-_/.])\d+$", example):
        yield rf"^(.*){re.escape(ending[1]) if ending[1] == '.' else ending[1]}\d+$"
    for before in reversed(range(shared, tokens - 1)):
        yield f"{start}((?:{token}{gap}){{{before}}}{token})" if before else f"{start}({token})"
    for before in range(max(shared, 1), tokens):
        yield f"{start}(?:{token}{gap}){{{before}}}({token})"
    yield r"^(\D*\d+)[A-Za-z]"


def _rows_for(scorer: EntityScorer, name: str) -> Codes:
    """A random sample shows large entities, and a window of the sorted IDs keeps small ones whole."""
    survey = scorer.survey
    column = survey.frame[name]
    if survey.sample is survey.frame:
        return survey.sampled if survey.present[name] == survey.rows else np.flatnonzero(column.notna())
    sample = survey.sample[name].dropna().sort_values()
    chosen = (column <= sample.iloc[len(sample) * len(survey.sampled) // survey.rows]).to_numpy(
        dtype=bool, na_value=False, copy=True
    )
    chosen[survey.sampled[::4]] = True
    return np.flatnonzero(chosen & column.notna().to_numpy())
