import logging

import numpy as np
import pytest
from pydantic import ValidationError

from benchmarks.pitch_agreement import agreement, praat, sample
from paraling.dsp.grid import RATE
from paraling.nodes.features.pitch import Pitch
from voice.signals import centres, harmonic


@pytest.mark.parametrize("rolloff", [0, 1, 8])
@pytest.mark.parametrize("f0", [62, 110.3, 233, 417, 655, 970])
def test_finds_steady_voices_from_bass_to_infant(f0, rolloff):
    pitch = Pitch().extract(harmonic(f0, rolloff=rolloff))[3:-3]
    np.testing.assert_allclose(pitch[:, 0], f0, rtol=0.002)
    assert pitch[:, 1].min() > 0.97


def test_follows_a_glide_on_the_shared_grid():
    f0 = np.geomspace(150, 600, RATE)
    found = Pitch().extract(harmonic(f0, RATE))[:, 0]
    # Half a frame too early or late would be 0.7% out.
    np.testing.assert_allclose(found[3:-3], f0[centres(RATE)][3:-3], rtol=0.003)


def test_finds_a_missing_fundamental():
    time = np.arange(RATE // 2) / RATE
    audio = sum(np.cos(2 * np.pi * 140 * k * time) for k in (3, 4, 5)).astype(np.float32) / 3
    np.testing.assert_allclose(Pitch().extract(audio)[3:-3, 0], 140, rtol=0.002)


def test_noise_and_pauses_are_unvoiced():
    noise = np.random.default_rng(0).normal(0, 0.1, 8000).astype(np.float32)
    audio = np.concatenate([noise, harmonic(200), harmonic(200) / 200])
    f0, middle = Pitch().extract(audio)[:, 0], centres(len(audio))
    assert f0[(middle > 8300) & (middle < 15700)].all()
    assert not f0[(middle < 7700) | (middle > 16300)].any()


@pytest.mark.parametrize(("gain", "offset"), [(1e-4, 0), (-1, 0), (0.1, 0.5)])
def test_ignores_gain_and_offset(gain, offset):
    audio = harmonic(np.linspace(120, 180, 8000))
    changed = audio * np.float32(gain) + np.float32(offset)
    np.testing.assert_allclose(Pitch().extract(changed), Pitch().extract(audio), rtol=1e-3)


def test_range_is_a_setting():
    assert not Pitch().extract(harmonic(35))[3:-3, 0].any()
    np.testing.assert_allclose(Pitch(floor=25).extract(harmonic(35))[8:-8, 0], 35, rtol=0.002)
    assert Pitch(ceiling=300).extract(harmonic(400))[:, 0].max() <= 300
    with pytest.raises(ValidationError, match="below the ceiling"):
        Pitch(floor=300, ceiling=200)


def test_reports_a_clip_that_is_never_voiced(caplog):
    with caplog.at_level(logging.INFO):
        pitch = Pitch().extract(np.full(1000, 0.3, np.float32))
    assert pitch.tolist() == [[0, 0]] * 4
    assert caplog.messages == ["no voiced frame"]


def test_takes_praats_path_through_a_noisy_voice():
    noise = np.random.default_rng(1).normal(0, 1, 2 * RATE) * np.linspace(0, 0.25, 2 * RATE)
    audio = (harmonic(np.linspace(330, 110, 2 * RATE), 2 * RATE) + noise).astype(np.float32)
    theirs = praat(audio)[0]
    assert 0.2 < np.mean(theirs > 0) < 0.9
    assert np.isclose(Pitch().extract(audio)[:, 0], theirs, rtol=0.01).mean() > 0.98


@pytest.mark.parametrize("corpus", ["emodb", "manybabies", "laryngitis", "bodysounds"])
def test_pitch_jitter_and_shimmer_agree_with_praat_on_real_recordings(corpora, corpus):
    shares = agreement(sample(corpora / corpus, 30))
    assert shares["voicing"] > 0.99
    assert shares["fine"] > 0.99
    assert shares["jitter"] < 0.02
    assert shares["shimmer"] < 0.02
