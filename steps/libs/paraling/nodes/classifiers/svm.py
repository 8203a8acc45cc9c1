"""The linear SVM of the Szeged paper (section 3.2), with its downsampling (section 3.3)."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import selection, svm
from paraling.learn.frames import Scaler
from paraling.learn.vectors import standardise
from paraling.metrics import balanced_weights
from paraling.nodes.classifier import Candidate, Classifier
from paraling.nodes.examples import Examples, joined


class Svm(Classifier):
    """A linear C-SVC on standardised vectors, one class against the rest.

    Its state is ``weights`` (draws, classes, values) and ``biases`` (draws, classes), scaled so
    that each draw's softmax is a posterior.
    """

    takes = ("vector",)
    repeats = True
    memory_gb = 6

    costs: tuple[Annotated[float, Field(gt=0, le=1e6)], ...] = Field(
        (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0), min_length=1, description="Values of C to try"
    )
    balance: Literal["none", "weights", "downsample"] = Field(
        "weights", description="How classes are made equal, if at all"
    )
    draws: int = Field(100, ge=1, le=10_000, description="Downsampled SVMs to average")

    def candidates(self) -> list[Candidate]:
        return [{"C": cost} for cost in sorted(set(self.costs))]

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        vectors = joined(*data.inputs)
        scaler = standardise(vectors)
        costs = np.array([candidate["C"] for candidate in candidates])
        draws = [self._draw(data, clips) for clips in self._drawn_clips(data.labels, rng)]
        for weights, biases in zip(*svm.solve(vectors, draws, costs), strict=True):
            if data.num_classes == 2:
                weights, biases = np.hstack([weights, -weights]), np.hstack([biases, -biases])
            decisions = vectors @ weights.mean(axis=0).T + biases.mean(axis=0)
            scale = selection.best_scale(decisions, data.labels)
            yield scaler.state() | {"weights": scale * weights, "biases": scale * biases}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        weights, vectors = state["weights"], Scaler.load(state)(joined(*inputs))
        decisions = vectors @ weights.reshape(-1, weights.shape[2]).T
        decisions = decisions.reshape(-1, *weights.shape[:2]) + state["biases"]
        return np.log(selection.posteriors(decisions).mean(axis=1))

    def _drawn_clips(self, labels: Array, rng: np.random.Generator) -> list[Array]:
        """The clips of each SVM: all of them, or as many of each class as the rarest has."""
        members = [np.flatnonzero(labels == k) for k in np.unique(labels)]
        size = min(map(len, members))
        if self.balance != "downsample" or size == max(map(len, members)):
            return [np.arange(len(labels))]
        return [
            np.sort(np.concatenate([rng.choice(clips, size, replace=False) for clips in members]))
            for _ in range(self.draws)
        ]

    def _draw(self, data: Examples, clips: Array) -> svm.Draw:
        """Machines that set each class against the rest. Two classes share one."""
        labels, equal = data.labels[clips], self.balance == "none"
        weights = np.ones(len(clips)) if equal else balanced_weights(labels) * len(clips)
        classes = np.arange(data.num_classes if data.num_classes > 2 else 1)
        return svm.Draw(clips, weights, np.where(labels == classes[:, None], 1.0, -1.0))
