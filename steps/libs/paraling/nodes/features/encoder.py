"""Embeddings from a pretrained speech encoder: Whisper, wav2vec 2.0, WavLM or HuBERT."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from paraling.arrays import Array
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.io.files import digest, file_digest
from paraling.nodes.base import Feature

_FILES = ["config.json", "preprocessor_config.json", "model*.safetensors*"]
_SHA256 = re.compile("[0-9a-f]{64}")


class Encoder(Feature):
    """The mean and deviation over time of every layer of a pretrained encoder."""

    step = "extract_embeddings"
    yields = "vector"
    memory_gb = 6
    gpu = True

    model: str = Field("openai/whisper-base", description="A name on the model hub, or a folder")
    revision: str = Field("main", description="The branch or commit, for a name on the hub")
    window: float = Field(30, ge=1, le=30, description="Longer clips are cut up, in seconds")

    @field_validator("model")
    @classmethod
    def _absolute(cls, model: str) -> str:
        return str(Path(model).resolve()) if Path(model).is_dir() else model

    def check(self) -> None:
        _locate(self.model, self.revision)

    def outside(self) -> str:
        folder = _locate(self.model, self.revision)
        paths = [path.resolve() for pattern in _FILES for path in folder.glob(pattern)]
        # The hub's cache names a large file by its SHA-256, which saves reading it.
        prints = [p.name[:16] if _SHA256.fullmatch(p.name) else file_digest(p) for p in paths]
        return f"weights with the fingerprint {digest(sorted(prints))}"

    def shaping(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"model", "revision"})

    def extract(self, audio: Array) -> Array:
        from paraling.learn.encoders import pooled

        return pooled(_locate(self.model, self.revision), audio, int(self.window * RATE)).ravel()


@cache
def _locate(model: str, revision: str) -> Path:
    """The model's folder. A copy in the hub's cache is used as it is, so jobs need no network."""
    if not find_spec("transformers"):
        raise UserError("kind 'encoder' needs an extra: run pip install '.[encoders]' in the clone")
    if Path(model).is_dir():
        folder = Path(model)
    else:
        from huggingface_hub import snapshot_download, try_to_load_from_cache

        try:
            cached = try_to_load_from_cache(model, "model.safetensors", revision=revision)
            if isinstance(cached, str):
                return Path(cached).parent
            folder = Path(snapshot_download(model, revision=revision, allow_patterns=_FILES))
        except Exception as error:  # The hub passes on the errors of its HTTP library too.
            raise UserError(
                f"the encoder '{model}' is no folder, and the model hub did not give it "
                f"({str(error).strip().splitlines()[0]}). Check the name, or run 'hf download "
                f"{model} --local-dir FOLDER' where there is a network and set 'model: FOLDER'."
            ) from None
    if lacking := [pattern for pattern in _FILES if not any(folder.glob(pattern))]:
        raise UserError(f"the encoder '{model}' lacks {' and '.join(lacking)}")
    return folder
