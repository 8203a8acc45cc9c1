"""Runs that are killed, interrupted, starved, doubled or sent to a cluster."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest

import clusters
from recipe import SMALL, command, results, run, scores, with_python, write_tsv

SZEGED = "--config", SMALL, "--systems", "szeged"


@pytest.fixture
def fresh(rows, tmp_path):
    """A --dir with an awkward name, and the options that fill it as the reference was filled."""
    table = write_tsv(tmp_path / "labels.tsv", rows)
    return tmp_path / "JOB's $(touch pwned) dir", "--corpus", table, *SZEGED


def start(*options):
    return subprocess.Popen(
        command(*options),
        env=with_python(os.environ),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def workers(directory):
    listed = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout
    return [line for line in listed.splitlines() if "worker" in line and str(directory) in line]


def assert_same(directory, reference):
    assert scores(directory / "exp/small") == scores(reference / "exp/small")
    assert results(directory / "exp/small") == results(reference / "exp/small")


def test_killed_at_twenty_random_moments_it_ends_as_if_undisturbed(fresh, reference):
    moments, kills = random.Random(0), 0
    while kills < 20:
        recipe = start(*fresh, "--nj", 2)
        try:
            assert recipe.wait(timeout=moments.uniform(0.1, 6)) == 0
            assert_same(fresh[0], reference)
            shutil.rmtree(fresh[0])
        except subprocess.TimeoutExpired:
            os.killpg(recipe.pid, signal.SIGKILL)
            recipe.wait()
            kills += 1
    run(*fresh)
    assert_same(fresh[0], reference)
    assert not list(fresh[0].rglob(".partial*"))


@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_stopping_the_recipe_leaves_no_job(fresh, tmp_path, stop):
    endless = tmp_path / "endless.yaml"
    endless.write_text("nodes: {frame_dnn: {epochs: 1000, hidden: [4096, 4096]}}")
    recipe = start(*fresh, "--config", endless, "--systems", "dnn_mean")
    clusters.wait_for(lambda: list(fresh[0].glob("exp/*/log/train_frame_dnn.*.log")))
    clusters.wait_for(lambda: workers(tmp_path))
    if stop == "ctrl-c":
        os.killpg(recipe.pid, signal.SIGINT)
    else:
        recipe.terminate()
    assert recipe.wait(timeout=30) != 0
    clusters.wait_for(lambda: not workers(tmp_path), seconds=20)


def test_after_a_full_disk_the_next_run_completes(fresh, reference):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    assert "File too large" in run(*fresh, ok=False, preexec_fn=small_disk).stderr
    run(*fresh, "--nj", 1000)
    assert_same(fresh[0], reference)


def test_two_runs_in_one_dir_are_both_right(fresh, reference):
    first = start(*fresh)
    time.sleep(0.5)
    run(*fresh)
    assert first.wait() == 0
    assert_same(fresh[0], reference)


@pytest.mark.parametrize(
    ("cluster", "launcher"), [(clusters.slurm, "slurm.py"), (clusters.grid_engine, "sge.py")]
)
def test_a_real_cluster_gives_the_local_scores(fresh, reference, tmp_path, cluster, launcher):
    (tmp_path / "cluster").mkdir()
    with cluster(tmp_path / "cluster") as env:
        run(*fresh, "--cmd", launcher, "--nj", 3, env=env, cwd=tmp_path)
    assert_same(fresh[0], reference)
    assert not (tmp_path / "pwned").exists()


def test_kaldis_own_launcher_gives_the_same_scores(fresh, reference, tmp_path):
    if not shutil.which("run.pl"):
        pytest.skip("Kaldi's run.pl is not on PATH")
    run(tmp_path / "plain", *fresh[1:], "--cmd", "run.pl", "--nj", 3)
    assert_same(tmp_path / "plain", reference)


def test_a_gpu_that_is_demanded_and_absent_is_an_error(copy):
    (copy / "gpu.yaml").write_text("device: cuda\nseed: 1")
    env = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert "no GPU" in run(copy, *SZEGED, "--config", copy / "gpu.yaml", env=env, ok=False).stderr


def test_an_unknown_launcher_is_named(fresh):
    assert "no launcher 'qsub.pl'" in run(*fresh, "--cmd", "qsub.pl", ok=False).stderr
