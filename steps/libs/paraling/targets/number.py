"""A number as the target: an age, a rating, or a grade on an ordinal scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraling.arrays import Array, State
from paraling.targets.base import Calibration, Target

COVERAGE = 0.9
BANDS = 4


@dataclass(frozen=True)
class Number(Target):
    """Labels and scores are in the user's unit. Outputs are a value and its 90% interval.

    The interval is conformal: its radius is a quantile of the absolute errors on held-out speakers.
    """

    kind = "number"
    has_classes = False

    @property
    def width(self) -> int:
        return 1

    @property
    def columns(self) -> tuple[str, ...]:
        return "value", "low", "high"

    def encode(self, labels: Sequence[str]) -> Array:
        return np.asarray_chkfinite([float(label) for label in labels])

    def strata(self, labels: Array) -> Array:
        """Bands between quantiles. The least and the greatest label never share one."""
        edges = np.quantile(labels, np.arange(1, BANDS) / BANDS)
        bands = np.searchsorted(edges, labels) + np.searchsorted(edges, labels, side="right")
        return np.unique(bands, return_inverse=True)[1]

    def weights(self, labels: Array) -> Array:
        return np.full(len(labels), 1 / len(labels))

    def goals(self, labels: Array) -> Array:
        return labels[:, None].astype(np.float64)

    def can_train(self, labels: Array) -> bool:
        return self.can_tune(labels)

    def error(self, scores: Array, labels: Array) -> float:
        return float(np.abs(scores[:, 0] - labels).mean())

    def loss(self, scores: Array, labels: Array) -> float:
        return float(np.square(scores[:, 0] - labels).mean()) / 2

    def gradient(self, scores: Array, labels: Array) -> Array:
        return (scores - labels[:, None]) / len(labels)

    def dispersion(self, scores: Array, labels: Array) -> float:
        return max(2 * self.loss(scores, labels), 1e-6 * float(labels.var())) or 1.0

    def calibrate(self, scores: Array, labels: Array, free: Calibration) -> State:
        scale, offset = 1.0, np.zeros(1)
        if free.scale:
            centre = scores.mean()
            members = (scores - centre)[None]
            (scale,), shift = self.regress(members, labels - centre, least_weight=0.1)
            offset = (centre + shift) / scale - centre
        errors = np.sort(np.abs(scale * (scores[:, 0] + offset) - labels))
        radius = errors[min(math.ceil(COVERAGE * (len(errors) + 1)), len(errors)) - 1]
        return {"scale": np.array(scale), "offset": offset, "radius": np.array(radius)}

    def uncalibrated(self, scores: Array, free: Calibration) -> State:
        """No error is known, so the interval is as wide as the scores' whole range."""
        radius = np.ptp(scores) if len(scores) else 0.0
        return {"scale": np.array(1.0), "offset": np.zeros(1), "radius": np.array(radius)}

    @staticmethod
    def outputs(scores: Array, calibration: State) -> Array:
        values = calibration["scale"] * (scores + calibration["offset"])
        return values + calibration["radius"] * np.array([0.0, -1.0, 1.0])

    @staticmethod
    def scores(outputs: Array) -> Array:
        return outputs[..., :1].astype(np.float64)

    def is_output(self, values: Array) -> bool:
        return True

    def summary(self, outputs: Array, labels: Array) -> str:
        values, (low, high) = self.scores(outputs), outputs[:, 1:].T
        covered = np.mean((low <= labels) & (labels <= high))
        return (
            f"MAE {self.error(values, labels):.4g}\n"
            f"RMSE {math.sqrt(2 * self.loss(values, labels)):.4g}\n"
            f"The 90% intervals hold {100 * covered:.1f}% of {len(labels)} labels."
        )
