"""Functionals of a contour's values and overall course.

Each function takes float32 contours (rows, frames) and how many frames of each to use, and gives
(rows, functionals) in the order of the list in ``names`` that it is named after. Whatever is
undefined, as for an empty or constant contour, is zero.
"""

import numpy as np

from paraling.arrays import Array
from paraling.dsp.jit import njit

_QUANTILES = np.array([0.25, 0.5, 0.75, 0.01, 0.99])
_LEVELS = (0.25, 0.5, 0.75, 0.9)
_ORDER = 5
_TERMS = [0, 3, 4]  # The regression coefficients that multiply time.


def percentiles(values: Array, lengths: Array) -> Array:
    """Quartiles and the 1st and 99th percentiles, interpolated linearly, and ranges between."""
    ordered = np.where(np.arange(values.shape[1]) < lengths[:, None], values, np.inf)
    ordered.sort()
    ordered[lengths == 0] = 0
    place = np.maximum(lengths - 1, 0)[:, None] * _QUANTILES
    rows = np.arange(len(values))[:, None]
    below, above = ordered[rows, place.astype(int)], ordered[rows, np.ceil(place).astype(int)]
    q1, q2, q3, p1, p99 = (below + place % 1 * (above - below)).T
    return np.array([q1, q2, q3, q2 - q1, q3 - q2, q3 - q1, p1, p99, p99 - p1]).T


@njit
def means(values: Array, lengths: Array) -> Array:
    """The mean; the geometric over the plain mean of sizes; the mean of positives; the RMS."""
    out = np.zeros((len(values), 4))
    for row in range(len(values)):
        n = lengths[row]
        total = size = logs = positive = squares = 0.0
        nonzeros = positives = 0
        for t in range(n):
            x = np.float64(values[row, t])
            total += x
            size += abs(x)
            squares += x * x
            positive += max(x, 0)
            positives += int(x > 0)
            if x != 0:
                logs += np.log(abs(values[row, t]))
                nonzeros += 1
        if nonzeros:
            out[row, 0] = total / n
            out[row, 1] = np.exp(logs / nonzeros) / (size / n)
            out[row, 2] = positive / max(positives, 1)
            out[row, 3] = np.sqrt(squares / n)
        elif n:
            out[row, 1] = 1
    return out


@njit
def extremes(values: Array, lengths: Array) -> Array:
    """The range, and where the first maximum and minimum lie, as shares of the length."""
    out = np.zeros((len(values), 3))
    for row in range(len(values)):
        x = values[row, : lengths[row]]
        if len(x):
            top, bottom = x.argmax(), x.argmin()
            out[row, 0], out[row, 1], out[row, 2] = (
                x[top] - x[bottom],
                top / len(x),
                bottom / len(x),
            )
    return out


@njit
def moments(values: Array, lengths: Array) -> Array:
    """Standard deviation, skewness, and kurtosis (3 for a normal distribution)."""
    out = np.zeros((len(values), 3))
    for row in range(len(values)):
        n = lengths[row]
        total = second = third = fourth = 0.0
        for t in range(n):
            total += values[row, t]
        for t in range(n):
            x = values[row, t] - total / n
            second += x * x
            third += x * x * x
            fourth += x * x * x * x
        if second > 0:
            deviation = np.sqrt(second / n)
            out[row, 0] = deviation
            out[row, 1], out[row, 2] = third / n / deviation**3, fourth / n / deviation**4
    return out


@njit
def times(values: Array, lengths: Array) -> Array:
    """The shares of time above four levels of the range, rising, and curving upwards."""
    out = np.zeros((len(values), 6))
    for row in range(len(values)):
        x = values[row, : lengths[row]]
        if not len(x):
            continue
        low = x.min()
        span = x.max() - low
        for column, share in enumerate(_LEVELS):
            level = np.float32(share) * span + low
            above = 0
            for t in range(len(x)):
                above += x[t] > level
            out[row, column] = above / len(x)
        rising = curving = 0
        for t in range(len(x) - 1):
            rising += x[t] < x[t + 1]
        for t in range(len(x) - 2):
            curving += x[t + 1] - x[t] < x[t + 2] - x[t + 1]
        out[row, 4], out[row, 5] = rising / max(len(x) - 1, 1), curving / max(len(x) - 2, 1)
    return out


