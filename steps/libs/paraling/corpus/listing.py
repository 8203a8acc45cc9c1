"""A corpus as its own files describe it, before it is checked."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from paraling.corpus.stamp import Stamp
from paraling.errors import nearest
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

Key = TypeVar("Key", bound=Hashable)


@dataclass(eq=False)
class Row:
    """One clip. What the corpus does not say is empty.

    Attributes:
        origin: Where the user finds it, such as a table and a row number.
        key: Its id, if it comes from a Kaldi data directory.
        original: What it was derived from, if that directory's ``utt2uniq`` says so.
    """

    origin: str
    name: str
    source: Source
    label: str = ""
    speaker: str = ""
    split: str = ""
    fold: str = ""
    key: str = ""
    original: str = ""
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
        cause: One explanation for many of those faults, if there is one.
        notes: Sentences for the results, which name no file or speaker.
        remarks: Sentences for the terminal, on how the corpus was understood.
        passed_over: What a search of folders met and did not take.
        utt2spk: A file of speakers that came with the corpus.
    """

    stamp: Stamp
    rows: list[Row] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    unusable: list[str] = field(default_factory=list)
    skipped: int = 0
    cause: str = ""
    notes: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    speakers_known: bool = False
    utt2spk: Path | None = None
    arffs: tuple[Path, ...] = ()
    class_order: tuple[str, ...] = ()
    challenge: str | None = None
    synthetic: bool = False

    @property
    def is_empty(self) -> bool:
        return not (self.rows or self.faults or self.unusable)


def rows_by(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    """Rows by a key, leaving out those for which it is empty."""
    found = defaultdict(list)
    for row in rows:
        if value := key(row):
            found[value].append(row)
    return dict(found)


def origins(rows: Sequence[Row]) -> str:
    """Where rows stand, with the name of their table said once."""
    numbers: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        table, found, number = row.origin.rpartition(", row ")
        numbers[table if found else row.origin] += [f", row {number}"] if found else []
    return "; ".join(place + "".join(listed) for place, listed in numbers.items())


def name_parts(rows: Sequence[Row]) -> None:
    """Tell apart the rows of one file by their channel and times, as in ``day.wav[2-3.5]``."""
    uses = Counter(row.name for row in rows)
    for row in (row for row in rows if uses[row.name] > 1):
        source = row.source
        if source.channel is not None:
            row.name += f"[channel {source.channel}]"
        if source.is_segment:
            end = "end" if source.end is None else f"{source.end:.10g}"
            row.name += f"[{source.start:.10g}-{end}]"


def split_named(cell: str) -> str:
    """The split that a cell names, if any. A ValueError says in a sentence that it is unknown."""
    if (name := unicodedata.normalize("NFKC", tidy(cell)).lower()) and name not in SPLIT_NAMES:
        choice = nearest(name, ("train", "dev", "test"))
        raise ValueError(f"the split '{name}' is not train, dev or test. {choice}")
    return SPLIT_NAMES.get(name, "")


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
