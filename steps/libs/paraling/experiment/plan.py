"""A plan as plain data. Steps read it without importing any node, and so start at once."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from paraling.corpus.stamp import signature
from paraling.errors import UserError
from paraling.io import files


@dataclass(frozen=True)
class Instance:
    """A node with all that it depends on: a feature of the corpus, or a node of one partition.

    Attributes:
        description: Its kind, the names of its inputs and its settings.
        code: The fingerprint of the source that does its tasks.
        inputs: The keys of the instances that it reads, or 'audio'.
        fit: The task that fits it, if it learns.
        applies: The tasks that apply it.
    """

    name: str
    description: dict[str, Any]
    step: str
    form: str
    memory_gb: int
    gpu: bool
    code: str
    outside: str
    inputs: list[str]
    seed: int | None
    fit: str | None
    applies: list[str]

    def tasks(self) -> list[str]:
        """Its own tasks, the fit first."""
        return [self.fit, *self.applies] if self.fit else self.applies


@dataclass(frozen=True)
class Task:
    """Fitting an instance, or applying it to some clips. Its id is its folder in the store.

    Attributes:
        clips: The key of a set in the plan's ``Clips``.
        tuning: For a supervised fit, the key of the set to tune on.
        shard: Its number, if the instance's clips are split over tasks.
    """

    instance: str
    clips: str
    tuning: str | None = None
    shard: int | None = None


@dataclass(frozen=True)
class Plan:
    """Tasks by id and instances by key, each after all that it needs.

    Attributes:
        partitions: For each partition, the key of each node's instance. The last makes the models.
        wanted: The nodes that this run must finish.
        report: What stage 8 needs besides scores.
    """

    instances: dict[str, Instance]
    tasks: dict[str, Task]
    partitions: dict[str, dict[str, str]]
    systems: list[str]
    wanted: list[str]
    classes: list[str]
    device: str
    report: dict[str, Any] = field(default_factory=dict)

    def keys_of(self, names: Iterable[str]) -> list[str]:
        """The instances of some nodes, on every partition, in the plan's order."""
        chosen = set(names)
        return [key for key, instance in self.instances.items() if instance.name in chosen]

    def tasks_of(self, names: Iterable[str]) -> list[str]:
        """The tasks of some nodes, on every partition, in the plan's order."""
        return [task for key in self.keys_of(names) for task in self.instances[key].tasks()]

    def lineage(self, key: str) -> list[str]:
        """An instance and its ancestors, in the plan's order."""
        needed = {key}
        for other in reversed(self.instances):
            if other in needed:
                needed.update(self.instances[other].inputs)
        return [other for other in self.instances if other in needed]

    def needs(self, task_id: str) -> Iterator[str]:
        """The tasks whose outputs a task reads."""
        task = self.tasks[task_id]
        instance = self.instances[task.instance]
        if instance.fit and instance.fit != task_id:
            yield instance.fit
        for key in filter(self.instances.__contains__, instance.inputs):
            for other in self.instances[key].tasks():
                shard = self.tasks[other].shard
                if task.shard is None or shard in (None, task.shard):
                    yield other

    def save(self, folder: Path) -> None:
        """Write the plan into a folder."""
        files.write_text(folder / "tasks.json", json.dumps(self, default=vars))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the plan that ``save`` wrote."""
        if not (folder / "tasks.json").is_file():
            raise UserError(f"{folder.parent} is not an experiment: run.sh has made no plan there")
        plain = json.loads((folder / "tasks.json").read_bytes())
        plain["instances"] = {key: Instance(**i) for key, i in plain["instances"].items()}
        plain["tasks"] = {key: Task(**task) for key, task in plain["tasks"].items()}
        return cls(**plain)


@dataclass(frozen=True)
class Clips:
    """What jobs may know of the corpus, by utterance id. No test label is here.

    Attributes:
        sources: The fields of each clip's ``audio.Source``.
        speakers: Empty if the corpus names none.
        sets: The lists of ids that tasks name.
        seen: The size and date of each audio file when the clips were saved.
    """

    sources: dict[str, dict[str, Any]]
    names: dict[str, str]
    labels: dict[str, int]
    speakers: dict[str, str]
    sets: dict[str, list[str]]
    seen: dict[str, list[int]] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        """Write the clips beside their plan."""
        paths = {s["location"] for s in self.sources.values() if not s["is_command"]}
        seen = {path: _size_and_date(path) for path in sorted(paths)}
        files.write_text(folder / "clips.json", json.dumps(vars(self) | {"seen": seen}))

    def require_unchanged(self, key: str) -> None:
        """Refuse audio that has changed since the plan, lest it be stored as what it was."""
        path = self.sources[key]["location"]
        if path in self.seen and _size_and_date(path) != self.seen[path]:
            raise UserError(f"{path} has changed since the run was planned. Start from --stage 0.")

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what ``save`` wrote."""
        return cls(**json.loads((folder / "clips.json").read_bytes()))


def _size_and_date(path: str) -> list[int]:
    # Without the ctime, since a cluster's nodes may each hold their own copy of the corpus.
    return (signature(path) or [])[:2]
