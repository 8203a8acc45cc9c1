import numpy as np
import pytest
from scipy import stats

from paraling.dsp.deltas import with_deltas
from paraling.dsp.grid import RATE
from paraling.nodes.features.lpros import Lpros
from paraling.nodes.features.pitch import Pitch
from voice.signals import centres, harmonic

# First frame, frames, F0 at the centre in Hz, and its slope in Hz a second.
VOWELS = [(10, 11, 200, 300), (40, 20, 150, -100), (70, 5, 250, -500)]
START, SWELL = 50, 20  # dB, and dB a second


@pytest.fixture
def planted():
    """A tone whose level rises evenly, with straight F0 contours in three vowels."""
    time = np.arange(RATE) / RATE
    audio = 10 ** ((START + SWELL * time) / 20) / 32768 * np.sqrt(2) * np.sin(2000 * np.pi * time)
    pitch = np.zeros((len(centres(RATE)), 2), np.float32)
    for first, frames, f0, slope in VOWELS:
        pitch[first : first + frames, 0] = f0 + slope * (np.arange(frames) - (frames - 1) / 2) / 100
    return audio.astype(np.float32), pitch, (pitch[:, :1] > 0).astype(np.float32)


def six(x):
    return x.mean(), x.var(), x.min(), np.ptp(x), stats.skew(x), stats.kurtosis(x)


def level(frame):
    return START + SWELL * (frame * 160 + 200) / RATE


def test_statistics_of_f0_skip_unvoiced_frames_and_gaps(planted):
    f0 = planted[1][:, :1].astype(float)
    curves = np.vstack([with_deltas(f0[first : first + frames]) for first, frames, *_ in VOWELS])
    expected = np.ravel([six(curve) for curve in curves.T])
    np.testing.assert_allclose(Lpros().extract(*planted)[:18], expected, rtol=1e-4, atol=1e-4)


def test_statistics_of_power(planted):
    curves = with_deltas(level(np.arange(len(planted[1])))[:, None])
    expected = np.ravel([six(curve) for curve in curves.T])
    np.testing.assert_allclose(Lpros().extract(*planted)[18:36], expected, rtol=1e-3, atol=1e-3)


def test_rate_regression_and_last_vowel(planted):
    lengths, slopes = np.array([0.11, 0.2, 0.05]), np.array([300, 100, 500])
    last = np.array([-500, SWELL, 250, level(72), 0.05])
    typical = 300, SWELL, 200, np.mean([level(15), level(49.5), level(72)]), 0.12
    expected = [lengths.mean(), lengths.var(), 300, slopes.var(), 500, SWELL, 0, SWELL]
    np.testing.assert_allclose(
        Lpros().extract(*planted)[36:], [*expected, *last, *last / typical], rtol=1e-3, atol=1e-6
    )


def test_recovers_a_rise_from_the_audio():
    audio = harmonic(np.linspace(200, 300, RATE // 2))
    pitch = Pitch().extract(audio)
    found = Lpros().extract(audio, pitch, np.ones_like(pitch[:, :1]))
    np.testing.assert_allclose(found[[0, 44, 46]], [250, 200, 250], rtol=0.01)


def test_what_cannot_be_measured_is_zero(planted):
    audio, pitch, vowels = planted
    whole = Lpros().extract(*planted)
    assert Lpros().extract(audio, pitch, 0 * vowels).tolist() == [*whole[:36], *[0] * 18]
    unvoiced = Lpros().extract(audio, 0 * pitch, 0 * vowels)
    assert unvoiced.tolist() == [*[0] * 18, *whole[18:36], *[0] * 18]
