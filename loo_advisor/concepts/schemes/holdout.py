"""One random split: the first of five folds, stratified if the target has classes."""

from typing import ClassVar

from loo_advisor.concepts.schemes.base import Scheme, SplitterCode
from loo_advisor.concepts.schemes.groups import groups_in_prose, only_one_group
from loo_advisor.concepts.schemes.predicting import groups_in_parts, rows_in_parts
from loo_advisor.concepts.tasks import stratifies
from loo_advisor.core.design import Design, FoldFacts
from loo_advisor.core.profile import Profile
from loo_advisor.core.scheme_spec import SchemeSpec

HOLDOUT_FOLDS = 5


class Holdout(Scheme):
    name = "holdout"
    label = "one holdout"
    splitters: ClassVar[tuple[str, ...]] = ("ShuffleSplit", "StratifiedShuffleSplit")
    shuffles = True

    def predict(self, design: Design, data: Profile) -> FoldFacts:
        return rows_in_parts(data, HOLDOUT_FOLDS, stratified=True).replace(splits=design.spec.k or 1)

    def title(self, design: Design) -> str:
        plan = design.plan
        title = super().title(design.replace(plan=plan.replace(repeats=1)))
        splits = (design.folds and design.folds.splits) or (plan.k or 1) * plan.repeats
        return title if splits == 1 else title.replace("one holdout", f"{splits:,} holdouts")

    def prose(self, design: Design, splits: int) -> str:
        if not design.plan.reshuffled:  # a user's own splitter may hold out another share
            return super().prose(design, splits)
        stratified = ", stratified by class" if stratifies(design.data) else ""
        return f"a random holdout of about {self.share(design.data)}{stratified}"

    def share(self, data: Profile | None) -> str:
        return f"1/{HOLDOUT_FOLDS} of the rows"

    def code(self, spec: SchemeSpec) -> SplitterCode:
        return SplitterCode(self.splitters[0], f"n_splits=1, test_size=0.2, random_state={spec.seed}", exact=False)


class GroupHoldout(Holdout):
    name = "group-holdout"
    label = "one holdout by {unit}"
    axes = frozenset({"entity"})
    splitters = ("GroupShuffleSplit",)

    def impossible(self, spec: SchemeSpec, data: Profile) -> str | None:
        return only_one_group(data)

    def predict(self, design: Design, data: Profile) -> FoldFacts:
        if not data.unit:
            return FoldFacts()
        facts = groups_in_parts(data, data.unit, min(HOLDOUT_FOLDS, data.unit.count), stratified=True)
        lacks = facts.test_lacks_variety if data.inspected else None
        return facts.replace(splits=design.spec.k or 1, test_lacks_variety=lacks)

    def share(self, data: Profile | None) -> str:
        parts = min(HOLDOUT_FOLDS, data.unit.count) if data and data.unit else HOLDOUT_FOLDS
        return f"1/{parts} of the {groups_in_prose(data)}"


SCHEMES = (Holdout(), GroupHoldout())
