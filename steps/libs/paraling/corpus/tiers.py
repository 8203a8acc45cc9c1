"""The tiers of a Praat TextGrid, an ELAN file or an Audacity label file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from paraling.corpus import numerals, sheets
from paraling.corpus.listing import tidy
from paraling.errors import UserError

SUFFIXES = (".textgrid", ".eaf", ".txt")

AUDACITY_TIER = "labels"
"""The name of the one tier that Audacity's files have."""

_AUDACITY_LINE = re.compile(rb"-?[\d.,]+\t-?[\d.,]+(\t|\r|\n|$)")
_DECLARED_INTERVALS = re.compile(r'"IntervalTier"[ \t]*\n(?:.*\n){3}[^\d\n]*(\d+)')


class Interval(NamedTuple):
    """Times are in seconds, and None where ELAN has left a boundary unaligned."""

    start: float | None
    end: float | None
    text: str


@dataclass(frozen=True)
class Tier:
    """The intervals that hold any text. A point tier has none, since a point holds no audio."""

    name: str
    intervals: list[Interval]
    participant: str = ""


@dataclass(frozen=True)
class Annotation:
    """One file. ``media`` has the name of each recording that it links, and its time origin."""

    tiers: list[Tier]
    media: dict[str, float]


def is_annotation(path: Path) -> bool:
    """Whether a file is of one of the three kinds. Most text files are something else."""
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        return False
    if path.suffix.lower() != ".txt":
        return True
    with path.open("rb") as stream:
        # Without its zero bytes and byte-order mark, a line of UTF-16 begins as in ASCII.
        beginning = stream.read(200).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n")
    return bool(_AUDACITY_LINE.match(beginning))


def read(path: Path) -> Annotation:
    readers = {".textgrid": _textgrid, ".eaf": _elan, ".txt": _audacity}
    return readers[path.suffix.lower()](path)


def _textgrid(path: Path) -> Annotation:
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    remedy = "Open it in Praat, and save it as a text file in UTF-8."
    try:
        text = "".join(f"{line}\n" for line in sheets.read_text(path).splitlines())
        grid = parseTextgridStr(text, includeEmptyIntervals=True)["tiers"]
        entries: list[list[tuple[str, str, str]]] = [
            tier["entries"] if tier["class"] == "IntervalTier" else [] for tier in grid
        ]
        tiers = [
            _tier(tier["name"], [(float(start), float(end), label) for start, end, label in found])
            for tier, found in zip(grid, entries, strict=True)
        ]
    except (PraatioException, UserError, ValueError, LookupError, TypeError, AttributeError):
        raise UserError(f"{path} is not a TextGrid that can be read. {remedy}") from None
    if sum(map(len, entries)) != sum(map(int, _DECLARED_INTERVALS.findall(text))):
        raise UserError(f"{path} does not hold the intervals that it declares. Restore it.")
    return Annotation(tiers, {})


def _elan(path: Path) -> Annotation:
    from pympi import Eaf

    def seconds(milliseconds: int | None) -> float | None:
        return None if milliseconds is None else milliseconds / 1000

    try:
        document = Eaf(path, suppress_version_warning=True)
        tiers = [
            _tier(
                name,
                [
                    (seconds(start), seconds(end), text)
                    for start, end, text, *_ in document.get_annotation_data_for_tier(name)
                ],
                document.get_parameters_for_tier(name).get("PARTICIPANT", ""),
            )
            for name in document.get_tier_names()
        ]
        media = {
            re.split(r"[/\\]", unquote(link["MEDIA_URL"]))[-1]: int(link.get("TIME_ORIGIN", 0))
            / 1000
            for link in document.media_descriptors
        }
    except Exception:  # pympi raises this very class for XML that is not well formed.
        raise UserError(
            f"{path} is not an ELAN file that can be read. Open it in ELAN, and save it again."
        ) from None
    return Annotation(tiers, media)


def _audacity(path: Path) -> Annotation:
    intervals = []
    for number, line in enumerate(sheets.read_text(path).splitlines(), start=1):
        if not line.strip() or line.startswith("\\"):  # A backslash begins a label's frequencies.
            continue
        start, end, text, *_ = [*line.split("\t", 2), "", ""]
        try:
            times = [numerals.number(time.replace(",", "."), False) for time in (start, end)]
        except ValueError:
            raise UserError(
                f"{path}, line {number} is not a start, an end and a label. Put tabs between them."
            ) from None
        intervals.append((times[0], times[1], text))
    return Annotation([_tier(AUDACITY_TIER, intervals)], {})


def _tier(
    name: str, intervals: Iterable[tuple[float | None, float | None, str]], participant: str = ""
) -> Tier:
    tidied = (Interval(start, end, tidy(text)) for start, end, text in intervals)
    return Tier(tidy(name), [interval for interval in tidied if interval.text], tidy(participant))
