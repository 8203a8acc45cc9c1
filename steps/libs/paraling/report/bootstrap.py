"""Intervals and paired tests for proportions, from a bootstrap over speakers.

Every figure here is a mean over classes of a mean over clips, so a draw is one product with the
table of totals by speaker and class. Percentiles of the plain bootstrap are too close together
with few speakers or a rare class, so this one differs from it in three ways:

- Speakers get exponential weights (Rubin's Bayesian bootstrap), so no draw loses a class.
- Each class gains a fraction of a right and of a wrong clip, as under Jeffreys' prior, so a class
  without errors is not taken for certain.
- Draws are stretched as Student's t stretches the normal, by the effective number of speakers.
  This is done on the arcsine scale, on which a proportion's variance does not depend on its size.

benchmarks/interval_coverage.py measures the result.
"""

import numpy as np

from paraling.arrays import Array
from paraling.report.estimate import Difference, Estimate
from paraling.splits import encode

DRAWS = 4000
MOST_GROUPS = 500
"""More speakers than this are dealt into as many groups, which are just as independent."""
FEWEST_IN_CLASS = 5
WIDEST, WIDEST_OF_FEW = 0.9, 2 / 3
"""An interval is vague past this share of its scale: the second, if a class has fewer speakers."""


class Bootstrap:
    """Draws over the speakers of some clips, shared by all systems scored on them.

    The draws depend on the order of the clips, and not on what classes or speakers are called.

    Args:
        labels: The class of each clip, or any finer cell within which clips count alike.
        weights: A weight per clip, summing to 1 and equal within each class. By default every
            class counts the same.
    """

    def __init__(
        self, labels: Array, speakers: Array, seed: int = 0, weights: Array | None = None
    ) -> None:
        labels, speakers = encode(labels.tolist()), encode(speakers.tolist())
        groups = _groups(labels, speakers)
        self._shape = (groups.max() + 1, labels.max() + 1)
        self._cells = np.ravel_multi_index((groups, labels), self._shape)
        counts = self._totals(np.ones(len(labels)))
        self._clips = counts.sum(axis=0)
        in_class = np.count_nonzero(counts, axis=0)
        self._widest = WIDEST if in_class.min() >= FEWEST_IN_CLASS else WIDEST_OF_FEW
        equal = np.full(len(in_class), 1 / len(in_class))
        self._mix = equal if weights is None else np.bincount(labels, weights)

        rng = np.random.default_rng(seed)
        self._weights = rng.standard_exponential((DRAWS, len(counts)), dtype=np.float32)
        self._drawn_clips = self._weights @ counts.astype(np.float32)
        # A class with one speaker shows nothing of how speakers differ, so its prior weighs as one.
        shape = np.where(in_class > 1, 0.5 * self._mix, 0.5)
        self._prior = rng.gamma(
            shape, np.where(in_class > 1, 1, self._clips), (2, DRAWS, len(shape))
        )
        # Unseen errors may come singly or fill a speaker. This many clips lies between the two.
        self._burst = np.where(in_class > 1, np.sqrt(self._clips / in_class), 1.0)

        shares = counts / self._clips
        effective = np.maximum(1 / (shares**2).sum(axis=0), 2.0)
        self._unbias = np.sqrt((effective + 1) / (effective - 1))
        variances = (shares @ self._mix) ** 2
        freedom = max(variances.sum() ** 2 / (variances**2).sum() - 1, 1.0)
        self._student = np.sqrt(freedom / rng.chisquare(freedom, DRAWS))

    def mean(self, hits: Array) -> Estimate:
        """The UAR, given whether each clip was classed rightly."""
        value, draws = self._draw(hits, self._burst * self._prior)
        return self._proportion(value, draws)

    def draws(self, hits: Array) -> Array:
        """The draws behind ``mean``, for figures that combine several."""
        return self._draw(hits, self._burst * self._prior)[1]

    def difference(self, hits: Array, other_hits: Array) -> Difference:
        """The paired test of two systems' UARs. Swapping them changes only the sign."""
        gains = np.subtract(hits, other_hits, dtype=float)
        value = round(self._mean(self._totals(gains)), 12)
        sign = -1 if value < 0 else 1
        draws = sign * (2 * self._draw((1 + sign * gains) / 2, self._prior)[1] - 1)
        beyond = np.count_nonzero(draws * np.sign(value) <= 0)
        low, high = interval(value, draws)
        p = min(1.0, 2 * (beyond + 1) / (DRAWS + 1))
        return Difference(value, low, high, vague=high - low > 2 * self._widest, p=p)

    def auc(self, placements: Array) -> Estimate:
        """The AUC, given the share of the other class that each clip is rightly ordered against.

        Either class's mean placement is the AUC, and to first order their errors add (DeLong).
        """
        value, draws = self._draw(2 * placements - placements.mean(), self._burst * self._prior)
        return self._proportion(value, draws)

    def _proportion(self, value: float, draws: Array) -> Estimate:
        low, high = interval(value, draws)
        return Estimate(value, low, high, vague=high - low > self._widest)

    def _totals(self, values: Array) -> Array:
        return np.bincount(self._cells, values, np.prod(self._shape)).reshape(self._shape)

    def _mean(self, totals: Array) -> float:
        return float(totals.sum(axis=0) / self._clips @ self._mix)

    def _draw(self, values: Array, prior: Array) -> tuple[float, Array]:
        """The mean over classes of the mean of ``values``, a proportion, and its draws.

        ``prior`` holds the right and the wrong clips to add, (2, draws, classes).
        """
        totals = self._totals(values)
        drawn = self._weights @ totals.astype(np.float32)
        means = (drawn + prior[0]) / (self._drawn_clips + prior[0] + prior[1])
        centres = means.mean(axis=0)
        deviations = self._student * ((means - centres) @ (self._unbias * self._mix))
        angle = np.arcsin(np.sqrt(np.clip(centres @ self._mix, 1e-9, 1 - 1e-9)))
        angles = np.clip(angle + deviations / np.sin(2 * angle), 0.0, np.pi / 2)
        return self._mean(totals), np.sin(angles) ** 2


def holm(p_values: list[float]) -> Array:
    """P-values raised so that the chance of any false finding among them is the one stated."""
    order = np.argsort(p_values)
    raised = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(raised), 1.0)[np.argsort(order)]


def _groups(labels: Array, speakers: Array) -> Array:
    """Deal speakers class by class, so that those of a rare class stay apart."""
    rarest = np.full(speakers.max() + 1, len(labels))
    np.minimum.at(rarest, speakers, np.bincount(labels)[labels])
    return np.argsort(np.argsort(rarest, kind="stable"))[speakers] % MOST_GROUPS


def interval(value: float, draws: Array) -> tuple[float, float]:
    """The middle 95% of the draws, widened if need be to hold ``value``."""
    tail = DRAWS // 40
    low, high = np.partition(draws, (tail, -1 - tail))[[tail, -1 - tail]]
    return min(float(low), value), max(float(high), value)
