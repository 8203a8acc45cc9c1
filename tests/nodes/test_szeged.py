import os
from dataclasses import replace

import numpy as np
import pytest
import torch

from examples import planted
from paraling.errors import UserError
from paraling.learn import networks, splicing
from paraling.learn.frames import Scaler
from paraling.learn.sampling import probabilistic_batches
from paraling.nodes.classifiers.dnn_ensemble import DnnEnsemble
from paraling.nodes.classifiers.frame_combination import FrameCombination
from paraling.nodes.classifiers.svm import Svm
from paraling.nodes.examples import Examples
from paraling.nodes.transforms import frame_dnn
from paraling.nodes.transforms.frame_dnn import FrameDnn
from paraling.nodes.transforms.segment_means import SegmentMeans
from paraling.nodes.transforms.thresholded import Thresholded
from paraling.targets import Classes

CPU = torch.device("cpu")
TINY = {"hidden": (16,), "batch": 64, "rate": 0.01}


def rng():
    return np.random.default_rng(0)


def skewed(seed):
    generator = np.random.default_rng(seed)
    labels = (np.arange(900) % 10 == 0).astype(int)
    vectors = np.c_[generator.normal(size=(900, 4)) + 0.7 * labels[:, None], np.full(900, 3.0)]
    speakers = np.arange(900) // 30
    return Examples(
        (vectors.astype(np.float32),), labels, speakers, speakers >= 20, Classes.numbered(2)
    )


@pytest.mark.parametrize(("balance", "even"), [("weights", 1), ("downsample", 1), ("none", 0)])
def test_balanced_models_give_balanced_posteriors(balance, even):
    node, test = Svm(balance=balance, draws=20), skewed(1)
    scores = node.apply(node.fit(skewed(0), rng()).state, *test.inputs)
    own = [scores[test.labels == k, k].mean() for k in (0, 1)]
    recalls = [(scores[test.labels == k, k] > 0.5).mean() for k in (0, 1)]
    assert (abs(own[0] - own[1]) < 0.1 and abs(recalls[0] - recalls[1]) < 0.2) == even


def test_dev_scores_come_from_train_alone_and_the_refit_sees_dev():
    data, node = skewed(0), Svm(costs=(0.1,), calibrate=False)
    flipped = replace(data, labels=np.where(data.tuning, 1 - data.labels, data.labels))
    first, second = node.fit(data, rng()), node.fit(flipped, rng())
    assert np.array_equal(list(first.heldout.values()), list(second.heldout.values()))
    assert not np.allclose(first.state["normals"], second.state["normals"])


@pytest.mark.parametrize(("classes", "size"), [(2, 50), (3, 150)])
def test_thresholded_posteriors_are_the_papers_shares(classes, size):
    frames = rng().dirichlet([0.3] * classes, 200).astype(np.float32)
    frames[:2, 0] = 1.0, 0.5
    shares = [
        (frames[:, c] >= np.float32(k / 50)).mean() for c in range(classes) for k in range(1, 51)
    ]
    assert Thresholded().extract(frames) == pytest.approx(shares[:size])


def test_segment_means():
    frames = np.arange(20 * 141, dtype=np.float32).reshape(20, 141)
    expected = [*frames.reshape(10, 2, 141).mean(axis=1).ravel(), 20]
    assert SegmentMeans().extract(frames).tolist() == expected and len(expected) == 1411
    assert SegmentMeans().extract(frames[:1]).tolist() == [*np.tile(frames[0], 10), 1]


@pytest.mark.parametrize(
    ("rule", "priors", "winner"),
    [("mean", 0.5, 0), ("majority", 0.5, 0), ("product", 0.5, 1), ("mean", 0.95, 1)],
)
def test_the_direct_combinations(rule, priors, winner):
    frames = np.array([[0.9, 0.1], [0.9, 0.1], [0.001, 0.999]])
    scores = FrameCombination(rule=rule).score({"priors": np.array([priors, 1 - priors])}, [frames])
    assert scores.argmax() == winner


@pytest.mark.parametrize(("balance", "share"), [(1, 0.5), (0.5, 0.3), (0, 0.1)])
def test_probabilistic_sampling(balance, share):
    labels = skewed(0).labels
    drawn = next(probabilistic_batches(labels, balance, 20_000, rng()))
    assert labels[drawn].mean() == pytest.approx(share, abs=0.01)


def test_an_epoch_shows_each_window_once_with_its_clips_label(monkeypatch):
    monkeypatch.setattr(splicing, "BUFFER_FRAMES", 5)
    clips = [np.array(values, np.float32)[:, None] for values in ([1, 2, 3], [7], [4, 5, 6, 8])]
    scaler, lengths = Scaler(np.zeros(1), np.ones(1)), np.array([3, 1, 4])
    batches = splicing.shuffled_batches(clips, np.arange(3), lengths, scaler, 3, 1, CPU, rng())
    shown = {(*x[0].tolist(), int(y)) for (x, y), _ in zip(batches, range(8), strict=False)}
    assert shown == {
        (1, 1, 2, 0), (1, 2, 3, 0), (2, 3, 3, 0), (7, 7, 7, 1),
        (4, 4, 5, 2), (4, 5, 6, 2), (5, 6, 8, 2), (6, 8, 8, 2),
    }  # fmt: skip


