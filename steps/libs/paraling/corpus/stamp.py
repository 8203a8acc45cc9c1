"""A record of what stage 0 read, to tell quickly whether any of it has changed."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from paraling.io import files, locations

Version = list[int] | None


@dataclass
class Stamp:
    """Files and folders by absolute path. One that was looked for and is absent has None.

    Attributes:
        large: Audio and feature files, by their version.
        small: Tables, by content, so that saving one unchanged changes nothing.
        folders: Folders that were searched, by the subfolders and the kinds of file they hold.
        suffixes: Those kinds of file.
        ignored: The recipe's own output folders, which may lie inside the corpus.
    """

    suffixes: list[str]
    ignored: list[str]
    large: dict[str, Version] = field(default_factory=dict)
    small: dict[str, str | None] = field(default_factory=dict)
    folders: dict[str, str | None] = field(default_factory=dict)

    def add_large(self, path: str) -> Version:
        return self.large.setdefault(path, locations.version(path))

    def add_small(self, path: Path) -> bool:
        """Record a file, and say whether it exists."""
        return self.small.setdefault(str(path), content(path)) is not None

    def add_folder(self, path: Path) -> None:
        self.folders[str(path)] = self._entries(str(path))

    def watch(self, suffixes: Iterable[str]) -> None:
        """Notice more kinds of file, also in the folders that are already recorded."""
        self.suffixes += suffixes
        self.folders = {folder: self._entries(folder) for folder in self.folders}

    def first_change(self) -> str | None:
        for path, digest in self.small.items():
            if content(Path(path)) != digest:
                return path
        for path, digest in self.folders.items():
            if self._entries(path) != digest:
                return path
        return next(
            (path for path, then in self.large.items() if locations.version(path) != then), None
        )

    def _entries(self, folder: str) -> str | None:
        suffixes = tuple(self.suffixes)
        try:
            with os.scandir(folder) as entries:
                names = [
                    entry.name
                    for entry in entries
                    if entry.name.lower().endswith(suffixes)
                    or entry.name.startswith(("utt2", "spk2"))
                    or (entry.is_dir() and entry.path not in self.ignored)
                ]
        except OSError:
            return None
        return files.digest(sorted(name for name in names if not name.startswith(".")))


def content(path: Path) -> str | None:
    return files.file_digest(path) if path.is_file() else None
