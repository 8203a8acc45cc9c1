"""One feature for one Kaldi data directory, outside any experiment."""

from pathlib import Path

from paraling.corpus.datadir import read_sources
from paraling.corpus.records import Corpus, Utterance
from paraling.errors import UserError
from paraling.experiment import conf, runner
from paraling.experiment.partition import Partition
from paraling.experiment.planner import make_plan
from paraling.experiment.stages import STAGE_OF
from paraling.experiment.store import Store
from paraling.io import ark, audio, files
from paraling.nodes.base import Trainable
from paraling.nodes.graph import ancestry


def make_feats(config: Path, data: Path, out: Path, cmd: str | None, nj: int) -> None:
    """Write ``out``/feats.scp, with its arks under ``out``/store. Current ones are kept."""
    settings, name = conf.load([config]), conf.last_node(config)
    for entry in ancestry(settings.graph, [name]).values():
        if isinstance(entry.node, Trainable):
            raise UserError(f"{config}: kind '{entry.kind}' must be trained, which run.sh does")
        entry.node.check()
    sources = read_sources(data)
    utterances = tuple(
        Utterance(key, key, source, key, None, "test", None, digest, 0.0, 0, 0.0)
        for (key, source), digest in zip(
            sources.items(), audio.fingerprint(sources.values()), strict=True
        )
    )
    corpus, nothing = Corpus(data.name, utterances), Partition("none", [], [], [])
    plan, clips = make_plan(
        settings.graph, [name], corpus, [nothing], device=settings.options.device
    )
    store = Store(out / "store")
    files.remove(out / "feats.scp")
    with store.scratch() as folder:
        plan.save(folder)
        clips.save(folder)
        jobs = runner.Runner(plan, folder, store, out.resolve() / "log", cmd, nj)
        missing = runner.missing(plan, store)
        for step in filter(missing.__contains__, STAGE_OF):
            jobs.run(step, missing[step])
    ark.write_scp(out / "feats.scp", store.outputs(plan.tasks_of([name])))
