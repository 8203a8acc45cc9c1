"""Probabilistic sampling of training examples (Lawrence et al., 1998; Tóth and Kocsor, 2005)."""

from collections.abc import Iterator

import numpy as np

from paraling.arrays import Array
from paraling.metrics import balanced_weights


def probabilistic_batches(
    labels: Array, balance: float, size: int, rng: np.random.Generator
) -> Iterator[Array]:
    """Endless batches of indices, with class k drawn with probability λ/K + (1 − λ)·prior(k)."""
    chances = balance * balanced_weights(labels) + (1 - balance) / len(labels)
    while True:
        yield rng.choice(len(labels), size, p=chances)
