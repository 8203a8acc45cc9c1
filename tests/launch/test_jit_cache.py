"""numba's cache, as the jobs of an array meet it."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import os, sys, time
from numba.extending import overload
from paraling.dsp.jit import njit

def double(x): ...

@overload(double)
def _(x):
    time.sleep(0.5)  # A compilation that is long enough for the other job to arrive.
    return lambda x: 2 * x

@njit
def inner(x):
    return double(x)

@njit(error_model="numpy")
def outer(x):
    return inner(x) + 1

outer.targetctx.refresh()
print("ready", flush=True)
sys.stdin.read()
print(outer(20), sum(outer.stats.cache_hits.values()), outer.stats.cache_path)
"""


@pytest.fixture
def jobs(tmp_path):
    """Runs jobs at one moment. For each it gives the cache's hits, and its folder."""
    (tmp_path / "job.py").write_text(PROGRAM)
    plain = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}

    def run(count, **env):
        command, pipe = [sys.executable, tmp_path / "job.py"], subprocess.PIPE
        started = [
            subprocess.Popen(command, env=plain | env, stdin=pipe, stdout=pipe, text=True)
            for _ in range(count)
        ]
        assert [job.stdout.readline() for job in started] == ["ready\n"] * count
        for job in started:
            job.stdin.close()
        printed = [job.stdout.read().split() for job in started]
        assert [job.wait() for job in started] == [0] * count
        assert [answer for answer, *_ in printed] == ["41"] * count
        return sorted((int(hits), folder) for _, hits, folder in printed)

    return run


def test_one_job_compiles_and_each_cpu_has_its_own_files(jobs, tmp_path):
    assert [hits for hits, _ in jobs(2)] == [0, 1]
    ours = {path: path.read_bytes() for path in tmp_path.glob("__pycache__/*.nb?")}
    assert jobs(1, NUMBA_CPU_NAME="generic")[0][0] == 0
    assert {path: path.read_bytes() for path in ours} == ours
    assert len(list(tmp_path.glob("__pycache__/*.nb?"))) == 2 * len(ours) > 0


def test_with_no_place_beside_the_source_or_in_a_home_jobs_still_share_code(jobs, tmp_path):
    (blocked := tmp_path / "__pycache__").touch()  # A file bars the way even for root.
    env = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked), "TMPDIR": str(tmp_path)}
    (cold, folder), (warm, _) = jobs(2, **env)
    assert (cold, warm) == (0, 1)
    assert folder.startswith(str(tmp_path / "paraling-numba-"))


def test_the_job_that_compiles_and_those_that_load_give_the_same_bits(tmp_path):
    script = """
import hashlib, numpy as np
from paraling.nodes.features.pitch import Pitch
time = np.arange(16000) / 16000
noise = np.random.default_rng(0).normal(size=16000)
clip = np.float32(np.sin(2 * np.pi * 120 * time * (1 + time)) + 0.3 * noise)
print(hashlib.sha256(Pitch().extract(clip).tobytes()).hexdigest())
"""
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (subprocess.check_output([sys.executable, "-c", script], env=env) for _ in "12")
    assert first == second
