"""What one refitted fold of a procedure costs, once its candidates share their work."""

from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

from loo_advisor.evaluate.fitting.procedure import Procedure
from loo_advisor.evaluate.fitting.sharing.search import SharedSearch
from loo_advisor.evaluate.fitting.sharing.tree import SharedFits, Stage
from loo_advisor.evaluate.fitting.shortcuts.cost import STEP_SECONDS

PATH_SECONDS = 1e-4
"""A path's calls into numpy on a small table, or the storing and scoring of one candidate's answer."""
FOLD_SECONDS = 4e-4
"""Seeding a fold, limiting its threads and storing its predictions. The price of a plain fit covers this."""


def fold_seconds(procedure: Procedure, plain: Sequence[float], steps: float, inner_folds: int) -> float:
    """The time on one core, from that of each candidate's `plain` fit and of the preprocessing `steps` within it.

    `steps` is 0 where it is not known, and the time then errs on the long side.
    """
    pairs = zip(procedure.learners, plain, strict=True)
    winner = fmean(
        _shared_seconds(learner.fits, [seconds], steps) + (FOLD_SECONDS if learner.fits.stages else 0)
        for learner, seconds in pairs
    )
    if len(plain) == 1:
        return winner
    return winner + inner_folds * (_shared_seconds(procedure.tuning.fits, plain, steps) + len(plain) * PATH_SECONDS)


def _shared_seconds(fits: SharedFits, plain: Sequence[float], steps: float) -> float:
    stages = fits.all_stages()
    served = {number for stage in stages if stage.is_model for number in stage.candidates}
    total = sum(seconds for number, seconds in enumerate(plain) if number not in served)
    checks = 3 * STEP_SECONDS  # a Pipeline's, and its imputer's and scaler's
    for stage in stages:
        if stage.is_model:
            total += _model_seconds(stage, [plain[branch.candidates[0]] - steps for branch in stage.branches])
        elif stage in fits.stages:
            total += max(steps - checks, 0) if stage.is_light else steps
        elif not stage.is_light:
            total += STEP_SECONDS * len(stage.branches)
    return total


def _model_seconds(stage: Stage, plain: list[float]) -> float:
    if stage.path and isinstance(search := stage.path.solve, SharedSearch):
        with suppress(Exception):  # the real search then runs
            grid = search.grid()
            each = plain[0] / (len(grid.candidates) * grid.splits.count + 1)
            checks = STEP_SECONDS * (2 + len(getattr(grid.candidates[0], "steps", ())))  # with cloning and scoring
            bare = max(each - checks, PATH_SECONDS)
            return each + grid.splits.count * _shared_seconds(grid.fits, [bare] * len(grid.candidates), 0)
    if not stage.path:
        return sum(plain) + STEP_SECONDS * len(plain)
    return PATH_SECONDS + (sum(plain) if stage.path.real_fits == "each" else max(plain))
