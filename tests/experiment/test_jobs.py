"""What a job asks of the user's launcher."""

import pytest

from paraling.errors import UserError
from paraling.jobs import JobArray


@pytest.mark.parametrize(
    ("own", "added"),
    [
        ("", "--mem 3G --num-threads 1 --gpu 1"),
        ("--mem 32G", "--num-threads 1 --gpu 1"),
        ("--mem=32G --gpu=2", "--num-threads 1"),
    ],
)
def test_options_in_cmd_are_never_overridden(own, added, tmp_path, capfd):
    launcher = tmp_path / "launcher"
    launcher.write_text('#!/bin/sh\necho "$@"\nexit 1')
    launcher.chmod(0o755)
    with pytest.raises(UserError, match="work failed"):
        JobArray("work", "module", tmp_path, 2, tmp_path, 3, gpu=True).submit(f"{launcher} {own}")
    assert capfd.readouterr().out.startswith(f"{own} {added} JOB=1:2 ".lstrip())


def test_a_job_whose_files_show_late_has_not_failed(tmp_path):
    launcher = tmp_path / "launcher"
    launcher.write_text(f"#!/bin/sh\n(sleep 0.5; touch {tmp_path}/done.1) &")
    launcher.chmod(0o755)
    JobArray("work", "module", tmp_path, 1, tmp_path, 1).submit(str(launcher))
    assert (tmp_path / "done.1").exists()
