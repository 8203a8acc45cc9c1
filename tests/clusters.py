"""Real one-node schedulers for tests, each private to a ``with`` block.

    with clusters.slurm(tmp_path) as env:
        subprocess.run(["slurm.py", ...], env=env)

``env`` is the whole environment for the scheduler's clients. The node claims 4 cores whatever the
machine has. A test is skipped without root or without the scheduler's Debian packages.
"""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

CORES = 4
SGE_PROGRAMS = Path("/usr/lib/gridengine")
SGE_DEFAULTS = Path("/usr/share/gridengine")
SMP = f"""\
pe_name smp
slots {CORES}
user_lists NONE
xuser_lists NONE
start_proc_args NONE
stop_proc_args NONE
allocation_rule $pe_slots
control_slaves FALSE
job_is_first_task TRUE
urgency_slots min
accounting_summary FALSE
qsort_args NONE
"""


def wait_for(condition, seconds=60):
    """The first true value of ``condition()``."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {condition}")
        time.sleep(0.05)
    return value


def output(env, *command, check=True):
    """What a command prints."""
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    if check and done.returncode:
        raise RuntimeError(f"{command}: {done.stdout}{done.stderr}")
    return done.stdout


@contextlib.contextmanager
def slurm(folder):
    """Slurm on free loopback ports, with the daemons' logs in ``folder``."""
    _require("slurm-wlm and munge", "slurmctld", "slurmd", "sbatch", "munged", "mungekey")
    with contextlib.ExitStack() as stack:
        state = _state_folder(stack)
        env = os.environ | {"SLURM_CONF": str(state / "slurm.conf")}
        (state / "slurm.conf").write_text(_slurm_conf(state))

        output(env, "mungekey", f"--keyfile={state}/key")
        files = [f"--{name}-file={state}/{name}" for name in ("key", "pid", "seed")]
        _daemon(stack, folder, env, "munged", "--foreground", f"--socket={state}/munge", *files)
        wait_for((state / "munge").exists)
        _daemon(stack, folder, env, "slurmctld", "-D")
        _daemon(stack, folder, env, "slurmd", "-D", "-N", "node")
        wait_for(lambda: output(env, "sinfo", "-ho", "%T", check=False).strip() == "idle")
        try:
            yield env
        finally:
            output(env, "scancel", "--partition=main")
            wait_for(lambda: not output(env, "squeue", "-h"))


def _slurm_conf(state):
    with socket.socket() as first, socket.socket() as second:
        for probe in (first, second):
            probe.bind(("127.0.0.1", 0))
        ports = first.getsockname()[1], second.getsockname()[1]
    host = socket.gethostname().partition(".")[0]
    settings = {
        "ClusterName": "paraling",
        "SlurmUser": "root",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmctldPort": ports[0],
        "SlurmdPort": ports[1],
        "CommunicationParameters": "NoInAddrAny,NoCtldInAddrAny",
        "AuthInfo": f"socket={state}/munge",
        "StateSaveLocation": state / "controller",
        "SlurmdSpoolDir": state / "node",
        "SlurmctldPidFile": state / "controller.pid",
        "SlurmdPidFile": state / "node.pid",
        # Containers seldom have cgroups to give away.
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "SlurmdParameters": "config_overrides",
        "NodeName": f"node NodeHostname={host} NodeAddr=127.0.0.1 CPUs={CORES} RealMemory=64000",
        "PartitionName": "main Nodes=node Default=YES",
    }
    return "".join(f"{key}={value}\n" for key, value in settings.items())


