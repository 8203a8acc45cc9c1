"""Which work goes to a GPU. Where there is none, torch's answers about it are mocked."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from paraling.errors import UserError
from paraling.learn import backend, device


@pytest.fixture
def gpu(monkeypatch, tmp_path):
    """A machine whose GPU works, and a process that has done nothing yet."""
    monkeypatch.setenv("PARALING_DEVICE", "auto")
    monkeypatch.setattr(device, "DRIVERS", (tmp_path,))
    monkeypatch.setattr(device, "_work_so_far", 0.0)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", lambda *_, **__: torch.tensor(1.0))


def test_a_gpu_is_started_once_the_tasks_together_pay_for_it(gpu):
    work = 0.4 * device.STARTING_WORK
    assert [device.uses_gpu(work) for _ in range(4)] == [False, False, True, True]


@pytest.mark.parametrize(("wanted", "work"), [("cpu", np.inf), ("cuda", 1)])
def test_a_device_that_is_asked_for_takes_any_work(wanted, work, gpu, monkeypatch):
    monkeypatch.setenv("PARALING_DEVICE", wanted)
    assert device.device(work).type == wanted


def test_a_gpu_that_torch_has_no_code_for_is_passed_over_or_refused(gpu, monkeypatch, caplog):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution\nA hint")

    monkeypatch.setattr(torch, "ones", fail)
    assert device.device().type == "cpu"
    assert "no kernel image is available for execution), so the CPU is used" in caplog.text
    monkeypatch.setenv("PARALING_DEVICE", "cuda")
    with pytest.raises(UserError, match="cannot run on this GPU"):
        device.device()


def test_a_demanded_gpu_that_is_absent_is_refused(monkeypatch):
    monkeypatch.setenv("PARALING_DEVICE", "cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(UserError, match="finds no GPU"):
        backend.current()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")
def test_a_real_gpu_is_used_unless_the_cpu_is_asked_for(monkeypatch):
    assert backend.current().xp is np
    monkeypatch.setenv("PARALING_DEVICE", "auto")
    assert backend.current().put(np.zeros(1)).is_cuda


def test_torch_is_imported_neither_for_small_work_nor_without_a_driver():
    program = """
import sys, numpy as np
from paraling.learn import backend, device, gmm
device.DRIVERS = (sys.executable,)
list(gmm.train(np.random.default_rng(0).random((500, 3), "f"), [4], 2, 0.01))
device.DRIVERS = ()
backend.current(np.inf)
assert "torch" not in sys.modules
"""
    environment = os.environ | {"PARALING_DEVICE": "auto"}
    assert subprocess.run([sys.executable, "-c", program], env=environment).returncode == 0
