"""Applying a node to every entry of some scp files."""

import json
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from paraling import nodefolder
from paraling.corpus import datadir
from paraling.errors import UserError
from paraling.io import ark, files
from paraling.nodefolder import NodeFolder
from paraling.nodes import graph
from paraling.nodes.base import Form, Trainable
from paraling.nodes.running import Table
from paraling.steps import output, reading
from paraling.steps.training import HELD_OUT, SECONDS_A_CLIP, input_digest

_APPLIED_BY = {
    "scores": "classify.py",
    "vector": "extract_ivectors.py",
    "frames": "compute_posteriors.py",
    "model": "train_ivector_extractor.py",
}


def apply_model(
    args: Namespace, model: Path, inputs: Sequence[Path], scp: Path, form: Form
) -> None:
    """Apply the node in the folder ``model``, which must yield ``form``, and write ``scp``."""
    entry = NodeFolder(model).entry()
    if entry.node.yields != form:
        step = _APPLIED_BY.get(entry.node.yields, "no step")
        raise UserError(f"{model} holds a node of kind '{entry.kind}', which {step} takes")
    _apply(args, entry, model, inputs, scp, None)


def apply_kind(args: Namespace, inputs: Sequence[Path], scp: Path) -> None:
    """Apply a node of ``--kind``, which learns nothing, and write ``scp``."""
    entry = graph.entry("node", reading.described(args.kind, args.set))
    if isinstance(entry.node, Trainable):
        raise UserError(f"kind '{entry.kind}' must be trained, which this step does not do")
    if entry.node.by_speaker and not args.utt2spk:
        raise UserError(f"kind '{entry.kind}' works by speaker. Give --utt2spk.")
    _apply(args, entry, None, inputs, scp, args.utt2spk)


def _apply(
    args: Namespace,
    entry: graph.Entry,
    model: Path | None,
    inputs: Sequence[Path],
    scp: Path,
    utt2spk: Path | None,
) -> None:
    request = Applying(
        description=entry.describe(),
        model=model,
        inputs=inputs,
        utt2spk=utt2spk,
        stem=scp.stem,
        home=scp.parent.resolve(),
    )
    clips = len(request.read()[0][0])
    count = 1 if entry.node.by_speaker else min(args.nj, clips)
    with output.writing(scp.parent, [*inputs, *filter(None, [model])]) as folder:
        request.run(folder, args.cmd, count, entry.node.memory(clips, SECONDS_A_CLIP * clips))
        request.finish(folder)
        if model and entry.node.yields == "scores":
            files.write_lines(folder / nodefolder.CLASSES, reading.classes(model))


class Applying(output.Request):
    """Applying one node. Each job takes a stretch of the clips."""

    description: dict[str, Any]
    model: Path | None
    inputs: Sequence[Path]
    utt2spk: Path | None = None
    stem: str

    def read(self) -> tuple[list[Table], dict[str, str]]:
        """The inputs and the speakers, once it is known that they list the same clips."""
        widths = NodeFolder(self.model).facts["widths"] if self.model else ()
        tables = reading.tables(graph.entry("node", self.description), self.inputs, widths)
        for path, table in zip(self.inputs[1:], tables[1:], strict=True):
            reading.require(tables[0], table, path, self.inputs[0])
            reading.require(table, tables[0], self.inputs[0], path)
        speakers = datadir.read_table(self.utt2spk) if self.utt2spk else {}
        if self.utt2spk:
            reading.require(tables[0], speakers, self.utt2spk, self.inputs[0])
        return tables, speakers

    def do(self, folder: Path, job: int, count: int) -> None:
        tables, speakers = self.read()
        entry, ids = graph.entry("node", self.description), output.share(tables[0], job, count)
        stem = f"{self.stem}.{job + 1}"
        if stand_ins := self._stand_ins(tables, ids):
            ark.write_table(folder, f"{stem}.heldout", stand_ins.items(), self.home)
        state = NodeFolder(self.model).state() if self.model else {}
        rest = [key for key in ids if key not in stand_ins]
        nodefolder.apply(
            entry.kind,
            entry,
            state,
            tables,
            rest,
            speakers,
            stem=stem,
            folder=folder,
            home=self.home,
        )

    def finish(self, folder: Path) -> None:
        """Join the jobs' tables, and pass on the list of spent clips."""
        output.join_tables(folder, self.stem)
        spent = set(NodeFolder(self.model).facts["spent"] if self.model else ())
        if spent := spent.union(*map(ark.read_spent, self.inputs)):
            ark.write_spent(folder / f"{self.stem}.scp", spent)

    def _stand_ins(self, tables: Sequence[Table], ids: Sequence[str]) -> Table:
        """The held-out outputs of clips that the model was refitted on, which it would flatter."""
        if not self.model or not (self.model / HELD_OUT).is_file():
            return {}
        digests = json.loads((self.model / HELD_OUT).read_bytes())
        heldout = NodeFolder(self.model).table("heldout")
        return {
            k: heldout[k] for k in ids if k in digests and digests[k] == input_digest(tables, k)
        }
