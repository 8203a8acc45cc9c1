"""The pure function from a graph and partitions to fingerprinted tasks.

An instance's key covers its settings, its code, its inputs' keys and, if it learns, its seed and
the audio, labels and speakers that it learns from. So the key and a clip's audio fix that clip's
output, and a task that applies an instance adds only the audio of its own clips. Changing one test
clip then refits nothing, and changing a label extracts nothing.
"""

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from paraling import home
from paraling.corpus.records import Corpus, Utterance
from paraling.experiment.partition import Partition
from paraling.experiment.plan import Instance, Plan, Roster, Task
from paraling.io.files import digest
from paraling.nodes import kinds
from paraling.nodes.base import Node, Trainable
from paraling.nodes.graph import AUDIO, Entry, Graph, ancestry
from paraling.targets import Target

Shards = Mapping[int | None, str]
"""The key of each shard's set of clips, and under None that of them all."""


def make_plan(
    graph: Graph,
    wanted: Sequence[str],
    corpus: Corpus,
    partitions: Sequence[Partition],
    target: Target,
    *,
    systems: Sequence[str],
    seed: int = 0,
    device: str = "auto",
    sampled: Mapping[str, int] = {},
) -> tuple[Plan, Roster]:
    """The tasks of ``systems`` and of ``wanted``, with their ancestors, on every partition.

    A node that no system scores with is applied to train and dev alone or, if it is ``sampled``, to
    at most so many of those clips.
    """
    learnt = list({u.id: u for p in partitions for u in p.train + p.dev}.values())
    encoded = target.encode([str(u.label) for u in learnt]).tolist()
    known = corpus.speakers_known
    roster = Roster(
        sources={u.id: vars(u.source) for u in corpus.utterances},
        names={u.id: u.name for u in corpus.utterances},
        speakers={u.id: u.speaker for u in corpus.utterances},
        labels={u.id: label for u, label in zip(learnt, encoded, strict=True)},
        groups={u.id: u.group for u in learnt if known},
    )
    plan = Plan(
        systems=list(systems),
        wanted=list(ancestry(graph, wanted)),
        target=target.kind,
        classes=list(target.columns) * target.has_classes,
        seed=seed,
        device=device,
        own_kinds=str(home.own_kinds()),
    )
    planner = _Planner(plan, roster, corpus, ancestry(graph, [*systems, *wanted]), sampled)
    for partition in partitions:
        planner.add(partition)
    return plan, roster


@cache
def code_of(kind: str, trained: bool) -> str:
    """A fingerprint of the code that does a kind's tasks."""
    frame = "paraling.experiment.execution" if trained else "paraling.nodes.running"
    return kinds.code(kind, frame, "paraling.io.audio")


