"""The challenge's baseline as a good script would do it, on openSMILE and scikit-learn alone.

Each fold of the table is tested in turn. The next one chooses C from the recipe's grid, and the
SVM is fitted again on all but the test fold. Every core works, each training set has one Gram
matrix, and the search ends once a larger C can change nothing. It prints the pooled UAR.

Example:
  python -m benchmarks.peer_baseline CORPORA/emodb/labels.tsv 2
"""

import csv
import multiprocessing
import sys
from pathlib import Path

import numpy as np
import numpy.typing as npt
import opensmile
import soundfile
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

COSTS = 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0
SMILE = opensmile.Smile(opensmile.FeatureSet.ComParE_2016)


def extract(path: Path) -> npt.NDArray[np.float32]:
    return SMILE(*soundfile.read(path, dtype="float32")).ravel()


def decisions(
    train: npt.NDArray[np.float32],
    labels: npt.NDArray[np.str_],
    test: npt.NDArray[np.float32],
    costs: tuple[float, ...],
) -> list[npt.NDArray[np.str_]]:
    """The decisions for ``test`` with each C, up to the first that leaves no dual at its bound."""
    scaler = StandardScaler().fit(train)
    train, test = scaler.transform(train), scaler.transform(test)
    gram, products, decided = (train @ train.T).astype(float), (test @ train.T).astype(float), []
    for cost in costs:
        svm = SVC(kernel="precomputed", C=cost, class_weight="balanced").fit(gram, labels)
        decided.append(svm.predict(products))
        if (np.abs(svm.dual_coef_) < cost * svm.class_weight_.repeat(svm.n_support_)).all():
            break
    return decided


def main(table: Path, jobs: int) -> None:
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        vectors = np.array(pool.map(extract, [table.parent / row["file"] for row in rows]))
    labels, folds = (np.array([row[key] for row in rows]) for key in ("label", "fold"))
    names, decided = np.unique(folds), np.empty_like(labels)
    with threadpool_limits(jobs):
        for name, following in zip(names, np.roll(names, -1), strict=True):
            test, dev = folds == name, folds == following
            tried = decisions(vectors[~test & ~dev], labels[~test & ~dev], vectors[dev], COSTS)
            cost = COSTS[np.argmax([balanced_accuracy_score(labels[dev], d) for d in tried])]
            (decided[test],) = decisions(vectors[~test], labels[~test], vectors[test], (cost,))
    print(100 * balanced_accuracy_score(labels, decided))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
