"""Entities that no one column names: a recipe that was made several times, or one series among many."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from loo_advisor.concepts.names import AMOUNT, STEP, mentions
from loo_advisor.core.words import listed
from loo_advisor.tables.codes import (
    MISSING,
    Codes,
    encode,
    levels,
    nested_in,
    pair,
    sibling_share,
    sizes,
    varies_within,
)
from loo_advisor.tables.groupings import Entities
from loo_advisor.tables.inference.entities import COMMON_REPEATS
from loo_advisor.tables.inference.neighbours import Probe
from loo_advisor.tables.inference.signs import NEARLY_ALL, OtherColumns, Repeats
from loo_advisor.tables.inference.tied_columns import FEWEST_KEYS, tied_columns
from loo_advisor.tables.inference.weights import SEVERAL
from loo_advisor.tables.survey import Survey, stretches
from loo_advisor.tables.timeline import Calendar, share_a_calendar

MOST_ROWS = 20_000
MOST_PARTS = 20
"""A wider table whose rows agree in every input holds copies, not a design."""
COARSER = 0.8
"""A key with a larger share of the combinations of another is much the same key."""
MOST_SETTINGS = 100
MOST_COMPARED_ROWS = 5_000
LARGEST_KEY = 0.2
"""A combination with a larger share of the rows is a default, such as all zeros."""
FEWEST_KEYS_TO_INFER = 20
"""Fewer settings are the treatments of an experiment, all of which a model may be meant to know."""
MOST_PROBED = 3
SHORTEST_SERIES = 4
FEWEST_CLASHES = 30
"""Where chance would put this many pairs of one series at one time point, it cannot explain having none."""
DIFFERENT_TARGETS = 0.25
"""The share of keys whose rows must differ in the target. Otherwise they are copies."""
DECISIVE = 0.5
"""Where the other rows of a key halve the probe's error, a split by row measures little but recall."""


def repeated_inputs(probe: Probe, inputs: Sequence[str]) -> Entities | None:
    """The combination of inputs whose repeats flatter a split by row: a specimen, or else a setting."""
    setting = _equal_inputs(probe, inputs)
    if setting and Repeats(setting.codes).balanced:
        return setting
    specimen = _shared_attributes(probe, inputs)
    is_coarser = specimen and (not setting or levels(specimen.codes) <= COARSER * levels(setting.codes))
    return specimen if is_coarser else setting


def _equal_inputs(probe: Probe, inputs: Sequence[str]) -> Entities | None:
    """Rows that agree in all the inputs but one or two, such as a swept one, if a split by row would flatter."""
    survey = probe.survey
    varying = [name for name in inputs if survey.distinct[name] > 1]
    # A column in which most values occur once, such as a second outcome, is no setting.
    settings = [name for name in varying if survey.distinct[name] <= 0.75 * len(survey.sampled)]
    if not 2 <= len(settings) <= MOST_PARTS:
        return None
    rows = stretches(survey.rows, MOST_ROWS)
    columns = {name: encode(survey.frame[name].take(rows), sort=name in survey.place) + 1 for name in settings}
    outcome = encode(probe.target.y[rows])
    found = []
    for parts, keys in _repeated_keys(columns):
        repeats, others = Repeats(keys), [name for name in varying if name not in parts]
        is_laid_out = repeats.balanced or repeats.in_runs
        # Equal blocks in which one setting is swept show a design, however many things were measured at each step.
        is_sweep = repeats.balanced and repeats.in_runs and len(parts) == len(settings) - 1
        differ_little = len(others) <= (2 if is_laid_out else 1)
        if (
            not (differ_little or is_sweep)
            or not (is_laid_out or _are_tied(keys, [columns[name] for name in parts]))
            or varies_within(keys, outcome)[repeats.sizes > 1].mean() < DIFFERENT_TARGETS
        ):
            continue
        is_numeric = all(name in survey.place for name in parts)
        parts = _without_attributes(survey, {name: columns[name] for name in parts}, levels(keys))
        if len(parts) < 2:
            continue
        signs = [f"differing only in {listed(others, in_prose=True)}" if others else "with equal inputs"]
        entities = Entities.of_columns(survey, parts, "possible", signs + ["stored in runs"] * repeats.in_runs)
        if gain := probe.optimism_of(entities.codes):
            are_replicates = is_laid_out and not others
            # A sweep is measured in one go. Scattered rows that differ in one setting are just a grid.
            is_decisive = (repeats.in_runs or not others) and gain >= DECISIVE
            are_many = levels(keys) >= FEWEST_KEYS_TO_INFER and sibling_share(keys) > 0.5
            is_sure = differ_little and is_numeric and are_many and (are_replicates or is_decisive)
            found.append(replace(entities, optimism=gain, origin="inferred" if is_sure else "possible"))
    return max(found, key=lambda entities: entities.optimism or 0, default=None)


