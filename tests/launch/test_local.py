import os
import shutil
import signal
import subprocess

import pytest

import clusters
from paraling.launch import machine

pytestmark = pytest.mark.parametrize("launcher", ["run"], indirect=True)

CORES = sorted(os.sched_getaffinity(0))
ALONE = ["JOB=1:3", "JOB.log", "sh", "-c", "mkdir busy && sleep 0.2 && rmdir busy"]


def test_one_core_runs_one_job_at_a_time(launcher):
    process = launcher.start(*ALONE, preexec_fn=lambda: os.sched_setaffinity(0, CORES[:1]))
    assert launcher.finish(process) == (0, "")


def test_threads_count_against_the_cores(launcher):
    assert launcher.run("--num-threads", str(len(CORES)), *ALONE) == (0, "")


@pytest.mark.skipif(len(CORES) < 2, reason="needs two cores")
def test_jobs_run_side_by_side(launcher):
    meet = "touch JOB; until test -e 1 -a -e 2; do sleep 0.05; done"
    assert launcher.run("JOB=1:2", "JOB.log", "sh", "-c", meet) == (0, "")


def test_a_job_that_ignores_sigterm_is_killed(launcher):
    process, pids = launcher.start_sleepers(jobs=1, running=1, setup="trap '' TERM")
    process.terminate()
    assert launcher.finish(process)[0] == -signal.SIGTERM
    launcher.wait_until_dead(pids)


def test_nohup_is_respected(launcher):
    wait = "touch started; until test -e go; do sleep 0.05; done"
    process = launcher.start(
        "log", "sh", "-c", wait, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    )
    clusters.wait_for((launcher.folder / "started").exists)
    process.send_signal(signal.SIGHUP)
    (launcher.folder / "go").touch()
    assert launcher.finish(process) == (0, "")


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["no-such-program"], "command not found"),
        (["false", "|", "cat"], "exit status 1"),
        (["sh", "-c", "kill -9 $$"], "killed, perhaps for lack of memory"),
        (["sh", "-c", "kill -SEGV $$"], "killed by signal 11"),
    ],
)
def test_the_reason_for_a_failure(launcher, command, reason):
    assert launcher.run("log", *command) == (1, f"error: 1 of 1 jobs failed ({reason}); see log\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give a log file and then a command"),
        ("JOB=1:2 JOB.log", "give a log file and then a command"),
        ("--mem", "--mem needs a value"),
        ("--mem lots log true", "--mem needs a size such as 4G"),
        ("--num-threads 0 log true", "--num-threads needs a whole number from 1"),
        ("--max-jobs-run two log true", "--max-jobs-run needs a whole number"),
        ("-q all.q log true", "flags go in its conf file"),
        ("JOB=0:2 JOB.log true", "must rise within 1:"),
        ("JOB=3:2 JOB.log true", "must rise within 1:"),
        ("JOB=1: JOB.log true", "not a range of jobs"),
        ("JOB=1:2 log true", "Put JOB in its name"),
        (". true", "Is a directory"),
    ],
)
def test_a_bad_command_line_is_refused(launcher, arguments, message):
    status, printed = launcher.run(*arguments.split())
    assert status == 1
    assert printed.startswith("error: ")
    assert message in printed


@pytest.mark.skipif(not shutil.which("run.pl"), reason="Kaldi's run.pl is not on the PATH")
def test_kaldis_launcher_reads_a_command_alike(launcher):
    options = ["--mem", "2G", "N=2:3", "--gpu", "0", "log/N"]
    command = ["echo", "job  N", "|", "tr", "a-z", "A-Z", ">"]
    subprocess.run(["run.pl", *options, *command, "theirs.N"], cwd=launcher.folder, check=True)
    assert launcher.run(*options, *command, "ours.N") == (0, "")
    for job in (2, 3):
        ours, theirs = (launcher.folder / f"{name}.{job}" for name in ("ours", "theirs"))
        assert ours.read_text() == theirs.read_text() == f"JOB  {job}\n"


def test_jobs_that_do_not_fit_in_memory_together_take_turns(launcher):
    for share in (0.7, 5):
        size = f"--mem={share * machine.free_memory() / 2**30:.1f}G"
        assert launcher.run(size, *ALONE) == (0, "")


@pytest.mark.parametrize(
    ("visible", "wanted", "shares"),
    [(None, "1", ["0", "1"]), ("5", "1", ["5"]), ("4,5,6", "2", ["4,5"]), ("4,5", "0", ["4,5"])],
)
def test_each_gpu_has_one_job_at_a_time(launcher, visible, wanted, shares):
    fake = launcher.folder / "nvidia-smi"
    fake.write_text("#!/bin/sh\necho 'GPU 0: A (UUID: GPU-a)'; echo 'GPU 1: A (UUID: GPU-b)'\n")
    fake.chmod(0o755)
    launcher.env["PATH"] = f"{launcher.folder}:{launcher.env['PATH']}"
    launcher.env.pop("CUDA_VISIBLE_DEVICES", None)
    launcher.env |= {"CUDA_VISIBLE_DEVICES": visible} if visible else {}
    hold = "mkdir gpu$d && sleep 0.2 && rmdir gpu$d" if wanted != "0" else ":"
    script = f"d=$CUDA_VISIBLE_DEVICES; echo $d >>seen; {hold}"
    assert launcher.run("--gpu", wanted, "JOB=1:4", "JOB.log", "sh", "-c", script) == (0, "")
    assert sorted(set((launcher.folder / "seen").read_text().split())) == shares[: len(CORES)]
