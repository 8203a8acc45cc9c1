"""Each system's test decisions, as a table and as a submission to the challenge."""

from pathlib import Path

import numpy as np

from paraling.io.files import write_text
from paraling.report.markup import tsv
from paraling.report.outcome import Outcome

_ARFF = str.maketrans({c: "\\" + c for c in "\\'\"%"} | {"\n": r"\n", "\r": r"\r", "\t": r"\t"})


def write(outcome: Outcome, exp: Path) -> None:
    """Write ``SYSTEM/test/predictions.{tsv,arff}``, in the order of the corpus's own names."""
    tested = {id for _, _, test in outcome.partitions for id in test}
    clips = [u for u in outcome.corpus.utterances if u.id in tested]
    clips.sort(key=lambda u: (u.name, u.source.start))
    # Times tell the segments of one recording apart.
    timed = any(u.source.start or u.source.end for u in clips)
    times = [f"\t{u.source.start:.3f}\t{u.source.start + u.seconds:.3f}" * timed for u in clips]
    tsv_head = tsv([["file", "label", *outcome.classes, *["start", "end"] * timed]])
    # Quoting and formatting are most of the work, so each is done once.
    names = [(_tsv_cell(u.name), _arff_cell(u.name)) for u in clips]
    labels = [(_tsv_cell(name), _arff_cell(name)) for name in outcome.classes]
    numbers = "\t".join(["%.6f"] * len(labels))
    for system in outcome.systems:
        scores = system.scores["test"]
        posteriors = np.array([scores[u.id] for u in clips]).reshape(len(clips), len(labels))
        table, arff = [tsv_head], [_arff_head(outcome, system.name)]
        rows = zip(
            names, posteriors.argmax(axis=1).tolist(), posteriors.tolist(), times, strict=True
        )
        for name, decision, row, time in rows:
            cells = numbers % tuple(row)
            table.append(f"{name[0]}\t{labels[decision][0]}\t{cells}{time}\n")
            arff.append(f"{name[1]},{labels[decision][1]}," + cells.replace("\t", ",") + "\n")
        write_text(exp / system.name / "test" / "predictions.tsv", "".join(table))
        write_text(exp / system.name / "test" / "predictions.arff", "".join(arff))


def _arff_head(outcome: Outcome, system: str) -> str:
    relation = f"{outcome.recipe}_predictions_{system}" + "_SYNTHETIC" * outcome.corpus.synthetic
    lines = [
        f"@relation {_arff_cell(relation)}",
        "@attribute instance_name string",
        f"@attribute prediction {{{','.join(map(_arff_cell, outcome.classes))}}}",
        *(f"@attribute {_arff_cell('score_' + name)} numeric" for name in outcome.classes),
        "@data\n",
    ]
    return "\n".join(lines)


def _arff_cell(text: str) -> str:
    return text if text.isascii() and text.isidentifier() else f"'{text.translate(_ARFF)}'"


def _tsv_cell(text: str) -> str:
    return tsv([[text]]).removesuffix("\n")
