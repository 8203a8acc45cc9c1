"""Several channels as one, without losing the sound or its level.

Channels are averaged, with two exceptions. One of opposite polarity is inverted first, since it
would cancel the sound. A dead one is not counted, since it would halve the level.
"""

from collections.abc import Callable, Iterator

import numpy as np

from paraling.arrays import Array

DEAD = 1e-3
"""A channel is dead below this share of the strongest one's power, which is -30 dB."""

OPPOSITE = -0.5
"""A channel is inverted below this correlation, at which a plain average loses 6 dB."""

_BLOCKS_HELD = 3


def mono(blocks: Callable[[], Iterator[Array]]) -> Iterator[Array]:
    """Blocks of (samples, channels) as blocks of (samples,), all mixed with the same weights.

    The weights depend on the whole clip, so one that is too long to hold is read twice.
    """
    held: list[Array] = []
    covariance = np.zeros(())
    for count, block in enumerate(blocks(), start=1):
        covariance = covariance + _covariance(block)
        held = [*held, block] if count <= _BLOCKS_HELD else []
    signs, live = _weights(covariance)
    for block in held or blocks():
        # Summing columns is several times faster than a mean over a short last axis.
        mixed = block[:, 0] * signs[0]
        for sign, channel in zip(signs[1:], block.T[1:], strict=True):
            mixed += sign * channel
        mixed *= np.float32(1 / live)
        yield mixed


def _covariance(block: Array) -> Array:
    """The channels' covariance (channels, channels), times the samples. An offset is no sound."""
    channels = block.T.copy()
    channels -= channels.mean(axis=1, keepdims=True)
    return np.einsum("is,js->ij", channels, channels)


def _weights(covariance: Array) -> tuple[Array, int]:
    """The sign of each channel, against the first live one, and the number that are live."""
    power = covariance.diagonal()
    live = power >= DEAD * power.max()
    first = live.argmax()
    opposite = covariance[first] < OPPOSITE * np.sqrt(power[first] * power)
    return np.where(opposite, -1, 1).astype(np.float32), int(live.sum())
