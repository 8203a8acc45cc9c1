"""The interface of every feature, transform, classifier and fusion.

A node is its settings, as typed fields with defaults. It knows nothing of paths, jobs or splits.
Planning imports every kind that a conf names, so a kind imports slow libraries (torch, scipy,
transformers) inside the methods that use them.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from paraling.arrays import Array, State
from paraling.nodes.examples import Examples

Form = Literal["audio", "frames", "vector", "scores", "model"]
"""What a node yields for a clip: float32 samples at 16 kHz with full scale 1, a matrix (frames,
values), a vector, or class posteriors. A model yields nothing; other nodes fit from its state."""


class Node(BaseModel, ABC):
    """One named part of a system.

    Class attributes:
        step: The program under ``steps/`` that runs this kind.
        takes: The form of each input. If ``repeats``, the last may stand any number of times.
        yields: The form of the output.
        memory_gb: What a job asks of the scheduler, enough for a corpus of the challenge's size.
        gpu: Whether a job can use a GPU.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    step: ClassVar[str]
    takes: ClassVar[tuple[Form, ...]]
    repeats: ClassVar[bool] = False
    yields: ClassVar[Form]
    memory_gb: ClassVar[int] = 2
    gpu: ClassVar[bool] = False

    @abstractmethod
    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterable[Array]:
        """An output per clip, from a batch of clips for each input that is not a model."""

    def check(self) -> None:
        """Raise ``UserError``, before any work is done, if something outside is missing."""

    def outside(self) -> str:
        """A fingerprint of anything outside the settings and the code that shapes the output."""
        return ""

    def shaping(self) -> dict[str, Any]:
        """The settings that shape the output: all but the paths that ``outside`` stands for."""
        return self.model_dump(mode="json")


class Feature(Node):
    """A node that learns nothing and treats each clip alone.

    It reports an awkward clip with ``log.info`` and a fixed text. Jobs count these in their log.
    """

    step = "extract_features"
    takes: ClassVar[tuple[Form, ...]] = ("audio",)

    @abstractmethod
    def extract(self, *inputs: Any, **unused: Any) -> Array:
        """Finite float32 output for one clip, from one read-only array per input."""

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterable[Array]:
        return map(self.extract, *inputs)


@dataclass
class Fitted:
    """What fitting gives. Clips are named by their index in the examples.

    Attributes:
        state: All that ``apply`` needs.
        chosen: The settings that tuning picked, for the report.
        heldout: Outputs from models that did not see the clip. They stand in for ``apply``.
        crossfit: The same, with the tuning blind to the clip's speaker too. Systems only.
        spent: Clips with biased outputs, which nodes downstream must leave out.
    """

    state: State
    chosen: dict[str, float | str] = field(default_factory=dict)
    heldout: dict[int, Array] = field(default_factory=dict)
    crossfit: dict[int, Array] = field(default_factory=dict)
    spent: Sequence[int] = ()


class Trainable(Node):
    """A node with a state. It says with ``log.warning`` when it scales itself down.

    One that is not ``supervised`` gets neither labels nor tuning clips.
    """

    supervised: ClassVar[bool] = True

    @abstractmethod
    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        """Learn from ``data``, drawing all randomness from ``rng``."""
