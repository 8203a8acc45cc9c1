"""The limits of a model: the clips that are too unlike its training clips for it to judge."""

import math
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict

from paraling.arrays import Array
from paraling.dsp.traits import FLOOR_DB, Traits

CLICK_SECONDS = 0.1
"""A shorter sound, such as a pop of the lips, has no time to change, and is not thereby noise."""


class Limits(BaseModel):
    """Bounds on the traits of a clip. By default only silence lies outside."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    least_level: float = -85.0
    most_steadiness: float = math.inf
    most_purity: float = math.inf
    least_change: float = 0.0
    least_reshaping: float = 0.0
    least_span: float = 0.0
    most_seconds: float = math.inf
    least_bandwidth: float = 0.0
    most_bandwidth: float = math.inf

    @classmethod
    def learn(cls, clips: Sequence[Traits], strata: Array) -> "Limits":
        """Limits that leave a margin around the training clips of every class or stratum.

        The constants are bounds that natural voices and body sounds keep to. Training clips that
        pass one, as sustained vowels or breaths may, move it outwards.
        """
        heard = np.array([clip.level > FLOOR_DB for clip in clips])
        heard |= not heard.any()

        def usual(trait: str) -> tuple[float, float]:
            values = np.array([getattr(clip, trait) for clip in clips])
            return _usual_range(values[heard], strata[heard])

        narrowest, widest = usual("bandwidth")
        bounds = {
            "least_level": min(cls().least_level, usual("level")[0] - 25),
            "most_steadiness": max(0.4, usual("steadiness")[1] + 0.15),
            "most_purity": max(25.0, usual("purity")[1] + 6),
            "least_change": min(2.0, 0.7 * usual("change")[0]),
            "least_reshaping": min(1.4, 0.7 * usual("reshaping")[0]),
            "least_span": 0.3 * usual("span")[0],
            "most_seconds": 2 * max(clip.seconds for clip in clips) + 10,
            "least_bandwidth": min(5500.0, 0.85 * narrowest),
            "most_bandwidth": widest / 0.75,
        }
        return cls(**{name: round(bound, 3) for name, bound in bounds.items()})

    def objection(self, clip: Traits) -> str | None:
        """Why a clip lies outside, if it does. Clips with one fault get one text, to be counted."""
        objections = {
            "it is silent": clip.level < self.least_level,
            f"it is longer than the {self.most_seconds:.0f} s that the model can judge as one clip"
            " (detect.py takes long recordings)": clip.seconds > self.most_seconds,
            f"its sound is shorter than the {self.least_span:.2g} s that the model needs": (
                clip.span < self.least_span
            ),
            "it holds fixed pitches, as hum, tones and music do": (
                clip.steadiness > self.most_steadiness
            ),
            "it is a pure tone": clip.purity > self.most_purity,
            "it is noise, or another sound that hardly changes": (
                clip.span >= CLICK_SECONDS
                and (clip.change < self.least_change or clip.reshaping < self.least_reshaping)
            ),
            f"its bandwidth is under the {self.least_bandwidth:.0f} Hz that the model needs": (
                clip.bandwidth < self.least_bandwidth
            ),
            "its bandwidth is wider than that of the training clips (resample it to their rate)": (
                clip.bandwidth > self.most_bandwidth
            ),
        }
        return next((text for text, holds in objections.items() if holds), None)


def _usual_range(values: Array, strata: Array) -> tuple[float, float]:
    """The range of all but the outer 2% at each end, widened to the bulk of any rare stratum."""
    ranges = [np.quantile(values, [0.02, 0.98])]
    ranges += [np.quantile(values[strata == k], [0.25, 0.75]) for k in np.unique(strata)]
    return float(np.min(ranges)), float(np.max(ranges))
