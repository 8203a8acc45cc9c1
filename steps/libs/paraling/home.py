"""Where the recipes, their confs and the user's own kinds lie, in a clone or once installed."""

import os
from pathlib import Path

TASKS = ("addressee", "cold", "snoring")

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE / "recipes" if (_PACKAGE / "recipes").is_dir() else _PACKAGE.parents[2]

KINDS = "PARALING_KINDS"


def own_kinds() -> Path:
    """The folder of the user's own kinds. A recipe's scripts name the one that lies beside them."""
    return Path(os.environ.get(KINDS) or ROOT / "local" / "kinds")


def recipe_root() -> Path:
    """The recipe whose path.sh has been read, such as a copy that ``paraling init`` made."""
    return Path(os.environ.get("PARALING_ROOT") or ROOT)
