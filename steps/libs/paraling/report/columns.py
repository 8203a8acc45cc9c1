"""The corpus's extra columns: which can be a shortcut or a group, and their levels."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.ticker import MaxNLocator

from paraling.arrays import Array
from paraling.corpus.records import Utterance
from paraling.splits import encode

MISSING, OTHER = "(missing)", "(other)"
MOST_LEVELS = 20
MOST_CODES = 8
"""A column with more distinct numbers than this is cut into bands."""
MOST_BANDS = 8
FEWEST_IN_BAND = 10
FEWEST_NUMBERED = 30
"""So many speakers with a whole number each, and no two alike, have been numbered."""
_PERSON = "patient|subject|participant|speaker|person|user|child|first|last|full|sur"
_IDENTIFYING = re.compile(rf"({_PERSON}|)[\W_]*(name|id|no|number|)|.*(birth|e-?mail).*|dob")


@dataclass(frozen=True)
class Column:
    """A column's levels, which are its values or bands of its numbers.

    Attributes:
        levels: In the order in which they are shown.
        level_of: The number of each clip's level, by utterance id.
    """

    name: str
    levels: list[str]
    level_of: dict[str, int]


def suitable(clips: Sequence[Utterance]) -> list[Column]:
    """The columns that vary, and that describe speakers or recordings without identifying them."""
    speakers = encode([u.speaker for u in clips])
    columns = []
    for name in dict.fromkeys(name for u in clips for name in u.columns):
        cells = [u.columns.get(name, "").strip() for u in clips]
        if not _IDENTIFYING.fullmatch(name) and (found := _levels(cells, speakers)):
            levels, numbers = found
            columns.append(
                Column(name, levels, dict(zip((u.id for u in clips), numbers, strict=True)))
            )
    return columns


def numbers_in(cells: Iterable[str]) -> Array:
    """The cells as numbers, with NaN for any that is not one. A decimal comma is read."""
    return np.array([_number(cell) for cell in cells], dtype=float)


def _number(cell: str) -> float:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def _levels(cells: list[str], speakers: Array) -> tuple[list[str], list[int]] | None:
    """A column's levels and each clip's, or None if it is constant or nearly unique to speakers."""
    values = numbers_in(cells)
    known = ~np.isnan(values)
    texts = {cell for cell, is_number in zip(cells, known, strict=True) if not is_number}
    distinct = np.unique(values[known])
    if len(distinct) > max(MOST_CODES, len(texts)):
        pairs = set(zip(values[known].tolist(), speakers[known].tolist(), strict=True))
        if FEWEST_NUMBERED <= len(pairs) == len(distinct) and not (distinct % 1).any():
            return None
        edges = _edges(values[known], speakers[known])
        names = _bands(edges)
        places = np.searchsorted(edges, values, side="right")
        cells = [names[k] if ok else MISSING for k, ok in zip(places, known, strict=True)]
    else:
        holders = Counter(
            cell for cell, _ in set(zip(cells, speakers.tolist(), strict=True)) if cell
        )
        shared = sorted((c for c in holders if holders[c] > 1), key=lambda c: (-holders[c], c))
        names = sorted(
            shared[:MOST_LEVELS], key=lambda c: (np.nan_to_num(_number(c), nan=np.inf), c)
        )
        kept = set(names)
        cells = [cell if cell in kept else OTHER if cell else MISSING for cell in cells]
        if 2 * sum(holders[cell] for cell in shared) < holders.total():
            return None
    present = set(cells)
    levels = {
        name: k
        for k, name in enumerate(n for n in dict.fromkeys([*names, OTHER, MISSING]) if n in present)
    }
    return (list(levels), [levels[cell] for cell in cells]) if len(levels) > 1 else None


def _edges(values: Array, speakers: Array) -> list[float]:
    """Round numbers at equal steps, less those that would leave a band with few speakers."""
    ticks = MaxNLocator(MOST_BANDS, steps=[1, 2, 5, 10]).tick_values(
        *np.quantile(values, [0.02, 0.98])
    )
    edges = [-math.inf]
    for tick in (float(f"{tick:z.12g}") for tick in ticks):
        sides = (values >= edges[-1]) & (values < tick), values >= tick
        if all(len(np.unique(speakers[side])) >= FEWEST_IN_BAND for side in sides):
            edges.append(tick)
    return edges[1:] or [float(f"{np.median(values):.3g}")]


def _bands(edges: list[float]) -> list[str]:
    ends = [f"{edge:.12g}" for edge in edges]
    between = [f"{low} to under {high}" for low, high in pairwise(ends)]
    return [f"under {ends[0]}", *between, f"{ends[-1]} and over"]
