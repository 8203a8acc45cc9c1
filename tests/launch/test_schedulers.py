"""What only a scheduler can do to a job, checked on real ones."""

import shutil

import pytest

import clusters

both = pytest.mark.parametrize("launcher", ["slurm", "sge"], indirect=True)


def only(name):
    return pytest.mark.parametrize("launcher", [name], indirect=True)


def cancel(launcher, job):
    if launcher.program == "slurm.py":
        launcher.ask("scancel", f"{launcher.ask('squeue', '-ho', '%F').split()[0]}_{job}")
    else:
        launcher.ask("qdel", f"{launcher.queue().splitlines()[2].split()[0]}.{job}")


def shadow(launcher, program, body):
    """Put a script before one of the scheduler's programs; it finds that one in $real."""
    real = shutil.which(program, path=launcher.env["PATH"])
    script = launcher.folder / program
    script.write_text(f"#!/bin/sh\nreal={real}\n{body}\n")
    script.chmod(0o755)
    launcher.env["PATH"] = f"{launcher.folder}:{launcher.env['PATH']}"


@both
@pytest.mark.parametrize("job", [1, 3], ids=["running", "pending"])
def test_a_cancelled_job_fails_the_run_despite_an_old_log(launcher, job):
    log = launcher.folder / f"{job}.log"
    log.write_text("# true\n# Ended with status 0 after 1 s at noon\n")
    process, pids = launcher.start_sleepers(jobs=4, running=1)
    cancel(launcher, job)
    status, printed = launcher.finish(process)
    assert status == 1
    assert printed.startswith("error: 1 of 4 jobs failed (cancelled")
    assert printed.endswith(f"see {job}.log\n")
    assert "cancelled" in log.read_text().splitlines()[-1]
    assert not launcher.queue()
    launcher.wait_until_dead(pids)


@both
def test_other_arrays_are_left_alone(launcher):
    waiting = launcher.start("other.log", "sh", "-c", "until test -e go; do sleep 0.1; done")
    clusters.wait_for(launcher.queue)
    assert launcher.run("log", "false")[0] == 1
    (launcher.folder / "go").touch()
    assert launcher.finish(waiting) == (0, "")


@both
def test_a_refusal_is_shown_in_the_schedulers_words(launcher):
    status, printed = launcher.run("--gpu", "1", "log", "true")
    assert status == 1
    assert ("Invalid generic resource" if "slurm" in launcher.program else "unknown") in printed
    assert printed.count("\n") == 1


@both
@pytest.mark.parametrize("status", [0, 3])
def test_a_scheduler_that_does_not_answer_fails_no_job(launcher, status):
    lister = "squeue" if launcher.program == "slurm.py" else "qstat"
    shadow(launcher, lister, 'mkdir asked || test -e ended || exit 1; exec "$real" "$@"')
    ended, printed = launcher.run("log", "sh", "-c", f"sleep 1; touch ended; exit {status}")
    assert (ended, "exit status 3" in printed) == ((1, True) if status else (0, False))


@only("slurm")
def test_slurm_gets_the_resources(launcher):
    options = ["--mem", "2G", "--num-threads", "2", "--time", "7"]
    show = "scontrol show job $SLURM_JOB_ID"
    assert launcher.run(*options, "log", "sh", "-c", show) == (0, "")
    words = (launcher.folder / "log").read_text().split()
    assert {"MinMemoryNode=2G", "CPUs/Task=2", "TimeLimit=00:07:00"} <= set(words)


@only("sge")
def test_grid_engine_gets_the_resources_and_enforces_the_time(launcher):
    options = ["--mem", "100M", "--num-threads", "2", "--time", "0:0:2"]
    status, printed = launcher.run(*options, "log", "sh", "-c", "echo slots $NSLOTS; sleep 600")
    assert (status, "killed" in printed) == (1, True)
    assert "slots 2" in (launcher.folder / "log").read_text()


@only("sge")
def test_a_job_in_the_error_state_is_not_waited_for(launcher):
    (launcher.folder / "conf").write_text("command qsub -i /no/such/file\n")
    status, printed = launcher.run("--config", "conf", "log", "true")
    assert (status, "could not start it" in printed) == (1, True)
    assert not launcher.queue()


@only("slurm")
def test_too_much_memory_is_named(launcher):
    status, printed = launcher.run("--mem", "900G", "log", "true")
    assert (status, "Memory specification can not be satisfied" in printed) == (1, True)


@only("slurm")
def test_a_users_filters_do_not_hide_the_array(launcher):
    launcher.env |= {"SQUEUE_PARTITION": "elsewhere", "SCANCEL_PARTITION": "elsewhere"}
    script = "test JOB = 1 && exit 3; sleep 600"
    status, printed = launcher.run("JOB=1:2", "JOB.log", "sh", "-c", script)
    del launcher.env["SQUEUE_PARTITION"]
    assert (status, "exit status 3" in printed, launcher.queue()) == (1, True, "")
