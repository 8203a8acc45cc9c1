"""Label fusion by weighted voting, which the Aholab paper's abstract names."""

import numpy as np

from paraling.arrays import Array, State
from paraling.metrics import uar
from paraling.nodes.combiner import Combiner
from paraling.targets import Target

TIE_BREAK = 1e-3


class Vote(Combiner):
    """Each class's share of the members' votes, weighted by the log odds of their held-out UAR.

    That weight is the best for independent voters, and is zero for one at chance or below. A trace
    of the mean posterior breaks ties.
    """

    def learn(self, members: Array, labels: Array, target: Target) -> State:
        recalls = np.array([uar(labels, member.argmax(axis=1)) for member in members])
        recalls = (recalls * len(labels) + 0.5) / (len(labels) + 1)
        weights = np.log(recalls * (members.shape[2] - 1) / (1 - recalls)).clip(min=0)
        return {"weights": weights / weights.sum()} if weights.any() else {}

    def combine(self, state: State, members: Array) -> Array:
        votes = np.eye(members.shape[2])[members.argmax(axis=2)]
        shares = np.tensordot(state["weights"], votes, 1)
        return np.log((1 - TIE_BREAK) * shares + TIE_BREAK * np.exp(members).mean(axis=0))
