"""A trained system, loaded from its folder, that labels audio."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, overload

import numpy as np

from paraling import modelfolder, operating, targets
from paraling.arrays import Array, State
from paraling.corpus import inputs
from paraling.corpus.listing import Row
from paraling.corpus.options import Options
from paraling.dsp import traits
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.io import audio, statefile
from paraling.io.audio import Source
from paraling.nodes import graph
from paraling.nodes.base import Trainable
from paraling.nodes.running import apply_graph

DECLINED = "?"
"""The label of a clip that lies outside the model's limits."""

BATCH_SECONDS = 120

Clip = str | os.PathLike[str] | Source | tuple[Array, float]
"""An audio file, or samples (samples,) or (samples, channels) with their rate in Hz."""


@dataclass(frozen=True)
class Prediction:
    """A model's answer for one clip.

    Attributes:
        label: The class, or the number as text, or '?' where the model declines.
        scores: The posterior of each class; or ``value``, ``low`` and ``high`` for a number.
        reason: Why the model declines, if it does.
    """

    label: str
    scores: dict[str, float]
    reason: str | None = None

    def declined(self, reason: str | None) -> "Prediction":
        """The same scores with no decision, if there is a reason for that."""
        return replace(self, label=DECLINED, reason=reason) if reason else self


class Model:
    """A system with its ancestors. It uses the settings in its folder, and no conf.

    >>> model = Model("exp/default/szeged/model")
    >>> model.predict("clip.wav").label

    Attributes:
        manifest: What its model.yaml says.
        headers: The names of what ``cells`` gives.
        by_speaker: Whether it normalises over each speaker's clips.
        least_clips: How many clips of each speaker it needs.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self.manifest = manifest = modelfolder.read_manifest(self.folder)
        self.system, self.classes = manifest.system, manifest.classes
        self.synthetic = manifest.synthetic
        self.target = targets.named(manifest.target, manifest.classes)
        self.headers = ("label",) * self.target.has_classes + self.target.columns
        # Augmentation belongs to training.
        self._graph = graph.build({n: node | {"augment": []} for n, node in manifest.nodes.items()})
        if self.system not in self._graph or self._graph[self.system].node.yields != "scores":
            raise UserError(f"{self.folder} is damaged: it lacks its system, '{self.system}'")
        self._graph = graph.ancestry(self._graph, [self.system])
        by_speaker = [entry.node for entry in self._graph.values() if entry.node.by_speaker]
        self.by_speaker = bool(by_speaker)
        self.least_clips = max((getattr(node, "least_clips", 2) for node in by_speaker), default=1)
        self._states = {name: self._load(name, entry) for name, entry in self._graph.items()}
        # A first clip imports and compiles all that is needed, and shows up a damaged folder.
        self.predict(np.arange(RATE // 2) % 100 / 200, RATE)

    @overload
    def predict(  # type: ignore[overload-overlap]  # Text and arrays are iterable too.
        self, clip: Clip | Array, rate: float | None = None, *, always_decide: bool = False
    ) -> Prediction | Any: ...

    @overload
    def predict(
        self,
        clip: Iterable[Clip],
        rate: float | None = None,
        *,
        speakers: Iterable[object] | None = None,
        always_decide: bool = False,
    ) -> list[Prediction]: ...

    def predict(
        self,
        clip: Any,
        rate: float | None = None,
        *,
        speakers: Iterable[object] | None = None,
        always_decide: bool = False,
    ) -> Prediction | list[Prediction]:
        """The answer for a clip, or a list of answers for a list of clips or for a corpus.

        Args:
            clip: An audio file, a pair ``(samples, rate)``, samples alone, or a list of those; or a
                table, data directory or folder, whose clips are answered in its own order.
            rate: The sample rate in Hz of samples that are given alone.
            speakers: Each clip's speaker, for a model that normalises over speakers.
            always_decide: Whether to decide even on clips that lie outside the model's limits.
        """
        is_single = _is_clip(clip)
        clips = [clip] if is_single else list(clip)
        names = [""] * len(clips)
        if isinstance(clip, str | os.PathLike):
            rows = self.rows([os.fspath(clip)], Options())
            clips, names = [row.source for row in rows], [row.speaker for row in rows]
            is_single = clips == [Source(os.fspath(clip))]
        if speakers is not None:
            names = [str(speaker) for speaker in speakers]
        if len(names) != len(clips):
            raise UserError(f"there are {len(clips)} clips, but {len(names)} speakers")
        clips = [(c, rate) if rate and isinstance(c, np.ndarray) else c for c in clips]
        answers = []
        for answer in self.answers(clips, names, always_decide):
            if isinstance(answer, UserError):
                raise answer
            answers.append(answer)
        return answers[0] if is_single else answers

    def rows(self, arguments: Sequence[str], options: Options) -> list[Row]:
        """The clips of some files, folders and corpora.

        A folder stands for all its audio, unless the model needs the speakers that its table names.
        """
        return inputs.read(arguments, options, plain_folders=not self.by_speaker)

    def answers(
        self, clips: Sequence[Clip], speakers: Sequence[str], always_decide: bool = False
    ) -> Iterator[Prediction | UserError]:
        """Each clip's answer, or why it cannot be read, in order and a batch at a time.

        An empty speaker is unknown, and so has no other clips.
        """
        ready: dict[int, Prediction | UserError] = {}
        given = 0
        for group in self._groups(speakers):
            batch: dict[int, Array] = {}
            for number in group:
                try:
                    batch[number] = _samples(clips[number])
                except UserError as fault:
                    ready[number] = fault
                is_full = sum(map(len, batch.values())) >= BATCH_SECONDS * RATE
                if batch and (number == group[-1] or (is_full and not self.by_speaker)):
                    judged = self.judge(list(batch.values()), always_decide)
                    ready.update(zip(batch, judged, strict=True))
                    batch = {}
                while given in ready:
                    yield ready.pop(given)
                    given += 1

    def judge(self, clips: Sequence[Array], always_decide: bool = False) -> list[Prediction]:
        """The answers for clips of 16 kHz samples, which count as one speaker's."""
        try:
            outputs = apply_graph(self._graph, self._states, clips)[self.system]
            answers = [self.decide(output) for output in outputs]
        except (KeyError, IndexError, ValueError, RuntimeError) as error:
            raise UserError(
                f"the arrays of {self.folder} do not fit its settings: {error}"
            ) from error
        if always_decide:
            return answers
        too_few = None
        if len(clips) < self.least_clips:
            too_few = (
                f"the model normalises over each speaker's clips, and needs {self.least_clips} or "
                "more with their speaker named"
            )
        objections = (self.manifest.limits.objection(traits.measure(clip)) for clip in clips)
        return [a.declined(why or too_few) for a, why in zip(answers, objections, strict=True)]

    def decide(self, outputs: Array) -> Prediction:
        """The answer that the system's outputs for a clip give, at the model's operating point."""
        scores = dict(zip(self.target.columns, outputs.tolist(), strict=True))
        if not self.target.has_classes:
            return Prediction(f"{outputs[0]:.6g}", scores)
        choice: Array | int = int(outputs.argmax())
        positive, threshold = self.manifest.positive, self.manifest.threshold
        if positive and threshold is not None:
            choice = operating.decide(outputs, self.classes.index(positive), threshold)
        return Prediction(self.classes[int(choice)], scores)

    def cells(self, answer: Prediction) -> list[str]:
        """An answer in a table: the class and the posteriors, or the number and its interval."""
        return [answer.label, *(f"{answer.scores[name]:.6g}" for name in self.headers[1:])]

    def _load(self, name: str, entry: graph.Entry) -> State:
        entry.node.check()
        recorded = self.manifest.outside.get(name, "")
        if not entry.accepts(recorded):
            raise UserError(
                f"{self.folder} was trained with '{name}' from {recorded or 'the library'}, but "
                f"here it would come from {entry.outside() or 'the library'}. Install the former."
            )
        is_applied = isinstance(entry.node, Trainable) and entry.node.yields != "model"
        return statefile.read(self.folder / f"{name}.npz") if is_applied else {}

    def _groups(self, speakers: Sequence[str]) -> Iterable[Sequence[int]]:
        """The numbers of the clips that may share a batch."""
        if not self.by_speaker:
            return [range(len(speakers))]
        groups: dict[str | int, list[int]] = {}
        for number, speaker in enumerate(speakers):
            groups.setdefault(speaker or number, []).append(number)
        return groups.values()


def _is_clip(given: object) -> bool:
    """Whether it is one clip, and not several. An array of names is several."""
    if isinstance(given, np.ndarray):
        return given.dtype.kind not in "OU"
    is_pair = isinstance(given, tuple | list) and len(given) == 2
    return isinstance(given, str | os.PathLike | Source) or (
        is_pair and isinstance(given[1], int | float | np.number)  # type: ignore[index]
    )


def _samples(clip: Clip) -> Array:
    if isinstance(clip, str | os.PathLike):
        return audio.read(Source(os.fspath(clip)))
    if isinstance(clip, Source):
        return audio.read(clip)
    if isinstance(clip, np.ndarray):
        raise UserError("give the sample rate with an array of samples")
    if not _is_clip(clip):
        raise UserError(f"{clip!r:.60} is not a clip. Give a path, or a pair (samples, rate).")
    return audio.conform(*clip)
