"""Kernel ridge regression: exact for few clips, and in linear time for many.

With the kernel matrix K, goals Y and clips' weights w, the duals are (K + diag(λ / w))⁻¹ Y.

Nyström's approximation (Williams and Seeger, 2001) would replace K by its projection on a few
landmarks. That loses accuracy on thousands of values, where the Gaussian is nearly linear and its
linear part has a higher rank than the landmarks can span. So the Gaussian is expanded as

    exp(−γ|x − z|²) = a(x) a(z) (1 + 2γ x·z + higher terms),    a(x) = exp(−γ|x|²),

and only the higher terms are projected. What that leaves of them is nearly diagonal, and its mean
joins the penalty λ. Conjugate gradients solve the system without forming it, with Nyström's
approximation as their preconditioner (Cutajar et al., 2016).

Goals are (clips, outputs), and weights have a mean of 1. Several penalties are solved together, so
each array of a solution ends in the axes (penalties, outputs).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from paraling.arrays import Array, State
from paraling.errors import UserError

JITTER = 3e-5
"""A share of the kernel's diagonal, added among the landmarks since they may repeat."""

LEAST_PENALTY = 1e-2
"""Under this, the rounding of float32 products would keep conjugate gradients from converging."""

TOLERANCE = 1e-2
"""The residual at which conjugate gradients stop, as a share of the goals."""

MOST_ITERATIONS = 1000

CLUSTERING_VALUES = 512
"""Clips are clustered on this many values, drawn at random, which rank distances much as all do."""


@dataclass(frozen=True)
class Kernel:
    """k(x, z) = 1 + height × exp(−γ|x − z|²) for the rows z of ``vectors``. The 1 gives a bias.

    Its methods take x·z as ``products`` (clips, vectors), and |x|² as ``squares`` (clips,).
    """

    vectors: Array
    squares: Array
    height: float
    gamma: float

    def whole(self, products: Array, squares: Array) -> Array:
        """The kernel matrix."""
        exponents = 2 * products
        exponents -= squares[:, None]
        exponents -= self.squares
        exponents *= self.gamma
        return 1 + self.height * np.exp(exponents, out=exponents)

    def matrix(self) -> Array:
        """The kernel matrix among its own vectors."""
        return self.whole(self.vectors @ self.vectors.T, self.squares)

    def decay(self, squares: Array) -> Array:
        """√height × a(x), as a column."""
        return self.height**0.5 * np.exp(-self.gamma * squares)[:, None]

    def higher_terms(self, products: Array, squares: Array) -> Array:
        """What the kernel matrix has beyond its constant and linear terms."""
        decays = self.decay(squares) * self.decay(self.squares).T
        return self.whole(products, squares) - 1 - decays * (1 + 2 * self.gamma * products)


def squared_lengths(vectors: Array) -> Array:
    """|x|² for each row."""
    return np.einsum("nd,nd->n", vectors, vectors)


def landmarks(vectors: Array, weights: Array, count: int, rng: np.random.Generator) -> Array:
    """The means of up to ``count`` clusters, from one step of k-means (Zhang and Kwok, 2010).

    The seeds are drawn by weight, so that a rare class gets its share of them.
    """
    from scipy.cluster.vq import vq

    some = vectors[:, np.sort(rng.permutation(vectors.shape[1])[:CLUSTERING_VALUES])]
    seeds = rng.choice(len(some), min(count, len(some)), replace=False, p=weights / weights.sum())
    nearest, _ = vq(some, some[seeds], check_finite=False)
    return np.array([vectors[nearest == k].mean(axis=0) for k in np.unique(nearest)])


def exact(matrix: Array, goals: Array, weights: Array, penalties: Array) -> State:
    """The solution for the clips of a kernel matrix, by Cholesky's factorisation."""
    from scipy.linalg import cho_factor, cho_solve

    system, duals = np.empty(matrix.shape, order="F"), []
    for penalty in penalties:
        system[:] = matrix.T
        system[np.diag_indices(len(system))] += penalty / weights
        factor = cho_factor(system, lower=True, overwrite_a=True, check_finite=False)
        duals.append(cho_solve(factor, goals, check_finite=False))
    return {"duals": np.stack(duals, axis=1)}


