from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.stats import multivariate_normal

from paraling.learn import gmm, variability
from paraling.learn.backend import Backend
from paraling.learn.frames import Scaler
from paraling.nodes.transforms.ivector import Ivector

PLAIN = Scaler(np.zeros(5, np.float32), np.ones(5, np.float32)).state()


@pytest.fixture
def loadings(rng):
    """A matrix T in the frames' own units."""
    return 0.25 * rng.normal(size=(8, 5, 3))


def state_of(ubm, loadings):
    return PLAIN | gmm.pack([ubm]) | {"matrix": loadings / np.sqrt(ubm.variances)[..., None]}


def test_extraction_matches_the_closed_form(mixture, loadings, draw, literal, monkeypatch):
    monkeypatch.setattr(variability, "BLOCK_CLIPS", 2)
    clips = [draw(mixture, count) + 0.2 for count in (1, 30, 500)]
    vectors = Ivector().apply(state_of(mixture, loadings), clips)
    matrix, inverse = loadings.reshape(40, 3), np.diag(1 / mixture.variances.ravel())
    for clip, vector in zip(clips, vectors, strict=True):
        posteriors, _ = literal(mixture, clip)
        counts = np.diag(np.repeat(posteriors.sum(axis=0), 5))
        firsts = posteriors.T.dot(clip).ravel() - counts @ mixture.means.ravel()
        covariance = np.linalg.inv(np.eye(3) + matrix.T @ inverse @ counts @ matrix)
        np.testing.assert_allclose(vector, covariance @ matrix.T @ inverse @ firsts, atol=1e-5)


def test_extraction_matches_kaldi(mixture, loadings, draw, peer):
    clips = [draw(mixture, count) + 0.2 for count in (1, 30, 500)]
    peer.give(mixture, clips)
    # Kaldi keeps the means in T's first column, with a large prior mean for that dimension.
    matrices = np.concatenate([mixture.means[..., None] / 1e5, loadings], axis=2)
    triangles = [np.diag(1 / row)[np.tril_indices(5)] for row in mixture.variances]
    (peer.folder / "extractor").write_text(
        f"<IvectorExtractor> <w> [ ]\n<w_vec> {peer.text(mixture.weights)}"
        f"<M> 8 {''.join(map(peer.text, matrices))}<SigmaInv> {''.join(map(peer.text, triangles))}"
        "<IvectorOffset> 1e5 </IvectorExtractor>\n"
    )
    peer.run("gmm-global-get-post --n=8 gmm ark:feats ark:posteriors")
    theirs = peer.run("ivector-extract extractor ark:feats ark:posteriors ark,t:-").reshape(3, 4)
    ours = Ivector().apply(state_of(mixture, loadings), clips)
    np.testing.assert_allclose(ours, theirs[:, 1:], atol=1e-4)


def test_the_curve_is_the_marginal_likelihood(rng):
    ubm = gmm.Gmm(np.ones(1), np.zeros((1, 5)), np.ones((1, 5)))
    matrix, clip = rng.normal(size=(1, 5, 2)), rng.normal(size=(4, 5)).astype(np.float32)
    blocks = variability.collect([clip], Scaler.load(PLAIN), ubm, Backend())
    _, gain = variability.Extractor(matrix, Backend()).improved(blocks)
    shared = np.tile(matrix[0], (4, 1))
    with_it, without = (
        multivariate_normal(cov=np.eye(20) + part).logpdf(clip.ravel())
        for part in (shared @ shared.T, 0)
    )
    assert gain == pytest.approx((with_it - without) / 4, 1e-5)


def test_a_planted_subspace_is_recovered(mixture, loadings, draw, examples, rng):
    ubm = replace(mixture, means=6 * mixture.means)
    factors = rng.normal(size=(400, 3))
    clips = [draw(replace(ubm, means=ubm.means + loadings @ w), 150) for w in factors]
    node = Ivector(dim=3)
    state = node.fit(examples(clips, models=(PLAIN | gmm.pack([ubm]),)), rng).state
    found = (state["matrix"] * np.sqrt(ubm.variances)[..., None]).reshape(40, 3)
    assert np.degrees(subspace_angles(found, loadings.reshape(40, 3))).max() < 5
    vectors = node.apply(state, clips)
    assert np.linalg.lstsq(vectors, factors)[1].max() < 0.05 * len(clips)
    np.testing.assert_allclose(np.cov(vectors.T), np.eye(3), atol=0.05)
    assert len(state["curve"]) == 10
    assert np.diff(state["curve"]).max() < 1e-9 < state["curve"][0] - state["curve"][-1]


def test_blocks_on_disk_train_the_same_matrix(mixture, draw, examples, monkeypatch):
    data = examples([draw(mixture, 50) for _ in range(20)], models=(PLAIN | gmm.pack([mixture]),))
    whole = Ivector(dim=4).fit(data, np.random.default_rng(1)).state
    monkeypatch.setattr(variability, "SPOOL_BYTES", 1000)
    monkeypatch.setattr(variability, "BLOCK_CLIPS", 3)
    spilt = Ivector(dim=4).fit(data, np.random.default_rng(1)).state
    np.testing.assert_allclose(spilt["matrix"], whole["matrix"], atol=1e-9)


@pytest.fixture
def opposed(draw, examples):
    """Classes that move two clusters in opposite ways, which only the last UBM can see."""
    centres = np.outer([-4, 4], np.eye(5)[0])
    ubms = [gmm.Gmm(np.full(k, 1 / k), np.zeros((k, 5)), np.full((k, 5), 9.0)) for k in (1, 2)]
    ubms.append(gmm.Gmm(np.full(4, 0.25), np.tile(centres, (2, 1)), np.ones((4, 5))))
    labels, shift = np.arange(120) % 2, np.outer([-1, 1], np.eye(5)[1])
    truths = [gmm.Gmm(np.full(2, 0.5), centres + s * shift, np.ones((2, 5))) for s in (-1, 1)]
    clips = [draw(truths[label], 40) for label in labels]
    return examples(clips, labels=labels, dev=40, models=(PLAIN | gmm.pack(ubms),))


def test_dev_chooses_the_size_and_nothing_else(opposed):
    fitted = Ivector(dim=3).fit(opposed, np.random.default_rng(1))
    assert fitted.chosen == {"components": 4}
    fewer = Ivector(dim=3).fit(opposed.subset(np.arange(100)), np.random.default_rng(1))
    np.testing.assert_array_equal(fewer.state["matrix"], fitted.state["matrix"])


@pytest.mark.parametrize("dev", [0, 1])
def test_without_two_classes_in_dev_the_middle_size_is_used(dev, opposed, rng, caplog):
    fitted = Ivector(dim=3).fit(opposed.subset(np.arange(80 + dev)), rng)
    assert fitted.chosen == {"components": 2}
    assert "fixed at 2" in caplog.text
