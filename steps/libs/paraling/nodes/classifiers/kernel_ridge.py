"""Kernel ridge regression on class indicators."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn.frames import Scaler
from paraling.learn.vectors import standardise
from paraling.metrics import balanced_weights
from paraling.nodes.classifier import Candidate, Classifier
from paraling.nodes.examples import Examples, joined


class KernelRidge(Classifier):
    """Class-balanced least squares with a Gaussian kernel, on standardised and squashed vectors.

    Squashing stops a few wild values from deciding a distance. The vectors are then scaled to a
    mean square length of 1, so that one width and one grid of penalties suit any feature. The
    state holds the training vectors.
    """

    takes = ("vector",)
    repeats = True
    memory_gb = 8

    penalties: tuple[Annotated[float, Field(ge=1e-4, le=1e6)], ...] = Field(
        (1e-3, 1e-2, 1e-1, 1.0, 10.0), min_length=1, description="Ridge penalties to try"
    )
    width: float = Field(
        4.0, gt=0, le=1e3, description="Squared distance that gives a kernel of 1/e"
    )
    squash: float = Field(2.0, gt=0, le=1e3, description="Deviations at which values level off")

    def candidates(self) -> list[Candidate]:
        return [{"penalty": penalty} for penalty in sorted(set(self.penalties))]

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        from scipy.linalg import cho_factor, cho_solve

        vectors = joined(*data.inputs)
        state = standardise(vectors).state() | {"vectors": self._squashed(vectors)}
        state["squares"] = np.einsum("nd,nd->n", vectors, vectors)
        kernel = self._kernel(state, vectors)
        targets = np.eye(data.num_classes)[data.labels] - 1 / data.num_classes
        weights = balanced_weights(data.labels) * len(data)
        system = np.empty(kernel.shape, order="F")
        for candidate in candidates:
            system[:] = kernel.T
            system[np.diag_indices(len(data))] += candidate["penalty"] / weights
            yield state | {"duals": cho_solve(cho_factor(system, overwrite_a=True), targets)}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        vectors = self._squashed(Scaler.load(state)(joined(*inputs)))
        return self._kernel(state, vectors) @ state["duals"]

    def _squashed(self, vectors: Array) -> Array:
        vectors /= self.squash
        return np.tanh(vectors, out=vectors)

    def _kernel(self, state: State, vectors: Array) -> Array:
        """(vectors, training vectors): 1 for the bias, and a Gaussian, linear if very wide."""
        kernel = vectors @ state["vectors"].T
        kernel *= 2
        kernel -= np.einsum("nd,nd->n", vectors, vectors)[:, None]
        kernel -= state["squares"]
        kernel /= self.width * (float(state["squares"].mean()) or 1.0)
        np.exp(kernel, out=kernel)
        kernel *= self.width / 2
        kernel += 1
        return kernel
