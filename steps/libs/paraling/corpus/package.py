"""A corpus given as a ComParE package: ``wav/`` and ``lab/``, and perhaps ``arff/``."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from paraling.corpus import arff, sheets
from paraling.corpus.header import HEADER_WITHIN, heading
from paraling.corpus.listing import SPLIT_NAMES, Listing, Row, known, printable
from paraling.corpus.options import refuse_other_roles
from paraling.errors import UserError
from paraling.io import audio


@dataclass(frozen=True)
class Edition:
    """A 2017 sub-challenge: its name in file names, its classes and its clips in each split."""

    title: str
    classes: tuple[str, ...]
    sizes: tuple[int, int, int]


CHALLENGES = {
    "addressee": Edition("Addressee", ("CDS", "ADS"), (3742, 3550, 3594)),
    "cold": Edition("Cold", ("C", "NC"), (9505, 9596, 9551)),
    "snoring": Edition("Snore", ("V", "O", "T", "E"), (282, 283, 263)),
}

SYNTHETIC = "(synthetic)"
"""Ends the header of a demo corpus's tables, which so stay marked without its marker file."""

_TABLE = re.compile(r"(compare\d{4}_[a-z-]+|labels|train|devel|test|[^.].*_test)\.[ct]sv", re.I)


def is_package(folder: Path) -> bool:
    return (folder / "wav").is_dir() and (folder / "lab").is_dir()


def read(folder: Path, columns: Mapping[str, str], listing: Listing) -> None:
    """Add a package's clips to ``listing``. A test clip needs no row in any table."""
    refuse_other_roles(columns, ("file", "label", "speaker"), "a package")
    for part in ("wav", "lab", "arff"):
        listing.stamp.add_folder(folder / part)
    tables = sorted(path for path in (folder / "lab").iterdir() if _TABLE.fullmatch(path.name))
    if not tables:
        raise UserError(
            f"{folder / 'lab'} holds no labels. Expected ComParE2017_TASK.tsv, labels.csv, or "
            "train.csv and devel.csv."
        )
    rows: dict[str, Row] = {}
    for table in tables:
        listing.stamp.add_small(table)
        with table.open("rb") as stream:
            listing.synthetic |= SYNTHETIC.encode() in stream.readline(200)
        for origin, name, label, speaker, cells in _entries(table, columns):
            row = _clip(origin, folder / "wav", name, SPLIT_NAMES.get(table.stem.lower(), ""))
            row.label, row.speaker, row.columns = label, speaker, cells
            first = rows.setdefault(row.name, row)
            if first is row:
                continue
            if first.origin.startswith(f"{table},") or len({first.label, label} - {""}) > 1:
                listing.faults.append(f"{first.origin} and {origin} both list {name}. Keep one.")
            first.label, first.speaker = first.label or label, first.speaker or speaker
    recordings, others = audio.scan(folder / "wav")
    listing.passed_over += map(str, others)
    for path in recordings:
        if (name := str(path).removeprefix(f"{folder}/wav/")) not in rows:
            row = _clip(str(path), folder / "wav", name, "")
            if row.split == "test":
                rows[name] = row
            elif row.split:
                listing.unusable.append(f"{path} has no row in {folder / 'lab'}. Add its label.")
            else:
                listing.passed_over.append(str(path))
    listing.rows += rows.values()

    arffs = (folder / "arff").glob("[!.]*.ComParE.*.arff")
    listing.arffs = tuple(sorted(arffs))
    for path in listing.arffs:
        listing.stamp.add_large(str(path))
    places = (folder / "utt2spk", folder / "lab" / "utt2spk")
    listing.utt2spk = next((path for path in places if listing.stamp.add_small(path)), None)
    labels = {row.label for row in rows.values()} - {""}
    stems = {table.stem.lower() for table in tables}
    for task, edition in CHALLENGES.items():
        if f"compare2017_{edition.title.lower()}" in stems and labels == set(edition.classes):
            listing.challenge, listing.class_order = task, edition.classes
    for path in listing.arffs[:1]:
        if set(declared := arff.classes(path)) == labels:
            listing.class_order = declared


def _clip(origin: str, wav: Path, name: str, split: str) -> Row:
    prefix = name.rpartition("/")[2].partition("_")[0].lower()
    source = audio.Source(f"{wav}/{name}")
    return Row(origin, printable(name), source, split=SPLIT_NAMES.get(prefix, split))


def _entries(
    table: Path, columns: Mapping[str, str]
) -> Iterator[tuple[str, str, str, str, dict[str, str]]]:
    """The origin, file, label, speaker and other columns of each row.

    The headers are free text, so the file is the first column, and the label the second unless one
    is headed as such.
    """
    found = ((sheet, _first_clip(sheet)) for sheet in sheets.read(table))
    sheet, top = next(((sheet, top) for sheet, top in found if top is not None), (None, 0))
    if sheet is None:
        if "test" in table.stem.lower():
            return
        raise UserError(f"{table} has no row with a file and a label. Restore it.")
    if sheet.fault:
        raise UserError(sheet.fault)
    header = [heading(cell) for cell in sheet.rows[top - 1][1]] if top else []
    place = {"file": 0, "label": 1}
    for role in ("file", "label", "speaker"):
        if (name := heading(columns.get(role, role))) and name in header:
            place[role] = header.index(name)
        elif columns.get(role) and "test" not in table.stem.lower():
            raise UserError(f"{table} has no column '{name}'. It has: {', '.join(header)}.")
    for number, cells in sheet.rows[top:]:
        cell = dict(enumerate(cells))
        name = cell.get(place["file"], "").strip().replace("\\", "/").removeprefix("wav/")
        yield (
            f"{table}, row {number}",
            name if "." in name else f"{name}.wav",
            known(cell.get(place["label"], "")),
            known(cell.get(place.get("speaker", -1), "")),
            {
                key: known(cell.get(i, ""))
                for i, key in enumerate(header)
                if i not in place.values()
            },
        )


def _first_clip(sheet: sheets.Sheet) -> int | None:
    for top, (_, cells) in enumerate(sheet.rows[:HEADER_WITHIN]):
        name = cells[0].strip().lower()
        if len(cells) > 1 and (name.endswith(audio.SUFFIXES) or re.fullmatch(r"[a-z]+_\d+", name)):
            return top
    return None
