"""The store: an immutable folder for each finished task, shared by all experiments.

A folder holds what ``nodefolder`` wrote, the task's ``log``, and ``info.json``.
"""

import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from paraling.io import files

if TYPE_CHECKING:  # A step with nothing to do ends before numpy could be imported.
    from paraling.io import ark
    from paraling.nodefolder import NodeFolder

OUTPUT = "output"
"""The stem of the table of a task that applies a node."""


class Store:
    """The tasks' outputs under one folder."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def finished(self) -> set[str]:
        """The ids of all finished tasks."""
        return {name for name in self._names() if not name.startswith(files.PARTIAL)}

    def info(self, task: str) -> dict[str, Any]:
        """What a task noted: its time, memory, warnings and the size of each file."""
        return json.loads((self.root / task / "info.json").read_bytes())

    def fitted(self, task: str) -> "NodeFolder":
        """The folder of a task that fits a node."""
        from paraling.nodefolder import NodeFolder

        return NodeFolder(self.root / task)

    def spent(self, tasks: Iterable[str]) -> set[str]:
        """The clips that some tasks that fit nodes have spent."""
        return {key for task in tasks for key in self.fitted(task).facts["spent"]}

    def outputs(self, tasks: Iterable[str]) -> "ark.Table":
        """The joined outputs of tasks that apply a node."""
        from paraling.io import ark

        return ark.Table.own(*(self.root / task / f"{OUTPUT}.scp" for task in tasks))

    def size(self, task: str) -> int:
        """The bytes that a task's folder takes."""
        return sum(path.stat().st_size for path in (self.root / task).iterdir())

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A new folder, which is removed afterwards unless it has been moved."""
        folder = self.root / f"{files.PARTIAL}{uuid.uuid4().hex[:12]}"
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            files.remove(folder)

    @contextmanager
    def making(self, task: str) -> Iterator[Path]:
        """A folder that becomes the task's if the block ends. Of two makers, the first wins."""
        with self.scratch() as folder:
            yield folder
            try:
                folder.rename(self.root / task)
            except OSError:
                if not (self.root / task).is_dir():
                    raise

    def seal(self, folder: Path, info: dict[str, Any]) -> None:
        """Write the ``info`` of a task that is being made, with what ``drop_damaged`` goes by."""
        # An scp file changes its size when the store moves.
        sizes = {p.name: p.stat().st_size * (p.suffix != ".scp") for p in folder.iterdir()}
        del sizes["log"]
        (folder / "info.json").write_text(json.dumps(info | {"sizes": sizes}))

    def drop_damaged(self, tasks: Iterable[str]) -> None:
        """Remove those of ``tasks`` that have lost or cut a file, so that they are made again."""
        for task in self.finished().intersection(tasks):
            try:
                sizes = self.info(task)["sizes"].items()
                whole = all((self.root / task / n).stat().st_size >= size for n, size in sizes)
            except (FileNotFoundError, ValueError):
                whole = False
            if not whole:
                files.remove(self.root / task)

    def sweep(self) -> None:
        """Remove what killed runs left half made. The caller holds the lock."""
        for name in set(self._names()) - self.finished():
            files.remove(self.root / name)

    def _names(self) -> list[str]:
        return os.listdir(self.root) if self.root.is_dir() else []  # noqa: PTH208
