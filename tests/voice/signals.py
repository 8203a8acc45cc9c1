"""Voices with known properties."""

import numpy as np
from scipy.signal import lfilter

from paraling.dsp.grid import HOP, RATE, WINDOW, num_frames

VOWELS = {
    "a": (730, 1090, 2440, 3400, 4500),
    "e": (530, 1840, 2480, 3400, 4500),
    "i": (270, 2290, 3010, 3600, 4500),
    "u": (300, 870, 2240, 3400, 4500),
    "female i": (310, 2790, 3310, 4200, 5000),
    "female u": (370, 950, 2670, 3900, 4900),
}


def scaled(samples):
    return (0.5 * samples / np.abs(samples).max()).astype(np.float32)


def centres(samples):
    """The middle sample of each frame."""
    return np.arange(num_frames(samples)) * HOP + WINDOW // 2


def harmonic(f0, samples=RATE // 2, rolloff=1.0, phases=None):
    """Cosines at the harmonics of a steady F0, or of one for each sample, below Nyquist."""
    cycle = 2 * np.pi * np.cumsum(np.broadcast_to(f0, samples)) / RATE
    k = np.arange(1, int(RATE / 2 / np.max(f0) - 0.5) + 1)[:, None]
    shifts = 0 if phases is None else phases(k)
    return scaled((np.cos(k * cycle + shifts) / k**rolloff).sum(axis=0))


def glottal_flow(period, open_share, samples=RATE // 2):
    """Rosenberg's pulses, which close in a third of their open phase."""
    phase = np.arange(samples) % period / (period * open_share)
    opening = (1 - np.cos(np.pi * phase * 1.5)) / 2
    closing = np.cos(np.pi / 2 * (3 * phase - 2))
    return np.select([phase < 2 / 3, phase < 1], [opening, closing])


def spoken(flow, vowel="a"):
    """A glottal flow through a vocal tract and the lips."""
    for index, formant in enumerate(VOWELS[vowel]):
        pole = np.exp((-np.pi * (80 + 30 * index) + 2j * np.pi * formant) / RATE)
        flow = lfilter([1], np.poly([pole, pole.conjugate()]).real, flow)
    return scaled(np.diff(flow, prepend=0))


def rough_voice(jitter, shimmer, period=130, count=100):
    """A train of Ricker wavelets, with the periods between them and their amplitudes."""
    rng = np.random.default_rng(0)
    periods = period * (1 + jitter * rng.normal(size=count))
    amplitudes = 1 + shimmer * rng.normal(size=count)
    since = np.arange(period * (count + 2)) - np.cumsum(periods)[:, None]
    audio = amplitudes @ ((1 - (since / 9) ** 2) * np.exp(-((since / 9) ** 2) / 2))
    return scaled(audio), periods[1:], amplitudes[1:-1]


def steady_pitch(audio, f0):
    """The true pitch of a steady voice, in the form that the tracker gives."""
    return np.tile(np.float32([f0, 1]), (num_frames(len(audio)), 1))
