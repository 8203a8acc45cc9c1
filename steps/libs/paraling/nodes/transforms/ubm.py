"""The universal background models of section 6.3 of the Aholab paper."""

from collections.abc import Iterable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import gmm
from paraling.learn.frames import sample, survey
from paraling.nodes.base import Fitted
from paraling.nodes.examples import Examples
from paraling.nodes.mixtures import MOST_COMPONENTS, MixtureTrainer


class Ubm(MixtureTrainer):
    """Diagonal Gaussian mixtures of all training frames, in several sizes.

    The state holds them in rising order, and the curve of the largest.
    """

    step = "train_ubm"
    takes = ("frames",)
    yields = "model"
    supervised = False

    sizes: tuple[Annotated[int, Field(ge=1, le=MOST_COMPONENTS)], ...] = Field(
        (16, 64, 256),
        min_length=1,
        max_length=16,
        description="A mixture is trained with each of these numbers of Gaussians.",
    )

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        (clips,) = data.inputs
        scaler, lengths = survey(clips)
        frames = sample(clips, lengths, scaler, self.max_frames, rng)
        sizes = sorted({self.affordable(size, len(frames), "train") for size in self.sizes})
        trained = gmm.train(frames, sizes, self.iterations, self.variance_floor)
        mixtures, curves = zip(*trained, strict=True)
        return Fitted(scaler.state() | gmm.pack(mixtures) | {"curve": curves[-1]})

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterable[Array]:
        raise TypeError("a UBM has no output for a clip; other nodes fit from its state")
