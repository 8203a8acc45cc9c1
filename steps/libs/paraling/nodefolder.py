"""The two functions from tables to a folder: fitting a node, and applying it.

A plain step calls them on a user's files, and a job of the plan on the store's. A fitted node's
folder holds:

    state.npz      what it has learnt
    node.json      its kind and settings, the sizes of its inputs, and what tuning chose
    heldout.scp    outputs from models that did not see the clip, which stand in for applying it
    blindK.scp     the same, without the labels of ranking fold K
    crossfit.scp   for a system, each dev clip's scores from the blind table of its own fold
    SPLIT.scp      for a system, the scores of its row for that split, if they are not heldout's

Folders are written aside and then moved, so both functions take the ``home`` that scp files name.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from paraling.arrays import State
from paraling.errors import UserError
from paraling.io import ark, statefile
from paraling.nodes import fitting, graph, running
from paraling.nodes.base import Trainable
from paraling.nodes.fitting import Input, Material
from paraling.nodes.running import Table

STATE = "state.npz"
FACTS = "node.json"
CLASSES = "classes.txt"
"""Beside labels, scores or a model, it names the columns of the scores, one a line."""


def fit(
    name: str,
    entry: graph.Entry,
    inputs: Sequence[Input],
    models: Sequence[State],
    material: Material,
    *,
    seed: int,
    cross_fit: bool = False,
    folder: Path,
    home: Path,
) -> None:
    """Fit a node, and write its folder."""
    assert isinstance(entry.node, Trainable)
    trained = fitting.fit(name, entry.node, inputs, models, material, seed, cross_fit)
    statefile.write(folder / STATE, trained.state)
    tables = {"heldout": trained.heldout, "crossfit": trained.crossfit, **trained.shown}
    tables |= {f"blind{fold + 1}": table for fold, table in enumerate(trained.blind)}
    for stem, table in tables.items():
        for key, output in table.items():
            running.check(name, entry.node, key, output, None)
        if table:
            ark.write_table(folder, stem, table.items(), home)
    first = next(k for k in [*material.dev, *material.train] if all(k in i.table for i in inputs))
    facts = {
        "name": name,
        "description": entry.describe(),
        "outside": entry.outside(),
        "widths": [given.table[first].shape[-1] for given in inputs],
        "chosen": trained.chosen,
        "tuned": trained.tuned,
        "spent": trained.spent,
        "blind": len(trained.blind),
        "shown": list(trained.shown),
    }
    (folder / FACTS).write_text(json.dumps(facts))


def apply(
    name: str,
    entry: graph.Entry,
    state: State,
    inputs: Sequence[Table],
    ids: Sequence[str],
    speakers: Mapping[str, str],
    *,
    stem: str,
    folder: Path,
    home: Path,
) -> None:
    """Apply a node to some clips, and write STEM.ark and STEM.scp."""
    outputs = running.apply(name, entry.node, state, inputs, ids, speakers)
    ark.write_table(folder, stem, outputs, home)


class NodeFolder:
    """What ``fit`` wrote."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def facts(self) -> dict[str, Any]:
        """The content of node.json."""
        try:
            return json.loads((self.path / FACTS).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise UserError(
                f"{self.path} has no readable {FACTS}. Give a folder that a training step wrote."
            ) from None

    def entry(self) -> graph.Entry:
        """The node, once it is known that it would run as it did when it was fitted."""
        entry = graph.entry(self.facts["name"], self.facts["description"])
        if not entry.accepts(self.facts["outside"]):
            raise UserError(
                f"{self.path} was trained with {self.facts['outside']}, but here it would run "
                f"with {entry.outside()}. Restore the former, or train it again."
            )
        return entry

    def state(self, form: str | None = None) -> State:
        """What the node has learnt. It must be one that yields ``form``, if that is given."""
        if form and (entry := self.entry()).node.yields != form:
            raise UserError(f"{self.path} holds a node of kind '{entry.kind}', which is no {form}")
        return statefile.read(self.path / STATE)

    def table(self, stem: str) -> ark.Table:
        """One of its tables, which is empty if the node gave none."""
        scp = self.path / f"{stem}.scp"
        return ark.Table.own(scp) if scp.is_file() else ark.Table({})

    def blind(self) -> list[Table]:
        """Its blind table for each ranking fold."""
        return [self.table(f"blind{fold + 1}") for fold in range(self.facts["blind"])]
