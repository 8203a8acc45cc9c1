"""From the graph that a conf describes to the one that runs on a corpus."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from paraling.errors import UserError
from paraling.nodes import graph as graphs
from paraling.nodes import kinds
from paraling.nodes.base import Trainable
from paraling.nodes.graph import AUDIO, Entry, Graph
from paraling.targets import Target


def for_target(graph: Graph, target: Target) -> Graph:
    """Each node as it is for the target, less those that cannot serve it or take such a one."""
    kept: Graph = {}
    for name, entry in graph.items():
        if (suited := entry_for(entry, target)) and all(given in kept for given in entry.needs()):
            kept[name] = suited
    return kept


def entry_for(entry: Entry, target: Target) -> Entry | None:
    """One node as it is for the target, or None if it needs classes and there are none."""
    if (node := entry.node if target.has_classes else entry.node.for_numbers()) is None:
        return None
    kind = entry.kind if type(node) is type(entry.node) else kinds.name_of(node)
    return replace(entry, kind=kind, node=node)


def by_speaker(graph: Graph) -> Graph:
    """The graph with each vector normalised by speaker on its way into a classifier."""
    rewritten: Graph = {}
    for name, entry in graph.items():
        inputs = list(entry.inputs)
        for k, given in enumerate(entry.inputs):
            if entry.node.yields == "scores" and graphs.form(graph, given) == "vector":
                inputs[k] = _unused(f"{given}_cmvn", graph)
                description = {"kind": "speaker_cmvn", "inputs": [given]}
                rewritten.setdefault(inputs[k], graphs.entry(inputs[k], description))
        rewritten[name] = replace(entry, inputs=tuple(inputs))
    return rewritten


def require_variation(labels: Sequence[object], speakers: Sequence[object]) -> None:
    """Refuse to normalise by speaker where that would remove the label along with the speaker."""
    own = defaultdict(set)
    for label, speaker in zip(labels, speakers, strict=True):
        own[speaker].add(label)
    varied = sum(len(own[speaker]) > 1 for speaker in speakers)
    if 2 * varied < len(speakers):
        raise UserError(
            f"speaker_norm needs labels that vary within a speaker, but only {varied} of "
            f"{len(speakers)} clips come from a known speaker with more than one label. It would "
            "remove what is to be learnt. Run without conf/speaker_norm.yaml."
        )


def with_copies(graph: Graph, wanted: bool = True) -> Graph:
    """The graph with each ``augment`` spelt out as ``copies``, or dropped if it is not ``wanted``.

    The copy of a node under an augmentation is that node again, with the augmented audio in the
    place of the raw. The copy of a trained node uses the original's state.
    """
    rewritten: Graph = {}

    def copied(name: str, augmentation: str) -> str:
        if name == AUDIO:
            return augmentation
        entry = graph[name]
        if entry.node.yields == "model":
            return name
        if (copy := _unused(f"{name}+{augmentation}", graph)) not in rewritten:
            inputs = tuple(copied(given, augmentation) for given in entry.inputs)
            state_of = name if isinstance(entry.node, Trainable) else None
            rewritten[copy] = Entry(entry.kind, entry.node, inputs, state_of=state_of)
        return copy

    for name, entry in graph.items():
        copies = tuple(
            tuple(copied(given, augmentation) for given in entry.inputs)
            for augmentation in entry.augment
            if wanted
        )
        rewritten[name] = replace(entry, augment=(), copies=copies)
    return rewritten


def _unused(name: str, graph: Graph) -> str:
    if name in graph:
        raise UserError(f"the name '{name}' is needed for a node that the recipe adds. Rename it.")
    return name
