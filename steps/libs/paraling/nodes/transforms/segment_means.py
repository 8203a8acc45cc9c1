"""Segment-wise means of frame features: section 4 of the Szeged paper."""

from itertools import pairwise

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.nodes.base import Feature


class SegmentMeans(Feature):
    """The mean of each value in equal parts of the clip, and then the number of frames.

    In a clip with fewer frames than parts, neighbouring parts share a frame.
    """

    step = "compute_statistics"
    takes = ("frames",)
    yields = "vector"

    segments: int = Field(
        10,
        ge=1,
        le=1000,
        description="The clip is cut into this many equal parts, and each gives its mean.",
    )

    def extract(self, frames: Array) -> Array:
        edges = np.arange(self.segments + 1) * len(frames) // self.segments
        means = [
            frames[start : max(end, start + 1)].mean(axis=0, dtype=np.float64)
            for start, end in pairwise(edges)
        ]
        return np.append(means, len(frames)).astype(np.float32)
