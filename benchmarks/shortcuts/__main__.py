"""python -m benchmarks.shortcuts [--tables whole stated 50 tenfold searches public] [--only WORD]

Prints Markdown tables, and fails if any answer differs from its peer's by more than the contract allows.
"""

import argparse
import math
import time

import numpy as np
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from benchmarks.shortcuts import public, searches
from benchmarks.shortcuts.comparisons import COMPARISONS, table
from benchmarks.shortcuts.whole import processes
from loo_advisor.evaluate.fitting import shortcuts
from loo_advisor.evaluate.fitting.predict import cross_val_predict
from loo_advisor.evaluate.fitting.refit import take
from loo_advisor.evaluate.folds.splitters import repeats_of

SIZES = {"stated": lambda rows: rows, "50": lambda rows: 50, "tenfold": lambda rows: 10 * rows}
CASES = {"searches": searches.CASES, "public": public.CASES}
PATIENCE_SECONDS = 0.6
"""Anything quicker is repeated for this long, and its best time counts."""
SAMPLED_FOLDS = 20
DIRECT, ITERATIVE = 1e-8, 1e-6


def best_time(work):
    times, deadline = [], time.perf_counter() + PATIENCE_SECONDS
    while not times or time.perf_counter() < deadline:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def refit(estimator, task, folds, sample):
    """Predictions for the sampled folds, and NaN elsewhere."""
    predictions = np.full((len(task.y), 2) if task.method == "predict_proba" else len(task.y), np.nan)
    for fold in sample:
        train, test = folds.train(fold), folds.test(fold)
        fitted = clone(estimator).fit(take(task.X, train), task.y[train])
        predictions[test] = getattr(fitted, task.method)(take(task.X, test))
    return predictions


def time_refits(task, folds, answer):
    """The time is that of the estimator as given. A shortcut matches its converged twin, unless it stepped aside."""
    sample = np.random.default_rng(0).permutation(len(folds))[:SAMPLED_FOLDS]
    seconds, predictions = best_time(lambda: refit(task.estimator, task, folds, sample[:1]))
    if seconds < 1:
        seconds, predictions = best_time(lambda: refit(task.estimator, task, folds, sample))
        seconds /= len(sample)
    if task.converged:
        converged = refit(clone(task.estimator).set_params(**task.converged), task, folds, sample)
        predictions = np.where(answer == predictions, predictions, converged)
    return seconds * len(folds), predictions


def compare(comparison, rows):
    columns = comparison.columns if rows > 50 or comparison.columns > comparison.rows else min(comparison.columns, 20)
    task = comparison.task(*table(rows, columns))
    [folds] = repeats_of(task.cv, task.X, task.y, task.groups)
    ours, answer = best_time(
        lambda: cross_val_predict(task.estimator, task.X, task.y, cv=task.cv, groups=task.groups, method=task.method)
    )
    peer = comparison.peer
    theirs, expected = best_time(lambda: peer(task)) if peer else time_refits(task, folds, answer)
    known = ~np.isnan(expected)
    difference = np.max(np.abs(answer - expected)[known] / np.maximum(1, np.abs(expected[known])))
    if not difference <= (ITERATIVE if task.converged else DIRECT):
        raise SystemExit(f"{comparison.name} on {rows} rows differs from {comparison.peer_name} by {difference:.1e}")
    estimate = shortcuts.estimated_seconds(task.estimator, task.X, task.y, folds)
    return [
        comparison.name,
        f"{rows:,} × {columns:,}",
        duration(ours),
        duration(estimate) if math.isfinite(estimate) else "refitted",
        comparison.peer_name,
        duration(theirs),
        f"{theirs / ours:,.{int(theirs < 10 * ours)}f}×",
        f"{difference:.0e}",
    ]


def duration(seconds):
    value, unit = (1000 * seconds, "ms") if seconds < 1 else (seconds, "s")
    return f"{value:,.{int(value < 10)}f} {unit}"


def print_comparisons(size, word):
    print("| recipe and scheme | shape | time | estimate | peer | peer's time | ratio | difference |")
    print("|---|--:|--:|--:|---|--:|--:|--:|")
    for comparison in COMPARISONS:
        if word in comparison.name:
            with threadpool_limits(1):
                print("| " + " | ".join(compare(comparison, SIZES[size](comparison.rows))) + " |", flush=True)


def print_cases(cases):
    print("| pipeline | shape | time | scikit-learn | ratio | difference |\n|---|--:|--:|--:|--:|--:|")
    ratios = []
    for case in cases:
        with threadpool_limits(1):
            ours, theirs, difference = searches.compare(case)
        if not difference <= DIRECT:
            raise SystemExit(f"{case.name} differs from scikit-learn by {difference:.1e}")
        ratios.append(theirs / ours)
        cells = f"{duration(ours)} | {duration(theirs)} | {ratios[-1]:,.{2 * int(ratios[-1] < 10)}f}×"
        print(f"| {case.name} | {case.rows:,} × {case.columns:,} | {cells} | {difference:.0e} |", flush=True)
    twice = sum(ratio >= 2 for ratio in ratios)
    print(f"\nMedian {np.median(ratios):.2f}×, least {min(ratios):.2f}×; {twice} of {len(ratios)} at 2× or more.")


def print_processes():
    print("| whole process | time | peak memory |\n|---|--:|--:|")
    for name, usage in processes():
        print(f"| {name} | {duration(usage.seconds)} | {usage.megabytes:,.0f} MB |", flush=True)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    # Whole processes come first, because a child's peak memory counts what its parent holds.
    parser.add_argument("--tables", nargs="+", choices=["whole", *SIZES, *CASES], default=["whole", "stated", "50"])
    parser.add_argument("--only", default="", help="compare only the recipes whose name has this word")
    arguments = parser.parse_args()
    for name in arguments.tables:
        if name == "whole":
            print_processes()
        elif name in CASES:
            print_cases([case for case in CASES[name] if arguments.only in case.name])
        else:
            print_comparisons(name, arguments.only)
        print()


if __name__ == "__main__":
    main()
