"""Rows that copy one another, told from the identical rows that a few discrete columns produce by chance.

The detail of a row is minus the log of the chance that another row matches it, were the columns independent. Some
match is expected by chance at a detail of log(rows). Columns are never independent, so a multiple of that is asked
for. A second test needs no independence: chance makes more near misses, rows that differ in a few columns, than rows
that differ in none, and copying does not.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from loo_advisor.core.profile import DUPLICATE_SETS
from loo_advisor.tables.codes import Codes, connected, encode, levels, one_row_each, pair, sizes
from loo_advisor.tables.groupings import Entities
from loo_advisor.tables.identifiers import holds_documents, holds_sequences
from loo_advisor.tables.inference.near_copies import FEWEST_VALUES, near_copies
from loo_advisor.tables.survey import SAMPLE_ROWS, Survey, some_rows

COMMON_COPIES = 0.02
"""A smaller share of copied rows cannot move a score by more than its own noise."""
FEWEST_COPIES = 3
NEAR_COPY = 0.2
"""What a near copy counts for: some are different things that are much alike, such as two trims of a car."""
LITTLE, MUCH, GREAT = 1, 2, 3
"""Levels of detail, in multiples of log(rows). The weaker the other evidence, the more is asked for."""
MARGIN = 3.0
"""Added to the detail that is asked for: one false match in 20 tables, even at the limit."""
FAR_BEYOND = 4
MOST = 0.9
BLOCKS = 5
SPIKE = 3
MOST_WEIGHED_COLUMNS = 40
MOST_WEIGHED_SETS = 2_000
RAREST_MATCH = 0.02
"""How many other rows are taken to share a value in a column where none is seen to."""
FEWEST_COLUMNS_TO_EXCUSE_ONE = 4
"""In a narrower table, rows that differ in one cell are different rows."""


@dataclass(frozen=True)
class CopySets:
    sets: Entities
    exact: bool

    @property
    def count(self) -> int:
        return len(self.sets.codes) - levels(self.sets.codes)


def find_copies(
    survey: Survey, inputs: Sequence[str], also: Sequence[str], entities: Codes | None, *, near: bool, coarse: bool
) -> CopySets | None:
    """Copies agree in the `inputs` and in `also`: the target, and the time if there is one.

    Near copies within one of the `entities` are only its likeness, and a split by entity keeps them together anyway.
    With `coarse`, many equal rows are possible copies even if they have too little detail to prove it.
    """
    columns = sorted(
        (name for name in (*inputs, *also) if survey.distinct[name] > 1), key=lambda name: -survey.distinct[name]
    )
    if not inputs or not columns or survey.rows <= FEWEST_COPIES:
        return None
    weighed = columns[:MOST_WEIGHED_COLUMNS]
    documents = any(holds_documents(survey, name) or holds_sequences(survey, name) for name in weighed)
    if not documents and not _can_reach(LITTLE, survey, weighed):
        return None
    enough = max(COMMON_COPIES * survey.rows, FEWEST_COPIES)
    exact = codes = _matching(survey.frame, columns)
    beyond_chance: float = survey.rows - levels(exact)
    if beyond_chance and not documents:
        beyond_chance = round(beyond_chance * _share_beyond_chance(survey, weighed, exact))
    for similar in (_edited(survey, columns, exact), _noisy(survey, [*inputs, *also])) if near else ():
        if similar is None:
            continue
        joined = connected(codes, similar)
        if (added := _strays(joined, entities) - _strays(codes, entities)) >= enough:
            beyond_chance += added * NEAR_COPY
            codes = joined
    are_many = coarse and survey.rows - levels(exact) >= enough
    if not (beyond_chance or (are_many and _outnumber_chance(survey, columns, exact))):
        return None
    return CopySets(
        Entities(DUPLICATE_SETS, "inferred" if beyond_chance >= enough else "possible", codes), codes is exact
    )


def _strays(sets: Codes, entities: Codes | None) -> int:
    """The rows that repeat one of another entity, or any other row where there are no entities."""
    return (len(sets) if entities is None else levels(pair(sets, entities))) - levels(sets)


def _outnumber_chance(survey: Survey, columns: Sequence[str], codes: Codes) -> bool:
    """Whether unrelated columns would give far fewer equal rows. Related ones may give as many, so this is no proof."""
    copies = len(survey.sampled) - len(pd.unique(codes[survey.sampled]))
    random, shuffled = np.random.default_rng(0), np.zeros(len(survey.sampled), dtype=np.intp)
    for name in columns:
        shuffled = pair(shuffled, random.permutation(survey.sampled_codes(name)))
        if FAR_BEYOND * (len(shuffled) - levels(shuffled) + 1) <= copies:
            return True
    return False


def _can_reach(level: int, survey: Survey, columns: Sequence[str]) -> bool:
    """Whether the columns have enough values between them to give a typical row this level of detail."""
    return bool(np.log([survey.distinct[name] for name in columns]).sum() >= level * np.log(survey.rows))


def _matching(frame: pd.DataFrame, columns: Sequence[str]) -> Codes:
    """Equal codes for rows that agree in all the columns. Rows that the first two tell apart are read no further."""
    hashes = pd.util.hash_pandas_object(frame[list(columns[:2])], index=False)
    ordered = np.sort(hashes.to_numpy())
    rows = np.flatnonzero(hashes.isin(ordered[1:][ordered[1:] == ordered[:-1]]))
    sets, codes = encode(hashes.to_numpy()[rows]), np.arange(len(frame))
    copies, examples = _copies_and_examples(rows, sets)
    for name in columns[2:]:
        if not len(copies):
            return codes
        values = encode(frame[name]) if frame[name].dtype.kind == "O" else frame[name].to_numpy()
        if (values[copies] != values[examples]).any():
            sets = pair(sets, encode(values[rows]))
            copies, examples = _copies_and_examples(rows, sets)
    codes[copies] = examples
    return np.asarray((codes == np.arange(len(codes))).cumsum()[codes] - 1)


def _copies_and_examples(rows: Codes, sets: Codes) -> tuple[Codes, Codes]:
    """All but the first row of each set, and for each of them that first row."""
    examples = rows[::-1][one_row_each(sets[::-1])][sets]
    return rows[rows != examples], examples[rows != examples]


def _may_be_edited(survey: Survey, columns: Sequence[str], exact: Codes) -> bool:
    """False only if hardly any rows but exact copies agree in the columns. Sampling by value keeps them together."""
    if (stride := survey.rows // SAMPLE_ROWS) < 2 or survey.kinds[columns[0]] != "number":
        return True
    rows = np.flatnonzero(pd.util.hash_array(survey.frame[columns[0]].to_numpy()) < 2**64 // stride)
    if not SAMPLE_ROWS / 2 <= len(rows) <= 2 * SAMPLE_ROWS:
        return True
    return levels(_matching(survey.frame[list(columns)].take(rows), columns)) < len(np.unique(exact[rows]))


def _finely_graded(survey: Survey, columns: Sequence[str]) -> list[str]:
    """Ratings and flags can be so correlated that any number of them give no detail. These cannot."""
    return [name for name in columns if survey.distinct[name] >= min(FEWEST_VALUES, survey.rows / 2)]


def _share_beyond_chance(survey: Survey, columns: Sequence[str], codes: Codes) -> float:
    """Of the rows that repeat an earlier one exactly."""
    sure = _detailed_share(survey, _finely_graded(survey, columns), codes, MUCH)
    if sure > MOST or len(columns) <= 2:
        return sure
    if _outnumber_near_misses(survey, columns, codes):
        return _detailed_share(survey, columns, codes, LITTLE)
    # Whole blocks are left out, because a column that is one of a set of dummies follows from the rest.
    blocks = np.array_split(np.array(columns), min(len(columns), BLOCKS))
    coarser = (_matching(survey.frame, [name for name in columns if name not in block]) for block in blocks)
    near_misses = levels(codes) - min(map(levels, coarser))
    if near_misses > (sizes(codes) > 1).sum():
        return sure
    return max(sure, _detailed_share(survey, columns, codes, MUCH if _finely_graded(survey, columns) else GREAT))


def _outnumber_near_misses(survey: Survey, columns: Sequence[str], codes: Codes) -> bool:
    """Whether sets of equal rows far outnumber those that are one step apart in a finely graded number.

    Chance makes about twice as many of the latter. Values that are much commoner than the next, such as 0, prove
    nothing. A column that follows from the others has no near misses either, so each of the finest must agree.
    """
    graded = [name for name in _finely_graded(survey, columns) if name in survey.place][:BLOCKS]
    repeated = one_row_each(codes)[sizes(codes) > 1]
    for name in graded:
        steps = survey.codes(name) + 1
        counts = np.bincount(steps)
        is_spike = counts > SPIKE * np.maximum(np.roll(counts, 1), np.roll(counts, -1))
        cells = pd.unique(
            _matching(survey.frame, [other for other in columns if other != name]) * (len(counts) + 1) + steps
        )
        near_misses = np.isin(cells + 1, cells).sum()
        if (~is_spike[steps[repeated]]).sum() < max(4 * near_misses, len(repeated) / 2, FEWEST_VALUES):
            return False
    return len(graded) > 1


def _detailed_share(survey: Survey, columns: Sequence[str], codes: Codes, level: int) -> float:
    """The share of the copies that reach a level of detail.

    A column that recodes an earlier one adds none. Nor does a rating that repeats the one before it: many people
    give one answer to every question.
    """
    rows = sizes(codes)
    sets = np.flatnonzero(rows > 1)
    sets = sets[some_rows(len(sets), MOST_WEIGHED_SETS)]
    examples = one_row_each(codes)[sets]
    lacking = np.full(len(sets), level * np.log(survey.rows) + MARGIN)
    seen = set()
    before = np.full(len(sets), None)
    for name in columns:
        cells = survey.frame[name].take(examples).to_numpy(dtype=object)
        is_new, before = (cells != before) | (survey.distinct[name] <= 2), cells
        values = encode(survey.frame[name]) + 1
        others = np.bincount(values)[values[examples]] - rows[sets]
        # Unrounded measurements all divide the rows alike, into copies, without being recodings of each other.
        if (partition := hash(values.tobytes())) not in seen or not others.any():
            seen.add(partition)
            chance = (others + np.clip(others.mean(), RAREST_MATCH, 1)) / (survey.rows - rows[sets] + 1)
            lacking += is_new * np.log(chance)
        if lacking.max() <= 0:
            break
    return float(np.average(lacking <= 0, weights=rows[sets] - 1))


def _noisy(survey: Survey, columns: Sequence[str]) -> Codes | None:
    """Links rows that are near copies in their continuous columns, and equal in the coarse ones."""
    codes, coarse = near_copies(survey, columns), [name for name in columns if survey.distinct[name] < FEWEST_VALUES]
    return pair(codes, _matching(survey.frame, coarse)) if codes is not None and coarse else codes


def _edited(survey: Survey, columns: Sequence[str], exact: Codes) -> Codes | None:
    """Links rows that are copies but for one cell. They must agree in one of any two halves of the columns."""
    if not FEWEST_COLUMNS_TO_EXCUSE_ONE <= len(columns) <= MOST_WEIGHED_COLUMNS:
        return None
    fine = _finely_graded(survey, columns)
    if not _can_reach(GREAT, survey, fine):
        return None
    if not any(_may_be_edited(survey, columns[start::2], exact) for start in (0, 1)):
        return None
    halves = [_matching(survey.frame, columns[start::2]) for start in (0, 1)]
    if 2 * levels(exact) - sum(map(levels, halves)) < COMMON_COPIES * survey.rows:
        return None
    rows = np.flatnonzero(np.maximum(*(sizes(half)[half] for half in halves)) > sizes(exact)[exact])
    cells = [
        pd.util.hash_array(encode(survey.frame[name].take(rows)) * len(columns) + place)
        for place, name in enumerate(columns)
    ]
    whole = sum(cells[1:], cells[0])
    linked = exact
    for name, cell in zip(columns, cells, strict=True):
        codes = np.arange(survey.rows) + len(rows)
        codes[rows] = encode(whole - cell)
        codes = encode(codes)
        rest = [other for other in fine if other != name]
        if levels(codes) < survey.rows and _detailed_share(survey, rest, codes, GREAT) > MOST:
            linked = connected(linked, codes)
    return linked
