"""What every launcher promises, checked on this machine and on real schedulers."""

import json
import os
import re
import signal
import sys

import pytest

import clusters

pytestmark = pytest.mark.parametrize("launcher", ["run", "slurm", "sge"], indirect=True)

AWKWARD = "é %j %a 100% 'a' \"b\" $(touch ran) `touch ran` $HOME \\ a:b,c;* {0}"
REPORT = """
import json, os, sys
print(json.dumps({"arguments": sys.argv[1:], "folder": os.getcwd(), "env": dict(os.environ)}))
"""
THREADS = ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"]


def report(log):
    return json.loads(log.read_text().splitlines()[2])


def test_jobs_get_their_text_folder_and_environment(launcher):
    launcher.folder /= AWKWARD
    launcher.folder.mkdir()
    passed = {"MINE": AWKWARD, "PYTHONPATH": "/my code", "LD_LIBRARY_PATH": "/my libraries"}
    launcher.env |= passed | dict.fromkeys(THREADS, "8")
    words = [AWKWARD, "", "a\r\n#$ -l gpu=1\n#SBATCH --gres=gpu:1", os.fsdecode(b"\xff"), "~", "-x"]

    options = ["--mem", "100M", "--gpu", "0", "PART=2:3", f"{AWKWARD}/PART.log"]
    command = [sys.executable, "-c", REPORT, *words, "PART of PARTPART", "JOB"]
    assert launcher.run(*options, *command) == (0, "")

    logs = sorted((launcher.folder / AWKWARD).iterdir())
    assert [log.name for log in logs] == ["2.log", "3.log"]
    for job, log in enumerate(logs, start=2):
        seen = report(log)
        assert seen["arguments"] == [*words, f"{job} of {job}{job}", "JOB"]
        assert seen["folder"] == str(launcher.folder)
        assert {name: seen["env"][name] for name in passed} == passed
        assert launcher.env["PATH"] in seen["env"]["PATH"]
        assert {seen["env"][name] for name in THREADS} == {"1"}
    assert not list(launcher.folder.parent.rglob("ran"))


def test_a_single_job_with_threads_and_a_pipeline(launcher):
    options = ["--num-threads", "3", "--num-threads=2"]
    command = ["printenv", *THREADS, "|", "uniq", ">", "out"]
    assert launcher.run(*options, "log", *command) == (0, "")
    assert (launcher.folder / "out").read_text() == "2\n"
    lines = (launcher.folder / "log").read_text().splitlines()
    assert lines[0] == "# " + " ".join(command)
    assert re.match(r"# Ended with status 0 after \d+ s", lines[-1])


def test_one_failure_stops_the_rest(launcher):
    # Grid Engine would run a job again and again if it saw status 99.
    script = "echo job JOB; case JOB in 1) exit 99;; *) sleep 600;; esac"
    assert launcher.run("JOB=1:200", "log/JOB", "sh", "-c", script) == (
        1,
        "error: 1 of 200 jobs failed (exit status 99); see log/1\n",
    )
    assert not launcher.queue()
    assert "job 1\n\n# Ended with status 99" in (launcher.folder / "log/1").read_text()
    assert (launcher.folder / "log/200").read_text().endswith("stopped by the launcher\n")


def test_a_killed_job_fails_the_run(launcher):
    process, pids = launcher.start_sleepers(jobs=2, running=1)
    os.killpg(os.getpgid(pids[0]), signal.SIGKILL)
    status, printed = launcher.finish(process)
    assert status == 1
    assert re.fullmatch(r"error: 1 of 2 jobs failed \(.*killed.*\); see 1.log\n", printed)
    assert not launcher.queue()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_job(launcher, number):
    # The launcher respects a signal that it inherits as ignored.
    before = signal.signal(number, signal.SIG_DFL)
    try:
        process, pids = launcher.start_sleepers(jobs=3, running=1)
    finally:
        signal.signal(number, before)
    os.killpg(process.pid, number)
    assert launcher.finish(process) == (-number, "")
    assert not launcher.queue()
    launcher.wait_until_dead(pids)
    assert not (launcher.folder / "pid.3").exists()


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_no_job_outlives_a_killed_launcher(launcher, kill):
    process, pids = launcher.start_sleepers(jobs=3, running=1)
    kill(process.pid, signal.SIGKILL)
    assert launcher.finish(process) == (-signal.SIGKILL, "")
    launcher.wait_until_dead(pids)
    clusters.wait_for(lambda: not launcher.queue(), seconds=20)


def test_a_job_takes_its_children_with_it(launcher):
    assert launcher.run("log", "sh", "-c", "sleep 600 & echo $! >pid") == (0, "")
    launcher.wait_until_dead([int((launcher.folder / "pid").read_text())])


def test_max_jobs_run(launcher):
    alone = "mkdir busy && sleep 0.3 && rmdir busy"
    assert launcher.run("--max-jobs-run", "1", "JOB=1:2", "JOB.log", "sh", "-c", alone) == (0, "")


def test_a_misspelt_option_is_refused(launcher):
    status, printed = launcher.run("--num-thread", "2", "log", "touch", "ran")
    assert status == 1
    assert "The nearest valid one is '--num-threads'" in printed
    assert not list(launcher.folder.iterdir())
