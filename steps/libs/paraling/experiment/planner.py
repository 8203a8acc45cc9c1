"""The pure function from a conf and partitions to fingerprinted tasks.

An instance's key covers its settings, its code, its inputs' keys and, if it learns, its seed and
the audio, labels and speakers that it learns from. So the key and a clip's audio fix that clip's
output, and a task that applies an instance adds only the audio of its own clips. Changing one test
clip then refits nothing, and changing a label extracts nothing.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from paraling.corpus.records import Corpus, Utterance
from paraling.experiment.code import kind_digest
from paraling.experiment.partition import Partition
from paraling.experiment.plan import Clips, Instance, Plan, Task
from paraling.io.files import digest
from paraling.nodes.base import Node, Trainable
from paraling.nodes.graph import AUDIO, Entry, Graph, ancestry


def make_plan(
    graph: Graph,
    wanted: Sequence[str],
    corpus: Corpus,
    partitions: Sequence[Partition],
    *,
    systems: Sequence[str] = (),
    classes: Sequence[str] = (),
    seed: int = 0,
    device: str = "auto",
) -> tuple[Plan, Clips]:
    """The tasks of ``systems`` and of ``wanted``, with their ancestors, on every partition."""
    used = ancestry(graph, [*systems, *wanted])
    planner = _Planner(corpus, classes, seed)
    keys = {partition.name: planner.add(used, partition) for partition in partitions}
    plan = Plan(
        planner.instances,
        planner.tasks,
        keys,
        list(systems),
        list(ancestry(graph, wanted)),
        list(classes),
        device,
    )
    learnt = [u for partition in partitions for u in partition.train + partition.dev]
    clips = Clips(
        sources={u.id: vars(u.source) for u in corpus.utterances},
        names={u.id: u.name for u in corpus.utterances},
        labels={u.id: planner.numbers[u.label] for u in learnt},
        speakers={u.id: u.speaker for u in learnt if corpus.speakers_known},
        sets=planner.sets,
    )
    return plan, clips


class _Planner:
    def __init__(self, corpus: Corpus, classes: Sequence[str], seed: int) -> None:
        self.corpus = corpus
        self.seed = seed
        self.numbers: dict[str | None, int] = {name: k for k, name in enumerate(classes)}
        self.instances: dict[str, Instance] = {}
        self.tasks: dict[str, Task] = {}
        self.sets: dict[str, list[str]] = {}
        self.outside = cache(lambda node: node.outside())  # It may read large files.
        # Shards follow from the corpus and never from --nj, so any --nj gives the same outputs.
        self.num_shards = min(128, max(8, 1 << (len(corpus.utterances) // 64).bit_length()))
        self.everything = self._pieces(corpus.utterances)

    def add(self, graph: Graph, partition: Partition) -> dict[str, str]:
        """Plan every node on one partition, and return the key of each."""
        train, dev = self._set(partition.train), self._set(partition.dev)
        unlabelled = self._set(partition.train + partition.dev) if partition.final else train
        supervision = digest([train, dev, len(self.numbers), self._truth(partition)])
        test = self._pieces(partition.test)
        origin = digest([u.id for u in partition.train])
        keys = {AUDIO: AUDIO}
        for name, entry in graph.items():
            entry = self._settled(entry, partition)
            node, inputs = entry.node, [keys[given] for given in entry.inputs]
            seed, learns, taught = None, None, None
            if isinstance(node, Trainable):
                seed = int(digest([self.seed, name, origin])[:12], 16)
                learns = (train, dev) if node.supervised else (unlabelled, None)
                taught = supervision if node.supervised else unlabelled
            code, outside = kind_digest(entry.kind), self.outside(node)
            made_of = [code, node.shaping(), outside, inputs, seed, taught]
            keys[name] = key = f"{name}-{digest(made_of)}"
            if learns:
                self.tasks[key] = Task(key, *learns)
            pieces = test if node.yields == "scores" else self.everything
            self.instances[key] = Instance(
                name=name,
                description=entry.describe(),
                step=node.step,
                form=node.yields,
                memory_gb=node.memory_gb,
                gpu=node.gpu,
                code=code,
                outside=outside,
                inputs=inputs,
                seed=seed,
                fit=key if learns else None,
                applies=self._applies(name, key, node, pieces),
            )
        return {name: keys[name] for name in graph}

    def _settled(self, entry: Entry, partition: Partition) -> Entry:
        """The entry with the settings that the corpus and the partition decide."""
        settings = vars(entry.node)
        if partition.final and "refit" in settings:
            return replace(entry, node=entry.node.model_copy(update={"refit": True}))
        if settings.get("arffs") == ():
            return replace(entry, node=entry.node.model_copy(update={"arffs": self.corpus.arffs}))
        return entry

    def _applies(
        self, name: str, key: str, node: Node, pieces: Mapping[int | None, str]
    ) -> list[str]:
        """Add the tasks that apply an instance: one, or one a shard if it reads frames or audio."""
        if node.yields == "model":
            return []
        heavy = bool({"audio", "frames"} & set(node.takes))
        tasks = {
            f"{name}-{digest([key, clips])}": Task(key, clips, shard=shard)
            for shard, clips in pieces.items()
            if (shard is not None) == heavy
        }
        self.tasks.update(tasks)
        return list(tasks)

    def _pieces(self, clips: Sequence[Utterance]) -> dict[int | None, str]:
        """The sets of each shard of ``clips``, and under None the set of them all."""
        pieces: dict[int | None, list[Utterance]] = {}
        for clip in clips:
            pieces.setdefault(None, []).append(clip)
            pieces.setdefault(zlib.crc32(clip.id.encode()) % self.num_shards, []).append(clip)
        return {shard: self._set(piece) for shard, piece in pieces.items()}

    def _set(self, clips: Sequence[Utterance]) -> str:
        key = digest([(u.id, u.digest) for u in clips])
        self.sets[key] = [u.id for u in clips]
        return key

    def _truth(self, partition: Partition) -> list[tuple[int, str | None]]:
        return [
            (self.numbers[u.label], u.speaker if self.corpus.speakers_known else None)
            for u in partition.train + partition.dev
        ]
