"""The operating point of a two-class system: a threshold on the positive class's posterior."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from paraling.arrays import Array

NEGATIVES = ("negative", "neg", "no", "false", "healthy", "control", "normal")


def positive_class(classes: Sequence[str], labels: Iterable[str | None]) -> str:
    """Where the user names none: the rarer, unless it is called 'healthy' or the like."""
    counts = Counter(labels)
    return min(classes, key=lambda name: (name.lower() in NEGATIVES, counts[name]))


def operating_point(
    posteriors: Array,
    labels: Array,
    positive: int,
    sensitivity: float | None = None,
    specificity: float | None = None,
) -> float:
    """The threshold at which new speakers can expect the given sensitivity, or else specificity.

    A new clip falls below the k-th lowest of n held-out clips of its class with probability
    k / (n + 1), so k is the largest that keeps the promise. Too few clips give the lowest.

    Args:
        posteriors: Of held-out clips, (clips, 2).
        labels: Their class numbers. The class whose recall is asked for must be among them.
        positive: The number of the positive class.
    """
    scores = posteriors[:, positive].astype(np.float64)
    if sensitivity is not None:
        return _lower_bound(scores[labels == positive], sensitivity)
    if specificity is not None:
        return math.nextafter(-_lower_bound(-scores[labels != positive], specificity), math.inf)
    raise ValueError("an operating point needs a sensitivity or a specificity")


def decide(posteriors: Array, positive: int, threshold: float | Array) -> Array:
    """The class numbers, for posteriors (..., 2): positive wherever it reaches the threshold."""
    reached = posteriors[..., positive].astype(np.float64) >= threshold
    return np.where(reached, positive, 1 - positive)


def _lower_bound(scores: Array, share: float) -> float:
    """The highest of ``scores`` that ``share`` of new ones can be expected to reach."""
    rank = math.floor((len(scores) + 1) * (1 - share) + 1e-9)
    return float(np.sort(scores)[np.clip(rank, 1, len(scores)) - 1])