def approximate(
    kernel: Kernel, vectors: Array, goals: Array, weights: Array, penalties: Array
) -> State:
    """The solution for ``vectors``, where the kernel's own vectors are the landmarks."""
    to_landmarks = vectors @ kernel.vectors.T, squared_lengths(vectors)
    among_landmarks = (kernel.vectors @ kernel.vectors.T).astype(np.float64), kernel.squares
    squares, decay = to_landmarks[1], kernel.decay(to_landmarks[1])
    jitter = JITTER * (1 + kernel.height) * np.eye(len(kernel.vectors))
    projection = _inverse_root(kernel.higher_terms(*among_landmarks) + jitter)
    higher = kernel.higher_terms(*to_landmarks) @ projection
    nystrom = kernel.whole(*to_landmarks) @ _inverse_root(kernel.whole(*among_landmarks) + jitter)

    diagonal = 1 + decay[:, 0] ** 2 * (1 + 2 * kernel.gamma * squares) + squared_lengths(higher)
    unprojected = np.average(1 + kernel.height - diagonal, weights=weights)
    penalties = np.maximum(penalties + unprojected, LEAST_PENALTY).repeat(goals.shape[1])
    beyond_nystrom = max(np.average(diagonal - squared_lengths(nystrom), weights=weights), 0.0)

    def primal(duals: Array) -> tuple[Array, Array, Array, Array]:
        """The coefficients of the higher terms, of a(x) x, of a(x) and of 1."""
        duals = duals.astype(np.float32)
        decayed = decay * duals
        slopes = 2 * kernel.gamma * (decayed.T @ vectors).T
        return higher.T @ duals, slopes, *(a.sum(axis=0, dtype=float) for a in (decayed, duals))

    def multiply(duals: Array) -> Array:
        curvatures, slopes, levels, bias = primal(duals)
        fitted = higher @ curvatures + decay * (vectors @ slopes + levels) + bias
        return fitted + penalties / weights[:, None] * duals

    precondition = _woodbury(nystrom, weights, penalties + beyond_nystrom)
    repeated = np.tile(goals, len(penalties) // goals.shape[1])
    curvatures, slopes, levels, bias = primal(
        _conjugate_gradients(multiply, precondition, repeated)
    )
    flat = {"duals": projection @ curvatures, "slopes": slopes, "levels": levels, "bias": bias}
    return {key: a.reshape(*a.shape[:-1], -1, goals.shape[1]) for key, a in flat.items()}


def predict(kernel: Kernel, solution: State, vectors: Array) -> Array:
    """A solution's outputs (clips, penalties, outputs) for ``vectors``."""
    products, squares = vectors @ kernel.vectors.T, squared_lengths(vectors)
    if "slopes" not in solution:
        return np.tensordot(kernel.whole(products, squares), solution["duals"], 1)
    linear = np.tensordot(vectors, solution["slopes"], 1) + solution["levels"]
    higher = np.tensordot(kernel.higher_terms(products, squares), solution["duals"], 1)
    return higher + kernel.decay(squares)[:, :, None] * linear + solution["bias"]


def _inverse_root(matrix: Array) -> Array:
    """W, in float32, such that W Wᵀ is the inverse of the landmarks' kernel matrix."""
    from scipy.linalg import solve_triangular

    factor = np.linalg.cholesky(matrix)
    return solve_triangular(factor, np.eye(len(matrix)), lower=True).T.astype(np.float32)


def _woodbury(features: Array, weights: Array, penalties: Array) -> Callable[[Array], Array]:
    """What multiplies each column by (F Fᵀ + diag(λ / w))⁻¹, with its own λ. It needs float64."""
    roots = np.sqrt(weights)[:, None]
    features = roots * features
    variances, axes = np.linalg.eigh(features.T @ features)

    def solve(residuals: Array) -> Array:
        residuals = roots * residuals
        along_axes = axes.T @ (features.T @ residuals) / (variances[:, None] + penalties)
        return roots * (residuals - features @ (axes @ along_axes)) / penalties

    return solve


def _conjugate_gradients(
    multiply: Callable[[Array], Array], precondition: Callable[[Array], Array], goals: Array
) -> Array:
    """Solve for all columns in step, so that they share each pass over the vectors.

    scipy's ``cg`` takes one column, and a pass for one costs nearly as much as for twenty.
    """
    solution, direction, residual = np.zeros(goals.shape), np.zeros(goals.shape), goals.copy()
    enough, previous = TOLERANCE * np.linalg.norm(goals, axis=0), np.inf
    tiny = np.finfo(np.float64).tiny  # A column of zeros is solved from the start.
    for _ in range(MOST_ITERATIONS):
        if (np.linalg.norm(residual, axis=0) <= enough).all():
            return solution
        preconditioned = precondition(residual)
        energy = (residual * preconditioned).sum(axis=0)
        direction = preconditioned + energy / (previous + tiny) * direction
        image = multiply(direction)
        step = energy / ((direction * image).sum(axis=0) + tiny)
        solution += step * direction
        residual -= step * image
        previous = energy
    raise UserError(
        f"kernel ridge did not converge in {MOST_ITERATIONS} iterations. Raise its smallest "
        "penalty, or its number of landmarks."
    )
