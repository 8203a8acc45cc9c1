"""A matrix of utterance vectors: its blocks, its size in memory, and standardising it."""

import numpy as np

from paraling.arrays import Array
from paraling.learn.frames import Scaler, survey

MOST_VALUES = 20_000
"""The width that memory requests allow for, which is that of several large features joined."""


def gigabytes(clips: int) -> float:
    """The memory of a job that holds a float32 vector for each clip."""
    return 1 + 4 * clips * MOST_VALUES / 2**30


def blocks(matrix: Array) -> list[Array]:
    """Views of a few hundred rows each, which bound the memory of work on all of them."""
    return np.array_split(matrix, -(-len(matrix) // 512))


def standardise(matrix: Array) -> Scaler:
    """Standardise float32 (clips, values) in place, and return the scaler."""
    scaler, _ = survey(blocks(matrix))
    for block in blocks(matrix):
        block[:] = scaler(block)
    return scaler
