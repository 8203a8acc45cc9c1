"""Settings that several features share."""

from typing import Annotated

from pydantic import Field

Deltas = Annotated[
    int,
    Field(
        ge=0,
        le=3,
        description="This many orders of time derivative follow the values of each frame. "
        "For example, 2 adds Δ and ΔΔ, which triples the frame's size.",
    ),
]
DeltaWidth = Annotated[
    int,
    Field(
        ge=1,
        le=10,
        description="A time derivative is the slope over this many frames on each side. "
        "More frames give a smoother one.",
    ),
]
MelFilters = Annotated[
    int,
    Field(
        ge=3,
        le=100,
        description="The spectrum from 20 Hz to 8 kHz is summed into this many mel bands.",
    ),
]
Preemphasis = Annotated[
    float,
    Field(
        ge=0,
        le=1,
        description="This share of the sample before is subtracted from each sample, which lifts "
        "the high frequencies. Use 0 for no pre-emphasis.",
    ),
]
