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
        64, ge=1, le=MOST_COMPONENTS, description="The UBM nearest to this size is used"
    )
    power: float = Field(0.5, gt=0.0, le=1.0, description="Exponent of the power normalisation")

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        (model,) = data.models
        ubm = min(gmm.unpack(model), key=lambda ubm: abs(len(ubm) - self.components))
        return Fitted(Scaler.load(model).state() | gmm.pack([ubm]), chosen={"components": len(ubm)})

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterator[Array]:
        (ubm,), scaler, on = gmm.unpack(state), Scaler.load(state), backend.current()
        scorer, weights = gmm.Scorer(ubm, on), ubm.weights[:, None]
        for clip in inputs[0]:
            sums, _ = scorer.statistics(on.put(scaler(clip)), order=2)
            counts, (firsts, seconds) = sums[:, :1], np.hsplit(sums[:, 1:], 2)
            offsets = firsts - counts * ubm.means
            squares = seconds - ubm.means * (firsts + offsets)
            by_mean = offsets / np.sqrt(weights * ubm.variances)
            by_deviation = (squares / ubm.variances - counts) / np.sqrt(2 * weights)
            # The usual division by the number of frames cancels in the length normalisation.
            gradient = np.concatenate([by_mean, by_deviation], axis=None)
            yield unit(np.copysign(np.abs(gradient) ** self.power, gradient)).astype(np.float32)
