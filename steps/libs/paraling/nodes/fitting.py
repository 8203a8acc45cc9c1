"""Fitting a node, and cross-fitting it so that systems can be ranked without flattery.

Dev speakers are dealt into ranking folds, the same for every node. For each fold, a node that dev
labels can reach is fitted again without that fold's clips, on inputs that were themselves made
without them. Its outputs are its *blind* table for that fold. A system's cross-fitted score for a
clip is the one in the blind table of the clip's own fold, so no choice at any depth saw its label.

A kind does nothing to get this right, since it is never given the hidden clips. The library's own
selectors offer ``Fitted.retune``, which chooses again from the scores that they already have.
"""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from paraling.arrays import Array, State
from paraling.io.files import digest
from paraling.nodes import running
from paraling.nodes.base import Outputs, Trainable
from paraling.nodes.examples import Examples, Rows, speaker_folds
from paraling.nodes.running import Table
from paraling.splits import encode
from paraling.targets import Classes, Target

RANKING_FOLDS = 5


@dataclass(frozen=True)
class Material:
    """The clips to learn from, by id.

    Attributes:
        labels: As ``target`` encodes them. An unsupervised node needs none.
        speakers: Empty if they are unknown. Train and dev then count as one speaker each.
    """

    train: Sequence[str]
    dev: Sequence[str] = ()
    labels: Mapping[str, float] = field(default_factory=dict)
    speakers: Mapping[str, str] = field(default_factory=dict)
    target: Target = Classes.numbered(1)  # noqa: RUF009 - it is frozen

    def without(self, clips: Collection[str]) -> Self:
        """The same, less some clips."""
        train, dev = ([key for key in side if key not in clips] for side in (self.train, self.dev))
        return replace(self, train=train, dev=dev)

    def ranking_folds(self) -> list[set[str]]:
        """The dev clips of each ranking fold."""
        dev = sorted(self.dev)
        speakers = encode([self.speakers.get(key) for key in dev])
        fold = speaker_folds(speakers, np.ones(len(dev), bool), RANKING_FOLDS)
        return [{dev[i] for i in np.flatnonzero(fold == k)} for k in np.unique(fold)]


@dataclass(frozen=True)
class Input:
    """One input of a node that is being fitted.

    Attributes:
        blind: Its blind table for each ranking fold, or none if no dev label has shaped it.
        copies: Its table for each augmentation.
    """

    table: Table
    blind: Sequence[Table] = ()
    copies: Sequence[Table] = ()


@dataclass
class Trained:
    """A ``Fitted`` whose clips are named by id, with its blind tables and cross-fitted scores."""

    state: State
    chosen: dict[str, float | str]
    tuned: bool
    spent: list[str]
    heldout: Table
    shown: dict[str, Table]
    blind: list[Table]
    crossfit: Table


def fit(
    name: str,
    node: Trainable,
    inputs: Sequence[Input],
    models: Sequence[State],
    material: Material,
    seed: int,
    cross_fit: bool = False,
) -> Trained:
    """Fit a node on those clips of ``material`` that all its inputs have.

    Its randomness comes from ``seed``, its name and the ids of the training clips.
    """
    entropy = int(digest([seed, name, sorted(material.train)])[:12], 16)
    ids, data = _examples(node, inputs, models, material)
    fitted = node.fit(data, np.random.default_rng(entropy))

    def refitted(fold: int, hidden: set[str]) -> Table:
        blind = [replace(i, table=i.blind[fold]) if i.blind else i for i in inputs]
        seen, examples = _examples(node, blind, models, material.without(hidden))
        again = node.fit(examples, np.random.default_rng(entropy))
        outputs = _by_id(seen, again.heldout)
        wanted = hidden if node.yields == "scores" else {*material.train, *material.dev}
        rest = sorted(wanted - outputs.keys() - {seen[i] for i in again.spent})
        tables = [given.table for given in blind]
        rest = [key for key in rest if all(key in table for table in tables)]
        return outputs | dict(running.apply(name, node, again.state, tables, rest))

    blind: list[Table] = []
    crossfit: dict[str, Array] = {}
    inherited = any(given.blind for given in inputs)
    if cross_fit and (inherited or node.reads_dev(data.speakers_known)):
        for fold, hidden in enumerate(material.ranking_folds()):
            with _quietly():
                if fitted.retune and not inherited:
                    blind.append(_by_id(ids, fitted.retune(np.array([k in hidden for k in ids]))))
                else:
                    blind.append(refitted(fold, hidden))
            if node.yields == "scores":
                crossfit |= {key: blind[-1][key] for key in sorted(hidden)}
    return Trained(
        fitted.state,
        fitted.chosen,
        tuned=fitted.tuned and bool(data.tuning.any()),
        spent=[ids[i] for i in fitted.spent],
        heldout=_by_id(ids, fitted.heldout),
        shown={split: _by_id(ids, outputs) for split, outputs in fitted.shown.items()},
        blind=blind,
        crossfit=crossfit,
    )


def _examples(
    node: Trainable, inputs: Sequence[Input], models: Sequence[State], material: Material
) -> tuple[list[str], Examples]:
    known = bool(material.speakers)
    dev = set(material.dev) if node.reads_dev(known) else set()
    ids = [k for k in sorted({*material.train, *dev}) if all(k in i.table for i in inputs)]
    labels = np.array([material.labels[key] if node.supervised else 0 for key in ids])
    copies = zip(*(given.copies for given in inputs), strict=True)
    return ids, Examples(
        inputs=tuple(Rows(given.table.__getitem__, ids) for given in inputs),
        labels=labels,
        speakers=encode([material.speakers.get(key, key in dev) for key in ids]),
        tuning=np.array([key in dev for key in ids], bool),
        target=material.target,
        speakers_known=known,
        models=tuple(models),
        copies=tuple(tuple(Rows(table.__getitem__, ids) for table in copy) for copy in copies),
    )


def _by_id(ids: Sequence[str], outputs: Outputs) -> dict[str, Array]:
    return {ids[i]: np.asarray(outputs[i], np.float32) for i in sorted(outputs)}


@contextmanager
def _quietly() -> Iterator[None]:
    """What a node says of a blind fit is not true of the model that is kept."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)
