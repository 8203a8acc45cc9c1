"""What the header of an audio file promises, where libsndfile does not hold the file to it.

libsndfile reads a cut-off WAV, AIFF, AU, SPHERE or Ogg file as a shorter one, takes a streamed WAV
of size 0 for empty, and stops at a guessed length in an MP3 that does not state its own.
"""

import os
import re
import struct
from typing import NamedTuple

_MAX_CHUNKS = 100
_SHORTFALL = re.compile(r"^ *(?:SSND|riff|Riff size|Data Size) *: (\d+) \(should be (\d+)\)", re.M)


class Wav(NamedTuple):
    """``start`` is the byte at which the samples begin, and ``size`` how many bytes they claim."""

    is_pcm16: bool
    channels: int
    rate: int
    start: int
    size: int
    streamed: bool


def wav(descriptor: int) -> Wav | None:
    """The layout of a RIFF WAV file, or None for anything else."""
    head = os.pread(descriptor, 12, 0)
    if head[:4] != b"RIFF" or head[8:] != b"WAVE":
        return None
    position, fields = 12, b""
    for _ in range(_MAX_CHUNKS):
        if len(chunk := os.pread(descriptor, 24, position)) < 8:
            break
        name, size = struct.unpack_from("<4sI", chunk)
        position += 8
        if name == b"fmt ":
            fields = chunk[8:]
        if name == b"data" and len(fields) == 16:
            encoding, channels, rate, _, align, bits = struct.unpack("<HHIIHH", fields)
            plain = channels > 0 and (encoding, bits, align) == (1, 16, 2 * channels)
            streamed = _is_placeholder(size) or (size == 0 and not _is_chunk(descriptor, position))
            return Wav(plain, channels, rate, position, size, streamed)
        position += size + size % 2
    return None


def mp3_states_length(descriptor: int) -> bool:
    """Whether the first frame, after any ID3 tag, is a Xing header that counts the frames."""
    head, start = os.pread(descriptor, 10, 0), 0
    if head.startswith(b"ID3"):
        start = 10 + sum(
            byte << shift for byte, shift in zip(head[6:], (21, 14, 7, 0), strict=False)
        )
    found = re.search(rb"(?:Xing|Info)...(.)", os.pread(descriptor, 48, start), re.S)
    return bool(found and found[1][0] & 1)


def is_cut_off(descriptor: int, frames: int, log: str) -> bool:
    """Whether a file in which libsndfile finds ``frames`` should be longer, given its log."""
    for claimed, present in _SHORTFALL.findall(log):
        if int(claimed) > int(present) + 1 and not _is_placeholder(int(claimed)):
            return True
    # Some phones leave out Ogg's end mark, so only half a page after the last shows a cut.
    if "lacks an end-of-stream" in log and "Junk after the last page" in log:
        return True
    sphere = re.match(rb"NIST_1A.*?sample_count -i (\d+)", os.pread(descriptor, 1024, 0), re.S)
    return bool(sphere and int(sphere[1]) > frames)


def _is_placeholder(size: int) -> bool:
    """Programs that stream, and so cannot go back to write the size, give about 2 or 4 GiB."""
    return min(abs(size - (1 << 31)), abs(size - (1 << 32))) <= 1 << 16


def _is_chunk(descriptor: int, position: int) -> bool:
    head = os.pread(descriptor, 8, position)
    end = position + 8 + int.from_bytes(head[4:], "little")
    return bool(re.match(rb"[\w ]{4}", head)) and end <= os.fstat(descriptor).st_size
