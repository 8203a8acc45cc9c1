import numpy as np
import pytest
from scipy.ndimage import generic_filter

from paraling.dsp.deltas import with_deltas
from paraling.dsp.grid import RATE
from paraling.nodes.features.mfcc import Mfcc
from paraling.nodes.features.pitch import Pitch
from paraling.nodes.features.vocalization import Vocalization
from voice.signals import harmonic

VOICING, HNR, F0, CROSSINGS = range(39, 43)


def extract(audio, **settings):
    audio = audio.astype(np.float32)
    return Vocalization(**settings).extract(audio, Mfcc().extract(audio), Pitch().extract(audio))


@pytest.mark.parametrize("ratio", [5, 10, 20, 30])
def test_recovers_a_planted_harmonics_to_noise_ratio(ratio):
    voice = harmonic(180, RATE, rolloff=2)
    noise = np.random.default_rng(0).normal(0, voice.std() / 10 ** (ratio / 20), RATE)
    middle = np.median(extract(voice + noise), axis=0)
    assert middle[HNR] == pytest.approx(ratio, abs=0.7)
    assert middle[VOICING] == pytest.approx(1 / (1 + 10 ** (-ratio / 10)), abs=0.02)
    assert middle[F0] == pytest.approx(180, rel=0.005)


def test_a_tone_crosses_zero_twice_a_period_whatever_its_offset():
    tone = 0.5 + 0.1 * np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE + 0.1)
    np.testing.assert_allclose(extract(tone)[:, CROSSINGS], 880 / RATE, atol=1.01 / 399)


def test_white_noise_is_unvoiced_and_crosses_at_every_second_sample():
    frames = extract(np.random.default_rng(0).normal(0, 0.1, RATE))
    assert not frames[:, F0].any()
    assert frames[:, HNR].max() < 0
    assert frames[:, CROSSINGS].mean() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("context", [5, 9])
def test_layout_and_neighbourhoods(context):
    audio = harmonic(np.geomspace(100, 300, 4000), 4000)
    frames = extract(audio, context=context)
    static = frames[:, :47].astype(float)
    np.testing.assert_array_equal(static[:, :39], Mfcc().extract(audio))
    np.testing.assert_allclose(static[:, 39:], with_deltas(static[:, 39:43], 1), atol=1e-4)
    local = [generic_filter(static, f, (context, 1), mode="nearest") for f in (np.mean, np.std)]
    np.testing.assert_allclose(frames[:, 47:], np.hstack(local), rtol=1e-4, atol=1e-4)


def test_cepstral_mean_comes_off_the_twelve_cepstra_alone():
    audio = harmonic(np.geomspace(100, 300, 4000), 4000)
    expected = extract(audio)[:, :47]
    expected[:, 1:13] -= expected[:, 1:13].mean(axis=0)
    found = extract(audio, remove_cepstral_mean=True)[:, :47]
    np.testing.assert_allclose(found, expected, atol=1e-4)
