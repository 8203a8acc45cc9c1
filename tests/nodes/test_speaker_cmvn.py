import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

from examples import planted
from paraling.nodes.transforms.speaker_cmvn import SpeakerCmvn

DATA = planted(["vector"])
VECTORS = np.array(DATA.inputs[0])


def normalised(vectors, **settings):
    node = SpeakerCmvn(**settings)
    return np.array(list(node.apply(node.fit(DATA, np.random.default_rng(0)).state, vectors)))


def test_without_a_prior_a_speakers_offset_vanishes():
    expected = StandardScaler(with_std=False).fit_transform(VECTORS[:8])
    assert normalised(VECTORS[:8] + 50, relevance=0) == pytest.approx(expected, abs=1e-4)


def test_a_lone_clip_keeps_most_of_what_sets_it_apart():
    apart = VECTORS[:1] - VECTORS.mean(axis=0)
    assert normalised(VECTORS[:1]) == pytest.approx(0.75 * apart, abs=1e-4)
