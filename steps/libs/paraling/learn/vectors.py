"""Standardising a matrix of utterance vectors."""

import numpy as np

from paraling.arrays import Array
from paraling.learn.frames import Scaler, survey


def standardise(matrix: Array) -> Scaler:
    """Standardise float32 (clips, values) in place, in blocks, and return the scaler."""
    blocks = np.array_split(matrix, -(-len(matrix) // 512))
    scaler, _ = survey(blocks)
    for block in blocks:
        block[:] = scaler(block)
    return scaler
