"""The ComParE 2016 set from openSMILE itself, whose licence allows no commercial use."""

from typing import Literal

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.dsp.compare.names import DESCRIPTORS, FEATURES
from paraling.dsp.grid import HOP, RATE
from paraling.nodes.base import Form
from paraling.nodes.smile import Smile


class CompareOpensmile(Smile):
    """ComParE 2016 from the opensmile package, an extra with a non-commercial licence."""

    feature_set = "ComParE_2016"
    built_in = "compare"

    level: Literal["functionals", "descriptors"] = Field(
        "functionals",
        description="It gives either the 6373 functionals of a clip, as compare does, or the 130 "
        "descriptors of each frame, as compare_lld does.",
    )

    @property
    def yields(self) -> Form:  # type: ignore[override]
        return "vector" if self.level == "functionals" else "frames"

    @property
    def frame_shift(self) -> float | None:  # type: ignore[override]
        return None if self.level == "functionals" else HOP / RATE

    def value_names(self) -> tuple[str, ...]:
        return tuple(FEATURES if self.level == "functionals" else DESCRIPTORS)

    def extract(self, audio: Array) -> Array:
        if self.level == "functionals":
            return self.run("Functionals", audio)[0]
        static = self.run("LowLevelDescriptors", audio)
        return np.hstack([static, self.run("LowLevelDescriptors_Deltas", audio)[: len(static)]])
