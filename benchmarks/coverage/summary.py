"""Trials to Markdown. Every ± is one Monte Carlo standard error."""

from collections.abc import Iterable, Iterator

import numpy as np

from benchmarks.coverage.scenarios import Scenario
from benchmarks.coverage.trials import Trial

COVERAGE_GOAL = 0.93
Results = list[tuple[Scenario, dict[str, list[Trial]]]]


def _table(header: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    for cells in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(cells)} |"
    yield ""


def coverage(trials: list[Trial]) -> float:
    """Among the replicates that were given an interval."""
    hits = [each.interval[0] <= each.truth <= each.interval[1] for each in trials if each.interval]
    return float(np.mean(hits)) if hits else np.nan


def _coverage_cell(trials: list[Trial] | None) -> str:
    if trials is None:
        return ""
    if np.isnan(share := coverage(trials)):
        return "none"
    return f"{100 * share:.1f}" if share >= COVERAGE_GOAL else f"**{100 * share:.1f}**"


def bias(metric: str, estimates: list[float], truths: list[float]) -> tuple[float, float]:
    """The mean estimated loss over the mean true loss, less one; and its standard error."""
    estimated, true = (1 - np.array(each) if metric == "accuracy" else np.array(each) for each in (estimates, truths))
    ratio = estimated.mean() / true.mean()
    return ratio - 1, (estimated - ratio * true).std(ddof=1) / true.mean() / np.sqrt(len(true))


def _bias_cell(metric: str, trials: list[Trial], field: str) -> str:
    estimates = [getattr(each, field) for each in trials]
    if None in estimates:
        return ""
    relative, error = bias(metric, estimates, [each.truth for each in trials])
    return f"{100 * relative:+.1f} ± {100 * error:.1f}"


def _scenario_table(results: Results) -> Iterator[str]:
    metrics = list(dict.fromkeys(metric for scenario, _ in results for metric in scenario.metrics))
    rows = []
    for scenario, trials in results:
        first = scenario.metrics[0]
        withheld = [np.mean([each.interval is None for each in column]) for column in trials.values()]
        rows.append(
            [
                scenario.data,
                scenario.model_name,
                *(_coverage_cell(trials.get(metric)) for metric in metrics),
                f"{100 * max((share for share in withheld if share < 1), default=1):.1f}",
                *(_bias_cell(first, trials[first], field) for field in ("estimate", "by_row")),
            ]
        )
    return _table(["data", "learner", *metrics, "no interval", "bias", "bias of row LOO"], rows)


def scenario_lines(results: Results) -> Iterator[str]:
    for has_classes in (False, True):
        if part := [each for each in results if bool(each[0].population.class_shares) == has_classes]:
            yield from _scenario_table(part)
    shares = np.array([coverage(column) for _, trials in results for column in trials.values()])
    yield (
        f"{np.sum(shares >= COVERAGE_GOAL)} of {len(shares)} settings cover at least {COVERAGE_GOAL:.0%} "
        f"(median {np.nanmedian(shares):.1%}, lowest {np.nanmin(shares):.1%}); {np.isnan(shares).sum()} get none.\n"
    )


def noise_lines(replicates: list[dict[str, float]]) -> Iterator[str]:
    scores = {name: np.array([each[name] for each in replicates]) for name in replicates[0]}
    rows = ([name, f"{v.mean():.3f} ± {v.std(ddof=1) / np.sqrt(len(v)):.3f}"] for name, v in scores.items())
    return _table(["on pure noise", "mean"], rows)
