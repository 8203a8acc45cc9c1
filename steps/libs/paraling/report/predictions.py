"""Each system's test decisions: as predictions, for analysis, and as a challenge's submission."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from paraling.arrays import Array
from paraling.corpus.records import Utterance
from paraling.report.markup import tsv
from paraling.report.outcome import System
from paraling.report.results import Results
from paraling.report.sample import first_rows, pool

_ARFF = str.maketrans({c: "\\" + c for c in "\\'\"%"} | {"\n": r"\n", "\r": r"\r", "\t": r"\t"})

Columns = list[tuple[str, Sequence[object]]]


class Block:
    """Some columns of a TSV file as text. Quoting is most of the work, so systems share blocks."""

    def __init__(self, header: Sequence[str], lines: Sequence[str]) -> None:
        self.header, self.lines = header, lines

    @classmethod
    def of(cls, columns: Columns) -> "Block":
        cells = ([_tsv_cell(str(cell)) for cell in column] for _, column in columns)
        return cls([name for name, _ in columns], list(map("\t".join, zip(*cells, strict=True))))


def tables(results: Results) -> Iterator[tuple[str, str]]:
    """The path and text of each system's predictions.tsv, clips.tsv and speakers.tsv."""
    clips, target = results.tested, results.outcome.target
    ids, files = [u.id for u in clips], Block.of([("file", [u.name for u in clips])])
    times = Block.of(_times(clips))
    truth = Block.of(
        [("speaker", [u.speaker for u in clips])] * results.has_speakers
        + [("truth", [u.label or "" for u in clips])]
    )
    context = Block.of(_context(results, clips))
    cells = results.speaker_cells(clips)
    speakers = _speakers(results, cells) if results.has_speakers and clips else None
    for system in results.outcome.systems:
        folder, outputs = f"{system.name}/test", _outputs(results, system)
        decisions = results.decision_columns(results.decide(system.name, "test", ids, outputs))
        numbers = _numbers(target.columns, outputs)
        decision = Block.of([("decision", column) for column in decisions.values()])
        label = Block(list(decisions), decision.lines)
        yield f"{folder}/predictions.tsv", _join(files, label, numbers, times)
        yield (
            f"{folder}/clips.tsv",
            _join(files, truth, decision, numbers, times, context, unique=True),
        )
        if speakers:
            means, firsts = pool(cells, outputs), [ids[row] for row in first_rows(cells)]
            decisions = results.decision_columns(results.decide(system.name, "test", firsts, means))
            decision = Block.of([("decision", column) for column in decisions.values()])
            # The mean of the clips' intervals is no interval for a speaker.
            numbers = _numbers(target.columns[: target.width], means[:, : target.width])
            yield (
                f"{folder}/speakers.tsv",
                _join(speakers[0], decision, numbers, speakers[1], unique=True),
            )


def submissions(results: Results) -> Iterator[tuple[str, str]]:
    """The path and text of each system's predictions.arff, in a package's own order of classes."""
    outcome, classes = results.outcome, list(results.outcome.target.columns)
    order = [
        name for name in dict.fromkeys([*outcome.corpus.class_order, *classes]) if name in classes
    ]
    ids, names = [u.id for u in results.tested], [_arff_cell(u.name) for u in results.tested]
    labels, line = [_arff_cell(name) for name in classes], "%s,%s" + ",%.6f" * len(order) + "\n"
    for system in outcome.systems:
        relation = f"{outcome.recipe or 'evaluation'}_predictions_{system.name}"
        head = [
            f"@relation {_arff_cell(relation + '_SYNTHETIC' * outcome.corpus.synthetic)}",
            "@attribute instance_name string",
            f"@attribute prediction {{{','.join(map(_arff_cell, order))}}}",
            *(f"@attribute {_arff_cell('score_' + name)} numeric" for name in order),
            "@data\n",
        ]
        posteriors = _outputs(results, system)
        decided = [labels[k] for k in results.decide(system.name, "test", ids, posteriors).tolist()]
        columns = posteriors.T[[classes.index(name) for name in order]].tolist()
        rows = (line % row for row in zip(names, decided, *columns, strict=True))
        yield f"{system.name}/test/predictions.arff", "\n".join(head) + "".join(rows)


def _outputs(results: Results, system: System) -> Array:
    scores, width = system.scores.get("test", {}), len(results.outcome.target.columns)
    return np.array([scores[u.id] for u in results.tested]).reshape(-1, width)


def _numbers(header: Sequence[str], values: Array) -> Block:
    line = "\t".join(["%.6f"] * len(header))
    return Block(header, [line % row for row in zip(*values.T.tolist(), strict=True)])


def _times(clips: Sequence[Utterance]) -> Columns:
    """Times tell the segments of one recording apart."""
    if not any(u.source.start or u.source.end for u in clips):
        return []
    return [
        ("start", [f"{u.source.start:.3f}" for u in clips]),
        ("end", [f"{u.source.start + u.seconds:.3f}" for u in clips]),
    ]


def _context(results: Results, clips: Sequence[Utterance]) -> Columns:
    """The fold in which each clip was tested, why it was declined, and the corpus's own columns."""
    crossed = len(results.outcome.partitions) > 1
    columns: Columns = [("fold", [results.fold_of[u.id] + 1 if crossed else "" for u in clips])]
    if results.is_evaluation:
        columns.append(("declined", [results.outcome.declined.get(u.id, "") for u in clips]))
    names = dict.fromkeys(name for u in clips for name in u.columns)
    return columns + [(name, [u.columns.get(name, "") for u in clips]) for name in names]


def _speakers(results: Results, cells: Array) -> tuple[Block, Block]:
    """The columns before and after a decision by speaker. A cell is empty if their clips differ."""
    clips = results.tested
    members = [
        rows.tolist() for rows in np.split(np.argsort(cells), np.bincount(cells).cumsum()[:-1])
    ]

    def truth(rows: list[int]) -> str:
        if clips[rows[0]].label is None:
            return ""
        labels = results.outcome.target.encode([str(clips[row].label) for row in rows])
        return results.label_text(results.pooled_labels(np.zeros(len(rows), int), labels)[0])

    def shared(values: Iterable[object]) -> object:
        first, *others = set(values)
        return "" if others else first

    before: Columns = [
        ("speaker", [clips[rows[0]].speaker for rows in members]),
        ("clips", [len(rows) for rows in members]),
        ("truth", [truth(rows) for rows in members]),
    ]
    after: Columns = [
        (name, [shared(column[row] for row in rows) for rows in members])
        for name, column in _context(results, clips)
    ]
    return Block.of(before), Block.of(after)


def _join(*blocks: Block, unique: bool = False) -> str:
    """Blocks side by side. With ``unique``, a repeated heading gains underscores."""
    header: list[str] = []
    for name in (name for block in blocks for name in block.header):
        while unique and name in header:
            name += "_"
        header.append(name)
    rows = zip(*(block.lines for block in blocks if block.header), strict=True)
    return tsv([header]) + "".join(["\t".join(row) + "\n" for row in rows])


def _arff_cell(text: str) -> str:
    return text if text.isascii() and text.isidentifier() else f"'{text.translate(_ARFF)}'"


@cache
def _tsv_cell(text: str) -> str:
    return text and tsv([[text]]).removesuffix("\n")
