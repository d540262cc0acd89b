"""SciPy."""

from loo_advisor.scripts.combine import side_by_side
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.library.registry import handles
from loo_advisor.scripts.marks import ScoreStage
from loo_advisor.scripts.operations import arrays, files, scores, stacking, statistics
from loo_advisor.scripts.values import Function, Partial, only

handles("scipy", "hstack vstack")(stacking.stack)


@handles("scipy", "loadmat load_npz loadarff")
def _load(call: Call) -> Value:
    return files.loaded(call.context, call.arg(0, "file_name", "file")) or Data(marks=call.marks)


@handles("scipy", "savemat save_npz")
def _save(call: Call) -> Value:
    return files.save(call.context, call.arg(0, "file_name", "file"), call.arg(1, "mdict", "matrix") or Data())


@handles("scipy", "ttest_rel ttest_ind ttest_1samp wilcoxon")
def _compare_scores(call: Call) -> Value | None:
    outcomes = [each for each in only(ScoreStage, call.marks) if each.stage in ("fold", "rooted")]
    for outcome in outcomes if call.name.startswith("ttest") else ():
        outcome.evaluation.t_test_at = call.context.place
    if call.name in ("ttest_rel", "wilcoxon") and len(call.args) > 1:
        scores.paired(call.context, *call.args[:2])
    return scores.unfollowed(side_by_side(call.values)) if outcomes else None


@handles("scipy", "stats.*")
def _test(call: Call) -> Value | None:
    """A statistic of two samples rates one against the other."""
    samples = [each for each in call.args[:2] if isinstance(each, Data) and each.has_rows]
    if len(samples) < 2 or arrays.knows(call.name) or only(ScoreStage, call.marks):
        return None
    return statistics.rating(call.context, call.name, [*samples])


@handles("scipy", "*")
def _function(call: Call) -> Value | None:
    return None if isinstance(call.arg(0), Function | Partial) else arrays.on_first_argument(call)
