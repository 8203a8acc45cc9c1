"""What holds for all the models: on awkward frames, in any batch, and on any backend."""

import numpy as np
import pytest
import torch

from paraling.learn import backend
from paraling.nodes.classifiers.cosine import Cosine
from paraling.nodes.classifiers.gmm import ClassGmms
from paraling.nodes.transforms.boaw import BagOfAudioWords
from paraling.nodes.transforms.fisher import Fisher
from paraling.nodes.transforms.ivector import Ivector
from paraling.nodes.transforms.ubm import Ubm

pytestmark = pytest.mark.filterwarnings("error")

ON_FRAMES = [ClassGmms(components=4), Ivector(dim=5), Fisher(), BagOfAudioWords(words=30)]
LABELS = np.arange(24) % 2
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")


def name(node):
    return type(node).__name__


@pytest.fixture
def clips(rng):
    """Values of very different scales, one constant, with stretches of digital silence."""
    clips = [rng.normal(0.1 * label, size=(120, 6)) * [1, 1e-6, 1e6, 1, 1, 0] for label in LABELS]
    for clip in clips[::3]:
        clip[:40] = [-8, 0, 0, 0, 0, 0]
    return [clip.astype(np.float32) for clip in clips]


@pytest.fixture
def fit(examples):
    def fit(node, clips):
        rng, models = np.random.default_rng(1), ()
        for clip in clips:
            clip.flags.writeable = False
        if "model" in node.takes:
            models = (Ubm(sizes=(2, 6)).fit(examples(clips[:16]), rng).state,)
        return node.fit(examples(clips, labels=LABELS, dev=8, models=models), rng).state

    return fit


def outputs(node, state, clips):
    return np.array(list(node.apply(state, clips)))


def as_input(node, clips):
    return [clip[-1] for clip in clips] if node.takes == ("vector",) else clips


@pytest.mark.parametrize("node", [*ON_FRAMES, Cosine()], ids=name)
def test_a_saved_state_gives_a_clip_the_same_output_alone(node, clips, fit, tmp_path):
    clips = as_input(node, clips)
    state = fit(node, clips)
    np.savez(tmp_path / "state", allow_pickle=False, **state)
    with np.load(tmp_path / "state.npz") as saved:
        loaded = dict(saved)
    alone = np.concatenate([outputs(node, loaded, [clip]) for clip in clips])
    np.testing.assert_allclose(alone, outputs(node, state, clips), atol=1e-6)


@pytest.mark.parametrize("node", [*ON_FRAMES, Cosine()], ids=name)
@pytest.mark.parametrize("corpus", ["usual", "silent", "single frames"])
def test_outputs_are_finite_and_of_one_width(node, corpus, clips, fit):
    training = {
        "usual": clips,
        "silent": [np.zeros_like(clip) for clip in clips],
        "single frames": [clip[-1:] for clip in clips],
    }[corpus]
    state = fit(node, as_input(node, training))
    awkward = [clips[0], clips[1][:1], 0 * clips[0], np.full((3, 6), 1e25, np.float32)]
    result = outputs(node, state, as_input(node, awkward))
    assert result.shape[0] == 4
    assert all(np.isfinite(array).all() for array in (result, *state.values()))


@pytest.mark.parametrize("node", ON_FRAMES, ids=name)
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_torch_agrees_with_numpy(node, device, clips, fit, monkeypatch):
    expected = outputs(node, fit(node, clips), clips)
    monkeypatch.setattr(backend, "current", lambda *_: backend.TorchBackend(device))
    np.testing.assert_allclose(outputs(node, fit(node, clips), clips), expected, atol=2e-3)


@pytest.mark.parametrize("node", ON_FRAMES, ids=name)
@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
@pytest.mark.parametrize("cells", [10_000, 1 << 26])
def test_a_clips_output_does_not_depend_on_its_batch(node, device, cells, clips, fit, monkeypatch):
    state, rng = fit(node, clips), np.random.default_rng(0)
    uneven = [rng.choice(clips[1], n) for n in (1, 90, 7, 1200, 300, 2, 2, 600, 40)]
    alone = outputs(node, state, uneven)
    on = backend.TorchBackend(device)
    monkeypatch.setattr(on, "cells", cells)
    monkeypatch.setattr(backend, "current", lambda *_: on)
    assert 1 <= len(list(on.batches(uneven, 30))) < len(uneven)
    np.testing.assert_allclose(outputs(node, state, uneven), alone, atol=2e-4)
