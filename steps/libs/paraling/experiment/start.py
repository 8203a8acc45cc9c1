"""Starting an experiment: its name, its plan, and clearing away what the plan outdates."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from paraling import cli
from paraling.corpus import manifest
from paraling.corpus.records import Corpus
from paraling.errors import UserError, nearest
from paraling.experiment import catalog, conf, partition, runner
from paraling.experiment.folder import Experiment, stamped
from paraling.experiment.options import Options
from paraling.experiment.plan import MEASURES, PROFILE, Roster
from paraling.experiment.planner import make_plan
from paraling.experiment.stages import STAGE_OF
from paraling.experiment.views import follow_store
from paraling.fingerprints import source_digest
from paraling.io import files, yamlfile
from paraling.nodefolder import CLASSES
from paraling.nodes import graph, rewriting
from paraling.targets import Target

MOST_MEASURED = 1000
"""The report's measures come from a sample of the labelled clips, if there are more than this."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that say what an experiment is."""
    parser.add_argument("--systems", default="", metavar="A,B", help="run only these")
    parser.add_argument("--folds", type=cli.at_least(3), metavar="K", help="cross-validate")
    parser.add_argument("confs", type=Path, nargs="+", help="the recipe's conf, then overlays")


def name_of(overlays: Sequence[Path], folds: int | None) -> str:
    """'default', or the stems of the overlays joined by '+', and then '_foldsK'."""
    name = "+".join(path.stem for path in overlays) or "default"
    if name == "store" or name.startswith("."):
        raise UserError(f"an experiment cannot be called '{name}'; rename the conf file")
    return name + (f"_folds{folds}" if folds else "")


def plan_experiment(
    experiment: Experiment,
    confs: Sequence[Path],
    systems: str,
    folds: int | None,
    stage: int,
    results: Sequence[str],
) -> None:
    """Plan a run from ``stage`` on, with the recipe's own conf first in ``confs``.

    ``results`` are the patterns of the files that stage 8 writes, which a new plan may outdate.
    """
    settings, corpus = conf.load(confs), manifest.load(experiment.data)
    options, target = settings.options, partition.target_of(corpus)
    _check_options(options, corpus)
    learnt = [str(u.label) for u in corpus.utterances if u.split != "test"]
    point = options.operating_point(target, learnt)
    partitions = partition.partitions(corpus, folds)
    nodes = settings.graph_for(target, len(corpus.utterances))
    chosen, left_out = _predictable(settings, systems, nodes)
    extras = [PROFILE, *[MEASURES] * options.measures]
    for name in extras:
        own = catalog.feature(f"conf/feats/{name}.yaml")[0]
        if name in nodes and nodes[name].kind != own[name].kind:
            raise UserError(f"the name '{name}' is taken by a feature of every run. Rename yours.")
        nodes = own | nodes
    plan, roster = experiment.plan, experiment.roster = make_plan(
        *(nodes, [*chosen, *extras], corpus, partitions, target),
        systems=[name for name in settings.systems if name in nodes],
        seed=options.seed,
        device=options.device,
        sampled={MEASURES: MOST_MEASURED},
    )
    experiment.store.drop_damaged(plan.tasks)
    first = next((step for step, number in STAGE_OF.items() if number >= stage), "score")
    runner.require_before(first, plan, experiment.store)

    described = settings.describe()
    plan.report.update(
        recipe=confs[0].stem,
        options=options.model_dump(mode="json"),
        published=settings.published if target.has_classes else {},
        synthetic=corpus.synthetic,
        tested=[p.name for p in partitions if not p.final],
        folds=folds,
        left_out=left_out,
        operating=point,
        files=[*results, "results.txt", "record.yaml"],
        # Models, and then results, are written again if any of these changes.
        model=files.digest(
            [plan.tasks_of([PROFILE]), point, source_digest("paraling.modelfolder")]
        ),
        corpus=_fingerprint(corpus),
        conf=files.digest(described),
        audio=files.digest(roster.sources),
        code=source_digest("paraling.report.gather"),
    )
    clear_outdated(experiment)
    follow_store(experiment.store)
    with files.atomic(experiment.plan_folder) as folder:
        plan.save(folder)
        roster.save(folder)
        _write_for_plain_steps(folder, nodes, roster, partitions, target)
    yamlfile.write(experiment.path / "conf.yaml", described)


def clear_outdated(experiment: Experiment) -> None:
    """Remove the results and views that the plan would not make, lest they pass for its own."""
    experiment.store.sweep()
    for depth in "", "*/", "*/*/":  # What a killed run left half written.
        for rubbish in list(experiment.path.glob(f"{depth}{files.PARTIAL}*")):
            files.remove(rubbish)
    if stamped(experiment.path) != experiment.results_key():
        for path in experiment.results():
            files.remove(path)
    current = {experiment.view(name): experiment.view_key(name) for name in experiment.finished()}
    for view in experiment.views():
        if stamped(view) != current.get(view, ""):
            files.remove(view)


def _predictable(
    settings: conf.Conf, systems: str, nodes: graph.Graph
) -> tuple[list[str], list[str]]:
    """The chosen systems that the graph has, and those that it lacks since they need classes."""
    chosen = settings.select(systems)
    left_out = [name for name in chosen if name not in nodes]
    if left_out and (conf.listed(systems) or left_out == chosen):
        others = ", ".join(name for name in settings.systems if name in nodes) or "none"
        raise UserError(
            f"{', '.join(left_out)} can only predict classes, and the labels are numbers. Of this "
            f"conf's systems, these can predict numbers: {others}. So can best and best_classic."
        )
    return [name for name in chosen if name in nodes], left_out


def _write_for_plain_steps(
    folder: Path,
    nodes: graph.Graph,
    roster: Roster,
    partitions: Sequence[partition.Partition],
    target: Target,
) -> None:
    """The conf and the data directories that the commands in the tasks' logs name."""

    def write(path: Path, values: dict[str, Any]) -> None:
        files.write_lines(path, (f"{key} {value}" for key, value in sorted(values.items())))

    described = {name: e.describe() for name, e in nodes.items() if e.node.yields != "scores"}
    yamlfile.write(folder / "nodes.yaml", {"nodes": described})
    write(folder / "utt2spk", roster.speakers)
    for part in partitions:
        sides = {"train": part.train, "dev": part.dev, "both": (part.train + part.dev) * part.final}
        for side, clips in filter(lambda item: item[1], sides.items()):
            data = folder / part.name / side
            write(data / "utt2label", {u.id: u.label for u in clips})
            # Where every clip is its own speaker, Kaldi takes the speakers to be unknown.
            write(data / "utt2spk", {u.id: roster.groups.get(u.id, u.id) for u in clips})
            files.write_lines(data / CLASSES, target.columns)


def _fingerprint(corpus: Corpus) -> str:
    clips = [vars(u) | {"source": None} for u in corpus.utterances]
    return files.digest(vars(corpus) | {"utterances": clips, "arffs": None})


def _check_options(options: Options, corpus: Corpus) -> None:
    columns = {column for u in corpus.utterances for column in u.columns}
    for column in options.shortcuts:
        if column.lower() not in columns:
            raise UserError(f"shortcuts: there is no column '{column}'. {nearest(column, columns)}")
    if options.speaker_norm:
        learnt = [u for u in corpus.utterances if u.split != "test"]
        rewriting.require_variation([u.label for u in learnt], [u.speaker for u in learnt])
