"""Race from a label table to a cross-validated result, and print a Markdown table.

Ours is ``run.sh --systems baseline_svm --folds 3``, which also checks the corpus and writes its
report and models. The peer is ``benchmarks.peer_baseline``, with the same folds, grid and cores.
Each side starts from nothing but the audio, and its best time counts.

Example:
  python -m benchmarks.end_to_end --table CORPORA/emodb/labels.tsv --hours 4.5 --rounds 1
"""

import csv
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from paraling import cli
from paraling.corpus import demo

ROOT = Path(__file__).parents[1]

CLIP_SECONDS = 5.65
"""As in the Cold corpus."""


class Lap(NamedTuple):
    seconds: float
    cpu_seconds: float
    printed: str


def lap(*words: object) -> Lap:
    """Run a program."""
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.check_output(list(map(str, words)), cwd=ROOT, text=True)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return Lap(seconds, sum(after[:2]) - sum(before[:2]), printed)


def ours(table: Path, folder: Path, jobs: int, measures: bool) -> Lap:
    """It gives the pooled UAR as what was printed, as the peer does."""
    (conf := folder.with_suffix(".yaml")).write_text(f"measures: {measures}")
    options = "--corpus", table, "--dir", folder, "--nj", jobs, "--config", conf
    timed = lap(ROOT / "egs/cold/run.sh", *options, "--systems", "baseline_svm", "--folds", 3)
    (results,) = folder.glob("exp/*/results.tsv")
    with results.open(newline="") as file:
        (row,) = (r for r in csv.DictReader(file, delimiter="\t") if r["split"] == "test")
    shutil.rmtree(folder)  # Or the next round would find its work done.
    return timed._replace(printed=row["uar"])


def synthetic(hours: float, folder: Path) -> Path:
    """The table of a demo corpus of about that length, with each of its splits as a fold."""
    demo.make("cold", folder, clips=round(3600 * hours / CLIP_SECONDS), seconds=CLIP_SECONDS)
    speakers = dict(map(str.split, (folder / "utt2spk").read_text().splitlines()))
    lines = ["file\tlabel\tspeaker\tfold"]
    for listing in sorted(folder.glob("lab/*.tsv")):
        for name, label in map(str.split, listing.read_text().splitlines()[1:]):
            fold = 1 + ("test", "devel", "train").index(name.split("_")[0])
            lines.append(f"wav/{name}\t{label}\t{speakers[name]}\t{fold}")
    (folder / "folds.tsv").write_text("\n".join(lines) + "\n")
    return folder / "folds.tsv"


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--table", type=Path, help="a TSV with file, label, speaker and 3 folds")
    parser.add_argument("--hours", type=float, help="also race on so much synthetic speech")
    parser.add_argument("--nj", type=cli.at_least(1), default=2, help="the cores of each side")
    parser.add_argument("--rounds", type=cli.at_least(1), default=2)
    args = parser.parse_args()
    if not (args.table or args.hours):
        parser.error("give --table, --hours or both")
    cli.use_one_thread()
    print("| Corpus | Ours, s | CPU s | UAR | Script, s | CPU s | UAR | Ratio |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as work:
        tables = {args.table.resolve().parent.name: args.table.resolve()} if args.table else {}
        if args.hours:
            tables[f"{args.hours:g} h, synthetic"] = synthetic(args.hours, Path(work, "corpus"))
        for name, table in tables.items():
            script = sys.executable, "-m", "benchmarks.peer_baseline", table, args.nj
            peer = min(lap(*script) for _ in range(args.rounds))
            for measures, suffix in (True, ""), (False, ", `measures: false`"):
                folder = Path(work, "run")
                own = min(ours(table, folder, args.nj, measures) for _ in range(args.rounds))
                cells = " | ".join(f"{float(value):.1f}" for value in (*own, *peer))
                ratio = peer.seconds / own.seconds
                print(f"| {name}{suffix} | {cells} | {ratio:.1f}× |", flush=True)


if __name__ == "__main__":
    cli.run(main)
