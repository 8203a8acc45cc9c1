"""Running a recipe from Python or from an installed package, and copying one to edit."""

import csv
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from paraling.errors import UserError, nearest
from paraling.home import ROOT, TASKS
from paraling.io import files

_BIN = str(Path(sys.executable).parent)
_TEXT = {"system", "split", "column", "level", "shortcut", "unit", "positive", "measure", "class"}
_REPORT = "The report is "


class Tables(dict[str, list[dict[str, Any]]]):
    """An experiment's TSV files by their stems, such as 'results', each a list of rows.

    Figures are numbers, or None where the cell is empty. ``pandas.DataFrame`` takes such a list.
    """

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        for path in sorted(folder.glob("*.tsv")) if folder else ():
            with path.open(encoding="utf-8", newline="") as lines:
                rows = csv.DictReader(lines, delimiter="\t")
                self[path.stem] = [{key: _value(key, row[key]) for key in row} for row in rows]


def run(task: str, **options: Any) -> Tables:
    """Run a recipe, and return its tables. The options are run.sh's, with '_' for '-'.

    >>> tables = run("cold", corpus="labels.tsv", dir="my", systems=["baseline_svm"], folds=3)
    >>> tables["results"][0]["uar"], tables.folder
    """
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, dict):
            value = [f"{key}={item}" for key, item in value.items()]
        items = list(map(str, value)) if isinstance(value, list | tuple) else [str(value)]
        if isinstance(value, bool):
            words.append(f"{flag}={items[0].lower()}")
        elif value is not None:
            words += [
                f"{flag}={item}" for item in (items if name == "config" else [",".join(items)])
            ]
    # Progress goes to this process's standard error, and the end of it explains a failure.
    with subprocess.Popen(
        command(task, words), env=environment(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as recipe:
        assert recipe.stdout
        lines = []
        for line in map(os.fsdecode, recipe.stdout):
            lines.append(line)
            sys.stderr.write(line)
    if recipe.returncode:
        said = "".join(lines)
        raise UserError(said.partition("error: ")[2].strip() or "".join(lines[-20:]))
    reached_report = lines and lines[-1].startswith(_REPORT)
    return Tables(Path(lines[-1].removeprefix(_REPORT)).parent if reached_report else None)


def command(task: str, options: list[str]) -> list[str]:
    """The task's run.sh, by default with --dir ./TASK."""
    if task not in TASKS:
        raise UserError(f"there is no recipe '{task}'. {nearest(task, TASKS)}")
    return ["bash", str(ROOT / "egs" / task / "run.sh"), "--dir", task, *options]


def environment() -> dict[str, str]:
    """The environment in which a recipe has this interpreter as its Python."""
    return os.environ | {"PATH": os.pathsep.join([_BIN, *os.get_exec_path()])}


def init(task: str, folder: Path) -> None:
    """Copy a recipe into a new folder, where it runs on this installation."""
    if folder.exists():
        raise UserError(f"{folder} exists. Give the name of a new folder.")
    with files.atomic(folder) as copy:
        for part in "conf", "local", "steps", "utils":
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("libs", "__*"))
        shutil.copy(ROOT / "cmd.sh", copy)
        own_python = f'export PATH={shlex.quote(_BIN)}:"$PATH"\n'
        (copy / "path.sh").write_text((ROOT / "path.sh").read_text() + own_python)
        script = (ROOT / "egs" / task / "run.sh").read_text()
        (copy / "run.sh").write_text(script.replace("ROOT=$RECIPE/../..", "ROOT=$RECIPE"))
        (copy / "run.sh").chmod(0o755)


def _value(column: str, cell: str) -> Any:
    if column in _TEXT:
        return cell
    try:
        return None if not cell else int(cell) if cell.isdecimal() else float(cell)
    except ValueError:
        return cell
