"""All that scoring needs to know of a finished experiment."""

from dataclasses import dataclass, field

from paraling.arrays import Array
from paraling.corpus.records import Corpus

Scores = dict[str, Array]
"""Class posteriors by utterance id."""


@dataclass(frozen=True)
class System:
    """One row of the table.

    Attributes:
        scores: By split: 'dev', 'test' and, for a few systems, 'train_heldout'. Under
            cross-validation they are pooled over the folds.
        crossfit: Dev posteriors for which nothing was tuned on the clip's speaker. They rank.
        tuned_on_dev: Whether a setting, threshold or weight was chosen on dev, flattering it.
        published: The paper's UAR in percent, by split, on the challenge's corpus.
        chosen: What tuning picked, for each partition.
    """

    name: str
    kind: str
    scores: dict[str, Scores]
    crossfit: Scores
    tuned_on_dev: bool = False
    published: dict[str, float] = field(default_factory=dict)
    chosen: tuple[dict[str, float | str], ...] = ()


@dataclass(frozen=True)
class Outcome:
    """An experiment's systems, in the conf's order, and what they were run on.

    Attributes:
        classes: In the order of the scores, which is not alphabetical.
        partitions: The utterance ids of train, dev and test: one triple, or one for each fold.
        shortcuts: Columns of the corpus's table that the user wants checked as shortcuts.
        positive: For two classes, the one whose recall is the sensitivity. None means the rarer.
        curves: The loss per iteration of each trained node, on the first partition.
        frame_posteriors: The frame DNN's output (frames, classes) for a few test utterances.
        notes: Sentences on models that were scaled down, and the like.
    """

    name: str
    recipe: str
    corpus: Corpus
    classes: tuple[str, ...]
    systems: tuple[System, ...]
    partitions: tuple[tuple[list[str], list[str], list[str]], ...]
    seed: int = 0
    shortcuts: tuple[str, ...] = ()
    positive: str | None = None
    curves: dict[str, Array] = field(default_factory=dict)
    frame_posteriors: dict[str, Array] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
