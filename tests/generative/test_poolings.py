from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from paraling.errors import UserError
from paraling.learn import gmm
from paraling.learn.frames import Scaler
from paraling.nodes.transforms.boaw import BagOfAudioWords
from paraling.nodes.transforms.fisher import Fisher
from paraling.nodes.transforms.ubm import Ubm


def test_the_fisher_vector_is_the_numerical_gradient(mixture, draw, literal):
    clip, deviations = draw(mixture, 60) + 0.3, np.sqrt(mixture.variances)

    def likelihood(change):
        moved = replace(
            mixture,
            means=mixture.means + change[0] * deviations,
            variances=(deviations + change[1] * deviations) ** 2,
        )
        return literal(moved, clip)[1].mean()

    steps = 1e-5 * np.eye(80).reshape(80, 2, 8, 5)
    gradient = np.array([likelihood(step) - likelihood(-step) for step in steps]).reshape(2, 8, 5)
    gradient /= np.sqrt(np.outer([1, 2], mixture.weights))[..., None]
    expected = np.sign(gradient.ravel()) * np.sqrt(np.abs(gradient.ravel()))
    state = Scaler(np.zeros(5, np.float32), np.ones(5, np.float32)).state() | gmm.pack([mixture])
    (vector,) = Fisher().apply(state, [clip])
    np.testing.assert_allclose(vector, expected / np.linalg.norm(expected), atol=1e-4)


def test_fisher_takes_the_nearest_ubm(mixture, draw, examples, rng):
    clips = [draw(mixture, 2000)]
    model = Ubm(sizes=(2, 6, 16)).fit(examples(clips), rng).state
    node = Fisher(components=8)
    fitted = node.fit(examples(clips, models=(model,)), rng)
    assert fitted.chosen == {"components": 6}
    assert next(node.apply(fitted.state, clips)).shape == (2 * 6 * 5,)


def test_audio_words_match_the_definition(examples, rng):
    frames = (rng.normal(3, 1, size=(1500, 130)) * np.geomspace(1e-4, 1e4, 130)).astype("f")
    node = BagOfAudioWords()
    state = node.fit(examples(np.split(frames[:1460], 2)), rng).state
    scaled = (frames - frames[:1460].mean(axis=0)) / frames[:1460].std(axis=0)
    expected = []
    for name, half in zip(("descriptors", "deltas"), np.hsplit(scaled, 2), strict=True):
        distances = cdist(half, state[name])
        assert distances[:1460].min(axis=0).max() < 1e-3
        nearest = distances[1460:].argsort(axis=1)[:, :10]
        expected.append(np.log10(np.bincount(nearest.ravel(), minlength=1000) + 1))
    (vector,) = node.apply(state, [frames[1460:]])
    assert vector.shape == (2000,)
    np.testing.assert_allclose(vector, np.concatenate(expected), rtol=1e-6)


def test_repeated_frames_give_fewer_words_and_the_usual_width(examples, rng, caplog):
    clip = np.tile(rng.normal(size=(6, 4)), (50, 1)).astype(np.float32)
    node = BagOfAudioWords()
    (vector,) = node.apply(node.fit(examples([clip]), rng).state, [clip[:9]])
    assert "for 1000 words, so 6 are used" in caplog.text
    np.testing.assert_allclose(vector, np.tile(np.arange(1000) < 6, 2))


def test_frames_without_deltas_are_refused(examples, rng):
    with pytest.raises(UserError, match="39 values a frame"):
        BagOfAudioWords().fit(examples([np.zeros((5, 39), np.float32)]), rng)
