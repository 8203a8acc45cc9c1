"""What all classifiers share: choosing settings on held-out speakers, calibration and the refit."""

import logging
import zlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, Literal, Self, final

import numpy as np
from pydantic import Field

from paraling import splits, targets
from paraling.arrays import Array, State
from paraling.learn.selection import Choice, Selector, middle
from paraling.nodes.base import Fitted, Form, Outputs, Trainable
from paraling.nodes.examples import Examples
from paraling.targets import Calibration

log = logging.getLogger(__name__)

Candidate = dict[str, float]

SPEAKERS_FOR_OFFSETS = 10
CLIPS_A_SPEAKER = 20
"""What is assumed, where a corpus names no speakers, to tell whether there are enough."""


class Classifier(Trainable):
    """A system that offers candidate settings and leaves the choice to the selector.

    Class attributes:
        shows_train: Whether the results have a row for its training clips, as 'train_heldout'.
    """

    step = "train_classifiers"
    yields: ClassVar[Form] = "scores"
    shows_train: ClassVar[bool] = False

    tune: Literal["dev", "folds"] = Field(
        "dev",
        description="Choose the settings on dev by the figure of merit, or by the loss on folds "
        "of the speakers of train and dev together",
    )
    folds: int = Field(5, ge=2, description="The number of folds for `tune: folds`")
    refit: bool = Field(True, description="Fit the chosen setting again on train and dev")
    threshold: bool = Field(
        False, description="With two classes, move the threshold to the best held-out UAR"
    )
    calibrate: bool = Field(True, description="Scale the scores to fit the held-out clips")
    offsets: bool = Field(
        False,
        description="With two classes and ten held-out speakers of each, also shift the scores so "
        "that neither class is favoured",
    )

    def candidates(self) -> list[Candidate]:
        """Settings to compare. The middle one is used where nothing can be tuned."""
        return [{}]

    @abstractmethod
    def train(
        self, data: Examples, candidates: Sequence[Candidate], rng: np.random.Generator
    ) -> Iterator[State]:
        """A state for each candidate, in order, from all of ``data``, sharing work between them."""

    @abstractmethod
    def score(self, state: State, *inputs: Sequence[Array]) -> Array:
        """Scores (clips, classes) on a log scale or, for numbers, values (clips, 1)."""

    def held_out_scores(self, data: Examples, held: Array, rng: np.random.Generator) -> Array:
        """Scores (candidates, clips, width) for the clips of a mask, from models of the others.

        A kind overrides this only to share work between the folds of one fit.
        """
        others = data.subset(np.flatnonzero(~held)).augmented()
        states = list(self.train(others, self.candidates(), rng))
        return self.score_each(states, *data.subset(np.flatnonzero(held)).inputs)

    def score_each(self, states: Sequence[State], *inputs: Sequence[Array]) -> Array:
        """The scores (candidates, clips, width) of the states from one call of ``train``."""
        return np.array([self.score(state, *inputs) for state in states])

    def calibration(self) -> Calibration:
        """What the selector may fit to the held-out scores."""
        return Calibration(self.calibrate, self.offsets, self.threshold)

    def for_all_clips(self) -> Self:
        return self.model_copy(update={"refit": True})

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterable[Array]:
        return targets.of_state(state).outputs(self.score(state, *inputs), state)

    @final
    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        search = _Search(self, data, int(rng.integers(2**62)))
        everything = np.ones(len(data), bool)
        if not search.folds:
            log.warning("no speaker can be held out, so nothing was tuned")
            (state,) = search.train(everything, [search.candidates[middle(len(search.candidates))]])
            fixed = search.selector.fixed(self.score_each([state], *data.inputs))
            return Fitted(state | fixed.calibration, tuned=False)
        choice, heldout = search.choose(hidden=~everything)
        if not (can_tune := data.target.can_tune(data.labels[list(heldout)])):
            log.warning("dev has one class, so nothing was tuned")
        chosen = search.candidates[choice.index]
        if search.kept:
            state = search.kept[choice.index]
        else:
            (state,) = search.train(everything, [chosen])
        moves_decisions = len(search.candidates) > 1 or choice.calibration["offset"].any()
        fitted = Fitted(
            state | choice.calibration,
            chosen=dict(chosen),
            tuned=bool(can_tune and moves_decisions),
            heldout=heldout,
            retune=lambda hidden: search.choose(hidden)[1],
        )
        if self.shows_train:
            train, _ = data.sides()
            outputs = self.apply(fitted.state, *data.subset(train).inputs)
            fitted.shown["train_heldout"] = dict(zip(train.tolist(), outputs, strict=True))
        return fitted


