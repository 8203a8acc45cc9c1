"""What detection prints, and the folder that it writes."""

import csv
import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TextIO

from paraling.detect import annotations, summary
from paraling.detect.events import Detection
from paraling.errors import UserError
from paraling.io import files
from paraling.io.audio import Source
from paraling.io.cells import inert
from paraling.model import DECLINED, Model

log = logging.getLogger(__name__)

TIMELINE = ".timeline.svg"
SUMMARY, HOURLY = "summary", "hourly"


def headers(model: Model) -> list[str]:
    """The names of the columns of ``rows``."""
    return ["file", "start", "end", *model.headers]


def rows(name: str, found: Detection, model: Model) -> Iterator[list[str]]:
    """A row for each event."""
    for event in found.events:
        yield [name, f"{event.start:.2f}", f"{event.end:.2f}", *model.cells(event.answer)]


def print_rows(table: Iterable[Sequence[str]], stream: TextIO) -> None:
    """Write rows as TSV."""
    csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(table)


def tell(name: str, found: Detection, model: Model) -> None:
    """Log the count and time of each class, and why any sounds were declined."""
    lines = [f"{name}: {len(found.events)} events in {found.seconds / 60:.1f} minutes"]
    for label, own in summary.by_label(found, model).items():
        if own and label != DECLINED:
            rate = len(own) * summary.HOUR / found.seconds
            lines.append(f"{label}: {summary.describe(own)}, {rate:.1f} an hour")
    lines += [f"declined: {count}, where {why}" for why, count in found.reasons().most_common()]
    log.info("%s", "\n  ".join(lines))


class Folder:
    """A file of events and a timeline for each recording, and two tables for them all."""

    def __init__(self, path: Path, form: str, model: Model, sources: Sequence[Source]) -> None:
        self._path, self._form, self._model = path, form, model
        self._suffix = annotations.FORMATS[form].suffix if form in annotations.FORMATS else ".tsv"
        self._stems = dict(zip(sources, _stems(sources), strict=True))
        self._totals: list[Sequence[str]] = [summary.TOTAL_HEADERS]
        self._hourly: list[Sequence[str]] = [summary.HOURLY_HEADERS]
        for stem in self._stems.values():
            # Annotations lie beside their recordings under the same name, and take days to make.
            events = path / f"{stem}{self._suffix}"
            if events.exists() and not (path / f"{stem}{TIMELINE}").exists():
                raise UserError(f"{events} exists, and detection did not write it. Change --out.")
        path.mkdir(parents=True, exist_ok=True)

    def add(self, name: str, found: Detection) -> None:
        """Write a recording's files, and bring the two tables up to date."""
        stem, events = self._stems[found.source], summary.by_label(found, self._model)
        with files.atomic(self._path / f"{stem}{TIMELINE}") as partial:
            summary.draw_timeline(name, found.seconds, events, partial)
        if self._form in annotations.FORMATS:
            with files.atomic(self._path / f"{stem}{self._suffix}") as partial:
                annotations.FORMATS[self._form].write(found, partial)
        else:
            self._write(stem, [headers(self._model), *rows(name, found, self._model)])
        self._totals += summary.totals(name, found.seconds, events)
        self._hourly += summary.hourly(name, found.seconds, events)
        for stem, table in (SUMMARY, self._totals), (HOURLY, self._hourly):
            self._write(stem, ([inert(cell) for cell in row] for row in table))

    def _write(self, stem: str, table: Iterable[Sequence[str]]) -> None:
        with (
            files.atomic(self._path / f"{stem}.tsv") as partial,
            partial.open("w", encoding="utf-8", errors="surrogateescape") as stream,
        ):
            print_rows(table, stream)


def _stems(sources: Sequence[Source]) -> Iterator[str]:
    """A distinct name for each recording's files, which keeps the folders that tell them apart."""
    paths = {s: Path(os.path.normpath(Path(s.location).absolute())) for s in sources}
    folders = [path.parent for source, path in paths.items() if not source.is_command]
    taken = Counter([SUMMARY, HOURLY])
    root = os.path.commonpath(folders or [Path()])
    for source, path in paths.items():
        stem = "recording" if source.is_command else str(path.relative_to(root).with_suffix(""))
        stem += "" if source.channel is None else f".channel{source.channel}"
        unique = stem
        while taken[unique.casefold()]:
            taken[stem.casefold()] += 1
            unique = f"{stem}-{taken[stem.casefold()]}"
        taken[unique.casefold()] += 1
        yield unique
