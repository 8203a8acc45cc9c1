"""An outcome, scored: what all targets share, and what each kind of target must add."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
from matplotlib.figure import Figure
from sklearn.model_selection import GroupKFold

from paraling.arrays import Array
from paraling.corpus.records import Utterance
from paraling.report.estimate import Difference, Estimate
from paraling.report.markup import Table
from paraling.report.metric import Metric
from paraling.report.outcome import Outcome, Scores
from paraling.report.sample import Sample, Scored, first_rows, pool

BASELINE = "baseline_svm"
BY_SPEAKER = " by speaker"
OWN_FOLDS = 5
"""A saved model has no training clips, so its shortcuts are cross-validated over this many."""


@dataclass(frozen=True)
class Section:
    """A part of the report. Its plots are drawn only when called."""

    id: str
    title: str
    about: str
    tables: Sequence[Table] = ()
    plots: Sequence[Callable[[], Figure]] = ()


@dataclass(frozen=True)
class Mistake:
    """A clip's label and a system's decision, each with a remark in small print."""

    clip: Utterance
    label: tuple[str, str]
    decision: tuple[str, str]
    more: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Effect:
    """How one voice measure goes with the labels, on the ``clips`` where it could be measured.

    Attributes:
        label: The class that is set against the others. Empty for a number.
        typical: Medians in the measure's own units, by their column in measures.tsv.
    """

    clips: int
    label: str
    typical: dict[str, float]
    size: Difference


class Results(ABC):
    """Every system's figures. ``ClassResults`` and ``NumberResults`` fill in the rest.

    Attributes:
        scored: By system and then split, for the splits that have labels.
        split: The one that the report is about: test, or dev where test labels are hidden.
        final: Each system on that split, which has the same ``sample`` for all.
        crossfit: Each system's cross-fitted dev figure, best first. A saved model has none.
        top: The system that ranks first.
    """

    metric_type: ClassVar[type[Metric]]
    with_intervals: ClassVar[tuple[str, ...]]
    """Those of ``figures`` that have an interval."""
    effect_name: ClassVar[str]
    effect_about: ClassVar[str]
    balanced_across: ClassVar[str]
    """What has the same mix of a column's levels once it is balanced."""
    mistakes_about: ClassVar[str]

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome
        # The order of the audio's fingerprints is one that no renaming changes.
        labelled = sorted(
            (u for u in outcome.corpus.utterances if u.label is not None),
            key=lambda u: (u.digest, u.name, u.source.start),
        )
        labels = outcome.target.encode([str(u.label) for u in labelled])
        self.metric = self.metric_type(labels)
        self.corpus = Sample(labelled, labels, self.metric, outcome.seed)
        self._samples: dict[frozenset[str], Sample] = {}
        self.scored = {
            system.name: {
                split: self._score(system.name, split, sample, sample.stack(system.scores[split]))
                for split in ("train_heldout", "dev", "test")
                if (sample := self.sample_of(system.scores.get(split, {})))
            }
            for system in outcome.systems
        }
        self.split = "test" if "test" in self.scored[outcome.systems[0].name] else "dev"
        self.final = {name: splits[self.split] for name, splits in self.scored.items()}
        self.sample = self.final[outcome.systems[0].name].sample
        crossfit = {s.name: self._value(s.name, s.crossfit) for s in outcome.systems if s.crossfit}
        order = sorted(crossfit, key=lambda name: -self.metric.sign * round(crossfit[name], 12))
        self.crossfit = {name: crossfit[name] for name in order}
        self.ranks = {name: rank for rank, name in enumerate(order or self.final, 1)}
        self.top = next(iter(self.ranks))

    # What each kind of target defines.

    @abstractmethod
    def decide(self, system: str, split: str, ids: Sequence[str], outputs: Array) -> Array:
        """The class number or the value for each row of a system's outputs.

        Args:
            split: With ``BY_SPEAKER`` after it where each row is the mean of a speaker's clips.
            ids: A clip of each row.
        """

    @abstractmethod
    def decision_column(self, heading: str, decisions: Array) -> dict[str, list[str]]:
        """The column that names each decision in a file, unless the outputs already do."""

    @abstractmethod
    def speaker_cells(self, clips: Sequence[Utterance]) -> Array:
        """A number from 0 for each clip, shared by those that make one decision by speaker."""

    @abstractmethod
    def pooled_labels(self, cells: Array, labels: Array) -> Array:
        """The label of each of the ``speaker_cells``."""

    @abstractmethod
    def label_text(self, label: float) -> str:
        """A class number or a number, as a file holds it."""

    @abstractmethod
    def figures(self, scored: Scored) -> dict[str, Estimate]:
        """The figures of results.tsv by their columns, beginning with the metric."""

    @abstractmethod
    def second_figure(self, scored: Scored) -> tuple[str, str]:
        """The name and the text of the figure that stands beside the metric in tables."""

    @abstractmethod
    def level_parts(self, sample: Sample) -> dict[str, Array]:
        """The rows of one level of a column whose own figure has a name, such as sensitivity."""

    @abstractmethod
    def describe(self, sample: Sample) -> dict[str, str]:
        """What the labels of a sample are like, as rows for the table of the corpus."""

    @property
    @abstractmethod
    def chance(self) -> float:
        """The metric of a system that knows nothing of the clip."""

    @abstractmethod
    def shortcut_marks(self, fitted: Array, labels: Array, scores: Array, truth: Array) -> Array:
        """The marks of a ridge regression on the target's goals.

        Args:
            fitted, labels: Its outputs on the clips that it was fitted on, and their labels.
            scores, truth: The same for the clips to mark.
        """

    @abstractmethod
    def effects(self, values: Array, sample: Sample) -> Iterator[Effect]:
        """How a voice measure, with these values on the sample's clips, goes with the labels."""

    @abstractmethod
    def sections(self) -> Iterator[Section]:
        """The parts of the report that only this kind of target has."""

    @abstractmethod
    def mistakes(self, most: int) -> list[Mistake]:
        """The top system's worst errors."""

    @abstractmethod
    def warnings(self) -> Iterator[str]:
        """What limits the conclusions."""

    @abstractmethod
    def remarks(self) -> Iterator[str]:
        """How to read the figures."""

    @abstractmethod
    def headline_figures(self) -> dict[str, Estimate]:
        """The top system's figures that follow the metric in the headline."""

    def breakdown(self, system: str) -> Table | None:
        """A table of one system's decisions, for its entry on the page."""
        return None

    def files(self) -> Iterator[tuple[str, str]]:
        """The paths and texts of the files that only this kind of target has."""
        yield from ()

    # What they share.

    def sample_of(self, ids: Iterable[str]) -> Sample:
        """Those of ``ids`` whose labels are known."""
        wanted = frozenset(ids)
        if wanted not in self._samples:
            rows = np.flatnonzero([id in wanted for id in self.corpus.ids])
            self._samples[wanted] = self.corpus.part(rows)
        return self._samples[wanted]

    def speakers_of(self, sample: Sample) -> tuple[Array, Sample]:
        """The ``speaker_cells`` of a sample, and a sample with one row for each."""
        cells = self.speaker_cells(sample.utterances)
        labels = self.pooled_labels(cells, sample.labels)
        return cells, replace(sample.part(first_rows(cells)), labels=labels)

    @property
    def is_evaluation(self) -> bool:
        """Whether a saved model is tested, so that nothing was trained on this corpus."""
        return not self.outcome.partitions[0][0]

    @property
    def is_challenge(self) -> bool:
        """Whether the papers' figures were measured on this very corpus and split."""
        outcome = self.outcome
        return outcome.corpus.challenge == outcome.recipe and len(outcome.partitions) == 1

    @property
    def has_speakers(self) -> bool:
        return self.outcome.corpus.speakers_known and not self.outcome.corpus.by_clip

    @property
    def unit(self) -> str:
        """What is counted as independent."""
        return "speakers" if self.has_speakers else "clips"

    @property
    def origin(self) -> str:
        """Where the systems come from."""
        outcome = self.outcome
        if self.is_evaluation:
            return f"the saved model {self.top}"
        return f"the {outcome.recipe} recipe, experiment {outcome.name}"

    @property
    def corpus_name(self) -> str:
        """The corpus, with what must stand beside every figure from it."""
        outcome = self.outcome
        flags = {
            "SYNTHETIC": outcome.corpus.synthetic,
            "test split pooled": outcome.pooled_test,
            "normalised by speaker": outcome.speaker_norm,
        }
        return outcome.corpus.name + "".join(f" ({flag})" for flag, on in flags.items() if on)

    @property
    def where(self) -> str:
        """The end of a table's title."""
        return f"on {self.corpus_name}, {self.split}"

    @property
    def references(self) -> list[str]:
        """The systems that the others are tested against."""
        return [name for name in dict.fromkeys([self.top, BASELINE]) if name in self.final]

    @property
    def shown(self) -> dict[str, Scored]:
        """The references on the report's split. Plots show only these."""
        return {name: self.final[name] for name in self.references}

    @cached_property
    def differences(self) -> dict[str, dict[str, Difference]]:
        """Each system's gain over each reference. The references meet once, under the last."""
        found: dict[str, dict[str, Difference]] = {}
        for place, reference in enumerate(self.references):
            against = self.final[reference].marks
            found[reference] = {
                name: self.sample.resampling.difference(scored.marks, against)
                for name, scored in self.final.items()
                if name not in self.references[place:]
            }
        return {reference: gains for reference, gains in found.items() if gains}

    @cached_property
    def by_speaker(self) -> dict[str, Scored]:
        """Each system's decisions from each speaker's mean outputs, if there are speakers."""
        if not self.has_speakers:
            return {}
        cells, speakers = self.speakers_of(self.sample)
        return {
            name: self._score(name, self.split + BY_SPEAKER, speakers, pool(cells, scored.outputs))
            for name, scored in self.final.items()
        }

    @property
    def speakers_have_several_clips(self) -> bool:
        """Whether figures by speaker can differ enough from those by clip to be worth showing."""
        return self.has_speakers and len(self.by_speaker[self.top].sample) < 0.9 * len(self.sample)

    def speaker_table(self) -> Table:
        rows = [
            [name, str(scored.score), self.second_figure(scored)[1]]
            for name, scored in self.by_speaker.items()
        ]
        top = self.by_speaker[self.top]
        header = ["System", self.metric.name, self.second_figure(top)[0]]
        return Table(f"{len(top.sample)} decisions by speaker {self.where}", header, rows)

    @cached_property
    def fold_of(self) -> dict[str, int]:
        """The number of the partition in which each test clip was tested, from 0."""
        return {id: k for k, (_, _, test) in enumerate(self.outcome.partitions) for id in test}

    @cached_property
    def tested(self) -> list[Utterance]:
        """The test clips, hidden labels too, in the order of the corpus's own names."""
        clips = (u for u in self.outcome.corpus.utterances if u.id in self.fold_of)
        return sorted(clips, key=lambda u: (u.name, u.source.start))

    @cached_property
    def fits(self) -> list[tuple[Sample, Array]]:
        """What a rival without audio may learn from, and the rows of ``sample`` that it then faces.

        That is train and dev in each partition, or train alone when dev is scored.
        """
        sample = self.sample
        if self.is_evaluation:
            if (folds := min(OWN_FOLDS, sample.groups.max() + 1)) < 2:
                return []
            splits = GroupKFold(folds).split(sample.labels, groups=sample.groups)
            return [(sample.part(fit), rows) for fit, rows in splits]
        position = {id: row for row, id in enumerate(sample.ids)}
        fits = []
        for train, dev, test in self.outcome.partitions:
            fit, faced = (train + dev, test) if self.split == "test" else (train, dev)
            if rows := [position[id] for id in faced if id in position]:
                fits.append((self.sample_of(fit), np.array(rows)))
        return fits

    def beats_chance(self, score: Estimate) -> bool:
        """Whether the whole interval is better than chance."""
        return all(self.metric.sign * (end - self.chance) > 0 for end in (score.low, score.high))

    def _score(self, system: str, split: str, sample: Sample, outputs: Array) -> Scored:
        return Scored(sample, outputs, self.decide(system, split, sample.ids, outputs))

    def _value(self, system: str, scores: Scores) -> float:
        sample = self.sample_of(scores)
        marks = self._score(system, "crossfit", sample, sample.stack(scores)).marks
        return float(self.metric.weights(sample.labels) @ marks)
