"""Schemes that keep each group on one side. docs/choosing.md explains the cut-offs."""

from collections.abc import Iterator
from dataclasses import replace

from loo_advisor.concepts.metrics import known_metrics
from loo_advisor.concepts.schemes.base import FOLDS, REPEATS, Proposal, Scheme, SplitterCode
from loo_advisor.concepts.schemes.predicting import groups_in_parts, mixing
from loo_advisor.concepts.schemes.rows import (
    ONLY_ONE_SPLIT,
    TRIMMED_ROWS,
    KFold,
    folds_and_repeats,
    folds_in_place_of_one_out,
)
from loo_advisor.core.design import Design, FoldFacts
from loo_advisor.core.goal import Goal
from loo_advisor.core.profile import DUPLICATE_SETS, Grouping, Profile
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.core.words import quoted

LOGO_GROUPS = 30
REPEATED_GROUPS = 200


def groups_in_prose(data: Profile | None) -> str:
    """Such as "24 groups defined by “patient”"."""
    if not data or not (unit := data.unit):
        return "groups"
    if unit.column == DUPLICATE_SETS:
        return f"{unit.count:,} sets of duplicate rows (a row with no copy being a set of one)"
    if not data.inspected:
        return f"{unit.count:,} groups"
    if unit is data.linked:
        linked = [each.column for each in data.entities if each.column in unit.keeps_whole] or [data.entities[0].column]
        copies = " or being duplicates" if DUPLICATE_SETS in unit.keeps_whole else ""
        return f"{unit.entities:,} groups of rows linked by {quoted(linked)}{copies}"
    return f"{unit.entities:,} groups defined by {'part of ' if unit.pattern else ''}{quoted(unit.columns)}"


def only_one_group(data: Profile) -> str | None:
    if data.unit and data.unit.entities == 1:
        rows = "rows with an ID" if data.unit.unlabelled else "rows"
        return f"All {rows} fall in one group of {data.unit.column}, so new groups cannot be assessed."
    return None


def _has_one_class_a_group(data: Profile, unit: Grouping) -> bool:
    return bool(data.class_counts) and 2 * unit.constant_target > unit.count


def tilts_by_group(design: Design) -> bool:
    """Whether leaving out a group, which holds one class, tilts the training classes against every row it tests."""
    data = design.data
    if design.plan.scheme != LeaveOneGroupOut.name or not (data and data.unit):
        return False
    return data.unit.count < TRIMMED_ROWS and _has_one_class_a_group(data, data.unit)


class ByGroup(Scheme):
    axes = frozenset({"entity"})

    def impossible(self, spec: SchemeSpec, data: Profile) -> str | None:
        return only_one_group(data)

    def parts(self, spec: SchemeSpec, unit: Grouping) -> int | None:
        """How many test folds the groups are dealt into."""
        return None

    def predict(self, design: Design, data: Profile) -> FoldFacts:
        if not data.unit:
            return self.predict_without_data(design.spec)
        parts = self.parts(design.spec, data.unit)
        return groups_in_parts(data, data.unit, parts, stratified=self.stratified) if parts else mixing(data, data.unit)

    def single_split(self, proposal: Proposal) -> Proposal:
        return proposal.using("group-holdout", None, ONLY_ONE_SPLIT)


class LeavePGroupsOut(ByGroup):
    name = "leave-p-groups-out"
    label = "leave {k} groups out"
    splitters = ("LeavePGroupsOut",)
    selectable = False


class LeaveOneGroupOut(ByGroup):
    name = "logo"
    label = "leave one {unit} out"
    splitters = ("LeaveOneGroupOut",)
    leaves_one_out = True

    def parts(self, spec: SchemeSpec, unit: Grouping) -> int:
        return unit.count

    def predict_without_data(self, spec: SchemeSpec) -> FoldFacts:
        return FoldFacts(single_group_tests=True)

    def proposals(self, design: Design, data: Profile, goal: Goal) -> Iterator[Proposal]:
        if not (unit := goal.unit):
            return
        # Where one group alone cannot show a class metric, folds of several groups serve any scoring code.
        needs_classes = any(metric.needs_variety for metric in known_metrics(design.plan))
        folds_are_better = (unit.lacking_a_class and needs_classes) or _has_one_class_a_group(data, unit)
        reason = "Rows of one group resemble each other, and there are few groups."
        if unit.count <= LOGO_GROUPS and not folds_are_better:
            yield self.proposal(design, reason, rank=0)
        yield self.proposal(design, reason, rank=2)

    def coarser(self, proposal: Proposal, data: Profile) -> Iterator[tuple[str, Proposal]]:
        return folds_in_place_of_one_out(proposal, GroupKFold.name, data.unit.count if data.unit else data.rows)

    def prose(self, design: Design, splits: int) -> str:
        return f"leave-one-group-out cross-validation, holding out in turn each of the {groups_in_prose(design.data)}"

    def code(self, spec: SchemeSpec) -> SplitterCode:
        return SplitterCode(self.splitters[0])


class GroupKFold(ByGroup, KFold):
    name = "group-kfold"
    label = "{k} folds by {unit}"
    splitters = ("GroupKFold",)

    def impossible(self, spec: SchemeSpec, data: Profile) -> str | None:
        if data.unit and 1 < data.unit.count < (spec.k or 0):
            return f"{spec.k:,} folds need as many groups, and {data.unit.column} has {data.unit.count:,}."
        return only_one_group(data) or KFold.impossible(self, spec, data)

    def parts(self, spec: SchemeSpec, unit: Grouping) -> int | None:
        return spec.k

    def proposals(self, design: Design, data: Profile, goal: Goal) -> Iterator[Proposal]:
        if not (goal.unit and self.is_inner_loop_for(data)):
            return
        unit = goal.unit
        if goal.new_groups:
            reason = "Rows of one group resemble each other, so each group stays on one side."
            folds, repeats = FOLDS, REPEATS if unit.count <= REPEATED_GROUPS else 1
        else:
            reason = "Copies of a row stay on one side."
            folds, repeats = folds_and_repeats(data.rows)
        if self.stratified:
            reason += " Every fold holds every class."
        for k in range(min(folds, unit.count // 2, *unit.per_class), 1, -1):
            yield self.proposal(design, reason, k, repeats)

    def title(self, design: Design) -> str:
        return Scheme.title(self, design)

    def prose(self, design: Design, splits: int) -> str:
        folds = KFold.prose(self, design, splits)
        return f"{folds}, with each of the {groups_in_prose(design.data)} kept within one fold"

    def inner_prose(self, folds: int) -> str:
        return f"{super().inner_prose(folds)} that keep each group whole"

    def code(self, spec: SchemeSpec) -> SplitterCode:
        return replace(KFold.code(self, spec), exact=spec.repeats == 1 and not self.stratified)


class StratifiedGroupKFold(GroupKFold):
    name = "stratified-group-kfold"
    label = "{k} stratified folds by {unit}"
    splitters = ("StratifiedGroupKFold",)
    stratified = True


SCHEMES = (LeaveOneGroupOut(), GroupKFold(), StratifiedGroupKFold(), LeavePGroupsOut())
