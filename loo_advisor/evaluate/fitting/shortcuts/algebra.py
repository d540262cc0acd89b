"""Solves every fold's equations from one factorisation. Stacked arrays are indexed by fold, held-out row, column."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from loo_advisor.evaluate.arrays import Floats, Mask

EPSILON = float(np.finfo(np.float64).eps)
MAX_GRAM_CONDITION = 1e5
"""Beyond it the rows themselves are factorised, since forming their Gram matrix squares the rounding error."""
MIN_RETAINED = 1e-6
"""A fold that keeps less of the information in some direction is all but singular: leverage is next to 1."""
MAX_AMPLIFICATION = 1e7
"""Rounding errors may grow by this factor and still leave a tenth of the promised 1e-8."""
MAX_CONJUGATE_STEPS = 200
"""Most folds need 1 to 4 steps, and one that holds out an extreme row a few dozen."""


def dot(left: Floats, right: Floats) -> Floats:
    return (left[..., None, :] @ right[..., None])[..., 0, 0]


def across(rows: Floats, vectors: Floats) -> Floats:
    """Each fold's rows times its vector."""
    if rows.shape[2] == 1:
        return rows[..., 0] * vectors
    return np.asarray(np.einsum("fgc,fc->fg", rows, vectors))


def combine(rows: Floats, weights: Floats) -> Floats:
    """Each fold's rows, weighted and added up."""
    return np.asarray(np.einsum("fgc,fg->fc", rows, weights))


