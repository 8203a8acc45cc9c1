"""Which clips belong together, so that no split or fold may part them.

A classifier recognises a voice, a recording or a sound that it has met more easily than a class.
So clips are tied by their speaker, by being copies, by overlapping and, where no speaker is known,
by their recording. A group is all that such ties connect.
"""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from paraling.arrays import Array
from paraling.corpus import copies
from paraling.corpus.facts import Facts
from paraling.corpus.listing import Row, rows_by
from paraling.io.audio import Source

Tie = Sequence[Row]

ROUNDING = 0.01
"""Seconds by which neighbouring segments may overlap, because their times were rounded."""


def find_copies(rows: Sequence[Row], facts: Mapping[Source, Facts]) -> list[Tie]:
    """Sets of clips that hold the same sound, exactly or after conversion."""
    users = rows_by(rows, lambda row: row.source)
    alike = copies.groups({source: facts[source] for source in users})
    copied = {source for sources in alike for source in sources}
    # A data directory may give one file two ids. In a table, that is a fault of its own.
    twice = [same for s, same in users.items() if s not in copied and same[0].key and same[1:]]
    return [*([row for source in sources for row in users[source]] for sources in alike), *twice]


def find_overlaps(rows: Sequence[Row], facts: Mapping[Source, Facts]) -> Iterator[Tie]:
    """Pairs of clips that share a stretch of a recording: enough pairs to connect all that do."""

    def end(row: Row) -> float:
        return row.source.start + facts[row.source].seconds

    for parts in recordings(rows):
        parts = sorted(parts, key=lambda row: row.source.start)
        # A clip without a channel mixes them all, and so meets the clips of each.
        channels = {row.source.channel for row in parts if row.source.channel is not None}
        for channel in sorted(channels) or [0]:
            furthest, *later = (row for row in parts if row.source.channel in (channel, None))
            for row in later:
                shared = min(end(furthest), end(row)) - row.source.start
                if shared > ROUNDING and row.source != furthest.source:
                    yield furthest, row
                furthest = max(furthest, row, key=end)


def recordings(rows: Sequence[Row]) -> list[Tie]:
    """The clips of each recording that has several, by whichever link they reach it."""
    if not any(row.source.is_segment or row.source.channel is not None for row in rows):
        return []
    real = functools.cache(os.path.realpath)
    return [same for same in rows_by(rows, lambda r: real(r.source.location)).values() if same[1:]]


def ties_of_origin(rows: Sequence[Row]) -> Iterator[Tie]:
    """Clips of one speaker, of one original or, without a speaker, of one recording."""
    yield from rows_by(rows, lambda row: row.speaker).values()
    yield from rows_by(rows, lambda row: row.original).values()
    for parts in recordings([row for row in rows if not row.speaker]):
        # A corpus's own folds may cut a recording, and are kept as they are.
        yield from rows_by(parts, lambda row: (row.fold,)).values()


def connect(rows: Sequence[Row], ties: Iterable[Tie]) -> Array:
    """A number for each row, shared by all that ties connect. Other rows in a tie are ignored."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    place = {row: i for i, row in enumerate(rows)}
    members = ([place[row] for row in tie if row in place] for tie in ties)
    edges = np.array([(tie[0], i) for tie in members for i in tie[1:]], np.int32).reshape(-1, 2)
    graph = coo_array((np.ones(len(edges)), edges.T), shape=(len(rows), len(rows)))
    return connected_components(graph, directed=False)[1]
