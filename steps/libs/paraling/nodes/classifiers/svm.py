"""The linear SVM of the Szeged paper (section 3.2), with its downsampling (section 3.3)."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import selection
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
        gram = vectors @ vectors.T
        costs = np.array([candidate["C"] for candidate in candidates])
        draws = self._draws(data.labels, rng)
        coefs = np.zeros((len(costs), len(draws), data.num_classes, len(data)), dtype=np.float32)
        offsets = np.zeros(coefs.shape[:3])
        for number, clips in enumerate(draws):
            part = gram if len(clips) == len(gram) else gram.take(clips, 0).take(clips, 1)
            solution, offsets[:, number] = self._solve(part, data.labels[clips], costs)
            coefs[:, number][..., clips] = solution
        for coef, biases in zip(coefs, offsets, strict=True):
            weights = (coef.reshape(-1, len(data)) @ vectors).reshape(*biases.shape, -1)
            decisions = vectors @ weights.mean(axis=0).T + biases.mean(axis=0)
            scale = selection.best_scale(decisions, data.labels)
            yield scaler.state() | {"weights": scale * weights, "biases": scale * biases}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        weights, vectors = state["weights"], Scaler.load(state)(joined(*inputs))
        decisions = vectors @ weights.reshape(-1, weights.shape[2]).T
        decisions = decisions.reshape(-1, *weights.shape[:2]) + state["biases"]
        return np.log(selection.posteriors(decisions).mean(axis=1))

    def _draws(self, labels: Array, rng: np.random.Generator) -> list[Array]:
        """The clips of each SVM: all of them, or as many of each class as the rarest has."""
        members = [np.flatnonzero(labels == k) for k in np.unique(labels)]
        size = min(map(len, members))
        if self.balance != "downsample" or size == max(map(len, members)):
            return [np.arange(len(labels))]
        return [
            np.sort(np.concatenate([rng.choice(clips, size, replace=False) for clips in members]))
            for _ in range(self.draws)
        ]

    def _solve(self, gram: Array, labels: Array, costs: Array) -> tuple[Array, Array]:
        """Dual coefficients (costs, classes, clips) and biases (costs, classes)."""
        from paraling.learn.svm import solve

        equal = self.balance == "none"
        weights = np.ones(len(labels)) if equal else balanced_weights(labels) * len(labels)
        classes = range(labels.max() + 1) if labels.max() > 1 else [0]
        machines = [solve(gram, np.where(labels == k, 1.0, -1.0), weights, costs) for k in classes]
        if len(machines) == 1:
            machines.append((-machines[0][0], -machines[0][1]))
        coefs, biases = zip(*machines, strict=True)
        return np.stack(coefs, axis=1), np.stack(biases, axis=1)
