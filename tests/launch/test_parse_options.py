import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = f"""\
#!/bin/bash
# usage: recipe [--stop-stage N] DIR
set -euo pipefail
stop_stage=8 corpus= no_speakers=false config=()
. "{Path(__file__).parents[2]}/utils/parse_options.sh"
printf '%s\\0' "$stop_stage" "$corpus" "$no_speakers" "${{config[@]}}" / "$@"
"""
AWKWARD = "é %s 'a' \"b\" $(touch ran) `touch ran` * \\n a=b\n"


def run(tmp_path, *arguments):
    (tmp_path / "recipe").write_text(SCRIPT)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    return subprocess.run(
        ["bash", "recipe", *arguments], cwd=tmp_path, env=env, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("arguments", "values"),
    [
        ([], ["8", "", "false", "/"]),
        (["--stop-stage", "3", "--stop-stage=-1", "a", "-b"], ["-1", "", "false", "/", "a", "-b"]),
        (["--no-speakers", "a"], ["8", "", "true", "/", "a"]),
        (["--no-speakers", "--no-speakers", "false"], ["8", "", "false", "/"]),
        (["--corpus", AWKWARD, "--", "--a"], ["8", AWKWARD, "false", "/", "--a"]),
        (["--config", "a", f"--config={AWKWARD}"], ["8", "", "false", "a", AWKWARD, "/"]),
        (["--corpus", "true", "--corpus", "a"], ["8", "a", "false", "/"]),
    ],
)
def test_options_set_variables(tmp_path, arguments, values):
    assert run(tmp_path, *arguments).stdout.split("\0")[:-1] == values
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--stop-stag", "3"], "The nearest valid one is '--stop-stage'"),
        (["--PATH", "a"], "unknown option --PATH"),
        (["--config[$(touch ran)]", "a"], "unknown option"),
        (["-x"], "unknown option -x"),
        (["--corpus"], "--corpus needs a value"),
        (["--corpus", "--stop-stage", "3"], "--corpus needs a value"),
        (["--no-speakers=yes"], "takes true or false"),
    ],
)
def test_bad_options_are_refused(tmp_path, arguments, message):
    done = run(tmp_path, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert not (tmp_path / "ran").exists()


def test_help_prints_the_opening_comment(tmp_path):
    done = run(tmp_path, "--corpus", "a", "--help")
    assert (done.returncode, done.stdout) == (0, "usage: recipe [--stop-stage N] DIR\n")
