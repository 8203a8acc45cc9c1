"""A linear support vector machine by an interior-point method (Ferris and Munson, 2002).

Where classes overlap, LibSVM needs steps in proportion to C. The predictor-corrector method of
Mehrotra (1992) needs about fifteen at any C, each of which costs clips × values².

Classification and regression with the absolute error have one dual. For vectors X and goals t:

    minimise ½ C |Xᵀz|² − tᵀz,    subject to Σz = 0 and lower ≤ z ≤ upper.

Let A be X with a column of ones, v the normal and the bias, s = (z − lower, upper − z) the slacks
of the bounds, and λ their Lagrange multipliers. The optimum has s ≥ 0, λ ≥ 0 and

    A v = t + λ₀ − λ₁,    Aᵀz = (normal / C, 0),    s λ = 0.
"""

import numpy as np

from paraling.arrays import Array
from paraling.errors import UserError

TOLERANCE = 1e-8
"""The duality gap at which to stop, over Σ|z|, which is near the objective."""

TO_BOUNDARY = 0.99
"""The share of the way to the nearest bound that a step may go."""

MOST_ITERATIONS = 200


def solve(
    vectors: Array, goals: Array, lower: Array, upper: Array, costs: Array
) -> tuple[Array, Array]:
    """Duals (costs, clips) and biases (costs,) of the decision ``x @ vectors.T @ duals + bias``.

    Each clip's dual lies between C times its ``lower`` and its ``upper``. To classify, goals are
    ±1, and one bound is 0 while the other is the goal times the clip's weight.
    """
    vectors = np.asarray(vectors, np.float64)
    if vectors.shape[1] > len(vectors):  # Fewer values give the same inner products.
        vectors = np.transpose(np.linalg.qr(vectors.T, mode="r"))
    design = np.column_stack([vectors, np.ones(len(goals))])
    duals = np.array([cost * _optimum(design, goals, lower, upper, cost) for cost in costs])
    # Where a range of biases ties, LibSVM takes its middle.
    return duals, best_biases(goals - duals @ vectors @ vectors.T, lower, upper).mean(axis=0)


def _optimum(design: Array, goals: Array, lower: Array, upper: Array, cost: float) -> Array:
    """z, from a start in the middle of its bounds."""
    penalty = np.append(np.full(design.shape[1] - 1, 1 / cost), 0)
    plane = np.zeros(design.shape[1])
    slacks, multipliers = np.tile((upper - lower) / 2, (2, 1)), np.ones((2, len(goals)))
    for _ in range(MOST_ITERATIONS):
        z = np.where(slacks[0] < slacks[1], lower + slacks[0], upper - slacks[1])
        if np.vdot(slacks, multipliers) < TOLERANCE * np.abs(z).sum():
            # C multiplies what is left of this residual, so the least change to z removes it.
            return z + design @ _solve(design.T @ design, penalty * plane - z @ design)
        residuals = goals - design @ plane, z @ design - penalty * plane
        steps = _predictor_corrector(design, penalty, slacks, multipliers, *residuals)
        for variable, step in zip((plane, slacks, multipliers), steps, strict=True):
            variable += step
    raise UserError(
        f"the SVM with C = {cost:g} did not converge in {MOST_ITERATIONS} iterations. "
        "Leave that value out of its 'costs'."
    )


def _predictor_corrector(
    design: Array,
    penalty: Array,
    slacks: Array,
    multipliers: Array,
    goal_residual: Array,
    plane_residual: Array,
) -> tuple[Array, Array, Array]:
    """One iteration's changes to v, s and λ."""
    scaling = 1 / (multipliers / slacks).sum(axis=0)
    scaled = design * np.sqrt(scaling)[:, None]
    normal_equations = scaled.T @ scaled
    normal_equations += np.diag(penalty)

    def newton_step(complementarity: Array) -> tuple[Array, Array, Array]:
        """The step that aims each product s λ at ``complementarity``."""
        aimed = complementarity / slacks
        reduced = scaling * (goal_residual + aimed[0] - aimed[1])
        d_plane = _solve(normal_equations, plane_residual + reduced @ design)
        d_slacks = (reduced - scaling * (design @ d_plane)) * [[1], [-1]]
        d_multipliers = aimed - multipliers * (1 + d_slacks / slacks)
        return d_plane, d_slacks, d_multipliers

    def step_length(d_slacks: Array, d_multipliers: Array) -> float:
        steepest = -min((d_slacks / slacks).min(), (d_multipliers / multipliers).min())
        return 1 / max(1.0, steepest / TO_BOUNDARY)

    _, d_slacks, d_multipliers = newton_step(np.zeros_like(slacks))  # The affine-scaling step.
    length = step_length(d_slacks, d_multipliers)
    mu = (slacks * multipliers).mean()
    mu_affine = ((slacks + length * d_slacks) * (multipliers + length * d_multipliers)).mean()
    centring = (mu_affine / mu) ** 3
    d_plane, d_slacks, d_multipliers = newton_step(centring * mu - d_slacks * d_multipliers)
    length = step_length(d_slacks, d_multipliers)
    return length * d_plane, length * d_slacks, length * d_multipliers


def _solve(matrix: Array, vector: Array) -> Array:
    """A slight ridge keeps the matrix regular where values are constant, or repeat others."""
    return np.linalg.solve(matrix + np.diag(1e-12 * matrix.diagonal() + 1e-30), vector)


def best_biases(residuals: Array, lower: Array, upper: Array) -> Array:
    """The lowest and highest bias with the least loss, for each row of goals less decisions."""
    share = upper.sum() / (upper - lower).sum()
    ends = [share - 1e-9, share + 1e-9]
    return np.quantile(residuals, ends, axis=1, weights=upper - lower, method="inverted_cdf")
