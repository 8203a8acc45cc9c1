"""Thresholding-based feature extraction: section 2.2 of the Szeged paper."""

import numpy as np
from pydantic import Field

from paraling.arrays import Array
from paraling.nodes.base import Feature


class Thresholded(Feature):
    """The share of frames whose posterior reaches s, 2s, ..., 1, for each class.

    With two classes, the first alone says it all.
    """

    step = "compute_statistics"
    takes = ("frames",)
    yields = "vector"

    step_size: float = Field(
        0.02,
        ge=1e-3,
        le=1,
        description="The thresholds lie this far apart, so 0.02 gives 50 of them.",
    )

    def extract(self, posteriors: Array) -> Array:
        count = int(1 / self.step_size + 1e-9)
        thresholds = (self.step_size * np.arange(1, count + 1)).astype(np.float32)
        classes = posteriors.T[:1] if posteriors.shape[1] == 2 else posteriors.T
        below = [np.searchsorted(np.sort(values), thresholds) for values in classes]
        return (1 - np.concatenate(below) / len(posteriors)).astype(np.float32)
