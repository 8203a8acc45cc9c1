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
AGES = range(2, 120)
_PERSON = "patient|subject|participant|speaker|person|user|child|first|last|full|sur|p|u|uu"
_IDENTIFYING = re.compile(
    rf"({_PERSON})?[\W_]*(name|id|no|number)?|dob|.*(e-?mail|birthday|birth.?date|date.of.birth).*"
)


@dataclass(frozen=True)
class Column:
    """A column's levels, which are its values or bands of its numbers.

    Attributes:
        levels: In the order in which they are shown.
        level_of: Each clip's level, by utterance id.
        crowded: Whether it has more values than can be levels, as a column of people would.
    """

    name: str
    levels: list[str]
    level_of: dict[str, str]
    crowded: bool = False


def suitable(clips: Sequence[Utterance]) -> list[Column]:
    """The columns that vary, and that describe speakers or recordings without identifying them."""
    names = dict.fromkeys(name for u in clips for name in u.columns)
    found = (_column(name, clips) for name in names if not _IDENTIFYING.fullmatch(name))
    return [column for column in found if column and len(column.levels) > 1]


def numbers_in(cells: Iterable[str]) -> Array:
    """The cells as numbers, with NaN for any that is not one. A decimal comma is read."""
    return np.array([_number(cell) for cell in cells], dtype=float)


def _number(cell: str) -> float:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def _column(name: str, clips: Sequence[Utterance]) -> Column | None:
    """None if its values are nearly unique to speakers."""
    cells = [u.columns.get(name, "").strip() for u in clips]
    values, speakers = numbers_in(cells), encode([u.speaker for u in clips])
    known = ~np.isnan(values)
    texts = {cell for cell, is_number in zip(cells, known, strict=True) if not is_number}
    crowded = False
    if len(np.unique(values[known])) > max(MOST_CODES, len(texts)):
        if _is_numbering(values[known], speakers[known]):
            return None
        edges = _edges(values[known], speakers[known])
        names, places = _bands(edges), np.searchsorted(edges, values, side="right")
        cells = [names[k] if ok else MISSING for k, ok in zip(places, known, strict=True)]
    else:
        shared = _shared_values(cells, speakers)
        crowded, kept = len(shared) > MOST_LEVELS, set(shared[:MOST_LEVELS])
        if not shared:
            return None
        names = sorted(kept, key=lambda cell: (np.nan_to_num(_number(cell), nan=np.inf), cell))
        cells = [cell if cell in kept else OTHER if cell else MISSING for cell in cells]
    present = set(cells)
    levels = [level for level in dict.fromkeys([*names, OTHER, MISSING]) if level in present]
    return Column(name, levels, {u.id: cell for u, cell in zip(clips, cells, strict=True)}, crowded)


def _is_numbering(values: Array, speakers: Array) -> bool:
    """Whether these are whole numbers, many, each one speaker's own, and not ages."""
    distinct, pairs = np.unique(values), set(zip(values.tolist(), speakers.tolist(), strict=True))
    if (distinct % 1).any() or np.isin(distinct, AGES).all():
        return False
    return FEWEST_NUMBERED <= len(pairs) == len(distinct)


def _shared_values(cells: list[str], speakers: Array) -> list[str]:
    """The values that several speakers have, commonest first. None if most have their own."""
    holders = Counter(cell for cell, _ in set(zip(cells, speakers.tolist(), strict=True)) if cell)
    shared = sorted((c for c in holders if holders[c] > 1), key=lambda c: (-holders[c], c))
    return shared if 2 * sum(holders[cell] for cell in shared) >= holders.total() else []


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
