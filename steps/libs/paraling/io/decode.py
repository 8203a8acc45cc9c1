"""Opening a recording, so that it can be read in blocks at its own rate.

libsndfile reads most files, and FFmpeg the rest. A command's output, an archive's entry and each
part of a joined file go to a nameless temporary file first, which is then read in the same way.
"""

import io
import itertools
import os
import signal
import subprocess
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import IO

import numpy as np
import soundfile

from paraling.arrays import Array
from paraling.io import ffmpeg, headers, locations
from paraling.io.locations import AudioError

BLOCK = 1 << 20
"""Samples read at a time, over all channels."""

MAX_PEAK = 100.0
"""Float recorders pass full scale, but not by 40 dB: such samples are on an integer's scale."""

MAX_INDEXED_HOURS = 24
"""Of a recording that must be decoded to the disk before segments can be cut from it."""

_TABLES = (".tsv", ".csv", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".scp", ".arff")
_UNKNOWN = (1 << 63) - 1
"""A count of frames, as libsndfile gives it."""

_CUT_OFF = "is cut off. Copy it again, or keep what there is by exporting it from an audio editor"
_REPORT_STATUSES = r"""trap 'printf "\n%s" "${PIPESTATUS[*]}" >&2' EXIT"""
_recent = threading.local()


class Recording(ABC):
    """An open recording. ``frames`` is None where only decoding all of it would tell."""

    rate: int
    channels: int
    frames: int | None = None

    @abstractmethod
    def blocks(self) -> Iterator[Array]:
        """All of it, from the start, as float32 (samples, channels) with full scale at 1."""


