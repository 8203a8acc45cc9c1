"""The linear SVM of the Szeged paper (section 3.2), with its downsampling (section 3.3)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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
        costs = np.array([candidate["C"] for candidate in candidates])
        draws = self._draws(data.labels, rng)
        clips, values = len(draws[0]), vectors.shape[1]
        # Both reach the same optimum. The first costs clips × values², the second clips² or more.
        solve = self._by_values if values < clips and values**2 <= 30 * clips else self._by_clips
        for weights, biases in zip(*solve(vectors, data.labels, draws, costs), strict=True):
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

    def _by_values(
        self, vectors: Array, labels: Array, draws: list[Array], costs: Array
    ) -> tuple[Iterable[Array], Array]:
        """For each cost, normals (draws, machines, values) and biases (draws, machines)."""
        from paraling.learn.interior_point import solve

        solved = [self._machines(solve, vectors[clips], labels[clips], costs) for clips in draws]
        normals, biases = zip(*solved, strict=True)
        return np.stack(normals, axis=1, dtype=np.float32), np.stack(biases, axis=1)

    def _by_clips(
        self, vectors: Array, labels: Array, draws: list[Array], costs: Array
    ) -> tuple[Iterable[Array], Array]:
        """The same, from one Gram matrix that serves every draw."""
        from paraling.learn.smo import solve

        gram, shape = vectors @ vectors.T, (len(costs), len(draws), len(_sides(labels)))
        coefs, biases = np.zeros((*shape, len(labels)), np.float32), np.zeros(shape)
        for number, clips in enumerate(draws):
            part = gram if len(clips) == len(gram) else gram.take(clips, 0).take(clips, 1)
            solution, biases[:, number] = self._machines(solve, part, labels[clips], costs)
            coefs[:, number][..., clips] = solution
        return (np.tensordot(coef, vectors, axes=1) for coef in coefs), biases

    def _machines(
        self, solve: Callable[..., tuple[Array, Array]], data: Array, labels: Array, costs: Array
    ) -> tuple[Array, Array]:
        """A solver's solutions (costs, machines, ...) and biases (costs, machines) for one draw."""
        equal = self.balance == "none"
        weights = np.ones(len(labels)) if equal else balanced_weights(labels) * len(labels)
        machines = [solve(data, signs, weights, costs) for signs in _sides(labels)]
        solutions, biases = zip(*machines, strict=True)
        return np.stack(solutions, axis=1), np.stack(biases, axis=1)


def _sides(labels: Array) -> Array:
    """Signs (machines, clips) that set each class against the rest. Two classes share one."""
    classes = np.arange(labels.max() + 1 if labels.max() > 1 else 1)
    return np.where(labels == classes[:, None], 1.0, -1.0)