def test_the_frame_dnn_spends_whole_train_speakers_and_learns():
    data, node = planted(["frames"], classes=3), FrameDnn(**TINY)
    fitted = node.fit(data, rng())
    spent = np.isin(np.arange(len(data)), fitted.spent)
    assert spent.sum() == 16 and not (spent & data.tuning).any()
    assert not set(data.speakers[spent]) & set(data.speakers[~spent])
    outputs = list(node.apply(fitted.state, *data.inputs))
    assert [len(output) for output in outputs] == [len(clip) for clip in data.inputs[0]]
    assert np.mean([output.mean(axis=0).argmax() for output in outputs] == data.labels) > 0.9


def test_cross_fitted_posteriors_are_unbiased_where_the_networks_own_are_not():
    data = planted(["frames"], gap=0)
    marks = rng().normal(size=(len(data), 8)).astype(np.float32)
    data = replace(data, inputs=([c + 3 * m for c, m in zip(data.inputs[0], marks, strict=True)],))
    node = FrameDnn(**TINY | {"hidden": (64,), "folds": 4, "epochs": 20})
    fitted, (train, _) = node.fit(data, rng()), data.sides()
    assert sorted(fitted.heldout) == list(train) and not fitted.spent

    def accuracy(outputs):
        return np.mean([output.mean(axis=0).argmax() for output in outputs] == data.labels[train])

    assert accuracy(node.apply(fitted.state, *data.subset(train).inputs)) > 0.95
    assert accuracy(fitted.heldout[i] for i in train) < 0.7


def test_posteriors_are_those_of_torchs_own_layers_on_each_clip_alone(monkeypatch):
    monkeypatch.setattr(frame_dnn, "RUN", 100)
    monkeypatch.setattr(frame_dnn, "BLOCK", 17)
    data, node = planted(["frames"], classes=3), FrameDnn(**TINY, folds=3, context=5, epochs=1)
    state = node.fit(data, rng()).state
    # The last clip is alone in its run, and has no frame for two of the networks.
    clips = [data.inputs[0][0][:2], *data.inputs[0][:6], np.vstack(data.inputs[0][:5])]
    clips.append(clips[0][:1])
    w1, b1, w2, b2 = (torch.tensor(state[f"layer{k}"]) for k in range(4))
    linear = torch.nn.functional.linear
    for clip, posteriors in zip(clips, node.apply(state, clips), strict=True):
        for t in range(len(clip)):
            window = Scaler.load(state)(clip.take(range(t - 2, t + 3), axis=0, mode="clip"))
            hidden = linear(torch.tensor(window.ravel()), w1[t % 3], b1[t % 3]).relu()
            expected = linear(hidden, w2[t % 3], b2[t % 3]).softmax(0).numpy()
            assert posteriors[t] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    "node",
    [DnnEnsemble(**TINY, networks=3), FrameDnn(**TINY, folds=4, max_frames=640)],
    ids=["ensemble", "cross-fit"],
)
def test_networks_that_train_together_learn_what_they_do_alone(node, monkeypatch):
    monkeypatch.setenv("PARALING_DEVICE", "cpu")
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)  # bfloat16 would round differently.
    data = planted(node.takes)
    alone = node.fit(data, rng()).state
    monkeypatch.setitem(networks.TOGETHER, "cpu", 16)
    together = node.fit(data, rng()).state
    assert not np.array_equal(together["curve"], alone["curve"])
    for ours, expected in zip(*map(networks.layers_of, (together, alone)), strict=True):
        np.testing.assert_allclose(ours, expected, atol=2e-3)


@pytest.mark.parametrize("folds", [None, 3])
@pytest.mark.parametrize("known", [True, False])
def test_the_frame_dnn_asks_for_dev_only_where_dev_changes_it(folds, known):
    data = planted(["frames"])
    if not known:
        data = replace(data, speakers=data.tuning.astype(int), speakers_known=False)
    node = FrameDnn(**TINY, folds=folds, epochs=1)
    with_dev, without = (node.fit(d, rng()).state for d in (data, data.subset(data.sides()[0])))
    assert node.reads_dev(known) != np.array_equal(with_dev["layer0"], without["layer0"])


def test_one_train_speaker_is_refused_with_the_number_needed():
    with pytest.raises(UserError, match="at least 2"):
        FrameDnn(**TINY).fit(planted(["frames"], speakers=2), rng())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_the_gpu_gives_the_cpus_posteriors(monkeypatch):
    data, node = planted(["frames"]), FrameDnn(**TINY)
    monkeypatch.setitem(os.environ, "PARALING_DEVICE", "cuda")
    state = node.fit(data, rng()).state
    on_gpu = np.concatenate(list(node.apply(state, *data.inputs)))
    monkeypatch.setitem(os.environ, "PARALING_DEVICE", "cpu")
    assert np.concatenate(list(node.apply(state, *data.inputs))) == pytest.approx(on_gpu, abs=1e-3)
