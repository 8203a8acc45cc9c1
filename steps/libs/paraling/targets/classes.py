"""Classes as the target. Every class counts equally, as it does in the UAR."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paraling.arrays import Array, State
from paraling.metrics import balanced_weights, uar
from paraling.posteriors import FLOOR, best_scale, best_threshold, log_loss, posteriors, spread
from paraling.targets.base import Calibration, Target


@dataclass(frozen=True)
class Classes(Target):
    """Labels are indices into ``names``, scores lie on a log scale, and outputs are posteriors."""

    names: tuple[str, ...]

    kind = "class"
    has_classes = True

    @classmethod
    def numbered(cls, count: int) -> "Classes":
        """Classes called 0, 1 and so on."""
        return cls(tuple(map(str, range(count))))

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.names

    def encode(self, labels: Sequence[str]) -> Array:
        numbers = {name: number for number, name in enumerate(self.names)}
        return np.array([numbers[label] for label in labels], dtype=np.int64)

    def strata(self, labels: Array) -> Array:
        return labels

    def weights(self, labels: Array) -> Array:
        return balanced_weights(labels)

    def goals(self, labels: Array) -> Array:
        return np.eye(self.width)[labels] - 1 / self.width

    def can_train(self, labels: Array) -> bool:
        return len(np.unique(labels)) == self.width

    def error(self, scores: Array, labels: Array) -> float:
        return 1 - uar(labels, scores.argmax(axis=1))

    def loss(self, scores: Array, labels: Array) -> float:
        return log_loss(scores, labels)

    def gradient(self, scores: Array, labels: Array) -> Array:
        return self.weights(labels)[:, None] * (posteriors(scores) - np.eye(self.width)[labels])

    def dispersion(self, scores: Array, labels: Array) -> float:
        return 1.0

    def calibrate(self, scores: Array, labels: Array, free: Calibration) -> State:
        offset = np.zeros(self.width)
        if free.threshold and self.width == 2:
            offset[0] = best_threshold(scores, labels)
        scale = best_scale(scores + offset, labels) if free.scale else 1.0
        # With more classes, a small dev set gives offsets more noise than they remove.
        if free.scale and free.offsets and not free.threshold and self.width == 2:
            (weight,), shift = self.regress(scale * scores[None], labels, least_weight=0.1)
            scale *= weight
            offset = shift / scale
        return {"scale": np.array(scale), "offset": offset}

    def uncalibrated(self, scores: Array, free: Calibration) -> State:
        scale = 1 / spread(scores) if free.scale else 1.0
        return {"scale": np.array(scale), "offset": np.zeros(self.width)}

    @staticmethod
    def outputs(scores: Array, calibration: State) -> Array:
        return posteriors(scores, calibration.get("scale", 1.0), calibration.get("offset", 0.0))

    @staticmethod
    def scores(outputs: Array) -> Array:
        return np.log(np.maximum(outputs, FLOOR, dtype=np.float64))

    def is_output(self, values: Array) -> bool:
        return bool(values.min() >= 0 and abs(values.sum() - 1) < 1e-2)

    def summary(self, outputs: Array, labels: Array) -> str:
        from sklearn.metrics import confusion_matrix

        decisions = outputs.argmax(axis=1)
        counts = confusion_matrix(labels, decisions, labels=range(self.width)).tolist()
        lines = [
            f"UAR {100 * uar(labels, decisions):.2f}",
            f"Accuracy {100 * np.mean(labels == decisions):.2f}",
            f"Confusions of {len(labels)} clips, with a row for each true class:",
        ]
        size = max(len(str(len(labels))), *map(len, self.names))
        for name, row in zip(["", *self.names], [self.names, *counts], strict=True):
            lines.append("  ".join([name.ljust(size), *(str(cell).rjust(size) for cell in row)]))
        if not self.can_train(labels):
            lines.append("The UAR is over the classes that have a clip.")
        return "\n".join(lines)
