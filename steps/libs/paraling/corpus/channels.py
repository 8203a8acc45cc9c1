"""A table's ``channel`` column, which may count from 0 or from 1, or give letters or sides."""

import contextlib
import re
from collections.abc import Sequence

from paraling.errors import UserError
from paraling.io import audio

_NAMES = {"left": 0, "l": 0, "right": 1, "r": 1} | {c: i for i, c in enumerate("abcdefgh")}
_NUMBER = re.compile(r"(\d{1,2})(?:\.0*)?")
_FILES_PROBED = 5


def is_channel(cell: str) -> bool:
    return cell.strip().lower() in _NAMES or bool(_NUMBER.fullmatch(cell.strip()))


def index(cell: str, first: int = 0) -> int | None:
    """The channel that a cell names, counted from 0. None, for an empty cell, mixes them all."""
    if not (text := cell.strip().lower()):
        return None
    if match := _NUMBER.fullmatch(text):
        return int(match[1]) - first
    if text not in _NAMES:
        raise ValueError(f"'{text}' is no channel. Give a number, A or B, or left or right.")
    return _NAMES[text]


def first_number(title: str, cells: Sequence[str], locations: Sequence[str]) -> int:
    """Whether a column counts from 0 or from 1, going by the channels that the files have."""
    named = [(cell, path) for cell, path in zip(cells, locations, strict=True) if is_channel(cell)]
    if not named:
        return 0
    top = max({cell for cell, _ in named}, key=lambda cell: (index(cell), cell))
    if not (available := _most_channels([path for cell, path in named if cell == top])):
        return 0  # The rows are refused, with the cause, when their audio is read.
    numbers = {index(cell) for cell, _ in named if cell.strip().lower() not in _NAMES}
    possible = (0, 1) if numbers and 0 not in numbers else (0,)
    fitting = [first for first in possible if (index(top, first) or 0) < available]
    if len(fitting) == 1:
        return fitting[0]
    fault = (
        "may be counted from 0 or from 1. Write A, B and so on, or left and right"
        if fitting
        else f"is not in its files, which have {available}. Correct it"
    )
    raise UserError(
        f"{title}: the channel {top.strip()} {fault}. If the column does not choose a channel of "
        "the file, add --columns channel="
    )


def _most_channels(locations: Sequence[str]) -> int:
    counts = [0]
    for location in list(dict.fromkeys(locations))[:_FILES_PROBED]:
        with contextlib.suppress(UserError):
            counts.append(audio.count_channels(audio.Source(location)))
    return max(counts)
