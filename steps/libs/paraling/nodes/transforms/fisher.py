"""The improved Fisher vector of Perronnin, Sánchez and Mensink (2010)."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import backend, gmm
from paraling.learn.cosine import unit
from paraling.learn.frames import Scaler
from paraling.nodes.base import Fitted, Trainable
from paraling.nodes.examples import Examples
from paraling.nodes.mixtures import MOST_COMPONENTS


class Fisher(Trainable):
    """The gradient of a clip's likelihood in a UBM's means and deviations, normalised.

    The vector is (2, components, values) flattened, means first, and has length 1.
    """

    step = "extract_ivectors"
    takes = ("frames", "model")
    yields = "vector"
    supervised = False
    gpu = True

    components: int = Field(
        64,
        ge=1,
        le=MOST_COMPONENTS,
        description="Of the UBM's mixtures, the one with the nearest number of Gaussians is used.",
    )
    power: float = Field(
        0.5,
        gt=0.0,
        le=1.0,
        description="Each value is raised to this power and keeps its sign.",
    )

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        (model,) = data.models
        ubm = min(gmm.unpack(model), key=lambda ubm: abs(len(ubm) - self.components))
        return Fitted(Scaler.load(model).state() | gmm.pack([ubm]), chosen={"components": len(ubm)})

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterator[Array]:
        (clips,), (ubm,) = inputs, gmm.unpack(state)
        scorer = gmm.Scorer(ubm, backend.for_clips(clips, 4 * len(ubm)))
        for batch in scorer.batches(map(Scaler.load(state), clips)):
            sums, _ = scorer.statistics(batch, order=2)
            yield from self._normalised(_gradients(ubm, sums))

    def _normalised(self, gradients: Array) -> Array:
        """The usual division by the number of frames cancels in the length normalisation."""
        return unit(np.copysign(np.abs(gradients) ** self.power, gradients)).astype(np.float32)


def _gradients(ubm: gmm.Gmm, sums: Array) -> Array:
    """(clips, 2 × components × values), from statistics of the second order."""
    counts, (firsts, seconds) = sums[..., :1], np.dsplit(sums[..., 1:], 2)
    offsets = firsts - counts * ubm.means
    squares = seconds - ubm.means * (firsts + offsets)
    weights = ubm.weights[:, None]
    by_mean = offsets / np.sqrt(weights * ubm.variances)
    by_deviation = (squares / ubm.variances - counts) / np.sqrt(2 * weights)
    return np.hstack([by_mean, by_deviation]).reshape(len(sums), -1)
