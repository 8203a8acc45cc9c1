"""Decoding by FFmpeg, for what libsndfile cannot read: video, M4A, AMR and some MP3 files."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from paraling.io import headers
from paraling.io.locations import AudioError

# Playlists are left out, since they would make FFmpeg open other files.
_CONTAINERS = (
    "mov,amr,aac,matroska,ogg,mp3,flac,wav,asf,caf,aiff,avi,wv,nistsphere,ac3,flv,mpeg,mpegts"
)
_AMR_FRAME_SECONDS = 0.02


@contextmanager
def decoding(file: IO[bytes], is_mp3: bool) -> Iterator[IO[bytes]]:
    """A pipe that carries the file's first sound track as float AU, to be read to its end."""
    if not shutil.which("ffmpeg"):
        raise AudioError(
            "is not audio, or needs FFmpeg, as video, M4A, AMR and some MP3 files do. Install "
            "FFmpeg (apt install ffmpeg, brew install ffmpeg or conda install ffmpeg)"
        )
    # An MP3 is a run of frames among which players skip tags and padding.
    strictness = [] if is_mp3 else ["-xerror"]
    if headers.is_amr(file.fileno()):
        strictness = _keep_silences(file)
    command = [
        *("ffmpeg", "-nostdin", "-threads", "1", *_input(file), *strictness),
        *("-map", "0:a:0", "-map_metadata", "-1", "-c:a", "pcm_f32be", "-f", "au", "pipe:1"),
    ]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command, bufsize=0, stdout=subprocess.PIPE, stderr=log, pass_fds=[file.fileno()]
        ) as process,
    ):
        assert process.stdout
        try:
            yield process.stdout
        except BaseException:
            process.kill()
            raise
        status = process.wait()
        log.seek(0)
        _check(status, log.read())


def last_words(status: int, log: bytes) -> str:
    """Why a program failed, as far as it said."""
    lines = log.decode(errors="replace").strip().splitlines()
    return lines[-1][-200:] if lines else f"status {status}"


def _input(file: IO[bytes]) -> list[str]:
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    path = file.name if isinstance(file.name, str) else f"/dev/fd/{file.fileno()}"
    limits = ("-protocol_whitelist", "file", "-format_whitelist", _CONTAINERS)
    return ["-v", "error", *limits, "-i", f"file:{path}"]


def _keep_silences(file: IO[bytes]) -> list[str]:
    """Options that put zeros in the place of AMR's silence frames, which FFmpeg cannot decode."""
    count = ("-select_streams", "a:0", "-count_packets", "-show_entries", "stream=nb_read_packets")
    probe = subprocess.run(
        ["ffprobe", *_input(file), *count, "-of", "default=noprint_wrappers=1:nokey=1"],
        capture_output=True,
        pass_fds=[file.fileno()],
    )
    frames = probe.stdout.strip()
    _check(probe.returncode or not frames.isdigit(), probe.stderr)
    gaps = "aresample=async=1:first_pts=0:min_hard_comp=0.01"
    end = f"apad=whole_dur={int(frames) * _AMR_FRAME_SECONDS:.2f}"
    return ["-max_error_rate", "1", "-af", f"{gaps},{end}"]


def _check(status: int, log: bytes) -> None:
    if status and b"matches no streams" in log:
        raise AudioError("has no sound track. Give a recording with sound")
    # FFmpeg reports a cut-off Matroska file, but still succeeds.
    if status or b"File ended prematurely" in log:
        reason = last_words(status, re.sub(rb"(?m)^file:.*: ", b"", log))
        raise AudioError(f"is damaged or is not audio ({reason}). Mend or replace it")
