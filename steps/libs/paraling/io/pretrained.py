"""The files of a pretrained model, in a folder or on the model hub, and their fingerprint."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from paraling.errors import UserError
from paraling.io.files import digest, file_digest

CONFIG, WEIGHTS, INDEX = "config.json", "model.safetensors", "model.safetensors.index.json"
PREPROCESSORS = ("preprocessor_config.json", "processor_config.json")
"""A feature extractor's settings. transformers 5 saves those of a whole processor in the second."""

DOWNLOADS = [CONFIG, *PREPROCESSORS, WEIGHTS, INDEX, "model-*-of-*.safetensors"]

_CONVERSION = """\
Only safetensors are read, since a pytorch_model.bin can hold code. If you trust its makers, \
convert it once and set 'model: FOLDER':
  from transformers import AutoFeatureExtractor, AutoModel
  AutoModel.from_pretrained({model!r}).save_pretrained("FOLDER")
  AutoFeatureExtractor.from_pretrained({model!r}).save_pretrained("FOLDER")"""


@cache
def locate(model: str, revision: str) -> Path:
    """The model's folder. A whole copy in the hub's cache is used, so jobs need no network."""
    if not find_spec("transformers"):
        raise UserError("kind 'encoder' needs an extra: run pip install '.[encoders]' in the clone")
    folder = Path(model) if Path(model).is_dir() else _from_hub(model, revision)
    if lacking := _lacking(folder):
        remedy = _CONVERSION.format(model=model) if lacking == [WEIGHTS] else ""
        raise UserError(f"the encoder '{model}' lacks {' and '.join(lacking)}. {remedy}".strip())
    return folder


def fingerprint(folder: Path) -> str:
    """A digest of the contents of the model's files, wherever they lie and however they came."""
    return _combined(_files(folder))


def former_fingerprints(folder: Path) -> Iterator[str]:
    """What saved models of format 1 may hold for the same files.

    Those covered unused weights too. After a download through Xet, they took each large file's
    name in the hub's cache for its SHA-256, though that name is its Xet hash.
    """
    settings = [folder / CONFIG, *folder.glob(PREPROCESSORS[0])]
    weights = sorted(folder.glob("model*.safetensors*"))
    yield _combined(settings + weights)
    from hf_xet import hash_files

    large = [path for path in weights if path.suffix == ".safetensors"]
    small = [file_digest(path) for path in settings + weights if path not in large]
    yield digest(sorted(small + [info.hash[:16] for info in hash_files(list(map(str, large)))]))


def _from_hub(model: str, revision: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(model, CONFIG, revision=revision)
        if isinstance(cached, str) and not _lacking(Path(cached).parent):
            return Path(cached).parent
        return Path(snapshot_download(model, revision=revision, allow_patterns=DOWNLOADS))
    except Exception as error:  # The hub passes on the errors of its HTTP library too.
        raise UserError(
            f"the encoder '{model}' is no folder, and the model hub did not give it "
            f"({str(error).strip().splitlines()[0]}). Check the name, or run 'hf download "
            f"{model} --local-dir FOLDER' where there is a network and set 'model: FOLDER'."
        ) from None


def _files(folder: Path) -> list[Path]:
    """The files that transformers reads, whether or not they are there."""
    present = [name for name in PREPROCESSORS if (folder / name).is_file()]
    weights = [WEIGHTS]
    if (folder / INDEX).is_file() and not (folder / WEIGHTS).is_file():
        try:
            shards = json.loads((folder / INDEX).read_bytes())["weight_map"].values()
        except (ValueError, KeyError):
            raise UserError(f"{folder / INDEX} is damaged. Download the model again.") from None
        weights = [INDEX, *sorted(set(shards))]
    return [folder / name for name in (CONFIG, (present or PREPROCESSORS)[0], *weights)]


def _lacking(folder: Path) -> list[str]:
    return [path.name for path in _files(folder) if not path.is_file()]


def _combined(paths: list[Path]) -> str:
    return digest(
        sorted(_digest(path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths)
    )


@cache
def _digest(path: Path, *version: int) -> str:
    """Weights take seconds to read, so a process reads each version of a file once."""
    return file_digest(path)