@contextlib.contextmanager
def grid_engine(folder):
    """Grid Engine, with the daemons' logs in ``folder``.

    Its daemons listen on every interface and trust all callers, so they get a network namespace
    with loopback alone. ``env`` puts clients that enter it first on the PATH.
    """
    needed = [str(SGE_PROGRAMS / name) for name in ("sge_qmaster", "sge_execd", "qsub")]
    _require("gridengine-{master,exec,client} and iproute2", *needed, "ip", "unshare", "nsenter")
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        pytest.skip("Grid Engine needs the right to make a network namespace")
    with contextlib.ExitStack() as stack:
        state = _state_folder(stack)
        env = os.environ | {
            "SGE_ROOT": str(state),
            "SGE_CELL": "default",
            "SGE_QMASTER_PORT": "6444",
            "SGE_EXECD_PORT": "6445",
            "PATH": f"{state}/clients:{os.environ['PATH']}",
        }
        hold = f"ip link set lo up && touch {state}/up && exec sleep infinity"
        holder = _daemon(stack, folder, env, "unshare", "--net", "sh", "-c", hold)
        wait_for((state / "up").exists)
        (state / "clients").mkdir()
        for name in ("sge_qmaster", "sge_execd", "qconf", "qsub", "qstat", "qdel", "qmod"):
            enter = f"nsenter --net=/proc/{holder.pid}/ns/net {SGE_PROGRAMS / name}"
            (state / "clients" / name).write_text(f'#!/bin/sh\nexec {enter} "$@"\n')
            (state / "clients" / name).chmod(0o755)

        _make_cell(state, env)
        foreground = env | {"SGE_ND": "1"}
        _daemon(stack, folder, foreground, "sge_qmaster")
        wait_for(lambda: output(env, "qconf", "-sh", check=False))
        _make_queue(state, env)
        _daemon(stack, folder, foreground, "sge_execd")
        wait_for(lambda: re.search(r"main@.* lx-\w+ *$", output(env, "qstat", "-f"), re.MULTILINE))
        try:
            yield env
        finally:
            output(env, "qdel", "-u", "root", check=False)
            wait_for(lambda: not output(env, "qstat"))


def _make_cell(state, env):
    common = state / "default" / "common"
    for path in (common, state / "db", state / "master" / "job_scripts", state / "node"):
        path.mkdir(parents=True)
    for name in ("bin", "lib", "util", "utilbin"):
        (state / name).symlink_to(Path("/var/lib/gridengine") / name)
    (common / "act_qmaster").write_text("localhost\n")
    (common / "host_aliases").write_text(f"localhost {socket.gethostname()}\n")
    _edited(
        common / "bootstrap",
        (SGE_DEFAULTS / "default-bootstrap").read_text(),
        admin_user="none",
        spooling_params=state / "db",
        qmaster_spool_dir=state / "master",
    )
    configuration = _edited(
        state / "global",
        (SGE_DEFAULTS / "default-configuration").read_text(),
        execd_spool_dir=state / "node",
        min_uid=0,
        min_gid=0,
        load_report_time="00:00:02",
        mailer="/bin/true",
    )
    output(env, SGE_PROGRAMS / "spoolinit", "berkeleydb", "libspoolb", state / "db", "init")
    for arguments in (
        ("configuration", configuration),
        ("complexes", SGE_DEFAULTS / "util/resources/centry"),
        ("usersets", SGE_DEFAULTS / "util/resources/usersets"),
        ("managers", "root"),
    ):
        output(env, SGE_PROGRAMS / "spooldefaults", *arguments)


def _make_queue(state, env):
    def load(option, template, **settings):
        output(env, "qconf", option, _edited(state / "settings", template, **settings))

    output(env, "qconf", "-as", "localhost")
    load("-Msconf", output(env, "qconf", "-ssconf"), schedule_interval="0:0:1")
    load("-Ap", SMP)
    load(
        "-Aq",
        output(env, "qconf", "-sq"),
        qname="main",
        hostlist="localhost",
        slots=CORES,
        pe_list="smp",
        load_thresholds="NONE",
    )


def _edited(path, template, **settings):
    """Write a file of ``KEY VALUE`` lines, with some values changed."""
    for key, value in settings.items():
        template = re.sub(rf"^{key}\s.*$", f"{key} {value}", template, flags=re.MULTILINE)
    path.write_text(template)
    return path


def _require(packages, *programs):
    if os.geteuid() != 0 or not all(map(shutil.which, programs)):
        pytest.skip(f"needs root, and Debian's {packages}")


def _state_folder(stack):
    # Not pytest's: munge wants a short path that everyone may enter.
    state = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
    state.chmod(0o755)
    return state


def _daemon(stack, folder, env, *command):
    log = stack.enter_context((Path(folder) / f"{command[0]}.log").open("w"))
    process = stack.enter_context(subprocess.Popen(command, env=env, stdout=log, stderr=log))
    stack.callback(process.send_signal, signal.SIGKILL)
    return process
