"""Named nodes wired to their inputs, as confs and saved models describe them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pydantic import BaseModel, ConfigDict

from paraling.errors import UserError, nearest
from paraling.nodes import kinds
from paraling.nodes.base import Node

AUDIO = "audio"
"""The one input that no conf defines."""

_NAME = re.compile(r"\w[\w+-]{0,119}", re.ASCII)


class _Wiring(BaseModel):
    model_config = ConfigDict(extra="allow")

    kind: str
    inputs: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Entry:
    """A node, the name of its kind, and the names of its inputs."""

    kind: str
    node: Node
    inputs: tuple[str, ...]

    def describe(self) -> dict[str, Any]:
        """The plain mapping, with every setting, from which ``build`` makes this entry again."""
        return {"kind": self.kind, "inputs": list(self.inputs)} | self.node.model_dump(mode="json")


Graph = dict[str, Entry]
"""Entries by name, each after its inputs."""


def entry(name: str, description: Mapping[str, Any]) -> Entry:
    """One entry from its kind, inputs and settings."""
    if name == AUDIO or not _NAME.fullmatch(name):
        raise UserError(f"'{name}' cannot name a node. Use letters, digits, '_', '+' and '-'.")
    wiring = kinds.validated(_Wiring, description, name)
    node = kinds.validated(kinds.find(wiring.kind), wiring.model_extra or {}, name)
    unwired = (AUDIO,) if node.takes == (AUDIO,) else ()
    return Entry(wiring.kind, node, unwired if wiring.inputs is None else wiring.inputs)


def build(descriptions: Mapping[str, Mapping[str, Any]]) -> Graph:
    """The graph of ``descriptions``, once every input is known to exist and to fit."""
    entries = {name: entry(name, description) for name, description in descriptions.items()}
    for name in entries:
        _check_inputs(name, entries)
    try:
        order = list(TopologicalSorter({n: e.inputs for n, e in entries.items()}).static_order())
    except CycleError as error:
        raise UserError(f"these nodes feed each other: {', '.join(error.args[1][1:])}") from None
    return {name: entries[name] for name in order if name != AUDIO}


def ancestry(graph: Graph, names: Iterable[str]) -> Graph:
    """The part of ``graph`` that ``names`` need, themselves included."""
    needed = set(names)
    for name in reversed(graph):
        if name in needed:
            needed.update(graph[name].inputs)
    return {name: entry for name, entry in graph.items() if name in needed}


def _check_inputs(name: str, entries: Graph) -> None:
    node, inputs = entries[name].node, entries[name].inputs
    for given in inputs:
        if given != AUDIO and given not in entries:
            raise UserError(f"{name}: there is no input '{given}'. {nearest(given, entries)}")
    forms = tuple(AUDIO if given == AUDIO else entries[given].node.yields for given in inputs)
    extra = max(0, len(forms) - len(node.takes)) if node.repeats else 0
    if forms != node.takes + node.takes[-1:] * extra:
        raise UserError(
            f"{name}: kind '{entries[name].kind}' takes [{', '.join(node.takes)}"
            f"{', ...' * node.repeats}], but its inputs give [{', '.join(forms)}]"
        )
