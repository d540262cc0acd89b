"""How a run's figures were made. The terminal, Jupyter and the page all show these."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from loo_advisor.core.outcome import Outcome
from loo_advisor.core.scores import Score
from loo_advisor.core.words import listed

Figure = TypeVar("Figure", int, float)


def metrics_by(scores: Iterable[Score], phrase: Callable[[Score], str | None]) -> dict[str, list[str]]:
    """The metrics that share each phrase."""
    metrics: defaultdict[str, list[str]] = defaultdict(list)
    for score in scores:
        if text := phrase(score):
            metrics[text].append(score.metric)
    return metrics


def _by_phrase(scores: Iterable[Score], phrase: Callable[[Score], str | None]) -> str:
    """As in "rmse, mae: mean over rows; r2: pooled"."""
    return "; ".join(f"{', '.join(names)}: {text}" for text, names in metrics_by(scores, phrase).items())


def reading_notes(outcome: Outcome) -> Iterator[str]:
    """What the figures cannot be read without."""
    scores = outcome.scores
    if (threshold := outcome.threshold) is not None:
        yield f"The positive class, {outcome.positive}, is predicted from a probability of {threshold:g}."
    elif any(score.positive for score in scores):
        yield f"The positive class is {outcome.positive}."
    if scores[0].no_interval and outcome.chosen != "forced":
        yield f"There is no interval: {scores[0].no_interval}."


def method_notes(outcome: Outcome) -> list[str]:
    """How each figure in the table was made."""
    scores = outcome.scores
    sentences = [f"{_by_phrase(scores, lambda score: score.aggregation)}."]
    if outcome.planned_scheme:
        sentences.append(f"The score that leaks is from {outcome.planned_scheme}.")
    sentences += (f"The score for {use.heading} is from {use.scheme}." for use in outcome.other_uses)
    if any(score.interval for score in scores):
        sentences.append("Intervals are approximate.")
    if reasons := _by_phrase(scores[1:], lambda score: score.no_interval):
        sentences.append(f"No interval for {reasons}.")
    return sentences


def wins_text(wins: Mapping[str, int]) -> str:
    """The candidates, each with the number of outer folds that chose it."""
    return listed([f"{name} ({count:,})" for name, count in by_setting(wins).items()], 4)


def by_setting(figures: Mapping[str, Figure]) -> dict[str, Figure]:
    """Candidates' figures, without the model's name where that is the same for all."""
    model, *_ = next(iter(figures), "").split(" ")
    if len(figures) == 1 or not all(name.startswith(f"{model} ") for name in figures):
        return dict(figures)
    return {name.removeprefix(f"{model} "): each for name, each in figures.items()}
