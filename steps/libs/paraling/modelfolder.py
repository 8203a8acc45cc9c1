"""The format of a model folder.

    model.yaml          the system, its nodes and target, its limits, and how its clips were cut
    NODE.npz            the state of each node that has learnt
    training.clips.npz  a sketch of each training clip, by which to know it again

Format 1 predicted only classes, and recorded nothing of its training clips.
"""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, model_validator

from paraling.arrays import Array, State
from paraling.corpus import copies
from paraling.dsp.cutting import Cutting
from paraling.dsp.traits import Traits
from paraling.errors import UserError
from paraling.io import statefile, yamlfile
from paraling.limits import Limits
from paraling.nodes import kinds
from paraling.operating import positive_class
from paraling.targets import Target

VERSION = 2
MANIFEST = "model.yaml"
SKETCHES = "training.clips.npz"  # No node has a dot in its name.


class Manifest(BaseModel):
    """The content of model.yaml. The defaults are what format 1 meant.

    Attributes:
        positive: Of two classes, the one whose recall is the sensitivity.
        threshold: The posterior from which ``positive`` is the decision. Without one, the likeliest
            class is.
    """

    format: int
    system: str
    target: Literal["class", "number"] = "class"
    classes: list[str]
    positive: str | None = None
    threshold: float | None = None
    synthetic: bool
    limits: Limits = Limits()
    cutting: Cutting = Cutting()
    nodes: dict[str, dict[str, Any]]
    outside: dict[str, str]

    @model_validator(mode="after")
    def _positive_is_a_class(self) -> Self:
        is_given = self.positive is not None or self.threshold is not None
        if is_given and (self.positive not in self.classes or len(self.classes) != 2):
            raise ValueError("'positive' must be one of two classes")
        return self


@dataclass(frozen=True)
class Training:
    """The clips that a system learnt from or was tuned on.

    Attributes:
        profiles: The feature ``profile`` of each, (clips, values).
        labels: Their labels, as ``Target.encode`` gives them.
    """

    profiles: Array
    labels: Array


def write(
    folder: Path,
    system: str,
    target: Target,
    nodes: Mapping[str, Mapping[str, Any]],
    states: Mapping[str, Path | State],
    outside: Mapping[str, str],
    synthetic: bool,
    training: Training,
    operating: tuple[str, float | None] | None = None,
) -> None:
    """Make a model folder.

    Args:
        nodes: The kind, inputs and every setting of the system and of its ancestors.
        states: The state, or its file, of each node that has one.
        outside: For nodes that rest on a package or on pretrained weights, which those were.
        synthetic: Whether it learnt from the demo corpus.
        operating: The manifest's ``positive`` and ``threshold``, if the user chose either.
    """
    measured, sketches = np.hsplit(training.profiles, [len(Traits._fields)])
    clips = [Traits(*row) for row in measured.tolist()]
    classes = target.columns if target.has_classes else ()
    if len(classes) == 2 and not operating:
        operating = positive_class(classes, [classes[label] for label in training.labels]), None
    positive, threshold = operating or (None, None)
    manifest = Manifest.model_validate(
        {
            "format": VERSION,
            "system": system,
            "target": target.kind,
            "classes": classes,
            "positive": positive,
            "threshold": threshold,
            "synthetic": synthetic,
            "limits": Limits.learn(clips, target.strata(training.labels)),
            "cutting": Cutting.learn(clips),
            "nodes": nodes,
            "outside": outside,
        }
    )
    yamlfile.write(folder / MANIFEST, manifest.model_dump(mode="json"))
    known = {"sketches": sketches.astype(np.int8), "version": np.array(copies.VERSION)}
    statefile.write(folder / SKETCHES, known)
    for name, state in states.items():
        _save(state, folder / f"{name}.npz")


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a model of any format so far."""
    path = folder / MANIFEST
    if not path.is_file():
        raise UserError(f"{folder} is not a model. Give a folder like exp/NAME/SYSTEM/model.")
    tree = yamlfile.read(path)
    version = str(tree.get("format"))
    if not version.isdecimal():
        fault = "names no format" if tree else "is empty"
        raise UserError(f"{path} is damaged: it {fault}. Copy the model again.")
    if int(version) > VERSION:
        raise UserError(
            f"{path} has format {version}, and this release reads formats up to {VERSION}. "
            "Upgrade paraling."
        )
    return kinds.validated(Manifest, tree, str(path))


def read_sketches(folder: Path) -> Array | None:
    """The sketches of the training clips, if the model has ones that this release can compare."""
    if read_manifest(folder).format == 1:
        return None
    known = statefile.read(folder / SKETCHES)
    if set(known) != {"sketches", "version"}:
        raise UserError(f"{folder / SKETCHES} is damaged. Copy the model again.")
    return known["sketches"] if known["version"] == copies.VERSION else None


def _save(state: Path | State, path: Path) -> None:
    if not isinstance(state, Path):
        statefile.write(path, state)
        return
    try:  # Dozens of fusions share their members, and a link takes no room.
        path.hardlink_to(state)
    except OSError:
        shutil.copyfile(state, path)
