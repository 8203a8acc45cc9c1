"""Normalising vectors by speaker, as Kaldi's apply-cmvn does for frames."""

import logging
from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.nodes.base import Fitted, Trainable
from paraling.nodes.examples import Examples

log = logging.getLogger(__name__)


class SpeakerCmvn(Trainable):
    """Each vector less the mean of its speaker's vectors. As in Kaldi, variances are left alone.

    The mean of a few clips holds as much of their classes as of their speaker. So it is a MAP
    estimate, which starts at the mean of the training clips and leaves it as the clips grow many.
    """

    step = "train_classifiers"
    takes = ("vector",)
    yields = "vector"
    supervised = False
    by_speaker = True

    relevance: float = Field(
        3, ge=0, le=1e6, description="The training mean counts as so many clips of each speaker."
    )
    least_clips: int = Field(
        5, ge=1, description="A saved model asks for at least so many clips of each speaker."
    )

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        return Fitted({"mean": _total(data.inputs[0]) / len(data)})

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterator[Array]:
        (vectors,) = inputs
        if len(vectors) < self.least_clips:
            log.info("a speaker has too few clips to be normalised well")
        mean = (_total(vectors) + self.relevance * state["mean"]) / (len(vectors) + self.relevance)
        for vector in vectors:
            yield (vector - mean).astype(np.float32)


def _total(vectors: Sequence[Array]) -> Array:
    return sum(vectors, np.zeros(len(vectors[0])))
