import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.mixture import GaussianMixture

from paraling.learn import gmm
from paraling.learn.backend import Backend
from paraling.nodes.classifiers.gmm import ClassGmms
from paraling.nodes.transforms.ubm import Ubm

CPU = Backend()


def flat(mixture):
    return np.concatenate([mixture.weights, mixture.means, mixture.variances], axis=None)


@pytest.mark.parametrize("count", [1, 1000])
def test_statistics_match_the_definition(count, mixture, draw, literal, monkeypatch):
    monkeypatch.setattr(Backend, "cells", 1)
    frames = draw(mixture, count)
    posteriors, likelihoods = literal(mixture, frames)
    scorer = gmm.Scorer(mixture, CPU)
    (sums,), likelihood = scorer.statistics(CPU.batch([frames]), order=2)
    expected = posteriors.T @ np.column_stack([np.ones(count), frames, frames**2])
    np.testing.assert_allclose(sums, expected, rtol=1e-4, atol=1e-4)
    assert likelihood == scorer.log_likelihoods(CPU.batch([frames]))
    assert likelihood == pytest.approx([likelihoods.mean()], 1e-5)


def test_a_distant_frame_keeps_its_likelihood(mixture, literal):
    frames = np.full((1, 5), 90, dtype=np.float32)
    expected = literal(mixture, frames)[1][0]
    (likelihood,) = gmm.Scorer(mixture, CPU).log_likelihoods(CPU.batch([frames]))
    assert likelihood == pytest.approx(expected, 1e-5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_em_matches_scikit_learn(mixture, draw):
    frames = draw(mixture, 3000) + 0.3
    theirs = GaussianMixture(
        8,
        covariance_type="diag",
        tol=0,
        reg_covar=0,
        max_iter=5,
        init_params="random",
        weights_init=mixture.weights,
        means_init=mixture.means,
        precisions_init=1 / mixture.variances,
    ).fit(frames.astype(float))
    ours, curve = gmm.refine(mixture, frames, 5, 1e-4, CPU)
    expected = gmm.Gmm(theirs.weights_, theirs.means_, theirs.covariances_)
    np.testing.assert_allclose(flat(ours), flat(expected), atol=1e-4)
    assert -curve[-1] == pytest.approx(theirs.lower_bound_, 1e-5)


def test_scores_and_em_match_kaldi(mixture, draw, peer):
    clips = [draw(mixture, count) + 0.3 for count in (1, 200, 2000)]
    peer.give(mixture, clips)
    scores = peer.run("gmm-global-get-frame-likes --average=true gmm ark:feats ark,t:-")
    scorer = gmm.Scorer(mixture, CPU)
    np.testing.assert_allclose(scorer.log_likelihoods(CPU.batch(clips)), scores, rtol=1e-5)

    peer.run("gmm-global-acc-stats gmm ark:feats sums")
    theirs = peer.run("gmm-global-est --binary=false gmm sums -")[len(mixture) :]
    ours, _ = gmm.refine(mixture, np.concatenate(clips), 1, 1e-3, CPU)
    natural = [ours.weights, ours.means / ours.variances, 1 / ours.variances]
    np.testing.assert_allclose(np.concatenate(natural, axis=None), theirs, rtol=1e-3, atol=1e-4)


def test_a_planted_mixture_is_recovered(draw, examples, rng):
    means = 6.0 * np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * [1, 1000]
    planted = gmm.Gmm(np.full(4, 0.25), means, np.tile([1.0, 1e6], (4, 1)))
    state = Ubm(sizes=(4,)).fit(examples([draw(planted, 4000)]), rng).state
    found = (state["centre"] + state["means"] / state["gain"]) / [1, 1000]
    distances = cdist(found, means / [1, 1000])
    assert distances[linear_sum_assignment(distances)].max() < 0.15
    np.testing.assert_allclose(state["variances"] / state["gain"] ** 2, planted.variances, rtol=0.2)


def test_likelihood_rises_with_iterations_and_size_despite_silence(mixture, draw, rng):
    frames = rng.permutation(np.concatenate([draw(mixture, 4000), np.full((2000, 5), -4, "f")]))
    trained = list(gmm.train(frames, [3, 16, 40], 10, 0.01))
    assert [len(model) for model, _ in trained] == [3, 16, 40]
    assert trained[0][1][-1] > trained[1][1][-1] > trained[2][1][-1]
    for model, curve in trained:
        assert np.diff(curve).max() < 1e-3
        assert model.variances.min() == 0.01
        assert model.weights.sum() == pytest.approx(1)
    assert np.all(np.abs(trained[-1][0].means + 4) < 0.5, axis=1).sum() <= 2


def test_an_empty_component_stays_where_it_was(mixture, draw):
    frames = draw(mixture, 500)
    mixture.means[0] = 80
    refined, _ = gmm.refine(mixture, frames, 2, 0.01, CPU)
    assert (refined.means[0] == 80).all()
    assert 0 < refined.weights[0] < 1e-5


def test_ubm_sizes_are_sorted_and_scaled_down(mixture, draw, examples, rng, caplog):
    state = Ubm(sizes=(64, 2, 16)).fit(examples([draw(mixture, 750)]), rng).state
    assert [len(ubm) for ubm in gmm.unpack(state)] == [2, 7]
    assert "too few for 64 components, so 7 are used" in caplog.text
    assert len(state["curve"]) == 10


def test_class_gmms_tell_apart_what_one_gaussian_cannot(draw, examples, rng, caplog):
    corners = np.array([[[1, 1], [-1, -1]], [[1, -1], [-1, 1]]])
    classes = [gmm.Gmm(np.full(2, 0.5), means, np.full((2, 2), 0.3)) for means in corners]
    labels = np.arange(120) % 2
    data = examples([draw(classes[label], 20) for label in labels], labels=labels, dev=60)

    def accuracy(node):
        heldout = node.fit(data, rng).heldout
        return np.mean([scores.argmax() == labels[clip] for clip, scores in heldout.items()])

    assert accuracy(ClassGmms(components=1)) < 0.75
    assert not caplog.text
    assert accuracy(ClassGmms()) == 1
    assert "600 frames of the smallest class are too few for 1024 components" in caplog.text
