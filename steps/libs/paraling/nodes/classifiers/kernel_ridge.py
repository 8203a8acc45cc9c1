"""Kernel ridge regression, on a number or on class indicators."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import kernel_ridge
from paraling.learn.frames import Scaler
from paraling.learn.vectors import blocks, gigabytes, standardise
from paraling.nodes.classifier import Candidate, Classifier
from paraling.nodes.examples import Examples, joined
from paraling.targets import Target

SOLUTION = ("duals", "slopes", "levels", "bias")
"""The entries of a state that differ between penalties. An exact solution has only the first."""

SEARCH_SAVING = 3
"""The many models that only compare penalties have this many times fewer landmarks."""


class KernelRidge(Classifier):
    """Least squares with a Gaussian kernel, on standardised and squashed vectors.

    Classes count equally. Squashing stops a few wild values from deciding a distance. Distances
    are measured in the vectors' mean square length, so that one width and one grid of penalties
    suit any feature. The state holds the training vectors, or on a large corpus the landmarks.
    """

    takes = ("vector",)
    repeats = True

    penalties: tuple[Annotated[float, Field(ge=1e-4, le=1e6)], ...] = Field(
        (1e-3, 1e-2, 1e-1, 1.0, 10.0),
        min_length=1,
        description="These ridge penalties are tried. A larger one gives a smoother model.",
    )
    width: float = Field(
        4.0,
        gt=0,
        le=1e3,
        description="Two clips' similarity falls to 1/e at this squared distance, where typical "
        "clips lie 2 apart. A larger width makes the model more nearly linear.",
    )
    squash: float = Field(
        2.0,
        gt=0,
        le=1e3,
        description="Each value levels off at about this many standard deviations from its mean.",
    )
    exact_up_to: int = Field(
        5000,
        ge=0,
        le=50_000,
        description="The model is solved exactly on up to this many clips. On more, it is "
        "approximated, so that time and memory grow only in proportion to the clips.",
    )
    landmarks: int = Field(
        3072,
        ge=1,
        le=16_384,
        description="An approximated model keeps this many cluster means in the place of its "
        "training clips. More bring it closer to the exact model, and make it larger and slower.",
    )

    def for_numbers(self) -> Self:
        return self

    def memory(self, clips: int, seconds: float) -> float:
        exactly = 20 * min(clips, self.exact_up_to) ** 2
        return gigabytes(clips) + max(exactly, 24 * clips * min(clips, self.landmarks)) / 2**30

    def candidates(self) -> list[Candidate]:
        return [{"penalty": penalty} for penalty in sorted(set(self.penalties))]

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        state, vectors = self._prepare(data)
        state["mean_goal"], goals, weights = _goals(data.target, data.labels)
        problem = goals, weights, _penalties(candidates)
        if len(data) <= self.exact_up_to:
            state |= _kept(vectors)
            solution = kernel_ridge.exact(self._kernel(state).matrix(), *problem)
        else:
            state |= _kept(kernel_ridge.landmarks(vectors, weights, self.landmarks, rng))
            solution = kernel_ridge.approximate(self._kernel(state), vectors, *problem)
        for k in range(len(candidates)):
            yield state | {key: array[..., k, :] for key, array in solution.items()}

    def held_out_scores(self, data: Examples, held: Array, rng: np.random.Generator) -> Array:
        """Exact models of all folds share one kernel matrix, and so the final model's scaler."""
        whole = data.augmented()
        if len(whole) > self.exact_up_to:
            smaller = self.model_copy(update={"landmarks": -(-self.landmarks // SEARCH_SAVING)})
            return Classifier.held_out_scores(smaller, data, held, rng)
        if (key := (self, data.rows.tobytes())) not in data.shared:
            state, vectors = self._prepare(whole)
            data.shared[key] = self._kernel(state | _kept(vectors)).matrix()
        matrix, versions = data.shared[key], len(whole) // len(data)
        train, originals = np.flatnonzero(~held.repeat(versions)), versions * np.flatnonzero(held)
        mean, goals, weights = _goals(data.target, whole.labels[train])
        penalties = _penalties(self.candidates())
        duals = kernel_ridge.exact(matrix[np.ix_(train, train)], goals, weights, penalties)["duals"]
        return matrix[np.ix_(originals, train)] @ duals.swapaxes(0, 1) + mean

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        return self.score_each([state], *inputs)[0]

    def score_each(self, states: Sequence[State], *inputs: Sequence[Array]) -> Array:
        shared = states[0]
        scaler, kernel = Scaler.load(shared), self._kernel(shared)
        keys = [key for key in SOLUTION if key in shared]
        solution = {key: np.stack([state[key] for state in states], axis=-2) for key in keys}
        outputs = [
            kernel_ridge.predict(kernel, solution, self._squash(scaler(block)))
            for block in blocks(joined(*inputs))
        ]
        return np.concatenate(outputs).swapaxes(0, 1) + shared.get("mean_goal", 0.0)

    def _prepare(self, data: Examples) -> tuple[State, Array]:
        """The clips' squashed vectors, after the entries of the state that no label shapes."""
        vectors = joined(*data.inputs)
        state = standardise(vectors).state()
        state["mean_square"] = np.array(kernel_ridge.squared_lengths(self._squash(vectors)).mean())
        return state, vectors

    def _squash(self, vectors: Array) -> Array:
        vectors /= self.squash
        return np.tanh(vectors, out=vectors)

    def _kernel(self, state: State) -> kernel_ridge.Kernel:
        """Its height makes a very wide kernel the linear one. Format 1 has no ``mean_square``."""
        mean_square = float(state.get("mean_square", state["squares"].mean())) or 1.0
        gamma = 1 / (self.width * mean_square)
        return kernel_ridge.Kernel(state["vectors"], state["squares"], self.width / 2, gamma)


def _kept(vectors: Array) -> State:
    return {"vectors": vectors, "squares": kernel_ridge.squared_lengths(vectors)}


def _goals(target: Target, labels: Array) -> tuple[Array, Array, Array]:
    """The goals' weighted mean, the goals less that mean, and weights with a mean of 1."""
    weights, goals = target.weights(labels), target.goals(labels)
    return weights @ goals, goals - weights @ goals, weights * len(labels)


def _penalties(candidates: Sequence[Candidate]) -> Array:
    return np.array([candidate["penalty"] for candidate in candidates])
