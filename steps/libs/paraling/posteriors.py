"""From scores on a log scale to class posteriors, and the scale and threshold that suit them."""

import numpy as np

from paraling.arrays import Array
from paraling.metrics import balanced_weights

FLOOR = 1e-30
"""Posteriors are kept above this, so that their logarithms are finite in float32."""


def log_softmax(scores: Array) -> Array:
    """Log posteriors along the last axis."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def posteriors(scores: Array, scale: float | Array = 1.0, offset: float | Array = 0.0) -> Array:
    """Posteriors (clips, classes) from scores on a log scale."""
    return np.maximum(np.exp(log_softmax(scale * (scores.astype(np.float64) + offset))), FLOOR)


def log_loss(scores: Array, labels: Array) -> float:
    """Class-balanced cross-entropy, in nats."""
    return -float(balanced_weights(labels) @ log_softmax(scores)[np.arange(len(labels)), labels])


def spread(scores: Array) -> float:
    """The typical distance of a class's score from its clip's mean, or 1 if there is none."""
    return float(np.std(scores - scores.mean(axis=-1, keepdims=True))) or 1.0


def best_scale(scores: Array, labels: Array) -> float:
    """The positive factor that gives ``scores`` the least class-balanced cross-entropy.

    This is Platt's method with no offset, so it changes no decision, and balanced scores give
    balanced posteriors. Its softened targets keep the factor finite on separable clips.
    """
    clips, classes = scores.shape
    doubt = 1.0 / (np.bincount(labels)[labels] + 2.0)
    targets = np.tile(doubt[:, None] / (classes - 1), classes)
    targets[np.arange(clips), labels] = 1.0 - doubt
    weights = balanced_weights(labels)
    low, high = np.log(np.array([1e-2, 1e2]) / spread(scores))
    for _ in range(16):  # The loss is convex, so bisect on the sign of its slope.
        middle = (low + high) / 2
        slope = weights @ ((posteriors(scores, np.exp(middle)) - targets) * scores).sum(axis=1)
        low, high = (low, middle) if slope > 0 else (middle, high)
    return float(np.exp((low + high) / 2))


def best_threshold(scores: Array, labels: Array) -> float:
    """The threshold on ``scores[:, 1] - scores[:, 0]`` with the best UAR, midway between clips."""
    margins = scores[:, 1] - scores[:, 0]
    values, rank = np.unique(margins, return_inverse=True)
    if len(values) < 2:
        return 0.0
    gains = np.bincount(rank, balanced_weights(labels) * (1 - 2 * labels)).cumsum()[:-1]
    best = np.flatnonzero(gains >= gains.max() - 1e-12)
    cut = best[len(best) // 2]
    return float(values[cut] + values[cut + 1]) / 2
