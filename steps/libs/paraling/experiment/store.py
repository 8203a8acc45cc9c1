"""The store: an immutable folder for each finished task, shared by all experiments.

A folder holds ``info.json``, ``log``, the ``state.npz`` of a fit, and tables. A table is an ark and
the offsets of its keys. It names no path, so the store can be moved.
"""

import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from paraling.io import files

Places = dict[str, tuple[Path, int]]
"""The ark and offset of each utterance."""

STATE = "state.npz"


class Store:
    """The tasks' outputs under one folder."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def finished(self) -> set[str]:
        """The ids of all finished tasks."""
        return {name for name in self._names() if not name.startswith(files.PARTIAL)}

    def info(self, task: str) -> dict[str, Any]:
        """What a task noted: its time, memory, warnings, chosen settings and spent clips."""
        return json.loads((self.root / task / "info.json").read_bytes())

    def table(self, task: str, name: str) -> Places:
        """One of a task's tables: 'output' of an apply, or 'heldout' or 'crossfit' of a fit."""
        ark = self.root / task / f"{name}.ark"
        offsets = json.loads(ark.with_suffix(".json").read_bytes())
        return {key: (ark, offset) for key, offset in offsets.items()}

    def outputs(self, tasks: Iterable[str]) -> Places:
        """The joined outputs of tasks that apply a node."""
        return {key: place for task in tasks for key, place in self.table(task, "output").items()}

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

    def sweep(self) -> None:
        """Remove what killed runs left half made. The caller holds the lock."""
        for name in set(self._names()) - self.finished():
            files.remove(self.root / name)

    def _names(self) -> list[str]:
        return os.listdir(self.root) if self.root.is_dir() else []  # noqa: PTH208
