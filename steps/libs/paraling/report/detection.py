"""Two classes as a detection task: sensitivity, specificity, the ROC and predictive values."""

from functools import partial

import numpy as np
from sklearn.metrics import roc_curve

from paraling.arrays import Array
from paraling.report import class_plots
from paraling.report.bootstrap import WIDEST, Bootstrap, interval
from paraling.report.estimate import Estimate, with_ends
from paraling.report.jackknife import sum_below
from paraling.report.markup import Table, tsv
from paraling.report.results import Results, Section
from paraling.report.sample import Sample, Scored

HEADINGS = {"sensitivity": "Sensitivity", "specificity": "Specificity"} | {
    name: name.upper() for name in ("auc", "ppv", "npv")
}


class Detection:
    """Every system's figures by clip and, if there are speakers, by speaker.

    Attributes:
        figures: By unit, then by system, and then by a key of ``HEADINGS``.
    """

    def __init__(self, results: Results, positive: int) -> None:
        self._results = results
        self._positive = results.label_text(positive)
        self._scored = {"clip": results.final}
        if results.by_speaker:
            self._scored["speaker"] = results.by_speaker
        self._scorers = {
            unit: Scorer(scored[results.top].sample, positive)
            for unit, scored in self._scored.items()
        }
        self.figures = {
            unit: {
                name: self._scorers[unit].figures(scored, results.outcome.prevalence)
                for name, scored in by_system.items()
            }
            for unit, by_system in self._scored.items()
        }

    def section(self) -> Section:
        results, prevalence = self._results, self._results.outcome.prevalence
        about = (
            f"Sensitivity is the recall of '{self._positive}', and specificity that of the other "
            "class. Dots mark the systems' own decisions."
        )
        ending = ""
        if prevalence is not None:
            ending = f", with predictive values at a prevalence of {100 * prevalence:g}%"
            about += (
                f" Where {100 * prevalence:g}% of those tested are '{self._positive}', PPV is the "
                "share of positive decisions that are right, and NPV that of negative ones."
            )
        tables, panels = [], {}
        for unit in ["clip", "speaker"] if results.speakers_have_several_clips else ["clip"]:
            found = self.figures[unit]
            tables.append(
                Table(
                    f"Detection of '{self._positive}' by {unit} {results.where}{ending}",
                    ["System", *(HEADINGS[name] for name in found[results.top])],
                    [[name, *map(str, figures.values())] for name, figures in found.items()],
                )
            )
            panels[f"{self._positive}, by {unit}"] = {
                name: (self._scorers[unit].roc(self._scored[unit][name]), found[name])
                for name in results.references
            }
        return Section("detection", "Detection", about, tables, [partial(class_plots.roc, panels)])

    def tsv(self) -> str:
        results = self._results
        names = self.figures["clip"][results.top]
        header = ["system", "split", "unit", "n", "positive"]
        header += [*(heading for name in names for heading in with_ends(name)), "synthetic"]
        rows = [
            [
                *(system, results.split, unit, len(self._scorers[unit].sample), self._positive),
                *(cell for figure in figures.values() for cell in figure.cells),
                int(results.outcome.corpus.synthetic),
            ]
            for unit, found in self.figures.items()
            for system, figures in found.items()
        ]
        return tsv([header, *rows])


class Scorer:
    """Scores any system on one sample that has both classes."""

    def __init__(self, sample: Sample, positive: int) -> None:
        self.sample, self.positive = sample, positive
        labels, groups, targets = sample.labels, sample.groups, sample.labels == positive
        self._of_both = Bootstrap(labels, groups, sample.seed)
        self._of_targets = Bootstrap(labels[targets], groups[targets], sample.seed)
        self._of_others = Bootstrap(labels[~targets], groups[~targets], sample.seed)

    def figures(self, scored: Scored, prevalence: float | None = None) -> dict[str, Estimate]:
        """Sensitivity, specificity and AUC and, given a prevalence, the predictive values."""
        targets = self.sample.labels == self.positive
        found, cleared = scored.marks[targets], scored.marks[~targets]
        figures = {
            "sensitivity": self._of_targets.mean(found),
            "specificity": self._of_others.mean(cleared),
            "auc": self._of_both.auc(placements(targets, self._odds(scored))),
        }
        if prevalence is not None:
            sensitivity = np.append(found.mean(), self._of_targets.draws(found))
            # The two classes' draws have one seed, so they are paired in opposite orders.
            specificity = np.append(cleared.mean(), self._of_others.draws(cleared)[::-1])
            figures["ppv"] = _predictive_value(sensitivity, specificity, prevalence)
            figures["npv"] = _predictive_value(specificity, sensitivity, 1 - prevalence)
        return figures

    def roc(self, scored: Scored) -> tuple[Array, Array]:
        """The rates of false alarms and of hits as the threshold falls."""
        alarms, hits, _ = roc_curve(self.sample.labels == self.positive, self._odds(scored))
        return alarms, hits

    def _odds(self, scored: Scored) -> Array:
        """Log odds, which still order clips whose larger posterior has rounded to 1."""
        logs = np.log(np.maximum(scored.outputs.astype(float), np.finfo(float).tiny))
        return logs[:, self.positive] - logs[:, 1 - self.positive]


def placements(targets: Array, scores: Array) -> Array:
    """The share of the other class that each trial is rightly ordered against. Ties count half.

    Their mean is the AUC, but its interval needs them one by one.
    """
    others_below = sum_below(scores, ~targets / np.sum(~targets))
    targets_above = sum_below(-scores, targets / np.sum(targets))
    return np.where(targets, others_below, targets_above)


def _predictive_value(recall: Array, other_recall: Array, prior: float) -> Estimate:
    """How often a decision for a class is right, by Bayes' rule, from recalls and their draws."""
    right, wrong = prior * recall, (1 - prior) * (1 - other_recall)
    if right[0] + wrong[0] == 0:
        return Estimate(np.nan)
    values = right / np.maximum(right + wrong, np.finfo(float).tiny)
    low, high = interval(float(values[0]), values[1:])
    return Estimate(float(values[0]), low, high, vague=high - low > WIDEST)
