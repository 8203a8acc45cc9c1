"""The extended Geneva Minimalistic Acoustic Parameter Set (Eyben and others, 2016)."""

import math

from paraling.arrays import Array
from paraling.nodes.smile import Smile, extractor


class Egemaps(Smile):
    """The 88 values of eGeMAPS v02 from the opensmile package, an extra for non-commercial use."""

    feature_set = "eGeMAPSv02"
    built_in = "voice_report"
    yields = "vector"

    def dimension(self) -> int:
        return 88

    def value_names(self) -> tuple[str, ...]:
        return tuple(extractor(self.feature_set, "Functionals").feature_names)

    def named(self, vector: Array) -> dict[str, float]:
        # openSMILE writes 0 for a statistic of the non-zero ("nz") frames where there are none.
        return {
            name: math.nan if "3nz_" in name and not value else value
            for name, value in super().named(vector).items()
        }

    def extract(self, audio: Array) -> Array:
        return self.run("Functionals", audio)[0]
