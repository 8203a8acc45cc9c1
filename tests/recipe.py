"""Running the recipes as a user does, and reading what they leave."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import kaldi_native_io
import numpy as np

ROOT = Path(__file__).parents[1]
SMALL = ROOT / "tests" / "recipes" / "small.yaml"


def with_python(env):
    return {**env, "PATH": os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])}


def command(directory, *options, task="cold"):
    script = ROOT / "egs" / task / "run.sh"
    return [str(word) for word in (script, "--dir", directory, "--nj", 1, *options)]


def call(words, env=None, ok=True, **more):
    env = with_python(env or os.environ)
    done = subprocess.run(list(map(str, words)), env=env, capture_output=True, text=True, **more)
    done.output = done.stdout + done.stderr
    assert "Traceback" not in done.output, done.output
    assert (done.returncode == 0) == ok, done.output
    return done


def run(directory, *options, task="cold", **more):
    return call(command(directory, *options, task=task), **more)


def read_tsv(path):
    with Path(path).open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def write_tsv(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as lines:
        writer = csv.DictWriter(lines, list(rows[0]), delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)
    return path


def results(exp):
    return {(r["system"], r["split"]): r for r in read_tsv(exp / "results.tsv")}


def scores(exp):
    """Every score of an experiment, as Kaldi's own reader sees it."""
    found = {}
    for scp in exp.glob("*/*/scores.scp"):
        with kaldi_native_io.SequentialFloatVectorReader(f"scp:{scp}") as reader:
            for key, vector in reader:
                found[scp.parts[-3], scp.parts[-2], key] = np.array(vector).tolist()
    assert found
    return found


def stored(directory):
    return {path.name for path in (directory / "exp" / "store").glob("[!.]*")}


def nodes(tasks):
    return {task.rpartition("-")[0] for task in tasks}


def rows_of(directory):
    """The corpus that stage 0 prepared, as rows of a label table."""
    from paraling.corpus import manifest

    return [
        {"file": u.source.location, "label": u.label, "speaker": u.speaker, "split": u.split}
        for u in manifest.load(directory / "data").utterances
    ]


def guides_corpus(rows, folder):
    """The label table and the recordings with which the manual's examples start."""
    (folder / "my/audio").mkdir(parents=True)
    table = []
    for k, row in enumerate(rows[::2]):
        shutil.copy(row["file"], folder / f"my/audio/ben_{k}.wav")
        table.append(
            {"file": f"audio/ben_{k}.wav", "label": row["label"], "speaker": row["speaker"]}
        )
    write_tsv(folder / "my/labels.tsv", table)
    return table


def follow(page, folder, execute, python, recipe="egs/cold/run.sh"):
    """Save a page's blocks that start with a file's name, run its shell, and then its Python."""
    text, script = (ROOT / "docs" / page).read_text(), ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if named := re.match(r"# (\S+\.(?:py|yaml))\n", block):
            (folder / named[1]).write_text(block)
        elif language == "python":
            script += block
        else:
            execute("bash", "-e", "-c", ". ./path.sh\n" + block.replace("egs/cold/run.sh", recipe))
    if script:
        execute(python, "-c", script)
