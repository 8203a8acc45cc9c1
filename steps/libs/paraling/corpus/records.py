"""A validated corpus, as every stage after the first sees it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from paraling.io.audio import Source

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class Utterance:
    """One clip.

    Attributes:
        id: Its Kaldi id.
        name: The corpus's own name for its file.
        label: None where the corpus hides it.
        fold: The corpus's own fold, if it gives one.
        digest: A fingerprint of the audio, whatever its name or place.
        rate: The sample rate of the original, in Hz.
        level: RMS level in dB below full scale.
        columns: The table's other columns, by lower-case header.
        group: Shared by all clips that no split or fold may part: those of one speaker, copies,
            overlapping segments and, without speakers, the segments of one recording. It is the
            speaker unless given.
    """

    id: str
    name: str
    source: Source
    speaker: str
    label: str | None
    split: str
    fold: str | None
    digest: str
    seconds: float
    rate: int
    level: float
    columns: dict[str, str] = field(default_factory=dict)
    group: str = ""

    def __post_init__(self) -> None:
        if not self.group:
            object.__setattr__(self, "group", self.speaker)


@dataclass(frozen=True)
class Corpus:
    """Utterances in the order of their ids, and what is known of the whole.

    Attributes:
        name: A short name for titles, such as the name of its folder.
        speakers_known: False if it names none. Each clip then has itself as its speaker.
        synthetic: Whether it is the demo corpus.
        challenge: 'addressee', 'cold' or 'snoring' if it is that real 2017 package.
        arffs: The organisers' feature files, if it has them.
        notes: What a reader of the results should know, in sentences that name no file or speaker.
        split_note: One more such sentence, if the recipe made the dev or test split. It does not
            hold for a cross-validation.
        target: What the labels are. Numbers too are text, which ``float`` reads.
        class_order: The classes in the order of a ComParE package, or else empty.
        own_test: Whether the corpus gave its test split.
        by_clip: Whether ``--no-speakers`` declared each clip to have its own speaker.
    """

    name: str
    utterances: tuple[Utterance, ...]
    speakers_known: bool = True
    synthetic: bool = False
    challenge: str | None = None
    arffs: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    split_note: str = ""
    target: Literal["class", "number"] = "class"
    class_order: tuple[str, ...] = ()
    own_test: bool = False
    by_clip: bool = False
