"""The format of a model folder: ``model.yaml``, and ``NODE.npz`` for each node that has learnt."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from paraling.io import yamlfile

VERSION = 1
MANIFEST = "model.yaml"


def write(
    folder: Path,
    system: str,
    classes: Sequence[str],
    nodes: Mapping[str, Mapping[str, Any]],
    states: Mapping[str, Path],
    outside: Mapping[str, str],
    synthetic: bool,
) -> None:
    """Make a model folder.

    Args:
        nodes: The kind, inputs and every setting of the system and of its ancestors.
        states: The state file of each node that has one.
        outside: For nodes that rest on a package or on pretrained weights, which those were.
        synthetic: Whether it learnt from the demo corpus.
    """
    manifest = {
        "format": VERSION,
        "system": system,
        "classes": list(classes),
        "synthetic": synthetic,
        "nodes": dict(nodes),
        "outside": dict(outside),
    }
    yamlfile.write(folder / MANIFEST, manifest)
    for name, state in states.items():
        try:  # Dozens of fusions share their members, and a link takes no room.
            (folder / f"{name}.npz").hardlink_to(state)
        except OSError:
            shutil.copyfile(state, folder / f"{name}.npz")
