"""Stored outputs that no experiment uses."""

from pathlib import Path

from paraling.errors import UserError
from paraling.experiment import lock
from paraling.experiment.plan import Plan
from paraling.experiment.store import Store
from paraling.io import files


def clean(directory: Path, delete: bool) -> dict[str, int]:
    """The size in bytes of each task in no experiment's plan, deleting them if asked."""
    store = Store(directory / "exp" / "store")
    if not store.root.is_dir():
        raise UserError(f"{directory} has no exp/store. Give the --dir of a recipe.")
    with (directory / lock.LOCK).open("a") as held:
        lock.wait_for(held.fileno())
        plans = [Plan.load(path.parent) for path in directory.glob("exp/[!.]*/plan/tasks.json")]
        unused = store.finished().difference(*(plan.tasks for plan in plans))
        sizes = {task: store.size(task) for task in sorted(unused)}
        if delete:
            store.sweep()
            for task in unused:
                files.remove(store.root / task)
    return sizes
