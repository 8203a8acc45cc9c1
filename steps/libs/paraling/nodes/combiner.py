"""What all fusions share: fitting on their members' held-out scores."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field

from paraling import targets
from paraling.arrays import Array, State
from paraling.learn.selection import Selector
from paraling.nodes.base import Fitted, Form, Trainable
from paraling.nodes.examples import Examples
from paraling.targets import Target


class Combiner(Trainable):
    """A system on the scores (members, clips, width) of others: log posteriors, or values.

    It fits on the clips that all its members held out, and applies to their final scores. Where
    those clips cannot teach it, its members count equally. Its dev row shows the clips that it was
    fitted on, as the papers' tables do, while a further fusion gets out-of-fold scores.
    """

    step = "fuse_scores"
    takes: ClassVar[tuple[Form, ...]] = ("scores",)
    repeats = True
    yields: ClassVar[Form] = "scores"

    folds: int = Field(
        5, ge=2, description="Folds of speakers for the scores that it passes to another fusion"
    )

    @abstractmethod
    def learn(self, members: Array, labels: Array, target: Target) -> State:
        """``weights`` for the members and, if it has them, ``offsets`` for the classes."""

    @abstractmethod
    def combine(self, state: State, members: Array) -> Array:
        """Scores (clips, width), on the members' scale."""

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterable[Array]:
        target = targets.of_state(state)
        members = target.scores(np.array([list(member) for member in inputs]))
        return target.outputs(self.combine(state, members), state)

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        target, labels, count = data.target, data.labels, len(data.inputs)
        outputs = np.array([list(member) for member in data.inputs])
        members = target.scores(outputs.reshape(count, len(data), len(target.columns)))
        equal = {"weights": np.full(count, 1 / count), "offsets": np.zeros(target.width)}

        def learnt(seen: Array) -> State:
            if not target.can_tune(labels[seen]):
                return equal
            return equal | self.learn(members[:, seen], labels[seen], target)

        out_of_fold = np.empty(members.shape[1:])
        for fold in data.folds(self.folds):
            out_of_fold[fold] = self.combine(learnt(~fold), members[:, fold])
        state = learnt(np.ones(len(data), bool))
        state = state | Selector(target).choose(out_of_fold[None], labels).calibration
        return Fitted(
            state,
            chosen={"weights": " ".join(f"{weight:.2f}" for weight in state["weights"])},
            heldout=dict(enumerate(target.outputs(out_of_fold, state))),
            shown={"dev": dict(enumerate(target.outputs(self.combine(state, members), state)))},
        )
