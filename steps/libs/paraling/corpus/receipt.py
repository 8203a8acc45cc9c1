"""The last thing that stage 0 writes: what it read and wrote, to tell whether that still holds."""

import json
from dataclasses import dataclass
from pathlib import Path

from paraling.corpus.stamp import Stamp, content
from paraling.io import files

NAME = "receipt.json"

FORMAT = 2
"""Raised when later stages need more of a manifest, or of its checks, than older ones gave."""


@dataclass(frozen=True)
class Receipt:
    """A finished stage 0.

    Attributes:
        request: A fingerprint of the options and the code. Empty if a rerun may skip nothing.
        home: The data folder, if the outputs hold paths into the experiment folder.
        written: The content of each output, by its path within the data folder.
    """

    request: str
    home: str | None
    written: dict[str, str | None]
    stamp: Stamp
    summary: str
    format: int = FORMAT

    def save(self, data: Path) -> None:
        files.write_text(data / NAME, json.dumps(vars(self) | {"stamp": vars(self.stamp)}))

    def outdated(self, data: Path) -> str | None:
        """Why the outputs in ``data`` no longer stand for the corpus, if they do not."""
        if self.format != FORMAT:
            return "paraling has been upgraded"
        if self.home not in (None, str(data)):
            return f"{data.parent} has been moved or copied"
        edited = (name for name, digest in self.written.items() if content(data / name) != digest)
        if name := next(edited, None):
            return f"{data / name} has changed"
        path = self.stamp.first_change()
        return path and f"{path} has changed"


def load(data: Path) -> Receipt | None:
    try:
        saved = json.loads((data / NAME).read_bytes())
        return Receipt(**{"format": 1} | saved | {"stamp": Stamp(**saved["stamp"])})
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, KeyError):
        return None
