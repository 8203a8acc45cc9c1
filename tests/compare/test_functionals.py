"""The functionals against numpy, scipy and contours whose answers are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import linalg, stats

from paraling.dsp.compare import names, peaks, segments, statistics


def of(function, contour, *more):
    """A family's values for one contour, followed in its row by frames that must be ignored."""
    row = np.array([[*contour, 1e6, -1e6]], np.float32)
    return function(row, np.array([len(contour)]), *more)[0]


@given(st.integers(0, 1000), st.integers(60, 400))
def test_statistics_match_their_literal_forms(seed, n):
    x = np.random.default_rng(seed).normal(size=n).cumsum().astype(np.float32).astype(float)
    x[0] = 1

    def same(function, expected, *more):
        assert_allclose(of(function, x, *more), expected, rtol=1e-4, atol=1e-5)

    size, span = np.abs(x), np.ptp(x)
    rms = np.sqrt(np.mean(x**2))
    same(statistics.means, [x.mean(), stats.gmean(size) / size.mean(), x[x > 0].mean(), rms])
    same(statistics.extremes, [span, x.argmax() / n, x.argmin() / n])
    same(statistics.moments, [x.std(), stats.skew(x), stats.kurtosis(x, fisher=False)])

    q1, q2, q3, p1, p99 = np.percentile(x, [25, 50, 75, 1, 99])
    same(statistics.percentiles, [q1, q2, q3, q2 - q1, q3 - q2, q3 - q1, p1, p99, p99 - p1])

    y = (x - x.min()) / span
    above = [np.mean(y > level) for level in (0.25, 0.5, 0.75, 0.9)]
    same(statistics.times, [*above, np.mean(np.diff(x) > 0), np.mean(np.diff(x, 2) > 0)])

    r = np.correlate(x, x, "full")[n - 1 : n + 5]
    a = -linalg.solve_toeplitz(r[:5], r[1:])
    same(statistics.prediction, [(r[0] + a @ r[1:]) / n, *a])

    t, fits = np.arange(n) / 100, []
    for degree in (1, 2):
        fit = np.polyfit(t, y, degree)
        fits += [*fit, np.mean((np.polyval(fit, t) - y) ** 2)]
    same(statistics.regression, [*fits, np.average(np.arange(n), weights=size) / n], 100.0)


@pytest.mark.parametrize(
    "family", ["means", "extremes", "percentiles", "moments", "times", "prediction"]
)
def test_an_empty_contour_gives_zeros(family):
    assert not of(getattr(statistics, family), []).any()


def test_peaks_of_a_zigzag_ignore_a_ripple():
    x = np.interp(np.arange(71), [0, 10, 20, 30, 40, 50, 60, 70], [0, 10, 0, 8, 2, 12, 0, 10])
    x[35] += 0.9
    found = dict(zip(names.PEAKS, of(peaks.peaks, x), strict=True))
    assert found["meanPeakDist"] == pytest.approx(0.2)
    assert found["peakRangeAbs"] == pytest.approx(4)
    assert found["peakMeanAbs"] == pytest.approx(10)
    assert found["minRangeRel"] == pytest.approx(2 / 12)
    assert found["meanRisingSlope"] == pytest.approx(np.mean([100, 80, 100, 100]))
    assert found["meanFallingSlope"] == pytest.approx(np.mean([100, 60, 120]))


def test_segments_of_a_square_wave():
    x = np.repeat([0, 1, 0, 1], [9, 20, 30, 10])
    lengths = np.array([0.1, 0.2, 0.3])
    assert_allclose(of(segments.segments, x), [0.2, 0.3, 0.1, lengths.std()])


def test_voiced_runs_bridge_one_frame_and_ignore_blips():
    x = np.repeat([0, 100, 0, 100, 0, 100, 0, 100], [5, 6, 1, 4, 5, 2, 6, 21])
    assert_allclose(of(segments.voiced, x), [33 / 50, 0.15, 0.2, 0.1, 0.05])
