"""All that scoring needs to know of a finished experiment, or of a saved model's evaluation."""

from dataclasses import dataclass, field
from typing import Any

from paraling.arrays import Array
from paraling.corpus.records import Corpus
from paraling.targets import Target

Scores = dict[str, Array]
"""A system's outputs by utterance id: class posteriors, or a value and its 90% interval."""


@dataclass(frozen=True)
class System:
    """One row of the table.

    Attributes:
        scores: By split: 'dev', 'test' and, for a few systems, 'train_heldout'. Under
            cross-validation they are pooled over the folds. A saved model has only 'test'.
        crossfit: Dev scores for which nothing was tuned on the clip's speaker. They rank.
        tuned_on_dev: Whether a setting, threshold or weight was chosen on dev, flattering it.
        published: The paper's UAR in percent, by split, on the challenge's corpus.
        chosen: What tuning picked, for each partition.
        heldout: For each partition, the scores of the clips that its fit held out. The operating
            point is chosen on them.
        exact_crossfit: False if some choice behind ``crossfit`` did see the scored speakers.
        nodes: The kind, inputs and settings of the system and of each of its ancestors, by name.
            A classifier that was trained on altered copies too names them under 'augment'.
    """

    name: str
    kind: str
    scores: dict[str, Scores]
    crossfit: Scores = field(default_factory=dict)
    tuned_on_dev: bool = False
    published: dict[str, float] = field(default_factory=dict)
    chosen: tuple[dict[str, float | str], ...] = ()
    heldout: tuple[Scores, ...] = ()
    exact_crossfit: bool = True
    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """An experiment's systems, in the conf's order, and what they were run on.

    Attributes:
        target: What is predicted. Classes stand in the order of the scores.
        partitions: The utterance ids of train, dev and test: one triple, or one for each fold.
            Where a saved model is evaluated, train and dev are empty.
        title: The user's own heading for the report.
        shortcuts: Columns of the corpus's table to check as shortcuts, even if they seem unsuited.
        positive: For two classes, the one whose recall is the sensitivity. By default,
            ``operating.positive_class`` picks it.
        sensitivity, specificity: The operating point that the user asked for, if any.
        threshold: The operating point of a saved model, on the posterior of ``positive``.
        prevalence: The share of ``positive`` among those on whom the system would be used.
        measures: Named voice measures, by name and then by utterance id, for train and dev.
        declined: The test clips that a saved model declines, each with the reason in a word or two.
        pooled_test: Whether cross-validation pooled the corpus's own test split with the rest.
        speaker_norm: Whether features were normalised over each speaker's clips.
        curves: The loss per iteration of each trained node, on the first partition.
        frame_posteriors: The frame DNN's output (frames, classes) for a few test utterances.
        notes: Sentences on models that were scaled down, and the like.
    """

    name: str
    recipe: str
    corpus: Corpus
    target: Target
    systems: tuple[System, ...]
    partitions: tuple[tuple[list[str], list[str], list[str]], ...]
    seed: int = 0
    title: str | None = None
    shortcuts: tuple[str, ...] = ()
    positive: str | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    threshold: float | None = None
    prevalence: float | None = None
    measures: dict[str, dict[str, float]] = field(default_factory=dict)
    declined: dict[str, str] = field(default_factory=dict)
    pooled_test: bool = False
    speaker_norm: bool = False
    curves: dict[str, Array] = field(default_factory=dict)
    frame_posteriors: dict[str, Array] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
