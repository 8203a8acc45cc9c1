import librosa
import numpy as np
import pytest

from paraling.dsp.stft import power_blocks
from paraling.dsp.tuning import estimate_tuning
from paraling.nodes.features import chroma
from paraling.nodes.features.chroma import Chroma
from paraling.nodes.features.contrast import Contrast
from paraling.nodes.features.tonnetz import Tonnetz

pytestmark = pytest.mark.filterwarnings("ignore:n_fft=.* is too large")

# The peer, then bounds on the mean and the largest difference from it.
PEERS = {
    Chroma: ("chroma_stft", 1e-6, 1e-5),
    Contrast: ("spectral_contrast", 1e-5, 1e-3),
    Tonnetz: ("tonnetz", 2e-3, 0.04),
}


def from_librosa(kind, clip, **settings):
    return getattr(librosa.feature, PEERS[kind][0])(y=clip, sr=16_000, hop_length=160, **settings).T


def assert_agree(kind, ours, theirs):
    error, spread = np.abs(ours - theirs), theirs.std(axis=0).mean()
    print(f"{kind.__name__}: mean {error.mean():.1e}, largest {error.max():.1e}, sd {spread:.2g}")
    assert error.mean() < PEERS[kind][1]
    assert error.max() < PEERS[kind][2]


def tone(hertz):
    return np.sin(2 * np.pi * hertz * np.arange(32_000) / 16_000).astype(np.float32)


@pytest.mark.parametrize("kind", PEERS)
def test_agrees_with_librosa_on_recordings(kind, recordings):
    clips = recordings("emodb") + recordings("laryngitis") + recordings("bodysounds")
    ours = np.vstack([kind().extract(clip) for clip in clips])
    assert_agree(kind, ours, np.vstack([from_librosa(kind, clip) for clip in clips]))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(kind, {}) for kind in PEERS]
    + [(Chroma, {"tuning": 0.3}), (Tonnetz, {"tuning": -0.4}), (Contrast, {"quantile": 0.1})],
)
def test_agrees_with_librosa_on_a_synthetic_voice(kind, settings, voice):
    assert_agree(kind, kind(**settings).extract(voice), from_librosa(kind, voice, **settings))


def test_contrast_agrees_where_resampling_has_left_next_to_nothing(recordings):
    clips = recordings("manybabies")
    ours = np.vstack([Contrast().extract(clip) for clip in clips])
    assert_agree(Contrast, ours, np.vstack([from_librosa(Contrast, clip) for clip in clips]))


def test_contrast_limits_its_range_over_the_clip_as_librosa_does(voice):
    clip = np.pad(voice, (0, 8000))
    silent = slice(-30, None)
    expected = from_librosa(Contrast, clip)[silent]
    np.testing.assert_allclose(Contrast().extract(clip)[silent], expected, atol=1e-3)


@pytest.mark.parametrize("semitones", [-0.315, 0.005, 0.445])
def test_a_planted_tuning_is_found(semitones):
    blocks = map(np.sqrt, power_blocks(tone(1760 * 2 ** (semitones / 12))))
    assert estimate_tuning(blocks, 12) == pytest.approx(semitones, abs=0.016)


def test_an_a_lands_in_its_class_and_at_its_place():
    assert (Chroma().extract(tone(440)).argmax(axis=1) == 9).all()
    # The window's side lobes reach the next notes, which pull the centroid a little inwards.
    centroid, place = Tonnetz(tuning=0).extract(tone(440))[100], np.array([1, 0, -1, 0, 0, 0.5])
    np.testing.assert_allclose(centroid / centroid[0], place, atol=0.01)
    assert 0.95 < centroid[0] <= 1


def test_tonnetz_of_a_long_silence_is_the_origin(voice):
    assert not Tonnetz().extract(np.pad(voice, (0, 64_000)))[-300:].any()


def test_chroma_is_the_same_when_the_spectrogram_is_not_held(voice, monkeypatch):
    held = Chroma().extract(voice)
    monkeypatch.setattr(chroma, "_HELD_SAMPLES", 0)
    np.testing.assert_array_equal(Chroma().extract(voice), held)
