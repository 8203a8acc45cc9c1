"""Writing a node's view: scp files that point into the store and, for a system, its model."""

from pathlib import Path

from paraling import modelfolder
from paraling.experiment.folder import Experiment, stamp
from paraling.experiment.store import STATE, Places, Store
from paraling.io import ark, files


def write_view(experiment: Experiment, name: str) -> None:
    """Replace the view of a finished node."""
    with files.atomic(experiment.view(name)) as folder:
        folder.mkdir()
        if name in experiment.plan.systems:
            _write_system(experiment, name, folder)
        else:
            _write_tables(experiment, name, folder)
        stamp(folder, experiment.view_key(name), list(folder.rglob("*")))


def follow_store(store: Store) -> None:
    """Point every experiment's scp files at the store's new place, if it was moved or copied."""
    home = store.root.parent / ".home"
    if home.is_file() and home.read_text(encoding="utf-8") == str(store.root):
        return
    for plan in home.parent.glob("*/plan"):
        for scp in [scp for view in Experiment(plan.parent).views() for scp in view.rglob("*.scp")]:
            moved = {
                key: (store.root.joinpath(*path.parts[-2:]), offset)
                for key, (path, offset) in ark.read_scp(scp).items()
            }
            ark.write_scp(scp, moved)
    files.write_text(home, str(store.root))


def pooled_scores(experiment: Experiment, name: str) -> dict[str, Places]:
    """A system's 'dev', 'test', 'crossfit' and 'train' scores, pooled over the tested partitions.

    A clip that serves as dev in several folds has its scores from the first.
    """
    plan, store = experiment.plan, experiment.store
    pooled: dict[str, Places] = {"dev": {}, "test": {}, "crossfit": {}, "train": {}}
    for partition in reversed(plan.report["tested"]):
        instance = plan.instances[plan.partitions[partition][name]]
        fit = str(instance.fit)
        dev = set(experiment.clips.sets[str(plan.tasks[fit].tuning)])
        pooled["test"] |= store.outputs(instance.applies)
        pooled["crossfit"] |= {k: p for k, p in store.table(fit, "crossfit").items() if k in dev}
        for key, place in store.table(fit, "heldout").items():
            pooled["dev" if key in dev else "train"][key] = place
    return pooled


def _write_system(experiment: Experiment, name: str, folder: Path) -> None:
    plan = experiment.plan
    files.write_text(folder / "classes.txt", "".join(f"{label}\n" for label in plan.classes))
    scores = pooled_scores(experiment, name)
    for split in filter(scores.__getitem__, ("dev", "test")):
        ark.write_scp(folder / split / "scores.scp", scores[split])
    *_, final = plan.partitions.values()
    lineage = [plan.instances[key] for key in plan.lineage(final[name])]
    if all(instance.inputs for instance in lineage):  # Imported features cannot start from audio.
        modelfolder.write(
            folder / "model",
            name,
            plan.classes,
            {instance.name: instance.description for instance in lineage},
            {i.name: experiment.store.root / i.fit / STATE for i in lineage if i.fit},
            {instance.name: instance.outside for instance in lineage if instance.outside},
            synthetic=plan.report["synthetic"],
        )


def _write_tables(experiment: Experiment, name: str, folder: Path) -> None:
    """One feats.scp for a node of the corpus, or a table for each partition if they differ."""
    plan, store = experiment.plan, experiment.store
    keys = {partition: keys[name] for partition, keys in plan.partitions.items()}
    if len(set(keys.values())) == 1:
        keys = {"feats": keys.popitem()[1]}
    for table, key in keys.items():
        instance = plan.instances[key]
        if instance.form != "model":
            heldout = store.table(instance.fit, "heldout") if instance.fit else {}
            ark.write_scp(folder / f"{table}.scp", store.outputs(instance.applies) | heldout)
