"""The SVMs beside scikit-learn, and the frame DNN beside a tuned torch loop, on synthetic data.

scikit-learn gets one Gram matrix for all draws, and ends a search once a larger C changes nothing.
On many values we call it in the same way, so that race only shows what we add to it. On few, our
interior-point solver does the work.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.race import Race
from paraling.arrays import Array
from paraling.learn.device import mixed_precision
from paraling.metrics import uar
from paraling.nodes.classifiers.svm import Svm
from paraling.nodes.examples import Examples
from paraling.nodes.transforms.frame_dnn import FrameDnn
from paraling.targets import Classes


def races() -> Iterator[Race]:
    """Each at a small corpus's size, and at Cold's."""
    rng = np.random.default_rng(0)
    for values, draws in (6373, 25), (50, 1):
        for clips, rare in (950, 97), (9505, 970):
            data, svm = _vectors(clips, rare, values), Svm(balance="downsample", draws=draws)
            yield Race(
                f"SVM on {values} values: 7 values of C",
                f"{clips} clips, {rare} of the rare class, draws: {draws}",
                partial(_our_svms, data, svm),
                {"scikit-learn": partial(_their_svms, data, svm)},
            )
    pairs = rng.integers(2, size=(500, 2, 1000))  # The selector takes hundreds of UARs in a fit.
    yield Race(
        "UAR",
        "500 times 1000 clips",
        lambda: [uar(*pair) for pair in pairs],
        {"scikit-learn": lambda: [balanced_accuracy_score(*pair) for pair in pairs]},
    )
    for clips in 100, 400:
        data = _examples(list(rng.standard_normal((clips, 570, 39), np.float32)), clips // 2)
        dnn = FrameDnn(epochs=1)
        ours = partial(dnn.train, data, [np.arange(clips)], rng)
        theirs = partial(_their_epoch, data, dnn)
        yield Race("frame DNN epoch", f"{570 * clips} frames", ours, {"torch": theirs})


def _examples(clips: list[Array], rare: int) -> Examples:
    order = np.arange(len(clips))
    return Examples((clips,), (order < rare).astype(int), order, order < 0, Classes.numbered(2))


def _vectors(clips: int, rare: int, values: int) -> Examples:
    """Values that are correlated, as ComParE's are, and classes that overlap."""
    rng = np.random.default_rng(0)
    factors = rng.standard_normal((clips, 200), np.float32)
    factors[:rare] += 0.1
    vectors = factors @ rng.standard_normal((200, values), np.float32) / 200**0.5
    return _examples(list(vectors + rng.standard_normal(vectors.shape, np.float32)), rare)


def _our_svms(data: Examples, svm: Svm) -> None:
    list(svm.train(data, svm.candidates(), np.random.default_rng(0)))


def _their_svms(data: Examples, svm: Svm) -> None:
    rng, rare = np.random.default_rng(0), np.flatnonzero(data.labels)
    frequent = np.flatnonzero(data.labels == 0)
    vectors = StandardScaler(copy=False).fit_transform(np.array(data.inputs[0]))
    draws = [np.r_[rare, rng.choice(frequent, len(rare), replace=False)] for _ in range(svm.draws)]
    used = np.unique(draws)
    vectors, labels = vectors[used], data.labels[used]
    gram = vectors @ vectors.T
    for clips in np.searchsorted(used, draws):
        own = gram[np.ix_(clips, clips)].astype(np.float64)
        for cost in svm.costs:
            machine = SVC(kernel="precomputed", C=cost).fit(own, labels[clips])
            if np.abs(machine.dual_coef_).max() < cost:
                break


def _their_epoch(data: Examples, dnn: FrameDnn) -> None:
    """The same network and batches, from frames in memory, with fused Adam and any bfloat16."""
    frames = torch.from_numpy(np.concatenate(data.inputs[0]))
    labels = torch.from_numpy(np.repeat(data.labels, [len(clip) for clip in data.inputs[0]]))
    sizes = [dnn.context * frames.shape[1], *dnn.hidden]
    windows, net = frames.reshape(-1).unfold(0, sizes[0], frames.shape[1]), torch.nn.Sequential()
    for k in range(len(dnn.hidden)):
        net.extend([torch.nn.Linear(sizes[k], sizes[k + 1]), torch.nn.ReLU(inplace=True)])
    net.append(torch.nn.Linear(sizes[-1], data.num_classes))
    adam = torch.optim.Adam(net.parameters(), fused=True)
    for batch in torch.randperm(len(windows)).split(dnn.batch):
        with mixed_precision(frames.device):
            logits = net(windows.index_select(0, batch))
            loss = torch.nn.functional.cross_entropy(logits, labels[batch + dnn.context // 2])
        adam.zero_grad()
        loss.backward()
        adam.step()
