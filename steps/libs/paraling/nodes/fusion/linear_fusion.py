"""Late fusion as in the BOSARIS and FoCal toolkits: section 7 of the Aholab paper."""

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn.selection import log_loss, posteriors
from paraling.metrics import balanced_weights
from paraling.nodes.combiner import Combiner


class LinearFusion(Combiner):
    """A weight for each member's log posteriors and an offset for each class.

    They minimise class-balanced cross-entropy, under a Gaussian prior centred on equal weights and
    no offsets. The prior keeps them finite on separable clips, and fades as the clips grow many.
    """

    shrinkage: float = Field(1.0, gt=0, le=1e6, description="Precision of the prior")
    offsets: bool = Field(True, description="Learn an offset for each class")
    nonnegative: bool = Field(False, description="Allow no member a negative weight")

    def learn(self, members: Array, labels: Array) -> State:
        from scipy.optimize import minimize

        count, clips, classes = members.shape
        logs, importance = np.log(members), balanced_weights(labels)[:, None]
        targets = np.eye(classes)[labels]
        prior = np.concatenate([np.full(count, 1 / count), np.zeros(classes)])
        precision = self.shrinkage / clips

        def cost(point: Array) -> tuple[float, Array]:
            scores = np.tensordot(point[:count], logs, 1) + point[count:]
            errors = importance * (posteriors(scores) - targets)
            slope = np.concatenate([np.tensordot(logs, errors, 2), errors.sum(axis=0)])
            away = point - prior
            return log_loss(scores, labels) + precision * away @ away / 2, slope + precision * away

        # A class that the clips lack would be given an offset that rules it out.
        free = self.offsets and targets.any(axis=0).all()
        bounds = [(0.0 if self.nonnegative else -np.inf, np.inf)] * count
        bounds += [(-np.inf, np.inf) if free else (0.0, 0.0)] * classes
        point = minimize(cost, prior, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-10).x
        return {"weights": point[:count], "offsets": point[count:]}

    def combine(self, state: State, members: Array) -> Array:
        return posteriors(np.tensordot(state["weights"], np.log(members), 1) + state["offsets"])
