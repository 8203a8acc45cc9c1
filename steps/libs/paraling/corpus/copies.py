"""Finding clips that hold the same recording, though it was re-encoded, resampled or rescaled.

The magnitude of a whole clip's Fourier transform does not change with a delay or with silence at
the ends. From one hertz to the next it ripples at random, in a way that follows the waveform itself
and not the words or the voice. So a copy keeps the ripple, and a second reading does not.

A sketch samples that ripple, and copies are clips whose sketches correlate. Only sketches whose
signs agree at some random places are compared at all, which is locality-sensitive hashing.
"""

import itertools
from collections.abc import Iterator, Mapping
from typing import Protocol

import numpy as np

from paraling.arrays import Array
from paraling.io.audio import Source

VERSION = 1
"""Sketches of different versions cannot be compared."""

SIZE = 256

MIN_CORRELATION = 0.55
"""Different recordings correlate by 0 ± 0.06, and most copies by over 0.8."""

_FFT = 8192
_BINS = slice(76, 76 + 5 * SIZE)
"""150 to 2650 Hz, which every codec keeps, in five bins of 2 Hz for each value of the sketch."""

_FADE = np.hanning(257)[:128].astype(np.float32)
_FLOOR = 1e-3
"""What lies this far below the spectrum's peak counts for less, since codecs do not keep it."""

_MIN_SPREAD, _MIN_DETAIL = 42, 10
"""Of a sketch that can be told from others. Noise gives about 85 and 64."""

_MIN_DEVIATIONS = 9
_HASHES = 200


class Measured(Protocol):
    """What ``groups`` needs to know of a clip. The sketch is as the bytes of its int8 values."""

    @property
    def digest(self) -> str: ...
    @property
    def constant(self) -> bool: ...
    @property
    def sketch(self) -> bytes: ...


def sketch(samples: Array) -> Array:
    """A 16 kHz clip's sketch: float32 (SIZE,), of whole numbers that int8 can hold."""
    spectrum = _magnitudes(samples)
    if not (peak := spectrum[_BINS.start :].max()):
        return np.zeros(SIZE, np.float32)
    probes = spectrum[_BINS].reshape(SIZE, 5) / peak
    level = np.convolve(probes.sum(axis=1), np.full(3, 1 / 15), "same")
    ripple = (probes[:, 1] - probes[:, 0]) / (level + _FLOOR)
    scaled = ripple * (40 / (np.sqrt(ripple @ ripple / SIZE) or 1))
    return scaled.clip(-127, 127).round().astype(np.float32)


def matches(sketches: Array, others: Array | None = None) -> list[tuple[int, int]]:
    """The pairs (i, j), sorted, for which ``sketches[i]`` and ``others[j]`` are of one recording.

    Both are (clips, SIZE). Without ``others`` the pairs are within ``sketches``, with i < j.
    Silence, a pure tone, hum and a lone click match nothing: too many others are like them.
    """
    count = len(sketches)
    parts = [sketches] if others is None else [sketches, others]
    every = np.concatenate([np.reshape(part, (-1, SIZE)) for part in parts], dtype=np.float32)
    detail = _detail(every)
    rows = np.flatnonzero((_spread(every) >= _MIN_SPREAD) & (detail >= _MIN_DETAIL))
    unit = every[rows]
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    # Sketches of little detail correlate more by chance, which Fisher's z-transform allows for.
    needed = np.maximum(MIN_CORRELATION, np.tanh(_MIN_DEVIATIONS / np.sqrt(4 * detail[rows])))
    found: set[tuple[int, int]] = set()
    for first, second in _candidates(unit > 0):
        correlations = np.einsum("pv,pv->p", unit[first], unit[second])
        alike = correlations >= np.maximum(needed[first], needed[second])
        found.update(zip(rows[first[alike]].tolist(), rows[second[alike]].tolist(), strict=True))
    if others is None:
        return sorted(found)
    return sorted((i, j - count) for i, j in found if i < count <= j)


