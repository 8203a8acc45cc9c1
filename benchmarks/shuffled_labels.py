"""The dev UAR and the cross-fitted UAR on random labels, where chance is 50.

Each round gives the speakers of a corpus new labels, and runs the cold recipe with small models.

Example:
  python -m benchmarks.shuffled_labels --rounds 30 CORPORA/laryngitis
"""

import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from paraling import cli, recipe
from paraling.corpus.datadir import read_table
from paraling.io import ark
from paraling.metrics import uar

SYSTEMS = "vote", "late_cos_mfcc+cqcc+rps+tonnetz+contrast", "aholab", "cos_mfcc", "best_classic"
SPLITS = ["train"] * 70 + ["dev"] * 80 + ["test"] * 10
SMALL = """
measures: false
augment_up_to: 0
defaults: {gmm: {components: 4}, ubm: {sizes: [2, 4, 8]}, ivector: {dim: 10, iterations: 3}}
nodes: {ubm_lld: {sizes: [4]}, ubm_mfcc39: {sizes: [8]}}
"""


def one_round(folder: Path, files: list[Path], rng: np.random.Generator) -> list[list[float]]:
    """Each system's dev UAR and cross-fitted UAR, with one clip for each speaker."""
    with (folder / "labels.tsv").open("w", newline="") as table:
        rows = zip(files, rng.choice(["a", "b"], len(files)), SPLITS, files, strict=True)
        named = ((file, label, split, speaker.stem) for file, label, split, speaker in rows)
        csv.writer(table, delimiter="\t").writerows([("file", "label", "split", "speaker"), *named])
    options = ["--corpus=labels.tsv", "--dir=.", "--config=small.yaml", "--nj=1", "--stop-stage=7"]
    command = recipe.command("cold", [*options, f"--systems={','.join(SYSTEMS)}"])
    subprocess.run(command, cwd=folder, env=recipe.environment(), check=True, capture_output=True)

    labels = read_table(folder / "data/dev/utt2label")
    figures = []
    for system in SYSTEMS:
        view = folder / "exp/best_classic+small" / system
        classes = (view / "classes.txt").read_text().split()
        truth = np.array([classes.index(label) for label in labels.values()])
        tables = (ark.Table(ark.read_scp(view / f"dev/{s}.scp")) for s in ("scores", "crossfit"))
        figures.append([uar(truth, np.array([t[key].argmax() for key in labels])) for t in tables])
    return figures


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--rounds", type=cli.at_least(2), default=30)
    parser.add_argument("corpus", type=Path, help="a folder with labels.tsv and 160 speakers")
    args = parser.parse_args()
    with (args.corpus / "labels.tsv").open() as lines:
        clips = {row["speaker"]: row["file"] for row in csv.DictReader(lines, delimiter="\t")}
    files = [args.corpus.resolve() / file for file in clips.values()][: len(SPLITS)]
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "small.yaml").write_text(SMALL)
        rounds = 100 * np.array([one_round(Path(scratch), files, rng) for _ in range(args.rounds)])
    means, errors = rounds.mean(axis=0), rounds.std(axis=0, ddof=1) / np.sqrt(args.rounds)
    print("| System | Dev UAR | Cross-fitted UAR |\n| --- | ---: | ---: |")
    for system, mean, error in zip(SYSTEMS, means, errors, strict=True):
        cells = (f"{m:.1f} ± {e:.1f}" for m, e in zip(mean, error, strict=True))
        print(f"| `{system}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    cli.run(main)
