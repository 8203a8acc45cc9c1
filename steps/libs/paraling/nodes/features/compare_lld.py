"""The ComParE 2016 low-level descriptors, from which bags of audio words are made."""

from paraling.arrays import Array
from paraling.dsp.compare.names import DESCRIPTORS
from paraling.dsp.grid import HOP, RATE
from paraling.nodes.base import Feature


class CompareLld(Feature):
    """The 65 ComParE 2016 descriptors and their deltas, every 10 ms, in openSMILE's order."""

    yields = "frames"
    frame_shift = HOP / RATE

    def value_names(self) -> tuple[str, ...]:
        return tuple(DESCRIPTORS)

    def extract(self, audio: Array) -> Array:
        from paraling.dsp.compare.descriptors import contours

        return contours(audio).by_frame()