class _Search:
    """The candidates' held-out scores. Each set of clips is trained on once, however often asked.

    Attributes:
        folds: Masks of the clips that are held out together: dev, or each fold of speakers.
        kept: Each candidate's state from train alone, if the node is not to be refitted.
    """

    def __init__(self, node: Classifier, data: Examples, seed: int) -> None:
        self.node, self.data, self.seed = node, data, seed
        self.candidates = node.candidates()
        by_dev = node.tune == "dev"
        self.selector = Selector(data.target, "error" if by_dev else "loss", node.calibration())
        dev = [data.tuning] if data.tuning.any() else []
        self.folds = (by_dev and dev) or self._speaker_folds() or dev
        if dev and self.folds is dev and not by_dev:
            log.warning("a class has one speaker, so settings come from dev and not from folds")
        self.kept: list[State] = []
        self._scores: dict[bytes, Array] = {}
        if len(self.folds) == 1 and not node.refit:
            self.kept = self.train(~data.tuning, self.candidates)
            inputs = data.subset(np.flatnonzero(data.tuning)).inputs
            self._scores[data.tuning.tobytes()] = node.score_each(self.kept, *inputs)

    def train(self, clips: Array, candidates: Sequence[Candidate]) -> list[State]:
        """Train on the clips of a mask, and on their copies."""
        data = self.data.subset(np.flatnonzero(clips)).augmented()
        return list(self.node.train(data, candidates, self._rng(clips)))

    def choose(self, hidden: Array) -> tuple[Choice, Outputs]:
        """The choice and the held-out outputs, with no use of the labels of the ``hidden`` clips.

        Their whole fold is left out of every training. Where dev is the one fold, that is free.
        With several, the model without folds j and k serves both when j is hidden and when k is.
        """
        unseen = hidden
        if hidden.any():
            unseen = next((fold for fold in self.folds if fold[hidden].all()), hidden)
        held, parts = [], []
        for clips in [unseen, *(fold & ~unseen for fold in self.folds)]:
            if clips.any() and self._can_train(~(left_out := clips | unseen)):
                held.append(np.flatnonzero(clips))
                parts.append(self._held_out(left_out)[:, clips[left_out]])
        indices, scores = np.concatenate(held), np.concatenate(parts, axis=1)
        labels, seen = self.data.labels[indices], ~hidden[indices]
        if self.data.target.can_tune(labels[seen]):
            choice = self._selector_for(indices[seen]).choose(scores[:, seen], labels[seen])
        else:
            choice = self.selector.fixed(scores)
        outputs = self.data.target.outputs(scores[choice.index], choice.calibration)
        return choice, dict(zip(indices.tolist(), outputs, strict=True))

    def _selector_for(self, clips: Array) -> Selector:
        """An offset that is fitted on a few speakers is their own bias, and so is left out."""
        data = self.data
        voices = data.speakers[clips] if data.speakers_known else clips // CLIPS_A_SPEAKER
        strata = data.target.strata(data.labels[clips])
        fewest = min(len(np.unique(voices[strata == k])) for k in np.unique(strata))
        if fewest >= SPEAKERS_FOR_OFFSETS:
            return self.selector
        return replace(self.selector, free=replace(self.selector.free, offsets=False))

    def _held_out(self, clips: Array) -> Array:
        if (key := clips.tobytes()) not in self._scores:
            self._scores[key] = self.node.held_out_scores(self.data, clips, self._rng(~clips))
        return self._scores[key].astype(np.float64)

    def _rng(self, clips: Array) -> np.random.Generator:
        """Training on some clips draws the same numbers whatever was trained before."""
        return np.random.default_rng([self.seed, zlib.crc32(clips.tobytes())])

    def _speaker_folds(self) -> list[Array]:
        """Folds that leave every class to train on. Labels shape them only if they must."""
        data = self.data
        folds = data.folds(self.node.folds)
        if not all(self._can_train(~fold) for fold in folds):
            strata, rng = data.target.strata(data.labels), np.random.default_rng(0)
            pairs = splits.inner_folds(strata, data.speakers, self.node.folds, rng)
            folds = [np.isin(np.arange(len(data)), hold) for _, hold in pairs]
        return folds

    def _can_train(self, clips: Array) -> bool:
        return self.data.target.can_train(self.data.labels[clips])
