"""Model folders of every released format still open, and a stranger's runs no code.

format1/ is the system `both` of the cold recipe, trained on the demo corpus with
tests/recipes/small.yaml. format1.json has the log odds that it gave when it was saved. The other
folders are small systems from the demo corpora too, each beside the posteriors that it gave.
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
from paraling.io import statefile
from paraling.nodes.features.encoder import Encoder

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


@pytest.mark.parametrize(
    "name", ["format1_baseline_svm", "format1_best_classic", "format1_encoder", "format2"]
)
def test_a_stored_model_gives_the_posteriors_it_was_saved_with(name):
    if name.endswith("encoder"):
        try:
            Encoder(model="openai/whisper-tiny").check()
        except UserError as error:
            pytest.skip(str(error))
    model = paraling.load(HERE / name)
    for hertz, posteriors in json.loads((HERE / f"{name}.json").read_text()).items():
        assert model.predict(clip(int(hertz)), 16000).scores == pytest.approx(posteriors, abs=0.01)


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


@pytest.mark.parametrize("text", ["", "# nothing\n", "system: both\n", "format: one\n"])
def test_a_manifest_without_a_format_is_called_damaged(folder, text):
    (folder / "model.yaml").write_text(text)
    with pytest.raises(UserError, match=r"model\.yaml is damaged"):
        paraling.load(folder)


def test_a_missing_state_is_named(folder):
    (folder / "both.npz").unlink()
    with pytest.raises(UserError, match=r"both\.npz is missing"):
        paraling.load(folder)


def test_damage_to_a_states_headers_never_gives_wrong_arrays(tmp_path):
    path, weights = tmp_path / "node.npz", np.arange(2000.0)
    statefile.write(path, {"weights": weights})
    whole, refused = path.read_bytes(), 0
    for place in [*range(220), *range(len(whole) - 100, len(whole))]:
        for byte in b"\0(1\xff":
            path.write_bytes(whole[:place] + bytes([byte]) + whole[place + 1 :])
            try:
                state = statefile.read(path)
            except UserError as error:
                refused += "node.npz does not hold" in str(error)
            else:
                assert all(np.array_equal(array, weights) for array in state.values())
    assert refused > 600


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(UserError, match="is not a model"):
        paraling.load(tmp_path)
