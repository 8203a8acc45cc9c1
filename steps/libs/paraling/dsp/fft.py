"""The FFT of many real frames at once, each in a lane of the processor's vectors.

A buffer holds ``LANES`` frames, sample by sample. Taking each two samples as one complex point
halves the transform. The passes have Pease's constant geometry: each reads points that lie evenly
apart and writes them side by side, so every inner loop is the same arithmetic on all lanes.

Offsets are uint32 throughout. numba lets a negative index wrap around, and a loop that might do so
is not vectorised. There is no fast math, so every processor gives the same bits.

``benchmarks/spectrum_race.py`` races it against ``scipy.fft``.
"""

from typing import NamedTuple

import numpy as np

from paraling.arrays import Array
from paraling.dsp.jit import njit

LANES = 32
_POINT = 2 * LANES

_compiled = njit(error_model="numpy")


class Tables(NamedTuple):
    """What a transform of one size needs.

    Attributes:
        radices: Those of the passes: 4, but for a last 2.
        twiddles: (passes, butterflies, 3).
        places: Where the passes leave each bin of the complex transform, and then bin 0 again.
        turns: The factors that join the spectra of the even and the odd samples.
    """

    radices: Array
    twiddles: Array
    places: Array
    turns: Array


def tables(size: int, precision: type) -> Tables:
    """The tables for frames of ``size`` samples, a power of two."""
    points, bits = size // 2, size.bit_length() - 2
    radices = [4] * (bits // 2) + [2] * (bits % 2)
    strides = 4 ** np.arange(len(radices))[:, None]
    powers = (np.arange(points // 4) // strides * strides)[..., None] * np.arange(1, 4)
    kind = np.promote_types(precision, np.complex64)
    places = np.arange(points).reshape(radices).T.ravel()
    return Tables(
        np.array(radices),
        np.exp(-2j * np.pi / points * powers).astype(kind),
        _POINT * np.append(places, 0).astype(np.uint32),
        -1j * np.exp(-2j * np.pi / size * np.arange(points // 2 + 1)).astype(kind),
    )


@_compiled
def power_spectra(
    columns: Array, window: Array, centre: bool, preemphasis: float, using: Tables, out: Array
) -> None:
    """Fill ``out`` (1 + bins, frames) with each frame's energy and then its powers.

    Sample n of frame t is ``columns[n % hop, t + n // hop]``. The frames are a multiple of LANES.
    The transform has the precision of the window.
    """
    hop, width = columns.shape
    n = np.arange(len(window))
    starts = (n % hop * width + n // hop).astype(np.uint32)
    samples, size = columns.ravel(), 2 * (len(out) - 2) * LANES
    means = _means(samples, starts, out.shape[1]) if centre else np.zeros(out.shape[1], np.float32)
    _energies(samples, starts, means, out[0])
    frames, spare = np.empty(size, window.dtype), np.empty(size, window.dtype)
    for first in range(0, out.shape[1], LANES):
        _load(samples[first:], starts, means[first : first + LANES], preemphasis, window, frames)
        for number, radix in enumerate(using.radices):
            if radix == 4:
                _four(frames, spare, using.twiddles[number])
            else:
                _two(frames, spare)
            frames, spare = spare, frames
        _join(frames, using.places, using.turns, out.ravel()[first:], out.shape[1])


@_compiled
def _means(samples: Array, starts: Array, count: int) -> Array:
    sums = np.zeros(count, np.float32)
    for start in starts:
        for t in range(count):
            sums[t] += samples[start + t]
    return sums / np.float32(len(starts))


@_compiled
def _energies(samples: Array, starts: Array, means: Array, out: Array) -> None:
    out[:] = 0
    for start in starts:
        for t in range(len(out)):
            out[t] += (samples[start + t] - means[t]) ** 2


@_compiled
def _load(
    samples: Array, starts: Array, means: Array, preemphasis: float, window: Array, frames: Array
) -> None:
    before, factor = starts[0], np.float32(preemphasis)
    for n in range(len(window)):
        start, weight, at = starts[n], window[n], np.uint32(n * LANES)
        for lane in range(len(means)):
            sample, last = samples[start + lane] - means[lane], samples[before + lane] - means[lane]
            frames[at + lane] = weight * (sample - factor * last)
        before = start
    frames[len(window) * LANES :] = 0


@_compiled
def _four(source: Array, target: Array, twiddles: Array) -> None:
    gap = np.uint32(len(source) // 4)
    for p in range(len(twiddles)):
        at, w1, w2, w3 = np.uint32(_POINT * p), twiddles[p, 0], twiddles[p, 1], twiddles[p, 2]
        for lane in range(LANES):
            a, b = _get(source, at + lane), _get(source, at + lane + gap)
            c, d = _get(source, at + lane + 2 * gap), _get(source, at + lane + 3 * gap)
            turned, to = complex(b.imag - d.imag, d.real - b.real), 4 * at + lane
            _put(target, to, (a + c) + (b + d))
            _put(target, to + _POINT, ((a - c) + turned) * w1)
            _put(target, to + 2 * _POINT, ((a + c) - (b + d)) * w2)
            _put(target, to + 3 * _POINT, ((a - c) - turned) * w3)


@_compiled
def _two(source: Array, target: Array) -> None:
    gap = np.uint32(len(source) // 2)
    for p in range(gap // _POINT):
        at = np.uint32(_POINT * p)
        for k in range(_POINT):
            a, b = source[at + k], source[at + k + gap]
            target[2 * at + k], target[2 * at + k + _POINT] = a + b, a - b


@_compiled
def _join(source: Array, places: Array, turns: Array, out: Array, width: int) -> None:
    points, quarter = len(places) - 1, np.float32(0.25)
    for k, turn in enumerate(turns):
        up, down = places[k], places[points - k]
        low, high = np.uint32((1 + k) * width), np.uint32((1 + points - k) * width)
        for lane in range(LANES):
            a, b = _get(source, up + lane), _get(source, down + lane).conjugate()
            even, odd = a + b, (a - b) * turn
            out[low + lane] = quarter * _norm(even + odd)
            out[high + lane] = quarter * _norm(even - odd)


@_compiled
def _get(buffer: Array, at: np.uint32) -> complex:
    return complex(buffer[at], buffer[at + LANES])


@_compiled
def _put(buffer: Array, at: np.uint32, value: complex) -> None:
    buffer[at], buffer[at + LANES] = value.real, value.imag


@_compiled
def _norm(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag
