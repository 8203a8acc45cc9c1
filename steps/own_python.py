"""Imported first by every script, so that it runs whether or not path.sh has been sourced."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

if find_spec("paraling") and find_spec("kaldiio"):
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(ROOT / "utils")])
    os.environ.setdefault("PARALING_KINDS", str(ROOT / "local" / "kinds"))
elif os.environ.get("PARALING_ROOT"):
    sys.exit(f"error: paraling is not set up for {sys.executable}. Run 'make' in {ROOT}.")
else:
    script = '. "$0" && exec python3 "$@"'
    os.execvp("bash", ["bash", "-c", script, str(ROOT / "path.sh"), *sys.argv])
