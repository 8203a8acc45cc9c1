"""Audio as the ComParE set expects it: 16-bit, and long enough for every descriptor."""

import logging

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE

log = logging.getLogger(__name__)

SHORT_WINDOW = RATE * 20 // 1000
LONG_WINDOW = RATE * 60 // 1000
SHORTEST = RATE // 10
FULL_SCALE = 32767


def sixteen_bit(audio: Array) -> Array:
    """The int16 samples of a clip with full scale 1, clipped, and padded to 100 ms if shorter."""
    if len(audio) < SHORTEST:
        log.info("shorter than 100 ms, so padded with silence")
        audio = np.pad(audio, (0, SHORTEST - len(audio)))
    scaled = audio * np.float32(32768)
    return np.clip(scaled, -32768, FULL_SCALE, out=scaled).astype(np.int16)


def whole_frames(samples: Array, window: int) -> int:
    """How many frames of ``window`` samples, 10 ms apart, fit in a clip."""
    return 1 + (len(samples) - window) // HOP
