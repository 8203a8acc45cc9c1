"""A source-filter synthesiser for the demo corpus: glottal pulses and noise through four formants.

The pulse is the polynomial of Klatt and Klatt's KLGLOTT88, and the filter a cascade of two-pole
resonators.
"""

import math
from typing import NamedTuple

import numpy as np

from paraling.arrays import Array
from paraling.dsp.jit import njit

RATE = 16_000
STEP = 80
"""Samples between updates of the controls."""

_VOWELS = np.array(
    [
        [730, 1150, 2450, 3400],
        [520, 1850, 2500, 3500],
        [300, 2250, 2950, 3600],
        [500, 880, 2450, 3400],
        [330, 850, 2300, 3300],
    ]
)
_AIRWAY = np.array([[420, 1050, 2100, 3300]])
_BANDWIDTHS = np.array([80.0, 100.0, 150.0, 220.0])


class Traits(NamedTuple):
    """How a clip departs from the average voice, each in standard deviations."""

    pitch: float = 0.0
    melody: float = 0.0
    slowness: float = 0.0
    breath: float = 0.0
    roughness: float = 0.0
    dullness: float = 0.0
    formants: float = 0.0
    damping: float = 0.0


def synthesise(traits: Traits, seconds: float, snore: bool, rng: np.random.Generator) -> Array:
    """A run of syllables, or of snores, over faint room noise, as int16 samples."""
    steps = max(4, round(seconds * RATE / STEP))
    time = np.arange(steps) * STEP / RATE
    pace = min((1.1 if snore else 0.24) * math.exp(0.12 * traits.slowness), seconds)
    edges = np.cumsum([0, *pace * rng.uniform(0.7, 1.3, int(seconds / pace / 0.7) + 2)])
    unit = np.searchsorted(edges, time, side="right") - 1
    progress = (time - edges[unit]) / np.diff(edges)[unit]
    middles = (edges[1:] + edges[:-1]) / 2
    count = len(middles)

    stress = rng.uniform(0.5, 1, count)[unit]
    voicing = stress * np.sqrt(np.sin(np.pi * np.clip((progress - 0.22) / 0.72, 0, 1)).clip(0))
    consonant = np.sin(np.pi * np.minimum(progress / 0.22, 1)) * (rng.random(count) < 0.5)[unit]
    octaves = 0.14 * math.exp(0.3 * traits.melody) * rng.standard_normal(count)
    pitch = (85 if snore else 165) * 2 ** (0.17 * traits.pitch + np.interp(time, middles, octaves))
    shapes = _AIRWAY if snore else _VOWELS
    targets = shapes[rng.integers(len(shapes), size=count)] * rng.normal(1, 0.03, (count, 4))
    targets *= math.exp((0.1 if snore else 0.04) * np.clip(traits.formants, -6, 6))
    formants = np.column_stack([np.interp(time, middles, target) for target in targets.T])
    radii = np.exp(-np.pi / RATE * _BANDWIDTHS * math.exp(0.25 * traits.damping))

    samples = _render(
        pitch.clip(40, 600),
        voicing,
        voicing * (0.3 if snore else 0.1) * math.exp(0.45 * traits.breath),
        consonant * (0.05 if snore else 0.2),
        2 * radii * np.cos(2 * np.pi / RATE * formants),
        radii**2,
        min((0.06 if snore else 0.015) * math.exp(0.4 * traits.roughness), 0.2),
        1 / (1 + math.exp(0.3 - 0.5 * traits.dullness)),
        rng.random((2, steps * STEP), dtype=np.float32) * 2 - 1,
    )
    samples *= 32767 * rng.uniform(0.25, 0.7) / np.abs(samples).max()
    return samples.astype(np.int16)


@njit
def _render(
    pitch: Array,
    voicing: Array,
    breath: Array,
    hiss: Array,
    first: Array,
    second: Array,
    jitter: float,
    tilt: float,
    noise: Array,
) -> Array:
    """Controls are (steps,). ``first`` (steps, 4) and ``second`` (4,) are the resonators' taps."""
    out = np.empty(noise.shape[1], np.float32)
    past = np.zeros((4, 2))
    phase, stretch, strength, source = 0.0, 1.0, 1.0, 0.0
    for n in range(len(out)):
        step = n // STEP
        phase += pitch[step] * stretch / RATE
        if phase >= 1:
            phase -= 1
            stretch, strength = 1 + jitter * noise[0, n], 1 + 4 * jitter * noise[1, n]
        opened = phase / 0.6
        pulse = opened * (2 - 3 * opened) if opened < 1 else 0.0
        source = tilt * source + (1 - tilt) * pulse * strength * voicing[step]
        value = source + breath[step] * noise[0, n]
        for k in range(4):
            a, b = first[step, k], second[k]
            value = (1 - a + b) * value + a * past[k, 0] - b * past[k, 1]
            past[k, 1] = past[k, 0]
            past[k, 0] = value
        out[n] = value + hiss[step] * (noise[1, n] - noise[1, n - 1]) + 0.01 * noise[1, n]
    return out
