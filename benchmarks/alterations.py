"""What happens to recordings outside their corpus, and sounds that hold no voice at all."""

import io
from collections.abc import Callable

import numpy as np
import soundfile
import soxr

from paraling.arrays import Array
from paraling.dsp.grid import RATE

Clip = tuple[Array, int]
Random = np.random.Generator


def _padded(samples: Array, rng: Random, level: float) -> Clip:
    """Up to 3 s of white noise at each end, at a share of the clip's RMS level."""
    before, after = (
        rng.normal(0, level * samples.std(), n) for n in rng.integers(3 * RATE, size=2)
    )
    return np.concatenate([before, samples, after]), RATE


def _saved(samples: Array, rate: int, form: str) -> Clip:
    file = io.BytesIO()
    soundfile.write(file, samples.clip(-1, 1), rate, format=form)
    file.seek(0)
    return soundfile.read(file, dtype="float32")


HARMLESS: dict[str, Callable[[Array, Random], Clip]] = {
    "clean": lambda x, rng: (x, RATE),
    "+20 dB": lambda x, rng: (10 * x, RATE),
    "-20 dB": lambda x, rng: (x / 10, RATE),
    "peak normalised": lambda x, rng: (x / np.abs(x).max(), RATE),
    "zeros at the ends": lambda x, rng: _padded(x, rng, 0),
    "faint noise at the ends": lambda x, rng: _padded(x, rng, 0.01),
    "dead channel": lambda x, rng: (np.c_[x, 0 * x], RATE),
    "MP3": lambda x, rng: _saved(x, RATE, "MP3"),
}
ALTERATIONS = HARMLESS | {"8 kHz": lambda x, rng: _saved(soxr.resample(x, RATE, 8000), 8000, "WAV")}


def coloured(length: int, slope: float, rng: Random) -> Array:
    """Noise of unit variance whose power falls as frequency to the ``slope``: 1 is pink."""
    hertz = np.fft.rfftfreq(length, 1 / RATE).clip(min=20)
    noise = np.fft.irfft(np.fft.rfft(rng.normal(size=length)) / hertz ** (slope / 2), length)
    return noise / noise.std()


def _note(time: Array, hertz: float, partials: int, rng: Random) -> Array:
    heard = np.arange(1, min(partials, int(7000 / hertz)) + 1)[:, None]
    phases = rng.uniform(0, 2 * np.pi, heard.shape)
    return (np.sin(2 * np.pi * hertz * heard * time + phases) / heard).sum(axis=0)


def _silence(time: Array, rng: Random) -> Array:
    return np.full(len(time), rng.choice([0, 0, 1]))


def _noise(time: Array, rng: Random) -> Array:
    return coloured(len(time), rng.choice([0, 1, 2]), rng)


def _hum(time: Array, rng: Random) -> Array:
    hiss = rng.choice([0, 0.01, 0.1]) * rng.normal(size=len(time))
    return _note(time, rng.choice([50, 60]), rng.choice([1, 5, 30]), rng) + hiss


def _tone(time: Array, rng: Random) -> Array:
    """A plain tone, a buzzer, beeps or a sweep."""
    hertz, form = 100 * 35 ** rng.random(), rng.integers(4)
    if form == 3:
        return np.sin(2 * np.pi * hertz * (time + time**2 / time[-1] / 2))
    return _note(time, hertz, 9 if form == 1 else 1, rng) * (time % 0.5 < 0.3 if form == 2 else 1)


def _chords(time: Array, rng: Random) -> Array:
    """One to four triads, held as on an organ or dying away as on a piano."""
    partials, decay = rng.choice([1, 4, 8]), rng.choice([0, 1, 4])
    chords = []
    for part in np.array_split(time, rng.integers(1, 5)):
        notes = 110 * 2 ** ((rng.integers(30) + np.array([0, rng.choice([3, 4]), 7])) / 12)
        chord = sum(_note(part, hertz, partials, rng) for hertz in notes)
        chords.append(chord * np.exp(-decay * (part - part[0])))
    return np.concatenate(chords)


NON_VOICE = {"silence": _silence, "noise": _noise, "hum": _hum, "tone": _tone, "chords": _chords}


def non_voice(kind: str, rng: Random) -> Array:
    """One to five seconds of a kind of ``NON_VOICE``, at any usual level, rounded to 16 bits."""
    sound = NON_VOICE[kind](np.arange(rng.integers(RATE, 5 * RATE)) / RATE, rng)
    peak = 10 ** rng.uniform(-2.5, -0.1)
    return (np.round(32768 * peak * sound / max(np.abs(sound).max(), 1e-9)) / 32768).astype("f4")
