"""Facts about folds that several schemes work out from a profile in the same way."""

from math import ceil, prod

from loo_advisor.core.design import FoldFacts
from loo_advisor.core.profile import Grouping, Profile

_HOLDERS_THAT_MATTER = 1_000
"""Past this many holders of a class, the chance of missing them all has either vanished or is settled."""


def mixing(data: Profile, whole: Grouping | None = None) -> FoldFacts:
    """Folds that pay no heed to time, nor to any grouping but `whole`."""
    kept = {whole.column, *whole.keeps_whole} if whole else set()
    split = (each.column for each in data.groupings if each.repeated_rows and each.column not in kept)
    per_class = whole.per_class if whole else data.class_counts
    return FoldFacts(
        split_groupings=tuple(split),
        kept_apart=("pair",) if whole else (),
        lead=0 if data.time and data.time.points > 1 else None,
        train_lacks_class=min(per_class) == 1 if per_class else None,
    )


def rows_in_parts(data: Profile, parts: int, *, stratified: bool) -> FoldFacts:
    """The rows dealt at random into equal parts, each of which is a test fold."""
    largest = ceil(data.rows / parts)
    return mixing(data).replace(
        splits=parts,
        smallest_test=data.rows // parts,
        largest_test=largest,
        smallest_train=data.rows - largest,
        test_lacks_variety=_chance_of_missing_class(data, data.class_counts, data.rows, parts, stratified),
    )


def groups_in_parts(data: Profile, unit: Grouping, parts: int, *, stratified: bool) -> FoldFacts:
    """The groups dealt into parts, each of which is a test fold."""
    groups_a_fold, holders = unit.count // parts, unit.per_class
    lacks: float | None
    if groups_a_fold == 1 and not (stratified and data.class_counts):
        lacks = float(bool(unit.lacking_a_class if data.class_counts else unit.constant_target))
    elif stratified and len(holders) > 2 and parts <= min(holders) < unit.count:
        lacks = None  # groups can hold three or more classes in ways that no division spreads over every fold
    else:
        lacks = _chance_of_missing_class(data, holders, unit.count, parts, stratified)
    largest = unit.largest if parts == unit.count else max(unit.largest, data.rows // parts)
    return mixing(data, unit).replace(
        splits=parts,
        smallest_test=unit.smallest if groups_a_fold == 1 else data.rows * groups_a_fold // unit.count,
        largest_test=largest,
        smallest_train=data.rows - largest,
        test_lacks_variety=lacks if data.inspected or stratified else None,
        single_group_tests=groups_a_fold == 1,
    )


def _chance_of_missing_class(
    data: Profile, holders: tuple[int, ...], units: int, parts: int, stratified: bool
) -> float | None:
    """The chance that some test fold gets none of the units (rows or groups) that hold a class."""
    if not holders:
        return None if data.lacks_class_counts else 0.0
    if min(holders) < parts:
        return 1.0
    if stratified:
        return 0.0
    fold = units // parts
    misses = (
        prod(max(0.0, 1 - fold / (units - drawn)) for drawn in range(min(count, _HOLDERS_THAT_MATTER)))
        for count in holders
    )
    return min(0.99, 1 - prod((1 - miss) ** parts for miss in misses))
