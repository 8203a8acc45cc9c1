"""An experiment's folder: its plan, and views of the store under names that people can read."""

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from paraling.experiment.plan import Clips, Plan
from paraling.experiment.store import Store
from paraling.io import files

_STAMP = ".stamp"
_RESULTS = (
    *("results.tsv", "results.txt", "results.tex", "RESULTS.md", "details.md", "record.yaml"),
    *("shortcuts.tsv", "detection.tsv", "decisions.json", "*/test/predictions.*"),
    *("report.html", "errors.html", "figures.pdf"),
)


class Experiment:
    """The folder DIR/exp/NAME. All in it but the plan can be made again from the store."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.plan_folder = self.path / "plan"
        self.store = Store(self.path.parent / "store")

    @cached_property
    def plan(self) -> Plan:
        """Its tasks."""
        return Plan.load(self.plan_folder)

    @cached_property
    def clips(self) -> Clips:
        """What its jobs know of the corpus."""
        return Clips.load(self.plan_folder)

    def finished(self) -> list[str]:
        """The nodes whose tasks are all in the store, and whose inputs' tasks are too."""
        done = self.store.finished()
        unfinished: set[str] = set()
        for instance in self.plan.instances.values():
            if not done.issuperset(instance.tasks()) or unfinished.intersection(
                instance.description["inputs"]
            ):
                unfinished.add(instance.name)
        return [
            name for name in next(iter(self.plan.partitions.values())) if name not in unfinished
        ]

    def view(self, name: str) -> Path:
        """The folder that shows a node's outputs."""
        return self.path / (name if name in self.plan.systems else f"feats/{name}")

    def view_key(self, name: str) -> str:
        """A fingerprint of what a node's view should hold."""
        return files.digest([self.plan.tasks_of([name]), self.plan.classes])

    def results(self) -> list[Path]:
        """The files of stage 8 that are present."""
        return [path for pattern in _RESULTS for path in self.path.glob(pattern)]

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
    if not (folder / _STAMP).is_file():
        return None
    mark = json.loads((folder / _STAMP).read_bytes())
    return mark["key"] if all((folder / name).exists() for name in mark["contents"]) else None
