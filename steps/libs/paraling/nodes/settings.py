"""Types of settings that several kinds share."""

from typing import Annotated

from pydantic import AfterValidator, Field

Hidden = Annotated[tuple[Annotated[int, Field(ge=1, le=16384)], ...], Field(max_length=20)]
"""The units in each hidden layer of a network."""

HIDDEN = "The network has a hidden layer for each of these numbers, with that many units."
RATE = "The learning rate of the Adam optimiser rises to this peak, and then falls to nothing."
"""The descriptions of settings that the networks share."""


def _odd(frames: int) -> int:
    if frames % 2 == 0:
        raise ValueError(f"{frames} frames have no middle one, so give an odd number")
    return frames


Odd = Annotated[int, AfterValidator(_odd)]
"""The frames of a window around one frame."""
