"""The results where the target is a class."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np

from paraling import operating
from paraling.arrays import Array
from paraling.corpus.records import Utterance
from paraling.errors import UserError
from paraling.report import class_plots, predictions
from paraling.report.detection import Detection
from paraling.report.estimate import COEFFICIENT, PERCENT, Estimate
from paraling.report.jackknife import FEWEST_SPEAKERS, Jackknife
from paraling.report.markup import Table, listed
from paraling.report.metric import Uar
from paraling.report.outcome import Scores
from paraling.report.results import BY_SPEAKER, Effect, Mistake, Results, Section
from paraling.report.sample import Sample, Scored, first_rows, pool
from paraling.splits import encode

MOST_CLASSES = 40
"""Past this, a confusion matrix has no room for names or numbers."""
FEWEST_CLIPS_EACH = 4
"""Where the typical speaker has fewer, their recalls are nearly all 0 or 100."""


class ClassResults(Results):
    metric_type = Uar
    with_intervals = ("uar",)
    effect_name = "Cohen's d"
    effect_about = (
        "Cohen's d is the gap between a class's mean and that of the other clips, in standard "
        "deviations: 0.2 is small and 0.8 is large."
    )
    balanced_across = "every class"
    mistakes_about = (
        "These are the errors of which it was surest, with its posteriors in percent. "
        "A clip that every system gets wrong may be mislabelled."
    )

    @property
    def classes(self) -> Sequence[str]:
        return self.outcome.target.columns

    @cached_property
    def positive(self) -> int:
        """Of two classes, the one whose recall is the sensitivity."""
        clips = self.corpus.utterances
        labels = [u.label for u in clips if u.split != "test"] or [u.label for u in clips]
        name = self.outcome.positive or operating.positive_class(self.classes, labels)
        return self.classes.index(name)

    @cached_property
    def thresholds(self) -> dict[tuple[str, str], Array]:
        """By system and split, the operating point in each partition, if one is asked for or saved.

        Means over a speaker's clips spread less than single clips, so they have their own.
        """
        outcome, splits = self.outcome, ("test", "test" + BY_SPEAKER)
        if outcome.threshold is not None:
            return {(outcome.systems[0].name, s): np.array([outcome.threshold]) for s in splits}
        if outcome.sensitivity is None and outcome.specificity is None:
            return {}
        found: dict[tuple[str, str], Array] = {}
        for system in outcome.systems:
            points = np.array([self._operating_points(scores) for scores in system.heldout])
            found |= {(system.name, split): points[:, k] for k, split in enumerate(splits)}
        return found

    def decide(self, system: str, split: str, ids: Sequence[str], outputs: Array) -> Array:
        if (system, split) not in self.thresholds:
            return outputs.argmax(axis=1)
        thresholds = self.thresholds[system, split][[self.fold_of[id] for id in ids]]
        return operating.decide(outputs, self.positive, thresholds)

    def decision_column(self, heading: str, decisions: Array) -> dict[str, list[str]]:
        return {heading: np.array(self.classes, dtype=object)[decisions].tolist()}

    def speaker_cells(self, clips: Sequence[Utterance]) -> Array:
        """A speaker with several classes gets a decision for each."""
        return encode([(u.speaker, u.label) for u in clips])

    def pooled_labels(self, cells: Array, labels: Array) -> Array:
        return labels[first_rows(cells)]

    def label_text(self, label: float) -> str:
        return self.classes[int(label)]

    def figures(self, scored: Scored) -> dict[str, Estimate]:
        return {"uar": scored.score, "acc": Estimate(float(scored.marks.mean()))}

    def second_figure(self, scored: Scored) -> tuple[str, str]:
        return "acc", PERCENT.text(scored.marks.mean())

    def level_parts(self, sample: Sample) -> dict[str, Array]:
        if len(self.classes) != 2:
            return {}
        targets = sample.labels == self.positive
        return {"sensitivity": np.flatnonzero(targets), "specificity": np.flatnonzero(~targets)}

    def describe(self, sample: Sample) -> dict[str, str]:
        counts = np.bincount(sample.labels, minlength=len(self.classes))
        return {f"Clips of '{c}'": str(n) for c, n in zip(self.classes, counts, strict=True)}

    @cached_property
    def present(self) -> list[int]:
        """The classes that have a scored clip."""
        return np.unique(self.sample.labels).tolist()

    @property
    def chance(self) -> float:
        return 1 / len(self.present)

    def shortcut_marks(self, fitted: Array, labels: Array, scores: Array, truth: Array) -> Array:
        """Tied classes share the decision, so that a constant column scores chance."""
        best = scores > scores.max(axis=1, keepdims=True) - 1e-9
        return best[np.arange(len(truth)), truth] / best.sum(axis=1)

    def effects(self, values: Array, sample: Sample) -> Iterator[Effect]:
        jackknife = Jackknife(sample.groups, COEFFICIENT)
        for label in [self.positive] if len(self.classes) == 2 else range(len(self.classes)):
            members = sample.labels == label
            if all(
                len(np.unique(sample.groups[side])) >= FEWEST_SPEAKERS
                for side in (members, ~members)
            ):
                medians = {
                    "median": float(np.median(values[members])),
                    "median_of_others": float(np.median(values[~members])),
                }
                size = jackknife.effect_size(values, members)
                yield Effect(len(sample), self.classes[label], medians, size)

    def sections(self) -> Iterator[Section]:
        yield self._classes_section()
        if self.detection:
            yield self.detection.section()
        if self.speakers_have_several_clips:
            yield self._speakers_section()
        if class_plots.reliability_bins(self.sample):
            yield Section(
                "reliability",
                "Reliability",
                "Whether a posterior means what it says. Clips are weighted so that the classes "
                "are equally likely, as most systems assume. On the dotted line, clips given 70% "
                "are of that class 70% of the time. The calibration error is the mean distance "
                "from it.",
                plots=[partial(class_plots.reliability, self.shown, self.classes, self.positive)],
            )

    def mistakes(self, most: int) -> list[Mistake]:
        scored, rows = self.final[self.top], np.arange(len(self.sample))
        beliefs = scored.outputs[rows, scored.decisions]
        doubts = scored.outputs[rows, self.sample.labels]
        wrong = np.flatnonzero(scored.marks == 0)
        mistakes = []
        for row in wrong[np.argsort((doubts - beliefs)[wrong], kind="stable")][:most]:
            clip = self.sample.utterances[row]
            systems = sum(not other.marks[row] for other in self.final.values())
            mistakes.append(
                Mistake(
                    clip,
                    (str(clip.label), PERCENT.text(doubts[row])),
                    (self.classes[scored.decisions[row]], PERCENT.text(beliefs[row])),
                    {"Systems wrong": f"{systems} of {len(self.final)}"},
                )
            )
        return mistakes

    def warnings(self) -> Iterator[str]:
        samples = {split: s.sample for each in self.scored.values() for split, s in each.items()}
        for split, sample in samples.items():
            if missing := [f"'{c}'" for k, c in enumerate(self.classes) if k not in sample.labels]:
                yield (
                    f"The {split} split has no clip of {listed(missing)}, "
                    "so its UAR is over the classes present."
                )

    def remarks(self) -> Iterator[str]:
        outcome = self.outcome
        if self.detection or self.thresholds:
            yield f"Sensitivity is the recall of '{self.classes[self.positive]}'."
        if outcome.threshold is not None:
            yield "Decisions follow the operating point that is saved in the model."
        elif self.thresholds:
            aim = "specificity" if outcome.sensitivity is None else "sensitivity"
            yield (
                f"Test decisions follow a threshold chosen on held-out {self.unit} for a {aim} of "
                f"{PERCENT.text(getattr(outcome, aim))}%. "
                "Dev figures and ranks take the likelier class."
            )

    def headline_figures(self) -> dict[str, Estimate]:
        if not self.detection:
            return {}
        found, positive = self.detection.figures["clip"][self.top], self.classes[self.positive]
        return {
            f"sensitivity to '{positive}'": found["sensitivity"],
            "specificity": found["specificity"],
        }

    def breakdown(self, system: str) -> Table | None:
        if len(self.classes) > MOST_CLASSES:
            return None
        counts = self._confusion(self.final[system])
        rows = [
            [name, *(str(count or "") for count in row)]
            for name, row in zip(self.classes, counts.tolist(), strict=True)
        ]
        header = ["True class ↓ Decision →", *self.classes]
        return Table(f"Confusions in {self.split} clips", header, rows, _shares(counts).tolist())

    def files(self) -> Iterator[tuple[str, str]]:
        yield from predictions.submissions(self)
        if self.detection:
            yield "detection.tsv", self.detection.tsv()

    @cached_property
    def detection(self) -> Detection | None:
        """None but for two classes that both have clips."""
        both = len(self.classes) == len(self.present) == 2
        return Detection(self, self.positive) if both else None

    def _operating_points(self, heldout: Scores) -> list[float]:
        """The threshold for clips, and that for speakers."""
        sample, aims = self.sample_of(heldout), (self.outcome.sensitivity, self.outcome.specificity)
        if len(np.unique(sample.labels)) < 2:
            raise UserError(
                "An operating point needs held-out clips of both classes. "
                "Put both in dev, or remove 'sensitivity' and 'specificity' from the conf."
            )
        posteriors, (cells, speakers) = sample.stack(heldout), self.speakers_of(sample)
        return [
            operating.operating_point(posteriors, sample.labels, self.positive, *aims),
            operating.operating_point(
                pool(cells, posteriors), speakers.labels, self.positive, *aims
            ),
        ]

    def _confusion(self, scored: Scored) -> Array:
        """Counts of clips, by true class and then by decision."""
        size = len(self.classes)
        cells = scored.sample.labels * size + scored.decisions
        return np.bincount(cells, minlength=size**2).reshape(size, size)

    def _classes_section(self) -> Section:
        rows = []
        for label in self.present:
            kept = np.flatnonzero(self.sample.labels == label)
            resampling = self.sample.part(kept).resampling
            figures = (str(resampling.mean(s.marks[kept])) for s in self.shown.values())
            rows.append([self.classes[label], str(len(kept)), *figures])
        tables = [Table(f"Recall by class {self.where}", ["Class", "Clips", *self.shown], rows)]
        shares = {name: _shares(self._confusion(self.final[name])) for name in self.ranks}
        if len(shares) > len(self.shown):
            recalls = {name: s.diagonal()[self.present].tolist() for name, s in shares.items()}
            tables.append(
                Table(
                    "Recall by class, for every system",
                    ["System", *(self.classes[label] for label in self.present)],
                    [[name, *map(PERCENT.text, row)] for name, row in recalls.items()],
                    list(recalls.values()),
                )
            )
        plots = [
            partial(class_plots.confusion, name, shares[name], self.classes)
            for name in self.shown
            if len(self.classes) <= MOST_CLASSES
        ]
        about = "Recall is the share of a class's clips that are given that class."
        about += " Each row of a confusion matrix shows where they went, in percent." * bool(plots)
        return Section("classes", "Classes", about, tables, plots)

    def _speakers_section(self) -> Section:
        about = (
            "A speaker's decision comes from the mean posteriors of their clips. "
            "One who has several classes gets a decision for each."
        )
        if self.thresholds and not self.is_evaluation:
            about += " Its threshold is chosen on the held-out speakers' own means."
        plots = []
        if np.median(np.bincount(self.sample.speakers)) >= FEWEST_CLIPS_EACH:
            plots.append(partial(class_plots.speakers, self.shown, self.chance))
            about += " A few speakers far below the rest are worth a listen in errors.html."
        return Section("speakers", "Speakers", about, [self.speaker_table()], plots)


def _shares(confusion: Array) -> Array:
    """A confusion matrix as shares of each true class, whose diagonal is the recalls."""
    return confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1)
