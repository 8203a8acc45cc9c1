"""Kaldi tables of matrices and vectors. This is the one module that uses kaldiio.

kaldiio's general readers unpickle entries, run commands and return cut-off vectors without a word.
So every header is checked here, and kaldiio sees only the bytes of an entry known to be whole.
"""

import io
import math
import os
import re
import struct
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np

from paraling.arrays import Array
from paraling.errors import UserError
from paraling.io import files

MAX_VALUES = 1 << 29
"""The most values in one entry: 2 GiB as float32, or three hours of 480 values a frame."""

MAX_TEXT_BYTES = 1 << 28

_PLAIN = {b"FM ": ("<f4", 2), b"FV ": ("<f4", 1), b"DM ": ("<f8", 2), b"DV ": ("<f8", 1)}
_COMPRESSED = {b"CM ": (1, 8), b"CM2 ": (2, 0), b"CM3 ": (1, 0)}  # bytes a value, and a column
_SCP_LINE = re.compile(r"([^ \t]+)[ \t]++(.+):([0-9]{1,18})")


class Table(Mapping[str, Array]):
    """The entries that scp files list, each read from its ark when it is asked for."""

    def __init__(self, places: Mapping[str, tuple[Path, int]]) -> None:
        self.places = dict(places)

    @classmethod
    def own(cls, *scps: Path) -> Self:
        """The tables that ``write_table`` wrote, even if their folders have been moved since."""
        return cls({k: place for scp in scps for k, place in read_scp(scp, scp.parent).items()})

    def __getitem__(self, key: str) -> Array:
        return read(*self.places[key]).astype(np.float32, copy=False)

    def __contains__(self, key: object) -> bool:
        return key in self.places

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def __or__(self, other: "Table") -> "Table":
        return Table(self.places | other.places)


def write_table(folder: Path, stem: str, items: Iterable[tuple[str, Array]], home: Path) -> None:
    """Write STEM.ark, and a STEM.scp that points to it once ``folder`` has moved to ``home``."""
    offsets, ark = write(folder / f"{stem}.ark", items), home / f"{stem}.ark"
    write_scp(folder / f"{stem}.scp", {key: (ark, offset) for key, offset in offsets.items()})


def write(path: Path, items: Iterable[tuple[str, Array]]) -> dict[str, int]:
    """Stream matrices or vectors into a whole ark, as float32, and return each key's offset."""
    from kaldiio.matio import write_array

    offsets: dict[str, int] = {}
    with files.atomic(path) as partial, partial.open("wb", buffering=1 << 20) as stream:
        for key, values in items:
            if key.split() != [key] or key in offsets:
                raise ValueError(f"The key {key!r} is empty, repeated or holds whitespace")
            if values.size > MAX_VALUES:
                raise UserError(
                    f"'{key}' has {values.size} values, and a table entry holds {MAX_VALUES} at "
                    "most. Cut the clip into shorter ones."
                )
            stream.write(key.encode() + b" ")
            offsets[key] = stream.tell()
            if values.size == 0:  # Kaldi rejects an empty matrix that has rows or columns.
                values = values.reshape((0,) * values.ndim)
            write_array(stream, np.asarray(values, dtype="<f4"))
    return offsets


def write_scp(path: Path, entries: Mapping[str, tuple[Path, int]]) -> None:
    """Write where each key lies, in Kaldi's order: UTF-8 sorts by bytes as by code points."""
    lines = (f"{key} {ark}:{offset}\n" for key, (ark, offset) in sorted(entries.items()))
    with files.atomic(path) as partial:
        partial.write_bytes(os.fsencode("".join(lines)))


def read_scp(path: Path, folder: Path | None = None) -> dict[str, tuple[Path, int]]:
    """The ark and offset of each key. As in Kaldi, relative paths start at the current folder.

    With ``folder``, the arks are taken to lie there, wherever the lines say that they do.
    """
    entries: dict[str, tuple[Path, int]] = {}
    arks: dict[str, Path] = {}
    for number, raw in enumerate(path.read_bytes().splitlines(), start=1):
        if not raw.strip():
            continue
        match = _SCP_LINE.fullmatch(os.fsdecode(raw.strip()))
        if not match or b"\0" in raw:
            raise UserError(
                f"{path}, line {number}: expected 'KEY FILE:OFFSET'. Commands and ranges are not "
                "followed here: make a plain table with Kaldi's copy-feats."
            )
        key, ark, offset = match.groups()
        if key in entries:
            raise UserError(f"{path}, line {number}: '{key}' is listed twice. Keep one line.")
        if ark not in arks:
            arks[ark] = folder / Path(ark).name if folder else Path(ark)
        entries[key] = arks[ark], int(offset)
    return entries