@njit(fastmath={"reassoc", "contract"})
def prediction(values: Array, lengths: Array) -> Array:
    """The error power and coefficients of linear prediction, by Levinson and Durbin."""
    out = np.zeros((len(values), 1 + _ORDER))
    r = np.empty(1 + _ORDER)
    for row in range(len(values)):
        x, a = values[row, : lengths[row]], out[row, 1:]
        for lag in range(1 + _ORDER):
            total, later = 0.0, x[lag:]
            for t in range(len(later)):
                total += np.float64(x[t]) * later[t]
            r[lag] = total
        error = r[0]
        for order in range(_ORDER):
            if error <= 0:
                break
            residue = r[order + 1]
            for i in range(order):
                residue += a[i] * r[order - i]
            k = a[order] = -residue / error
            for i in range((order + 1) // 2):
                j = order - 1 - i
                a[i], a[j] = a[i] + k * a[j], a[j] + k * a[i]
            error *= 1 - k * k
        out[row, 0] = max(error, 0) / max(len(x), 1)
    return out


def regression(values: Array, lengths: Array, rate: float) -> Array:
    """The best line and parabola, each with its mean squared error, and the centre of gravity.

    The fits are to the contour scaled to run from 0 to 1. Coefficients come highest first, for a
    time that starts at 0 and has ``rate`` frames to its unit. The centre is a share of the length.
    """
    fits = _fits(values, lengths)
    span = extremes(values, lengths)[:, :1]
    # Steep terms come from very few frames, and are reined in, in the contour's own units.
    limits = np.hstack([span / 10, np.sqrt(span / 10), span / 10])
    terms = soft_limit(fits[:, _TERMS] * span, limits, limits + 0.01)
    fits[:, _TERMS] = terms / np.where(span > 0, span, 1) * [rate, rate * rate, rate]
    return fits


def soft_limit(values: Array, limit: Array | float, margin: Array | float) -> Array:
    """Values within ±``limit`` as they are, and others bent to stay within ``margin`` of it."""
    inside = np.clip(values, -limit, limit)
    excess = np.sqrt(np.abs(values - inside) + 1) - 1
    return inside + np.sign(values) * margin * np.tanh(2 * excess / margin)


@njit
def _fits(values: Array, lengths: Array) -> Array:
    out = np.zeros((len(values), 8))
    for row in range(len(values)):
        x = values[row, : lengths[row]]
        n = len(x)
        if not n:
            continue
        low, span = np.float64(x.min()), np.float64(x.max() - x.min())
        # 1, u and u² − spread are orthogonal over the frames, so each is fitted on its own.
        middle, spread = (n - 1) / 2, (n * n - 1) / 12
        size = moment = flat = line = bend = squares = 0.0
        for t in range(n):
            y, u = x[t] - low, t - middle
            size += abs(x[t])
            moment += t * abs(x[t])
            flat += y
            line += y * u
            bend += y * (u * u - spread)
            squares += y * y
        if size > 0:
            out[row, 7] = moment / size / n
        if span == 0:
            continue
        flat, line, bend = flat / span / n, line / span / n, bend / span / n
        slope = line / spread
        curve = bend / (spread * (n * n - 4) / 15) if n > 2 else 0.0
        error = squares / span**2 / n - flat * flat - slope * line
        out[row, 0], out[row, 1], out[row, 2] = slope, flat - slope * middle, max(error, 0)
        out[row, 3], out[row, 4] = curve, slope - 2 * curve * middle
        out[row, 5] = out[row, 1] + curve * (middle * middle - spread)
        out[row, 6] = max(error - curve * bend, 0)
    return out
