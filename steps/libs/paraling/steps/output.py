"""Doing a plain step's work, here or as jobs, so that its output appears whole or not at all.

As ``python -m paraling.steps.output FOLDER JOB``, this is the program that those jobs run.
"""

import importlib
import json
import math
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from paraling import cli, jobs
from paraling.errors import UserError
from paraling.io import ark, files

_WRITTEN = ".written"


class Request(BaseModel, ABC):
    """Work in plain values, which can be handed to a job. Its files are to end up in ``home``."""

    home: Path

    @abstractmethod
    def do(self, folder: Path, job: int, count: int) -> None:
        """Write into ``folder`` the share of job number ``job``, from 0, of ``count``."""

    def run(self, folder: Path, cmd: str | None, count: int, memory_gb: float) -> None:
        """Do all of it: in this process, or as ``count`` jobs."""
        if cmd is None and count == 1:
            return self.do(folder, 0, 1)
        (order := folder / "log" / "order").mkdir(parents=True)
        call = type(self).__module__, type(self).__name__, self.model_dump(mode="json"), count
        (order / "call.json").write_text(json.dumps(call))
        name, memory = type(self).__name__.lower(), math.ceil(memory_gb)
        array = jobs.JobArray(name, "paraling.steps.output", order, count, order.parent, memory)
        array.submit(cmd or "run.py")
        return files.remove(order)


def share(keys: Collection[str], job: int, count: int) -> list[str]:
    """The stretch of the sorted keys that falls to job number ``job``, from 0, of ``count``."""
    return sorted(keys)[len(keys) * job // count : len(keys) * (job + 1) // count]


@contextmanager
def writing(out: Path, reads: Sequence[Path]) -> Iterator[Path]:
    """A folder whose files move into ``out`` if the block ends.

    They replace those that a step last wrote there. The user's own files stay, so ``out`` may be a
    data directory.
    """
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file. The last argument is the folder to write.")
    old = json.loads((out / _WRITTEN).read_bytes()) if (out / _WRITTEN).is_file() else []
    read = {path.resolve() for path in reads}
    if old and (out.resolve() in read or read & {(out / name).resolve() for name in old}):
        raise UserError(f"{out} holds an input of this step, which would be lost. Name another.")
    beside = next(folder for folder in [out, *out.parents] if folder.is_dir())
    with tempfile.TemporaryDirectory(prefix=files.PARTIAL, dir=beside) as scratch:
        yield (folder := Path(scratch))
        new = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
        if lost := read & {(out / name).resolve() for name in new}:
            raise UserError(f"{lost.pop()} is an input, and would be lost. Name another folder.")
        # What says that there is an output goes first and comes last, should this be cut short.
        for name in sorted(map(Path, old), key=_is_index, reverse=True):
            files.remove(out / name)
        files.write_text(out / _WRITTEN, json.dumps(list(map(str, new))))
        for name in sorted(new, key=_is_index):
            (out / name).parent.mkdir(exist_ok=True)
            (folder / name).replace(out / name)


def join_tables(folder: Path, stem: str) -> None:
    """Replace the jobs' STEM.JOB.scp files by one STEM.scp."""
    parts = list(folder.glob(f"{stem}.*.scp"))
    places = {key: place for part in parts for key, place in ark.read_scp(part).items()}
    ark.write_scp(folder / f"{stem}.scp", places)
    for part in parts:
        part.unlink()


def _is_index(path: Path) -> bool:
    return path.suffix in (".scp", ".json")


def _serve(order: Path, job: str) -> None:
    module, name, fields, count = json.loads((order / "call.json").read_bytes())
    request = getattr(importlib.import_module(module), name)(**fields)
    request.do(order.parents[1], int(job) - 1, count)
    jobs.finish(order, job)


if __name__ == "__main__":
    cli.use_one_thread()
    cli.run(lambda: _serve(Path(sys.argv[1]), sys.argv[2]))