def write_spent(scp: Path, keys: Iterable[str]) -> None:
    """List beside a table those of its clips that trained it, and so must train nothing more."""
    files.write_lines(scp.with_suffix(".spent"), sorted(keys))


def read_spent(scp: Path) -> set[str]:
    """What ``write_spent`` listed, if anything."""
    path = scp.with_suffix(".spent")
    return set(path.read_text(encoding="utf-8").split()) if path.is_file() else set()


def read(path: Path, offset: int) -> Array:
    """One entry: float64 if Kaldi stored doubles, otherwise float32."""
    with path.open("rb", buffering=0) as stream:
        stream.seek(offset)
        head = stream.read(24)
        try:
            if head.startswith(b"\0B"):
                return _binary(stream, offset, head)
            if head.lstrip().startswith(b"["):
                return _text(stream, offset)
            raise ValueError("it is not a matrix or a vector" if head else "the file is cut off")
        except (ValueError, struct.error) as error:
            cause = "the file is cut off" if isinstance(error, struct.error) else error
            raise UserError(
                f"{path}: cannot read the entry at byte {offset}: {cause}. Make the table again."
            ) from None


def _binary(stream: BinaryIO, offset: int, head: bytes) -> Array:
    token = head[2 : head.find(b" ") + 1]
    body = 2 + len(token)
    if token in _PLAIN:
        dtype, ndim = _PLAIN[token]
        fields = struct.unpack_from("<" + "bi" * ndim, head, body)
        if set(fields[::2]) != {4}:
            raise ValueError("its header is damaged")
        shape, start = fields[1::2], offset + body + 5 * ndim
        _check(stream, shape, start + math.prod(shape) * np.dtype(dtype).itemsize)
        values = np.empty(shape, dtype)
        stream.seek(start)
        unread = values.reshape(-1).view(np.uint8).data
        while len(unread):
            if not (count := stream.readinto(unread)):  # type: ignore[attr-defined]
                raise ValueError("the file is cut off")
            unread = unread[count:]
        return values
    if token in _COMPRESSED:
        from kaldiio.matio import read_matrix_or_vector

        rows, columns = struct.unpack_from("<8xii", head, body)
        per_value, per_column = _COMPRESSED[token]
        size = body + 16 + columns * (per_column + rows * per_value)
        _check(stream, (rows, columns), offset + size)
        stream.seek(offset)
        with np.errstate(all="ignore"):
            values = read_matrix_or_vector(io.BytesIO(stream.read(size)))
        return np.ascontiguousarray(values, dtype=np.float32)
    raise ValueError("it is not a matrix or a vector of floats")


def _check(stream: BinaryIO, shape: tuple[int, ...], end: int) -> None:
    if min(shape) < 0 or max(*shape, math.prod(shape)) > MAX_VALUES:
        raise ValueError(f"its header gives the shape {shape}; the limit is {MAX_VALUES} values")
    if end > os.fstat(stream.fileno()).st_size:
        raise ValueError("the file is cut off")


def _text(stream: BinaryIO, offset: int) -> Array:
    # kaldiio reads these a byte at a time, and as integers if the first has no decimal point.
    stream.seek(offset)
    text, block = bytearray(), b""
    while b"]" not in block:
        if not (block := stream.read(1 << 16)):
            raise ValueError("the file is cut off")
        text += block
        if len(text) > MAX_TEXT_BYTES:
            raise ValueError(f"it is longer than the limit for text, {MAX_TEXT_BYTES} bytes")
    inside = text[text.index(b"[") + 1 : text.index(b"]")].decode("ascii")
    ndim = 2 if "\n" in inside else 1
    if not inside.strip():
        return np.empty((0,) * ndim, np.float32)
    values = np.loadtxt(inside.splitlines(), np.float32, comments=None, ndmin=2)
    return values if ndim == 2 else values.reshape(-1)
