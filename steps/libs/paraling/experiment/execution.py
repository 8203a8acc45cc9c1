"""Doing one task: finding its inputs in the store, and calling the function that a step would."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from paraling import nodefolder, targets
from paraling.arrays import Array, State
from paraling.errors import UserError
from paraling.experiment.plan import Instance, Plan, Roster
from paraling.experiment.store import OUTPUT, Store
from paraling.io import ark, audio
from paraling.nodes import graph, running
from paraling.nodes.fitting import Input, Material
from paraling.nodes.imported import Imported
from paraling.nodes.running import Lazy, Table

AUDIO_CACHE_BYTES = 400_000_000


class Executor:
    """Does a group of tasks, keeping audio in memory if several of them read it."""

    def __init__(self, plan: Plan, roster: Roster, store: Store, group: Sequence[str]) -> None:
        self.plan, self.roster, self.store = plan, roster, store
        self._heard: dict[tuple[str, str], Array] = {}
        self._room = AUDIO_CACHE_BYTES if len(group) > 1 else 0

    def do(self, task_id: str, folder: Path) -> None:
        """Write a task's outputs into ``folder``."""
        task, home = self.plan.tasks[task_id], self.store.root / task_id
        instance, needed = self.plan.instances[task.instance], set(self.plan.needs(task_id))
        name, entry, ids = instance.name, _entry(instance), self.roster.sets[task.clips]
        readable = self._readable(instance)
        if task_id == instance.fit:
            material = self._material(task_id)
            inputs = [
                Input(
                    self._table(key, needed),
                    self._blind(key, needed, material) if task.cross_fit else (),
                    [self._table(copy[k], needed) for copy in instance.copies],
                )
                for k, key in readable.items()
            ]
            given = (key for k, key in enumerate(instance.inputs) if k not in readable)
            models = [self._state(self.plan.instances[key]) for key in given]
            nodefolder.fit(
                *(name, entry, inputs, models, material),
                seed=self.plan.seed,
                cross_fit=task.cross_fit,
                folder=folder,
                home=home,
            )
        elif isinstance(entry.node, Imported):
            ark.write_table(folder, OUTPUT, self._imported(name, entry.node, ids), home)
        else:
            tables = [self._table(key, needed) for key in readable.values()]
            nodefolder.apply(
                *(name, entry, self._state(instance), tables, ids, self.roster.speakers),
                stem=OUTPUT,
                folder=folder,
                home=home,
            )

    def _material(self, task_id: str) -> Material:
        """The task's clips, less those that an ancestor has spent."""
        task, roster = self.plan.tasks[task_id], self.roster
        spent = self.store.spent(self.plan.fits(self.plan.lineage(task.instance)[:-1]))
        train, dev = roster.sets[task.clips], roster.sets[task.dev] if task.dev else []
        target = targets.named(self.plan.target, self.plan.classes)
        return Material(train, dev, roster.labels, roster.groups, target).without(spent)

    def _readable(self, instance: Instance) -> dict[int, str]:
        """The inputs that are tables and not models, by position."""
        return {k: key for k, key in enumerate(instance.inputs) if self.plan.form(key) != "model"}

    def _table(self, key: str, needed: set[str]) -> Table:
        """An instance's outputs, from the scp files of those of its tasks that are ``needed``."""
        if self.plan.form(key) == graph.AUDIO:
            return Lazy(self.roster.sources, lambda clip: self._listen(key, clip))
        instance = self.plan.instances[key]
        table = self.store.outputs(filter(needed.__contains__, instance.applies))
        return table | self.store.fitted(instance.fit).table("heldout") if instance.fit else table

    def _blind(self, key: str, needed: set[str], material: Material) -> list[Table]:
        """An instance's blind tables. One that learns nothing is applied to those of its inputs."""
        if key == graph.AUDIO:
            return []
        instance = self.plan.instances[key]
        if instance.fit:
            return self.store.fitted(instance.fit).blind()
        blind = [self._blind(given, needed, material) for given in instance.inputs]
        node, outputs = _entry(instance).node, []
        for fold in range(max(map(len, blind), default=0)):
            tables = [
                own[fold] if own else self._table(given, set(self.plan.tasks))
                for given, own in zip(instance.inputs, blind, strict=True)
            ]
            ids = [k for k in [*material.train, *material.dev] if all(k in t for t in tables)]
            outputs.append(
                running.apply(instance.name, node, {}, tables, ids, self.roster.speakers)
            )
        return list(map(dict, outputs))

    def _listen(self, key: str, clip: str) -> Array:
        """A clip's samples, as its file has them or as an instance that yields audio makes them."""
        if (key, clip) in self._heard:
            return self._heard[key, clip]
        if key == graph.AUDIO:
            samples = audio.read(audio.Source(**self.roster.sources[clip]))
            self.roster.require_unchanged(clip)
        else:
            instance = self.plan.instances[key]
            tables = [self._table(given, set()) for given in instance.inputs]
            ((_, samples),) = running.apply(
                instance.name, _entry(instance).node, {}, tables, [clip]
            )
        if samples.nbytes <= self._room:
            self._heard[key, clip] = samples
            self._room -= samples.nbytes
        return samples

    def _imported(
        self, name: str, node: Imported, ids: Sequence[str]
    ) -> Iterator[tuple[str, Array]]:
        lacking, width = {key: self.roster.names[key] for key in ids}, None
        for key, values in node.read(dict(lacking)):
            width = running.check(name, node, key, values, width)
            lacking.pop(key, None)
            yield key, values
        if lacking:
            raise UserError(f"{name} has nothing for {', '.join(list(lacking.values())[:20])}")

    def _state(self, instance: Instance) -> State:
        return self.store.fitted(instance.state).state() if instance.state else {}


def _entry(instance: Instance) -> graph.Entry:
    return graph.entry(instance.name, instance.description)
