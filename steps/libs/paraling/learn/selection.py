"""The selector: from candidates' held-out scores to one setting and its calibration."""

from dataclasses import dataclass
from typing import Literal

from paraling.arrays import Array, State
from paraling.targets import Calibration, Target


@dataclass(frozen=True)
class Choice:
    """A candidate's number, and the calibration that turns its scores into outputs."""

    index: int
    calibration: State


@dataclass(frozen=True)
class Selector:
    """How candidates are compared: by the figure of merit or by the loss, once calibrated."""

    target: Target
    by: Literal["error", "loss"] = "error"
    free: Calibration = Calibration()  # noqa: RUF009 - it is frozen

    def choose(self, scores: Array, labels: Array) -> Choice:
        """The best of the held-out ``scores`` (candidates, clips, width).

        Small sets often tie on UAR, and then the lower loss wins. Where the labels cannot tell
        candidates apart, the middle one is taken.
        """
        if not self.target.can_tune(labels):
            return self.fixed(scores)
        choices = (
            Choice(index, self.target.calibrate(own, labels, self.free))
            for index, own in enumerate(scores)
        )
        return min(choices, key=lambda choice: self._cost(choice, scores, labels))

    def fixed(self, scores: Array) -> Choice:
        """The choice that looks at no label."""
        index = middle(len(scores))
        return Choice(index, self.target.uncalibrated(scores[index], self.free))

    def _cost(self, choice: Choice, scores: Array, labels: Array) -> tuple[float, float]:
        scale, offset = choice.calibration["scale"], choice.calibration["offset"]
        calibrated = scale * (scores[choice.index] + offset)
        error = self.target.error(calibrated, labels) if self.by == "error" else 0.0
        return round(error, 9), self.target.loss(calibrated, labels)


def middle(candidates: int) -> int:
    """The number of the candidate that is used where nothing can be tuned."""
    return (candidates - 1) // 2
