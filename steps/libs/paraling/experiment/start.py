"""Starting an experiment: its name, its plan, and clearing away what the plan outdates."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from paraling import cli
from paraling.corpus import manifest
from paraling.corpus.records import Corpus
from paraling.errors import UserError, nearest
from paraling.experiment import conf, partition, runner
from paraling.experiment.code import source_digest
from paraling.experiment.folder import Experiment, stamped
from paraling.experiment.planner import make_plan
from paraling.experiment.stages import STAGE_OF
from paraling.experiment.views import follow_store
from paraling.io import files, yamlfile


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
    experiment: Experiment, confs: Sequence[Path], systems: str, folds: int | None, stage: int
) -> None:
    """Plan a run from ``stage`` on, with the recipe's own conf first in ``confs``."""
    settings = conf.load(confs)
    corpus = manifest.load(experiment.path.parents[1] / "data")
    classes = partition.classes(corpus)
    _check_names(settings.options, corpus, classes)
    partitions = partition.partitions(corpus, folds)
    plan, clips = make_plan(
        settings.graph,
        settings.select(systems),
        corpus,
        partitions,
        systems=settings.systems,
        classes=classes,
        seed=settings.options.seed,
        device=settings.options.device,
    )
    first = next((step for step, number in STAGE_OF.items() if number >= stage), "score")
    runner.require_before(first, plan, experiment.store)

    described = settings.describe()
    report = {
        "recipe": confs[0].stem,
        "options": settings.options.model_dump(mode="json"),
        "published": settings.published,
        "synthetic": corpus.synthetic,
        "tested": [p.name for p in partitions if not p.final],
        "folds": folds,
        "corpus": _fingerprint(corpus),
        # Results are written again if any of these three changes. errors.html names the files.
        "conf": files.digest(described),
        "audio": files.digest(clips.sources),
        "code": source_digest("paraling.report.gather"),
    }
    experiment.plan = replace(plan, report=report)
    clear_outdated(experiment)
    follow_store(experiment.store)
    with files.atomic(experiment.plan_folder) as folder:
        experiment.plan.save(folder)
        clips.save(folder)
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


def _fingerprint(corpus: Corpus) -> str:
    clips = [
        (u.id, u.name, u.digest, u.label, u.speaker, u.split, u.fold, u.columns)
        for u in corpus.utterances
    ]
    return files.digest([clips, corpus.name, corpus.speakers_known, corpus.notes])


def _check_names(options: conf.Options, corpus: Corpus, classes: Sequence[str]) -> None:
    columns = {column for u in corpus.utterances for column in u.columns}
    for column in options.shortcuts:
        if column.lower() not in columns:
            raise UserError(f"shortcuts: there is no column '{column}'. {nearest(column, columns)}")
    if options.positive not in (None, *classes):
        hint = nearest(str(options.positive), classes)
        raise UserError(f"positive: there is no class '{options.positive}'. {hint}")
