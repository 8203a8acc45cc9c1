"""Audio of any common format, as 16 kHz mono."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.io import decode, files, locations, mixing
from paraling.io.locations import AudioError

MIN_RATE, MAX_RATE = 1_000, 768_000
MAX_CHANNELS = 64
MAX_CLIP_HOURS = 3

MAX_OVERSHOOT = 0.5
"""Seconds by which a segment may pass the end of its recording, as in Kaldi's extract-segments."""

SUFFIXES = (
    *(".wav", ".wave", ".w64", ".rf64", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aifc"),
    *(".aiff", ".au", ".caf", ".sph", ".m4a", ".aac", ".amr", ".awb", ".3ga", ".3gp", ".mp4"),
    *(".mov", ".mka", ".webm", ".wma", ".wv", ".m4b", ".mp2", ".ac3", ".spx", ".3gpp", ".3g2"),
    *(".mkv", ".avi", ".m4v", ".wmv", ".asf", ".mpg", ".mpeg", ".flv", ".mts", ".m2ts", ".ogv"),
)


_TOO_LONG = f"lasts over {MAX_CLIP_HOURS} hours. Cut it, or give start and end times"


@dataclass(frozen=True)
class Source:
    """Where a clip's audio lies: in a file, or in the output of a command from a user's wav.scp.

    ``start`` and ``end`` are in seconds. An end of None is the end of the recording. ``channel``
    counts from 0, and None mixes them all.
    """

    location: str
    is_command: bool = False
    start: float = 0.0
    end: float | None = None
    channel: int | None = None

    @property
    def is_segment(self) -> bool:
        return self.start != 0 or self.end is not None

    def __str__(self) -> str:
        text = f"The command '{self.location}'" if self.is_command else self.location
        if self.channel is not None:
            text += f" (channel {self.channel})"
        end = "the end" if self.end is None else f"{self.end:g} s"
        return f"{text} from {self.start:g} s to {end}" if self.is_segment else text


class _Original(NamedTuple):
    """A clip as it was recorded. Each call of ``blocks`` gives all its (samples, channels)."""

    rate: float
    channels: int
    frames: int | None
    blocks: Callable[[], Iterator[Array]]


def read(source: Source) -> Array:
    """A clip as float32 (samples,) at 16 kHz, with full scale at 1. It is never empty."""
    return read_with_rate(source)[0]


def read_with_rate(source: Source) -> tuple[Array, int]:
    """What ``read`` gives, and the sample rate of the original."""
    with _naming(source), _open(source, keep=True) as original:
        return _whole(original, source.channel), int(original.rate)


def stream(source: Source) -> Iterator[Array]:
    """What ``read`` gives, for any length, in blocks of at most a few minutes. None is empty."""
    with _naming(source), _open(source, keep=False) as original:
        yield from _convert(original, source.channel)


def count_channels(source: Source) -> int:
    """How many channels the recording has in which a clip lies."""
    with _naming(source), decode.recording(source.location, source.is_command) as recording:
        return recording.channels


def conform(samples: Array, rate: float) -> Array:
    """What ``read`` would give for a file of these samples: (samples,) or (samples, channels).

    Floats have full scale at 1, and integers at the limit of their type.
    """
    samples = np.asarray(samples)
    with _naming("The array of samples"):
        if samples.ndim not in (1, 2):
            raise AudioError(f"has the shape {samples.shape}. Give (samples, channels)")
        if samples.dtype.kind != "f" and samples.dtype.name not in ("uint8", "int16", "int32"):
            raise AudioError(f"holds {samples.dtype}. Give floats, int16, int32 or uint8")
        samples = samples[:, None] if samples.ndim == 1 else samples
        frames, channels = samples.shape

        def blocks() -> Iterator[Array]:
            step = decode.BLOCK // channels
            return (_as_floats(samples[start : start + step]) for start in range(0, frames, step))

        return _whole(_Original(rate, channels, frames, blocks), channel=None)


def scan(folder: Path) -> tuple[list[Path], list[Path]]:
    """The audio and video files below a folder, and its other files, both sorted.

    Links are followed, and hidden files are in neither list.
    """
    found: list[Path] = []
    passed_over: list[Path] = []

    def search(here: Path, ancestors: frozenset[Path]) -> None:
        if (real := here.resolve()) in ancestors:
            return
        for entry in sorted(os.scandir(here), key=lambda entry: entry.name):
            if entry.name.startswith(".") or entry.name == "__MACOSX":
                continue
            path = here / entry.name
            if entry.is_dir():
                search(path, ancestors | {real})
            else:
                (found if path.suffix.lower() in SUFFIXES else passed_over).append(path)

    search(folder, frozenset())
    return found, passed_over


def find(folder: Path) -> list[Path]:
    """The audio and video files that ``scan`` finds."""
    return scan(folder)[0]


def fingerprint(sources: Iterable[Source]) -> list[str]:
    """A fingerprint that changes with a clip's audio. No file is read, but commands are run."""
    known: dict[Source, object] = {}
    prints = []
    for source in sources:
        whole = Source(source.location, source.is_command)
        if whole not in known:
            with _naming(whole):
                known[whole] = _version(whole)
        prints.append(files.digest([known[whole], source.start, source.end, source.channel]))
    return prints


def _version(whole: Source) -> object:
    if not whole.is_command:
        return whole.location, locations.require_version(whole.location)
    with decode.recording(whole.location, is_command=True) as recording:
        content = hashlib.sha256(f"{recording.rate} {recording.channels}".encode())
        for block in recording.blocks():
            content.update(block.data)
        return content.hexdigest()


@contextmanager
def _naming(subject: object) -> Iterator[None]:
    try:
        yield
    except AudioError as error:
        raise UserError(f"{subject} {error}.") from None
    except PermissionError:
        raise UserError(f"{subject} may not be read. Change its permissions.") from None


@contextmanager
def _open(source: Source, keep: bool) -> Iterator[_Original]:
    if not source.is_segment:
        with decode.recording(source.location, source.is_command) as whole:
            yield _Original(whole.rate, whole.channels, whole.frames, whole.blocks)
        return
    with decode.indexed(source.location, source.is_command, keep) as index:
        first, last = _span(source, index.frames, index.rate)
        blocks = partial(index.stretch, first, last)
        yield _Original(index.rate, index.channels, last - first, blocks)


def _span(source: Source, frames: int, rate: int) -> tuple[int, int]:
    """The first frame of a segment, and the one after its last."""
    duration = frames / rate
    end = duration if source.end is None else source.end
    starts_inside = 0 <= source.start < min(end, duration)
    if not starts_inside or end > duration + MAX_OVERSHOOT:
        raise AudioError(
            f"is not within the recording, which lasts {duration:.3f} s. Give times in seconds"
        )
    return round(source.start * rate), round(min(end, duration) * rate)


def _whole(original: _Original, channel: int | None) -> Array:
    """All the blocks of ``_convert`` in one array. It grows in place, so none is held twice."""
    blocks = _convert(original, channel)
    if (original.frames or 0) > MAX_CLIP_HOURS * 3600 * original.rate:
        raise AudioError(_TOO_LONG)
    samples = next(blocks)
    for block in blocks:
        samples = np.require(samples, requirements=["OWNDATA"])
        samples.resize(len(samples) + len(block), refcheck=False)
        samples[-len(block) :] = block
        if len(samples) > MAX_CLIP_HOURS * 3600 * RATE:
            raise AudioError(_TOO_LONG)
    return samples


def _convert(original: _Original, channel: int | None) -> Iterator[Array]:
    """Take one channel or mix them all, and resample."""
    _check_format(original, channel)
    if channel is None and original.channels > 1:
        mono = mixing.mono(original.blocks)
    else:
        mono = (np.ascontiguousarray(block[:, channel or 0]) for block in original.blocks())
    return decode.resample(mono, original.rate, RATE)


def _check_format(original: _Original, channel: int | None) -> None:
    rate, channels = original.rate, original.channels
    if not MIN_RATE <= rate <= MAX_RATE:
        raise AudioError(f"has a rate of {rate} Hz. Give one from {MIN_RATE} to {MAX_RATE}")
    if not 1 <= channels <= MAX_CHANNELS:
        raise AudioError(
            f"has {channels} channels. Give 1 to {MAX_CHANNELS}, laid out as (samples, channels)"
        )
    if channel is not None and not 0 <= channel < channels:
        has = "only channel 0" if channels == 1 else f"channels 0 to {channels - 1}"
        raise AudioError(f"is not in the recording, which has {has}. Count channels from 0")
    if original.frames == 0:
        raise AudioError("holds no samples. Copy or record it again")


def _as_floats(block: Array) -> Array:
    if block.dtype.kind == "f":
        return decode.checked(block).astype(np.float32)
    scaled = block.astype(np.float32) / 2 ** (8 * block.itemsize - 1)
    return scaled - 1 if block.dtype.kind == "u" else scaled
