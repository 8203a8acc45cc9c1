"""The interface of every feature, transform, classifier and fusion.

A node is its settings, as typed fields with defaults. It knows nothing of paths, jobs or splits.
Planning imports every kind that a conf names, so a kind imports slow libraries (torch, scipy,
transformers) inside the methods that use them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from paraling.arrays import Array, State
from paraling.nodes.examples import Examples

if TYPE_CHECKING:
    from paraling.corpus.records import Corpus

Form = Literal["audio", "frames", "vector", "scores", "model"]
"""What a node yields for a clip: float32 samples at 16 kHz with full scale 1, a matrix (frames,
values), a vector, or class posteriors. A model yields nothing; other nodes fit from its state."""


class Node(BaseModel, ABC):
    """One named part of a system.

    Class attributes:
        step: The program under ``steps/`` that runs this kind.
        takes: The form of each input. If ``repeats``, the last may stand any number of times.
        yields: The form of the output.
        provides: What the output means, such as 'pitch', where other kinds rely on that.
        expects: What each input must provide, or '' where anything of its form will do.
        frame_shift: The seconds from one frame of the output to the next, if they are regular.
        by_speaker: Whether each batch of ``apply`` must be all the clips of one speaker.
        memory_gb: What a job asks of the scheduler, unless ``memory`` knows better.
        gpu: Whether a job can use a GPU.
        gpu_from_hours: The size of corpus from which one job on a GPU should replace many on cores.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    step: ClassVar[str]
    takes: ClassVar[tuple[Form, ...]]
    repeats: ClassVar[bool] = False
    yields: ClassVar[Form]
    provides: ClassVar[str] = ""
    expects: ClassVar[tuple[str, ...]] = ()
    frame_shift: ClassVar[float | None] = None
    by_speaker: ClassVar[bool] = False
    memory_gb: ClassVar[int] = 2
    gpu: ClassVar[bool] = False
    gpu_from_hours: ClassVar[float] = 1.0

    @abstractmethod
    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterable[Array]:
        """An output per clip, from a batch of clips for each input that is not a model."""

    def dimension(self) -> int | None:
        """The values in a vector or frame of the output, if the settings alone decide that."""
        return len(self.value_names()) or None

    def value_names(self) -> tuple[str, ...]:
        """A name for each of those values, or none."""
        return ()

    def named(self, vector: Array) -> dict[str, float]:
        """An output's values as people read them. One that could not be measured is NaN."""
        names = self.value_names() or [f"value_{k + 1}" for k in range(len(vector))]
        return dict(zip(names, vector.tolist(), strict=True))

    def memory(self, clips: int, seconds: float) -> float:
        """The gigabytes that a job needs, to learn from so many clips and seconds in all."""
        return self.memory_gb

    def for_numbers(self) -> "Node | None":
        """The node that takes its place where labels are numbers, or None if it needs classes."""
        return self

    def for_corpus(self, corpus: "Corpus") -> Self:
        """The node with any setting that was left for the corpus to give."""
        return self

    def for_all_clips(self) -> Self:
        """The node as it is for a model that no test awaits, which may then learn from dev too."""
        return self

    def check(self) -> None:
        """Raise ``UserError``, before any work is done, if something outside is missing."""

    def outside(self) -> str:
        """A fingerprint of anything outside the settings and the code that shapes the output."""
        return ""

    def accepts(self, recorded: str) -> bool:
        """Whether a model that recorded this fingerprint of the outside can run here."""
        return recorded == self.outside()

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


Outputs = dict[int, Array]
"""A node's output for some of the examples, by their index."""


@dataclass
class Fitted:
    """What fitting gives.

    Attributes:
        state: All that ``apply`` needs.
        chosen: The settings that tuning picked, for the report.
        tuned: Whether dev labels chose anything that moves a decision, and so flatter dev figures.
        heldout: Outputs from models that did not see the clip. They stand in for ``apply``.
        shown: The scores for a row of the results, by its split, where ``heldout`` is not those.
        spent: Clips with biased outputs, which nodes downstream must leave out.
        retune: From a mask of dev clips to the outputs that there would be without their labels.
            It saves cross-fitting from fitting again. Only the library's own selectors give one.
    """

    state: State
    chosen: dict[str, float | str] = field(default_factory=dict)
    tuned: bool = True
    heldout: Outputs = field(default_factory=dict)
    shown: dict[str, Outputs] = field(default_factory=dict)
    spent: Sequence[int] = ()
    retune: Callable[[Array], Outputs] | None = None


class Trainable(Node):
    """A node with a state. It says with ``log.warning`` when it scales itself down.

    One that is not ``supervised`` gets neither labels nor dev clips.
    """

    supervised: ClassVar[bool] = True

    @abstractmethod
    def fit(self, data: Examples, rng: np.random.Generator) -> Fitted:
        """Learn from ``data``, drawing all randomness from ``rng``."""

    def reads_dev(self, speakers_known: bool) -> bool:
        """Whether it is given dev clips. One that is not need not be cross-fitted."""
        return self.supervised

    def for_numbers(self) -> Node | None:
        return None if self.supervised else self
