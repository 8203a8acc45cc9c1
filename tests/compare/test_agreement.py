"""The built-in extractor against openSMILE."""

import numpy as np
import pytest
from scipy.signal import lfilter

from benchmarks.compare_agreement import AGREES, both, close, correlations, sample
from paraling.dsp.compare import names

opensmile = pytest.importorskip("opensmile")


def babble(seed, seconds):
    """Vowel-like bursts with a wandering pitch, between hisses and stretches of digital silence."""
    rng = np.random.default_rng(seed)
    t = np.arange(int(seconds * 16000)) / 16000
    f0 = rng.uniform(90, 300) * (1 + 0.2 * np.sin(rng.uniform(3, 9) * t))
    pulses = np.cumsum(f0) / 16000 % 1 - 0.5
    pole = 0.95 * np.exp(1j * rng.uniform(0.1, 0.4))
    vowel = lfilter([0.01], np.poly([pole, pole.conj()]), pulses)
    gate = np.sin(rng.uniform(8, 14) * t + rng.uniform(0, 1))
    hiss = rng.normal(0, rng.uniform(0.002, 0.01), len(t))
    return (vowel * gate.clip(min=0) + hiss * (gate > -0.9)).astype(np.float32)


@pytest.fixture(scope="module")
def speech(corpora):
    folders = ("manybabies", "laryngitis", "bodysounds", "emodb")
    return [clip for folder in folders for clip in sample(corpora / folder, 8)]


def test_names_and_order_are_those_of_opensmile():
    def theirs(level):
        return opensmile.Smile(opensmile.FeatureSet.ComParE_2016, level).feature_names

    level = opensmile.FeatureLevel
    assert theirs(level.Functionals) == names.FEATURES
    static, delta = theirs(level.LowLevelDescriptors), theirs(level.LowLevelDescriptors_Deltas)
    assert static + delta == names.DESCRIPTORS


def test_functionals_agree_on_real_recordings(speech):
    ours, theirs = both(speech, descriptors=False)
    agrees = correlations(ours, theirs) >= AGREES
    assert agrees.mean() >= 0.98
    assert close(ours, theirs) >= 0.99
    # The voice descriptors are few, and could all be wrong within the figures above.
    assert agrees[[name.startswith(tuple(names.VOICE)) for name in names.FEATURES]].mean() >= 0.9


def test_descriptors_agree_on_real_recordings(speech):
    ours, theirs = both(speech[::3], descriptors=True)
    assert correlations(ours, theirs).min() >= AGREES
    assert close(ours, theirs) >= 0.995


@pytest.mark.parametrize("descriptors", [False, True])
def test_values_are_close_on_synthetic_clips_short_and_long(descriptors):
    clips = [babble(seed, seconds) for seed, seconds in enumerate([0.1, 0.3, 1, 1.5, 2, 12])]
    assert close(*both(clips, descriptors)) >= 0.99
