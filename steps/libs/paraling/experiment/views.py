"""Writing a node's view: scp files that point into the store and, for a system, its model."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from paraling import modelfolder, targets
from paraling.experiment.folder import Experiment, stamp
from paraling.experiment.options import OperatingPoint
from paraling.experiment.plan import PROFILE
from paraling.experiment.store import Store
from paraling.io import ark, files
from paraling.nodefolder import CLASSES, STATE


def write_view(experiment: Experiment, name: str) -> None:
    """Replace the view of a finished node."""
    with files.atomic(experiment.view(name)) as folder:
        folder.mkdir()
        _write_tables(experiment, name, folder)
        if name in experiment.plan.systems:
            scores = pooled_scores(experiment, name)
            for split in filter(scores.__contains__, ("dev", "test")):
                ark.write_scp(folder / split / "scores.scp", scores[split].places)
            ark.write_scp(folder / "dev" / "crossfit.scp", scores["crossfit"].places)
            _write_model(experiment, name, folder / "model")
        stamp(folder, experiment.view_key(name), list(folder.rglob("*")))


def follow_store(store: Store) -> None:
    """Point every scp file at the store's new place, if it was moved or copied."""
    home = store.root.parent / ".home"
    if home.is_file() and home.read_text(encoding="utf-8") == str(store.root):
        return
    views = [
        view for plan in home.parent.glob("*/plan") for view in Experiment(plan.parent).views()
    ]
    for scp in [scp for folder in [store.root, *views] for scp in folder.rglob("*.scp")]:
        moved = {
            key: (store.root.joinpath(*path.parts[-2:]), offset)
            for key, (path, offset) in ark.read_scp(scp).items()
        }
        ark.write_scp(scp, moved)
    files.write_text(home, str(store.root))


def pooled_scores(experiment: Experiment, name: str) -> dict[str, ark.Table]:
    """A system's scores for each of its rows, and its 'crossfit', over the tested partitions.

    A clip that serves as dev in several folds has its scores from the first.
    """
    plan, store = experiment.plan, experiment.store
    pooled: dict[str, ark.Table] = {}
    for partition in reversed(plan.report["tested"]):
        instance = plan.instances[plan.partitions[partition][name]]
        fitted = store.fitted(str(instance.fit))
        rows = {"dev": fitted.table("heldout"), "test": store.outputs(instance.applies)}
        rows |= {split: fitted.table(split) for split in [*fitted.facts["shown"], "crossfit"]}
        dev = experiment.roster.sets[plan.sides[partition][1]]
        rows["dev"] = ark.Table({key: rows["dev"].places[key] for key in dev})
        pooled |= {split: pooled.get(split, t) | t for split, t in rows.items() if t}
    return pooled


def _write_tables(experiment: Experiment, name: str, folder: Path) -> None:
    """The node's outputs as the nodes after it read them, and so as a plain step can."""
    plan, store = experiment.plan, experiment.store
    tables = {experiment.table(name, p).name: keys[name] for p, keys in plan.partitions.items()}
    for scp, key in tables.items():
        instance = plan.instances[key]
        if instance.form == "scores":
            files.write_lines(folder / CLASSES, targets.named(plan.target, plan.classes).columns)
        table = store.outputs(instance.applies)
        if instance.fit:
            table |= store.fitted(instance.fit).table("heldout")
        if table:
            ark.write_scp(folder / scp, table.places)
        if spent := store.spent(plan.fits(plan.lineage(key))):
            ark.write_spent(folder / scp, spent)


def _write_model(experiment: Experiment, name: str, folder: Path) -> None:
    plan, store = experiment.plan, experiment.store
    *_, final = plan.partitions.values()
    lineage = [plan.instances[key] for key in plan.lineage(final[name])]
    if not all(instance.inputs for instance in lineage):
        return  # Imported features cannot start from audio.
    target, labels = targets.named(plan.target, plan.classes), experiment.roster.labels
    operating = None
    if point := plan.report["operating"]:
        heldout = store.fitted(final[name]).table("heldout")
        operating = OperatingPoint(*point).choose(target, heldout, labels)
    modelfolder.write(
        folder,
        name,
        target,
        {instance.name: instance.description for instance in lineage},
        {i.name: store.root / i.fit / STATE for i in lineage if i.fit},
        {instance.name: instance.outside for instance in lineage if instance.outside},
        synthetic=plan.report["synthetic"],
        training=_training(experiment),
        operating=operating,
    )


@lru_cache(1)
def _training(experiment: Experiment) -> modelfolder.Training:
    labels = experiment.roster.labels
    profiles = experiment.store.outputs(experiment.plan.tasks_of([PROFILE]))
    return modelfolder.Training(
        np.array([profiles[key] for key in labels]), np.array(list(labels.values()))
    )
