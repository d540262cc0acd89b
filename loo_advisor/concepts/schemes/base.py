"""What every scheme tells, with the answers that suit most."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from loo_advisor.concepts.axes.entity import unit_name
from loo_advisor.concepts.tasks import stratifies
from loo_advisor.core.design import Design, FoldFacts
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.goal import Axes, Goal
from loo_advisor.core.profile import Profile
from loo_advisor.core.scheme_spec import INNER_FOLDS, SchemeSpec

FOLDS, FEWER_FOLDS, REPEATS = 10, 5, 5
FEWEST_TRAINING_ROWS = 2
_LONGEST_NUMBER = 12


@dataclass(frozen=True)
class Proposal:
    """A sound scheme for a design, and why it suits."""

    spec: SchemeSpec
    reason: str
    rank: int = 1
    """The lowest is tried first."""
    inner_folds: int = INNER_FOLDS

    def using(self, name: str, k: int | None, reason: str | None = None) -> "Proposal":
        return replace(self, spec=replace(self.spec, name=name, k=k), reason=reason or self.reason)


@dataclass(frozen=True)
class SplitterCode:
    """A call of a scikit-learn splitter."""

    name: str
    arguments: str = ""
    exact: bool = True
    """False where it draws only similar folds."""
    note: str = ""


class Scheme:
    name: ClassVar[str]
    label: ClassVar[str]
    """Its title, with `{k}` and `{unit}` to fill in."""
    axes: ClassVar[Axes] = frozenset()
    """What it keeps apart."""
    splitters: ClassVar[tuple[str, ...]] = ()
    """The scikit-learn classes that do this."""
    default_k: ClassVar[int | None] = None
    """None where it takes no `:K`."""
    fewest_k: ClassVar[int] = 2
    stratified: ClassVar[bool] = False
    shuffles: ClassVar[bool] = False
    """Another seed gives other folds, so it can be repeated."""
    leaves_one_out: ClassVar[bool] = False
    """Each fold tests a single row, or a single group."""
    selectable: ClassVar[bool] = True
    """False for schemes that are only met in users' code."""
    is_known: ClassVar[bool] = True
    """False where the name does not tell what the folds do."""

    @property
    def by_group(self) -> bool:
        return "entity" in self.axes

    @property
    def forward(self) -> bool:
        return "time" in self.axes

    @property
    def leaves_one_row_out(self) -> bool:
        return self.leaves_one_out and not self.axes

    @property
    def uses_seed(self) -> bool:
        return self.shuffles

    # As a --cv value

    def spelled(self, k: int | str | None) -> str:
        return f"{self.name}:{k}" if self.default_k else self.name

    def parse(self, argument: str | None) -> SchemeSpec:
        """`argument` is what follows the colon, if there is one."""
        if argument is None:
            return SchemeSpec(self.name, self.default_k)
        text = f"{self.name}:{argument}"
        if self.default_k is None:
            raise AdvisorError(f"The scheme {self.name} takes no number: write {self.name!r}, not {text!r}.")
        if not argument.isdecimal() or len(argument) > _LONGEST_NUMBER or int(argument) < self.fewest_k:
            example = self.spelled(FEWER_FOLDS)
            raise AdvisorError(
                f"{text!r} needs a whole number of {self.fewest_k} or more after the colon, as in {example}."
            )
        return SchemeSpec(self.name, int(argument))

    # Its folds, from a profile alone

    def impossible(self, spec: SchemeSpec, data: Profile) -> str | None:
        """Why its folds cannot be drawn from this data at all."""
        return None

    def predict(self, design: Design, data: Profile) -> FoldFacts:
        """What one repeat of its folds will do to the rows."""
        return FoldFacts()

    def predict_without_data(self, spec: SchemeSpec) -> FoldFacts:
        return FoldFacts(splits=spec.k if self.default_k else None)

    # Its place in the recommendation

    def suits_target(self, data: Profile) -> bool:
        """Classes are stratified unless the user says otherwise, and quantities are not."""
        return self.stratified == stratifies(data)

    def is_inner_loop_for(self, data: Profile) -> bool:
        """Whether, among the schemes with its axes, it is the one that chooses among candidates on this data."""
        return False

    def proposals(self, design: Design, data: Profile, goal: Goal) -> Iterator[Proposal]:
        """Its forms that suit a design whose goal it serves. Later ones have larger test folds."""
        return iter(())

    def coarser(self, proposal: Proposal, data: Profile) -> Iterator[tuple[str, Proposal]]:
        """The first steps to take if it is over budget, each with its description."""
        return iter(())

    def single_split(self, proposal: Proposal) -> Proposal | None:
        """The last resort within a budget."""
        return None

    def proposal(self, design: Design, reason: str, k: int | None = None, repeats: int = 1, rank: int = 1) -> Proposal:
        return Proposal(replace(design.spec, name=self.name, k=k, repeats=repeats), reason, rank)

    # In words and in code

    def title(self, design: Design) -> str:
        plan = design.plan
        title = self.label.format(k=f"{plan.k:,}" if plan.k else "k", unit=unit_name(design.data))
        return f"{title}, repeated {plan.repeats} times" if plan.repeats > 1 else title

    def prose(self, design: Design, splits: int) -> str:
        """Completes "Performance was estimated by ...". `splits` counts those of one repeat."""
        plural = "" if splits == 1 else "s"
        return f"cross-validation on {splits:,} split{plural} from scikit-learn's {' or '.join(self.splitters)}"

    def inner_prose(self, folds: int) -> str:
        """Completes "Candidates were compared ..."."""
        return f"on up to {folds:,} inner folds"

    def code(self, spec: SchemeSpec) -> SplitterCode | None:
        """The nearest scikit-learn splitter. Where none is exact, the advice shows `make_splitter`."""
        return None


def gap_phrase(design: Design) -> str:
    """To follow a title. Overlapping labels get a gap that the user never asked for, so it must show."""
    given, count = design.options.gap, design.spec.gap
    return f" with a gap of {given if isinstance(given, str) else f'{count:,}'}" if count else ""
