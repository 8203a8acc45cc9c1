"""Many linear C-SVCs on one set of vectors, each by the solver that reaches its optimum sooner.

Sequential minimal optimisation is quick while C is small or the classes separate. It is given the
time that the interior-point method would take, which then does the values of C that are left.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paraling.arrays import Array
from paraling.learn import interior_point

_OVERHEAD = 10_000
"""Further steps, for the time that the interior-point method spends in Python at any size."""


class Draw(NamedTuple):
    """Some clips, each one's factor on C, and its sign in each machine: (machines, clips)."""

    clips: Array
    weights: Array
    signs: Array


def solve(vectors: Array, draws: Sequence[Draw], costs: Array) -> tuple[Array, Array]:
    """Normals (costs, draws, machines, values) and biases (costs, draws, machines).

    Args:
        draws: All of one size.
        costs: The values of C, rising.
    """
    (machines, clips), values = draws[0].signs.shape, vectors.shape[1]
    biases = np.full((len(costs), len(draws), machines), np.nan)
    # The arithmetic of the interior-point method for one C, in steps of the other solver.
    steps = min(clips, values) * values // 8
    if steps > clips:
        normals = _from_gram(vectors, draws, costs, steps + _OVERHEAD, biases)
    else:
        normals = np.empty((*biases.shape, values), np.float32)
    for number, machine in np.argwhere(np.isnan(biases[-1])):
        draw, left = draws[number], np.isnan(biases[:, number, machine])
        normals[left, number, machine], biases[left, number, machine] = interior_point.solve(
            vectors[draw.clips], draw.signs[machine], draw.weights, costs[left]
        )
    return normals, biases


def _from_gram(
    vectors: Array, draws: Sequence[Draw], costs: Array, steps: int, biases: Array
) -> Array:
    """The normals that take at most ``steps`` steps each. It fills in their ``biases``."""
    from paraling.learn import smo

    gram = vectors @ vectors.T
    coefs = np.zeros((*biases.shape, len(vectors)), np.float32)
    for number, (clips, weights, sides) in enumerate(draws):
        part = gram if len(clips) == len(gram) else gram.take(clips, 0).take(clips, 1)
        for machine, signs in enumerate(sides):
            for k, solution in enumerate(smo.solve(part, signs, weights, costs, steps)):
                coefs[k, number, machine, clips], biases[k, number, machine] = solution
    return np.tensordot(coefs, vectors, axes=1)
