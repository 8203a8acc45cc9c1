"""Intervals and paired tests for errors, correlations and effect sizes.

Each is a smooth function of a few means over clips, so leaving out a speaker is a subtraction of
their totals. Intervals are Student's, by the effective number of speakers, on the scale where the
figure is nearest to normal: the logarithm for an error, and Fisher's z for a correlation.

benchmarks/interval_coverage.py measures the result.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy import special

from paraling.arrays import Array
from paraling.report.estimate import COEFFICIENT, Difference, Estimate, Scale

FEWEST_SPEAKERS = 5
"""With fewer, every interval is vague."""
_ALMOST_ONE = 1 - 1e-12


class Jackknife:
    """Replicates that each leave out one speaker's clips.

    Args:
        scale: That of the errors.
        weights: A weight per clip. By default all count the same.
    """

    def __init__(self, speakers: Array, scale: Scale, weights: Array | None = None) -> None:
        self._speakers = np.unique(speakers, return_inverse=True)[1]
        self._scale = scale
        self._weights = np.ones(len(speakers)) if weights is None else weights
        self._sizes = np.bincount(self._speakers, self._weights)
        variances = (self._sizes / self._sizes.sum()) ** 2
        self._freedom = max(variances.sum() ** 2 / (variances**2).sum() - 1, 1.0)
        self._vague = len(self._sizes) < FEWEST_SPEAKERS

    def mean(self, errors: Array) -> Estimate:
        """The mean of errors that are not negative."""
        return self._estimate(self._means(errors), np.log, np.exp, self._scale)

    def root_mean_square(self, errors: Array) -> Estimate:
        return self._estimate(np.sqrt(self._means(errors**2)), np.log, np.exp, self._scale)

    def difference(self, errors: Array, other_errors: Array) -> Difference:
        """The paired test of how much lower one system's mean error is than another's."""
        return self._test(self._means(other_errors - errors), self._scale)

    def correlation(self, x: Array, y: Array) -> Difference:
        """Pearson's r, which is NaN where either is constant."""
        return self._coefficient(self._pearson(x, y))

    def rank_correlation(self, x: Array, y: Array) -> Difference:
        """Spearman's ρ, which is Pearson's r of the ranks.

        Leaving out a speaker also moves the others' ranks, which is allowed for to first order.
        """
        x_ranks, y_ranks = (sum_below(v, np.full(len(v), 1 / len(v))) for v in (x, y))
        replicates = self._pearson(x_ranks, y_ranks)
        with np.errstate(all="ignore"):
            a, b = ((ranks - ranks.mean()) / ranks.std() for ranks in (x_ranks, y_ranks))
            # A clip raises the ranks above its own, and these are the slopes of r in each rank.
            pull = sum_below(-x, (b - replicates[0] * a) / x_ranks.std())
            pull += sum_below(-y, (a - replicates[0] * b) / y_ranks.std())
            shifts = self._means(pull / len(x))
            return self._coefficient(replicates + shifts - shifts[0])

    def concordance(self, x: Array, y: Array) -> Difference:
        """Lin's concordance correlation coefficient."""
        bias, product, x_variance, y_variance = self._moments(x - x[0], y - x[0])
        with np.errstate(all="ignore"):
            return self._coefficient(2 * product / (x_variance + y_variance + bias**2))

    def effect_size(self, values: Array, members: Array) -> Difference:
        """Cohen's d of the ``members`` over the other clips, by their pooled deviation."""
        _, product, variance, spread = self._moments(values - values[0], members.astype(float))
        with np.errstate(all="ignore"):
            gap = product / spread
            return self._test(gap / np.sqrt(variance - gap * product), COEFFICIENT)

    def _means(self, values: Array) -> Array:
        """The mean over all clips, and then without each speaker."""
        totals = np.append(0.0, np.bincount(self._speakers, self._weights * values))
        sizes = np.append(0.0, self._sizes)
        with np.errstate(all="ignore"):
            return (totals.sum() - totals) / (sizes.sum() - sizes)

    def _moments(self, x: Array, y: Array) -> tuple[Array, Array, Array, Array]:
        """The difference of the means, the covariance and the two variances, as in ``_means``."""
        mx, my, mxy, mxx, myy = map(self._means, (x, y, x * y, x * x, y * y))
        return mx - my, mxy - mx * my, mxx - mx**2, myy - my**2

    def _pearson(self, x: Array, y: Array) -> Array:
        _, product, x_variance, y_variance = self._moments(x - x[0], y - y[0])
        with np.errstate(all="ignore"):
            return product / np.sqrt(x_variance * y_variance)

    def _error(self, replicates: Array) -> float:
        """The standard error."""
        return math.sqrt((len(replicates) - 2) * np.var(replicates[1:]))

    def _estimate(
        self,
        replicates: Array,
        link: Callable[[Array], Array],
        inverse: Callable[[Array], Array],
        scale: Scale,
    ) -> Estimate:
        with np.errstate(all="ignore"):
            linked = link(replicates)
            margin = special.stdtrit(self._freedom, 0.975) * self._error(linked)
            low, high = inverse(linked[0] + np.array([-margin, margin])).tolist()
        return Estimate(float(replicates[0]), low, high, scale, self._vague)

    def _test(self, replicates: Array, scale: Scale) -> Difference:
        found = self._estimate(replicates, np.asarray, np.asarray, scale)
        return Difference(**vars(found), p=self._p(replicates))

    def _coefficient(self, replicates: Array) -> Difference:
        inside = np.clip(replicates, -_ALMOST_ONE, _ALMOST_ONE)
        found = self._estimate(inside, np.arctanh, np.tanh, COEFFICIENT)
        return Difference(**vars(found), p=self._p(np.arctanh(inside)))

    def _p(self, replicates: Array) -> float:
        """The two-sided p-value of the figure being zero, or 1 where nothing can be told."""
        with np.errstate(all="ignore"):
            t = np.abs(replicates[0]) / self._error(replicates)
        return 1.0 if np.isnan(t) else float(2 * special.stdtr(self._freedom, -t))


def sum_below(values: Array, amounts: Array) -> Array:
    """For each clip, the sum of the amounts of those with lower values. Ties count half."""
    place = np.unique(values, return_inverse=True)[1]
    totals = np.bincount(place, amounts)
    return (totals.cumsum() - totals / 2)[place]
