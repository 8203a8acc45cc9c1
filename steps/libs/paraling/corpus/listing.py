"""A corpus as its own files describe it, before it is checked."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path

from paraling.corpus.stamp import Stamp
from paraling.errors import UserError
from paraling.io.audio import Source

HIDDEN = "?"
"""The challenge's mark for a label that is withheld."""

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing", "eval", "evaluation"), "test"),
}

# Controls, soft hyphens, and marks of direction and byte order. Joiners are spelling, and stay.
_INVISIBLE = re.compile(r"[\x00-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


@dataclass
class Row:
    """One clip. What the corpus does not say is empty.

    Attributes:
        origin: Where the user finds it, such as a table and a row number.
        key: Its id, if it comes from a Kaldi data directory.
    """

    origin: str
    name: str
    source: Source
    label: str = ""
    speaker: str = ""
    split: str = ""
    fold: str = ""
    key: str = ""
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def base_name(self) -> str:
        return self.key or self.source.location.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return self.key or self.base_name.rpartition(".")[0] or self.base_name


@dataclass
class Listing:
    """What a reader found. Faults are gathered, so that one refusal can list them all.

    Attributes:
        stamp: Every file and folder that was read, as it was then.
        unusable: Faults of single clips, which ``--skip-bad`` turns into omissions.
        skipped: How many it did.
        utt2spk: A file of speakers that came with the corpus.
    """

    stamp: Stamp
    rows: list[Row] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    unusable: list[str] = field(default_factory=list)
    skipped: int = 0
    notes: list[str] = field(default_factory=list)
    split_note: str = ""
    utt2spk: Path | None = None
    arffs: tuple[Path, ...] = ()
    challenge: str | None = None
    synthetic: bool = False

    def refuse_if_faulty(self) -> None:
        lines = [*self.faults, *self.unusable]
        if not lines:
            return
        title = f"the corpus has {len(lines)} {'fault' if len(lines) == 1 else 'faults'}:"
        if self.unusable:
            lines.append("To leave out the clips that cannot be used, add --skip-bad.")
        raise UserError("\n  ".join([title, *lines]))


def tidy(text: str) -> str:
    """A label, speaker or header on one line, without padding or invisible characters."""
    text = " ".join(text.split())
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", printable(text)).split()))


def known(text: str) -> str:
    """A tidy label or speaker, which is empty if it is withheld."""
    return "" if (text := tidy(text)) == HIDDEN else text


def printable(name: str) -> str:
    """A file name in which bytes that are not UTF-8 are spelt out."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
