"""A few measures of a clip that tell a voice or a body from silence, noise and machines.

They ignore the gain, but for ``level``, and look only at the loud part of the clip, so silence or
faint noise around a sound leaves them as they were. Their cost is bounded for a clip of any length.
"""

from typing import NamedTuple

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE, excerpt
from paraling.dsp.stretches import stretches

FLOOR_DB = -150.0
SOUND_DB = 25.0
"""A frame is sound, and not a pause, if it lies within this of the clip's loudest."""

_SIZE, _LAG = 1024, 640
_MOST_FRAMES = 64
_CLIFF_DB = 35
_STEADY_RADIANS = 0.1
_BIN_HZ = RATE / _SIZE
_BAND_EDGES = [round(hertz / _BIN_HZ) for hertz in (60, 500, 1e3, 1500, 2100, 2800, 3600, 5e3, 7e3)]
_WINDOW = np.hanning(_SIZE).astype(np.float32)
_TINY = 1e-30


class Traits(NamedTuple):
    """What is measured of one clip.

    Attributes:
        seconds: The length of the clip.
        lead: The seconds before its first sound.
        tail: The seconds after its last sound.
        pause: Its longest pause between sounds, in seconds.
        level: The level of its loudest 10 ms, in dB below full scale.
        bandwidth: Where its spectrum falls off a cliff, in Hz, or else half the sample rate.
        change: How far the level of a typical band moves over time, in dB. Steady noise gives 1.
        reshaping: The same once the change that all bands share is taken away.
        steadiness: The share of the energy that lies in partials of fixed frequency.
        purity: How far the strongest partial of a frame stands above all the rest, in dB.
    """

    seconds: float
    lead: float
    tail: float
    pause: float
    level: float
    bandwidth: float
    change: float
    reshaping: float
    steadiness: float
    purity: float

    @property
    def span(self) -> float:
        """The seconds from its first sound to its last."""
        return self.seconds - self.lead - self.tail


def measure(audio: Array) -> Traits:
    """The traits of samples at 16 kHz."""
    energies = _energies(audio)
    sounding = energies >= energies.max() * 10 ** (-SOUND_DB / 10)
    starts, ends = stretches(sounding).T * (HOP / RATE)
    seconds = len(audio) / RATE

    # Frames are drawn in proportion to their amplitude, so a plain mean favours the loud ones.
    mass = np.cumsum(np.sqrt(energies + _TINY) * sounding)
    drawn = np.searchsorted(mass, (np.arange(_MOST_FRAMES) + 0.5) / _MOST_FRAMES * mass[-1])
    frames, counts = np.unique(drawn, return_counts=True)
    weights = counts / _MOST_FRAMES
    before, spectra, after = (_spectra(audio, frames * HOP + lag) for lag in (-_LAG, 0, _LAG))
    powers = np.square(np.abs(spectra), dtype=np.float64) + _TINY
    levels = _band_levels(powers)
    moves = levels - weights @ levels
    own_moves = moves - np.median(moves, axis=1, keepdims=True)
    return Traits(
        seconds=seconds,
        lead=starts[0],
        tail=max(seconds - ends[-1], 0.0),
        pause=np.max(starts[1:] - ends[:-1], initial=0.0),
        level=max(float(_decibels(energies.max() + _TINY)), FLOOR_DB),
        bandwidth=_bandwidth(np.repeat(powers, counts, axis=0)),
        change=np.median(np.sqrt(weights @ moves**2)),
        reshaping=float(np.sqrt(weights @ own_moves**2).mean()),
        steadiness=float(weights @ _steadiness(before, spectra, after, powers)),
        purity=float(weights @ _purity(powers)),
    )


def _decibels(power: Array) -> Array:
    return 10 * np.log10(power)


def _energies(audio: Array) -> Array:
    """The variance of each 10 ms, so that a constant offset counts as silence."""
    whole = audio[: len(audio) // HOP * HOP].reshape(-1, HOP) if len(audio) >= HOP else audio[None]
    blocks = np.array_split(whole, 1 + len(whole) // 10_000)
    return np.concatenate([block.var(axis=1, dtype=np.float64) for block in blocks])


def _spectra(audio: Array, starts: Array) -> Array:
    """The DFT (frames, bins) of 64 ms around each 10 ms."""
    frames = np.array([excerpt(audio, start + (HOP - _SIZE) // 2, _SIZE) for start in starts])
    return np.fft.rfft((frames - frames.mean(axis=1, keepdims=True)) * _WINDOW)


def _bandwidth(powers: Array) -> float:
    """The middle of the first half octave over which the level of all that lies above collapses."""
    above = np.cumsum(powers[:, ::-1], axis=1)[:, ::-1] / np.arange(powers.shape[1], 0, -1)
    # A mean over frames would let the click of one abrupt cut fill the empty band.
    levels = _decibels(np.sort(above.T)[:, 3 * len(above) // 4])
    ends = np.arange(round(2000 / _BIN_HZ), round(7000 / _BIN_HZ))
    starts = np.round(0.7 * ends).astype(int)
    fallen = levels[starts] - levels[ends] > _CLIFF_DB
    if not fallen.any():
        return RATE / 2
    start = starts[fallen.argmax()]
    return float(start + np.argmax(levels[start:] < levels[start] - _CLIFF_DB / 2)) * _BIN_HZ


def _band_levels(powers: Array) -> Array:
    """In dB, (frames, bands). The floor keeps rounding error in an empty band from counting."""
    bands = np.add.reduceat(powers, _BAND_EDGES, axis=1)[:, :-1]
    return _decibels(bands + 1e-6 * bands.max())


def _steadiness(before: Array, spectra: Array, after: Array, powers: Array) -> Array:
    """A partial of fixed frequency advances in phase by the same angle in each 40 ms.

    Where the clip is silent before or after, the turn is 0, and so the partial is not steady.
    """
    turn = before * after * np.conj(spectra) ** 2
    steady = np.abs(turn.imag) < np.tan(_STEADY_RADIANS) * turn.real
    return (powers * steady).sum(axis=1) / powers.sum(axis=1)


def _purity(powers: Array) -> Array:
    near = np.abs(np.arange(powers.shape[1]) - powers.argmax(axis=1)[:, None]) <= 4
    return _decibels((powers * near).sum(axis=1) / (powers * ~near).sum(axis=1))
