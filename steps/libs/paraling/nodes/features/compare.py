"""The ComParE 2016 functionals, the feature set of the challenge's baseline."""

from paraling.arrays import Array
from paraling.dsp.compare.names import FEATURES
from paraling.nodes.base import Feature


class Compare(Feature):
    """The 6373 ComParE 2016 functionals, in openSMILE's order."""

    yields = "vector"

    def value_names(self) -> tuple[str, ...]:
        return tuple(FEATURES)

    def extract(self, audio: Array) -> Array:
        from paraling.dsp.compare.descriptors import contours
        from paraling.dsp.compare.functionals import functionals

        return functionals(contours(audio))