class Indexed(Recording):
    """What libsndfile reads. Its length is known, and any stretch can be read."""

    frames: int

    _position: int

    def __init__(self, file: IO[bytes], stack: ExitStack) -> None:
        self._file = file
        self._rewind()
        stack.callback(lambda: self.sound.close())
        self.rate, self.channels = self.sound.samplerate, self.sound.channels
        self.frames = self.sound.frames

    @property
    def states_length(self) -> bool:
        """Whether ``frames`` is the file's word. libsndfile would stop at its own guess."""
        if self.sound.format == "MP3":
            return headers.mp3_states_length(self._file.fileno())
        return self.frames != _UNKNOWN

    def blocks(self) -> Iterator[Array]:
        return self.stretch(0, self.frames)

    def stretch(self, first: int, last: int) -> Iterator[Array]:
        """The blocks from frame ``first`` up to frame ``last``."""
        step = max(1, BLOCK // self.channels)
        try:
            self._go_to(first, step)
            while self._position < last:
                yield self._read(min(step, last - self._position))
        except soundfile.LibsndfileError:
            self._position = _UNKNOWN  # The next stretch starts afresh.
            raise AudioError("is cut off or damaged. Copy or record it again") from None

    def _rewind(self) -> None:
        self._file.seek(0)
        # libsndfile closes a descriptor that it cannot read, whatever it is told.
        self.sound = soundfile.SoundFile(os.dup(self._file.fileno()))
        self._can_seek, self._position = self.sound.seekable(), 0
        # soundfile seeks after each read of a seekable file, which garbles an MP3's next frame.
        self.sound.seekable = lambda: False

    def _go_to(self, frame: int, step: int) -> None:
        if frame < self._position:
            self.sound.close()
            self._rewind()
        # A lossy decoder needs the frames before the first that it is to get right.
        lead_in = self.rate if self.sound.format in ("MP3", "OGG") else 0
        if self._can_seek and frame - lead_in > self._position:
            self._position = self.sound.seek(frame - lead_in)
        while self._position < frame:
            self._read(min(step, frame - self._position))

    def _read(self, count: int) -> Array:
        is_pcm16 = self.sound.subtype == "PCM_16"
        block = self.sound.read(count, "int16" if is_pcm16 else "float32", always_2d=True)
        self._position += len(block)
        if len(block) < count:
            raise AudioError(_CUT_OFF)
        if not is_pcm16:
            return checked(block)
        block = block.astype(np.float32)  # This is three times as fast as libsndfile's conversion.
        block *= 2**-15
        return block


class _Piped(Recording):
    """What FFmpeg decodes, as it comes."""

    def __init__(self, file: IO[bytes], is_mp3: bool, stack: ExitStack) -> None:
        self._file, self._is_mp3, self._stack = file, is_mp3, stack
        self._unread: Iterator[Array] | None = None
        self._unread = self.blocks()  # Only its output tells the rate and the channels.

    def blocks(self) -> Iterator[Array]:
        if unread := self._unread:
            self._unread = None
            return unread
        decoded = self._stack.enter_context(closing(self._decode()))
        if (first := next(decoded, None)) is None:
            raise AudioError("holds no samples. Copy or record it again")
        return itertools.chain([first], decoded)

    def _decode(self) -> Generator[Array, None, None]:
        with (
            ffmpeg.decoding(self._file, self._is_mp3) as pipe,
            suppress(soundfile.LibsndfileError),  # FFmpeg wrote nothing, and will say why.
            soundfile.SoundFile(os.dup(pipe.fileno())) as sound,
        ):
            self.rate, self.channels = sound.samplerate, sound.channels
            step = max(1, BLOCK // self.channels)
            while len(block := sound.read(step, "float32", always_2d=True)):
                yield checked(block)


class _Joined(Recording):
    """Files that were joined end to end, at the highest rate and with the most channels of any."""

    def __init__(self, file: IO[bytes], starts: list[int]) -> None:
        self._file = file
        self._parts = list(itertools.pairwise([*starts, os.fstat(file.fileno()).st_size]))
        layouts = [(part.rate, part.channels, part.frames) for part in self._each()]
        rates, channels, frames = zip(*layouts, strict=True)
        self.rate, self.channels = max(rates), max(channels)
        self.frames = 0 if set(frames) == {0} else None

    def blocks(self) -> Iterator[Array]:
        for part in self._each():
            for block in resample(part.blocks(), part.rate, self.rate):
                yield block[:, np.arange(self.channels) % part.channels]

    def _each(self) -> Iterator[Recording]:
        for start, end in self._parts:
            with ExitStack() as stack:
                yield _open_single(_copy(self._file, start, end, stack), stack)


@contextmanager
def recording(location: str, is_command: bool) -> Iterator[Recording]:
    """Open a file or an archive's entry, or run a command."""
    with ExitStack() as stack:
        yield _run(location, stack) if is_command else _open(location, stack)


@contextmanager
def indexed(location: str, is_command: bool, keep: bool) -> Iterator[Indexed]:
    """Open a recording to cut a segment from. ``keep`` leaves it open for the next segment."""
    # A forked process would share the open file's position with its parent.
    key = (os.getpid(), location, is_command or locations.require_version(location))
    if keep and getattr(_recent, "key", None) == key:
        yield _recent.recording
        return
    with ExitStack() as stack:
        opened = stack.enter_context(recording(location, is_command))
        whole = opened if isinstance(opened, Indexed) else _spool(opened, stack)
        if keep:
            forget()
            _recent.key, _recent.recording, _recent.stack = key, whole, stack.pop_all()
        yield whole


def forget() -> None:
    """Close the recording that this thread keeps."""
    if vars(_recent).pop("key", None):
        _recent.stack.close()


def checked(block: Array) -> Array:
    """A block of floats, once it is seen to hold samples with full scale at 1."""
    peak = max(block.max(initial=0), -block.min(initial=0))
    if not np.isfinite(peak):
        raise AudioError("holds NaN or infinite samples. Export it again")
    if peak > MAX_PEAK:
        raise AudioError(f"reaches {peak:.3g}, where full scale is 1. Scale it down")
    return block


def resample(blocks: Iterable[Array], rate: float, new_rate: float) -> Iterator[Array]:
    """Blocks of (samples,) or (samples, channels) at another rate. None of them is empty."""
    if rate == new_rate:
        yield from blocks
        return
    import soxr

    resampler, frames, made = None, 0, 0
    for block in blocks:
        resampler = resampler or soxr.ResampleStream(rate, new_rate, block[0].size, "float32", "HQ")
        if len(piece := resampler.resample_chunk(block)):
            yield piece
        frames, made = frames + len(block), made + len(piece)
    if resampler and (due := max(1, round(frames * new_rate / rate)) - made) > 0:
        tail = resampler.resample_chunk(block[:0], last=True)
        yield np.concatenate([tail, np.zeros((1, *block.shape[1:]), np.float32)])[:due]


def _open(location: str, stack: ExitStack) -> Recording:
    locations.require_version(location)
    if location.lower().endswith(_TABLES):
        raise AudioError("is a table, not audio. Name an audio file, such as WAV, FLAC or MP3")
    path, offset = locations.archive_entry(location) or (location, None)
    file: IO[bytes] = stack.enter_context(io.FileIO(path))
    if offset is not None:
        if not (wav := headers.wav(file.fileno(), offset)):
            raise AudioError("is not the start of a WAV entry in that archive. Make the scp again")
        file = _copy(file, offset, wav.start + wav.size, stack)
    starts = headers.part_starts(file.fileno())
    return _Joined(file, starts) if len(starts) > 1 else _open_single(file, stack)


def _open_single(file: IO[bytes], stack: ExitStack) -> Recording:
    whole = _libsndfile(file, stack)
    if whole and whole.states_length:
        return whole
    if not whole and headers.is_text(file.fileno()):
        raise AudioError("is text, not audio. Name an audio file, such as WAV, FLAC or MP3")
    return _Piped(file, bool(whole and whole.sound.format == "MP3"), stack)


def _libsndfile(file: IO[bytes], stack: ExitStack) -> Indexed | None:
    """The recording in an open file, held to what its header promises. None if it is unknown."""
    if not (size := os.fstat(file.fileno()).st_size):
        raise AudioError("is empty. Copy or record it again")
    wav = headers.wav(file.fileno())
    if wav and not wav.streamed and wav.start + wav.size > size:
        raise AudioError(_CUT_OFF)
    if wav and wav.streamed and wav.size == 0:
        file = _copy(file, 0, size, stack)
        headers.unstate_size(file.fileno(), wav)
    try:
        whole = Indexed(file, stack)
    except soundfile.LibsndfileError:
        return None
    if not wav and headers.is_cut_off(file.fileno(), whole.frames, whole.sound.extra_info):
        raise AudioError(_CUT_OFF)
    return whole


def _run(command: str, stack: ExitStack) -> Indexed:
    """The output of a command from a wav.scp."""
    output = _temporary(stack)
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", f"{_REPORT_STATUSES}\n{command}"],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.PIPE,
    )
    # As in Kaldi, the end of a pipe may stop reading early. That breaks the commands before it,
    # and may leave a header that promises all of the recording.
    log, _, statuses = done.stderr.rpartition(b"\n")
    pipe_ended_well = statuses.endswith(b" 0")
    stopped_early = pipe_ended_well and b"Broken pipe" in log
    if done.returncode not in (0, 128 + signal.SIGPIPE) and not stopped_early:
        reason = ffmpeg.last_words(done.returncode, log)
        raise AudioError(f"failed ({reason}). Mend or replace it")
    wav = headers.wav(output.fileno())
    if pipe_ended_well and wav and wav.start + wav.size > os.fstat(output.fileno()).st_size:
        headers.unstate_size(output.fileno(), wav)
    whole = _libsndfile(output, stack)
    if not whole or not whole.states_length:
        raise AudioError("did not give audio. Make it write WAV to its standard output")
    return whole


def _spool(opened: Recording, stack: ExitStack) -> Indexed:
    """A recording that can only be read from its start, decoded to the disk."""
    file = _temporary(stack)
    layout = opened.rate, opened.channels, "FLOAT"
    with soundfile.SoundFile(os.dup(file.fileno()), "w", *layout, format="W64") as sound:
        for block in opened.blocks():
            sound.write(block)
            if sound.frames > MAX_INDEXED_HOURS * 3600 * opened.rate:
                raise AudioError(f"is in a recording of over {MAX_INDEXED_HOURS} hours. Cut it")
    return Indexed(file, stack)


def _copy(file: IO[bytes], start: int, end: int, stack: ExitStack) -> IO[bytes]:
    """A temporary file of some of a file's bytes."""
    copy = _temporary(stack)
    while start < end and (data := os.pread(file.fileno(), min(1 << 20, end - start), start)):
        start += copy.write(data)
    return copy


def _temporary(stack: ExitStack) -> IO[bytes]:
    return stack.enter_context(tempfile.TemporaryFile(buffering=0))
