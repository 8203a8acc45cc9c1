"""Model folders of every released format still open, and a stranger's runs no code.

format1/ is the system `both` of the cold recipe, trained on the demo corpus with
tests/recipes/small.yaml. format1.json has the log odds that it gave when it was saved.
"""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import paraling
from paraling.errors import UserError

HERE = Path(__file__).parent


def clip(hertz):
    """A second of a gliding, slightly noisy voice."""
    time = np.arange(16000) / 16000
    phase = 2 * np.pi * hertz * (time + 0.1 * time**2)
    voice = sum(np.sin(k * phase) / k for k in range(1, 20)) * np.sin(np.pi * time) ** 2
    return 0.1 * voice + 0.002 * np.random.default_rng(0).normal(size=16000)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(HERE / "format1", tmp_path / "model")


def test_format_1_gives_the_scores_it_was_saved_with():
    model = paraling.load(HERE / "format1")
    for hertz, log_odds in json.loads((HERE / "format1.json").read_text()).items():
        scores = model.predict(clip(int(hertz)), 16000).scores
        assert np.log(scores["C"] / scores["NC"]) == pytest.approx(log_odds, abs=0.05)


def test_an_array_and_its_file_give_the_same_answer(folder):
    samples = (clip(150) * 32768).astype(np.int16)
    soundfile.write(folder / "clip.flac", np.c_[samples, samples], 22050)
    model = paraling.load(folder)
    assert model.predict(folder / "clip.flac") == model.predict(samples, 22050)
    with pytest.raises(UserError, match="sample rate"):
        model.predict(samples)


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("form", ["pickle", "object array"])
def test_a_pickle_is_refused_unread(folder, form):
    payload = Payload(folder / "ran")
    if form == "pickle":
        (folder / "both.npz").write_bytes(pickle.dumps(payload))
    else:
        np.savez(folder / "both.npz", weights=np.array([payload]))
    with pytest.raises(UserError, match=r"both\.npz"):
        paraling.load(folder)
    assert not (folder / "ran").exists()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("format: 1", "format: 99", "Upgrade"),
        ("kind: cqcc", "kind: os.system", "no kind"),
        ("system: both", "system: mfcc", "damaged"),
        ("context: 15", "context: 5", "do not fit"),
        ("outside: {}", "outside: {compare: opensmile 1.0}", "trained with 'compare' from"),
    ],
)
def test_a_model_that_would_mislead_is_refused(folder, old, new, expected):
    manifest = folder / "model.yaml"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(UserError, match=expected):
        paraling.load(folder)


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(UserError, match="is not a model"):
        paraling.load(tmp_path)
