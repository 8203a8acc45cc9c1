"""A trained system, loaded from its folder, that labels audio."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from paraling import modelfolder
from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.io import audio, statefile
from paraling.nodes import graph
from paraling.nodes.base import Trainable


@dataclass(frozen=True)
class Prediction:
    """The decision, and the posterior of each class."""

    label: str
    scores: dict[str, float]


class Model:
    """A system with its ancestors. It uses the settings in its folder, and no conf.

    >>> model = Model("exp/default/szeged/model")
    >>> model.predict("clip.wav").label
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        manifest = modelfolder.read_manifest(self.folder)
        self.system, self.classes = manifest.system, manifest.classes
        self.synthetic = manifest.synthetic
        self._graph = graph.build(manifest.nodes)
        if self.system not in self._graph or self._graph[self.system].node.yields != "scores":
            raise UserError(f"{self.folder} is damaged: it lacks its system, '{self.system}'")
        self._threads = ThreadpoolController()
        self._states = {}
        for name, entry in self._graph.items():
            entry.node.check()
            if entry.node.outside() != manifest.outside.get(name, ""):
                raise UserError(
                    f"{self.folder} was trained with '{name}' from {manifest.outside.get(name)}, "
                    f"but here it would come from {entry.node.outside()}. Install the former."
                )
            if entry.node.yields != "model":
                learnt = isinstance(entry.node, Trainable)
                self._states[name] = statefile.read(self.folder / f"{name}.npz") if learnt else {}
        # A first clip imports and compiles all that is needed, and shows up a damaged folder.
        self.predict(np.arange(RATE // 2) % 100 / 200, RATE)

    def predict(self, clip: str | os.PathLike[str] | Array, rate: int | None = None) -> Prediction:
        """Label an audio file, or samples (samples,) or (samples, channels) at ``rate`` Hz."""
        if not isinstance(clip, np.ndarray):
            samples = audio.read(audio.Source(os.fspath(clip)))
        elif rate is None:
            raise UserError("give the sample rate with an array of samples")
        else:
            samples = audio.conform(clip, rate)
        try:
            # Jobs have one thread. More would round sums otherwise, which some systems amplify.
            with self._threads.limit(limits=1, user_api="blas"):
                scores = self._scores(samples)
            by_class = dict(zip(self.classes, scores.tolist(), strict=True))
        except (KeyError, IndexError, ValueError, RuntimeError) as error:
            raise UserError(
                f"the arrays of {self.folder} do not fit its settings: {error}"
            ) from error
        return Prediction(self.classes[int(scores.argmax())], by_class)

    def _scores(self, samples: Array) -> Array:
        values = {graph.AUDIO: samples}
        for name, state in self._states.items():
            entry = self._graph[name]
            inputs = [[values[given]] for given in entry.inputs if given in values]
            (output,) = entry.node.apply(state, *inputs)
            # The recipe passes float32 through its arks, and the same rounding gives its scores.
            values[name] = np.asarray(output, dtype=np.float32)
            if not np.isfinite(values[name]).all():
                raise ValueError(f"{name} gave values that are not finite")
        return values[self.system]
