"""What the programs under steps/ call. Each works on plain Kaldi files, or on a planned experiment.

The functions are imported when first used, so that a step with nothing to do needs no numpy.
"""

import importlib
from typing import TYPE_CHECKING, Any

from paraling.steps.arguments import TRAINING, parse

if TYPE_CHECKING:
    from paraling.steps.applying import apply_kind, apply_model
    from paraling.steps.extraction import make_feats
    from paraling.steps.fusing import fuse
    from paraling.steps.scoring import score
    from paraling.steps.training import train

__all__ = ["TRAINING", "apply_kind", "apply_model", "fuse", "make_feats", "parse", "score", "train"]

_MODULES = {
    "apply_kind": "applying",
    "apply_model": "applying",
    "fuse": "fusing",
    "make_feats": "extraction",
    "score": "scoring",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
