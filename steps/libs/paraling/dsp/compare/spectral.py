"""The energy, spectral and cepstral descriptors, from Hamming windows of 20 ms."""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.compare.samples import FULL_SCALE, SHORT_WINDOW, whole_frames
from paraling.dsp.grid import RATE
from paraling.dsp.jit import njit
from paraling.dsp.mel import dct_matrix, mel_bank, to_mel
from paraling.dsp.spectrum import PowerSpectrum

_BINS = 256
_BANDS = 26
_HERTZ = np.arange(1, _BINS + 1) * (RATE / 2 / _BINS)
_ROLL_OFFS = (0.25, 0.5, 0.75, 0.9)
_BAND_FLOOR = 9.3e-10  # The power of one 16-bit step.
_ENTROPY_FLOOR = 1e-7
_COMPRESSION = 0.33


def _equal_loudness() -> Array:
    """Hermansky's curve for audio above 5 kHz, at the centre of each band."""
    centres = np.linspace(to_mel(20), to_mel(RATE / 2), _BANDS + 2)[1:-1]
    w = 2 * np.pi * 700 * np.expm1(centres / 1127)
    poles = (w**2 + 6.3e6) ** 2 * (w**2 + 0.38e9) * (w**7 + 1.7e31)
    return 1e32 * (w**2 + 56.8e6) * w**4 / poles


def _linear_measures() -> Array:
    """Rows that give the two band energies, the slope, and the sums for centroid and sharpness."""
    low = np.clip((650 - _HERTZ) / _HERTZ[0], 0, 1) * (_HERTZ >= 250) / _BINS
    high = ((_HERTZ >= 1000) & (_HERTZ <= 4000)) / _BINS
    centred = _HERTZ - _HERTZ.mean()
    slope = (_BINS - 1) * centred / (centred @ centred)
    # Zwicker's sharpness, on Traunmüller's Bark scale.
    bark = 26.81 * _HERTZ / (1960 + _HERTZ) - 0.53
    bark += 0.15 * np.maximum(2 - bark, 0) + 0.22 * np.maximum(bark - 20.1, 0)
    sharpness = 0.11 * bark * (1 + np.maximum(bark / 4 - 4, 0) ** np.log2(3))
    return np.array([low, high, slope, np.ones(_BINS), _HERTZ, sharpness], np.float32)


_SPECTRUM = PowerSpectrum(np.hamming(SHORT_WINDOW) / FULL_SCALE, 2 * _BINS)
_LINEAR = _linear_measures()
_MEL = mel_bank(_BANDS, _BINS + 1)[:, 1:].astype(np.float32)
_MEL[:, 0] = 0  # openSMILE's lowest band starts at the second bin.
_LOG_LOUDNESS = np.log(_equal_loudness())[:, None]
_LIFTERED_DCT = (dct_matrix(15, _BANDS).T * (1 + 11 * np.sin(np.pi / 22 * np.arange(15)))).T[1:]


def spectral_descriptors(samples: Array) -> Array:
    """Float32 (58, frames) from int16 samples: ``ENERGY`` without its last, then ``SPECTRAL``."""
    blocks = []
    before = None
    for spectrum, energy in _SPECTRUM.blocks(samples, whole_frames(samples, SHORT_WINDOW)):
        levels, power = np.sqrt(energy / SHORT_WINDOW) / FULL_SCALE, spectrum[1:]
        magnitude = np.sqrt(power)
        change = np.diff(magnitude, prepend=magnitude[:, :1] if before is None else before)
        before = magnitude[:, -1:]
        flux = np.sqrt(np.einsum("kt,kt->t", change, change) / _BINS)
        blocks.append(np.vstack([_MEL @ power, levels, *_shape(power, flux)], dtype=np.float32))
    bands, rms, shape = np.split(np.hstack(blocks), [_BANDS, _BANDS + 1])

    log_bands = np.log(np.maximum(bands, _BAND_FLOOR), dtype=np.float64)
    loudness = np.exp(_COMPRESSION * (log_bands + _LOG_LOUDNESS)).mean(axis=0)
    rasta = np.exp(_COMPRESSION * (_rasta(log_bands) + _LOG_LOUDNESS))
    # The cepstra ignore the level, and removing it makes those of silence exactly zero.
    cepstra = _LIFTERED_DCT @ (log_bands - log_bands[0])
    return np.vstack([loudness, rasta.mean(axis=0), rms, rasta, shape, cepstra], dtype=np.float32)


