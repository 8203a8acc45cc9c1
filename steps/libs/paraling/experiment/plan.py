"""A plan as plain data. Steps read it without importing any node, and so start at once."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, Self

from paraling.errors import UserError
from paraling.io import files
from paraling.io.locations import version

PROFILE, MEASURES = "profile", "voice_report"
"""Features of every run: what a model keeps of its training audio, and the report's measures."""


@dataclass(frozen=True)
class Instance:
    """A node with all that it depends on: a feature of the corpus, or a node of one partition.

    Attributes:
        description: Its kind, the names of its inputs and its settings.
        gpu: Whether its jobs should have a GPU each, where there are any.
        code: The fingerprint of the source that does its tasks.
        inputs: The keys of the instances that it reads, or 'audio'.
        copies: For each augmentation, the keys of the instances that stand for those inputs.
        fit: The task that fits it, if it learns.
        state: The task whose state it is applied with: ``fit``, or for a copy the original's.
        applies: The tasks that apply it.
    """

    name: str
    description: dict[str, Any]
    step: str
    form: str
    memory_gb: int
    gpu: bool
    by_speaker: bool
    code: str
    outside: str
    inputs: list[str]
    copies: list[list[str]]
    fit: str | None
    state: str | None
    applies: list[str]

    def tasks(self) -> list[str]:
        """Its own tasks, the fit first."""
        return [self.fit, *self.applies] if self.fit else self.applies


@dataclass(frozen=True)
class Task:
    """Fitting an instance, or applying it to some clips. Its id is its folder in the store.

    Attributes:
        clips: The key of a set in the plan's ``Roster``.
        dev: For a supervised fit, the key of the set to tune on.
        cross_fit: Whether the fit also makes the blind tables from which systems are ranked.
        shard: Its number, if the instance's clips are split over tasks.
    """

    instance: str
    clips: str
    dev: str | None = None
    cross_fit: bool = False
    shard: int | None = None


@dataclass(frozen=True)
class Plan:
    """Tasks by id and instances by key, each after all that it needs.

    Attributes:
        wanted: The nodes that this run must finish.
        target: Its kind. The ``classes``, if it has any, stand in the order of the scores.
        own_kinds: The folder of the user's own kinds.
        partitions: For each partition, the key of each node's instance. The last makes the models.
        sides: For each partition, the keys of its train, dev and test sets.
        report: What stage 8 needs besides scores.
    """

    systems: list[str]
    wanted: list[str]
    target: str
    classes: list[str]
    seed: int
    device: str
    own_kinds: str
    instances: dict[str, Instance] = field(default_factory=dict)
    tasks: dict[str, Task] = field(default_factory=dict)
    partitions: dict[str, dict[str, str]] = field(default_factory=dict)
    sides: dict[str, list[str]] = field(default_factory=dict)
    report: dict[str, Any] = field(default_factory=dict)

    def form(self, key: str) -> str:
        """What an instance, or the audio, yields."""
        return self.instances[key].form if key in self.instances else key

    def fits(self, keys: Iterable[str]) -> list[str]:
        """The tasks that fit some instances."""
        return [fit for key in keys if (fit := self.instances[key].fit)]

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
        if instance.state and instance.state != task_id:
            yield instance.state
        copies = instance.copies if task_id == instance.fit else []
        for key in filter(self.instances.__contains__, chain(instance.inputs, *copies)):
            for other in self.instances[key].tasks():
                shard = self.tasks[other].shard
                if task.shard is None or shard in (None, task.shard):
                    yield other

    def through_last_fit(self, tasks: Sequence[str]) -> list[str]:
        """The fits among some tasks, with those of the others that a fit must wait for."""
        kept = set(self.fits(self.tasks[task].instance for task in tasks))
        for task in reversed(tasks):
            if task in kept:
                kept.update(self.needs(task))
        return [task for task in tasks if task in kept]

    def save(self, folder: Path) -> None:
        """Write the plan into a folder."""
        files.write_text(folder / "tasks.json", json.dumps(self, default=vars))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the plan that ``save`` wrote."""
        if not (folder / "tasks.json").is_file():
            raise UserError(f"{folder.parent} is not an experiment: run.sh has made no plan there")
        plain = json.loads((folder / "tasks.json").read_bytes())
        if "sides" not in plain:
            raise UserError(f"an earlier release planned {folder.parent}. Run run.sh on it again.")
        plain["instances"] = {key: Instance(**i) for key, i in plain["instances"].items()}
        plain["tasks"] = {key: Task(**task) for key, task in plain["tasks"].items()}
        return cls(**plain)


@dataclass(frozen=True)
class Roster:
    """What jobs may know of the corpus, by utterance id. No test label is here.

    Attributes:
        sources: The fields of each clip's ``audio.Source``.
        labels: Those of train and dev, as the target encodes them.
        groups: What no inner split of train and dev may part. Empty if speakers are unknown.
        sets: The lists of ids that tasks name.
        seen: The size and date of each audio file when the roster was saved.
    """

    sources: dict[str, dict[str, Any]]
    names: dict[str, str]
    speakers: dict[str, str]
    labels: dict[str, float]
    groups: dict[str, str]
    sets: dict[str, list[str]] = field(default_factory=dict)
    seen: dict[str, list[int]] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        """Write the roster beside its plan."""
        paths = {s["location"] for s in self.sources.values() if not s["is_command"]}
        seen = {path: _size_and_date(path) for path in sorted(paths)}
        files.write_text(folder / "roster.json", json.dumps(vars(self) | {"seen": seen}))

    def require_unchanged(self, key: str) -> None:
        """Refuse audio that has changed since the plan, lest it be stored as what it was."""
        path = self.sources[key]["location"]
        if path in self.seen and _size_and_date(path) != self.seen[path]:
            raise UserError(f"{path} has changed since the run was planned. Start from --stage 0.")

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what ``save`` wrote."""
        return cls(**json.loads((folder / "roster.json").read_bytes()))


def _size_and_date(path: str) -> list[int]:
    # Without the ctime, since a cluster's nodes may each hold their own copy of the corpus.
    return (version(path) or [])[:2]
