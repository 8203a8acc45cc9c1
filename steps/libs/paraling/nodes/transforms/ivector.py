"""Section 6.3 of the Aholab paper."""

import logging
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import backend, cosine, gmm, variability
from paraling.learn.frames import Scaler
from paraling.learn.selection import Selector, middle
from paraling.nodes.base import Fitted, Outputs, Trainable
from paraling.nodes.examples import Examples
from paraling.targets import Calibration

log = logging.getLogger(__name__)


class Ivector(Trainable):
    """I-vectors from the UBM whose size gives the cosine classifier its best UAR on dev."""

    step = "extract_ivectors"
    takes = ("frames", "model")
    yields = "vector"
    memory_gb = 4
    gpu = True

    dim: int = Field(50, ge=1, le=600, description="The number of dimensions of an i-vector")
    iterations: int = Field(
        10, ge=1, le=1000, description="EM iterations for the total variability matrix"
    )

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        train, dev = map(data.subset, data.sides())
        scaler, ubms = Scaler.load(data.models[0]), gmm.unpack(data.models[0])
        if len(ubms) > 1 and len(np.unique(dev.labels)) < 2:
            ubms = [ubms[middle(len(ubms))]]
            log.warning("dev has under two classes, so the UBM's size is fixed at %d", len(ubms[0]))
        states, vectors = zip(
            *(self._train(train.inputs[0], scaler, ubm, rng) for ubm in ubms), strict=True
        )
        if not len(dev):
            return Fitted(states[0], chosen={"components": len(ubms[0])}, tuned=False)
        of_dev = [self.apply(state, *dev.inputs) for state in states]
        scores = np.stack(
            [
                cosine.score(cosine.train(own, train.labels, train.num_classes), held)
                for own, held in zip(vectors, of_dev, strict=True)
            ]
        )
        selector = Selector(data.target, free=Calibration(scale=True, threshold=True))
        clips = np.concatenate(data.sides()).tolist()

        def retune(hidden: Array) -> Outputs:
            seen = ~hidden[data.tuning]
            index = selector.choose(scores[:, seen], dev.labels[seen]).index
            return dict(zip(clips, [*vectors[index], *of_dev[index]], strict=True))

        best = selector.choose(scores, dev.labels).index
        chosen: dict[str, float | str] = {"components": len(ubms[best])}
        return Fitted(states[best], chosen, tuned=len(ubms) > 1, retune=retune)

    def apply(self, state: State, *inputs: Sequence[Array]) -> Array:
        (ubm,) = gmm.unpack(state)
        on = backend.for_clips(inputs[0], 3 * len(ubm))
        blocks = variability.collect(inputs[0], Scaler.load(state), ubm, on)
        return variability.Extractor(state["matrix"], on).ivectors(blocks)

    def _train(
        self, clips: Sequence[Array], scaler: Scaler, ubm: gmm.Gmm, rng: np.random.Generator
    ) -> tuple[State, Array]:
        """The state for one UBM, and the i-vectors of ``clips``."""
        on = backend.for_clips(clips, 3 * len(ubm))
        with variability.Spool(variability.collect(clips, scaler, ubm, on)) as spool:
            matrix, curve = variability.train(spool, ubm, self.dim, self.iterations, rng, on)
            vectors = variability.Extractor(matrix, on).ivectors(spool.blocks())
        return scaler.state() | gmm.pack([ubm]) | {"matrix": matrix, "curve": curve}, vectors
