"""The SVM and the SVR, against scikit-learn's LibSVM on the vectors themselves."""

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.utils.class_weight import compute_sample_weight

from paraling.errors import UserError
from paraling.learn import interior_point, svm
from paraling.metrics import balanced_weights, uar
from paraling.nodes.classifiers.svm import Svm
from paraling.nodes.classifiers.svr import Svr
from paraling.nodes.examples import Examples
from paraling.targets import Classes, Number


def rng(seed=0):
    return np.random.default_rng(seed)


def examples(vectors, labels, target):
    speakers = np.arange(len(labels))
    return Examples((vectors.astype(np.float32),), labels, speakers, speakers % 3 == 2, target)


def classes(count, clips, width, gap=2.0, seed=0):
    """Classes of unequal sizes."""
    labels = rng(seed).choice(count, clips, p=np.arange(2, count + 2) / sum(range(2, count + 2)))
    labels.sort()
    centres = rng(9).normal(size=(count, width)) * gap / width**0.5
    vectors = centres[labels] + rng(seed + 1).normal(size=(clips, width))
    return examples(vectors, labels, Classes.numbered(count))


@pytest.fixture(params=["libsvm", "interior point"])
def solver(request, monkeypatch):
    """Each solver alone. It gives the tolerance at which the peer is as precise."""
    if request.param == "libsvm":
        monkeypatch.setattr(svm, "OVERHEAD_STEPS", 10**7)
        monkeypatch.delattr(interior_point, "solve")
        return 1e-3
    monkeypatch.setattr(svm._LibSvm, "path", lambda *_, **__: [])
    return 1e-5


@pytest.mark.parametrize("width", [5, 300])
@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("balance", [None, "balanced"])
def test_every_pair_gets_libsvms_decisions_along_the_grid(balance, count, width, solver):
    data, costs = classes(count, 150, width), np.array([1e-3, 1e-2, 0.1, 1, 10])
    vectors, weights = data.inputs[0], compute_sample_weight(balance, data.labels)
    solved = svm.classify(vectors, data.labels, weights, [np.arange(150)], costs)
    for cost, duals, biases in zip(costs, *solved, strict=True):
        peer = SVC(kernel="linear", C=cost, class_weight=balance, tol=solver)
        peer.set_params(decision_function_shape="ovo")
        expected = peer.fit(vectors, data.labels).decision_function(vectors).reshape(150, -1)
        ours = vectors @ svm.pair_sums(duals, np.bincount(data.labels), vectors)[0].T + biases
        errors = (-ours if count == 2 else ours) - expected
        # With weights and a small C, LibSVM's bias is any one of many that tie.
        tied = balance and cost < 0.1
        np.testing.assert_allclose(errors, errors.mean(axis=0) * bool(tied) + 0 * errors, atol=0.02)


@pytest.mark.parametrize("clips", range(150, 155))
def test_a_weighted_svm_with_a_tiny_c_still_tells_classes_apart(clips, solver):
    data = classes(3, clips, 5, gap=5)
    (state,) = Svm().train(data, [{"C": 1e-5}], rng())
    assert uar(data.labels, Svm().score(state, *data.inputs).argmax(axis=1)) > 0.9


def test_many_classes_are_decided_as_by_libsvms_vote():
    data, test = classes(6, 300, 40), classes(6, 500, 40, seed=5).inputs[0]
    (state,) = Svm().train(data, [{"C": 0.01}], rng())
    scaler = StandardScaler().fit(data.inputs[0])
    peer = SVC(kernel="linear", C=0.01, class_weight="balanced")
    peer.fit(scaler.transform(data.inputs[0]), data.labels)
    # A class that wins all five of its duels has five votes. Other clips are ties to LibSVM.
    clear = peer.decision_function(scaler.transform(test)).max(axis=1) > 4.5
    agree = Svm().score(state, test).argmax(axis=1) == peer.predict(scaler.transform(test))
    assert clear.mean() > 0.9 and agree[clear].mean() > 0.97


def test_coupling_recovers_the_posteriors_behind_consistent_odds():
    logs, (i, j) = np.log(rng().dirichlet(np.ones(5), 3)), np.triu_indices(5, 1)
    np.testing.assert_allclose(svm.couple(svm.duels(logs[:, i] - logs[:, j])), logs)


def test_many_machines_are_kept_as_duals_and_score_as_their_normals_do():
    data, node = classes(5, 60, 200), Svm(balance="downsample", draws=30)
    (state,) = node.train(data, [{"C": 0.01}], rng())
    normals = svm.pair_sums(state["duals"], state["sizes"], state["support"])
    assert sum(array.size for array in state.values()) < normals.size / 2
    primal = {key: state[key] for key in ("centre", "gain", "biases")} | {"normals": normals}
    (test,) = classes(5, 40, 200, seed=3).inputs
    np.testing.assert_allclose(node.score(state, test), node.score(primal, test), atol=1e-4)


