"""The descriptors of planted signals, and both features on awkward clips."""

import numpy as np
import pytest

from paraling.dsp.compare import names
from paraling.nodes.features.compare import Compare
from paraling.nodes.features.compare_lld import CompareLld

TIME = np.arange(16000) / 16000
NOISE = np.random.default_rng(0).normal(0, 0.1, 16000)

AWKWARD = {
    "one sample": [0.5],
    "10 ms": NOISE[:160],
    "just over 100 ms": NOISE[:1761],
    "silence": np.zeros(8000),
    "offset": np.full(8000, -1.0),
    "click": np.arange(8000) == 4000,
    "clipped": np.sign(np.sin(2 * np.pi * 110 * TIME)),
    "beyond full scale": 100 * NOISE,
    "nyquist": np.cos(np.pi * np.arange(8000)),
    "lowest voice, to the last sample": 55 * TIME[:4001] % 1 - 0.5,
}


def typical(audio):
    """Each descriptor's median over the frames, by name."""
    frames = CompareLld().extract(audio.astype(np.float32))
    return dict(zip(names.DESCRIPTORS, np.median(frames, axis=0), strict=True))


def pulse_train(periods, heights):
    audio = np.zeros(np.sum(periods))
    audio[np.cumsum(periods) - periods] = heights
    ring = np.exp(-np.arange(60) / 10) * np.sin(np.arange(60) / 3)
    return np.convolve(audio, ring)


def test_a_sine_has_its_level_and_frequency():
    found = typical(0.5 * np.sin(2 * np.pi * 2000 * TIME + 0.3))
    assert found["pcm_RMSenergy_sma"] == pytest.approx(0.5 / np.sqrt(2), rel=1e-3)
    assert found["pcm_zcr_sma"] == pytest.approx(0.25, abs=0.003)
    assert found["pcm_fftMag_spectralCentroid_sma"] == pytest.approx(2000, abs=1)
    assert found["pcm_fftMag_spectralRollOff50.0_sma"] == 2000
    assert found["pcm_fftMag_fband250-650_sma"] < 1e-4 * found["pcm_fftMag_fband1000-4000_sma"]


def test_the_delta_of_a_swell_is_its_slope():
    found = typical(0.8 * TIME * np.sin(2 * np.pi * 1000 * TIME))
    assert found["pcm_RMSenergy_sma_de"] == pytest.approx(0.008 / np.sqrt(2), rel=1e-2)


@pytest.mark.parametrize("f0", [80, 140, 260, 500])
def test_f0_of_a_sawtooth(f0):
    harmonics = np.arange(1, 7000 // f0)[:, None]
    audio = 0.2 * (np.sin(2 * np.pi * f0 * harmonics * TIME) / harmonics).sum(axis=0)
    assert typical(audio)["F0final_sma"] == pytest.approx(f0, rel=0.02)


def test_noise_is_unvoiced():
    found = typical(NOISE)
    assert (found["F0final_sma"], found["logHNR_sma"]) == (0, -100)


def test_planted_jitter_and_shimmer():
    steady = typical(pulse_train([100] * 160, 0.5))
    jittery = typical(pulse_train([97, 103] * 80, 0.5))
    shimmery = typical(pulse_train([100] * 160, [0.475, 0.525] * 80))
    assert steady["jitterLocal_sma"] < 1e-3
    assert steady["shimmerLocal_sma"] < 1e-3
    assert jittery["jitterLocal_sma"] == pytest.approx(0.06, rel=0.1)
    assert shimmery["shimmerLocal_sma"] == pytest.approx(0.1, rel=0.1)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_clips_give_finite_values(name):
    audio = np.array(AWKWARD[name], np.float32)
    audio.flags.writeable = False
    frames, vector = CompareLld().extract(audio), Compare().extract(audio)
    assert frames.shape == ((max(len(audio), 1600) - 960) // 160 + 2, 130)
    assert vector.shape == (6373,)
    for values in (frames, vector):
        assert values.dtype == np.float32
        assert np.isfinite(values).all()
