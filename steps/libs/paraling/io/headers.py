"""What the header of an audio file promises, where libsndfile does not hold the file to it.

libsndfile reads a cut-off WAV, AIFF, AU, SPHERE or Ogg file as a shorter one, takes a streamed WAV
of size 0 for empty, stops at a guessed length in an MP3 that does not state its own, and reads only
the first of several files that were joined.
"""

import itertools
import os
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

_MAX_CHUNKS = 100
_SHORTFALL = re.compile(r"^ *(?:SSND|riff|Riff size|Data Size) *: (\d+) \(should be (\d+)\)", re.M)
_NEXT_MP3 = re.compile(
    # An APE tag, an ID3v1 tag and padding may close one file.
    rb"(?:APETAGEX.*?APETAGEX.{24})?(?:TAG.{125})?\0*"
    # An ID3v2 tag or a frame opens the next, which is more than one stray frame.
    rb"(?=(?:ID3|\xff[\xe0-\xff])(?:.{1500}|.*?(?:Xing|Info)))",
    re.S,
)


class Wav(NamedTuple):
    """``start`` is the byte at which the samples begin, and ``size`` how many bytes they claim."""

    start: int
    size: int
    streamed: bool


class _Page(NamedTuple):
    start: int
    end: int
    opens_stream: bool


def wav(descriptor: int, offset: int = 0) -> Wav | None:
    """The layout of the RIFF WAV file that begins at ``offset``, or None for anything else."""
    head = os.pread(descriptor, 12, offset)
    if head[:4] != b"RIFF" or head[8:] != b"WAVE":
        return None
    position = offset + 12
    for _ in range(_MAX_CHUNKS):
        if len(chunk := os.pread(descriptor, 8, position)) < 8:
            break
        name, size = struct.unpack("<4sI", chunk)
        position += 8
        if name == b"data":
            streamed = _is_placeholder(size) or (size == 0 and not _is_chunk(descriptor, position))
            return Wav(position, size, streamed)
        position += size + size % 2
    return None


def unstate_size(descriptor: int, layout: Wav) -> None:
    """Rewrite a WAV file's header so that libsndfile reads as many samples as there are."""
    os.pwrite(descriptor, b"\xff" * 4, layout.start - 4)


def mp3_states_length(descriptor: int) -> bool:
    """Whether the first frame, after any ID3 tag, is a Xing header that counts the frames."""
    return _xing(descriptor, 0) is not None


def part_starts(descriptor: int) -> list[int]:
    """The bytes at which the parts of a chained Ogg file, or of joined MP3 files, begin."""
    starts = [0]
    # A link of a chain begins with a page for each of its streams.
    for before, page in itertools.pairwise(_ogg_pages(descriptor)):
        if page.opens_stream and not before.opens_stream:
            starts.append(page.start)
    while following := _next_mp3(descriptor, starts[-1]):
        starts.append(following)
    return starts


def is_amr(descriptor: int) -> bool:
    """Whether a file is AMR, by itself or as a track of a 3GP or MP4 file."""
    if os.pread(descriptor, 5, 0) == b"#!AMR":
        return True
    position = 0
    for _ in range(_MAX_CHUNKS):
        size, name, large_size = struct.unpack(">I4sQ", _read(descriptor, 16, position))
        if name == b"moov":
            tracks = os.pread(descriptor, min(size, 1 << 26), position)
            return bool(re.search(rb"stsd.{12}(samr|sawb)", tracks, re.S))
        position += large_size if size == 1 else size
        if not size or position > os.fstat(descriptor).st_size:
            break
    return False


def is_text(descriptor: int) -> bool:
    """Whether a file begins as a table or a web page would."""
    head = os.pread(descriptor, 1024, 0)
    return not head.startswith(b"#!AMR") and not re.search(rb"[\0-\x08]", head)


def is_cut_off(descriptor: int, frames: int, log: str) -> bool:
    """Whether a file in which libsndfile finds ``frames`` should be longer, given its log."""
    for claimed, present in _SHORTFALL.findall(log):
        if int(claimed) > int(present) + 1 and not _is_placeholder(int(claimed)):
            return True
    # Some phones leave out Ogg's end mark, so only half a page shows a cut.
    if max((page.end for page in _ogg_pages(descriptor)), default=0) > os.fstat(descriptor).st_size:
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


def _ogg_pages(descriptor: int) -> Iterator[_Page]:
    start = 0
    while (head := _read(descriptor, 27 + 255, start)).startswith(b"OggS"):
        flags, segments = head[5], head[26]
        end = start + 27 + segments + sum(head[27 : 27 + segments])
        yield _Page(start, end, opens_stream=bool(flags & 2))
        start = end


def _xing(descriptor: int, offset: int) -> tuple[int, int] | None:
    """Where the frames of the MP3 at ``offset`` begin, and their bytes if its header gives them.

    It is None unless there is a Xing header that counts the frames.
    """
    head = _read(descriptor, 10, offset)
    if head.startswith(b"ID3"):
        offset += 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:])))
    found = re.match(rb"\xff.{3,39}(?:Xing|Info)(.{12})", _read(descriptor, 56, offset), re.S)
    if not found:
        return None
    flags, _, size = struct.unpack(">III", found[1])
    return (offset, size if flags & 2 else 0) if flags & 1 else None


def _next_mp3(descriptor: int, offset: int) -> int | None:
    """Where another MP3 begins, past the stated end of the one at ``offset`` and its tags."""
    start, size = _xing(descriptor, offset) or (0, 0)
    if not size:
        return None
    found = _NEXT_MP3.match(os.pread(descriptor, 1 << 16, start + size))
    return start + size + found.end() if found else None


def _read(descriptor: int, count: int, position: int) -> bytes:
    return os.pread(descriptor, count, position).ljust(count, b"\0")
