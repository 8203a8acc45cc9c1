"""One feature for a Kaldi data directory."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from paraling import nodefolder
from paraling.errors import UserError
from paraling.experiment import catalog
from paraling.experiment.planner import code_of
from paraling.io import audio, files
from paraling.nodes import graph, running
from paraling.steps import output, reading
from paraling.steps.training import SECONDS_A_CLIP

STEM = "feats"
_MADE = "feats.json"


def make_feats(args: Namespace, config: Path, node: str | None, data: Path, out: Path) -> None:
    """Write ``out``/feats.scp, unless it already holds that feature of this very audio."""
    nodes, name = catalog.feature(config, node)
    if nodes[name].node.yields == "audio":
        raise UserError(f"{config}: '{name}' yields audio, which is never stored. Name a feature.")
    sources = reading.sources(data)
    described = {key: entry.describe() for key, entry in nodes.items()}
    code = [(code_of(entry.kind, False), entry.outside()) for entry in nodes.values()]
    clips = dict(zip(sources, audio.fingerprint(sources.values()), strict=True))
    key = files.digest([described, name, code, clips, str(out.resolve())])
    if _is_current(out, key):
        return
    request = Extraction(nodes=described, name=name, data=data, home=out.resolve())
    memory = max(e.node.memory(len(clips), SECONDS_A_CLIP * len(clips)) for e in nodes.values())
    with output.writing(out, []) as folder:
        request.run(folder, args.cmd, min(args.nj, len(sources)), memory)
        output.join_tables(folder, STEM)
        sizes = {path.name: path.stat().st_size for path in folder.glob(f"{STEM}.*")}
        files.write_text(folder / _MADE, json.dumps({"key": key, "sizes": sizes}))


def _is_current(out: Path, key: str) -> bool:
    try:
        made = json.loads((out / _MADE).read_bytes())
        sizes = {name: (out / name).stat().st_size for name in made["sizes"]}
    except FileNotFoundError:
        return False
    return made == {"key": key, "sizes": sizes}


class Extraction(output.Request):
    """Computing a feature from audio, with the features that it needs on the way."""

    nodes: dict[str, dict[str, Any]]
    name: str
    data: Path

    def do(self, folder: Path, job: int, count: int) -> None:
        nodes, recordings = graph.build(self.nodes), reading.recordings(self.data)
        entry, ids = nodes[self.name], output.share(recordings, job, count)
        tables = running.on_demand(nodes, recordings)
        inputs, stem = [tables[given] for given in entry.inputs], f"{STEM}.{job + 1}"
        nodefolder.apply(
            self.name, entry, {}, inputs, ids, {}, stem=stem, folder=folder, home=self.home
        )
