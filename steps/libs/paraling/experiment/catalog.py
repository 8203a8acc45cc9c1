"""Finding confs by name: a recipe's, a feature's, and those that define the optional systems."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from paraling import home
from paraling.errors import UserError, nearest
from paraling.experiment import conf
from paraling.experiment.conf import Layer
from paraling.nodes import graph
from paraling.nodes.base import Trainable

L = TypeVar("L", bound=Layer)


def with_implied(layers: Sequence[L], systems: Sequence[str]) -> list[L | Path]:
    """A recipe's conf and its overlays, with the optional confs that ``systems`` need put between.

    So ``--systems best`` needs no ``--config conf/best.yaml``.
    """
    folder = conf.place(layers[0]).parent
    lacking = set(systems).difference(*(_systems(given, folder) for given in layers))
    optional = [path for path in sorted(folder.glob("*.yaml")) if path.stem not in home.TASKS]
    offers = {path: _systems(path, folder) for path in optional if lacking}
    implied: list[Path] = []
    while useful := [path for path in offers if offers[path] & lacking]:
        implied.append(min(useful, key=lambda p: (-len(offers[p] & lacking), len(offers[p]))))
        lacking -= offers[implied[-1]]
    return [layers[0], *implied, *layers[1:]]


def of_recipe(task: str) -> Path:
    """A recipe's own conf."""
    if task not in home.TASKS:
        raise UserError(f"there is no recipe '{task}'. {nearest(task, home.TASKS)}")
    return find(f"conf/{task}.yaml")


def layer(given: str | os.PathLike[str] | Mapping[str, Any]) -> Layer:
    """A layer from a conf's name, or from a mapping with its keys."""
    return dict(given) if isinstance(given, Mapping) else find(os.fspath(given))


def find(name: str | Path) -> Path:
    """A conf file of the user's own or else, as for conf/best.yaml, one that the recipes have."""
    places = Path(name), home.recipe_root() / name, home.ROOT / name
    return next((path for path in places if path.is_file()), Path(name))


def feature(name: str | Path, node: str | None = None) -> tuple[graph.Graph, str]:
    """A feature with what it needs, and its node's name, from a name in conf/feats or a conf file.

    Of a file's nodes it is the last that the file itself defines, unless ``node`` names another.
    """
    path = next(filter(Path.is_file, [find(name), find(f"conf/feats/{name}.yaml")]), None)
    if path is None:
        known = [path.stem for path in home.ROOT.glob("conf/feats/*.yaml")]
        raise UserError(
            f"'{name}' is no feature and no conf file. {nearest(Path(name).stem, known)}"
        )
    nodes, node = conf.load([path]).graph, node or last_node(path)
    if node not in nodes:
        raise UserError(f"{path} has no node '{node}'. {nearest(node, nodes)}")
    needed = graph.ancestry(nodes, [node])
    for entry in needed.values():
        if isinstance(entry.node, Trainable) or entry.node.by_speaker or not entry.inputs:
            raise UserError(f"{path}: kind '{entry.kind}' does not come from a clip's audio alone")
        entry.node.check()
    return needed, node


def last_node(path: Path) -> str:
    """The last node that a file defines itself, which is the feature of a file in conf/feats."""
    if names := list(conf.read(path).nodes):
        return names[-1]
    raise UserError(f"{path} defines no feature under 'nodes'")


def last_system(path: Path) -> str:
    """The last system that a file defines itself."""
    if names := list(conf.read(path).systems):
        return names[-1]
    raise UserError(f"{path} defines nothing under 'systems'")


def _systems(given: Layer, folder: Path, seen: frozenset[Path] = frozenset()) -> set[str]:
    """The systems that a layer and its includes define or remove."""
    if (path := conf.place(given)) in seen or len(seen) > conf.MAX_FILES:
        return set()
    layer = conf.read(given)
    own = {name for name, change in layer.systems.items() if change is None or "kind" in change}
    others = (conf.included(given, name, folder) for name in layer.include)
    return own.union(*(_systems(other, folder, seen | {path}) for other in others))
