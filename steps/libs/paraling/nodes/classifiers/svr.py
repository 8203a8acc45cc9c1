"""The linear support vector regression of the challenge's baselines for continuous labels."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from paraling.arrays import Array, State
from paraling.errors import UserError
from paraling.learn import svm
from paraling.learn.frames import Scaler
from paraling.learn.vectors import standardise
from paraling.nodes.classifier import Candidate
from paraling.nodes.examples import Examples, joined
from paraling.nodes.support_vectors import SupportVectorMachine


class Svr(SupportVectorMachine):
    """A linear SVR on standardised vectors, for labels that are numbers.

    Its loss is the absolute error, which is to say that ε is 0. The labels are standardised too,
    so that one grid of C suits any unit.
    """

    def for_numbers(self) -> Self:
        return self

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        if data.target.has_classes:
            raise UserError(
                "the kind svr predicts a number, but these labels are classes. Use the kind svm, "
                "or give --target number."
            )
        vectors = joined(*data.inputs)
        scaler = standardise(vectors)
        mean, unit = data.labels.mean(), data.labels.std()
        costs = np.array([candidate["C"] for candidate in candidates])
        normals, biases = svm.regress(vectors, (data.labels - mean) / unit, costs)
        for normal, bias in zip(normals, biases, strict=True):
            yield scaler.state() | {"normal": unit * normal, "bias": np.array(mean + unit * bias)}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        return Scaler.load(state)(joined(*inputs)) @ state["normal"][:, None] + state["bias"]
