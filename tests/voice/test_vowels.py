import numpy as np
import pytest
from scipy.ndimage import maximum_filter1d

from benchmarks.vowel_agreement import labelled
from paraling.dsp.stretches import stretches
from paraling.dsp.vowels import _peak
from paraling.nodes.features.pitch import Pitch
from paraling.nodes.features.vowels import Vowels
from voice.signals import VOWELS, centres, glottal_flow, harmonic, spoken


def detect(audio, **settings):
    audio = audio.astype(np.float32)
    return Vowels(**settings).extract(audio, Pitch().extract(audio))[:, 0] > 0


def syllables():
    """Hiss, a vowel, a nasal murmur, a shorter vowel and silence."""
    hiss = np.diff(np.random.default_rng(0).normal(0, 0.05, 1601))
    flow = glottal_flow(128, 0.6)
    murmur = harmonic(125, 1920, rolloff=3) / 3
    return np.hstack([hiss, spoken(flow)[:3200], murmur, spoken(flow, "e")[:1600], np.zeros(1600)])


@pytest.mark.parametrize("gain", [1, 0.01])
def test_finds_vowels_between_consonants(gain):
    audio = syllables()
    bounds = centres(len(audio))[stretches(detect(gain * audio))]
    np.testing.assert_allclose(bounds, [[1600, 4800], [6720, 8320]], atol=330)


@pytest.mark.parametrize("vowel", VOWELS)
@pytest.mark.parametrize("period", [160, 70, 40])
def test_a_sustained_vowel_is_one_vowel(vowel, period):
    assert detect(spoken(glottal_flow(period, 0.6), vowel))[3:-3].all()


def test_short_vowels_are_dropped():
    assert len(stretches(detect(syllables(), min_frames=15))) == 1


@pytest.mark.parametrize("length", [1, 7, 300])
@pytest.mark.parametrize("reach", [6, 50])
def test_running_peak_is_scipys(length, reach):
    rows = np.random.default_rng(0).normal(size=(4, length))
    expected = maximum_filter1d(rows, 2 * reach + 1, mode="nearest")
    np.testing.assert_array_equal(_peak(rows, reach), expected)


def test_agrees_with_the_phone_labels_of_unseen_speakers(corpora):
    pairs = [(detect(audio), truth) for audio, truth in labelled(corpora / "emodb", test=True)]
    found, truth = np.hstack(pairs)
    assert truth[found].mean() > 0.75
    assert found[truth].mean() > 0.75
