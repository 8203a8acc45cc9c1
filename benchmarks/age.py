"""A system on a number, the speakers' age, against openSMILE with scikit-learn's SVR.

Both test each fold of the table in turn. The SVR chooses its kernel and C on the next fold, and is
fitted again on both. Last, the system learns shuffled ages, and should reach a CCC near 0.
With `best` it takes about ten minutes of one core, nearly all of it for features.

Example:
  python -m benchmarks.age CORPORA/laryngitis --system best_classic
"""

import csv
import tempfile
from pathlib import Path

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

import paraling
from benchmarks.peer_baseline import extract
from paraling import cli
from paraling.arrays import Array

GRID = [("linear", 10.0**k) for k in range(-5, 0)] + [("rbf", 10.0**k) for k in range(4)]


def peer(vectors: Array, ages: Array, folds: Array) -> Array:
    """The SVR's prediction for every clip."""

    def predicted(train: Array, test: Array, kernel: str, cost: float) -> Array:
        scaled = StandardScaler().fit(vectors[train]).transform(vectors)
        return SVR(kernel=kernel, C=cost).fit(scaled[train], ages[train]).predict(scaled[test])

    names, values = np.unique(folds), np.empty(len(ages))
    for name, following in zip(names, np.roll(names, -1), strict=True):
        test, dev = folds == name, folds == following
        errors = [np.abs(predicted(~test & ~dev, dev, *row) - ages[dev]).mean() for row in GRID]
        values[test] = predicted(~test, test, *GRID[np.argmin(errors)])
    return values


def ours(
    model: paraling.Regressor, paths: Array, ages: Array, speakers: Array, folds: Array
) -> Array:
    """The system's value and interval (clips, 3) for every clip."""
    outputs = np.empty((len(ages), 3))
    for test in (folds == name for name in np.unique(folds)):
        model.fit(paths[~test], ages[~test], groups=speakers[~test])
        outputs[test] = np.c_[model.predict(paths[test]), model.predict_interval(paths[test])]
    return outputs


def row(name: str, outputs: Array, ages: Array) -> str:
    """A line of the table, from values (clips, 1), or values with their intervals (clips, 3)."""
    values, coverage = outputs[:, 0], ""
    covariance = np.cov(values, ages, bias=True)
    ccc = 2 * covariance[0, 1] / (np.trace(covariance) + (values.mean() - ages.mean()) ** 2)
    if outputs.shape[1] > 1:
        coverage = f"{np.mean((outputs[:, 1] <= ages) & (ages <= outputs[:, 2])):.1%}"
    return f"| {name} | {np.abs(values - ages).mean():.2f} | {ccc:.3f} | {coverage} |"


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("corpus", type=Path, help="its labels.tsv has file, age, speaker and fold")
    parser.add_argument("--system", default="best")
    parser.add_argument("--config", help="a conf to lay over the system's")
    parser.add_argument("--memory", help="a folder that keeps the features for another run")
    args = parser.parse_args()
    with (args.corpus / "labels.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    paths = np.array([args.corpus / row["file"] for row in rows])
    ages = np.array([float(row["age"]) for row in rows])
    speakers, folds = (np.array([row[key] for row in rows]) for key in ("speaker", "fold"))

    print(
        "| System | MAE, years | CCC | Ages inside the 90% interval |\n| --- | ---: | ---: | ---: |"
    )
    values = peer(np.array([extract(path) for path in paths]), ages, folds)
    print(row("openSMILE and scikit-learn's SVR", values[:, None], ages), flush=True)
    shuffled = np.random.default_rng(0).permutation(ages)
    with tempfile.TemporaryDirectory() as scratch:
        model = paraling.Regressor(args.system, config=args.config, memory=args.memory or scratch)
        for note, truth in ("", ages), (", ages shuffled", shuffled):
            outputs = ours(model, paths, truth, speakers, folds)
            print(row(f"`{args.system}`{note}", outputs, truth), flush=True)


if __name__ == "__main__":
    cli.run(main)
