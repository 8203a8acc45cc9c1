"""Each system's test decisions, as a table and as a submission to the challenge."""

from collections.abc import Iterator, Sequence

import numpy as np

from paraling.arrays import Array
from paraling.corpus.records import Utterance
from paraling.report.markup import Block, side_by_side
from paraling.report.outcome import System
from paraling.report.results import Results

_ARFF = str.maketrans({c: "\\" + c for c in "\\'\"%"} | {"\n": r"\n", "\r": r"\r", "\t": r"\t"})


def tables(results: Results) -> Iterator[tuple[str, str]]:
    """The path and text of each system's predictions.tsv."""
    clips = results.tested
    ids, files, ends = (
        [u.id for u in clips],
        Block.of({"file": [u.name for u in clips]}),
        times(clips),
    )
    for system in results.outcome.systems:
        outputs = outputs_of(results, system)
        decisions = results.decide(system.name, "test", ids, outputs)
        labels = Block.of(results.decision_column("label", decisions))
        blocks = files, labels, numbers(results, outputs), ends
        yield f"{system.name}/test/predictions.tsv", side_by_side(blocks)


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
        posteriors = outputs_of(results, system)
        decided = [labels[k] for k in results.decide(system.name, "test", ids, posteriors).tolist()]
        columns = posteriors.T[[classes.index(name) for name in order]].tolist()
        rows = (line % row for row in zip(names, decided, *columns, strict=True))
        yield f"{system.name}/test/predictions.arff", "\n".join(head) + "".join(rows)


def outputs_of(results: Results, system: System) -> Array:
    """A system's outputs for the test clips, hidden labels too."""
    scores, width = system.scores.get("test", {}), len(results.outcome.target.columns)
    return np.array([scores[u.id] for u in results.tested]).reshape(-1, width)


def numbers(results: Results, outputs: Array) -> Block:
    """The first columns of a system's outputs, under their names."""
    header = results.outcome.target.columns[: outputs.shape[1]]
    line = "\t".join([f"%.{max(6, results.metric.scale.decimals + 3)}f"] * len(header))
    return Block(header, [line % row for row in zip(*outputs.T.tolist(), strict=True)])


def times(clips: Sequence[Utterance]) -> Block:
    """Times tell the segments of one recording apart. Whole files get none."""
    if not any(u.source.start or u.source.end for u in clips):
        return Block.of({})
    lines = [f"{u.source.start:.3f}\t{u.source.start + u.seconds:.3f}" for u in clips]
    return Block(["start", "end"], lines)


def _arff_cell(text: str) -> str:
    return text if text.isascii() and text.isidentifier() else f"'{text.translate(_ARFF)}'"
