import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from scipy.spatial.distance import cdist
from sklearn.covariance import LedoitWolf
from sklearn.preprocessing import StandardScaler, normalize

from paraling.learn import cosine
from paraling.nodes.classifiers.cosine import Cosine


def correlated(rng, clips, values):
    labels = np.arange(clips) % 3
    vectors = 3 * rng.normal(size=(clips, 4)) @ rng.normal(size=(4, values))
    vectors += rng.normal(size=(clips, values)) + rng.normal(size=(3, values))[labels]
    return vectors.astype(np.float32), labels


@pytest.mark.parametrize(("clips", "values"), [(200, 12), (30, 60)])
def test_scores_match_the_definition(clips, values, rng):
    vectors, labels = correlated(rng, clips + 10, values)
    scaled = StandardScaler().fit(vectors[:clips]).transform(vectors).astype(float)
    estimate = LedoitWolf().fit(scaled[:clips])
    white = normalize(scaled @ fractional_matrix_power(estimate.covariance_, -0.5).real)
    targets = [white[:clips][labels[:clips] == label].mean(axis=0) for label in range(3)]
    state = cosine.train(vectors[:clips], labels[:clips], 3)
    assert state["shrinkage"] == pytest.approx(estimate.shrinkage_, 1e-4)
    expected = 1 - cdist(white, targets, "cosine")
    np.testing.assert_allclose(cosine.score(state, vectors), expected, atol=1e-5)


def test_units_and_constant_values_change_nothing(rng):
    vectors, labels = correlated(rng, 40, 20)
    expected = cosine.score(cosine.train(vectors, labels, 3), vectors)
    awkward = np.hstack([vectors * np.geomspace(1e-9, 1e12, 20), np.full((40, 30), 0.1)])
    state = cosine.train(awkward.astype(np.float32), labels, 3)
    awkward[:, 20:] = 1e9
    np.testing.assert_allclose(cosine.score(state, awkward.astype(np.float32)), expected, atol=1e-5)


def test_whitening_finds_classes_under_shared_noise(examples, rng):
    labels = np.arange(400) % 2
    vectors = 10 * rng.normal(size=(400, 1)) + 0.2 * rng.normal(size=(400, 6))
    vectors[:, 0] += 3 * labels
    data = examples(vectors.astype(np.float32), labels=labels, dev=200)
    whitened, plain = (
        np.mean([row.argmax() == labels[i] for i, row in node.fit(data, rng).heldout.items()])
        for node in (Cosine(), Cosine(shrinkage=1))
    )
    assert whitened > 0.95
    assert plain < 0.85


def test_early_fusion_is_the_joined_vector(examples, rng):
    vectors, labels = correlated(rng, 60, 10)
    parts, node = np.hsplit(vectors, [3]), Cosine()
    fused = node.fit(examples(*parts, labels=labels, dev=20), rng).state
    whole = node.fit(examples(vectors, labels=labels, dev=20), rng).state
    np.testing.assert_allclose(node.apply(fused, *parts), node.apply(whole, vectors))


def test_one_clip_a_class_is_enough(rng):
    vectors = rng.normal(size=(2, 9)).astype(np.float32)
    state = cosine.train(vectors, np.arange(2), 2)
    np.testing.assert_allclose(cosine.score(state, vectors), [[1, -1], [-1, 1]], atol=1e-5)
