"""The plain steps that would redo a task by hand, for its log."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from paraling.experiment.folder import Experiment
from paraling.experiment.plan import Instance
from paraling.nodes import graph

_TRAINS = {"extract_ivectors": "train_ivector_extractor"}
_APPLIES = {"vector": "extract_ivectors", "frames": "compute_posteriors", "scores": "classify"}


def by_hand(experiment: Experiment, task_id: str) -> list[str]:
    """Shell lines that do the task's whole instance, from the experiment's own scp files.

    They write under exp/NAME/by_hand. Features that another program made have none.
    """
    lines = _Commands(experiment, experiment.plan.tasks[task_id].instance).lines(task_id)
    return [shlex.join([f"steps/{step}.py", *map(str, words)]) for step, *words in lines]


class _Commands:
    def __init__(self, experiment: Experiment, key: str) -> None:
        self.experiment, self.plan, self.key = experiment, experiment.plan, key
        self.instance = self.plan.instances[key]
        self.partition = next(p for p, keys in self.plan.partitions.items() if key in keys.values())
        self.out = experiment.path / "by_hand" / self.partition / self.instance.name

    def lines(self, task_id: str) -> Iterator[list[object]]:
        instance, experiment = self.instance, self.experiment
        lineage = [self.plan.instances[key] for key in self.plan.lineage(self.key)]
        if not instance.inputs:
            return
        if all(i.inputs and not (i.state or i.by_speaker) for i in lineage):
            conf = ["--config", experiment.plan_folder / "nodes.yaml", "--node", instance.name]
            yield ["make_feats", *conf, experiment.data, self.out]
        elif not instance.state:
            speakers = ["--utt2spk", experiment.plan_folder / "utt2spk"] * instance.by_speaker
            yield ["compute_statistics", *_kind(instance), *speakers, *self._inputs(), self.out]
        elif instance.step == "fuse_scores":
            sides = ["--dev", self._data("dev"), *["--train", self._data("train")] * self._held()]
            yield ["fuse_scores", *_kind(instance), *sides, *self._inputs(), self.out]
        else:
            model = self.out if instance.fit else experiment.store.root / instance.state
            if instance.fit:
                yield self._training(instance.fit)
            if task_id != instance.fit:
                yield [_APPLIES[instance.form], model, *self._inputs(), self.out / "applied"]

    def _training(self, fit: str) -> list[object]:
        instance, task = self.instance, self.plan.tasks[fit]
        words: list[object] = [_TRAINS.get(instance.step, instance.step), *_kind(instance)]
        words += ["--name", instance.name, "--seed", self.plan.seed]
        words += ["--target", "number"] * (not self.plan.classes)
        if task.dev:
            words += ["--dev", self._data("dev")]
        for copy in instance.copies:
            words += [word for key in copy for word in ("--copy", self._place(key))]
        models = [key for key in instance.inputs if self.plan.form(key) == "model"]
        data = self._data("train" if task.clips == self.plan.sides[self.partition][0] else "both")
        return [*words, *map(self._place, models), data, *self._inputs(), self.out]

    def _held(self) -> bool:
        """Whether all the members of a fusion have held out the training clips too."""
        clip = self.experiment.roster.sets[self.plan.sides[self.partition][0]][0]
        members = map(self.experiment.store.fitted, self.plan.fits(self.instance.inputs))
        return all(clip in member.table("heldout") for member in members)

    def _inputs(self) -> list[Path]:
        return [self._place(key) for key in self.instance.inputs if self.plan.form(key) != "model"]

    def _place(self, key: str) -> Path:
        if self.plan.form(key) == graph.AUDIO:
            return self.experiment.data
        if (given := self.plan.instances[key]).form == "model":
            return self.experiment.store.root / str(given.fit)
        return self.experiment.table(given.name, self.partition)

    def _data(self, side: str) -> Path:
        return self.experiment.plan_folder / self.partition / side


def _kind(instance: Instance) -> list[str]:
    """--kind, and a --set for each setting that is not at its default."""
    entry = graph.entry(instance.name, instance.description)
    settings = entry.node.model_dump(mode="json", exclude_defaults=True)
    sets = (("--set", f"{key}={json.dumps(value)}") for key, value in settings.items())
    return ["--kind", entry.kind, *(word for pair in sets for word in pair)]
