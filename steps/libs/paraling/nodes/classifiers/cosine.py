"""Section 6.2 of the Aholab paper, and the early fusion of its section 7."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import cosine
from paraling.learn.vectors import gigabytes
from paraling.nodes.classifier import Candidate, Classifier
from paraling.nodes.examples import Examples, joined


class Cosine(Classifier):
    """The cosine between a whitened vector and each class's mean; several inputs are joined."""

    takes = ("vector",)
    repeats = True

    shrinkage: float | None = Field(
        None,
        ge=cosine.LEAST_SHRINKAGE,
        le=1.0,
        description="The whitening ignores this share of the correlations between values, so 1 "
        "only standardises them. With null, Ledoit and Wolf's estimate is used.",
    )
    refit: bool = Field(
        False, description="The final model is trained again on train and dev together."
    )
    threshold: bool = Field(
        True, description="With two classes, the threshold moves to where the held-out UAR is best."
    )

    def memory(self, clips: int, seconds: float) -> float:
        return gigabytes(clips)

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        yield cosine.train(joined(*data.inputs), data.labels, data.num_classes, self.shrinkage)

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        return cosine.score(state, joined(*inputs))
