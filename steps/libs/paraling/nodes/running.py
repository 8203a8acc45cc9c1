"""Applying nodes. Jobs, plain steps, saved models and the estimators all come through here."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache, partial

import numpy as np
from threadpoolctl import threadpool_limits

from paraling.arrays import Array, State
from paraling.errors import UserError
from paraling.nodes.base import Node
from paraling.nodes.examples import Rows
from paraling.nodes.graph import AUDIO, Graph

BATCH = 256

Table = Mapping[str, Array]
"""An array for each utterance id, in memory or behind an scp file."""


class Lazy(Table):
    """A table whose entries are computed when they are read."""

    def __init__(self, keys: Collection[str], fetch: Callable[[str], Array]) -> None:
        self._keys, self._fetch = keys, fetch

    def __getitem__(self, key: str) -> Array:
        return self._fetch(key)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def apply(
    name: str,
    node: Node,
    state: State,
    inputs: Sequence[Table],
    ids: Sequence[str],
    speakers: Mapping[str, str] | None = None,
) -> Iterator[tuple[str, Array]]:
    """Each clip's id and checked output, from a table for each input that is not a model.

    Outputs are float32, as an ark holds them, so that every caller rounds alike.
    """
    width = None
    for batch in _batches(node, ids, speakers or {}):
        outputs = iter(node.apply(state, *(Rows(table.__getitem__, batch) for table in inputs)))
        for key in batch:
            try:
                output = np.asarray(next(outputs), np.float32)
            except Exception as error:
                error.add_note(f"in {name}, at {key}")
                raise
            width = check(name, node, key, output, width)
            yield key, output


def check(name: str, node: Node, key: str, output: Array, width: int | None) -> int | None:
    """Refuse an output that is not finite, or not of the ``width`` of those before it."""
    fits = output.ndim == (2 if node.yields == "frames" else 1) and output.size
    if not (fits and width in (None, output.shape[-1]) and np.isfinite(output).all()):
        size = f" of {width} values" if width else ""
        raise UserError(f"{name} gave no finite {node.yields}{size} for {key}")
    return None if node.yields == AUDIO else output.shape[-1]


def on_demand(graph: Graph, recordings: Table) -> dict[str, Table]:
    """A table for each feature of a graph, which computes a clip's entry whenever it is read.

    Each keeps its last entry, since a feature reads the same clip from all its inputs in turn.
    """
    tables: dict[str, Table] = {AUDIO: Lazy(recordings, lru_cache(1)(recordings.__getitem__))}

    def compute(name: str, key: str) -> Array:
        inputs = [tables[given] for given in graph[name].inputs]
        ((_, output),) = apply(name, graph[name].node, {}, inputs, [key])
        return output

    for name in graph:
        tables[name] = Lazy(recordings, lru_cache(1)(partial(compute, name)))
    return tables


def apply_graph(
    graph: Graph,
    states: Mapping[str, State],
    clips: Sequence[Array],
    speakers: Sequence[str] | None = None,
) -> dict[str, list[Array]]:
    """Every node's outputs for clips of 16 kHz samples. Without ``speakers`` they have one."""
    ids = [f"clip {number + 1}" for number in range(len(clips))]
    owners = dict(zip(ids, speakers or [""] * len(ids), strict=True))
    # Jobs have one thread. More would round sums otherwise, which some systems amplify.
    with threadpool_limits(1, "blas"):
        tables = complete(graph, states, {AUDIO: dict(zip(ids, clips, strict=True))}, ids, owners)
    return {name: [table[key] for key in ids] for name, table in tables.items()}


def complete(
    graph: Graph,
    states: Mapping[str, State],
    tables: Mapping[str, Table],
    ids: Sequence[str],
    speakers: Mapping[str, str],
) -> dict[str, Table]:
    """``tables`` with one added, in memory, for each node of the graph that lacks one."""
    tables = dict(tables)
    for name, entry in graph.items():
        if name not in tables and entry.node.yields != "model":
            inputs, state = [tables[i] for i in entry.inputs if i in tables], states.get(name, {})
            tables[name] = dict(apply(name, entry.node, state, inputs, ids, speakers))
    return tables


def _batches(node: Node, ids: Sequence[str], speakers: Mapping[str, str]) -> list[Sequence[str]]:
    if not node.by_speaker:
        return [ids[start : start + BATCH] for start in range(0, len(ids), BATCH)]
    by_speaker: dict[str, list[str]] = {}
    for key in ids:
        by_speaker.setdefault(speakers[key], []).append(key)
    return list(by_speaker.values())
