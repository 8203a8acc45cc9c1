"""The downsampled SVMs beside scikit-learn, and the frame DNN beside a plain torch loop."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from sklearn.svm import SVC

from benchmarks.race import Race
from paraling.arrays import Array
from paraling.nodes.classifiers.svm import Svm
from paraling.nodes.examples import Examples
from paraling.nodes.transforms.frame_dnn import FrameDnn


def races() -> Iterator[Race]:
    """Both on synthetic data, at a small corpus's size and at Cold's."""
    svm, rng = Svm(balance="downsample"), np.random.default_rng(0)
    for clips, rare in (950, 97), (9505, 970):
        data = _vectors(clips, rare)
        yield Race(
            "100 SVMs, 7 values of C",
            f"{clips} clips, {rare} of the rare class",
            50,
            partial(_all_draws, data, svm),
            {"scikit-learn": partial(_one_draw, data, svm)},
            peer_share=1 / svm.draws,
        )
    for clips in 100, 1000:
        frames = list(rng.normal(size=(clips, 570, 39)).astype(np.float32))
        index = np.arange(clips)
        data = Examples((frames,), index % 2, index, np.zeros(clips, bool), 2)
        dnn = FrameDnn(epochs=1)
        ours, plain = partial(dnn.train, data, [index], rng), partial(_plain_epoch, data, dnn)
        yield Race("frame DNN epoch", f"{570 * clips} frames", 2, ours, {"torch": plain})


def _vectors(clips: int, rare: int) -> Examples:
    """6373 values that are correlated, as ComParE's are, and classes that overlap."""
    rng = np.random.default_rng(0)
    labels = (np.arange(clips) < rare).astype(np.int64)
    factors = rng.standard_normal((clips, 200), np.float32) + np.float32(0.1) * labels[:, None]
    vectors = (factors @ rng.standard_normal((200, 6373)) / 200**0.5).astype(np.float32)
    vectors += rng.standard_normal(vectors.shape, np.float32)
    return Examples((list(vectors),), labels, np.arange(clips), np.zeros(clips, bool), 2)


def _all_draws(data: Examples, svm: Svm) -> None:
    list(svm.train(data, svm.candidates(), np.random.default_rng(0)))


def _one_draw(data: Examples, svm: Svm) -> None:
    drawn = data.subset(np.arange(2 * data.labels.sum()))
    vectors = np.array(drawn.inputs[0])
    vectors = (vectors - vectors.mean(axis=0)) / vectors.std(axis=0)
    for cost in svm.costs:
        SVC(kernel="linear", C=cost).fit(vectors, drawn.labels)


def _plain_epoch(data: Examples, dnn: FrameDnn) -> None:
    """The same network and batches in float32, from frames in memory, with torch's defaults."""
    frames = torch.from_numpy(np.concatenate(data.inputs[0]))
    lengths: Array = np.array([len(clip) for clip in data.inputs[0]])
    labels = torch.from_numpy(np.repeat(data.labels, lengths))
    sizes = [dnn.context * frames.shape[1], *dnn.hidden]
    net = torch.nn.Sequential()
    for k in range(len(dnn.hidden)):
        net.append(torch.nn.Linear(sizes[k], sizes[k + 1])).append(torch.nn.ReLU())
    net.append(torch.nn.Linear(sizes[-1], data.num_classes))
    adam, around = torch.optim.Adam(net.parameters()), torch.arange(dnn.context) - dnn.context // 2
    for batch in torch.randperm(len(frames)).split(dnn.batch):
        inputs = frames[(batch[:, None] + around).clamp(0, len(frames) - 1)].flatten(1)
        adam.zero_grad()
        torch.nn.functional.cross_entropy(net(inputs), labels[batch]).backward()
        adam.step()
