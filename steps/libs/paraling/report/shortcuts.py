"""How far one gets without listening: from a clip's length, level or metadata alone."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from sklearn.linear_model import Ridge

from paraling.arrays import Array
from paraling.corpus.records import Utterance
from paraling.report.columns import Column, numbers_in
from paraling.report.estimate import Difference, with_ends
from paraling.report.markup import Table, paired_cells, tsv
from paraling.report.results import Results

KNOTS = 6
MOST_CODES = 32
"""A column of numbers with no more values than this may hold codes, whose order means nothing."""
MOST_CATEGORIES = 256
RIDGE = 1.0
"""In clips: a category seen once counts half."""


class Shortcuts:
    """Ridge regressions that see one cue each, fitted on the systems' own partitions.

    Attributes:
        scores: The UAR or MAE of each shortcut. Empty where there is nothing to fit on.
        strongest: The name of the best, if any.
    """

    def __init__(self, results: Results, columns: Sequence[Column]) -> None:
        self._results, sample = results, results.sample
        names = list(dict.fromkeys([*results.outcome.shortcuts, *(c.name for c in columns)]))
        self._marks: dict[str, Array] = {}
        for fit, rows in results.fits:
            clips = [*fit.utterances, *sample.part(rows).utterances]
            for name, design in _designs(clips, len(fit), names).items():
                marks = self._marks.setdefault(name, np.zeros(len(sample)))
                marks[rows] = self._try(design, fit.labels, sample.labels[rows])
        self.scores = {name: sample.resampling.mean(marks) for name, marks in self._marks.items()}
        sign = results.metric.sign
        self.strongest = max(self.scores, key=lambda n: sign * self.scores[n].value, default=None)

    @cached_property
    def gains(self) -> dict[str, Difference]:
        """Each system's gain over the strongest shortcut."""
        if self.strongest is None:
            return {}
        resampling, against = self._results.sample.resampling, self._marks[self.strongest]
        final = self._results.final
        return {name: resampling.difference(s.marks, against) for name, s in final.items()}

    def is_open(self, name: str | None) -> bool:
        """Whether that shortcut does better than chance."""
        return name in self.scores and self._results.beats_chance(self.scores[name])

    def table(self) -> Table:
        results = self._results
        chance = results.metric.scale.text(results.chance)
        return Table(
            f"Shortcuts on {results.corpus_name}, where chance is {chance}",
            ["From this alone", f"{results.split.title()} {results.metric.name}"],
            [[name, str(score)] for name, score in self.scores.items()],
        )

    def paired_table(self) -> Table:
        return Table(
            f"Paired tests against {self.strongest} alone {self._results.where}",
            ["System", self._results.metric.gain, "p"],
            [[name, *cells] for name, cells in paired_cells(self.gains).items()],
        )

    def tsv(self) -> str:
        results = self._results
        header = ["shortcut", "split", *with_ends(results.metric.name.lower()), "synthetic"]
        synthetic = int(results.outcome.corpus.synthetic)
        rows = [[name, results.split, *s.cells, synthetic] for name, s in self.scores.items()]
        return tsv([header, *rows])

    def _try(self, design: Array, labels: Array, truth: Array) -> Array:
        """Fit on the first rows of ``design``, which have ``labels``, and mark the rest."""
        results, fitted = self._results, len(labels)
        goals = results.outcome.target.goals(labels)
        weights = results.metric.weights(labels)
        ridge = Ridge(RIDGE).fit(design[:fitted], goals, sample_weight=fitted * weights)
        scores = ridge.predict(design).reshape(len(design), -1)
        return results.shortcut_marks(scores[:fitted], labels, scores[fitted:], truth)


def shortcut_name(column: str) -> str:
    return f"column {column}"


def _designs(clips: list[Utterance], fitted: int, columns: list[str]) -> dict[str, Array]:
    """The regressors of each shortcut. Only the first ``fitted`` clips shape them."""
    designs = {
        "clip length": _hats(np.array([u.seconds for u in clips]), fitted),
        "level": _hats(np.array([u.level for u in clips]), fitted),
        "sample rate": _indicators([str(u.rate) for u in clips], fitted),
    }
    designs["length, level and rate"] = np.hstack(list(designs.values()))
    for column in columns:
        cells = [u.columns.get(column, "") for u in clips]
        numbers = numbers_in(cells)
        if len(set(cells[:fitted])) > MOST_CODES:
            cells = ["0" if np.isfinite(x) else c for c, x in zip(cells, numbers, strict=True)]
        designs[shortcut_name(column)] = np.hstack(
            [_hats(numbers, fitted), _indicators(cells, fitted)]
        )
    return designs


def _hats(values: Array, fitted: int) -> Array:
    """A basis of the broken lines with knots at quantiles. It is zero where a value is missing."""
    known = np.isfinite(values)
    if not known[:fitted].any():
        return np.zeros((len(values), 1))
    knots = np.unique(np.quantile(values[:fitted][known[:fitted]], np.linspace(0, 1, KNOTS)))
    hats = np.stack([np.interp(values, knots, peak) for peak in np.eye(len(knots))], axis=1)
    return np.where(known[:, None], hats, 0.0)


def _indicators(cells: list[str], fitted: int) -> Array:
    commonest = Counter(cells[:fitted]).most_common(MOST_CATEGORIES)
    numbers = {cell: number for number, (cell, _) in enumerate(commonest)}
    return np.eye(len(numbers) + 1)[[numbers.get(cell, -1) for cell in cells], :-1]
