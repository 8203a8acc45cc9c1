"""Events as the annotation files of Praat, ELAN and Audacity."""

import mimetypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from paraling.detect.events import Detection

TIER = "events"


def _textgrid(found: Detection, path: Path) -> None:
    from praatio import textgrid

    intervals = [(event.start, event.end, event.answer.label) for event in found.events]
    grid = textgrid.Textgrid(0, found.seconds)
    grid.addTier(textgrid.IntervalTier(TIER, intervals, 0, found.seconds))
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def _eaf(found: Detection, path: Path) -> None:
    from pympi.Elan import Eaf

    document = Eaf(author="paraling")
    document.remove_tier("default")
    document.add_tier(TIER)
    if not found.source.is_command:
        media = Path(found.source.location).absolute()
        relative = quote(os.fsencode(os.path.relpath(media, path.parent)))
        kind = mimetypes.guess_type(media)[0] or "audio/*"
        document.add_linked_file(media.as_uri(), f"./{relative}", kind)
    for event in found.events:
        start, end = round(1000 * event.start), round(1000 * event.end)
        document.add_annotation(TIER, start, end, event.answer.label)
    # ELAN numbers the annotations that a user adds from this property, which pympi misnames.
    document.properties = [("lastUsedAnnotationId", document.maxaid)]
    document.to_file(path)


def _audacity(found: Detection, path: Path) -> None:
    lines = (f"{e.start:.6f}\t{e.end:.6f}\t{e.answer.label}\n" for e in found.events)
    path.write_text("".join(lines), encoding="utf-8")


class Format(NamedTuple):
    """The suffix of a format's files, and the function that writes one."""

    suffix: str
    write: Callable[[Detection, Path], None]


FORMATS = {
    "textgrid": Format(".TextGrid", _textgrid),
    "eaf": Format(".eaf", _eaf),
    "audacity": Format(".txt", _audacity),
}
