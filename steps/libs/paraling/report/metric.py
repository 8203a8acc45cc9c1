"""The figure of merit of each kind of target: UAR for classes, and MAE for a number.

Both are a mean over clips of a mark, which is a hit or an absolute error. So ranks, paired tests,
groups and comparisons of experiments need to know no more than a ``Metric``.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, Protocol

import numpy as np

from paraling.arrays import Array
from paraling.report.bootstrap import FEWEST_IN_CLASS, Bootstrap
from paraling.report.estimate import PERCENT, Difference, Estimate, Scale, scale_for
from paraling.report.jackknife import Jackknife
from paraling.splits import encode

FEWEST_SPEAKERS = 10


class Resampling(Protocol):
    """Intervals and paired tests over the speakers of some clips, given a mark for each clip."""

    def mean(self, marks: Array, /) -> Estimate: ...

    def difference(self, marks: Array, other_marks: Array, /) -> Difference:
        """How much better ``marks`` are."""


class Metric(ABC):
    """A figure of merit.

    Attributes:
        sign: 1 if higher is better, and -1 if lower is.
        gain: The heading over one system's advantage over another.
        method: Where the intervals come from.
        units: A sentence that says how figures are written.
        needs: How many speakers the intervals need.
    """

    name: ClassVar[str]
    meaning: ClassVar[str]
    sign: ClassVar[int]
    gain: ClassVar[str]
    method: ClassVar[str]
    units: ClassVar[str]
    needs: ClassVar[str]
    scale: Scale

    @abstractmethod
    def __init__(self, labels: Array) -> None:
        """The labels, as numbers or as their text, set how many decimals are worth showing."""

    @abstractmethod
    def marks(self, labels: Array, decisions: Array) -> Array:
        """What each clip adds to the figure."""

    @abstractmethod
    def weights(self, labels: Array) -> Array:
        """What each mark weighs. The weights sum to 1."""

    @abstractmethod
    def strata(self, labels: Array) -> Array:
        """The classes, or bands of the number, across which a column is balanced. From 0."""

    @abstractmethod
    def resampling(self, labels: Array, speakers: Array, seed: int) -> Resampling: ...

    @abstractmethod
    def weighted(self, cells: Array, weights: Array, speakers: Array, seed: int) -> Resampling:
        """For the figure under other ``weights``, which are equal within each of ``cells``."""

    @abstractmethod
    def too_few(self, labels: Array, speakers: Array) -> bool:
        """Whether the speakers fall short of ``needs``."""

    def too_few_note(self, split: str, unit: str) -> str:
        who = "speakers" if unit == "speakers" else "independent clips"
        return (
            f"The {split} split has too few {who} for its intervals and tests to be trusted: "
            f"they need {self.needs}. Intervals too wide to say anything are left out."
        )

    def balanced(
        self, labels: Array, levels: Array, speakers: Array, seed: int
    ) -> tuple[Array, Resampling] | None:
        """For the figure when every stratum has the same mix of a column's ``levels``.

        The mix is the one that wastes least: each level counts by the harmonic mean of its clips
        in the strata (overlap weights). So one that lacks a stratum is dropped.

        Returns:
            The rows that count, and their resampling. None if no level has every stratum.
        """
        strata = self.strata(labels)
        counts = np.zeros((levels.max() + 1, strata.max() + 1))
        np.add.at(counts, (levels, strata), 1)
        with np.errstate(divide="ignore"):
            mix = 1 / (1 / counts).sum(axis=1)
        if not mix.any():
            return None
        shares = np.bincount(strata, self.weights(labels))
        weights = mix[levels] / mix.sum() * shares[strata] / counts[levels, strata]
        rows = np.flatnonzero(weights)
        cells = levels * len(shares) + strata
        return rows, self.weighted(cells[rows], weights[rows], speakers[rows], seed)


class Uar(Metric):
    name, meaning = "UAR", "unweighted average recall"
    sign, gain, method = 1, "Gain in UAR", "bootstrap"
    units = "Figures are in percent."
    needs = f"{FEWEST_SPEAKERS} in all, and {FEWEST_IN_CLASS} in every class"

    def __init__(self, labels: Array) -> None:
        self.scale = PERCENT

    def marks(self, labels: Array, decisions: Array) -> Array:
        return (decisions == labels).astype(np.int8)

    def weights(self, labels: Array) -> Array:
        _, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        return 1 / (counts[classes] * len(counts))

    def strata(self, labels: Array) -> Array:
        return encode(labels.tolist())

    def resampling(self, labels: Array, speakers: Array, seed: int) -> Bootstrap:
        return Bootstrap(labels, speakers, seed)

    def weighted(self, cells: Array, weights: Array, speakers: Array, seed: int) -> Bootstrap:
        return Bootstrap(cells, speakers, seed, weights)

    def too_few(self, labels: Array, speakers: Array) -> bool:
        in_class = min(len(np.unique(speakers[labels == label])) for label in np.unique(labels))
        return len(np.unique(speakers)) < FEWEST_SPEAKERS or in_class < FEWEST_IN_CLASS


class Mae(Metric):
    name, meaning = "MAE", "mean absolute error"
    sign, gain, method = -1, "Fall in MAE", "jackknife"
    units = "Errors are in the labels' own units."
    needs = str(FEWEST_SPEAKERS)

    def __init__(self, labels: Array) -> None:
        self.scale = scale_for(float(np.std(labels.astype(float))) / 2)

    def marks(self, labels: Array, decisions: Array) -> Array:
        return np.abs(decisions - labels)

    def weights(self, labels: Array) -> Array:
        return np.full(len(labels), 1 / len(labels))

    def strata(self, labels: Array) -> Array:
        """Thirds of the clips. Equal labels stay together."""
        edges = np.quantile(labels, [1 / 3, 2 / 3])
        return encode(((labels > edges[0]).astype(int) + (labels >= edges[1])).tolist())

    def resampling(self, labels: Array, speakers: Array, seed: int) -> Jackknife:
        return Jackknife(speakers, self.scale)

    def weighted(self, cells: Array, weights: Array, speakers: Array, seed: int) -> Jackknife:
        return Jackknife(speakers, self.scale, weights)

    def too_few(self, labels: Array, speakers: Array) -> bool:
        return len(np.unique(speakers)) < FEWEST_SPEAKERS


METRICS: dict[str, type[Metric]] = {metric.name: metric for metric in (Uar, Mae)}
