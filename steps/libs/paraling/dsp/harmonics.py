"""The relative phase shifts of a voice's harmonics, as in equation 1 of the Aholab paper."""

import math

import numpy as np

from paraling.arrays import Array
from paraling.dsp.jit import njit

_PERIODS = 3


@njit(fastmath={"contract"})
def phase_steps(signal: Array, centres: Array, f0: Array, bins: int) -> tuple[Array, Array]:
    """The steps ψ(k+1) − ψ(k) of the unwrapped relative phases ψ(k) = φ(k) − k·φ(1), in radians.

    φ(k) is the cosine phase of harmonic k under a Hamming window of three periods.

    Args:
        signal: Float32 samples without offset, taken as 0 past the ends.
        centres: The sample at the middle of each frame.
        f0: The fundamental of each frame in cycles a sample, at most a fifth.
        bins: Frequencies, evenly spaced from 0 to Nyquist, to interpolate the steps to. A step
            lies midway between its two harmonics, and the outer ones hold beyond.

    Returns:
        The interpolated steps (frames, bins), and the mean of each frame's own (frames,).
    """
    curves, slopes = np.empty((len(f0), bins), np.float32), np.empty(len(f0), np.float32)
    for t in range(len(f0)):
        # A harmonic closer than half of F0 to Nyquist would overlap its own alias.
        count = int(0.5 / f0[t] - 0.5)
        spectrum = _harmonics(signal, centres[t], f0[t], count)
        steps = np.empty(count - 1)
        for k in range(count - 1):
            turn = spectrum[k + 1] * (spectrum[k] * spectrum[0]).conjugate()
            steps[k] = math.atan2(turn.imag, turn.real) if turn != 0 else 0.0
        slopes[t] = steps.sum() / len(steps)
        spacing = 0.5 / ((bins - 1) * f0[t])
        for b in range(bins):
            place = min(max(b * spacing - 1.5, 0.0), count - 2.0)
            left = int(place)
            right = min(left + 1, count - 2)
            curves[t, b] = steps[left] + (place - left) * (steps[right] - steps[left])
    return curves, slopes


@njit(fastmath={"contract"})
def _harmonics(signal: Array, centre: int, f0: float, count: int) -> Array:
    """The Fourier transform of a frame at exactly each harmonic, by Goertzel's recursion.

    Time is counted from just after the frame. Relative phases do not depend on its origin.
    """
    half = int(_PERIODS / (2 * f0))
    # Leading zeros change nothing, and let the recursion take four samples a pass.
    frame = np.zeros((2 * half + 4) // 4 * 4)
    first, angle = centre + half + 1 - len(frame), 2 * math.pi * f0 / _PERIODS
    start = max(centre - half, 0)
    phasor = complex(math.cos(angle * (start - centre)), math.sin(angle * (start - centre)))
    turn = complex(math.cos(angle), math.sin(angle))
    for n in range(start, min(centre + half + 1, len(signal))):
        frame[n - first] = signal[n] * (0.54 + 0.46 * phasor.real)
        phasor *= turn

    # Whole vectors of harmonics are quicker than a remainder.
    lanes = (count + 15) // 16 * 16
    spectrum, twice_cosine = np.empty(lanes, np.complex128), np.empty(lanes)
    phasor = turn = complex(math.cos(2 * math.pi * f0), math.sin(2 * math.pi * f0))
    for k in range(lanes):
        spectrum[k], twice_cosine[k] = phasor, 2 * phasor.real
        phasor *= turn
    last, before = np.zeros(lanes), np.zeros(lanes)
    for n in range(0, len(frame), 4):
        a, b, c, d = frame[n], frame[n + 1], frame[n + 2], frame[n + 3]
        for k in range(lanes):
            odd = a - before[k] + twice_cosine[k] * last[k]
            even = b - last[k] + twice_cosine[k] * odd
            odd = c - odd + twice_cosine[k] * even
            before[k], last[k] = odd, d - even + twice_cosine[k] * odd
    for k in range(count):
        spectrum[k] = spectrum[k] * last[k] - before[k]
    return spectrum
