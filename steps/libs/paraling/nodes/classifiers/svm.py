"""The linear SVM of the Szeged paper (section 3.2), with its downsampling (section 3.3)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import svm
from paraling.learn.frames import Scaler
from paraling.learn.vectors import blocks, standardise
from paraling.metrics import balanced_weights
from paraling.nodes.classifier import Candidate
from paraling.nodes.classifiers.svr import Svr
from paraling.nodes.examples import Examples, joined
from paraling.nodes.support_vectors import SupportVectorMachine
from paraling.posteriors import best_scale, posteriors
from paraling.targets import Calibration


class Svm(SupportVectorMachine):
    """A linear C-SVC on standardised vectors, with a machine for each pair of classes.

    The machines' decisions are scaled to log odds and coupled into posteriors, which are averaged
    over the draws. The state has ``biases`` (draws, pairs), and whichever is smaller of ``normals``
    (draws, pairs, values) and the ``support`` vectors, by class, with their ``duals``.
    """

    balance: Literal["none", "weights", "downsample"] = Field(
        "weights",
        description="A rare class is helped by weighting its clips, by training on random draws "
        "with as many clips of each class as the rarest has, or not at all.",
    )
    draws: int = Field(
        100, ge=1, le=10_000, description="With downsampling, this many draws are averaged."
    )
    offsets: bool = Field(
        True,
        description="With two classes and `balance: weights`, the scores are also shifted to fit "
        "the held-out clips, if ten speakers or more gave each class. An SVM's bias favours the "
        "larger class on new speakers.",
    )

    def for_numbers(self) -> Svr | None:
        shared = self.model_dump(include=set(Svr.model_fields) - {"offsets"})
        return Svr(**shared) if self.balance == "weights" else None

    def calibration(self) -> Calibration:
        return replace(super().calibration(), offsets=self.offsets and self.balance == "weights")

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        data = data.subset(np.argsort(data.labels, kind="stable"))
        vectors, labels = joined(*data.inputs), data.labels
        scaler = standardise(vectors)
        costs = np.array([candidate["C"] for candidate in candidates])
        weights = np.ones(len(data))
        if self.balance == "weights":
            weights = balanced_weights(labels) * len(data)
        solved = svm.classify(vectors, labels, weights, self._drawn_clips(labels, rng), costs)
        precise, sizes = vectors.astype(np.float64), np.bincount(labels)
        for duals, biases in zip(*solved, strict=True):
            state, machines = scaler.state(), {"biases": biases}
            if biases.size <= len(vectors):
                machines["normals"] = svm.pair_sums(duals, sizes, precise).astype(np.float32)
            else:
                state |= {"support": vectors, "sizes": sizes}
                machines["duals"] = duals
            mean = state | {key: a.mean(axis=0, keepdims=True) for key, a in machines.items()}
            closest = np.concatenate([_margins(mean, b).min(axis=-1) for b in blocks(vectors)])
            # A softmax sets a class's margin against its rival's, and so counts it twice.
            scale = 2 * best_scale(closest[:, 0], labels)
            yield state | {key: scale * array for key, array in machines.items()}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        scaled = map(Scaler.load(state), blocks(joined(*inputs)))
        means = [posteriors(_scores_of_draws(state, block)).mean(axis=1) for block in scaled]
        return np.log(np.concatenate(means))

    def _drawn_clips(self, labels: Array, rng: np.random.Generator) -> list[Array]:
        """The clips of each draw: all of them, or as many of each class as the rarest has."""
        members = [np.flatnonzero(labels == k) for k in np.unique(labels)]
        size = min(map(len, members))
        if self.balance != "downsample" or size == max(map(len, members)):
            return [np.arange(len(labels))]
        return [
            np.sort(np.concatenate([rng.choice(clips, size, replace=False) for clips in members]))
            for _ in range(self.draws)
        ]


def _scores_of_draws(state: State, vectors: Array) -> Array:
    """(clips, draws, classes). Format 1 has ``weights`` for each class against the rest."""
    if "weights" in state:
        return np.tensordot(vectors, state["weights"], (1, 2)) + state["biases"]
    return svm.couple(_margins(state, vectors))


def _margins(state: State, vectors: Array) -> Array:
    """Each class's decisions against the others: (clips, draws, classes, classes − 1)."""
    if "normals" in state:
        decisions = np.tensordot(vectors, state["normals"], (1, 2))
    else:
        products = state["support"] @ vectors.T
        decisions = svm.pair_sums(state["duals"], state["sizes"], products).transpose(2, 0, 1)
    return svm.duels(decisions + state["biases"])
