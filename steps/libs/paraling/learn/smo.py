"""C-SVC on a Gram matrix, along a rising sequence of C.

The solver is sequential minimal optimisation with the second-order working set of Fan, Chen and
Lin (2005). Each C starts from the solution of the last, which is already optimal once no
multiplier is at its bound. With many more features than clips, that makes most of a grid free.
"""

import math
from collections.abc import Iterator

import numba
import numpy as np

from paraling.arrays import Array

TOLERANCE = 1e-3


def solve(
    gram: Array, signs: Array, weights: Array, costs: Array, steps: int
) -> Iterator[tuple[Array, float]]:
    """For each C, the dual coefficients (clips,) and bias of the decision ``gram @ coef + bias``.

    Args:
        gram: Inner products (clips, clips), float32.
        signs: +1 or -1 for each clip.
        weights: Each clip's factor on C.
        costs: The values of C, rising.
        steps: It ends at the first C that needs more.
    """
    coef, residual = np.zeros(len(signs)), signs.astype(np.float64)
    diagonal = np.diagonal(gram).copy()
    for k, cost in enumerate(costs):
        fitted = signs - residual
        if (curvature := coef @ fitted) > 0:  # The best multiple of the last solution.
            factor = np.clip(coef @ signs / curvature, 1.0, cost / costs[k - 1])
            coef, residual = factor * coef, signs - factor * fitted
        bounds = cost * weights * signs
        low, high = np.minimum(bounds, 0.0), np.maximum(bounds, 0.0)
        if math.isnan(bias := _optimise(gram, diagonal, low, high, coef, residual, steps)):
            return
        yield coef.copy(), bias


@numba.njit(cache=True)
def _optimise(
    gram: Array, diagonal: Array, low: Array, high: Array, coef: Array, residual: Array, steps: int
) -> float:
    """Move ``coef`` to the optimum, keeping ``residual = signs - gram @ coef``.

    It gives the bias, or NaN if the steps run out.
    """
    clips = len(coef)
    for _ in range(steps):
        i, top, bottom = 0, -np.inf, np.inf
        for t in range(clips):
            may_rise = residual[t] if coef[t] < high[t] else -np.inf
            bottom = min(bottom, residual[t] if coef[t] > low[t] else np.inf)
            if may_rise > top:
                i, top = t, may_rise
        if top - bottom < TOLERANCE:
            return (top + bottom) / 2
        j, best, step = 0, -1.0, 0.0
        for t in range(clips):
            gap = max(top - residual[t], 0.0) if coef[t] > low[t] else 0.0
            curvature = max(diagonal[i] + diagonal[t] - 2.0 * gram[i, t], 1e-12)
            if gap * gap > best * curvature:
                j, best, step = t, gap * gap / curvature, gap / curvature
        room_i, room_j = high[i] - coef[i], coef[j] - low[j]
        step = min(step, room_i, room_j)
        coef[i] = high[i] if step == room_i else coef[i] + step
        coef[j] = low[j] if step == room_j else coef[j] - step
        for t in range(clips):
            residual[t] -= step * (np.float64(gram[i, t]) - gram[j, t])
    return np.nan
