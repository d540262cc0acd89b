"""From the entity behind each row to the facts about a grouping."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.profile import DUPLICATE_SETS, Grouping
from loo_advisor.core.record import Origin
from loo_advisor.core.words import counted, listed
from loo_advisor.tables.codes import (
    MISSING,
    Codes,
    connected,
    encode,
    levels,
    missing_apart,
    nested_in,
    pair,
    sizes,
    varies_within,
)
from loo_advisor.tables.spelling import join_spellings
from loo_advisor.tables.survey import Survey
from loo_advisor.tables.table import TEXT
from loo_advisor.tables.target import TargetColumn

MOST_UNLABELLED = 0.25
"""Past this share of rows, IDs were more likely written once for each block of rows than lost one by one."""
FILL_IN = "Any that belong to another group will leak: fill them in or remove them."


@dataclass(frozen=True, eq=False)
class Entities:
    column: str
    origin: Origin
    codes: Codes
    """A row with no value has a code of its own."""
    signs: tuple[str, ...] = ()
    """Why it was inferred, as phrases."""
    pattern: str | None = None
    unlabelled: int = 0
    parts: tuple[str, ...] = ()
    optimism: float | None = None
    first_rows_only: bool = False
    notices: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, column: str, origin: Origin, codes: Codes, signs: Sequence[str] = (), pattern: str | None = None
    ) -> "Entities":
        return cls(column, origin, missing_apart(codes), tuple(signs), pattern, int((codes == MISSING).sum()))

    @classmethod
    def of_columns(cls, survey: Survey, names: Sequence[str], origin: Origin, signs: Sequence[str] = ()) -> "Entities":
        """One entity for each value, or combination of values, however it is spelled."""
        spelled = [join_spellings(survey.frame[name]) for name in names]
        columns = [encode(joined.column, sort=True) for joined in spelled]
        codes = reduce(pair, columns)
        notices = [notice for joined in spelled for notice in joined.notices]
        if len(names) > 1:  # an empty cell is one more value, unless all are empty
            is_named = np.max(columns, axis=0) != MISSING
            codes = encode(np.where(is_named, codes, np.nan))
            notices += [
                f"{name} is empty in {counted(gaps, 'row')}, where that is taken as one more value of it. {FILL_IN}"
                for name, column in zip(names, columns, strict=True)
                if (gaps := int((is_named & (column == MISSING)).sum()))
            ]
        return replace(
            cls.of("+".join(names), origin, codes, signs),
            parts=tuple(names) if len(names) > 1 else (),
            notices=tuple(notices),
        )

    def as_question(self) -> "Entities":
        return replace(self, origin="possible")


def declared_entities(survey: Survey, keys: Sequence[tuple[str, ...]], pattern: str | None) -> list[Entities]:
    """The entities of each key, which is one column or the parts of a composite."""
    patterned = _patterned_column(survey, [key[0] for key in keys if len(key) == 1], pattern) if pattern else None
    if patterned and (patterned,) not in keys:
        keys = [*keys, (patterned,)]
    found = []
    for key in keys:
        name = "+".join(key)
        if pattern and name == patterned:
            entities = Entities.of(name, "declared", _declared_parts(survey.frame[name], pattern), pattern=pattern)
        else:
            entities = Entities.of_columns(survey, key, "declared")
        if entities.unlabelled > MOST_UNLABELLED * survey.rows:
            raise AdvisorError(
                f"The group column {name!r} is empty in {entities.unlabelled:,} of {survey.rows:,} rows, which could "
                "belong to any group. Is each ID written only on the first row of its block? Fill it in on every row; "
                "give a row that stands alone an ID of its own."
            )
        found.append(entities)
    return found


def captures(values: "pd.Series[Any] | pd.Index[Any]", pattern: str) -> list[str | None]:
    search = re.compile(pattern).search
    # A column of whole numbers turns into floats when one is missing.
    texts = (str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in values.tolist())
    return [match[1] if (match := search(text)) else None for text in texts]


def extract(column: "pd.Series[Any]", pattern: str) -> Codes | None:
    """The codes of what the pattern captures, or None unless it fits every value."""
    codes, values = pd.factorize(column)
    parts = captures(values, pattern)
    if None in parts:
        return None
    return np.append(encode(join_spellings(pd.Series(parts, dtype=TEXT)).column, sort=True), MISSING)[codes]


def _declared_parts(column: "pd.Series[Any]", pattern: str) -> Codes:
    if (codes := extract(column, pattern)) is not None:
        return codes
    values = column.dropna()
    example = str(values.iloc[captures(values, pattern).index(None)])
    raise AdvisorError(
        f"The group pattern {pattern} captures nothing in some values of {column.name!r}, such as {example!r}. "
        "Give a pattern that fits them all."
    )


def _patterned_column(survey: Survey, columns: Sequence[str], pattern: str) -> str:
    """The first declared column that the pattern fits or, with none declared, the one text column that it fits."""
    candidates = columns or survey.of_kind("text")
    fitting = [
        name
        for name in candidates
        if survey.present[name] and None not in captures(survey.sample[name].dropna(), pattern)
    ]
    if columns or len(fitting) == 1:
        return (fitting or columns)[0]
    what = f"fits several columns ({listed(fitting)})" if fitting else "fits every value of no text column"
    raise AdvisorError(f"The group pattern {pattern} {what}. Name the column with --group.")


def link(held: Sequence[Entities], copies: Entities | None, members: tuple[Codes, Codes] | None) -> Entities | None:
    """The joined entities, where holding out the main ones would split other declared ones or sets of duplicates.

    `members` are the codes of two columns that share their IDs: an ID then links its rows in either column.
    """
    if not held:
        return None
    main = held[0]
    joined = [main, *(other for other in held[1:] if other.origin == "declared")]
    codes = reduce(connected, (entities.codes for entities in joined))
    if members:
        rows = np.tile(np.arange(len(codes)), 2)
        codes = encode(connected(rows, np.concatenate(members))[: len(codes)])
    if copies and copies.origin != "possible":
        with_copies = connected(codes, copies.codes)
        if levels(codes) / 2 <= levels(with_copies) < levels(codes) and levels(with_copies) > 1:
            joined, codes = [*joined, copies], with_copies
    if levels(codes) == levels(main.codes):
        return None
    name = " + ".join("duplicate rows" if part.column == DUPLICATE_SETS else part.column for part in joined)
    stands_alone = (main.codes >= levels(main.codes) - main.unlabelled) & (sizes(codes)[codes] == 1)
    return Entities.of(name, main.origin, encode(np.where(stands_alone, np.nan, codes), sort=True))


def _extent(entities: Entities, rows: Codes) -> str:
    """Such as "18 values, 10 rows each". Rows with no value come last in `rows`, and are counted apart."""
    named = rows[: len(rows) - entities.unlabelled]
    smallest, largest = int(named.min()), int(named.max())
    each = counted(largest, "row") if smallest == largest else f"{smallest:,} to {largest:,} rows"
    noun = "set" if entities.column == DUPLICATE_SETS else "combination" if entities.parts else "value"
    blanks = f", and {counted(entities.unlabelled, 'row')} with none" if entities.unlabelled else ""
    return f"{counted(len(named), noun)}, {each} each{blanks}"


def describe_grouping(entities: Entities, others: Sequence[Entities], target: TargetColumn | None) -> Grouping:
    codes, rows = entities.codes, sizes(entities.codes)
    smallest, largest = int(rows.min()), int(rows.max())
    grouping = Grouping(
        column=entities.column,
        parts=entities.parts,
        pattern=entities.pattern,
        origin=entities.origin,
        evidence="; ".join((_extent(entities, rows), *entities.signs)),
        optimism=entities.optimism,
        first_rows_only=entities.first_rows_only,
        unlabelled=entities.unlabelled,
        count=len(rows),
        smallest=smallest,
        largest=largest,
        repeated_rows=int(rows[rows > 1].sum()),
        keeps_whole=tuple(other.column for other in others if other is not entities and nested_in(other.codes, codes)),
    )
    if target is None:
        return grouping
    per_class, lacking_a_class = target.spread_over(codes)
    constant = int((~varies_within(codes, target.outcomes)).sum())
    return grouping.replace(constant_target=constant, per_class=per_class, lacking_a_class=lacking_a_class)
