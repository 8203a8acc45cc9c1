"""The 6373 values of ComParE 2016: which functionals sum up which frames of which contours."""

from collections.abc import Callable

import numpy as np

from paraling.arrays import Array
from paraling.dsp.compare import names, peaks, segments, statistics
from paraling.dsp.compare.descriptors import Contours
from paraling.dsp.grid import HOP, RATE

_ROWS = {
    key: np.array([names.DESCRIPTORS.index(name) for name in group.contours])
    for key, group in names.GROUPS.items()
}


def functionals(contours: Contours) -> Array:
    """Float32 (6373,), in the order of ``names.FEATURES``."""
    # Each group stops where openSMILE's does, a few frames before its shortest contour ends.
    frames, settled = contours.frames, contours.settled or contours.frames
    stops = {
        "energy": frames - 2,
        "spectral": frames + 2,
        "voice": max(settled - 2, 1),
        "voiced": settled,
        "static": frames,
        "delta": frames - 2,
    }
    parts = []
    for key, group in names.GROUPS.items():
        values = np.ascontiguousarray(contours.values[_ROWS[key], : stops[key]])
        if key == "voice":
            # Zeros mean unvoiced, so they are left out, and time is counted in the frames left.
            parts.append(_summary(group, *_without_zeros(values), rate=1.0))
        else:
            parts.append(_summary(group, values, np.full(len(values), stops[key]), RATE / HOP))
    return np.concatenate(parts, dtype=np.float32)


def _without_zeros(values: Array) -> tuple[Array, Array]:
    """Each row with its zeros moved to the end, and the number of its other values."""
    order = np.argsort(values == 0, kind="stable")
    return np.take_along_axis(values, order, axis=1), np.count_nonzero(values, axis=1)


def _summary(group: names.Group, values: Array, lengths: Array, rate: float) -> Array:
    """The group's functionals, contour by contour. ``rate`` is the frames in a unit of time."""
    families: list[tuple[list[str], Callable[[Array, Array], Array]]] = [
        (names.MEANS, statistics.means),
        (names.EXTREMES, statistics.extremes),
        (names.PERCENTILES, statistics.percentiles),
        (names.MOMENTS, statistics.moments),
        (names.TIMES, statistics.times),
        (names.PREDICTION, statistics.prediction),
        (names.REGRESSION, lambda values, lengths: statistics.regression(values, lengths, rate)),
        (names.SEGMENTS, segments.segments),
        (names.VOICED, segments.voiced),
        (names.PEAKS, peaks.peaks),
    ]
    columns: dict[str, Array] = {}
    for family, function in families:
        if not set(family).isdisjoint(group.functionals):
            columns.update(zip(family, function(values, lengths).T, strict=True))
    return np.array([columns[name] for name in group.functionals]).T.ravel()
