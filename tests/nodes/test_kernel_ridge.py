"""Kernel ridge for numbers, under the frame's folds, and approximated on many clips."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge as PeerRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from examples import planted
from paraling.learn import kernel_ridge
from paraling.metrics import balanced_weights, uar
from paraling.nodes.classifiers.kernel_ridge import KernelRidge
from paraling.nodes.examples import Examples
from paraling.targets import Classes, Number


def rng(seed=0):
    return np.random.default_rng(seed)


def examples(vectors, labels, target):
    speakers = np.arange(len(labels)) // 5
    return Examples((vectors.astype(np.float32),), labels, speakers, speakers % 3 == 2, target)


def curved(clips, width, seed=0):
    """Three unequal classes that follow a few factors, in part through their product."""
    factors = rng(seed).normal(size=(clips, 6))
    vectors = factors @ rng(9).normal(size=(6, width)) + rng(seed + 1).normal(size=(clips, width))
    labels = np.digitize(factors[:, 0] + factors[:, 1] * factors[:, 2], [-1, 0])
    return examples(vectors, labels, Classes.numbered(3))


def peer_scores(vectors, train, goals, weights, penalty):
    """For all of ``vectors``, which also set the scaler."""
    squashed = np.tanh(StandardScaler().fit_transform(vectors) / 2)
    kernel = 1 + 2 * rbf_kernel(squashed, gamma=1 / (4 * np.square(squashed).sum(axis=1).mean()))
    peer = PeerRidge(alpha=penalty, kernel="precomputed")
    return peer.fit(kernel[np.ix_(train, train)], goals, weights).predict(kernel[:, train])


def test_numbers_are_centred_and_keep_their_unit():
    vectors = rng().normal(size=(80, 6))
    years = 1970 + 10 * vectors[:, 0]
    node = KernelRidge().for_numbers()
    (state,) = node.train(examples(vectors, years, Number()), [{"penalty": 10.0}], rng())
    expected = years.mean() + peer_scores(vectors, range(80), years - years.mean(), None, 10.0)
    np.testing.assert_allclose(node.score(state, vectors)[:, 0], expected, atol=1e-3)


def test_folds_share_one_kernel_and_train_on_the_copies_of_their_own_clips(monkeypatch):
    data, node, made = planted(["vector"], classes=3), KernelRidge(tune="folds"), []
    copies = np.float32(data.inputs[0] + rng().normal(size=(96, 8)))
    data, matrix = replace(data, copies=((copies,),)), kernel_ridge.Kernel.matrix
    monkeypatch.setattr(kernel_ridge.Kernel, "matrix", lambda k: made.append(1) or matrix(k))
    for held in data.folds(3):
        train, labels = np.flatnonzero(~np.tile(held, 2)), np.tile(data.labels[~held], 2)
        problem = np.eye(3)[labels] - 1 / 3, balanced_weights(labels) * len(labels)
        everything = np.vstack([data.inputs[0], copies])
        expected = [peer_scores(everything, train, *problem, p)[:96][held] for p in node.penalties]
        np.testing.assert_allclose(node.held_out_scores(data, held, rng()), expected, atol=2e-3)
    assert len(made) == 1


@pytest.mark.parametrize("width", [6, 400])
def test_the_approximation_follows_the_exact_solution(width):
    data, (test,) = curved(1200, width), curved(300, width, seed=2).inputs
    exact, approximate = (
        node.score_each(list(node.train(data, [{"penalty": 1}, {"penalty": 10}], rng())), test)
        for node in (KernelRidge(), KernelRidge(exact_up_to=0, landmarks=200))
    )
    assert (approximate - exact).std() < 0.05 * exact.std()


def test_with_every_clip_as_a_landmark_the_approximation_is_exact():
    data, (test,) = curved(150, 40), curved(50, 40, seed=2).inputs
    exact, approximate = (
        node.score_each(list(node.train(data, node.candidates(), rng())), test)
        for node in (KernelRidge(penalties=(0.1, 1), exact_up_to=most) for most in (150, 0))
    )
    np.testing.assert_allclose(approximate, exact, atol=0.01)


@pytest.mark.parametrize("kind", ["one value", "repeated", "constant"])
@pytest.mark.parametrize("width", [0.01, 4, 1000])
def test_the_approximation_converges_on_singular_kernels(kind, width):
    data = curved(600, 5)
    (vectors,) = data.inputs
    vectors = {"one value": vectors[:, :1], "repeated": vectors.round(-1), "constant": 0 * vectors}
    data = replace(data, inputs=(vectors[kind],))
    node = KernelRidge(exact_up_to=0, landmarks=100, penalties=(1e-4, 1e6), width=width)
    for state in node.train(data, node.candidates(), rng()):
        scores = node.score(state, *data.inputs)
        assert np.abs(scores).max() < 2
        np.testing.assert_allclose(node.score(state, data.inputs[0][5:6])[0], scores[5], atol=2e-3)


def test_a_fit_on_many_clips_searches_with_fewer_landmarks_and_learns_the_curve(monkeypatch):
    counts, landmarks = [], kernel_ridge.landmarks
    monkeypatch.setattr(kernel_ridge, "landmarks", lambda *a: counts.append(a[2]) or landmarks(*a))
    node, test = KernelRidge(tune="folds", exact_up_to=100, landmarks=150), curved(900, 50, seed=2)
    scores = node.apply(node.fit(curved(900, 50), rng()).state, *test.inputs)
    assert counts == [50] * 5 + [150]
    assert uar(test.labels, scores.argmax(axis=1)) > 0.7


def test_memory_grows_with_the_clips_and_the_model_does_not():
    node = KernelRidge(exact_up_to=500, landmarks=50)

    def measure(clips):
        data = curved(clips, 100)
        tracemalloc.start()
        (state,) = node.train(data, [{"penalty": 1.0}], rng())
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak, sum(array.nbytes for array in state.values())

    measure(600)  # Imports take memory too.
    (small_peak, small_model), (peak, model) = measure(2000), measure(8000)
    assert peak < 4.2 * small_peak and model == small_model


def test_the_request_for_the_largest_challenge_corpus_is_within_six_gigabytes():
    assert KernelRidge().memory(500, 1500) < 1.5 < 4 < KernelRidge().memory(28_652, 162_000) < 6
