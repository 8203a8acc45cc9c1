"""What all classifiers share: choosing settings on held-out speakers, calibration and the refit."""

import logging
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from paraling.arrays import Array, State
from paraling.learn import selection
from paraling.nodes.base import Fitted, Form, Trainable
from paraling.nodes.examples import Examples
from paraling.splits import inner_folds

log = logging.getLogger(__name__)

Candidate = dict[str, float]


class Classifier(Trainable):
    """A system that offers candidate settings and leaves the choice to the selector."""

    step = "train_classifiers"
    yields: ClassVar[Form] = "scores"

    tune: Literal["dev", "folds"] = Field(
        "dev", description="Choose on dev by UAR, or on speaker folds of train and dev by log loss"
    )
    folds: int = Field(5, ge=2, description="Speaker folds for out-of-fold scores")
    refit: bool = Field(True, description="Fit the chosen setting again on train and dev")
    threshold: bool = Field(False, description="With two classes, shift for the best held-out UAR")
    calibrate: bool = Field(True, description="Scale the posteriors' sharpness on held-out clips")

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
        """Scores (clips, classes) on a log scale, of which the largest is the decision."""

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterable[Array]:
        return selection.posteriors(self.score(state, *inputs), state["scale"], state["offset"])

    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        candidates = self.candidates()
        pairs = self._held_out_pairs(data, rng)
        scores, states = [], []
        for fit, hold in pairs:
            states = list(self.train(data.subset(fit), candidates, rng))
            inputs = data.subset(hold).inputs
            scores.append([self.score(state, *inputs) for state in states])
        held = np.concatenate([hold for _, hold in pairs])
        trial = selection.Trial(
            np.concatenate(scores, axis=1, dtype=np.float64),
            data.labels[held],
            by="uar" if self.tune == "dev" else "loss",
            threshold=self.threshold,
            calibrate=self.calibrate,
        )
        if not trial.can_tune():
            log.warning("dev has one class, so nothing was tuned")
        choice = trial.choose()
        chosen = candidates[choice.index]
        if self.refit or len(pairs) > 1:
            (state,) = self.train(data, [chosen], rng)
        else:
            state = states[choice.index]
        crossfit = trial.cross_fitted(data.speakers[held], self.folds, rng)
        return Fitted(
            state | {"scale": np.array(choice.scale), "offset": choice.offset},
            chosen=dict(chosen),
            heldout=dict(zip(held.tolist(), trial.posteriors(choice), strict=True)),
            crossfit=dict(zip(held.tolist(), crossfit, strict=True)),
        )

    def _held_out_pairs(
        self, data: Examples, rng: np.random.Generator
    ) -> list[tuple[Array, Array]]:
        if self.tune == "folds":
            if pairs := inner_folds(data.labels, data.speakers, self.folds, rng):
                return pairs
            log.warning("a class has one speaker, so settings come from dev and not from folds")
        return [data.sides()]
