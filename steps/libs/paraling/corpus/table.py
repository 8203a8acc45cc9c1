"""A corpus given as a table: a row for each clip, under a header."""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from paraling.corpus import sheets
from paraling.corpus.listing import SPLIT_NAMES, Listing, Row, known, tidy
from paraling.corpus.options import ROLES
from paraling.corpus.sheets import Sheet
from paraling.errors import UserError, nearest
from paraling.io.audio import Source

HEADER_WITHIN = 50
"""The header may follow this many rows of titles and remarks."""

_TIME = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,4}):)?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?) ?s?", re.I)
_FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")

log = logging.getLogger(__name__)


def read(path: Path, columns: Mapping[str, str], listing: Listing) -> None:
    """Add a table's rows to ``listing``. ``columns`` gives the user's own headers by role."""
    listing.stamp.add_small(path)
    wanted = {role: heading(columns.get(role, role)) for role in ROLES}
    required = {wanted[role] for role in ("file", "label", *columns)}
    sheet, top = _find_header(path, required)
    header = [heading(cell) for cell in sheet.rows[top][1]]
    taken = {wanted[role] for role in columns}
    place = {
        role: header.index(name)
        for role, name in wanted.items()
        if name in header and (role in columns or name not in taken)
    }
    if twice := [wanted[role] for role in place if header.count(wanted[role]) > 1]:
        raise UserError(f"{sheet.title} has two columns headed '{twice[0]}'. Rename one.")
    others = {name: i for i, name in enumerate(header) if name and i not in place.values()}
    if others:
        log.info("Columns kept without a role: %s", ", ".join(others))

    body = [
        (number, cells + [""] * (len(header) - len(cells)))
        for number, cells in sheet.rows[top + 1 :]
        if heading(cells[0]) != header[0] or [heading(cell) for cell in cells] != header
    ]
    times = [cells[place[role]] for _, cells in body for role in ("start", "end") if role in place]
    decimal_comma = sheet.delimiter == ";" or any(
        "," in time and "." not in time and not _THOUSANDS.fullmatch(time.strip()) for time in times
    )
    rows = []
    for number, cells in body:
        origin = f"{sheet.title}, row {number}"
        try:
            if "".join(cells[len(header) :]).strip():
                raise ValueError(
                    f"it has more cells than the header. Quote any that holds {sheet.delimiter!r}."
                )
            values = {role: cells[place[role]] if role in place else "" for role in ROLES}
            rows.append(_row(origin, values, path.parent, decimal_comma))
        except ValueError as error:
            listing.faults.append(f"{origin}: {error}")
        else:
            rows[-1].columns = {name: tidy(cells[i]) for name, i in others.items()}
    if sheet.fault:
        listing.faults.append(sheet.fault)

    uses = Counter(row.name for row in rows)
    for row in rows:
        if uses[row.name] > 1 and row.source.is_segment:
            end = "end" if row.source.end is None else f"{row.source.end:.10g}"
            row.name += f"[{row.source.start:.10g}-{end}]"
    listing.rows += rows


def heading(cell: str) -> str:
    return tidy(cell).lower()


def _find_header(path: Path, required: set[str]) -> tuple[Sheet, int]:
    found: list[tuple[Sheet, int]] = []
    closest: list[str] = []
    fault = ""
    for sheet in sheets.read(path):
        for top, (_, cells) in enumerate(sheet.rows[:HEADER_WITHIN]):
            names = [name for cell in cells if (name := heading(cell))]
            if required <= set(names):
                found.append((sheet, top))
                break
            closest = max(closest, names, key=lambda row: (len(required & set(row)), len(row)))
        if found and sheet.delimiter:
            break
        fault = fault or sheet.fault
    if len(found) > 1:
        titles = " and ".join(sheet.title for sheet, _ in found)
        raise UserError(f"{titles} each hold a table of clips. Keep one, or join them.")
    if found:
        return found[0]
    if not closest:
        raise UserError(fault or f"{path} is empty. Give it the columns 'file' and 'label'.")
    missing = " or ".join(f"'{name}'" for name in sorted(required - set(closest)))
    raise UserError(
        f"{path} has no column {missing}. Its header seems to be: {', '.join(closest)[:300]}. "
        "Rename the columns, or name them as in --columns file=Recording,label=Diagnosis."
    )


def _row(origin: str, values: dict[str, str], folder: Path, decimal_comma: bool) -> Row:
    if not values["file"].strip():
        raise ValueError("it names no file. Fill it in, or delete the row.")
    for role, cell in values.items():
        if cell.strip() in _FORMULA_ERRORS:
            raise ValueError(f"its {role} is the spreadsheet error {cell.strip()}. Correct it.")
    split = heading(values["split"])
    if split and split not in SPLIT_NAMES:
        choice = nearest(split, ("train", "dev", "test"))
        raise ValueError(f"the split '{split}' is not train, dev or test. {choice}")
    start = _seconds(values["start"], decimal_comma) or 0.0
    end = None if re.fullmatch(r"\s*-1([.,]0*)?\s*", values["end"]) else values["end"]
    stop = _seconds(end or "", decimal_comma)
    if stop is not None and stop <= start:
        raise ValueError(f"it ends at {stop:g} s, which is not after its start. Correct the times.")
    name, location = _locate(values["file"], str(folder))
    return Row(
        origin,
        name,
        Source(location, start=start, end=stop),
        label=known(values["label"]),
        speaker=known(values["speaker"]),
        split=SPLIT_NAMES.get(split, ""),
        fold=tidy(values["fold"]),
    )


def _seconds(cell: str, decimal_comma: bool) -> float | None:
    if not (text := tidy(cell)):
        return None
    if not decimal_comma and _THOUSANDS.fullmatch(text):
        raise ValueError(f"the comma in '{text}' may mark decimals or thousands. Use a point.")
    pointed = text.replace(",", ".") if decimal_comma else text
    if len(text) > 40 or not (match := _TIME.fullmatch(pointed)):
        raise ValueError(f"'{text}' is not a time. Give seconds, as in 75.5, or 1:15.5.")
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return round(3600 * hours + 60 * minutes + seconds, 9)


def _locate(cell: str, folder: str) -> tuple[str, str]:
    """The name to show for a file, and the first reading of its cell that exists."""
    for spelling in _spellings(cell):
        path = os.path.normpath(spelling if spelling.startswith("/") else f"{folder}/{spelling}")
        if os.path.lexists(path):
            return (cell if spelling == cell else cell.strip()), path
    return cell.strip(), os.path.normpath(Path(folder, cell.strip()))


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