def _shared_attributes(probe: Probe, inputs: Sequence[str]) -> Entities | None:
    """Inputs that repeat together, as a specimen's properties do under many conditions, if that flatters a split."""
    survey = probe.survey
    settings = [name for name in inputs if 1 < survey.distinct[name] <= survey.present[name] / 2]
    if not 2 <= len(settings) <= MOST_SETTINGS:
        return None
    rows = stretches(survey.rows, MOST_COMPARED_ROWS)
    columns = OtherColumns.of(survey.frame[settings].take(rows))
    for tie in tied_columns(columns)[: 2 * MOST_PROBED]:
        keys, tied = tie.keys, {settings[place]: columns.codes[place] for place in tie.places}
        parts, repeats = _without_attributes(survey, tied, levels(keys)), Repeats(keys)
        # Categories and flags go together too, as a town does with its postcode. Several numbers seldom do.
        numbers = [name for name in parts if name in survey.place and (repeats.in_runs or survey.distinct[name] > 2)]
        if len(numbers) < (2 if repeats.in_runs else 3) or repeats.sizes.max() > LARGEST_KEY * repeats.rows:
            continue
        if not (repeats.in_runs or _are_tied(keys, map(tied.__getitem__, parts))):
            continue
        rest = (encode(survey.frame[name].take(rows)) for name in (probe.target.name, *inputs) if name not in tied)
        if any(varies_within(keys, codes)[repeats.sizes > 1].mean() >= DIFFERENT_TARGETS for codes in rest):
            signs = ["stored in runs" if repeats.in_runs else "repeated together beyond chance"]
            entities = Entities.of_columns(survey, parts, "possible", signs)
            if gain := probe.optimism_of(entities.codes):
                return replace(entities, optimism=gain)
    return None


def _repeated_keys(columns: dict[str, Codes]) -> Iterator[tuple[list[str], Codes]]:
    """The sets of columns, as large as can be, in whose values most rows have a sibling; or many, for all columns."""
    random = np.random.default_rng(0)
    hashes = {name: random.integers(2**58, size=levels(codes))[codes] for name, codes in columns.items()}
    whole = reduce(np.add, hashes.values())
    omissions: list[tuple[str, ...]] = [()]
    for _ in range(min(3, len(columns) - 1)):
        keys = {omitted: encode(whole - sum(hashes[name] for name in omitted)) for omitted in omissions}
        ranked = sorted(keys, key=lambda omitted: levels(keys[omitted]))
        fitting = [omitted for omitted in ranked if sibling_share(keys[omitted]) > 0.5]
        some_replicates = [()] if () in keys and sibling_share(keys[()]) >= COMMON_REPEATS else []
        for omitted in fitting[:MOST_PROBED] or some_replicates:
            if levels(keys[omitted]) >= FEWEST_KEYS:
                yield [name for name in columns if name not in omitted], keys[omitted]
        if fitting:
            return
        omissions = [(*ranked[0], name) for name in columns if name not in ranked[0]]


