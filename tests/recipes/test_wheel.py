"""The recipes from a built wheel, installed outside the clone."""

import os
import site
import subprocess
import sys
import venv
import zipfile

import pytest

from recipe import ROOT, results, write_tsv


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment with the wheel. It borrows this one's libraries, but not its paraling."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    venv.create(folder / "env")
    pip = [sys.executable, "-m", "pip", "--python", folder / "env/bin/python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", wheel], check=True)
    (packages,) = folder.glob("env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    return folder / "env/bin/paraling", wheel


def use(*words, cwd):
    env = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PARALING_ROOT")} | {
        "PATH": os.defpath
    }
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_has_every_step(installed):
    names = zipfile.ZipFile(installed[1]).namelist()
    assert all(f"paraling/recipes/steps/{step.name}" in names for step in ROOT.glob("steps/*.py"))


def test_a_step_finds_the_projects_python_without_path_sh(tmp_path):
    if not (ROOT / ".venv").exists():
        pytest.skip("the clone has no .venv")
    step = ROOT / "steps/predict.py"
    assert "MODEL_DIR" in use(sys._base_executable, step, "--help", cwd=tmp_path)


def test_run_and_predict(installed, rows, tmp_path):
    write_tsv(tmp_path / "labels.tsv", rows)
    options = "--corpus", "labels.tsv", "--config", "conf/ablations/gmm_size.yaml"
    use(installed[0], "run", "cold", *options, "--systems", "gmm_mfcc", cwd=tmp_path)
    exp = tmp_path / "cold/exp/gmm_size"
    assert ("gmm_mfcc", "test") in results(exp)
    assert str(ROOT) not in next(exp.glob("log/*.log")).read_text()
    labelled = use(installed[0], "predict", exp / "gmm_mfcc/model", rows[0]["file"], cwd=tmp_path)
    assert labelled.splitlines()[1].startswith(rows[0]["file"])


def test_init_makes_a_recipe_whose_edits_count(installed, rows, tmp_path):
    use(installed[0], "init", "cold", "my recipe", cwd=tmp_path)
    with (tmp_path / "my recipe/conf/cold.yaml").open("a") as conf:
        conf.write("  mine: {kind: svm, inputs: [llfpc]}\n")
    table = write_tsv(tmp_path / "labels.tsv", rows)
    use("my recipe/run.sh", "--corpus", table, "--systems", "mine", cwd=tmp_path)
    assert ("mine", "test") in results(tmp_path / "my recipe/exp/default")