def groups(facts: Mapping[Source, Measured]) -> list[list[Source]]:
    """The groups of clips that are exact or near copies of each other, in the order of ``facts``.

    Silence is no copy of anything, and windows are not near copies because they overlap.
    """
    sounds = {source: fact for source, fact in facts.items() if not fact.constant}
    # Exact copies share a digest, and the last of them stands for all in the search.
    delegates = list({fact.digest: source for source, fact in sounds.items()}.values())
    sketches = np.frombuffer(b"".join(facts[source].sketch for source in delegates), np.int8)
    leaders: dict[str, str] = {}

    def leader(source: Source) -> str:
        digest = facts[source].digest
        while digest in leaders:
            digest = leaders[digest]
        return digest

    for i, j in matches(sketches.reshape(len(delegates), SIZE)):
        one, other = delegates[i], delegates[j]
        if leader(one) != leader(other) and not _overlap(one, other):
            leaders[leader(other)] = leader(one)
    members: dict[str, list[Source]] = {}
    for source in sounds:
        members.setdefault(leader(source), []).append(source)
    return [group for group in members.values() if len(group) > 1]


def _magnitudes(samples: Array) -> Array:
    """The magnitude of the whole clip's Fourier transform, at the frequencies of a short FFT.

    Adding up the clip's stretches of that length gives exactly those values. The ends are faded,
    lest two clips be alike just because they are cut to one length.
    """
    whole = len(samples) // _FFT * _FFT
    folded = samples[:whole].reshape(-1, _FFT).sum(axis=0, dtype=np.float32)
    folded[: len(samples) - whole] += samples[whole:]
    edge = np.arange(min(len(_FADE), len(samples) // 2))
    for places in edge, len(samples) - 1 - edge:
        folded[places % _FFT] -= (1 - _FADE[edge]) * samples[places]
    return np.abs(np.fft.rfft(folded.astype(np.float64)))


def _spread(values: Array) -> Array:
    """Over how many values of the last axis the energy is spread. Tones and hum fill few."""
    energy = np.square(values)
    return energy.sum(axis=-1) ** 2 / (np.square(energy).sum(axis=-1) + 1e-20)


def _detail(sketches: Array) -> Array:
    """About a quarter of the number of independent values. A click's ripple is slow, with few."""
    return _spread(np.abs(np.fft.rfft(sketches)))


def _candidates(signs: Array) -> Iterator[tuple[Array, Array]]:
    """Batches of rows i and later rows j of (clips, SIZE) that share a hash and most signs.

    A hash has about as many values as there are clips, so each gives about as many pairs.
    """
    bits = min(len(signs).bit_length(), 32)
    packed = np.packbits(signs, axis=1).view(np.uint64)
    columns = np.ascontiguousarray(signs.T)
    rng = np.random.default_rng(0)
    for _ in range(_HASHES):
        hashes = np.zeros(len(signs), np.uint32)
        for place in rng.choice(SIZE, bits, replace=False):
            hashes = hashes << 1 | columns[place]
        for first, second in _equal_pairs(hashes):
            differing = np.bitwise_count(packed[first] ^ packed[second]).sum(axis=1)
            close = differing < 0.4 * SIZE
            yield first[close], second[close]


def _equal_pairs(values: Array) -> Iterator[tuple[Array, Array]]:
    """All places i < j that hold equal values, in batches by their distance once sorted."""
    order = np.argsort(values, kind="stable")
    ranked, starts = values[order], np.arange(len(values))
    for distance in itertools.count(1):
        starts = starts[starts + distance < len(values)]
        starts = starts[ranked[starts] == ranked[starts + distance]]
        if not len(starts):
            return
        yield order[starts], order[starts + distance]


def _overlap(one: Source, other: Source) -> bool:
    ends = [source.end for source in (one, other) if source.end is not None]
    same_track = (one.location, one.channel) == (other.location, other.channel)
    return same_track and all(max(one.start, other.start) < end for end in ends)
