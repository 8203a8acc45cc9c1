"""Features of clips, each extracted once however many folds and settings ask for it."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from paraling.arrays import Array
from paraling.errors import UserError
from paraling.experiment.planner import code_of
from paraling.io import audio, files
from paraling.nodes import running
from paraling.nodes.base import Trainable
from paraling.nodes.graph import AUDIO, Graph, ancestry
from paraling.nodes.running import Lazy, Table

Clip = str | os.PathLike[str] | tuple[Array, float]
"""The path of an audio file, or samples and their rate."""

BATCH = 16


def as_clips(given: Iterable[Any]) -> list[Clip]:
    """A list, array or one-column frame of clips, as a list."""
    if isinstance(given, str | os.PathLike):
        raise UserError(f"give a list of clips, as in ['{given}']")
    if len(getattr(given, "shape", ())) == 2 and (rows := np.asarray(given)).shape[1] == 1:
        given = rows[:, 0]
    clips = list(given)
    for clip in clips:
        paired = isinstance(clip, tuple | list) and len(clip) == 2 and np.isscalar(clip[1])
        if not (paired or isinstance(clip, str | os.PathLike)):
            raise UserError(
                f"a clip is a path or a pair (samples, rate), not {type(clip).__name__}"
            )
    if not clips:
        raise UserError("there are no clips")
    return clips


def ids_of(clips: Sequence[Clip]) -> list[str]:
    """An utterance id for each clip. They sort as the clips stand."""
    return [f"clip-{number:08}" for number in range(len(clips))]


def extract(
    graph: Graph, clips: Sequence[Clip], memory: str | os.PathLike[str] | None, n_jobs: int | None
) -> dict[str, Table]:
    """A table, by ``ids_of``, for the audio and for each node that comes from a clip's audio alone.

    Features wait on disk, in ``memory`` or else in a folder that goes when this process ends.
    """
    features, keys = {}, {AUDIO: AUDIO}
    for name, entry in graph.items():
        learns = isinstance(entry.node, Trainable) or entry.node.by_speaker
        if not entry.inputs:
            raise UserError(f"'{name}' does not come from audio. Run it with paraling.run.")
        if not learns and all(given in keys for given in entry.inputs):
            made_of = code_of(entry.kind, False), entry.node.shaping(), entry.outside()
            features[name] = entry
            keys[name] = files.digest([made_of, [keys[given] for given in entry.inputs]])
    root = Path(memory or _temporary().name)
    stored = {name: root / keys[name] for name, e in features.items() if e.node.yields != AUDIO}
    by_id = dict(zip(ids_of(clips), clips, strict=True))
    names = {key: f"{_fingerprint(clip)}.npy" for key, clip in by_id.items()}
    lacking = {
        names[key]: clip
        for key, clip in by_id.items()
        if not all((folder / names[key]).is_file() for folder in stored.values())
    }
    batches = [list(lacking.items())[k : k + BATCH] for k in range(0, len(lacking), BATCH)]
    Parallel(n_jobs)(delayed(_store)(features, stored, dict(batch)) for batch in batches)

    def load(folder: Path, key: str) -> Array:
        return np.load(folder / names[key])

    tables = running.on_demand(features, Lazy(by_id, lambda key: _samples(by_id[key])))
    return tables | {name: Lazy(by_id, partial(load, folder)) for name, folder in stored.items()}


def _store(features: Graph, stored: dict[str, Path], clips: dict[str, Clip]) -> None:
    lacking = [n for n, at in stored.items() if not all((at / name).is_file() for name in clips)]
    samples = list(map(_samples, clips.values()))
    outputs = running.apply_graph(ancestry(features, lacking), {}, samples)
    for node in lacking:
        for name, output in zip(clips, outputs[node], strict=True):
            with files.atomic(stored[node] / name) as partial_file:
                np.save(partial_file, output)


def _samples(clip: Clip) -> Array:
    if isinstance(clip, str | os.PathLike):
        return audio.read(audio.Source(os.fspath(clip)))
    return audio.conform(*clip)


def _fingerprint(clip: Clip) -> str:
    if isinstance(clip, str | os.PathLike):
        path = str(Path(clip).resolve())
        return files.digest([path, audio.fingerprint([audio.Source(path)])])
    samples = np.ascontiguousarray(clip[0])
    content = hashlib.sha256(samples.tobytes()).hexdigest()
    return files.digest([content, samples.shape, samples.dtype.str, float(clip[1])])


@cache
def _temporary() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="paraling-")
