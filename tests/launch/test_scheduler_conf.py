import pytest

from paraling.errors import UserError
from paraling.launch import conf
from paraling.launch.request import parse
from paraling.launch.sge import GridEngine

SITE = """\
# A site's file, as written for Kaldi.
command qsub -v PATH -l arch=*64*
option mem=* -l mem_free=$0,ram_free=$0
option mem=0          # No flag for this one.
option num_threads=* -pe smp $0
option num_threads=1
default gpu=0
option gpu=0 -q all.q
option gpu=* -l gpu=$0 -q 'g.q'
option big-disk=true -l "disk=1 T"
"""


def read(tmp_path, *options, text=SITE):
    path = tmp_path / "site.conf"
    path.write_text(text)
    return conf.read(parse(["--config", str(path), *options, "log", "true"]), tmp_path / "absent")


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ([], ["-q", "all.q"]),
        (["--mem", "0", "--num-threads", "1"], ["-q", "all.q"]),
        (["--gpu", "1", "--gpu", "2"], ["-l", "gpu=2", "-q", "g.q"]),
        (["--mem", "$(a) 'b"], ["-q", "all.q", "-l", "mem_free=$(a) 'b,ram_free=$(a) 'b"]),
        (["--big-disk", "true"], ["-q", "all.q", "-l", "disk=1 T"]),
    ],
)
def test_options_become_flags(tmp_path, options, flags):
    assert read(tmp_path, *options)[0] == ["qsub", "-v", "PATH", "-l", "arch=*64*", *flags]


def test_defaults_reach_the_job(tmp_path):
    request = read(tmp_path, text=SITE + "default num_threads=4\ndefault max_jobs_run=7\n")[1]
    assert (request.threads, request.most_at_once) == (4, 7)


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        (["--big-disk", "yes"], SITE, "no rule for --big-disk yes"),
        (["--time", "1"], SITE, "unknown option --time.*add an 'option' line"),
        ([], "option mem=* -l $0", "does not say how to submit"),
        ([], "command qsub\noptoin mem=*", "line 2: expected"),
        ([], "command qsub 'a", "line 1: No closing quotation"),
        ([], "command qsub\ndefault num_threads=many", "whole number"),
    ],
)
def test_faults_are_named(tmp_path, options, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, *options, text=text)


def test_a_missing_scheduler_is_named(tmp_path):
    (tmp_path / "conf").write_text("command no-such-qsub")
    with pytest.raises(UserError, match="no-such-qsub is not on the PATH"):
        GridEngine(tmp_path / "conf").run(parse(["log", "true"]))
