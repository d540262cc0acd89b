"""Kernel ridge. With G = (K + αI)⁻¹, a fold g has held-out residuals (G_gg)⁻¹(Gy)_g."""

import numpy as np

from loo_advisor.evaluate.shortcuts.algebra import MAX_AMPLIFICATION, dot, inverse_root
from loo_advisor.evaluate.shortcuts.problem import Problem
from loo_advisor.evaluate.shortcuts.protocol import (
    CELL_SECONDS,
    FLOP_SECONDS,
    Floats,
    Seconds,
    Solution,
    Understood,
    Unsuitable,
)
from loo_advisor.evaluate.shortcuts.tallies import equal_folds

MODELS = {
    "KernelRidge": Understood(
        "alpha gamma degree coef0",
        {"kernel": ("linear", "rbf", "laplacian", "poly", "polynomial", "cosine"), "kernel_params": (None,)},
    )
}
POWER_STEPS = 4
"""Enough to find the largest eigenvalue within a small factor."""


def check(problem: Problem) -> None:
    problem.require_partition()
    problem.require_complete_inputs()
    if np.ndim(problem.model.alpha):
        raise Unsuitable("alpha is not a single number")
    if (problem.inputs.scaled | problem.inputs.centred).any():
        raise Unsuitable("a scaler gives every fold a different kernel")


def seconds(problem: Problem) -> Seconds:
    n = problem.n_rows
    one_fit = n * n * (problem.width * FLOP_SECONDS + 8 * CELL_SECONDS) + n**3 * FLOP_SECONDS / 3
    return Seconds(1.8 * one_fit + n * n * (problem.largest_fold - 1) * FLOP_SECONDS, one_fit)


def solve(problem: Problem) -> Solution:
    from sklearn.metrics.pairwise import pairwise_kernels

    model, values = problem.model, problem.inputs.filled[0]
    settings = {"gamma": model.gamma, "degree": model.degree, "coef0": model.coef0}
    kernel = pairwise_kernels(values, metric=model.kernel, filter_params=True, **settings)
    noise = 1.0
    if model.kernel == "rbf":  # scikit-learn takes distances from dot products, which cancel far from the origin
        noise = max(1.0, float(dot(values, values).max()) * (model.gamma or 1 / problem.width))
    solution, _ = solve_dual(problem, kernel, float(model.alpha), intercept=False, noise=noise)
    solution.values -= problem.target_mean
    solution.trusted &= problem.sees_every_category()
    return solution


def solve_dual(
    problem: Problem, kernel: Floats, alpha: float, *, intercept: bool, noise: float = 1.0, cutoff: float = 0.0
) -> tuple[Solution, Floats]:
    """Held-out and fitted values; `kernel` is overwritten. With an intercept, ones must be an eigenvector of it.

    A fold's eigenvalues lie between those of the whole kernel, so one check of its condition serves them all.
    """
    target = problem.target if intercept else problem.target + problem.target_mean
    kernel[np.diag_indices_from(kernel)] += alpha
    largest = _largest_eigenvalue(kernel, kernel) ** 0.5
    root = inverse_root(kernel)
    condition = np.inf if root is None else largest * _largest_eigenvalue(root, root.T)
    if root is None or not (condition * noise <= MAX_AMPLIFICATION and condition * cutoff**2 < 1):
        raise Unsuitable("the kernel is too close to singular")
    if intercept:
        root -= root.mean(axis=0)
    dual = root @ (target @ root)
    solution = problem.blank_solution()
    for numbers, rows in equal_folds(problem.folds, problem.n_rows):
        held = root[rows]
        residuals = np.linalg.solve(held @ held.swapaxes(1, 2), dual[rows][..., None])[..., 0]
        solution.record(numbers, rows, target[rows] - residuals, np.ones(len(rows), dtype=bool))
    return solution, target - alpha * dual


def _largest_eigenvalue(left: Floats, right: Floats) -> float:
    """Of the symmetric product of two matrices."""
    vector = np.random.default_rng(0).standard_normal(len(left))
    for _ in range(POWER_STEPS):
        vector = left @ (right @ (vector / np.linalg.norm(vector)))
    return float(np.linalg.norm(vector))
