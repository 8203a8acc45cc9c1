"""Pauses and syllables, from the contour of intensity.

The method is from de Jong and Wempe, "Praat script to detect syllable nuclei and measure speech
rate automatically", Behavior Research Methods 41, 2009.
"""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.framing import centred_blocks, centres
from paraling.dsp.stretches import stretches

# Praat's window and step for intensity, which smooth out the pulses of a voice down to 50 Hz.
_WINDOW = np.kaiser(2048, 20.24).astype(np.float32)
_HOP = 256
_SHORTEST_SOUND = 0.1  # seconds
_DIP = 2  # dB


def intensity(signal: Array) -> tuple[Array, Array]:
    """The time of each frame in seconds, and its level in dB from the clip's 99th percentile."""
    times = centres(len(signal), len(_WINDOW), _HOP)
    if not len(times):
        return times, times
    blocks = centred_blocks(signal, len(_WINDOW), _HOP)
    power = np.concatenate([(b - b.mean(axis=1, keepdims=True)) ** 2 @ _WINDOW for b in blocks])
    level = 10 * np.log10(np.maximum(power, np.finfo(np.float32).tiny))
    return times, level - np.quantile(level, 0.99, method="hazen")


def phrases(times: Array, loud: Array, duration: float, shortest_pause: float) -> Array:
    """The start and end in seconds, (phrases, 2), of each stretch of sound between pauses.

    ``loud`` says which frames lie above the threshold of silence. Sounds under 0.1 s count as
    silence, and then silences under ``shortest_pause`` seconds count as sound.
    """
    borders = np.r_[0, (times[:-1] + times[1:]) / 2, duration]
    sounds = borders[stretches(loud)]
    sounds = sounds[sounds[:, 1] - sounds[:, 0] >= _SHORTEST_SOUND]
    if not len(sounds):
        return sounds
    parted = sounds[1:, 0] - sounds[:-1, 1] >= shortest_pause
    return np.column_stack([sounds[np.r_[True, parted], 0], sounds[np.r_[parted, True], 1]])


def peaks(level: Array) -> Array:
    """The frames of the peaks that dips of 2 dB part from each other: syllables, where voiced."""
    found, top, bottom, rising = [], 0, 0.0, True
    values = [*level.tolist(), -np.inf]
    for frame, value in enumerate(values):
        if not rising:
            bottom, top = min(bottom, value), frame
            rising = value > bottom + _DIP
        elif value > values[top]:
            top = frame
        elif value < values[top] - _DIP:
            found.append(top)
            bottom, rising = value, False
    return np.array(found, np.intp)
