"""An experiment's folder: its plan, and views of the store under names that people can read."""

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from paraling.experiment.plan import Plan, Roster
from paraling.experiment.store import Store
from paraling.io import files

_STAMP = ".stamp"


class Experiment:
    """The folder DIR/exp/NAME. All in it but the plan can be made again from the store."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.plan_folder = self.path / "plan"
        self.data = self.path.parents[1] / "data"
        self.store = Store(self.path.parent / "store")

    @cached_property
    def plan(self) -> Plan:
        """Its tasks."""
        return Plan.load(self.plan_folder)

    @cached_property
    def roster(self) -> Roster:
        """What its jobs know of the corpus."""
        return Roster.load(self.plan_folder)

    def finished(self) -> list[str]:
        """The nodes whose tasks are all in the store, and whose inputs' tasks are too."""
        done = self.store.finished()
        unfinished: set[str] = set()
        for instance in self.plan.instances.values():
            inputs = instance.description["inputs"]
            if not done.issuperset(instance.tasks()) or unfinished.intersection(inputs):
                unfinished.add(instance.name)
        names, *_ = self.plan.partitions.values()
        return [name for name in names if name not in unfinished]

    def view(self, name: str) -> Path:
        """The folder that shows a node's outputs."""
        return self.path / (name if name in self.plan.systems else f"feats/{name}")

    def table(self, name: str, partition: str) -> Path:
        """The scp file of a node's outputs: feats.scp, or one for each partition if they differ."""
        keys = {keys[name] for keys in self.plan.partitions.values()}
        shared = len(keys) == 1 and self.plan.form(keys.pop()) != "scores"
        return self.view(name) / f"{'feats' if shared else partition}.scp"

    def view_key(self, name: str) -> str:
        """A fingerprint of what a node's view should hold."""
        model = self.plan.report["model"] if name in self.plan.systems else None
        return files.digest([self.plan.tasks_of([name]), self.plan.classes, model])

    def refresh_views(self) -> None:
        """Write the view of each finished node that lacks a current one."""
        for name in self.finished():
            if stamped(self.view(name)) != self.view_key(name):
                from paraling.experiment.views import write_view

                write_view(self, name)

    def results(self) -> list[Path]:
        """The files of stage 8 that are present."""
        return [path for pattern in self.plan.report["files"] for path in self.path.glob(pattern)]

    def views(self) -> list[Path]:
        """The views that are present, whether or not the plan has their nodes."""
        marks = [*self.path.glob(f"*/{_STAMP}"), *self.path.glob(f"feats/*/{_STAMP}")]
        return [mark.parent for mark in marks]

    def results_key(self) -> str:
        """A fingerprint of what the results should hold: every system that is finished."""
        keys = [self.view_key(name) for name in self.finished() if name in self.plan.systems]
        return files.digest([keys, self.plan.report])


def stamp(folder: Path, key: str, contents: Iterable[Path]) -> None:
    """Mark ``folder`` as holding ``contents`` made for ``key``."""
    names = [str(path.relative_to(folder)) for path in contents]
    files.write_text(folder / _STAMP, json.dumps({"key": key, "contents": names}))


def stamped(folder: Path) -> str | None:
    """The key of a folder's stamp, or None if it has none or any of its contents is gone."""
    mark = _read_stamp(folder)
    whole = all((folder / name).exists() for name in mark.get("contents", ()))
    return mark.get("key") if whole else None


def _read_stamp(folder: Path) -> dict[str, Any]:
    return json.loads((folder / _STAMP).read_bytes()) if (folder / _STAMP).is_file() else {}