def times(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix` as a single product, however the rows are stacked."""
    return (rows.reshape(-1, rows.shape[-1]) @ matrix).reshape(*rows.shape[:-1], matrix.shape[1])


def inverse_root(matrix: Floats) -> Floats | None:
    """W with W W' the inverse of `matrix`, which it overwrites; None unless that is positive definite."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    return None if failed else np.asarray(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0].T)


class Whitening:
    """Coordinates in which A = X'X + diag(penalty) is the identity: W'AW = I. Null directions are left out."""

    condition: float
    """The trace of A's inverse once A has a unit diagonal."""
    noise: float
    """How much this factorisation magnifies rounding."""

    def __init__(self, rows: Floats, penalty: Floats, gram: Floats | None = None) -> None:
        matrix = (rows.T @ rows if gram is None else gram) + np.diag(penalty)
        self.lengths = np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
        root = inverse_root(matrix / np.outer(self.lengths, self.lengths))
        self.null = np.empty((0, len(penalty)))
        if root is not None and np.sum(root**2) <= MAX_GRAM_CONDITION:
            self.condition = self.noise = float(np.sum(root**2))
        else:
            stacked = np.vstack([rows, np.diag(np.sqrt(penalty))]) / self.lengths
            _, singular, directions = np.linalg.svd(np.linalg.qr(stacked, mode="r"))
            kept = singular > singular[0] * len(stacked) * EPSILON
            root, self.null = directions[kept].T / singular[kept], directions[~kept]
            self.condition = float(np.sum(root**2))
            self.noise = self.condition**0.5
        self.root = np.ascontiguousarray(root / self.lengths[:, None])
        self._turned = self.root.T.copy()  # small products run twice as fast without a transpose

    @property
    def least_retained(self) -> float:
        return max(MIN_RETAINED, self.noise / MAX_AMPLIFICATION)

    def whiten(self, rows: Floats) -> Floats:
        return times(rows, self.root)

    def restore(self, whitened: Floats) -> Floats:
        """Coefficients in the original coordinates."""
        return times(whitened, self._turned)


class WideWhitening(Whitening):
    """The same for more columns than rows, from the rows' kernel. It is close enough to steer an iteration.

    With R = X diag(penalty)^-½ and RR' = QΛQ', W = diag(penalty)^-½ (I - R'Q f(Λ) Q'R),
    where f(λ) = (1 - (1 + λ)^-½) / λ.
    """

    _FREE = 1e4
    """An intercept is given a penalty of its curvature over at least this."""

    def __init__(self, rows: Floats, penalty: Floats) -> None:
        curvature, free = np.einsum("ij,ij->j", rows, rows), penalty == 0
        typical = np.sum(curvature[~free] / penalty[~free]) / len(rows)
        self.lengths = np.sqrt(np.where(free, curvature / max(typical, self._FREE), penalty))
        reduced = rows / self.lengths
        eigenvalues, eigenvectors = np.linalg.eigh(reduced @ reduced.T)
        growth = np.sqrt(1 + np.maximum(eigenvalues, 0))
        self.basis = (eigenvectors / np.sqrt(growth * (1 + growth))).T @ reduced
        self.null = np.empty((0, len(penalty)))
        self.condition, self.noise = float(growth[-1] ** 2), 1.0

    def whiten(self, rows: Floats) -> Floats:
        return self._shrink(rows / self.lengths)

    def restore(self, whitened: Floats) -> Floats:
        return np.asarray(self._shrink(whitened) / self.lengths)

    def _shrink(self, vectors: Floats) -> Floats:
        return vectors - times(times(vectors, self.basis.T), self.basis)


class Downdate:
    """Inverts I - U'U for each fold's whitened held-out rows U, by (I - U'U)⁻¹ = I + U'(I - UU')⁻¹U if that is smaller.

    `retained` bounds its least eigenvalue from below; for a single row it is 1 - leverage.
    """

    def __init__(self, rows: Floats, least_retained: float) -> None:
        self.rows = rows
        flat = rows.reshape(len(rows), -1)
        self.retained = 1 - dot(flat, flat)
        self._by_row = rows.shape[1] <= rows.shape[2]
        if rows.shape[1] > 1 and (loose := self.retained < 0.5).any():
            self.retained[loose] = 1 - np.linalg.eigvalsh(self._removed[loose])[:, -1]
        self.trusted: Mask = self.retained > least_retained

    @cached_property
    def _removed(self) -> Floats:
        turned = self.rows.swapaxes(1, 2)
        return self.rows @ turned if self._by_row else turned @ self.rows

    @cached_property
    def _inverse(self) -> Floats:
        if self.rows.shape[1] == 1:
            return np.asarray(1 / np.where(self.trusted, self.retained, 1))[:, None, None]
        kept = np.eye(self._removed.shape[1]) - self._removed * self.trusted[:, None, None]
        return np.asarray(np.linalg.inv(kept), dtype=np.float64)

    def solve(self, vectors: Floats) -> Floats:
        if self._by_row:
            return vectors + combine(self.rows, across(self._inverse, across(self.rows, vectors)))
        return across(self._inverse, vectors)

    def held_out(self, residuals: Floats) -> Floats:
        """The residuals of the fit without these rows, (I - UU')⁻¹e, from those of the fit with them."""
        if self._by_row:
            return across(self._inverse, residuals)
        return residuals + across(self.rows, self.solve(combine(self.rows, residuals)))


def conjugate_gradients(
    apply: Callable[[Floats], Floats], precondition: Callable[[Floats], Floats], residual: Floats, tolerance: Floats
) -> tuple[Floats, Mask]:
    """Solve apply(x) = residual for each fold, until the preconditioned norm of what is left is within `tolerance`."""
    solution = np.zeros_like(residual)
    direction = precondition(residual)
    size = dot(residual, direction)
    for _ in range(MAX_CONJUGATE_STEPS):
        if not (busy := size > tolerance**2).any():
            break
        image = apply(direction)
        step = np.where(busy, size / dot(direction, image), 0)[:, None]
        solution += step * direction
        residual = residual - step * image
        preconditioned = precondition(residual)
        size, previous = dot(residual, preconditioned), size
        direction = preconditioned + np.where(busy, size / previous, 0)[:, None] * direction
    return solution, size <= tolerance**2
