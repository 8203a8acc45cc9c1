"""What real sites do and the test clusters do not: limit memory, lag, and lack flock."""

import errno
import fcntl
import subprocess
import sys
import time
from pathlib import Path

import pytest

import clusters
from paraling.experiment import lock
from paraling.launch import job, lag, machine, request
from paraling.launch.sge import GridEngine
from paraling.launch.slurm import Slurm

GB = 2**30


def test_options_count_in_any_spelling():
    cmd = ["slurm.py", "--mem=32G", "--gpu", "1", "--num_threads=2"]
    assert request.flags_in(cmd) == {"--mem", "--gpu", "--num-threads"}


@pytest.mark.parametrize("size", ["2G", "2.0gb", "2GiB", "2048M", "2048"])
def test_sizes(size):
    assert request.parse(["--mem", size, "log", "true"]).memory == 2 * GB


@pytest.mark.parametrize(
    ("tree", "free"),
    [
        ({"proc/self/cgroup": "0::/\n"}, 50),
        (
            {
                "proc/self/cgroup": "0::/job/step\n",
                "sys/fs/cgroup/job/step/memory.max": "max\n",
                "sys/fs/cgroup/job/memory.max": 8 * GB,
                "sys/fs/cgroup/job/memory.current": 7 * GB,
                "sys/fs/cgroup/job/memory.stat": f"active_file {GB}\ninactive_file {4 * GB}\n",
            },
            6,
        ),
        (
            {
                "proc/self/cgroup": "5:cpu:/\n4:memory:/docker/hidden\n0::/\n",
                "sys/fs/cgroup/memory/memory.limit_in_bytes": 4 * GB,
                "sys/fs/cgroup/memory/memory.usage_in_bytes": GB,
                "sys/fs/cgroup/memory/memory.stat": "total_active_file 0\ntotal_inactive_file 0\n",
            },
            3,
        ),
    ],
    ids=["no limit", "slurm on cgroups v2", "docker on v1"],
)
def test_free_memory_is_within_every_limit(tmp_path, tree, free):
    meminfo = {"proc/meminfo": f"MemTotal: {64 * 2**20} kB\nMemAvailable: {50 * 2**20} kB\n"}
    for name, text in (meminfo | tree).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text))
    assert machine.free_memory(tmp_path) == free * GB


class Site:
    """A scheduler, a submitter and a file server on a clock that only sleeping moves.

    Two jobs succeed at ``end``, and their logs show that ``late`` seconds after.
    """

    def __init__(self, monkeypatch, folder, file_system, end, late):
        self.now, self.end, self.late, self.asked, self.returncode = 0.0, end, late, [], None
        (folder / "mounts").write_text(
            f"disk / ext4 rw 0 0\nhost:/ {folder} {file_system} rw 0 0\n"
        )
        monkeypatch.setattr(lag, "_MOUNTS", folder / "mounts")
        monkeypatch.setattr(time, "monotonic", lambda: self.now)
        monkeypatch.setattr(time, "sleep", self.sleep)
        self.request = request.parse(["JOB=1:2", f"{folder}/JOB.log", "true"])
        job.begin_logs(self.request)

    def sleep(self, seconds):
        self.now += seconds
        if self.now >= self.end + self.late:
            for number in self.request.jobs:
                self.request.log(number).write_text("# Ended with status 0 after 1 s at noon\n")

    def poll(self):
        return None

    def watch(self, scheduler, final):
        def states():
            self.asked.append(self.now)
            return {1: "active", 2: "active"} if self.now < self.end else final

        scheduler._states = states
        return {
            n: why
            for batch in scheduler._watch(self.request, self, None)
            for n, why in batch.items()
        }


def test_the_scheduler_is_seldom_asked_and_the_end_is_still_soon_seen(monkeypatch, tmp_path):
    site = Site(monkeypatch, tmp_path, "nfs4", end=610, late=0)
    assert site.watch(Slurm(Path()), {1: "succeeded", 2: "succeeded"}) == {1: None, 2: None}
    assert sum(moment <= 60 for moment in site.asked) <= 5
    assert len(site.asked) <= 25
    assert site.now <= 615


@pytest.mark.parametrize(
    ("file_system", "late", "succeeds", "by"),
    [
        ("nfs4", 55, True, 60),
        ("nfs4", 1e9, False, 75),
        ("ext4", 3, True, 8),
        ("ext4", 1e9, False, 12),
    ],
)
def test_a_log_may_arrive_late(monkeypatch, tmp_path, file_system, late, succeeds, by):
    site = Site(monkeypatch, tmp_path, file_system, end=3, late=late)
    failures = site.watch(GridEngine(Path()), {})
    assert [why is None for why in failures.values()] == [succeeds] * 2
    assert site.now < 3 + by


WITHOUT_FLOCK = """
import errno, fcntl
from paraling.experiment import lock
def flock(*_): raise OSError(errno.ENOSYS, "Function not implemented")
fcntl.flock = flock
lock.wait_for(9)
"""
RUN = 'exec 9>>.lock; _=$("$0" -c "$1") || exit; mkdir busy || exit; {work}; rmdir busy'


def start(folder, work):
    command = ["bash", "-c", RUN.format(work=work), sys.executable, WITHOUT_FLOCK]
    return subprocess.Popen(command, cwd=folder)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux mounts Lustre")
def test_without_flock_runs_still_take_turns(tmp_path):
    runs = [start(tmp_path, "sleep 1.2") for _ in range(3)]
    assert [run.wait(60) for run in runs] == [0, 0, 0]
    clusters.wait_for(lambda: not (tmp_path / ".lock.claim").exists(), seconds=10)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux mounts Lustre")
def test_without_flock_only_an_abandoned_claim_is_taken(tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(lock, "ABANDONED_SECONDS", 3)
    slow = start(tmp_path, "sleep 5; touch finished")
    clusters.wait_for((tmp_path / "busy").exists)
    with (tmp_path / ".lock").open("a") as held:
        lock.wait_for(held.fileno())
        assert (tmp_path / "finished").exists()
    assert slow.wait(10) == 0

    (tmp_path / "other.claim").touch()
    with (tmp_path / "other").open("a") as held:
        lock.wait_for(held.fileno())
    clusters.wait_for(lambda: not list(tmp_path.glob("*.claim")), seconds=10)
