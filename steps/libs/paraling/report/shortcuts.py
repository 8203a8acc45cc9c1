"""How far a classifier gets without listening: from a clip's length, level or metadata alone."""

import math
from collections import Counter

import numpy as np

from paraling.arrays import Array
from paraling.corpus.records import Utterance
from paraling.metrics import balanced_weights
from paraling.report.bootstrap import Estimate
from paraling.report.clips import Clips
from paraling.report.outcome import Outcome

KNOTS = 6
MOST_CODES = 32
"""A column of numbers with no more values than this may hold codes, whose order means nothing."""
MOST_CATEGORIES = 256
RIDGE = 1.0
"""In clips: a category seen once counts half."""


def check(outcome: Outcome, split: str, scored: Clips) -> dict[str, Estimate]:
    """The UAR of each shortcut on ``scored``, the clips of ``split``.

    In each partition, class-balanced ridge regression is fitted on the splits before ``split``.
    """
    position = {id: row for row, id in enumerate(scored.ids)}
    hits: dict[str, Array] = {}
    for train, dev, test in outcome.partitions:
        fit = Clips(outcome, train + dev if split == "test" else train)
        rows = [position[id] for id in (test if split == "test" else dev) if id in position]
        utterances = fit.utterances + [scored.utterances[row] for row in rows]
        for name, design in _designs(utterances, len(fit), outcome.shortcuts).items():
            decisions = _classify(design, fit.labels, len(outcome.classes))
            right = decisions[np.arange(len(rows)), scored.labels[rows]]
            hits.setdefault(name, np.zeros(len(scored)))[rows] = right
    return {name: scored.bootstrap.recall(right) for name, right in hits.items()}


def _designs(clips: list[Utterance], fitted: int, columns: tuple[str, ...]) -> dict[str, Array]:
    """The regressors of each shortcut. Only the first ``fitted`` clips shape them."""
    designs = {
        "clip length": _hats(np.array([u.seconds for u in clips]), fitted),
        "level": _hats(np.array([u.level for u in clips]), fitted),
        "sample rate": _indicators([str(u.rate) for u in clips], fitted),
    }
    designs["length, level and rate"] = np.hstack(list(designs.values()))
    for column in columns:
        cells = [u.columns.get(column.lower(), "") for u in clips]
        numbers = np.array([_number(cell) for cell in cells])
        if len(set(cells[:fitted])) > MOST_CODES:
            cells = ["0" if np.isfinite(x) else c for c, x in zip(cells, numbers, strict=True)]
        designs[f"column {column}"] = np.hstack(
            [_hats(numbers, fitted), _indicators(cells, fitted)]
        )
    return designs


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


def _hats(values: Array, fitted: int) -> Array:
    """A basis of the broken lines with knots at quantiles. It is zero where a value is missing."""
    known = np.isfinite(values)
    if not known[:fitted].any():
        return np.zeros((len(values), 0))
    knots = np.unique(np.quantile(values[:fitted][known[:fitted]], np.linspace(0, 1, KNOTS)))
    hats = np.stack([np.interp(values, knots, peak) for peak in np.eye(len(knots))], axis=1)
    return np.where(known[:, None], hats, 0.0)


def _indicators(cells: list[str], fitted: int) -> Array:
    commonest = Counter(cells[:fitted]).most_common(MOST_CATEGORIES)
    numbers = {cell: number for number, (cell, _) in enumerate(commonest)}
    return np.eye(len(numbers) + 1)[[numbers.get(cell, -1) for cell in cells], :-1]


def _classify(design: Array, labels: Array, classes: int) -> Array:
    """Fit on the first rows of ``design``, which have ``labels``, and decide on the rest.

    Decisions are (clips, classes). Tied classes share one, so a constant column scores chance.
    """
    fit, rest = design[: len(labels)], design[len(labels) :]
    weighted = fit.T * balanced_weights(labels) * len(labels)
    gram = weighted @ fit + RIDGE * np.eye(fit.shape[1])
    scores = rest @ np.linalg.solve(gram, weighted @ np.eye(classes)[labels])
    best = scores > scores.max(axis=1, keepdims=True) - 1e-9
    return best / best.sum(axis=1, keepdims=True)
