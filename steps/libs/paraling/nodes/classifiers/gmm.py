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

    components: int = Field(
        1024, ge=1, le=MOST_COMPONENTS, description="Each class's mixture has this many Gaussians."
    )
    refit: bool = Field(
        False, description="The final model is trained again on train and dev together."
    )
    threshold: bool = Field(
        True, description="With two classes, the threshold moves to where the held-out UAR is best."
    )

    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        (clips,) = data.inputs
        scaler, lengths = survey(clips)
        members = [np.flatnonzero(data.labels == label) for label in range(data.num_classes)]
        fewest = min(int(lengths[own].sum()) for own in members)
        size = self.affordable(self.components, fewest, "the smallest class")
        trained: list[tuple[gmm.Gmm, Array]] = []
        for own in members:
            (own_clips,) = data.subset(own).inputs
            frames = sample(own_clips, lengths[own], scaler, self.max_frames, rng)
            trained += gmm.train(frames, [size], self.iterations, self.variance_floor)
        mixtures, curves = zip(*trained, strict=True)
        yield scaler.state() | gmm.pack(mixtures) | {"curve": np.mean(curves, axis=0)}

    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        (clips,), scaler = inputs, Scaler.load(state)
        on = backend.for_clips(clips, 2 * len(state["weights"]))
        scorers = [gmm.Scorer(mixture, on) for mixture in gmm.unpack(state)]
        scores = [
            np.column_stack([scorer.log_likelihoods(batch) for scorer in scorers])
            for batch in scorers[0].batches(map(scaler, clips))
        ]
        return np.concatenate(scores)
