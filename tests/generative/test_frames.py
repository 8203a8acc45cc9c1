import tracemalloc

import numpy as np
import pytest

from paraling.learn import variability
from paraling.learn.frames import Scaler, sample, survey
from paraling.nodes.classifiers.gmm import ClassGmms
from paraling.nodes.examples import Rows
from paraling.nodes.transforms.boaw import BagOfAudioWords
from paraling.nodes.transforms.ivector import Ivector
from paraling.nodes.transforms.ubm import Ubm


def test_survey_survives_large_means_tiny_scales_and_constants(rng):
    frames = rng.normal([1e6, 0, 5, 0], [10, 1e-9, 0, 0], size=(900, 4)).astype(np.float32)
    scaler, lengths = survey(np.split(frames, [1, 400]))
    assert lengths.tolist() == [1, 399, 500]
    np.testing.assert_allclose(scaler(frames).mean(axis=0), 0, atol=0.01)
    np.testing.assert_allclose(scaler(frames).std(axis=0), [1, 1, 0, 0], atol=1e-5)


@pytest.mark.parametrize("most", [1000, 10**6])
def test_sample_is_even_distinct_and_shuffled(most, rng):
    clips = np.split(np.arange(4096, dtype=np.float32)[:, None], [1, 100, 3000])
    scaler = Scaler(np.float32([0]), np.float32([1 / 64]))
    drawn = 64 * sample(clips, np.array([len(clip) for clip in clips]), scaler, most, rng)[:, 0]
    assert len(set(drawn) & set(range(4096))) == len(drawn) == min(most, 4096)
    assert np.histogram(drawn[:400], 4, (0, 4096))[0].min() > 70


@pytest.mark.parametrize(
    "node",
    [
        ClassGmms(components=4, max_frames=1000),
        Ubm(sizes=(4,), max_frames=1000),
        Ivector(dim=2, iterations=1),
        BagOfAudioWords(words=20),
    ],
    ids=lambda node: type(node).__name__,
)
def test_memory_does_not_grow_with_the_corpus(node, examples, rng, monkeypatch):
    monkeypatch.setattr(variability, "SPOOL_BYTES", 1000)
    monkeypatch.setattr(variability, "BLOCK_CLIPS", 8)
    frames = rng.normal(size=(1000, 40)).astype(np.float32)
    models = (Ubm(sizes=(8,)).fit(examples([frames]), rng).state,)

    def peak(count):
        clips = Rows(lambda _: frames.copy(), range(count))
        data = examples(clips, labels=np.arange(count) % 2, dev=4, models=models)
        tracemalloc.start()
        node.fit(data, rng)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(600) < 1.3 * peak(150) < 150 * frames.nbytes / 4
