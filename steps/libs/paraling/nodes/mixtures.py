"""What the nodes that train Gaussian mixtures share."""

import logging

from pydantic import Field

from paraling.nodes.base import Trainable

log = logging.getLogger(__name__)

MOST_COMPONENTS = 8192


class MixtureTrainer(Trainable):
    """The settings of EM, and the rule that scales a mixture down."""

    gpu = True

    iterations: int = Field(
        10,
        ge=1,
        le=1000,
        description="EM makes this many passes over the frames once the mixture has its full size.",
    )
    variance_floor: float = Field(
        0.01,
        ge=1e-4,
        le=1.0,
        description="No Gaussian's variance falls below this share of the variance of all frames.",
    )
    frames_per_component: int = Field(
        100,
        ge=1,
        le=100_000,
        description="A mixture gets fewer Gaussians if there are not this many frames for each.",
    )
    max_frames: int = Field(
        500_000,
        ge=100,
        le=4_000_000,
        description="A mixture learns from at most this many frames, drawn at random.",
    )

    def memory(self, clips: int, seconds: float) -> float:
        """The frames drawn, at 100 a second and up to 256 values each."""
        return 1 + min(100 * seconds, self.max_frames) * 4 * 256 / 2**30

    def affordable(self, size: int, frames: int, source: str) -> int:
        """``size``, or as much of it as the ``frames`` of ``source`` can train."""
        frames = min(frames, self.max_frames)
        most = max(frames // self.frames_per_component, 1)
        if most < size:
            message = "%d frames of %s are too few for %d components, so %d are used"
            log.warning(message, frames, source, size, most)
        return min(size, most)
