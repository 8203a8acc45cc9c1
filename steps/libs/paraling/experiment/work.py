"""Doing one task: from the store's tables, through a node, to a new folder."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paraling.arrays import Array, State
from paraling.errors import UserError
from paraling.experiment.plan import Clips, Instance, Plan, Task
from paraling.experiment.store import STATE, Places, Store
from paraling.io import ark, audio, statefile
from paraling.nodes import graph
from paraling.nodes.base import Node, Trainable
from paraling.nodes.examples import Examples, Rows
from paraling.nodes.imported import Imported
from paraling.splits import encode

BATCH = 256
AUDIO_CACHE_BYTES = 400_000_000


class Work:
    """Does a group of tasks, keeping audio in memory if several of them read it."""

    def __init__(self, plan: Plan, clips: Clips, store: Store, group: Sequence[str]) -> None:
        self.plan, self.clips, self.store = plan, clips, store
        self._heard: dict[str, Array] = {}
        readers = sum(graph.AUDIO in plan.instances[plan.tasks[t].instance].inputs for t in group)
        self._room = AUDIO_CACHE_BYTES if readers > 1 else 0

    def do(self, task_id: str, folder: Path) -> dict[str, Any]:
        """Write a task's outputs into ``folder``, and return what is to be noted of it."""
        task = self.plan.tasks[task_id]
        instance = self.plan.instances[task.instance]
        node = graph.entry(instance.name, instance.description).node
        if isinstance(node, Trainable) and task_id == instance.fit:
            return self._fit(task_id, instance, node, folder)
        ids = self.clips.sets[task.clips]
        if isinstance(node, Imported):
            outputs = node.read({key: self.clips.names[key] for key in ids})
        else:
            outputs = self._apply(task_id, instance, node, ids)
        written = self._write(folder / "output.ark", instance, outputs)
        if lacking := [self.clips.names[key] for key in ids if key not in written]:
            raise UserError(f"{instance.name} has nothing for {', '.join(lacking[:20])}")
        return {}

    def _apply(
        self, task_id: str, instance: Instance, node: Node, ids: Sequence[str]
    ) -> Iterator[tuple[str, Array]]:
        state = self._state(instance)
        tables = self._tables(task_id)
        for start in range(0, len(ids), BATCH):
            batch = ids[start : start + BATCH]
            inputs = [self._rows(table, batch) for table in tables]
            outputs = iter(node.apply(state, *inputs))
            for key in batch:
                try:
                    yield key, next(outputs)
                except Exception as error:
                    error.add_note(f"in {instance.name}, at {self.clips.names[key]}")
                    raise

    def _fit(
        self, task_id: str, instance: Instance, node: Trainable, folder: Path
    ) -> dict[str, Any]:
        ids, data = self._examples(task_id, self.plan.tasks[task_id], instance)
        fitted = node.fit(data, np.random.default_rng(instance.seed))
        statefile.write(folder / STATE, fitted.state)
        for name, table in ("heldout", fitted.heldout), ("crossfit", fitted.crossfit):
            self._write(
                folder / f"{name}.ark", instance, ((ids[i], table[i]) for i in sorted(table))
            )
        return {"chosen": fitted.chosen, "spent": [ids[i] for i in fitted.spent]}

    def _examples(self, task_id: str, task: Task, instance: Instance) -> tuple[list[str], Examples]:
        """The task's clips that no ancestor has spent and, for a fusion, all members held out."""
        tables = self._tables(task_id)
        ancestors = [self.plan.instances[key] for key in self.plan.lineage(task.instance)[:-1]]
        spent = {key for a in ancestors if a.fit for key in self.store.info(a.fit)["spent"]}
        tuning = set(self.clips.sets[task.tuning]) if task.tuning else set()
        ids = [
            key
            for key in sorted({*self.clips.sets[task.clips], *tuning} - spent)
            if all(table is None or key in table for table in tables)
        ]
        inputs = [self.plan.instances[key] for key in instance.inputs if key != graph.AUDIO]
        return ids, Examples(
            inputs=tuple(self._rows(table, ids) for table in tables),
            labels=np.array([self.clips.labels[key] if task.tuning else 0 for key in ids]),
            speakers=encode([self.clips.speakers.get(key, key in tuning) for key in ids]),
            tuning=np.array([key in tuning for key in ids]),
            num_classes=len(self.plan.classes),
            speakers_known=bool(self.clips.speakers),
            models=tuple(self._state(given) for given in inputs if given.form == "model"),
        )

    def _tables(self, task_id: str) -> list[Places | None]:
        """A table for each input that is not a model, or None for the audio."""
        needed = set(self.plan.needs(task_id))
        tables: list[Places | None] = []
        for key in self.plan.instances[self.plan.tasks[task_id].instance].inputs:
            if key == graph.AUDIO:
                tables.append(None)
            elif (given := self.plan.instances[key]).form != "model":
                table = self.store.outputs(filter(needed.__contains__, given.applies))
                if given.fit:
                    # A fusion's own held-out scores flatter it, since it was fitted on them.
                    honest = "crossfit" if given.step == "fuse_scores" else "heldout"
                    table |= self.store.table(given.fit, honest)
                tables.append(table)
        return tables

    def _rows(self, table: Places | None, ids: Sequence[str]) -> Rows:
        return Rows(self._listen if table is None else lambda key: ark.read(*table[key]), ids)

    def _listen(self, key: str) -> Array:
        if key in self._heard:
            return self._heard[key]
        samples = audio.read(audio.Source(**self.clips.sources[key]))
        self.clips.require_unchanged(key)
        if samples.nbytes <= self._room:
            self._heard[key] = samples
            self._room -= samples.nbytes
        return samples

    def _state(self, instance: Instance) -> State:
        return statefile.read(self.store.root / instance.fit / STATE) if instance.fit else {}

    def _write(
        self, path: Path, instance: Instance, outputs: Iterable[tuple[str, Array]]
    ) -> dict[str, int]:
        offsets = ark.write(path, self._checked(instance, outputs))
        path.with_suffix(".json").write_text(json.dumps(offsets))
        return offsets

    def _checked(
        self, instance: Instance, outputs: Iterable[tuple[str, Array]]
    ) -> Iterator[tuple[str, Array]]:
        width = None
        for key, values in outputs:
            width = width or values.shape[-1]
            fits = values.ndim == (2 if instance.form == "frames" else 1) and values.size
            if not (fits and values.shape[-1] == width and np.isfinite(values).all()):
                raise UserError(
                    f"{instance.name} gave no finite {instance.form} of {width} values "
                    f"for {self.clips.names[key]}"
                )
            yield key, values
