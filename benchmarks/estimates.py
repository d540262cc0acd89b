"""How near the time that `run` announces comes to the time that it takes, for every built-in recipe.

python -m benchmarks.estimates [--cpu] [RECIPE...]
"""

import argparse
from contextlib import nullcontext
from time import process_time
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, make_classification, make_friedman1

import loo_advisor
from loo_advisor.concepts.models import RECIPES

TOLERANCE = 2


def generated(task, rows, width, categories=0, classes=2):
    if task == "regression":
        numbers, y = make_friedman1(rows, width, noise=1, random_state=0)
    else:
        numbers, y = make_classification(rows, width, n_informative=4, n_classes=classes, flip_y=0.1, random_state=0)
    X, random = pd.DataFrame(numbers).add_prefix("x"), np.random.default_rng(0)
    for place in range(categories):
        X[f"kind{place}"] = random.choice(list("abcdefgh"), rows)
        X[f"x{place}"] = X[f"x{place}"].mask(random.random(rows) < 0.05)
    return X, y


def tables(task):
    """The two real ones ship with scikit-learn."""
    real = load_diabetes if task == "regression" else load_breast_cancer
    return {
        "real": real(return_X_y=True, as_frame=True),
        "wide, 80 × 300": generated(task, 80, 300),
        "mixed, 600 × 12": generated(task, 600, 8, categories=4, classes=3),
        "long, 4,000 × 8": generated(task, 4_000, 8),
    }


def estimate_over_actual(recipe, task, X, y, engine):
    """On the recommended scheme, or on five folds for the costly models, to keep the benchmark short."""
    cv = None if recipe.facts.shortcut else "kfold:5" if task == "regression" else "stratified-kfold:5"
    result = loo_advisor.run(X, y, task=task, model=recipe.name, cv=cv, unseen="row", engine=engine)
    return result.estimated_seconds / result.seconds


def main(names):
    titles, ratios = list(tables("regression")), []
    print(f"| estimate / actual | {' | '.join(titles)} |\n|---|{'--:|' * len(titles)}")
    for recipe in map(RECIPES.get, names):
        for task in recipe.tasks:
            for engine in ("refit", "auto"):
                estimate_over_actual(recipe, task, *generated(task, 40, 8, categories=1), engine)  # imports
                row = [estimate_over_actual(recipe, task, X, y, engine) for X, y in tables(task).values()]
                cells = " | ".join(f"{ratio:.2f}" for ratio in row)
                print(f"| {recipe.name}, {task}, `--engine {engine}` | {cells} |", flush=True)
                ratios += row
    within = sum(1 / TOLERANCE <= ratio <= TOLERANCE for ratio in ratios)
    print(f"\n{within} of {len(ratios)} within {TOLERANCE}×; from {min(ratios):.2f} to {max(ratios):.2f}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("recipes", nargs="*", default=list(RECIPES))
    parser.add_argument("--cpu", action="store_true", help="time runs by the CPU's clock, for a busy machine")
    arguments = parser.parse_args()
    with patch("loo_advisor.stages.execute.perf_counter", process_time) if arguments.cpu else nullcontext():
        main(arguments.recipes)
