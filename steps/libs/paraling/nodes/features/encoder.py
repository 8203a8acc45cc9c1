"""Embeddings from a pretrained speech encoder: Whisper, w2v-BERT, wav2vec 2.0, WavLM or HuBERT."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from paraling.arrays import Array, State
from paraling.dsp.grid import RATE
from paraling.io import pretrained
from paraling.nodes.base import Feature

_WEIGHTS = "weights with the fingerprint {}"


class Encoder(Feature):
    """The mean and deviation over time of every layer of a pretrained encoder.

    The vector is (1 + layers, 2, width) flattened, or without deviations (1 + layers, width). It
    begins with the input of the first layer.
    """

    step = "extract_embeddings"
    yields = "vector"
    memory_gb = 6
    gpu = True
    gpu_from_hours = 0

    model: str = Field(
        "openai/whisper-base", description="This is a name on the model hub, or a folder."
    )
    revision: str = Field("main", description="This branch or commit of a name on the hub is used.")
    window: float = Field(
        30, ge=1, le=30, description="A clip of more seconds than this is cut into equal pieces."
    )
    layers: int | None = Field(
        None, ge=1, description="The encoder stops after this many layers. By default all run."
    )
    deviations: bool = Field(True, description="Each layer's mean is followed by its deviation.")
    int8: bool = Field(
        False, description="On an x86 CPU the linear layers run in 8 bits, which is faster."
    )
    silent_frames: int = Field(
        0,
        ge=0,
        le=1500,
        description="Whisper was trained on clips padded to 30 s, and this many frames stand in "
        "for that silence. Other encoders need none.",
    )

    @field_validator("model")
    @classmethod
    def _absolute(cls, model: str) -> str:
        return str(Path(model).resolve()) if Path(model).is_dir() else model

    def check(self) -> None:
        self._folder()

    def outside(self) -> str:
        return _WEIGHTS.format(pretrained.fingerprint(self._folder()))

    def accepts(self, recorded: str) -> bool:
        former = pretrained.former_fingerprints(self._folder())
        return recorded == self.outside() or recorded in map(_WEIGHTS.format, former)

    def shaping(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"model", "revision"})

    def extract(self, audio: Array) -> Array:
        return next(self.apply({}, [audio]))

    def apply(self, state: State, *inputs: Sequence[Array]) -> Iterator[Array]:
        from paraling.learn import encoders

        encoder = encoders.load(self._folder(), self.layers, self.int8, self.silent_frames)
        for layers in encoders.pooled(encoder, inputs[0], int(self.window * RATE)):
            yield (layers if self.deviations else layers[:, 0]).ravel()

    def _folder(self) -> Path:
        return pretrained.locate(self.model, self.revision)
