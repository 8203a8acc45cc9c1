"""Late fusion as in the BOSARIS and FoCal toolkits: section 7 of the Aholab paper."""

from typing import Self

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.nodes.combiner import Combiner
from paraling.targets import Target


class LinearFusion(Combiner):
    """A weight for each member's log posteriors and an offset for each class.

    They minimise class-balanced cross-entropy or, for numbers, the squared error.
    """

    shrinkage: float = Field(
        1.0,
        gt=0,
        le=1e6,
        description="The precision of a Gaussian prior that pulls towards equal weights and no "
        "offsets. Raise it where there are few held-out clips",
    )
    offsets: bool = Field(True, description="Learn an offset for each class")
    nonnegative: bool = Field(False, description="Allow no member a negative weight")

    def for_numbers(self) -> Self:
        return self

    def learn(self, members: Array, labels: Array, target: Target) -> State:
        least = 0.0 if self.nonnegative else -np.inf
        weights, offsets = target.regress(members, labels, self.shrinkage, self.offsets, least)
        return {"weights": weights, "offsets": offsets}

    def combine(self, state: State, members: Array) -> Array:
        return np.tensordot(state["weights"], members, 1) + state["offsets"]
