"""Weighs the evidence that one column, or a part of one, names an entity."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.concepts import names
from loo_advisor.tables.codes import Floats
from loo_advisor.tables.inference.signs import Signs

WEIGHTS = {
    # What the column is called.
    "ID's name": 4,
    "unit's name": 3,
    "place's name": 2,
    "label's name": 1,
    "category's name": -1.5,
    "measure's name": -3,
    # What its values look like.
    "numbered": 1.5,
    "many values": 1.5,
    "quantity": -3,
    "others follow it": -2,
    "counts up": -1.5,
    "only counts": -2,
    "only sorted": -1,
    "characterised": 1.5,
    # How many rows its values have.
    "under 10 values": -1.5,
    "under 5 values": -1,
    "balanced": 1.5,
    "lopsided": -1,
    "mostly single": -1,
    "one value dominates": -4,
    # How the rows were collected. Sorting makes runs too, so they say little.
    "in runs": 1,
    "in batches": 2,
    "in a grid": 2.5,
    "once a visit": 2.5,
    "once a date": 2,
    "long series": 1,
    # Resemblance. Any useful category shows it, so these three together stay under STRONG.
    "alike": 1,
    "an attribute": 1,
    "three attributes": 1,
}
STRONG = 4
"""The points that make an inference."""
WORTH_PROBING = 2
"""The points that make a question, if the answer would change the score."""
SEVERAL = 10
"""Below this many values a treatment or a category is likelier than an entity."""
MANY = 20
"""Categories are seldom coded with this many numbers."""
TOO_MANY_TO_MEASURE = 100
"""Among this many entities some would share a measured whole number, which would then fix no other column."""
MANY_PROPERTIES = 6
"""A category may come with a few numbers. What was measured in this many ways is the thing under study."""
NEARLY_ALL = 0.8
"""The share of the values that must follow a numbering, which allows for dropouts."""
FIRST_DROPOUTS = 3
"""A numbering may start this late, as its first few are often trial runs."""
LONG_SERIES = 50
"""Few treatments have this many numbered replicates. A battery or a well has this many readings."""
LONG_CODE = 10_000
"""Few measurements have five digits that all vary and yet repeat exactly."""
MOST_UNITS = 3
"""One quantity is written in no more units than this, such as MB, GB and TB."""
_CODE = r"[^\s<>(\[]*\d\S*|\[\d+\]"
_QUANTITY = r"[<>~$€£]?=? ?[\d.,]*\d ?(?:[-–x/] ?[\d.,]+ ?)?(?:[^\W\d]{1,6}|[%+\"])|\d{1,3} ?[-–] ?\d{1,3}"
"""Such as 1.37kg, 20-29 or 65+."""


@dataclass(frozen=True)
class Evidence:
    points: float
    phrases: tuple[str, ...] = ()
    is_label: bool = False
    """It is text, numbered or named like an entity, and not just a number that comes with one, such as an age."""
    is_pinned: bool = False
    """It is a label that the other columns nearly tell, which is worth a question whatever its points."""
    restarts: bool = False
    """It only counts the rows within each value of another column."""


def weigh(
    name: str,
    signs: Signs,
    values: "pd.Index[Any]",
    target: str | None,
    times: Collection[str] = (),
    *,
    order_counts: bool = True,
) -> Evidence:
    """The points for a column's signs. `values` are its distinct ones, and `times` the columns of a time axis."""
    if not signs.measurable:
        return Evidence(0)
    named = _name_signs(name)
    has_name = named["ID's name"] or named["unit's name"] or named["place's name"]
    if signs.ordered:
        # The counts of a few named IDs can rise and fall smoothly by chance.
        quantity = signs.graded and not (named["ID's name"] and signs.levels < SEVERAL)
        numbered = not quantity and _are_codes(signs, values.to_numpy(dtype=float))
    else:
        texts = pd.Series([str(value) for value in values[:: len(values) // 200 + 1]])
        quantity = _are_quantities(texts)
        numbered = not quantity and texts.str.fullmatch(_CODE).mean() >= NEARLY_ALL
    # Numbers that were handed out come in order. Those whose runs do not are measured, once for each run.
    in_batches = order_counts and signs.in_batches
    is_measured = signs.ordered and signs.unsorted and not (has_name or (numbered and in_batches))
    in_runs = order_counts and signs.in_runs and not is_measured
    # IDs count up too where one wave follows another, but they bring their attributes along.
    numbers_rows = names.names_a_row(name)
    is_counter = signs.counts_up and (numbers_rows or not signs.attributes)
    # What has no such name and occurs once within each named entity is the visit itself.
    is_visit = names.names_an_entity(str(signs.key_with)) and not has_name
    has_visits = signs.key_with not in (None, target) and not is_visit
    are_labels = not signs.ordered and signs.levels >= SEVERAL and signs.rows >= 2.5 * signs.levels
    # A few dozen codes of unlike sizes that show nothing else are a classification, such as of map squares.
    is_classification = signs.uneven and signs.levels <= 2 * MANY and not (has_name or signs.attributes or has_visits)
    fewest_values, fewest_rows_each = (SEVERAL, 2) if numbered and in_runs else (MANY, 2.5)
    are_many = signs.levels >= fewest_values and signs.rows >= fewest_rows_each * signs.levels
    are_listed = (numbered and not is_classification) or in_runs or (are_labels and has_visits)
    are_few_codes = numbered and not signs.ordered and signs.levels < SEVERAL
    are_two = np.sort(signs.sizes)[-2:].sum() >= 0.95 * signs.rows  # and a few strays
    shows_more = signs.alike or signs.attributes or signs.balanced or has_visits
    shown = named | {
        "numbered": numbered,
        "many values": are_many and are_listed and not signs.trends,
        "quantity": quantity,
        "others follow it": signs.trends and not quantity,
        "counts up": is_counter,
        "only counts": is_counter and (numbers_rows or not signs.alike),
        "only sorted": in_runs and signs.levels >= MANY and not (has_name or shows_more),
        "under 10 values": signs.levels < SEVERAL,
        "under 5 values": signs.levels < SEVERAL / 2,
        "balanced": signs.balanced,
        "lopsided": signs.lopsided,
        "mostly single": not signs.ordered and np.median(signs.sizes) == 1,  # some names coincide
        "one value dominates": signs.sizes.max() > signs.rows / 2 or are_two,
        "in runs": in_runs,
        "in batches": are_labels and in_batches and signs.others.sum() > 1,  # the only input is a treatment
        "in a grid": are_labels and not (has_visits or times) and signs.completes_a_grid(target),
        "characterised": are_labels and signs.measured_attributes >= MANY_PROPERTIES,
        "once a visit": has_visits,
        "once a date": signs.key_with in times and not signs.ordered,  # a number could be the hour
        "long series": are_few_codes and has_visits and in_runs and signs.sizes.min() >= LONG_SERIES,
        "alike": signs.alike,
        "an attribute": len(signs.attributes) >= 1,
        "three attributes": len(signs.attributes) >= 3,
    }
    phrases = {
        "named like an entity": has_name,
        "stored in runs": in_runs,
        f"one row for each {signs.key_with}": shown["once a visit"],
        "one row for each combination of other columns": shown["in a grid"],
        f"each with its own {' and '.join(signs.attributes[:2])}": shown["an attribute"],
        "with rows that resemble each other": shown["alike"],
    }
    is_label = bool(has_name or ((numbered or not signs.ordered) and not (quantity or shown["only counts"])))
    return Evidence(
        points=sum(WEIGHTS[sign] for sign, holds in shown.items() if holds),
        phrases=tuple(phrase for phrase, holds in phrases.items() if holds),
        is_label=is_label,
        is_pinned=is_label and not shown["under 5 values"] and shown["alike"] and signs.pinned_down,
        restarts=shown["only counts"] and signs.key_with is not None,
    )


def _name_signs(name: str) -> dict[str, bool]:
    is_id, is_entity = names.names_an_id(name), names.names_an_entity(name)
    is_place, is_kind = names.mentions(name, names.PLACE), names.mentions(name, names.CATEGORY | names.POSTCODE)
    is_measure = names.mentions(name, names.STEP | names.AMOUNT)
    is_bare = names.words(name) == ("id",)
    return {
        "ID's name": is_id and not (is_place or is_kind or is_measure),
        "unit's name": is_entity and not is_place and (not is_id or names.mentions(name, names.UNIT) or is_bare),
        "place's name": is_entity and is_place,
        "label's name": names.names_a_label(name) and not is_entity,
        "category's name": is_kind,
        "measure's name": (is_measure and not is_id) or (bool(name) and names.names_a_row(name) and not is_entity),
    }


def _are_quantities(texts: "pd.Series[str]") -> bool:
    """Numbers with a unit or two. In codes such as 2019BA, the letters vary too."""
    units = texts[texts.str.fullmatch(_QUANTITY)].str.replace(r"[\W\d]", "", regex=True).str.lower()
    return bool(units.value_counts().head(MOST_UNITS).sum() >= NEARLY_ALL * len(texts))


def _are_codes(signs: Signs, values: Floats) -> bool:
    """Whether sorted values fill their range from 0, 1 or a round start, or are many, or long, arbitrary numbers."""
    if values[0] < 0 or (values % 1).any():
        return False
    if (np.diff(values) == 1).mean() >= NEARLY_ALL:
        return bool(values[0] <= FIRST_DROPOUTS or values[0] % 100 <= 1 or values[0] >= LONG_CODE)
    long_codes = values[0] >= LONG_CODE and values[-1] < 10 * values[0] and (values % 5 == 0).mean() < 0.5
    # No amount fixes three other columns that do not even follow its order.
    is_key = signs.levels >= TOO_MANY_TO_MEASURE and len(signs.attributes) >= 3
    return (bool(long_codes and signs.rows >= 2 * signs.levels) or is_key) and not signs.orders_an_attribute
