"""Section 6.3 of the Aholab paper."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import backend, cosine, gmm, selection, variability
from paraling.learn.frames import Scaler
from paraling.nodes.base import Fitted, Trainable
from paraling.nodes.examples import Examples

log = logging.getLogger(__name__)


class Ivector(Trainable):
    """I-vectors from the UBM whose size gives the cosine classifier its best UAR on dev."""

    step = "extract_ivectors"
    takes = ("frames", "model")
    yields = "vector"
    memory_gb = 4
    gpu = True

    dim: int = Field(50, ge=1, le=600, description="Dimensions of an i-vector")
    iterations: int = Field(10, ge=1, le=1000, description="EM iterations for the matrix T")

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        train, dev = map(data.subset, data.sides())
        scaler, ubms = Scaler.load(data.models[0]), gmm.unpack(data.models[0])
        if len(ubms) > 1 and len(np.unique(dev.labels)) < 2:
            ubms = [ubms[(len(ubms) - 1) // 2]]
            log.warning("dev has under two classes, so the UBM's size is fixed at %d", len(ubms[0]))
        trained = [self._train(train.inputs[0], scaler, ubm, rng) for ubm in ubms]
        best = self._choose(trained, train, dev) if len(ubms) > 1 else 0
        return Fitted(trained[best][0], chosen={"components": len(ubms[best])})

    def apply(self, state: State, *inputs: Sequence[Array]) -> Array:
        (ubm,), on = gmm.unpack(state), backend.current()
        blocks = variability.collect(inputs[0], Scaler.load(state), ubm, on)
        return variability.Extractor(state["matrix"], on).ivectors(blocks)

    def _train(
        self, clips: Sequence[Array], scaler: Scaler, ubm: gmm.Gmm, rng: np.random.Generator
    ) -> tuple[State, Array]:
        """The state for one UBM, and the i-vectors of ``clips``."""
        on = backend.current()
        with variability.Spool(variability.collect(clips, scaler, ubm, on)) as spool:
            matrix, curve = variability.train(spool, ubm, self.dim, self.iterations, rng, on)
            vectors = variability.Extractor(matrix, on).ivectors(spool.blocks())
        return scaler.state() | gmm.pack([ubm]) | {"matrix": matrix, "curve": curve}, vectors

    def _choose(
        self, trained: Iterable[tuple[State, Array]], train: Examples, dev: Examples
    ) -> int:
        scores = []
        for state, vectors in trained:
            classifier = cosine.train(vectors, train.labels, train.num_classes)
            scores.append(cosine.score(classifier, self.apply(state, *dev.inputs)))
        return selection.Trial(np.stack(scores), dev.labels, threshold=True).choose().index
