"""The results where the target is a number. A system's outputs are its value, low and high."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np
from matplotlib.figure import Figure

from paraling.arrays import Array
from paraling.corpus.records import Utterance
from paraling.report.estimate import COEFFICIENT, Estimate
from paraling.report.figures import COLOURS, DOTTED, panels, short
from paraling.report.jackknife import Jackknife
from paraling.report.markup import Table
from paraling.report.metric import Mae
from paraling.report.results import Effect, Mistake, Results, Section
from paraling.report.sample import Sample, Scored, pool
from paraling.splits import encode

HEADINGS = {
    "mae": "MAE",
    "rmse": "RMSE",
    "ccc": "CCC",
    "pearson": "Pearson",
    "spearman": "Spearman",
    "coverage": "Coverage (%)",
}
MOST_POINTS = 1500
LEAST_COVERAGE = 0.85
"""Intervals that hold fewer of the labels than this, and surely under 90%, get a warning."""


class NumberResults(Results):
    metric_type = Mae
    with_intervals = tuple(HEADINGS)
    effect_name = "Spearman's ρ"
    effect_about = "Spearman's ρ is the correlation of a measure's ranks with the label's."
    balanced_across = "the low, middle and high thirds of the labels"
    mistakes_about = "These are its largest errors, with the 90% interval that it gave."

    def decide(self, system: str, split: str, ids: Sequence[str], outputs: Array) -> Array:
        return outputs[:, 0].astype(float)

    def decision_column(self, heading: str, decisions: Array) -> dict[str, list[str]]:
        return {}

    def speaker_cells(self, clips: Sequence[Utterance]) -> Array:
        """Clips whose labels are hidden stay apart from the speaker's others."""
        return encode([(u.speaker, u.label is None) for u in clips])

    def pooled_labels(self, cells: Array, labels: Array) -> Array:
        return pool(cells, labels[:, None])[:, 0]

    def label_text(self, label: float) -> str:
        return f"{label:.10g}"

    def figures(self, scored: Scored) -> dict[str, Estimate]:
        sample, values = scored.sample, scored.decisions
        jackknife = Jackknife(sample.groups, self.metric.scale)
        coefficients = {
            "ccc": jackknife.concordance(sample.labels, values),
            "pearson": jackknife.correlation(sample.labels, values),
            "spearman": jackknife.rank_correlation(sample.labels, values),
        }
        covered = (scored.outputs[:, 1] <= sample.labels) & (sample.labels <= scored.outputs[:, 2])
        return {
            "mae": scored.score,
            "rmse": jackknife.root_mean_square(scored.marks),
            **{name: found.unsigned for name, found in coefficients.items()},
            "coverage": sample.proportions.mean(covered),
        }

    def second_figure(self, scored: Scored) -> tuple[str, str]:
        jackknife = Jackknife(scored.sample.groups, self.metric.scale)
        return "CCC", jackknife.concordance(scored.sample.labels, scored.decisions).unsigned.text

    def headline_figures(self) -> dict[str, Estimate]:
        found = self.figures(self.final[self.top])
        return {"CCC": found["ccc"], "coverage of the 90% intervals": found["coverage"]}

    def level_parts(self, sample: Sample) -> dict[str, Array]:
        return {}

    def describe(self, sample: Sample) -> dict[str, str]:
        labels = sample.labels
        names = "mean", "standard deviation", "lower quartile", "median", "upper quartile"
        figures = labels.mean(), labels.std(), *np.quantile(labels, [0.25, 0.5, 0.75])
        return {
            f"Label's {n}": self.metric.scale.text(x) for n, x in zip(names, figures, strict=True)
        }

    @cached_property
    def chance(self) -> float:
        """The error of always giving the median of the training labels."""
        guesses = np.full(len(self.sample), np.median(self.sample.labels))
        for fit, rows in self.fits:
            guesses[rows] = np.median(fit.labels)
        return float(np.abs(guesses - self.sample.labels).mean())

    def shortcut_marks(self, fitted: Array, labels: Array, scores: Array, truth: Array) -> Array:
        """The median residual is added, as MAE rewards, so a constant column scores chance."""
        return np.abs(scores[:, 0] + np.median(labels - fitted[:, 0]) - truth)

    def effects(self, values: Array, sample: Sample) -> Iterator[Effect]:
        size = Jackknife(sample.groups, COEFFICIENT).rank_correlation(values, sample.labels)
        yield Effect(len(sample), "", {"median": float(np.median(values))}, size)

    def sections(self) -> Iterator[Section]:
        rows = [[name, *map(str, self.figures(s).values())] for name, s in self.final.items()]
        yield Section(
            "agreement",
            "Agreement",
            "RMSE is the root mean square error. CCC is Lin's concordance correlation, which falls "
            "with any offset or wrong scale, unlike Pearson's and Spearman's correlations. "
            "Coverage is the share of labels that lie within their prediction's 90% interval.",
            [Table(f"Agreement {self.where}", ["System", *HEADINGS.values()], rows)],
            [partial(_scatter, self.shown)],
        )
        if self.speakers_have_several_clips:
            about = "The mean prediction for each speaker's clips, against their mean label."
            yield Section("speakers", "Speakers", about, [self.speaker_table()])

    def mistakes(self, most: int) -> list[Mistake]:
        scored, text = self.final[self.top], self.metric.scale.text
        mistakes = []
        for row in np.argsort(-scored.marks, kind="stable")[:most]:
            clip, (value, low, high) = self.sample.utterances[row], map(text, scored.outputs[row])
            mistakes.append(Mistake(clip, (str(clip.label), ""), (value, f"{low} to {high}")))
        return mistakes

    def warnings(self) -> Iterator[str]:
        coverage = self.figures(self.final[self.top])["coverage"]
        if coverage.high < 0.9 and coverage.value < LEAST_COVERAGE:
            yield f"The 90% intervals of {self.top} hold only {coverage.text}% of the labels."

    def remarks(self) -> Iterator[str]:
        labels = "this corpus's labels" if self.is_evaluation else "the training labels"
        yield f"Chance is the MAE of always giving the median of {labels}."


def _scatter(shown: dict[str, Scored]) -> Figure:
    """Predictions against labels, with an even choice of the clips where they are many."""
    figure, grid = panels(len(shown), 2, 3.9, 3.6)
    for axes, (name, scored), colour in zip(grid, shown.items(), COLOURS, strict=False):
        count = len(scored.sample)
        rows = np.linspace(0, count - 1, min(count, MOST_POINTS)).astype(int)
        labels, values = scored.sample.labels[rows], scored.decisions[rows]
        ends = [min(labels.min(), values.min()), max(labels.max(), values.max())]
        axes.plot(ends, ends, **DOTTED)
        axes.plot(labels, values, "o", color=colour, ms=3.5, mew=0, alpha=0.45)
        some = f", {len(rows)} of {count} clips" * (len(rows) < count)
        axes.set(title=f"{short(name)}\nMAE {scored.score.text}{some}")
        axes.set(xlabel="Label", ylabel="Prediction", aspect="equal")
    return figure
