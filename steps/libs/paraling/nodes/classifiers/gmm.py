"""Section 6.1 of the Aholab paper."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import backend, gmm
from paraling.learn.frames import Scaler, sample, survey
from paraling.nodes.classifier import Candidate, Classifier
from paraling.nodes.examples import Examples
from paraling.nodes.mixtures import MOST_COMPONENTS, MixtureTrainer


class ClassGmms(Classifier, MixtureTrainer):
    """A diagonal Gaussian mixture for each class, scored by mean frame log-likelihood.

    All classes have one size and one variance floor, so that their likelihoods compare.
    """

    step = "train_gmms"
    takes = ("frames",)

    components: int = Field(1024, ge=1, le=MOST_COMPONENTS, description="Gaussians for each class")
    refit: bool = Field(False, description="Fit the chosen setting again on train and dev")
    threshold: bool = Field(True, description="With two classes, shift for the best held-out UAR")

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        (clips,) = data.inputs
        scaler, lengths = survey(clips)
        members = [np.flatnonzero(data.labels == label) for label in range(data.num_classes)]
        fewest = min(int(lengths[own].sum()) for own in members)
        size = self.affordable(self.components, fewest, "the smallest class")
        on = backend.current()
        trained: list[tuple[gmm.Gmm, Array]] = []
        for own in members:
            (own_clips,) = data.subset(own).inputs
            frames = sample(own_clips, lengths[own], scaler, self.max_frames, rng)
            trained += gmm.train(frames, [size], self.iterations, self.variance_floor, on)
        mixtures, curves = zip(*trained, strict=True)
        yield scaler.state() | gmm.pack(mixtures) | {"curve": np.mean(curves, axis=0)}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        scaler, on = Scaler.load(state), backend.current()
        scorers = [gmm.Scorer(mixture, on) for mixture in gmm.unpack(state)]
        scores = np.empty((len(inputs[0]), len(scorers)))
        for row, clip in zip(scores, inputs[0], strict=True):
            frames = on.put(scaler(clip))
            row[:] = [scorer.log_likelihood(frames) for scorer in scorers]
        return scores