class _Planner:
    """Fills a plan and its roster."""

    def __init__(
        self, plan: Plan, roster: Roster, corpus: Corpus, graph: Graph, sampled: Mapping[str, int]
    ) -> None:
        self.plan, self.roster, self.corpus, self.graph = plan, roster, corpus, graph
        # Shards follow from the corpus and never from --nj, so any --nj gives the same outputs.
        self.num_shards = min(128, max(8, 1 << (len(corpus.utterances) // 64).bit_length()))
        self.everything = self._shards(corpus.utterances)
        scoring = set(plan.systems)
        for name in filter(scoring.__contains__, reversed(graph)):
            scoring.update(graph[name].inputs)
        labelled = [u for u in corpus.utterances if u.id in roster.labels]
        self.shards = dict.fromkeys(graph, self._shards(labelled))
        shuffled = sorted(labelled, key=lambda u: u.digest)
        for name, most in sampled.items():
            self.shards[name] = self._shards(sorted(shuffled[:most], key=lambda u: u.id))
        self.shards |= dict.fromkeys(scoring, self.everything)
        self.voices = digest(roster.speakers)
        self.outside = cache(Entry.outside)  # It may read large files.

    def add(self, partition: Partition) -> None:
        """Plan every node on one partition."""
        train, dev, test = map(self._set, (partition.train, partition.dev, partition.test))
        self.plan.sides[partition.name] = [train, dev, test]
        learnt = partition.train + partition.dev
        hours = sum(u.seconds for u in learnt) / 3600
        # What a fit reads, by whether it is supervised. No system is ranked on the final partition.
        fits = {
            True: Task("", train, dev, cross_fit=not partition.final),
            False: Task("", self._set(learnt) if partition.final else train),
        }
        truth, tested = self._truth(partition), self._shards(partition.test)
        keys = {AUDIO: AUDIO}
        for name, entry in self.graph.items():
            entry = self._settled(entry, partition)
            instance = self._instance(name, entry, keys, len(learnt), hours)
            node, fit = entry.node, None
            made_of: list[object] = [instance.code, instance.outside, node.shaping()]
            made_of += [instance.inputs, instance.copies, instance.state]
            if isinstance(node, Trainable) and not instance.state:
                fit = fits[node.supervised]
                made_of += [self.plan.seed, vars(fit), node.supervised and truth]
            if node.by_speaker:
                made_of += [self.voices, self.everything[None]]
            keys[name] = key = f"{name}-{digest(made_of)}"
            if fit:
                self.plan.tasks[key] = replace(fit, instance=key)
                instance = replace(instance, fit=key, state=key)
            shards = tested if node.yields == "scores" else self.shards[name]
            applies = self._applies(name, key, node, shards)
            self.plan.instances[key] = replace(instance, applies=applies)
        self.plan.partitions[partition.name] = {name: keys[name] for name in self.graph}

    def _instance(
        self, name: str, entry: Entry, keys: Mapping[str, str], clips: int, hours: float
    ) -> Instance:
        """An instance that as yet has no tasks, on a partition with so much to learn from."""
        node, versions = entry.node, 1 + len(entry.copies)
        gpu_pays = self.plan.device == "cuda" or hours >= node.gpu_from_hours
        return Instance(
            name=name,
            description=entry.describe(),
            step=node.step,
            form=node.yields,
            memory_gb=math.ceil(node.memory(versions * clips, versions * hours * 3600)),
            gpu=node.gpu and gpu_pays and self.plan.device != "cpu",
            by_speaker=node.by_speaker,
            code=code_of(entry.kind, isinstance(node, Trainable)),
            outside=self.outside(entry),
            inputs=[keys[given] for given in entry.inputs],
            copies=[[keys[given] for given in copy] for copy in entry.copies],
            fit=None,
            state=keys[entry.state_of] if entry.state_of else None,
            applies=[],
        )

    def _settled(self, entry: Entry, partition: Partition) -> Entry:
        """The entry with the settings that the corpus and the partition decide."""
        node = entry.node.for_corpus(self.corpus)
        return replace(entry, node=node.for_all_clips() if partition.final else node)

    def _applies(self, name: str, key: str, node: Node, shards: Shards) -> list[str]:
        """Add the tasks that apply an instance: one, or one a shard if it reads frames or audio."""
        if node.yields in ("model", AUDIO):
            return []
        sharded = bool({AUDIO, "frames"} & set(node.takes)) and not node.by_speaker
        tasks = {
            f"{name}-{digest([key, clips])}": Task(key, clips, shard=shard)
            for shard, clips in shards.items()
            if (shard is not None) == sharded
        }
        self.plan.tasks.update(tasks)
        return list(tasks)

    def _shards(self, clips: Sequence[Utterance]) -> Shards:
        shards: dict[int | None, list[Utterance]] = {}
        for clip in clips:
            shards.setdefault(None, []).append(clip)
            shards.setdefault(zlib.crc32(clip.id.encode()) % self.num_shards, []).append(clip)
        return {shard: self._set(own) for shard, own in shards.items()}

    def _set(self, clips: Sequence[Utterance]) -> str:
        key = digest([(u.id, u.digest) for u in clips])
        self.roster.sets[key] = [u.id for u in clips]
        return key

    def _truth(self, partition: Partition) -> str:
        """A fingerprint of the labels and speakers that a supervised fit reads."""
        labels, groups = self.roster.labels, self.roster.groups
        clips = [(labels[u.id], groups.get(u.id)) for u in partition.train + partition.dev]
        return digest([self.plan.target, len(self.plan.classes), clips])