def _shape(power: Array, flux: Array) -> list[Array]:
    """The 15 descriptors of the spectrum's shape, in their order, from powers (bins, frames)."""
    low, high, slope, total, moment, sharpness = _LINEAR @ power
    divisor = np.where(total > 0, total, 1)
    centroid = moment / divisor
    variance, third, fourth = _central_sums(power, centroid) / divisor
    spread = np.where(variance > 0, variance, 1)
    # Flooring the bins and their sum apart lets near-silence exceed 8 bits, as in openSMILE.
    shares = np.maximum(power, _ENTROPY_FLOOR) / np.maximum(total, _ENTROPY_FLOOR)
    entropy = -np.einsum("kt,kt->t", shares, np.log2(shares))
    return [
        *(low, high, *_HERTZ[_roll_offs(power, total)], flux, centroid, entropy),
        *(variance, third / spread**1.5, fourth / spread**2),
        *(slope, sharpness / divisor, _harmonicity(power)),
    ]


@njit
def _central_sums(power: Array, centroid: Array) -> Array:
    """Sums of power times the distance from the centroid, in Hz, to the powers 2, 3 and 4."""
    sums = np.zeros((3, len(centroid)))
    for k in range(_BINS):
        for t in range(len(centroid)):
            distance = _HERTZ[k] - centroid[t]
            term = power[k, t] * distance * distance
            sums[0, t] += term
            sums[1, t] += term * distance
            sums[2, t] += term * distance * distance
    return sums


@njit
def _roll_offs(power: Array, total: Array) -> Array:
    """The first bin at which each share of the total power is reached."""
    bins = np.zeros((len(_ROLL_OFFS), len(total)), np.int64)
    below = np.zeros(len(total))
    for k in range(_BINS - 1):
        for t in range(len(total)):
            below[t] += power[k, t]
        for row, share in enumerate(_ROLL_OFFS):
            for t in range(len(total)):
                bins[row, t] += below[t] < share * total[t]
    return bins


@njit
def _harmonicity(power: Array) -> Array:
    """The summed steps between successive extremes of the spectrum, each the extreme of 5 bins."""
    steps = np.zeros(power.shape[1], np.float32)
    last = np.full(power.shape[1], -1, np.float32)
    for k in range(2, _BINS - 2):
        a, b, here, c, d = power[k - 2], power[k - 1], power[k], power[k + 1], power[k + 2]
        for t in range(len(steps)):
            value, previous = here[t], last[t]
            extreme = (value > max(a[t], b[t], c[t], d[t])) | (value < min(a[t], b[t], c[t], d[t]))
            latest = value if extreme else previous
            steps[t] += abs(latest - previous) * np.float32(previous >= 0)
            last[t] = latest
    for t in range(len(steps)):
        steps[t] /= 2 * _BINS
    return steps


@njit
def _rasta(log_bands: Array) -> Array:
    """Hermansky and Morgan's band-pass, 1 to 29 Hz, along time. The first five frames are zero."""
    inner = -2 * np.cos(2 * np.pi * 0.29)
    gain = 1 / np.sqrt(20 * (1 + inner * inner))
    pole = 1 - np.sin(2 * np.pi * 0.01)
    filtered = np.zeros(log_bands.shape)
    for band in range(_BANDS):
        x, y = log_bands[band], filtered[band]
        for t in range(5, len(x)):
            y[t] = gain * (x[t] - x[t - 4] + inner * (x[t - 1] - x[t - 3])) + pole * y[t - 1]
    return filtered
