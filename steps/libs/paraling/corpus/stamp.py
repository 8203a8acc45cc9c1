"""A record of what stage 0 read, to tell quickly whether any of it has changed."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from paraling.io import files

Signature = list[int] | None


@dataclass
class Stamp:
    """Files and folders by absolute path. One that was looked for and is absent has None.

    Attributes:
        large: Audio and feature files, by signature.
        small: Tables, by content, so that saving one unchanged changes nothing.
        folders: Folders that were searched, by the subfolders and the kinds of file they hold.
        suffixes: Those kinds of file.
        ignored: The recipe's own output folders, which may lie inside the corpus.
    """

    suffixes: list[str]
    ignored: list[str]
    large: dict[str, Signature] = field(default_factory=dict)
    small: dict[str, str | None] = field(default_factory=dict)
    folders: dict[str, str | None] = field(default_factory=dict)

    def add_large(self, path: str) -> Signature:
        return self.large.setdefault(path, signature(path))

    def add_small(self, path: Path) -> bool:
        """Record a file, and say whether it exists."""
        return self.small.setdefault(str(path), content(path)) is not None

    def add_folder(self, path: Path) -> None:
        self.folders[str(path)] = self._entries(str(path))

    def first_change(self) -> str | None:
        for path, digest in self.small.items():
            if content(Path(path)) != digest:
                return path
        for path, digest in self.folders.items():
            if self._entries(path) != digest:
                return path
        return next((path for path, then in self.large.items() if signature(path) != then), None)

    def _entries(self, folder: str) -> str | None:
        suffixes = tuple(self.suffixes)
        try:
            with os.scandir(folder) as entries:
                names = [
                    entry.name
                    for entry in entries
                    if entry.name.lower().endswith(suffixes)
                    or (entry.is_dir() and entry.path not in self.ignored)
                ]
        except OSError:
            return None
        return files.digest(sorted(name for name in names if not name.startswith(".")))


def signature(path: str) -> Signature:
    """Size, mtime and ctime. The last changes with a file's bytes even if mtime is put back."""
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path for each clip would double the time
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def content(path: Path) -> str | None:
    return files.file_digest(path) if path.is_file() else None
