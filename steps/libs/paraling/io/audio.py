"""Audio of any common format, as 16 kHz mono."""

import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.io import decode, files
from paraling.io.decode import AudioError

MIN_RATE, MAX_RATE = 1_000, 768_000
MAX_CHANNELS = 64
MAX_CLIP_HOURS = 3

MAX_PEAK = 100.0
"""Float recorders pass full scale, but not by 40 dB: such samples are on an integer's scale."""

MAX_OVERSHOOT = 0.5
"""Seconds by which a segment may pass the end of its recording, as in Kaldi's extract-segments."""

SUFFIXES = (
    *(".wav", ".wave", ".w64", ".rf64", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aifc"),
    *(".aiff", ".au", ".caf", ".sph", ".m4a", ".aac", ".amr", ".awb", ".3ga", ".3gp", ".mp4"),
    *(".mov", ".mka", ".webm", ".wma", ".wv"),
)


@dataclass(frozen=True)
class Source:
    """Where a clip's audio lies: in a file, or in the output of a command from a user's wav.scp.

    ``start`` and ``end`` are in seconds. An end of None is the end of the recording.
    """

    location: str
    is_command: bool = False
    start: float = 0.0
    end: float | None = None

    @property
    def is_segment(self) -> bool:
        return self.start != 0 or self.end is not None

    def __str__(self) -> str:
        whole = f"The command '{self.location}'" if self.is_command else self.location
        end = "the end" if self.end is None else f"{self.end:g} s"
        return f"{whole} from {self.start:g} s to {end}" if self.is_segment else whole


def read(source: Source) -> Array:
    """A clip as float32 (samples,) at 16 kHz, with full scale at 1. It is never empty."""
    return read_with_rate(source)[0]


def read_with_rate(source: Source) -> tuple[Array, int]:
    """What ``read`` gives, and the sample rate of the original."""
    with (
        _naming(source),
        decode.recording(source.location, source.is_command, source.is_segment) as recording,
    ):
        rate = recording.rate
        _check_format(rate, recording.channels)
        first, last = _span(source, recording)
        return _convert(recording.blocks(first, last), last - first, rate), rate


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
        _check_format(rate, samples.shape[1])
        step = decode.BLOCK // samples.shape[1]
        blocks = (samples[start : start + step] for start in range(0, len(samples), step))
        return _convert(blocks, len(samples), rate)


def find(folder: Path) -> list[Path]:
    """The audio files below a folder, sorted. Hidden ones are left out, and links are followed."""

    def below(here: Path, ancestors: frozenset[Path]) -> Iterator[Path]:
        if (real := here.resolve()) in ancestors:
            return
        for entry in sorted(os.scandir(here), key=lambda entry: entry.name):
            if entry.name.startswith(".") or entry.name == "__MACOSX":
                continue
            path = here / entry.name
            if entry.is_dir():
                yield from below(path, ancestors | {real})
            elif path.suffix.lower() in SUFFIXES:
                yield path

    return list(below(folder, frozenset()))


def fingerprint(sources: Iterable[Source]) -> list[str]:
    """A fingerprint that changes with a clip's audio. No file is read, but commands are run."""
    known: dict[Source, object] = {}
    prints = []
    for source in sources:
        whole = Source(source.location, source.is_command)
        if whole not in known:
            with _naming(whole):
                known[whole] = _version(whole)
        prints.append(files.digest([known[whole], source.start, source.end]))
    return prints


def _version(whole: Source) -> object:
    if not whole.is_command:
        return decode.check_file(whole.location)
    with decode.recording(whole.location, is_command=True, keep=False) as recording:
        content = hashlib.sha256(f"{recording.rate} {recording.channels}".encode())
        for block in recording.blocks(0, recording.frames):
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


def _check_format(rate: float, channels: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise AudioError(f"has a rate of {rate} Hz. Give one from {MIN_RATE} to {MAX_RATE}")
    if not 1 <= channels <= MAX_CHANNELS:
        raise AudioError(
            f"has {channels} channels. Give 1 to {MAX_CHANNELS}, laid out as (samples, channels)"
        )


def _span(source: Source, recording: decode.Recording) -> tuple[int, int]:
    seconds = recording.frames / recording.rate
    if seconds > decode.MAX_RECORDING_HOURS * 3600:
        raise AudioError(f"is in a recording of over {decode.MAX_RECORDING_HOURS} hours. Cut it")
    end = seconds if source.end is None else source.end
    if source.is_segment and not 0 <= source.start < min(end, seconds) >= end - MAX_OVERSHOOT:
        raise AudioError(
            f"is not within the recording, which lasts {seconds:.3f} s. Give times in seconds"
        )
    return round(source.start * recording.rate), round(min(end, seconds) * recording.rate)


def _convert(blocks: Iterable[Array], frames: int, rate: float) -> Array:
    """Check, mix down and resample blocks of (samples, channels), holding one at a time."""
    if frames <= 0:
        raise AudioError("holds no samples. Copy or record it again")
    if frames > MAX_CLIP_HOURS * 3600 * rate:
        raise AudioError(f"lasts over {MAX_CLIP_HOURS} hours. Cut it, or give start and end times")
    pieces: Iterable[Array] = map(_mono, blocks)
    if rate != RATE:
        pieces = _resample(pieces, rate)
    elif len(first := next(iter(pieces))) == frames:
        return first
    else:
        pieces = itertools.chain([first], pieces)
    samples = np.zeros(max(1, round(frames * RATE / rate)), np.float32)
    filled = 0
    for piece in pieces:
        room = samples[filled : filled + len(piece)]
        room[:] = piece[: len(room)]
        filled += len(room)
    return samples


def _mono(block: Array) -> Array:
    if block.dtype.kind == "f":
        peak = max(block.max(), -block.min())
        if not np.isfinite(peak):
            raise AudioError("holds NaN or infinite samples. Export it again")
        if peak > MAX_PEAK:
            raise AudioError(f"reaches {peak:.3g}, where full scale is 1. Scale it down")
    # Summing columns is several times faster than a mean over a short last axis.
    mono = block[:, 0].astype(np.float32)
    for channel in block.T[1:]:
        mono += channel
    full_scale = 1 if block.dtype.kind == "f" else 2 ** (8 * block.itemsize - 1)
    mono *= np.float32(1 / (full_scale * block.shape[1]))
    if block.dtype.kind == "u":
        mono -= 1
    return mono


def _resample(pieces: Iterable[Array], rate: float) -> Iterator[Array]:
    import soxr

    resampler = soxr.ResampleStream(rate, RATE, 1, "float32", "HQ")
    for piece in pieces:
        yield resampler.resample_chunk(piece)
    yield resampler.resample_chunk(np.empty(0, np.float32), last=True)
