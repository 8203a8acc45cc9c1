"""What all fusions share: fitting on held-out scores, and cross-fitting to be judged fairly."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn.selection import FLOOR
from paraling.nodes.base import Fitted, Form, Trainable
from paraling.nodes.examples import Examples
from paraling.splits import inner_folds


class Combiner(Trainable):
    """A system on the posteriors (members, clips, classes) of other systems.

    It fits on the clips that all its members held out, and applies to their final scores. Where
    those clips cannot teach it, its members count equally.
    """

    step = "fuse_scores"
    takes: ClassVar[tuple[Form, ...]] = ("scores",)
    repeats = True
    yields: ClassVar[Form] = "scores"

    folds: int = Field(5, ge=2, description="Speaker folds for its own out-of-fold scores")

    @abstractmethod
    def learn(self, members: Array, labels: Array) -> State:
        """``weights`` for the members and, if it has them, ``offsets`` for the classes."""

    @abstractmethod
    def combine(self, state: State, members: Array) -> Array:
        """Posteriors (clips, classes)."""

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterable[Array]:
        return self.combine(state, _stacked(inputs))

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        members, labels = _stacked(data.inputs), data.labels
        equal = {
            "weights": np.full(len(members), 1 / len(members)),
            "offsets": np.zeros(data.num_classes),
        }
        state, crossfit = equal, self.combine(equal, members)
        if len(np.unique(labels)) > 1:
            state = equal | self.learn(members, labels)
            for fit, hold in inner_folds(labels, data.speakers, self.folds, rng):
                others = equal | self.learn(members[:, fit], labels[fit])
                crossfit[hold] = self.combine(others, members[:, hold])
        return Fitted(
            state,
            chosen={"weights": " ".join(f"{weight:.2f}" for weight in state["weights"])},
            heldout=dict(enumerate(self.combine(state, members))),
            crossfit=dict(enumerate(crossfit)),
        )


def _stacked(inputs: Sequence[Sequence[Array]]) -> Array:
    return np.maximum(np.array([list(member) for member in inputs], dtype=np.float64), FLOOR)
