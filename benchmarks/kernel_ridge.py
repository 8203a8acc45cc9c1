"""Kernel ridge on many clips, exact and approximated: UAR, time, memory and the model's size.

No open corpus is large enough, so the clips are random stretches of half a second to a second from
real corpora, as ComParE features. All their classes make one task. Fold 1 is the test, and has half
as many clips again. With --values, the clips are instead synthetic vectors of that size, and a row
is a whole fit: the search on five folds, its cross-fitting and the final model.

Examples:
  python -m benchmarks.kernel_ridge --clips 10000 CORPORA/{laryngitis,emodb,bodysounds,turev}
  python -m benchmarks.kernel_ridge --clips 28652 --values 6373
"""

import csv
import time
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from paraling import cli
from paraling.arrays import State
from paraling.dsp.grid import RATE
from paraling.io import audio
from paraling.metrics import uar
from paraling.nodes.classifiers.kernel_ridge import KernelRidge
from paraling.nodes.examples import Examples, Rows
from paraling.nodes.features.compare import Compare
from paraling.targets import Classes

FACTORS = 1000


def stretches(corpora: Sequence[Path], clips: int, rng: np.random.Generator) -> list[Examples]:
    """The training and the test clips."""
    rows = []
    for corpus in corpora:
        with (corpus / "labels.tsv").open(newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                rows.append((corpus / row["file"], f"{corpus}/{row['label']}", row["fold"] == "1"))
    target, sides = Classes(tuple(sorted({label for _, label, _ in rows}))), []
    for is_test, count in (False, clips), (True, clips // 2):
        own, vectors, labels = [row for row in rows if row[2] == is_test], [], []
        shares = np.bincount(rng.integers(len(own), size=count), minlength=len(own))
        for (path, label, _), share in zip(own, shares, strict=True):
            samples = audio.read(audio.Source(str(path)))
            for length in rng.integers(RATE // 2, RATE, share).clip(max=len(samples)):
                start = rng.integers(len(samples) - length + 1)
                vectors.append(Compare().extract(samples[start : start + length]))
                labels.append(label)
        order = np.arange(count)
        sides.append(Examples((vectors,), target.encode(labels), order, order < 0, target))
    return sides


def synthetic(clips: int, values: int, rng: np.random.Generator) -> list[Examples]:
    """Two classes, one rare, in noisy mixtures of factors whose variances fall as 1 / rank."""
    loadings = rng.standard_normal((FACTORS, values), np.float32)
    loadings /= np.sqrt(5 * np.arange(1, FACTORS + 1, dtype=np.float32))[:, None]
    sides = []
    for count in clips, 5000:
        order = np.arange(count)
        labels = (order % 10 == 0).astype(np.int64)
        factors = rng.standard_normal((count, FACTORS), np.float32)
        factors[labels == 1] += 0.06
        vectors = factors @ loadings
        for row in vectors:
            row += rng.standard_normal(values, np.float32)
        inputs = (Rows(vectors.__getitem__, order),)
        sides.append(Examples(inputs, labels, order // 45, order >= count / 2, Classes.numbered(2)))
    return sides


def whole_fit(node: KernelRidge, data: Examples, rng: np.random.Generator) -> list[State]:
    """All that the recipe asks of a member of ``best``."""
    fitted = node.fit(data, rng)
    assert fitted.retune
    for fold in data.folds(node.folds):
        fitted.retune(fold & data.tuning)
    return [fitted.state]


def row(name: str, node: KernelRidge, fit: Callable[[], list[State]], test: Examples) -> str:
    """The memory is that of the arrays that fitting makes."""
    tracemalloc.start()
    start, states = time.process_time(), fit()
    seconds, (_, peak) = time.process_time() - start, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    decisions = node.score_each(states, *test.inputs).argmax(axis=2)
    uars = ", ".join(f"{100 * uar(test.labels, decided):.2f}" for decided in decisions)
    size = sum(array.nbytes for array in states[0].values())
    return f"| {name} | {uars} | {seconds:.0f} | {peak / 2**20:.0f} | {size / 2**20:.0f} |"


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--clips", type=cli.at_least(500), default=6000, help="to train on")
    parser.add_argument("--values", type=cli.at_least(1), help="time a whole fit of this width")
    parser.add_argument("corpora", type=Path, nargs="*", help="folders with a labels.tsv")
    args = parser.parse_args()
    if bool(args.values) == bool(args.corpora):
        parser.error("give either corpora or --values")
    rng = np.random.default_rng(0)
    print("| Solution | Test UAR for each penalty | CPU s | Peak MB | Model MB |")
    print("| --- | --- | ---: | ---: | ---: |")
    with threadpool_limits(1):
        if args.values:
            (data, test), node = synthetic(args.clips, args.values, rng), KernelRidge(tune="folds")
            print(row("Whole fit", node, partial(whole_fit, node, data, rng), test))
            return
        data, test = stretches(args.corpora, args.clips, rng)
        for name, most in ("Exact", args.clips), ("Approximate", 0):
            node = KernelRidge(exact_up_to=most)
            states = node.train(data, node.candidates(), rng)
            print(row(name, node, partial(list, states), test), flush=True)


if __name__ == "__main__":
    cli.run(main)
