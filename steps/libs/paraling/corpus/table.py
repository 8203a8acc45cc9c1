"""A corpus given as a table: a row for each clip, under a header."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from paraling.corpus import channels, header, numerals, paths
from paraling.corpus.header import heading
from paraling.corpus.listing import Listing, Row, known, name_parts, split_named, tidy
from paraling.corpus.options import ROLES
from paraling.errors import UserError
from paraling.io.audio import Source

_TIMES = ("start", "end", "duration")
_FORMULA_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?)")


@dataclass(frozen=True)
class _Notation:
    """How a table writes times and channels, which only its whole columns can tell."""

    decimal_comma: bool
    seconds_per_unit: dict[str, float]
    first_channel: int


def read(path: Path, given: Mapping[str, str], listing: Listing, labelled: bool = True) -> None:
    """Add a table's rows to ``listing``. ``given`` has the user's own headers by role."""
    listing.stamp.add_small(path)
    required = {"file": "file"} | ({"label": "label"} if labelled else {}) | dict(given)
    sheet, top = header.find(path, {heading(name) for name in required.values() if name})
    names = [heading(cell) for cell in sheet.rows[top][1]]
    body = [
        (number, cells + [""] * (len(names) - len(cells)))
        for number, cells in sheet.rows[top + 1 :]
        # Tables that were joined repeat their header.
        if heading(cells[0]) != names[0] or [heading(cell) for cell in cells] != names
    ]
    columns = {name: [cells[i] for _, cells in body] for i, name in enumerate(names) if name}
    roles = header.roles(sheet.title, columns, given)
    if twice := [name for name in roles.values() if names.count(name) > 1]:
        raise UserError(f"{sheet.title} has two columns headed '{twice[0]}'. Rename one.")
    by_role = {role: columns[roles[role]] if role in roles else [""] * len(body) for role in ROLES}
    # The channel stays among the other columns too, since it may be a shortcut to the label.
    used = {name for role, name in roles.items() if role != "channel"}
    others = {
        name: _other_column(cells, sheet.delimiter)
        for name, cells in columns.items()
        if name not in used
    }
    listing.remarks += _remarks(roles, list(others))

    files = [paths.locate(cell, str(path.parent)) for cell in by_role["file"]]
    notation = _Notation(
        numerals.has_decimal_commas(cell for role in _TIMES for cell in by_role[role])
        or (sheet.delimiter == ";" and any("," in c for r in _TIMES for c in by_role[r])),
        {role: header.seconds_per_unit(roles.get(role, "")) for role in _TIMES},
        channels.first_number(sheet.title, by_role["channel"], [place for _, place in files]),
    )
    rows = []
    for i, (number, cells) in enumerate(body):
        origin = f"{sheet.title}, row {number}"
        try:
            if "".join(cells[len(names) :]).strip():
                raise ValueError(
                    f"it has more cells than the header. Quote any that holds {sheet.delimiter!r}."
                )
            row = _row(origin, *files[i], {role: by_role[role][i] for role in ROLES}, notation)
        except ValueError as error:
            listing.faults.append(f"{origin}: {error}")
        else:
            row.columns = {name: values[i] for name, values in others.items()}
            rows.append(row)
    if sheet.fault:
        listing.faults.append(sheet.fault)
    name_parts(rows)
    listing.rows += rows


def _other_column(cells: Sequence[str], delimiter: str) -> list[str]:
    """A column without a role. Its errors are gaps, and its decimal commas become points."""
    values = ["" if _FORMULA_ERROR.fullmatch(value) else value for value in map(tidy, cells)]
    commas = delimiter == ";" or numerals.has_decimal_commas(values)
    if commas and all(numerals.is_number(value) for value in values if value):
        return [value.replace(",", ".") for value in values]
    return values


def _remarks(roles: Mapping[str, str], others: Sequence[str]) -> list[str]:
    remarks = []
    if cut := [f"{role}={roles[role]}" for role in (*_TIMES, "channel") if role in roles]:
        remarks.append(f"Columns that choose the audio: {', '.join(cut)}")
    if others:
        remarks.append(f"Columns kept without a role: {', '.join(others)}")
    return remarks


def _row(origin: str, name: str, location: str, cells: dict[str, str], notation: _Notation) -> Row:
    if not cells["file"].strip():
        raise ValueError("it names no file. Fill it in, or delete the row.")
    for role, cell in cells.items():
        if "#" in cell and _FORMULA_ERROR.fullmatch(cell.strip()):
            raise ValueError(f"its {role} is the spreadsheet error {cell.strip()}. Correct it.")
    start, end = _span(cells, notation)
    channel = channels.index(cells["channel"], notation.first_channel)
    return Row(
        origin,
        name,
        Source(location, start=start, end=end, channel=channel),
        label=known(cells["label"]),
        speaker=known(cells["speaker"]),
        split=split_named(cells["split"]),
        fold=tidy(cells["fold"]),
    )


def _span(cells: Mapping[str, str], notation: _Notation) -> tuple[float, float | None]:
    """The start and end in seconds. An end of None is the end of the file."""

    def time(role: str) -> float | None:
        if not cells[role] or (role != "start" and re.fullmatch(r"\s*-1([.,]0*)?\s*", cells[role])):
            return None
        value = numerals.seconds(cells[role], notation.decimal_comma)
        return value and round(value * notation.seconds_per_unit[role], 9)

    start, end = time("start") or 0.0, time("end")
    if end is None and (duration := time("duration")) is not None:
        end = round(start + duration, 9)
    if end is not None and end <= start:
        raise ValueError(f"it ends at {end:g} s, which is not after its start. Correct the times.")
    return start, end
