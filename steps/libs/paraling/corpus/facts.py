"""Decoding every clip once, to prove that it can be and to learn its length, level and identity."""

import contextlib
import hashlib
import json
import math
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paraling.corpus import copies, progress
from paraling.corpus.stamp import Stamp
from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.fingerprints import source_digest
from paraling.io import audio, decode, files
from paraling.io.audio import Source

SILENCE = -120.0


class Facts(NamedTuple):
    """``digest`` covers the decoded samples, so a WAV and its FLAC have the same.

    ``sketch`` holds the int8 values of ``copies.sketch``, by which an MP3 of them is known too.
    """

    digest: str
    seconds: float
    rate: int
    level: float
    constant: bool
    sketch: bytes = bytes(copies.SIZE)


def gather(
    sources: Iterable[Source], stamp: Stamp, cache: Path, threads: int
) -> dict[Source, Facts | UserError]:
    """The facts of each clip, or its refusal. A file is read only if it is new or changed."""
    version = source_digest(__name__)
    cached = _load(cache, version)
    results: dict[Source, Facts | UserError] = {}
    keys: dict[Source, str] = {}
    recordings = defaultdict(list)
    for source in dict.fromkeys(sources):
        if source.is_command:
            for path in _files_named(source.location):
                stamp.add_large(path)
        else:
            signature = stamp.add_large(source.location)
            keys[source] = f"{signature} {source!r}"
        if keys.get(source) in cached:
            results[source] = cached[keys[source]]
        else:
            recordings[source.location].append(source)
    if recordings:
        try:
            results.update(_measure_all(list(recordings.values()), threads))
        finally:  # An interrupted or refused run need not start from nothing.
            good = {keys[s]: f for s, f in results.items() if s in keys and isinstance(f, Facts)}
            files.write_text(cache, json.dumps({version: good}, default=bytes.hex))
    return results


def _load(cache: Path, version: str) -> dict[str, Facts]:
    with contextlib.suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        rows = json.loads(cache.read_bytes())[version]
        return {key: Facts._make([*row[:-1], bytes.fromhex(row[-1])]) for key, row in rows.items()}
    return {}


def _files_named(command: str) -> Iterator[str]:
    with contextlib.suppress(ValueError, OSError):
        yield from (str(Path(w).absolute()) for w in shlex.split(command) if Path(w).is_file())


def _measure_all(
    recordings: list[list[Source]], threads: int
) -> Iterator[tuple[Source, Facts | UserError]]:
    size = min(64, math.ceil(len(recordings) / (4 * threads)))
    batches = [recordings[i : i + size] for i in range(0, len(recordings), size)]
    with (
        progress.bar("Reading audio", sum(map(len, recordings))) as bar,
        ThreadPoolExecutor(threads) as pool,
    ):
        for batch in pool.map(_measure_batch, batches):
            bar.update(len(batch))
            yield from batch


def _measure_batch(recordings: list[list[Source]]) -> list[tuple[Source, Facts | UserError]]:
    try:
        return [(source, _measure(source)) for segments in recordings for source in segments]
    finally:
        decode.forget()


def _measure(source: Source) -> Facts | UserError:
    try:
        samples, rate = audio.read_with_rate(source)
    except UserError as error:
        return UserError(str(error))  # The original's traceback would keep its samples alive.
    blocks = (samples[i : i + decode.BLOCK] for i in range(0, len(samples), decode.BLOCK))
    power = sum(float(block @ block) for block in blocks) / len(samples)
    return Facts(
        digest=hashlib.sha256(samples.data).hexdigest()[:16],
        seconds=len(samples) / RATE,
        rate=rate,
        level=round(10 * math.log10(max(power, 10 ** (SILENCE / 10))), 3),
        constant=bool(samples.min() == samples.max()),
        sketch=copies.sketch(samples).astype(np.int8).tobytes(),
    )
