"""C-SVC by an interior-point method (Ferris and Munson, 2002).

Where classes overlap, sequential minimal optimisation needs steps in proportion to C. Mehrotra's
predictor-corrector needs about fifteen at any C, each of which costs clips × values².

With the rows of A the signed vectors and v the normal and bias, the optimum has

    A·v = 1 + surplus − slack,    Aᵀ·share = (normal / C, 0),    share + room = weights,

where share, room, surplus and slack are not negative, and share·surplus = room·slack = 0.
"""

import numpy as np

from paraling.arrays import Array

TOLERANCE = 1e-8
"""The duality gap at which to stop, over the sum of the shares, which is near the objective."""

MOST_STEPS = 200


def solve(vectors: Array, signs: Array, weights: Array, costs: Array) -> tuple[Array, Array]:
    """Normals (costs, values) and biases (costs,) of the decision ``vectors @ normal + bias``.

    Args:
        signs: +1 or -1 for each clip.
        weights: Each clip's factor on C.
    """
    if vectors.shape[1] > len(vectors):  # The normal lies in the span of the vectors.
        basis, triangle = np.linalg.qr(vectors.T.astype(np.float64))
        normals, biases = solve(triangle.T, signs, weights, costs)
        return normals @ basis.T, biases
    signed = np.vstack([vectors.T, np.ones(len(signs))]) * signs
    normals = np.array([_normal(signed, weights, cost) for cost in costs])
    residuals = signs - normals @ vectors.T
    return normals, np.array([_bias(residual, signs, weights) for residual in residuals])


def _normal(signed: Array, weights: Array, cost: float) -> Array:
    penalty = np.append(np.full(len(signed) - 1, 1 / cost), 0)
    plane = np.zeros(len(signed))
    # Share and room, and then the surplus and the slack that pair with them.
    point = np.array([[weights / 2] * 2, np.ones((2, len(weights)))])
    for _ in range(MOST_STEPS):
        if (point[0] * point[1]).sum() < TOLERANCE * point[0, 0].sum():
            break
        _step(signed, penalty, plane, point)
    return plane[:-1]


def _step(signed: Array, penalty: Array, plane: Array, point: Array) -> None:
    """Move ``plane`` and ``point`` towards the optimum, staying inside the bounds."""
    bounds, margins = point
    ratios = margins / bounds
    ease = 1 / ratios.sum(axis=0)
    scaled = signed * np.sqrt(ease)
    system = scaled @ scaled.T
    # The factor keeps it regular where some values repeat others.
    np.fill_diagonal(system, (system.diagonal() + penalty) * (1 + 1e-12))
    shortfall, imbalance = 1 - plane @ signed, signed @ bounds[0] - penalty * plane

    def newton(products: Array) -> tuple[Array, Array, float]:
        """The move that aims each pair at ``products``, and the part of it that stays inside."""
        aims = products / bounds
        pull = ease * (shortfall + aims[0] - aims[1])
        turn = np.linalg.solve(system, imbalance + signed @ pull)
        shift = (pull - ease * (turn @ signed)) * [[1], [-1]]
        move = np.array([shift, aims - margins - ratios * shift])
        return turn, move, 1 / max(1.0, -(move / point).min() / 0.99)

    _, move, part = newton(np.zeros_like(bounds))
    gap, hoped = (bounds * margins).mean(), (point + part * move).prod(axis=0).mean()
    turn, move, part = newton(hoped**3 / gap**2 - move[0] * move[1])
    plane += part * turn
    point += part * move


def _bias(residuals: Array, signs: Array, weights: Array) -> float:
    """The bias with the least hinge loss. Where a range of them ties, libsvm takes its middle."""
    positive = weights[signs > 0].sum() / weights.sum()
    sides = [positive - 1e-9, positive + 1e-9]
    return float(np.quantile(residuals, sides, weights=weights, method="inverted_cdf").mean())