def _are_tied(keys: Codes, columns: Iterable[Codes]) -> bool:
    """Whether shuffling each column by itself would give far more combinations, or far fewer repeats."""
    random = np.random.default_rng(0)
    shuffled = levels(reduce(pair, (random.permutation(codes) for codes in columns)))
    return shuffled >= 1.5 * levels(keys) or 3 * (len(keys) - shuffled) <= len(keys) - levels(keys)


def _without_attributes(survey: Survey, parts: dict[str, Codes], keys: int) -> list[str]:
    """The parts, less those that follow from a name or from one factor, as a shape's area does from the shape."""
    kept = list(parts)
    for name in reversed(parts):
        factors = [other for other in kept if other not in survey.place or 4 * levels(parts[other]) <= keys]
        # A number in another unit, or its complement, has the same ranks or their reverse.
        factors += [
            other for other in kept if 0 in (np.ptp(parts[other] - parts[name]), np.ptp(parts[other] + parts[name]))
        ]
        if any(other != name and nested_in(parts[other], parts[name]) for other in factors):
            kept.remove(name)
    return kept


def series_key(survey: Survey, calendar: Calendar, main: Entities | None, inputs: Sequence[str]) -> Entities | None:
    """The labels, such as country, store and product, whose combinations have one row at each time point."""
    points = levels(calendar.ranks)
    room = min(4 / points, 1 / SHORTEST_SERIES) * survey.rows  # series may start late or have gaps
    labels = [
        name
        for name in inputs
        if (survey.kinds[name] == "text" or name in survey.whole)
        and 1 < survey.distinct[name] <= room
        and not (name in survey.whole and mentions(name, STEP | AMOUNT))
    ][:MOST_PARTS]
    last = max(MOST_ROWS * points // survey.rows, 3)
    rows = np.flatnonzero((calendar.ranks != MISSING) & (calendar.ranks >= points - last))
    if not labels or (main and (main.pattern or main.parts)):
        return None
    times, parts = calendar.ranks[rows], [main.column] if main else []
    keys = encode(main.codes[rows]) if main else np.zeros(len(rows), dtype=np.intp)
    columns = {name: encode(survey.frame[name].take(rows)) for name in labels}
    while (cells := levels(pair(keys, times))) < NEARLY_ALL * len(rows):
        options = {name: joined for name in columns if levels(joined := pair(keys, columns[name])) <= room}
        # The best part tells the most rows apart for the combinations that it adds.
        filled = {name: levels(pair(joined, times)) for name, joined in options.items()}
        useful = [name for name in options if filled[name] >= min(1.2 * cells, NEARLY_ALL * len(rows))]
        if not useful:
            return None
        parts.append(max(useful, key=lambda name: filled[name] / levels(options[name])))
        keys = options[parts[-1]]
    # One label is judged by its signs, but a few values can show hardly any.
    are_few = 1 < levels(keys) < SEVERAL and not main and calendar.origin != "possible"
    # Series with many gaps are still no chance: rows at random times would often share one.
    clashes = (sizes(keys) * (sizes(keys) - 1)).sum() / 2 / levels(encode(times))
    is_beyond_chance = len(parts) > 1 and clashes >= max(FEWEST_CLASHES, 10 * (len(rows) - cells))
    if not (len(parts) > 1 or are_few) or not (is_beyond_chance or share_a_calendar(keys, encode(times, sort=True))):
        return None
    parts.sort(key=list(survey.kinds).index)
    signs = [f"one row for each {', '.join(calendar.columns)}"]
    return Entities.of_columns(survey, parts, "possible" if main else "inferred", signs)


def main_part(survey: Survey, key: Entities) -> Entities | None:
    """The part of a series' key with the most values, if it can be a sampled unit, as a country is beside a sex."""
    main = max(key.parts or [key.column], key=survey.distinct.__getitem__)
    if survey.distinct[main] < SEVERAL:
        return None
    others = [name for name in key.parts if name != main]
    return Entities.of_columns(survey, [main], "inferred", [f"{key.signs[0]}, {', '.join(others)}"])
