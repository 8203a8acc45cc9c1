"""Passes over frames that stay on disk: their mean and deviation, and a random sample."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from paraling.arrays import Array, State

LIMIT = 100.0
"""Standardised values are clipped to this, so that one wild value cannot overflow a model."""


@dataclass(frozen=True)
class Scaler:
    """Standardisation. Both arrays are float32 (values,); ``gain`` is 0 for a constant value."""

    centre: Array
    gain: Array

    @classmethod
    def load(cls, state: State) -> Self:
        """The scaler within a node's state."""
        return cls(state["centre"], state["gain"])

    def state(self) -> State:
        """The entries that ``load`` reads."""
        return {"centre": self.centre, "gain": self.gain}

    def __call__(self, frames: Array) -> Array:
        """Standardised ``frames`` (frames, values), as a new float32 array."""
        scaled = np.subtract(frames, self.centre, dtype=np.float32)
        scaled *= self.gain
        return scaled.clip(-LIMIT, LIMIT, out=scaled)


def survey(clips: Iterable[Array]) -> tuple[Scaler, Array]:
    """The scaler for all frames of ``clips``, and each clip's number of frames, in one pass."""
    lengths, origin, sums = [], None, np.zeros((2, 1))
    for clip in clips:
        if origin is None:  # Sums about a real frame do not cancel, however large the mean.
            origin = clip[0].astype(np.float64)
        shifted = clip - origin
        sums = sums + np.array([shifted.sum(axis=0), np.einsum("td,td->d", shifted, shifted)])
        lengths.append(len(clip))
    shift, square = sums / sum(lengths)
    mean, deviation = origin + shift, np.sqrt(np.maximum(square - shift**2, 0.0))
    varies = deviation > 1e-6 * np.abs(mean) + 1e-20  # Anything less is float32's rounding.
    gain = np.divide(1.0, deviation, out=np.zeros_like(deviation), where=varies)
    return Scaler(mean.astype(np.float32), gain.astype(np.float32)), np.array(lengths)


def sample(
    clips: Sequence[Array], lengths: Array, scaler: Scaler, most: int, rng: np.random.Generator
) -> Array:
    """Up to ``most`` standardised frames, drawn evenly without replacement, in random order."""
    starts = np.concatenate([[0], np.cumsum(lengths)])
    drawn = rng.choice(starts[-1], min(most, starts[-1]), replace=False)
    slots = np.argsort(drawn)
    bounds = np.searchsorted(drawn[slots], starts)
    frames = np.empty((len(drawn), len(scaler.gain)), dtype=np.float32)
    for clip in np.flatnonzero(np.diff(bounds)).tolist():
        own = slots[bounds[clip] : bounds[clip + 1]]
        frames[own] = scaler(clips[clip][drawn[own] - starts[clip]])
    return frames
