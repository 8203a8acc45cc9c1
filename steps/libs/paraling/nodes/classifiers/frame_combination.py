"""Frame posteriors combined directly: the reference systems of the Szeged paper's section 3.2."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.nodes.classifier import Candidate, Classifier
from paraling.nodes.examples import Examples
from paraling.posteriors import FLOOR


class FrameCombination(Classifier):
    """The mean, product or majority vote of a clip's frame posteriors.

    A network's posteriors lean to the frequent class, and UAR does not reward that.
    ``correct_priors`` divides each frame's by the classes' priors, estimated as the network's mean
    posterior on frames that it has not seen.
    """

    takes = ("frames",)
    shows_train = True  # The network did not see these clips: section 3.4.

    rule: Literal["mean", "product", "majority"] = Field(
        "mean", description="The rule that combines the frames"
    )
    correct_priors: bool = Field(False, description="Divide the posteriors by the class priors")
    refit: bool = Field(False, description="Estimate the priors again on train and dev")

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        mass = np.ones(data.num_classes)
        if self.correct_priors:
            mass += sum(clip.sum(axis=0, dtype=np.float64) for clip in data.inputs[0])
        yield {"priors": mass / mass.sum()}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        return np.array([self._combine(clip / state["priors"]) for clip in inputs[0]])

    def _combine(self, odds: Array) -> Array:
        posteriors = np.maximum(odds / odds.sum(axis=1, keepdims=True), FLOOR)
        if self.rule == "product":
            return np.log(posteriors).sum(axis=0)
        mean = posteriors.mean(axis=0)
        if self.rule == "mean":
            return np.log(mean)
        # The mean is worth less than one vote, and so only breaks ties.
        return np.log(np.bincount(posteriors.argmax(axis=1), minlength=len(mean)) + mean)
