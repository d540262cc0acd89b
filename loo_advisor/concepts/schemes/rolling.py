"""Backtests: the model is refitted at each origin, on the past alone."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil

from loo_advisor.concepts.schemes.base import FEWEST_TRAINING_ROWS, FOLDS, Proposal, Scheme, SplitterCode, gap_phrase
from loo_advisor.concepts.schemes.groups import groups_in_prose, only_one_group
from loo_advisor.concepts.schemes.predicting import mixing
from loo_advisor.core.design import Design, FoldFacts
from loo_advisor.core.goal import Goal
from loo_advisor.core.profile import Profile
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.core.words import counted, quoted

GROUP_ROLLING_FOLDS = 5


def first_window(points: int) -> int:
    """How many time points come before the first origin."""
    return (points + 1) // 2


def most_origins(points: int, horizon: int | None) -> int:
    return (points - first_window(points)) // (horizon or 1)


def rolling_blocks(points: int, origins: int, horizon: int | None) -> Iterator[tuple[int, int]]:
    """The (start, stop) of each test block, in ranks of distinct time points. The last ends at the last point.

    With no horizon the blocks tile all that follows the first window. With one, each block is that long, and
    fewer origins than would fit are spaced evenly.
    """
    if horizon is None:
        start = first_window(points)
        return pairwise(start + (points - start) * edge // origins for edge in range(origins + 1))
    steps = most_origins(points, horizon) - 1
    stops = (points - horizon * (steps * back // max(origins - 1, 1)) for back in reversed(range(origins)))
    return ((stop - horizon, stop) for stop in stops)


class Rolling(Scheme):
    name = "rolling"
    label = "{k} rolling origins"
    axes = frozenset({"time"})
    default_k = 10
    fewest_k = 1
    reason = "A backtest: the model is refitted at each origin, on the past alone."

    def impossible(self, spec: SchemeSpec, data: Profile) -> str | None:
        if not (time := data.time) or spec.horizon_seconds:  # only the dates tell how many such blocks there are
            return None
        points = f"{', '.join(time.columns)} has {counted(time.points, 'distinct time point')}"
        origins = spec.k or 1
        if (possible := most_origins(time.points, spec.horizon)) < origins:
            if spec.horizon and not possible:
                return f"{points}, and only the later half is tested. Give a --horizon that fits into it."
            at_horizon = f" at horizon {spec.horizon:,}" if spec.horizon else ""
            return f"{points}; the later half holds {counted(possible, 'origin')}{at_horizon}, not {origins:,}."
        if (first_window(time.points) - spec.gap) * time.largest < FEWEST_TRAINING_ROWS:
            return f"{points}; with a gap of {spec.gap:,} the first origin has too little to train on."
        return None

    def predict(self, design: Design, data: Profile) -> FoldFacts:
        spec = design.spec
        if not (time := data.time):
            return self.predict_without_data(spec)
        origins = spec.k or 1
        if spec.horizon_seconds or spec.gap_seconds:  # a profile holds no dates to place the blocks by
            return mixing(data).replace(splits=origins, lead=spec.gap + 1)
        # The first block is a shortest one. There may be millions, so the others are made only to look for classes.
        start, stop = next(rolling_blocks(time.points, origins, spec.horizon))
        shortest, longest = stop - start, spec.horizon or ceil((time.points - start) / origins)
        first_train = start - spec.gap
        blocks = rolling_blocks(time.points, origins, spec.horizon) if time.class_gaps else ()
        lacks_a_class = any(low <= start and stop <= high for start, stop in blocks for low, high in time.class_gaps)
        return mixing(data).replace(
            splits=origins,
            smallest_test=shortest * time.smallest,
            largest_test=longest * time.largest,
            smallest_train=first_train * time.smallest,
            lead=spec.gap + 1,
            test_lacks_variety=float(lacks_a_class or shortest * time.largest == 1) if data.inspected else None,
            train_lacks_class=time.all_classes_after > first_train if data.inspected else None,
        )

    def is_inner_loop_for(self, data: Profile) -> bool:
        return True

    def proposals(self, design: Design, data: Profile, goal: Goal) -> Iterator[Proposal]:
        horizon = design.spec.horizon
        possible = most_origins(data.time.points if data.time else data.rows, horizon)
        if (seconds := design.spec.horizon_seconds) and data.time and data.time.span_seconds:
            possible = min(most_origins(data.time.points, 1), ceil(data.time.span_seconds / seconds))
        if horizon and possible > FOLDS:
            yield self.proposal(design, self.reason, possible)
        for k in range(max(1, min(FOLDS, possible)), 0, -1):
            yield self.proposal(design, self.reason, k)

    def coarser(self, proposal: Proposal, data: Profile) -> Iterator[tuple[str, Proposal]]:
        origins = proposal.spec.k or 1
        while origins > FOLDS:
            origins = max(FOLDS, origins // 2)
            yield "fewer origins, evenly spaced", proposal.using(self.name, origins)

    def single_split(self, proposal: Proposal) -> Proposal:
        return proposal.using(self.name, 1)

    def title(self, design: Design) -> str:
        title = super().title(design) + gap_phrase(design)
        return title.replace("origins", "origin", 1) if design.plan.k == 1 else title

    def prose(self, design: Design, splits: int) -> str:
        data, spec = design.data, design.spec
        axis = f" over {quoted(data.time.columns)}" if data and data.time and data.inspected else ""
        block = counted(spec.horizon, "time point") if spec.horizon else "block of time points"
        if isinstance(design.options.horizon, str):
            block = design.options.horizon
        skipped = design.options.gap if isinstance(design.options.gap, str) else f"{spec.gap:,}"
        gap = f", except the last {skipped} before the origin," if spec.gap else ""
        return (
            f"a rolling-origin backtest{axis} with {counted(spec.k or 1, 'origin')}, "
            f"refitting at each on all earlier time points{gap} and testing on the next {block}"
        )

    def inner_prose(self, folds: int) -> str:
        return f"on up to {folds:,} inner rolling origins"

    def code(self, spec: SchemeSpec) -> SplitterCode | None:
        arguments = f"n_splits={max(spec.k or 2, 2)}, gap={spec.gap}"
        return SplitterCode("TimeSeriesSplit", arguments, exact=False, note="for one row a time point, sorted by time")


class GroupRolling(Rolling):
    name = "group-rolling"
    label = "{k} rolling origins on a new {unit}"
    axes = frozenset({"entity", "time"})
    uses_seed = True
    reason = "A backtest: each fold trains on the past of other groups alone."

    def impossible(self, spec: SchemeSpec, data: Profile) -> str | None:
        return only_one_group(data) or super().impossible(spec, data)

    def predict(self, design: Design, data: Profile) -> FoldFacts:
        spec = design.spec
        if not (data.unit and data.time):
            return self.predict_without_data(spec)
        splits = (spec.k or 1) * min(GROUP_ROLLING_FOLDS, data.unit.count)
        return mixing(data, data.unit).replace(splits=splits, lead=spec.gap + 1)

    def prose(self, design: Design, splits: int) -> str:
        return (
            f"{super().prose(design, splits)}, with the {groups_in_prose(design.data)} divided at random into up to "
            f"{GROUP_ROLLING_FOLDS} sets and each set predicted from the past of the others"
        )

    def inner_prose(self, folds: int) -> str:
        return f"{super().inner_prose(folds)} with unseen groups"

    def code(self, spec: SchemeSpec) -> SplitterCode | None:
        return None


class TimeSeriesSplit(Scheme):
    name = "time-series-split"
    label = "TimeSeriesSplit"
    axes = frozenset({"time"})
    splitters = ("TimeSeriesSplit",)
    selectable = False

    def predict(self, design: Design, data: Profile) -> FoldFacts:
        """It trusts the order of the rows."""
        if not data.time:
            return FoldFacts()
        table = design.code and design.code.table
        misordered = table and table.in_file_order and not data.time.in_order
        return mixing(data).replace(splits=design.spec.k, lead=0 if misordered else None)


SCHEMES = (Rolling(), GroupRolling(), TimeSeriesSplit())