@pytest.mark.parametrize(("rare", "gap"), [(30, 0.2), (60, 0.2), (60, 3.0)])
def test_the_interior_point_method_copes_with_repeated_and_constant_values(rare, gap):
    signs = np.where(np.arange(120) < rare, 1.0, -1.0)
    vectors = (rng().normal(size=(120, 8)) + gap * signs[:, None]).cumsum(axis=1) / 3
    vectors = np.c_[vectors, vectors[:, -1], np.zeros(120)]  # As thresholded posteriors have.
    weights, costs = np.where(signs > 0, 120 / rare - 1, 1.0), np.array([1e-5, 1e-2, 1, 10])
    solved = interior_point.solve(vectors, signs, *np.sort([0 * signs, signs * weights], 0), costs)
    for cost, duals, bias in zip(costs, *solved, strict=True):
        peer = SVC(kernel="linear", C=cost, tol=1e-9).fit(vectors, signs, sample_weight=weights)
        expected = peer.decision_function(vectors)
        ours = vectors @ (duals @ vectors) + bias
        assert ours == pytest.approx(expected, abs=0.002 * expected.std())


def test_values_of_c_that_outlast_libsvm_still_reach_the_optimum(monkeypatch):
    labels, costs, handed = np.arange(300) // 150, np.array([1e-3, 100]), []
    factors = rng().normal(size=(300, 20)) + 0.2 * labels[:, None]
    vectors, solve = np.pad(factors, ((0, 0), (0, 380))).astype(np.float32), interior_point.solve
    monkeypatch.setattr(interior_point, "solve", lambda *a: handed.extend(a[-1]) or solve(*a))
    solved = svm.classify(vectors, labels, np.ones(300), [np.arange(300)], costs)
    assert handed == [100]
    for cost, duals, bias in zip(costs, *solved, strict=True):
        expected = SVC(kernel="linear", C=cost).fit(factors, labels).decision_function(factors)
        ours = vectors @ svm.pair_sums(duals, [150, 150], vectors)[0, 0] + bias[0]
        assert -ours == pytest.approx(expected, abs=0.02)


def test_an_interior_point_method_that_does_not_converge_is_an_error(monkeypatch):
    monkeypatch.setattr(interior_point, "MOST_ITERATIONS", 3)
    with pytest.raises(UserError, match=r"C = 0\.1 did not converge"):
        list(Svm().train(classes(2, 400, 4), [{"C": 0.1}], rng()))


def test_the_gram_matrix_is_whole_across_its_strips():
    vectors = rng().normal(size=(2100, 3)).astype(np.float32)
    np.testing.assert_allclose(svm._gram(vectors), vectors @ vectors.T, atol=1e-5)


@pytest.mark.parametrize("width", [5, 300])
def test_the_svr_is_libsvms_in_the_labels_own_unit(width, solver):
    vectors = rng().normal(3, 2, size=(200, width))
    ages = 50 + 4 * vectors[:, :4].sum(axis=1) + rng(1).normal(0, 5, 200)
    data, node = examples(vectors[:150], ages[:150], Number()), Svr(costs=(1e-3, 0.1, 10))
    scaled = StandardScaler().fit(vectors[:150]).transform(vectors)
    for cost, state in zip(node.costs, node.train(data, node.candidates(), rng()), strict=True):
        peer = SVR(kernel="linear", C=cost * ages[:150].std(), epsilon=0)
        expected = peer.fit(scaled[:150], ages[:150]).predict(scaled)
        np.testing.assert_allclose(node.score(state, vectors)[:, 0], expected, atol=0.2)


def test_only_the_weighted_svm_has_a_counterpart_for_numbers():
    assert Svm(costs=(1.0,), tune="folds").for_numbers() == Svr(costs=(1.0,), tune="folds")
    assert Svm(balance="none").for_numbers() is Svm(balance="downsample").for_numbers() is None
    with pytest.raises(UserError, match="--target number"):
        Svr().fit(classes(2, 30, 4), rng())


def test_a_weighted_svm_on_many_values_is_calibrated_for_the_rare_class():
    """Classes that separate in train leave the weights nothing to do, and the bias then leans."""

    def patients(clips, seed):
        labels = (np.arange(clips) % 5 == 0).astype(int)
        vectors = rng(seed).normal(size=(clips, 1500)) + 0.09 * labels[:, None]
        return examples(vectors, labels, Classes.numbered(2))

    def calibration_error(node):
        test = patients(3000, 1)
        ill = node.apply(node.fit(patients(750, 0), rng()).state, *test.inputs)[:, 1]
        excess = balanced_weights(test.labels) * (test.labels - ill)
        return np.abs(np.bincount((10 * ill).astype(int), excess)).sum()

    assert calibration_error(Svm(costs=(0.01,))) < 0.06
    assert calibration_error(Svm(costs=(0.01,), offsets=False)) > 0.15
