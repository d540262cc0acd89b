"""A run's scores as rows of text, under a row of headings."""

from loo_advisor.concepts.axes import heading
from loo_advisor.core.outcome import Outcome
from loo_advisor.core.scores import Score
from loo_advisor.render.answer import notable_uses
from loo_advisor.render.figures import figure, interval_text, with_interval


def score_labels(outcome: Outcome, *, training: bool = True) -> dict[str, str]:
    """A heading for each figure that is worth showing, by its field of `Score`."""
    if outcome.chosen == "forced":
        value = "forced"
    elif outcome.scored_with_leak:
        value = "as given (leaks)"
    elif outcome.engine == "elsewhere" and not outcome.design.audit:
        value = "held out"  # what the model trained on is not known
    else:
        value = heading(outcome.design.data, outcome.goal)
    labels = {
        "value": value,
        "without_leaks": "clean rows",
        "planned": "planned (leaks)" if outcome.report.design.plan.stated else "by row (leaks)",
        **{use.field: use.heading for use in notable_uses(outcome)},
        "without_suspects": "no suspects",
        "baseline": "baseline",
        "last_value": "last value",
        "seasonal": "last season",
        **({"training": "training"} if training else {}),
    }
    scores = outcome.scores
    return {field: label for field, label in labels.items() if any(getattr(each, field) is not None for each in scores)}


def score_rows(outcome: Outcome, *, training: bool = True) -> list[list[str]]:
    """The table of scores, with a row for each metric under a row of headings."""
    labels = score_labels(outcome, training=training)
    has_intervals = any(score.interval for score in outcome.scores)
    rows = [["", *labels.values()]]
    if has_intervals:
        rows[0].insert(2, "95% interval")
    for score in outcome.scores:
        value, *others = (figure(getattr(score, field), score.interval) for field in labels)
        interval = [interval_text(score.interval)] if has_intervals else []
        rows.append([score.metric, value, *interval, *others])
    return rows


def subgroup_rows(outcome: Outcome, *, all_intervals: bool = True) -> list[list[str]]:
    """The table for `--by`, with a row for each value. The first metric always has its intervals."""
    metrics = [score.metric for score in outcome.scores]
    has_events = any(each.events is not None for each in outcome.by)

    def cell(score: Score) -> str:
        return with_interval(score.value, score.interval if all_intervals or score.metric == metrics[0] else None)

    rows = [[outcome.design.options.by or "", "rows", *(["events"] if has_events else []), *metrics]]
    for subgroup in outcome.by:
        cells = {score.metric: cell(score) for score in subgroup.scores}
        events = [f"{subgroup.events or 0:,}"] if has_events else []
        rows.append([subgroup.name, f"{subgroup.rows:,}", *events, *(cells.get(metric, "-") for metric in metrics)])
    return rows
