"""Contiguous blocks of time or of the file, purged by the gap."""

from collections.abc import Iterator

from loo_advisor.concepts.schemes.base import FEWEST_TRAINING_ROWS, FOLDS, Proposal, Scheme, gap_phrase
from loo_advisor.concepts.schemes.predicting import mixing
from loo_advisor.concepts.tasks import stratifies
from loo_advisor.core.design import Design, FoldFacts
from loo_advisor.core.goal import Goal
from loo_advisor.core.profile import Profile
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.core.words import counted, quoted


def _steps(data: Profile) -> tuple[int, str]:
    """How many things the blocks are cut from, and what they are."""
    return (data.calendar.points, "time point") if data.calendar else (data.rows, "row")


class BlockedKFold(Scheme):
    name = "blocked-kfold"
    label = "{k} contiguous blocks"
    axes = frozenset({"block"})
    default_k = FOLDS

    def impossible(self, spec: SchemeSpec, data: Profile) -> str | None:
        (steps, noun), k = _steps(data), spec.k or 2
        if steps < k:
            return f"{k:,} blocks need as many {noun}s, and there are {steps:,}."
        if steps - steps // k - min(k - 1, 2) * spec.gap < FEWEST_TRAINING_ROWS:
            return f"With a gap of {spec.gap:,} on each side of a block, {counted(steps, noun)} leave none to train on."
        return None

    def predict(self, design: Design, data: Profile) -> FoldFacts:
        return mixing(data).replace(splits=design.spec.k, kept_apart=("block",))

    def is_inner_loop_for(self, data: Profile) -> bool:
        return True

    def proposals(self, design: Design, data: Profile, goal: Goal) -> Iterator[Proposal]:
        reason = "Neighbouring rows resemble each other, so each fold tests one unbroken stretch."
        return (self.proposal(design, reason, k) for k in range(min(FOLDS, _steps(data)[0] // 2), 1, -1))

    def title(self, design: Design) -> str:
        return super().title(design) + gap_phrase(design)

    def prose(self, design: Design, splits: int) -> str:
        data = design.required_data
        if data.calendar:
            blocks = f"of {quoted(data.calendar.columns)}"
        else:
            by_class = " (cut within each class only where the classes come in long runs)" if stratifies(data) else ""
            blocks = f"of rows in file order{by_class}"
        text = f"cross-validation on {splits:,} contiguous blocks {blocks}"
        if gap := design.spec.gap:
            _, noun = _steps(data)
            length = design.options.gap if isinstance(design.options.gap, str) else counted(gap, noun)
            text += f", leaving out of training all rows within {length} of the tested block"
        return text

    def inner_prose(self, folds: int) -> str:
        return f"on up to {folds:,} inner contiguous blocks"


SCHEMES = (BlockedKFold(),)
