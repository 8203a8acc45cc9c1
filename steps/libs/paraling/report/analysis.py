"""Tables for a user's own analysis: each system's test decisions by clip and by speaker."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from paraling.arrays import Array
from paraling.io.cells import inert
from paraling.report.markup import Block, side_by_side
from paraling.report.predictions import numbers, outputs_of, times
from paraling.report.results import BY_SPEAKER, Results
from paraling.report.sample import pool

Columns = Mapping[str, Sequence[str]]


def tables(results: Results) -> Iterator[tuple[str, str]]:
    """The path and text of each system's clips.tsv and, if there are speakers, speakers.tsv."""
    yield from _by_clip(results)
    if results.has_speakers and results.tested:
        yield from _by_speaker(results)


def _by_clip(results: Results) -> Iterator[tuple[str, str]]:
    clips = results.tested
    before = _block(
        {"file": [u.name for u in clips]}
        | ({"speaker": [u.speaker for u in clips]} if results.has_speakers else {})
        | {"truth": [u.label or "" for u in clips]}
    )
    ids, after = [u.id for u in clips], [times(clips), *map(_block, _context(results))]
    for system in results.outcome.systems:
        outputs = outputs_of(results, system)
        decision = _decision(results, results.decide(system.name, "test", ids, outputs))
        blocks = before, decision, numbers(results, outputs), *after
        yield f"{system.name}/test/clips.tsv", _table(blocks)


def _by_speaker(results: Results) -> Iterator[tuple[str, str]]:
    clips, target = results.tested, results.outcome.target
    cells = results.speaker_cells(clips)
    members = [
        rows.tolist() for rows in np.split(cells.argsort(), np.bincount(cells).cumsum()[:-1])
    ]

    def truth(rows: list[int]) -> str:
        if clips[rows[0]].label is None:
            return ""
        labels = target.encode([str(clips[row].label) for row in rows])
        return results.label_text(results.pooled_labels(np.zeros(len(rows), int), labels)[0])

    def shared(column: Sequence[str]) -> list[str]:
        """Each speaker's cell, which is empty where their clips differ."""
        return [column[rows[0]] * (len({column[row] for row in rows}) == 1) for rows in members]

    before = _block(
        {
            "speaker": shared([u.speaker for u in clips]),
            "clips": [str(len(rows)) for rows in members],
            "truth": [truth(rows) for rows in members],
        }
    )
    after = [_block({name: shared(c) for name, c in part.items()}) for part in _context(results)]
    ids = [clips[rows[0]].id for rows in members]
    for system in results.outcome.systems:
        means = pool(cells, outputs_of(results, system))
        decision = _decision(results, results.decide(system.name, "test" + BY_SPEAKER, ids, means))
        # The mean of the clips' intervals would be no interval for a speaker.
        blocks = before, decision, numbers(results, means[:, : target.width]), *after
        yield f"{system.name}/test/speakers.tsv", _table(blocks)


def _context(results: Results) -> tuple[Columns, Columns]:
    """Each test clip's fold and why it was declined; and the corpus's own columns."""
    clips, count = results.tested, len(results.outcome.partitions)
    given, made = [u.fold or "" for u in clips], [str(results.fold_of[u.id] + 1) for u in clips]
    as_given = count == 1 or len(set(given)) == len(set(zip(given, made, strict=True))) == count
    facts = {"fold": given if as_given else made}
    if results.is_evaluation:
        facts["declined"] = [results.outcome.declined.get(u.id, "") for u in clips]
    names = dict.fromkeys(name for u in clips for name in u.columns)
    return facts, {name: [u.columns.get(name, "") for u in clips] for name in names}


def _decision(results: Results, decisions: Array) -> Block:
    return _block(results.decision_column("decision", decisions))


def _block(columns: Columns) -> Block:
    """These tables are opened in spreadsheets, which must not run a user's text."""
    return Block.of(columns, inert)


def _table(blocks: Sequence[Block]) -> str:
    """A class or a column that is named like an earlier heading gains underscores."""
    header: list[str] = []
    for name in (inert(name) for block in blocks for name in block.header):
        while name in header:
            name += "_"
        header.append(name)
    return side_by_side(blocks, header)
