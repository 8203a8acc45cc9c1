"""A table's header: where it stands, and which column plays which role."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from paraling.corpus import channels, numerals, sheets
from paraling.corpus.listing import tidy
from paraling.corpus.options import ROLES
from paraling.corpus.sheets import Sheet
from paraling.errors import UserError

HEADER_WITHIN = 50
"""The header may follow this many rows of titles and remarks."""

Columns = Mapping[str, Sequence[str]]
"""The cells of each column, by its heading."""

_TIME_WORDS = {
    "start": "start|onset|begin|tmin|xmin",
    "end": "end|stop|offset|tmax|xmax",
    "duration": "duration|dur",
}
_UNIT = r"(?:[ _.(\[-]+(?:s|secs?|seconds|ms|msec|milliseconds)[)\]]?)?"
_MILLISECONDS = re.compile(r"(?<![a-z])(?<!ss\.)(?:ms|msec|milliseconds)[)\]]?$")
_LIKE_A_TIME = {
    "start": re.compile(r"start|onset|begin|(?<![a-z])(?:beg|[tx]_?min)(?![a-z])|^(?:from|t0)$"),
    "end": re.compile(r"offset|(?<![a-z])(?:end|stop|[tx]_?max)(?:time|ms|sec)?(?![a-z])|^to$"),
}
_CALENDAR = re.compile(r"(?<![a-z])(?:age|date|day|week|month|year)s?(?![a-z])")


def heading(cell: str) -> str:
    return tidy(cell).lower()


def find(path: Path, required: set[str]) -> tuple[Sheet, int]:
    """The sheet whose header has the required headings, and the index of that row."""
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


def roles(title: str, columns: Columns, given: Mapping[str, str]) -> dict[str, str]:
    """The heading that plays each role. ``given`` is ``--columns``, where empty means none."""
    chosen = {role: heading(name) for role, name in given.items()}
    free = {name: cells for name, cells in columns.items() if name not in chosen.values()}
    if not _mostly(channels.is_channel, free.get("channel", ())):
        free.pop("channel", None)  # It may well say 'phone' or 'studio'.
    chosen = {role: role for role in ROLES if role in free and role != "duration"} | chosen
    times = [
        name
        for name, cells in free.items()
        if name not in chosen.values()
        and not _CALENDAR.search(name)
        and _mostly(numerals.is_time, cells)
    ]
    for role, words in _TIME_WORDS.items():
        usual = re.compile(rf"(?:{words})(?:[ _.-]?time)?{_UNIT}")
        if (name := next(filter(usual.fullmatch, times), None)) and _is_wanted(role, chosen):
            chosen[role] = name
            times.remove(name)
    _refuse_unclear_times(title, chosen, times)
    return {role: name for role, name in chosen.items() if name}


def seconds_per_unit(name: str) -> float:
    """Times are in seconds, unless their heading ends as ``start_ms`` does."""
    return 0.001 if _MILLISECONDS.search(name) else 1.0


def _mostly(test: Callable[[str], bool], cells: Sequence[str]) -> bool:
    sample = [cell for cell in cells if cell.strip()][:100]
    return 2 * sum(map(test, sample)) > len(sample)


def _is_wanted(role: str, chosen: Mapping[str, str]) -> bool:
    """Without a start, a ``duration`` is the file's length, and an ``offset`` may be a start."""
    if role == "start":
        return role not in chosen
    return bool(chosen.get("start")) and not _has_end(chosen)


def _has_end(chosen: Mapping[str, str]) -> bool:
    return "end" in chosen or "duration" in chosen


def _refuse_unclear_times(title: str, chosen: Mapping[str, str], spare: Sequence[str]) -> None:
    """A time that is overlooked would give the wrong stretch of audio, and no sign of it."""
    settled = {"start": "start" in chosen, "end": _has_end(chosen)}
    unclear = {
        role: name
        for role, pattern in _LIKE_A_TIME.items()
        if not settled[role] and (name := next(filter(pattern.search, spare), None))
    }
    if unclear:
        if "duration" in spare and list(unclear) == ["end"] and not settled["start"]:
            advice = f"start={unclear['end']}"
        else:
            advice = ",".join(f"{role}={name}" for role, name in unclear.items())
        raise UserError(
            f"{title} seems to give times in {' and '.join(map(repr, unclear.values()))}. If they "
            f"are seconds into the recording, add --columns '{advice}'. If they do not say which "
            f"audio to use, add --columns {','.join(f'{role}=' for role in unclear)}"
        )
    if chosen.get("start") and not settled["end"]:
        raise UserError(
            f"{title} gives a start, in '{chosen['start']}', and no end. Name its column with "
            "--columns end=HEADER or duration=HEADER. To read to the end of each file, add "
            "--columns end= and to read whole files, add --columns start="
        )
