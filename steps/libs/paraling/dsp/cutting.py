"""Finding the sounds in a recording of any length, and cutting them out as clips.

A sound is whatever rises above the recording's own background in some band of frequencies, so
speech, snores and coughs are found alike, at any gain and over a steady hum or hiss.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import BaseModel, ConfigDict, Field

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE, WINDOW
from paraling.dsp.stretches import stretches
from paraling.dsp.traits import Traits

_FRAME_RATE = RATE // HOP
_BAND_EDGES = [hertz * WINDOW // RATE for hertz in (80, 520, 1000, 2000, 3600, 5600, 8000)]
_QUIETEST = 1e-12  # Somewhat under the power that rounding to 16 bits leaves in a band.
_BACKGROUND_SECONDS = 10
_ONSET_DB, _SUSTAIN_DB = 12, 8
_CHUNK_SECONDS = 240


class Cutting(BaseModel):
    """How a model's training clips were cut, in seconds. The defaults suit short utterances.

    Attributes:
        lead, tail: What a clip keeps before and after its sound.
        pause: The longest pause within a clip.
        shortest, typical, longest: The lengths of a clip's sound.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    lead: float = Field(0.2, ge=0)
    tail: float = Field(0.2, ge=0)
    pause: float = Field(0.5, ge=0)
    shortest: float = Field(0.1, ge=0)
    typical: float = Field(2.0, ge=0.1)
    longest: float = Field(5.0, ge=0.1)

    @classmethod
    def learn(cls, clips: Sequence[Traits]) -> "Cutting":
        """The cutting that gives clips like these."""
        spans = np.array([clip.span for clip in clips])
        seconds = {
            "lead": np.median([clip.lead for clip in clips]),
            "tail": np.median([clip.tail for clip in clips]),
            "pause": max(0.5, np.quantile([clip.pause for clip in clips], 0.95)),
            "shortest": 0.5 * np.quantile(spans, 0.02),
            "typical": max(0.1, np.median(spans)),
            "longest": max(0.1, 1.25 * np.quantile(spans, 0.98)),
        }
        return cls(**{name: round(value, 2) for name, value in seconds.items()})


class Piece(NamedTuple):
    """A sound from ``start`` to ``end`` in seconds, and its samples with their lead and tail."""

    start: float
    end: float
    samples: Array


def cut(blocks: Iterable[Array], cutting: Cutting) -> Iterator[Piece]:
    """The sounds in consecutive blocks of 16 kHz samples. It holds a few minutes at a time."""
    # What happens further than this from the start of a piece has no bearing on it.
    reach = _frames(
        _BACKGROUND_SECONDS + 2 * cutting.longest + cutting.pause + cutting.lead + cutting.tail
    )
    held = np.empty(0, np.float32)
    offset = done = 0  # The first frame held, and the frames after it that are dealt with.
    for chunk, is_last in _chunks(blocks):
        held = np.concatenate([held, chunk])
        rise = _rise(held)
        settled = len(rise) if is_last else len(rise) - reach
        resumed = done
        for start, end in _spans(rise[resumed:], cutting):
            start, end = resumed + start, resumed + end
            if start >= settled:
                break
            first, last = max(start - _frames(cutting.lead), 0), end + _frames(cutting.tail)
            samples = held[first * HOP : last * HOP].copy()
            yield Piece((offset + start) / _FRAME_RATE, (offset + end) / _FRAME_RATE, samples)
            done = end
        done = max(done, settled)
        dropped = max(done - reach, 0)
        held, offset, done = held[dropped * HOP :], offset + dropped, done - dropped


def _frames(seconds: float) -> int:
    return round(seconds * _FRAME_RATE)


def _chunks(blocks: Iterable[Array]) -> Iterator[tuple[Array, bool]]:
    """The samples in chunks of one length, each with whether it is the last, which is shorter."""
    size = _CHUNK_SECONDS * RATE
    waiting, count = [np.empty(0, np.float32)], 0
    for block in blocks:
        waiting.append(block)
        count += len(block)
        while count >= size:
            joined = np.concatenate(waiting)
            yield joined[:size], False
            waiting, count = [joined[size:]], count - size
    yield np.concatenate(waiting), True


def _rise(samples: Array) -> Array:
    """For each whole 10 ms, the dB by which its most prominent band exceeds the background."""
    from scipy import ndimage

    if len(samples) < HOP:
        return np.empty(0)
    padded = np.pad(samples, (WINDOW - HOP) // 2, mode="reflect")
    frames = sliding_window_view(padded, WINDOW)[::HOP]
    bands = np.concatenate(
        [_bands(part) for part in np.array_split(frames, len(frames) // 500 + 1)]
    )

    def smoothed(seconds: float) -> Array:
        return ndimage.correlate1d(bands, np.full(_frames(seconds), 1 / _frames(seconds)), axis=0)

    # An opening removes every peak narrower than its window, yet follows a step, as when a fan
    # starts, without any lag.
    background = ndimage.grey_opening(smoothed(0.15), (_frames(_BACKGROUND_SECONDS) + 1, 1))
    return 10 * np.log10((smoothed(0.05) / background).max(axis=1))


def _bands(frames: Array) -> Array:
    """The power in each band, (frames, bands)."""
    window = np.hanning(WINDOW).astype(np.float32) / WINDOW
    powers = np.abs(np.fft.rfft(frames * window)) ** 2
    return np.add.reduceat(powers, _BAND_EDGES, axis=1)[:, :-1] + _QUIETEST


def _spans(rise: Array, cutting: Cutting) -> Iterator[tuple[int, int]]:
    """The frames of each piece. Short pauses are bridged, and long sounds cut where quietest."""
    runs = [run for run in stretches(rise > _SUSTAIN_DB) if rise[slice(*run)].max() > _ONSET_DB]
    if not runs:
        return
    starts, ends = np.array(runs).T
    apart = starts[1:] - ends[:-1] > _frames(cutting.pause)
    longest = _frames(cutting.longest)
    least = min(_frames(cutting.typical), longest) // 2
    for start, end in zip(starts[np.r_[True, apart]], ends[np.r_[apart, True]], strict=True):
        while end - start > longest:
            choices = rise[start + least : min(start + longest, end - least)]
            middle = start + least + _quietest(choices)
            yield int(start), int(middle)
            start = middle
        if end - start >= _frames(cutting.shortest):
            yield int(start), int(end)


def _quietest(rise: Array) -> int:
    from scipy import ndimage

    return int(ndimage.uniform_filter1d(rise, _frames(0.5), mode="nearest").argmin())
