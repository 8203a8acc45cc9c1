#!/usr/bin/env python3
"""Compare the built-in ComParE features with openSMILE's, and list those that differ.

Each corpus is a folder with a labels.tsv that has the columns file and split. Clips come from the
split "test", since the extractor was developed on clips of "train". A feature agrees if it
correlates at 0.99 or better across all the clips (for descriptors, across all their frames). A
value is close if it lies within 1% of its feature's standard deviation.

Example: benchmarks/compare_agreement.py corpora/emodb corpora/laryngitis --clips 50
"""

import csv
from pathlib import Path

import numpy as np

from paraling import cli
from paraling.arrays import Array
from paraling.dsp.compare import names
from paraling.io.audio import Source, read
from paraling.nodes.features.compare import Compare
from paraling.nodes.features.compare_lld import CompareLld
from paraling.nodes.features.compare_opensmile import CompareOpensmile

AGREES = 0.99


def sample(corpus: Path, count: int) -> list[Array]:
    """Up to ``count`` clips, evenly spread over the test split."""
    with (corpus / "labels.tsv").open(encoding="utf-8", newline="") as table:
        files = [r["file"] for r in csv.DictReader(table, delimiter="\t") if r["split"] == "test"]
    picks = np.linspace(0, len(files) - 1, min(count, len(files))).astype(int)
    return [read(Source(str(corpus / files[pick]))) for pick in picks]


def both(clips: list[Array], descriptors: bool) -> tuple[Array, Array]:
    """Our values and openSMILE's, with a row for each clip, or for each frame."""
    ours = CompareLld() if descriptors else Compare()
    theirs = CompareOpensmile(level="descriptors" if descriptors else "functionals")
    theirs.check()
    return (
        np.vstack([ours.extract(clip) for clip in clips], dtype=np.float64),
        np.vstack([theirs.extract(clip) for clip in clips], dtype=np.float64),
    )


def correlations(ours: Array, theirs: Array) -> Array:
    """Pearson's r for each column, and 0 for one that is constant on either side."""
    covariance = np.mean((ours - ours.mean(axis=0)) * (theirs - theirs.mean(axis=0)), axis=0)
    scale = ours.std(axis=0) * theirs.std(axis=0)
    return covariance / np.where(scale > 0, scale, np.inf)


def close(ours: Array, theirs: Array) -> float:
    """The share of values that are close. Unlike a correlation, it shows a wrong scale."""
    return float(np.mean(np.abs(ours - theirs) <= 0.01 * theirs.std(axis=0)))


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--clips", type=int, default=1000, help="at most, from each corpus")
    parser.add_argument("--descriptors", action="store_true", help="compare_lld, not compare")
    args = parser.parse_args()
    clips = [clip for corpus in args.corpora for clip in sample(corpus, args.clips)]
    ours, theirs = both(clips, args.descriptors)
    r = correlations(ours, theirs)
    print(
        f"{len(clips)} clips: {np.sum(r >= AGREES)} of {len(r)} features agree "
        f"({np.mean(r >= AGREES):.2%}), and {close(ours, theirs):.2%} of values are close"
    )
    columns = names.DESCRIPTORS if args.descriptors else names.FEATURES
    for name, value in zip(columns, r, strict=True):
        if value < AGREES:
            print(f"{value:.3f}\t{name}")


if __name__ == "__main__":
    cli.run(main)
