"""Opening a recording, so that any stretch of it can be read in blocks at its own rate.

Plain 16-bit WAV is read directly and most else by libsndfile. A command's output, and what only
FFmpeg can decode, go to a nameless temporary file first, which is then read in the same way.
"""

import io
import os
import shutil
import stat
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO

import numpy as np

from paraling.arrays import Array
from paraling.io import headers

MAX_RECORDING_HOURS = 24

BLOCK = 1 << 20
"""Samples read at a time, over all channels."""

_UNKNOWN_LENGTH = (1 << 63) - 1

# Playlists are left out, since they would make FFmpeg open other files.
_CONTAINERS = "mov,amr,aac,matroska,ogg,mp3,flac,wav,asf,caf,aiff,avi,wv,nistsphere,ac3"
_CUT_OFF = "is cut off. Copy it again, or keep what there is by exporting it from an audio editor"
_recent = threading.local()


class AudioError(Exception):
    """What is wrong with some audio and how to mend it, worded to follow its name."""


@dataclass(frozen=True)
class Recording:
    """An open recording.

    ``read(first, count)`` gives (count, channels) as int16 or float32, and only moves forward.
    """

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
        key = location if is_command else check_file(location)
        if keep and getattr(_recent, "key", None) == key:
            yield _open(_recent.decoded, stack) or _refuse_format()
            return
        if is_command:
            decoded = _capture(["bash", "-o", "pipefail", "-c", location], "failed")
        elif opened := _open(stack.enter_context(io.FileIO(location)), stack):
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


def check_file(path: str) -> tuple[str, int, int, int]:
    """Refuse all but a regular file, and return what tells it from a later version of itself."""
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path takes longer than the call
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise AudioError("does not exist. Correct its name, or restore it") from None
    except OSError as error:
        raise AudioError(f"cannot be read: {error.strerror}. Check the path") from None
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("is not a file. Name an audio file")
    return path, status.st_ino, status.st_size, status.st_ctime_ns


def _refuse_format() -> Recording:
    raise AudioError("did not give audio. Make it write WAV to its standard output")


def _open(stream: IO[bytes], stack: ExitStack) -> Recording | None:
    """The recording in an open file, or None if it takes FFmpeg to read it."""
    descriptor = stream.fileno()
    if not (size := os.fstat(descriptor).st_size):
        raise AudioError("is empty. Copy or record it again")
    if not (wav := headers.wav(descriptor)):
        return _libsndfile(stream, stack)
    if not wav.streamed and wav.start + wav.size > size:
        raise AudioError(_CUT_OFF)
    if wav.is_pcm16:
        align = 2 * wav.channels

        def read(first: int, count: int) -> Array:
            data = os.pread(descriptor, count * align, wav.start + first * align)
            return np.frombuffer(data, "<i2", len(data) // align * wav.channels).reshape(
                -1, wav.channels
            )

        frames = (size - wav.start if wav.streamed else wav.size) // align
        return Recording(wav.rate, wav.channels, frames, read)
    if wav.streamed and wav.size == 0:  # libsndfile believes 0, but cuts a size that is too large.
        copy = stack.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        stream.seek(0)
        shutil.copyfileobj(stream, copy)
        os.pwrite(copy.fileno(), b"\xff" * 4, wav.start - 4)
        stream = copy
    return _libsndfile(stream, stack)


def _libsndfile(stream: IO[bytes], stack: ExitStack) -> Recording | None:
    import soundfile

    descriptor = stream.fileno()
    stream.seek(0)
    try:
        # libsndfile closes a descriptor that it cannot read, whatever it is told.
        sound = stack.enter_context(soundfile.SoundFile(os.dup(descriptor)))
    except soundfile.LibsndfileError:
        return None
    is_mp3 = sound.subtype.startswith("MPEG")
    if sound.frames == _UNKNOWN_LENGTH or (is_mp3 and not headers.mp3_states_length(descriptor)):
        return None
    if headers.is_cut_off(descriptor, sound.frames, sound.extra_info):
        raise AudioError(_CUT_OFF)
    can_seek, position = sound.seekable(), 0
    # soundfile seeks after each read of a seekable file, and in an MP3 that garbles the next frame.
    sound.seekable = lambda: False
    lead_in = sound.samplerate if sound.format in ("MP3", "OGG") else 0

    def read(first: int, count: int) -> Array:
        nonlocal position
        try:
            if can_seek and first - lead_in > position:
                position = sound.seek(first - lead_in)
            for start in range(position, first, BLOCK):
                sound.read(min(BLOCK, first - start), "float32")
            position = first + count
            return sound.read(count, "float32", always_2d=True)
        except soundfile.LibsndfileError:
            raise AudioError("is cut off or damaged. Copy or record it again") from None

    return Recording(sound.samplerate, sound.channels, sound.frames, read)


def _ffmpeg(path: str) -> list[str]:
    if not shutil.which("ffmpeg"):
        raise AudioError(
            "is not audio, or needs FFmpeg, as M4A, AMR and some MP3 files do. Install FFmpeg "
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
    # FFmpeg reports a cut-off Matroska file, but still succeeds.
    if done.returncode or b"File ended prematurely" in done.stderr:
        output.close()
        said = done.stderr.decode(errors="replace").strip().splitlines()
        reason = said[-1][-200:] if said else f"status {done.returncode}"
        raise AudioError(f"{verdict} ({reason}). Mend or replace it")
    return output
