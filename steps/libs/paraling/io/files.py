"""Files that appear whole or not at all, and digests of their content."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial-"
"""Prefix of anything still being written. What a killed run leaves under it is rubbish."""


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path to create as a file or folder, which replaces ``target`` if the block ends."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = _aside(target)
    try:
        yield partial
        if partial.is_dir():
            remove(target)
        partial.replace(target)
    finally:
        remove(partial)


def write_text(target: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(target) as partial:
        partial.write_text(text, encoding="utf-8")


def write_lines(target: Path, lines: Iterable[str]) -> None:
    """Write lines of UTF-8 text atomically."""
    write_text(target, "".join(f"{line}\n" for line in lines))


def remove(path: Path) -> None:
    """Delete a file or folder, if present, without ever leaving half a folder under its name."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path.rename(_aside(path)))
    else:
        path.unlink(missing_ok=True)


def digest(value: object) -> str:
    """A fingerprint of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: str | os.PathLike[str]) -> str:
    """A fingerprint of a file's bytes."""
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def _aside(path: Path) -> Path:
    return path.with_name(f"{PARTIAL}{uuid.uuid4().hex[:12]}{path.suffix}")
