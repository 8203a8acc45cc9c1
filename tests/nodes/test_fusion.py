import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from examples import planted
from paraling import posteriors
from paraling.learn.selection import Selector
from paraling.metrics import uar
from paraling.nodes.fusion.linear_fusion import LinearFusion
from paraling.nodes.fusion.vote import Vote
from paraling.nodes.fusion.weighted_mean import WeightedMean
from paraling.targets import Calibration, Classes, Number

LABELS = (np.arange(2000) % 4 == 0).astype(int)
TWO = Classes.numbered(2)


def members(*gaps, seed=0):
    """Calibrated log posteriors of independent members, each with its own d'."""
    noise = np.random.default_rng(seed).normal(size=(len(gaps), len(LABELS)))
    gaps = np.array(gaps)[:, None]
    margins = np.maximum(gaps, 0.5) * (noise + gaps * (LABELS - 0.5))
    return posteriors.log_softmax(np.stack([np.zeros_like(margins), margins], axis=2))


def test_uar_is_balanced_accuracy():
    labels, decisions = np.random.default_rng(0).integers(4, size=(2, 50))
    assert uar(labels, decisions) == pytest.approx(balanced_accuracy_score(labels, decisions))


def test_late_fusion_is_balanced_logistic_regression():
    scores = members(2, 1, 0)
    state = LinearFusion(shrinkage=1e-6).learn(scores, LABELS, TWO)
    margins = (scores[:, :, 1] - scores[:, :, 0]).T
    peer = LogisticRegression(C=1e9, class_weight="balanced", tol=1e-10).fit(margins, LABELS)
    assert state["weights"] == pytest.approx(peer.coef_[0], abs=1e-3)
    assert np.diff(state["offsets"]) == pytest.approx(peer.intercept_, abs=1e-3)


def test_shrinkage_pulls_towards_equal_weights():
    weights = LinearFusion(shrinkage=1e6).learn(members(2, 0), LABELS, TWO)["weights"]
    assert weights == pytest.approx([0.5, 0.5], abs=0.01)


@pytest.mark.parametrize("node", [WeightedMean(), LinearFusion(), Vote()], ids=repr)
def test_a_useless_member_costs_next_to_nothing(node):
    state, test = node.learn(members(2, 0), LABELS, TWO), members(2, 0, seed=1)
    assert state["weights"][0] > state["weights"][1]
    assert uar(LABELS, node.combine(state, test).argmax(1)) > uar(LABELS, test[0].argmax(1)) - 0.01


def test_a_good_voter_outvotes_two_poor_ones():
    scores = members(4, 0.5, 0.5)
    fused = Vote().combine(Vote().learn(scores, LABELS, TWO), scores)
    assert np.array_equal(fused.argmax(axis=1), scores[0].argmax(axis=1))


def test_what_a_fusion_passes_on_lacks_the_flattery_of_fitting_on_noise():
    data = planted(["scores"] * 40, gap=0)
    fitted = LinearFusion().fit(data, np.random.default_rng(0))
    assert uar(data.labels, np.argmax(list(fitted.shown["dev"].values()), axis=1)) > 0.75
    assert uar(data.labels, np.argmax(list(fitted.heldout.values()), axis=1)) < 0.65


def test_the_threshold_has_the_best_uar_of_all():
    scores, labels = members(1)[0, :200].round(1), LABELS[:200]
    margins = scores[:, 1] - scores[:, 0]
    best = max(uar(labels, margins > cut) for cut in margins)
    assert uar(labels, margins > posteriors.best_threshold(scores, labels)) == pytest.approx(best)


def test_the_scale_undoes_a_planted_one():
    assert posteriors.best_scale(7 * members(1.5)[0], LABELS) == pytest.approx(1 / 7, rel=0.1)


@pytest.mark.parametrize("by", ["error", "loss"])
def test_the_selector_picks_the_best_candidate_unless_there_is_one_class(by):
    scores = members(0.5, 1, 1.5, 3)
    assert Selector(TWO, by).choose(scores, LABELS).index == 3
    assert Selector(TWO, by).choose(scores, 0 * LABELS).index == 1


def test_offsets_undo_a_planted_bias():
    biased = 3 * members(1.5)[0] + [0, 2]
    calibration = TWO.calibrate(biased, LABELS, Calibration(scale=True, offsets=True))
    assert TWO.outputs(biased, calibration) == pytest.approx(np.exp(members(1.5)[0]), abs=0.04)


def test_a_fusion_of_numbers_is_least_squares_in_any_unit():
    rng = np.random.default_rng(0)
    ages = rng.uniform(20, 80, 500)
    scores = 10 + 0.8 * ages + rng.normal(size=(2, 500)) * [[4], [9]]
    peer = np.linalg.lstsq(np.c_[scores.T, np.ones(500)], ages)[0]
    for unit in 1, 1000:
        state = LinearFusion(shrinkage=1e-6).learn(unit * scores[..., None], unit * ages, Number())
        assert [*state["weights"], *state["offsets"] / unit] == pytest.approx(peer, abs=1e-3)


def test_intervals_cover_nine_in_ten_new_numbers():
    rng = np.random.default_rng(0)
    truth = rng.uniform(20, 80, (2, 4000))
    scores = (30 + 0.5 * truth + 3 * rng.standard_t(4, truth.shape))[..., None]
    calibration = Number().calibrate(scores[0], truth[0], Calibration(scale=True))
    values, low, high = Number.outputs(scores[1], calibration).T
    assert np.mean((low <= truth[1]) & (truth[1] <= high)) == pytest.approx(0.9, abs=0.02)
    assert np.polyfit(values, truth[1], 1) == pytest.approx([1, 0], abs=1.5, rel=0.03)
