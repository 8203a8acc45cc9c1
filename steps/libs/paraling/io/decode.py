"""Opening a recording, so that any stretch of it can be read in blocks at its own rate.

Plain 16-bit WAV is read directly and most else by libsndfile. A command's output, and what only
FFmpeg can decode, go to a nameless temporary file first, which is then read in the same way.
"""

import os
import re
import shutil
import stat
import struct
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from paraling.arrays import Array

MAX_RECORDING_HOURS = 24

BLOCK = 1 << 20
"""Samples read at a time, over all channels."""

_UNKNOWN_SIZE = 0x7FFF0000
"""Programs that stream WAV give a size of 0, or one just under 2 GiB or 4 GiB."""

# Playlists are left out, since they would make FFmpeg open other files.
_CONTAINERS = "mov,amr,aac,matroska,ogg,mp3,flac,wav,asf,caf,aiff,avi,wv,nistsphere,ac3"
_CUT_OFF = "is cut off. Copy or record it again"
_recent = threading.local()


class AudioError(Exception):
    """What is wrong with some audio and how to mend it, worded to follow its name."""


@dataclass(frozen=True)
class Recording:
    """An open recording. ``read(first, count)`` gives (count, channels), as int16 or float32."""

    rate: int
    channels: int
    frames: int
    read: Callable[[int, int], Array]

    def blocks(self, first: int, last: int) -> Iterator[Array]:
        step = max(1, BLOCK // self.channels)
        for start in range(first, last, step):
            count = min(step, last - start)
            block = self.read(start, count)
            if len(block) < count:
                raise AudioError(_CUT_OFF)
            yield block


@contextmanager
def recording(location: str, is_command: bool, keep: bool) -> Iterator[Recording]:
    """Open a file or run a command. ``keep`` saves the decoding for the next segment of it."""
    with ExitStack() as stack:
        key = location if is_command else (location, signature(location))
        if keep and getattr(_recent, "key", None) == key:
            yield _open(_recent.decoded, stack) or _refuse_format()
            return
        if is_command:
            decoded = _capture(["bash", "-o", "pipefail", "-c", location], "failed")
        elif opened := _open(stack.enter_context(Path(location).open("rb", buffering=0)), stack):
            yield opened
            return
        else:
            decoded = _capture(_ffmpeg(location), "is damaged or is not audio")
        if keep:
            forget()
            _recent.key, _recent.decoded = key, decoded
        else:
            stack.enter_context(decoded)
        yield _open(decoded, stack) or _refuse_format()


def forget() -> None:
    """Drop the decoding that this thread keeps."""
    if vars(_recent).pop("key", None):
        _recent.decoded.close()


def signature(path: str) -> list[int]:
    """The size, mtime and ctime of a regular file, which change whenever its bytes do."""
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each of 30,000 clips is the main cost
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise AudioError("does not exist. Correct its name, or restore it") from None
    except OSError as error:
        raise AudioError(f"cannot be read: {error.strerror}. Check the path") from None
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("is not a file. Name an audio file")
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _refuse_format() -> Recording:
    raise AudioError("did not give audio. Make it write WAV to its standard output")


def _open(stream: IO[bytes], stack: ExitStack) -> Recording | None:
    size = os.fstat(stream.fileno()).st_size
    if size == 0:
        raise AudioError("is empty. Copy or record it again")
    if wav := _wav_layout(stream, size):
        header, start, declared = wav
        left = size - start
        streamed = declared == 0 and not _is_chunk(stream, start, left)
        if left < declared < _UNKNOWN_SIZE:
            raise AudioError(_CUT_OFF)
        encoding, channels, rate, _, align, bits = struct.unpack("<HHIIHH", header)
        if (encoding, bits, align) == (1, 16, 2 * channels) and channels:
            frames = (left if streamed else min(left, declared)) // align

            def read(first: int, count: int) -> Array:
                data = os.pread(stream.fileno(), count * align, start + first * align)
                whole = len(data) // align * channels
                return np.frombuffer(data, "<i2", whole).reshape(-1, channels)

            return Recording(rate, channels, frames, read)
        if streamed:  # libsndfile believes a size of 0, but cuts one that is too large.
            copy = stack.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            stream.seek(0)
            shutil.copyfileobj(stream, copy)
            os.pwrite(copy.fileno(), b"\xff" * 4, start - 4)
            stream = copy
    return _libsndfile(stream, stack, checked=wav is not None)


def _wav_layout(stream: IO[bytes], size: int) -> tuple[bytes, int, int] | None:
    """The format fields, and the start and declared size of the samples, if this is a WAV."""
    head = os.pread(stream.fileno(), 12, 0)
    if head[:4] != b"RIFF" or head[8:] != b"WAVE":
        return None
    position, header = 12, b""
    for _ in range(100):
        chunk = os.pread(stream.fileno(), 24, position)
        if len(chunk) < 8:
            break
        name, length = struct.unpack_from("<4sI", chunk)
        if name == b"fmt ":
            header = chunk[8:]
        if name == b"data" and len(header) == 16:
            return header, position + 8, length
        position += 8 + length + length % 2
    return None


def _is_chunk(stream: IO[bytes], position: int, left: int) -> bool:
    head = os.pread(stream.fileno(), 8, position)
    return bool(re.match(rb"[\w ]{4}", head)) and int.from_bytes(head[4:], "little") <= left - 8


def _libsndfile(stream: IO[bytes], stack: ExitStack, checked: bool) -> Recording | None:
    import soundfile

    stream.seek(0)
    try:
        # libsndfile closes a descriptor that it cannot read, whatever it is told.
        sound = stack.enter_context(soundfile.SoundFile(os.dup(stream.fileno())))
    except soundfile.LibsndfileError:
        return None

    def read(first: int, count: int) -> Array:
        try:
            if first != sound.tell():
                sound.seek(first)
            return sound.read(count, "float32", always_2d=True)
        except soundfile.LibsndfileError:
            raise AudioError("is cut off or damaged. Copy or record it again") from None

    return Recording(sound.samplerate, sound.channels, sound.frames, read)


def _ffmpeg(path: str) -> list[str]:
    if not shutil.which("ffmpeg"):
        raise AudioError(
            "is not audio that libsndfile reads. For M4A, AMR and the like, install FFmpeg "
            "(apt install ffmpeg, brew install ffmpeg or conda install ffmpeg)"
        )
    return [
        *("ffmpeg", "-nostdin", "-v", "error", "-xerror", "-threads", "1"),
        *("-protocol_whitelist", "file", "-format_whitelist", _CONTAINERS, "-i", f"file:{path}"),
        *("-map", "0:a:0", "-map_metadata", "-1", "-t", str(MAX_RECORDING_HOURS * 3600 + 1)),
        *("-c:a", "pcm_f32be", "-f", "au", "pipe:1"),
    ]


def _capture(command: list[str], verdict: str) -> IO[bytes]:
    output = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115 - the caller closes it
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE)
    if done.returncode:
        output.close()
        said = done.stderr.decode(errors="replace").strip().splitlines()
        reason = said[-1][-200:] if said else f"status {done.returncode}"
        raise AudioError(f"{verdict} ({reason}). Mend or replace it")
    return output
