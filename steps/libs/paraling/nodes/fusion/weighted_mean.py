"""Classifier output combination: section 2.3 of the Szeged paper."""

import itertools
import math

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn.selection import Selector
from paraling.nodes.combiner import Combiner
from paraling.targets import Target

MOST_CANDIDATES = 500


class WeightedMean(Combiner):
    """The weighted mean of the members' posteriors, with the weights of best held-out UAR."""

    divisions: int = Field(
        20,
        ge=1,
        le=1000,
        description="The weights tried are multiples of 1 / divisions: 20 gives steps of 0.05. "
        "The steps grow if there are many members",
    )

    def learn(self, members: Array, labels: Array, target: Target) -> State:
        grid = self._grid(len(members))
        choice = Selector(target).choose(self.combine({"weights": grid}, members), labels)
        return {"weights": grid[choice.index]}

    def combine(self, state: State, members: Array) -> Array:
        return np.log(np.tensordot(state["weights"], np.exp(members), 1))

    def _grid(self, count: int) -> Array:
        """All ways (candidates, members) to share a total weight of 1 in equal parts."""
        parts = self.divisions
        while parts > 1 and math.comb(parts + count - 1, parts) > MOST_CANDIDATES:
            parts -= 1
        shares = itertools.combinations_with_replacement(range(count), parts)
        return np.array([np.bincount(share, minlength=count) for share in shares]) / parts
