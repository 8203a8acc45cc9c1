"""Finding the files that a table names, and the likely cause when most of them are not there."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from paraling.io import audio


def locate(cell: str, folder: str) -> tuple[str, str]:
    """The name to show for a file, and the first reading of its cell that exists."""
    for spelling in _spellings(cell):
        if os.path.lexists(path := _join(spelling, folder)):
            return (cell if spelling == cell else cell.strip()), path
    return cell.strip(), _join(cell.strip(), folder)


def likely_cause(missing: Sequence[str], total: int, root: Path) -> str:
    """One explanation for the missing files of the corpus in ``root``, if they are most of it."""
    if len(missing) < 2 or 2 * len(missing) <= total:
        return ""
    path = Path(missing[0])
    if found := next(filter(os.path.isfile, _alternatives(path, root)), None):
        hint = f"{path} is not there, but {found} is"
    elif absent := [folder for folder in path.parents if not os.path.isdir(folder)]:  # noqa: PTH112
        hint = f"There is no folder {absent[-1]}"
    else:
        hint = f"The folder {path.parent} is there, but {path.name} is not in it"
    return (
        f"{len(missing)} of {total} files are missing, so their paths are probably wrong. {hint}. "
        "A table's paths start from its own folder."
    )


def _join(spelling: str, folder: str) -> str:
    return os.path.normpath(spelling if spelling.startswith("/") else f"{folder}/{spelling}")


def _spellings(cell: str) -> Iterator[str]:
    yield cell
    yield cell.strip()
    forward = cell.strip().replace("\\", "/")
    tails = [forward]
    if re.match(r"[A-Za-z]:/|//", forward):  # A whole Windows path: look for its end here.
        parts = forward.split("/")
        tails = ["/".join(parts[i:]) for i in range(1, len(parts)) if parts[i]]
    for tail in tails:
        yield tail
        # macOS stores an accent apart from its letter, and Windows with it.
        yield unicodedata.normalize("NFC", tail)
        yield unicodedata.normalize("NFD", tail)


def _alternatives(path: Path, root: Path) -> Iterator[Path]:
    """Where a file may lie if its path has the wrong beginning or the wrong suffix."""
    stems = (path.name, path.stem)
    names = [path.name, *(stem + suffix for stem in stems for suffix in audio.SUFFIXES)]
    bases = [root, root.parent, Path.cwd(), *sorted(filter(Path.is_dir, root.iterdir()))[:20]]
    for name in names:
        yield path.parent / name
        for skipped in range(1, len(path.parts)):
            yield from (base.joinpath(*path.parts[skipped:-1], name) for base in bases)
