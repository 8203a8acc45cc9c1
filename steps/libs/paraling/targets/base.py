"""The interface of a target.

A classifier gives *scores* (clips, width). Calibrated on held-out clips, they become a system's
*outputs* (clips, columns), which users see and fusions read.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from paraling.arrays import Array, State


@dataclass(frozen=True)
class Calibration:
    """What may be fitted to held-out scores. The classifier's settings of these names explain."""

    scale: bool = False
    offsets: bool = False
    threshold: bool = False


class Target(ABC):
    """The labels' encoding, the loss, and the outputs of one kind of target.

    Class attributes:
        kind: Its name in ``--target`` and in a saved model.
        has_classes: Whether it offers the classes that most kinds of node need.
    """

    kind: ClassVar[str]
    has_classes: ClassVar[bool]

    @property
    @abstractmethod
    def width(self) -> int:
        """The number of scores for a clip."""

    @property
    @abstractmethod
    def columns(self) -> tuple[str, ...]:
        """The names of the outputs for a clip."""

    @abstractmethod
    def encode(self, labels: Sequence[str]) -> Array:
        """Labels as nodes see them."""

    @abstractmethod
    def strata(self, labels: Array) -> Array:
        """An integer for each clip, of which every part of a split should get the same mix."""

    @abstractmethod
    def weights(self, labels: Array) -> Array:
        """How much each clip counts in a loss. The weights sum to 1."""

    @abstractmethod
    def goals(self, labels: Array) -> Array:
        """The scores (clips, width) that a regression should give."""

    @abstractmethod
    def can_train(self, labels: Array) -> bool:
        """Whether a model can be trained on clips with these labels."""

    def can_tune(self, labels: Array) -> bool:
        """Whether clips with these labels can tell a better setting from a worse one."""
        return len(np.unique(labels)) > 1

    @abstractmethod
    def error(self, scores: Array, labels: Array) -> float:
        """The figure of merit, as a cost."""

    @abstractmethod
    def loss(self, scores: Array, labels: Array) -> float:
        """The weighted mean negative log-likelihood, at a dispersion of 1."""

    @abstractmethod
    def gradient(self, scores: Array, labels: Array) -> Array:
        """The gradient of ``loss`` in the scores."""

    @abstractmethod
    def dispersion(self, scores: Array, labels: Array) -> float:
        """The dispersion of a generalised linear model, which frees ``loss`` of any unit."""

    @abstractmethod
    def calibrate(self, scores: Array, labels: Array, free: Calibration) -> State:
        """What ``outputs`` needs, fitted on held-out clips. It holds a ``scale`` and ``offset``."""

    @abstractmethod
    def uncalibrated(self, scores: Array, free: Calibration) -> State:
        """The same, where no labels can be used."""

    @staticmethod
    @abstractmethod
    def outputs(scores: Array, calibration: State) -> Array:
        """Outputs (clips, columns) from scores (clips, width)."""

    @staticmethod
    @abstractmethod
    def scores(outputs: Array) -> Array:
        """Calibrated scores from outputs, along the last axis."""

    @abstractmethod
    def is_output(self, values: Array) -> bool:
        """Whether one clip's values could be its outputs."""

    @abstractmethod
    def summary(self, outputs: Array, labels: Array) -> str:
        """The figures of merit, as lines of text."""

    def regress(
        self,
        members: Array,
        labels: Array,
        shrinkage: float = 1.0,
        offsets: bool = True,
        least_weight: float = -np.inf,
    ) -> tuple[Array, Array]:
        """The weights and offsets that best join scores (members, clips, width) into one.

        They minimise the loss under a Gaussian prior of precision ``shrinkage``, centred on equal
        weights and no offsets. It keeps them finite on separable clips, and fades with many clips.
        """
        from scipy.optimize import minimize

        count, clips, width = members.shape
        dispersion = self.dispersion(members.mean(axis=0), labels)
        unit = np.sqrt(dispersion)
        prior = np.concatenate([np.full(count, 1 / count), np.zeros(width)])
        precision = shrinkage / clips

        def cost(point: Array) -> tuple[float, Array]:
            scores = np.tensordot(point[:count], members, 1) + unit * point[count:]
            errors = self.gradient(scores, labels) / dispersion
            slope = np.concatenate([np.tensordot(members, errors, 2), unit * errors.sum(axis=0)])
            away = point - prior
            loss = self.loss(scores, labels) / dispersion
            return loss + precision * away @ away / 2, slope + precision * away

        # A class that the clips lack would be given an offset that rules it out.
        free = offsets and self.can_train(labels)
        bounds = [(least_weight, np.inf)] * count
        bounds += [(-np.inf, np.inf) if free else (0.0, 0.0)] * width
        point = minimize(cost, prior, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-10).x
        return point[:count], unit * point[count:]
