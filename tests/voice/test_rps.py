import numpy as np
import pytest
from scipy.fft import dct

from paraling.dsp.deltas import with_deltas
from paraling.dsp.grid import RATE
from paraling.dsp.harmonics import phase_steps
from paraling.dsp.mel import mel_bank
from paraling.nodes.features.pitch import Pitch
from paraling.nodes.features.rps import Rps
from voice.signals import centres, harmonic, steady_pitch


def curved(k):
    """Relative phases whose steps rise evenly with k."""
    return 0.4 * (k - 1) + 0.01 * (k - 1) ** 2


def literal(audio, centre, f0):
    """The 21 static values of a frame, step by step as the paper gives them."""
    time = np.arange(len(audio)) - centre
    window = (0.54 + 0.46 * np.cos(2 * np.pi * time * f0 / RATE / 3)) * (
        np.abs(time) <= 1.5 * RATE / f0
    )
    k = np.arange(1, int(RATE / 2 / f0 - 0.5) + 1)
    phases = np.angle(np.exp(-2j * np.pi * np.outer(k, time) * f0 / RATE) @ (audio * window))
    steps = np.diff(np.unwrap(np.angle(np.exp(1j * (phases - k * phases[0])))))
    curve = np.interp(np.linspace(0, RATE / 2, 257), (k[:-1] + 0.5) * f0, steps)
    bank = mel_bank(48, 257)
    return [*dct(bank @ curve / bank.sum(axis=1), norm="ortho")[:20], steps.mean()]


@pytest.mark.parametrize("f0", [97, 213.7, 840])
def test_recovers_planted_phases(f0):
    audio = harmonic(f0, rolloff=0, phases=curved)
    k = np.arange(1, int(RATE / 2 / f0 - 0.5))
    steps = curved(k + 1) - curved(k)
    curves, slopes = phase_steps(audio, np.array([1000, 3333]), np.full(2, f0 / RATE), 257)
    planted = np.interp(np.linspace(0, RATE / 2, 257), (k + 0.5) * f0, steps)
    np.testing.assert_allclose(curves, [planted] * 2, atol=0.03)
    np.testing.assert_allclose(slopes, steps.mean(), atol=0.02)


@pytest.mark.parametrize(("delay", "gain"), [(0, 0.01), (1, 1), (37, 1), (211, 1.9)])
def test_ignores_delay_and_gain(delay, gain):
    audio = harmonic(173, phases=curved)
    plain, moved = (
        Rps().extract(clip, Pitch().extract(clip))[8:36]
        for clip in (audio, audio[delay:] * np.float32(gain))
    )
    assert np.abs(plain).max() > 3
    np.testing.assert_allclose(moved, plain, atol=0.1)


def test_matches_the_literal_method_in_each_voiced_stretch():
    rng = np.random.default_rng(0)
    audio = rng.normal(0, 0.1, 3600).astype(np.float32)
    audio -= audio.mean()
    pitch = steady_pitch(audio, 0)
    runs = [slice(0, 7), slice(8, 9), slice(12, 21)]
    expected = []
    for run in runs:
        pitch[run, 0] = rng.uniform(60, 1000, run.stop - run.start)
        frames = zip(centres(len(audio))[run], pitch[run, 0].tolist(), strict=True)
        expected.append(with_deltas(np.array([literal(audio, *frame) for frame in frames])))
    found = Rps().extract(audio, pitch)
    assert found.shape == (17, 63)
    np.testing.assert_allclose(found, np.vstack(expected), atol=1e-4)


def test_an_unvoiced_clip_gets_one_frame_of_zeros():
    audio = harmonic(100)
    assert Rps().extract(audio, steady_pitch(audio, 0)).tolist() == [[0] * 63]
