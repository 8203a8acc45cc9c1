"""Training a node on a data directory and scp files."""

import hashlib
import json
import logging
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from paraling import nodefolder, targets
from paraling.corpus import datadir
from paraling.errors import UserError
from paraling.io import ark, files
from paraling.nodefolder import NodeFolder
from paraling.nodes import graph, rewriting
from paraling.nodes.base import Trainable
from paraling.nodes.classifier import Classifier
from paraling.nodes.fitting import Input, Material
from paraling.nodes.running import Table
from paraling.steps import output, reading

log = logging.getLogger(__name__)

HELD_OUT = "heldout.json"
"""For each clip of heldout.scp, a digest of its inputs, by which to know it again."""


def train(
    args: Namespace, data: Path, inputs: Sequence[Path], out: Path, models: Sequence[Path] = ()
) -> None:
    """Fit the node of ``--kind`` on the clips of ``data``, and write its folder."""
    name = args.name or args.kind
    entry = graph.entry(name, reading.described(args.kind, args.set))
    if not isinstance(entry.node, Trainable):
        raise UserError(f"kind '{entry.kind}' learns nothing: compute_statistics.py applies it")
    if entry.node.takes.count("model") != len(models):
        raise UserError(f"kind '{entry.kind}' takes [{', '.join(entry.node.takes)}]: not this step")
    target: targets.Target = targets.Classes.numbered(1)
    if entry.node.supervised:
        target = reading.target_of(data, args.target)
    request = Training(
        name=name,
        description=for_target(entry, target).describe(),
        target=target.kind,
        columns=target.columns,
        train=data,
        dev=args.dev,
        inputs=inputs,
        copies=args.copy,
        models=models,
        seed=args.seed,
        home=out.resolve(),
    )
    clips = len(request.read()[1].train)
    with output.writing(out, [*inputs, *models, *args.copy]) as folder:
        request.run(folder, args.cmd, 1, entry.node.memory(clips, SECONDS_A_CLIP * clips))
    if chosen := NodeFolder(out).facts["chosen"]:
        log.info("Chosen: %s", ", ".join(f"{key} = {value}" for key, value in chosen.items()))


SECONDS_A_CLIP = 6.0
"""As in the challenge's largest corpus. A job's memory is requested before any frame is read."""


def for_target(entry: graph.Entry, target: targets.Target) -> graph.Entry:
    """The entry as it is for the labels, or a refusal if it cannot predict them."""
    if (suited := rewriting.entry_for(entry, target)) is None:
        raise UserError(f"kind '{entry.kind}' can only predict classes, and the labels are numbers")
    return suited


def input_digest(tables: Sequence[Table], key: str) -> str:
    """A fingerprint of a clip's inputs."""
    return hashlib.sha256(b"".join(table[key].tobytes() for table in tables)).hexdigest()[:16]


class Training(output.Request):
    """Fitting one node. It is never divided over jobs."""

    name: str
    description: dict[str, Any]
    target: str
    columns: Sequence[str]
    train: Path | None
    dev: Path | None
    inputs: Sequence[Path]
    copies: Sequence[Path] = ()
    models: Sequence[Path] = ()
    seed: int = 0

    def read(self) -> tuple[list[Input], Material]:
        """The inputs and the clips, once it is known that they fit each other."""
        entry, count = graph.entry(self.name, self.description), len(self.inputs)
        assert isinstance(entry.node, Trainable)
        widths = [width for model in self.models for width in NodeFolder(model).facts["widths"]]
        tables = reading.tables(entry, self.inputs, widths)
        if self.copies and (len(self.copies) % count or not isinstance(entry.node, Classifier)):
            raise UserError(f"--copy is for classifiers, and comes {count} to each augmentation")
        widths = [table[next(iter(table))].shape[-1] for table in tables]
        starts = range(0, len(self.copies), count)
        copies = [reading.tables(entry, self.copies[k : k + count], widths) for k in starts]

        spent = set().union(*map(ark.read_spent, self.inputs))
        if entry.node.supervised:
            target = targets.named(self.target, self.columns)
            material = reading.material(self.train, self.dev, target).without(spent)
        else:
            listed = datadir.read_table(Path(str(self.train), "utt2spk"))
            material = Material(sorted(listed.keys() - spent))
        every = [*tables, *(table for copy in copies for table in copy)]
        for path, table in zip([*self.inputs, *self.copies], every, strict=True):
            reading.require(material.train, table, path, self.train)
            reading.require(material.dev, table, path, self.dev)
        return [
            Input(table, (), [c[k] for c in copies]) for k, table in enumerate(tables)
        ], material

    def do(self, folder: Path, job: int, count: int) -> None:
        inputs, material = self.read()
        entry = graph.entry(self.name, self.description)
        models = [NodeFolder(model).state("model") for model in self.models]
        nodefolder.fit(
            self.name,
            entry,
            inputs,
            models,
            material,
            seed=self.seed,
            folder=folder,
            home=self.home,
        )
        if isinstance(entry.node, Trainable) and entry.node.supervised:
            files.write_lines(folder / nodefolder.CLASSES, self.columns)
        tables, heldout = [given.table for given in inputs], NodeFolder(folder).table("heldout")
        digests = {key: input_digest(tables, key) for key in heldout}
        files.write_text(folder / HELD_OUT, json.dumps(digests))
        if spent := set(NodeFolder(folder).facts["spent"]):
            log.info("%d clips trained it, and later training steps leave them out.", len(spent))
