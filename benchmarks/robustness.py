"""How a saved model fares on its corpus's test speakers when their recordings are altered.

For each alteration it prints percentages: the UAR and accuracy if the model always decides, the
clips declined, and the wrong answers that remain. Last come the synthetic sounds declined.

Example:
  benchmarks/robustness.py exp/best/best_classic/model $PARALING_CORPORA/emodb
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from benchmarks.alterations import ALTERATIONS, NON_VOICE, non_voice
from paraling import cli
from paraling.arrays import Array
from paraling.dsp import traits
from paraling.io import audio
from paraling.metrics import uar
from paraling.predict import open_model


def held_out(corpus: Path, split: str, most: int | None = None) -> tuple[list[Array], list[str]]:
    """The samples and labels of a split's clips, or of ``most`` that are spread evenly over it."""
    with (corpus / "labels.tsv").open(encoding="utf-8") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["split"] == split]
    count = min(len(rows), most or len(rows))
    rows = [rows[k * len(rows) // count] for k in range(count)]
    clips = [audio.read(audio.Source(str(corpus / row["file"]))) for row in rows]
    return clips, [row["label"] for row in rows]


def corpus_parser(usage: str | None) -> argparse.ArgumentParser:
    """The arguments that name a model, and the clips for ``held_out``."""
    parser = cli.parser(usage)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path, help="a folder whose labels.tsv has a column 'split'")
    parser.add_argument("--split", default="test")
    parser.add_argument("--clips", type=cli.at_least(1), help="use at most so many")
    return parser


def main() -> None:
    parser = corpus_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=ALTERATIONS, default=ALTERATIONS)
    args = parser.parse_args()
    model = open_model(args.model)
    clips, names = held_out(args.corpus, args.split, args.clips)
    labels = model.target.encode(names)

    print(f"{len(clips)} clips".ljust(24), "     UAR accuracy declined    wrong")
    for name in args.only:
        rng = np.random.default_rng(0)
        answers = model.predict([ALTERATIONS[name](clip, rng) for clip in clips])
        forced = [model.decide(np.array(list(answer.scores.values()))) for answer in answers]
        decisions = model.target.encode([answer.label for answer in forced])
        declined = np.array([answer.reason is not None for answer in answers])
        right = decisions == labels
        shares = uar(labels, decisions), right.mean(), declined.mean(), (~right & ~declined).mean()
        print(name.ljust(24), *(f"{100 * share:8.1f}" for share in shares), flush=True)
    for kind in NON_VOICE:
        rng = np.random.default_rng(1)
        sounds = (traits.measure(non_voice(kind, rng)) for _ in range(100))
        count = sum(model.manifest.limits.objection(sound) is not None for sound in sounds)
        print(kind.ljust(42), f"{count:8.1f}")


if __name__ == "__main__":
    cli.run(main)
