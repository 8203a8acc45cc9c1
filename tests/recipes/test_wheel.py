"""The recipes from a built wheel, installed outside the clone."""

import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from functools import partial

import pytest

from recipe import ROOT, follow, guides_corpus, results, write_tsv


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


def use(*words, cwd, ok=True):
    env = {
        k: v
        for k, v in os.environ.items()
        if k not in ("PYTHONPATH", "PARALING_ROOT", "PARALING_KINDS")
    } | {"PATH": os.defpath}
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True)
    assert (done.returncode == 0) == ok and "Traceback" not in done.stderr, done.stderr
    return done.stdout if ok else done.stderr


def test_the_wheel_has_every_step(installed):
    names = zipfile.ZipFile(installed[1]).namelist()
    assert all(f"paraling/recipes/steps/{step.name}" in names for step in ROOT.glob("steps/*.py"))


def test_a_step_finds_the_projects_python_without_path_sh(tmp_path):
    if not (ROOT / ".venv").exists():
        pytest.skip("the clone has no .venv")
    step = ROOT / "steps/predict.py"
    assert "--always-decide" in use(sys._base_executable, step, "--help", cwd=tmp_path)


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


def test_the_manuals_python_works(installed, rows, tmp_path):
    guides_corpus(rows, tmp_path)
    follow("python.md", tmp_path, partial(use, cwd=tmp_path), installed[0].with_name("python"))
    assert ("baseline_svm", "test") in results(tmp_path / "my/exp/default_folds3")


def test_own_kinds_run_beside_a_recipe_and_their_model_refuses_other_code(
    installed, rows, tmp_path
):
    use(installed[0], "init", "cold", "recipe", cwd=tmp_path)
    here = partial(use, cwd=(folder := tmp_path / "recipe"))
    guides_corpus(rows, folder)
    here("./run.sh", "--corpus", "my/labels.tsv", "--dir", "my", "--stop-stage", "0")
    follow("extending.md", folder, here, None, recipe="./run.sh")
    assert ("mine", "test") in results(folder / "my/exp/mine")

    model, kind = folder / "my/exp/mine/mine/model", folder / "local/kinds/envelope.py"
    words = model, "my/audio/ben_1.wav"
    predict = partial(here, installed[0].with_name("python"), "steps/predict.py", *words)
    answer = predict()
    kind.write_text(kind.read_text() + "# Only a comment.\n")
    assert predict() == answer
    # Code in a model's own folder is never looked at, even from within it.
    shutil.copytree(folder / "local", model / "local")
    assert "PARALING_KINDS" in use(installed[0], "predict", ".", "x.wav", cwd=model, ok=False)
    kind.write_text(kind.read_text().replace("np.abs(audio)", "np.square(audio)"))
    assert "envelope.py with the fingerprint" in predict(ok=False)
