"""Unweighted average recall, the challenge's figure of merit."""

import numpy as np

from paraling.arrays import Array


def balanced_weights(labels: Array) -> Array:
    """A weight per clip, summing to 1, under which every class present counts equally."""
    counts = np.bincount(labels)
    return 1.0 / (counts[labels] * np.count_nonzero(counts))


def uar(labels: Array, decisions: Array) -> float:
    """The mean recall, from 0 to 1, over the classes present in ``labels``."""
    return float(balanced_weights(labels) @ (labels == decisions))
