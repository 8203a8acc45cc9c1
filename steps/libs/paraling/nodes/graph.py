"""Named nodes wired to their inputs, as confs and saved models describe them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Any

from pydantic import BaseModel, ConfigDict

from paraling.errors import UserError, nearest
from paraling.nodes import kinds
from paraling.nodes.base import Form, Node, Trainable
from paraling.nodes.classifier import Classifier

AUDIO = "audio"
"""The one input that no conf defines."""

_NAME = re.compile(r"\w[\w+-]{0,119}", re.ASCII)


class _Wiring(BaseModel):
    model_config = ConfigDict(extra="allow")

    kind: str
    inputs: tuple[str, ...] | None = None
    augment: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entry:
    """A node, the name of its kind, and the names of its inputs.

    Attributes:
        augment: The nodes that make augmented copies of the audio, for a classifier to train on.
        copies: For each of those, the inputs that it gives. ``rewriting.with_copies`` sets these.
        state_of: For the copy of a trained node, the original.
    """

    kind: str
    node: Node
    inputs: tuple[str, ...]
    augment: tuple[str, ...] = ()
    copies: tuple[tuple[str, ...], ...] = ()
    state_of: str | None = None

    def describe(self) -> dict[str, Any]:
        """The plain mapping, with every setting, from which ``build`` makes this entry again."""
        wiring = {"kind": self.kind, "inputs": list(self.inputs)}
        augment = {"augment": list(self.augment)} if self.augment else {}
        return wiring | augment | self.node.model_dump(mode="json")

    def needs(self) -> list[str]:
        """The nodes that must come before it."""
        names = *self.inputs, *self.augment, *chain(*self.copies), self.state_of
        return [name for name in names if name and name != AUDIO]

    def outside(self) -> str:
        """What it rests on beside the library: a user's code, a package or pretrained weights."""
        return " and ".join(filter(None, [self._own_code(), self.node.outside()]))

    def accepts(self, recorded: str) -> bool:
        """Whether a model that recorded this ``outside`` can run here."""
        own = self._own_code()
        return recorded.startswith(own) and self.node.accepts(
            recorded.removeprefix(own).removeprefix(" and ")
        )

    def _own_code(self) -> str:
        return (code := kinds.own_code(self.kind)) and f"{self.kind}.py with the fingerprint {code}"


Graph = dict[str, Entry]
"""Entries by name, each after its inputs."""


def entry(name: str, description: Mapping[str, Any]) -> Entry:
    """One entry from its kind, inputs and settings."""
    if name == AUDIO or not _NAME.fullmatch(name):
        raise UserError(f"'{name}' cannot name a node. Use letters, digits, '_', '+' and '-'.")
    wiring = kinds.validated(_Wiring, description, name)
    node = kinds.validated(kinds.find(wiring.kind), wiring.model_extra or {}, name)
    unwired = (AUDIO,) if node.takes == (AUDIO,) else ()
    inputs = unwired if wiring.inputs is None else wiring.inputs
    return Entry(wiring.kind, node, inputs, wiring.augment)


def build(descriptions: Mapping[str, Mapping[str, Any]]) -> Graph:
    """The graph of ``descriptions``, once every input is known to exist and to fit."""
    entries = {name: entry(name, description) for name, description in descriptions.items()}
    for name in entries:
        _check_inputs(name, entries)
    try:
        order = list(TopologicalSorter({n: e.needs() for n, e in entries.items()}).static_order())
    except CycleError as error:
        raise UserError(f"these nodes feed each other: {', '.join(error.args[1][1:])}") from None
    graph = {name: entries[name] for name in order}
    for name in graph:
        _check_augment(name, graph)
    return graph


def ancestry(graph: Graph, names: Iterable[str]) -> Graph:
    """The part of ``graph`` that ``names`` need, themselves included."""
    needed = set(names)
    for name in reversed(graph):
        if name in needed:
            needed.update(graph[name].needs())
    return {name: entry for name, entry in graph.items() if name in needed}


def form(graph: Graph, name: str) -> Form:
    """What a node, or the audio, yields."""
    return "audio" if name == AUDIO else graph[name].node.yields


def _check_inputs(name: str, entries: Graph) -> None:
    node, inputs = entries[name].node, entries[name].inputs
    for given in entries[name].needs():
        if given not in entries:
            raise UserError(f"{name}: there is no input '{given}'. {nearest(given, entries)}")
    forms = tuple(form(entries, given) for given in inputs)
    extra = max(0, len(forms) - len(node.takes)) if node.repeats else 0
    if forms != node.takes + node.takes[-1:] * extra:
        raise UserError(
            f"{name}: kind '{entries[name].kind}' takes [{', '.join(node.takes)}"
            f"{', ...' * node.repeats}], but its inputs give [{', '.join(forms)}]"
        )
    for position, (given, expected) in enumerate(zip(inputs, node.expects, strict=False), 1):
        # A kind that declares nothing of its output, such as a Kaldi table, is taken on trust.
        source = entries[given].node if given in entries else None
        declared = source and (source.provides or source.dimension())
        if expected and source and declared and source.provides != expected:
            raise UserError(
                f"{name}: input {position} of kind '{entries[name].kind}' must give {expected}, "
                f"which '{given}' does not"
            )


def _check_augment(name: str, graph: Graph) -> None:
    entry = graph[name]
    if not entry.augment:
        return
    if not isinstance(entry.node, Classifier):
        raise UserError(f"{name}: only a classifier can have 'augment'")
    for given in entry.augment:
        if form(graph, given) != "audio":
            raise UserError(f"{name}: '{given}' yields no audio, so it cannot stand in 'augment'")
    for ancestor, other in ancestry(graph, entry.inputs).items():
        if not other.inputs or (isinstance(other.node, Trainable) and other.node.supervised):
            raise UserError(
                f"{name}: augmented copies cannot pass through '{ancestor}', since it learns from "
                "labels or does not come from the audio. Remove 'augment'."
            )
