"""Conf files: includes, overlays, and checking all of it before any work."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field

from paraling import home
from paraling.errors import UserError, nearest
from paraling.experiment.options import Options
from paraling.experiment.stages import POSITION
from paraling.io import yamlfile
from paraling.nodes import graph, kinds, rewriting
from paraling.nodes.base import Trainable
from paraling.targets import Target

MAX_FILES = 200
MAX_NODES = 1000
RESERVED = {"feats", "log", "plan"}
"""Folders of an experiment that a system may not take for its own."""

Tree = dict[str, Any]
Section = dict[str, Tree | None]
Layer = Path | Tree
"""A conf file, or what one would hold."""
L = TypeVar("L", bound=Layer)


class _File(Options):
    include: tuple[str, ...] = ()
    defaults: Section = Field(default_factory=dict)
    nodes: Section = Field(default_factory=dict)
    systems: Section = Field(default_factory=dict)
    published: dict[str, dict[Literal["dev", "test"], float]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Conf:
    """A checked conf.

    Attributes:
        systems: The rows of the table, in order.
        published: The papers' UAR by system and split.
    """

    options: Options
    graph: graph.Graph
    systems: tuple[str, ...]
    published: dict[str, dict[Any, float]]

    def select(self, names: str) -> list[str]:
        """The systems in a comma-separated list. An empty list means all."""
        chosen = listed(names)
        for name in chosen:
            if name not in self.systems:
                raise UserError(f"there is no system '{name}'. {nearest(name, self.systems)}")
        if not (chosen := chosen or list(self.systems)):
            raise UserError("the conf leaves no system to run. Add one under 'systems'.")
        for entry in graph.ancestry(self.graph, chosen).values():
            entry.node.check()
        return chosen

    def graph_for(self, target: Target, clips: int) -> graph.Graph:
        """The graph as it runs on a corpus. It lacks the systems that cannot predict ``target``."""
        runnable = self.graph if target.has_classes else rewriting.for_numbers(self.graph)
        if self.options.speaker_norm:
            runnable = rewriting.by_speaker(runnable)
        most = self.options.augment_up_to
        return rewriting.with_copies(runnable, wanted=most is None or clips <= most)

    def describe(self) -> Tree:
        """Every setting in use, defaults included. It is itself a valid conf."""
        used = {n: e.describe() for n, e in graph.ancestry(self.graph, self.systems).items()}
        systems = {name: used.pop(name) for name in self.systems}
        return self.options.model_dump(mode="json") | {"nodes": used, "systems": systems}


def load(layers: Sequence[Layer]) -> Conf:
    """The first file with the other layers laid over it, in order."""
    tree: Tree = {}
    seen: set[Path] = set()
    for given in layers:
        seen.discard(_place(given))
        _lay(tree, given, seen, _place(layers[0]).parent)
    merged = kinds.validated(_File, tree, "conf")
    described = {n: d for n, d in (merged.nodes | merged.systems).items() if d is not None}
    if len(described) > MAX_NODES:
        raise UserError(f"the conf has {len(described)} nodes; the limit is {MAX_NODES}")
    built = graph.build(_with_defaults(described, merged.defaults))
    systems = tuple(name for name in merged.systems if name in built)
    _check_roles(built, systems)
    options = Options(**{key: getattr(merged, key) for key in Options.model_fields})
    return Conf(options, built, systems, merged.published)


def listed(names: str) -> list[str]:
    """The names in a comma-separated list."""
    return [name.strip() for name in names.split(",") if name.strip()]


def with_implied(layers: Sequence[L], systems: Sequence[str]) -> list[L | Path]:
    """A recipe's conf and its overlays, with the optional confs that ``systems`` need put between.

    So ``--systems best`` needs no ``--config conf/best.yaml``.
    """
    folder = _place(layers[0]).parent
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
    nodes, node = load([path]).graph, node or last_node(path)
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
    if names := list(_read(path).nodes):
        return names[-1]
    raise UserError(f"{path} defines no feature under 'nodes'")


def last_system(path: Path) -> str:
    """The last system that a file defines itself."""
    if names := list(_read(path).systems):
        return names[-1]
    raise UserError(f"{path} defines nothing under 'systems'")


def _systems(given: Layer, folder: Path, seen: frozenset[Path] = frozenset()) -> set[str]:
    """The systems that a layer and its includes define or remove."""
    if (path := _place(given)) in seen or len(seen) > MAX_FILES:
        return set()
    layer = _read(given)
    own = {name for name, change in layer.systems.items() if change is None or "kind" in change}
    included = (_included(given, name, folder) for name in layer.include)
    return own.union(*(_systems(other, folder, seen | {path}) for other in included))


def _place(given: Layer) -> Path:
    """Where a layer lies. A mapping counts as a file in the current folder."""
    return (given if isinstance(given, Path) else Path("config")).resolve()


def _included(given: Layer, name: str, folder: Path) -> Path:
    beside = (given.parent if isinstance(given, Path) else Path()) / name
    return beside if beside.exists() else folder / name


def _read(given: Layer) -> _File:
    tree, where = (yamlfile.read(given), given) if isinstance(given, Path) else (given, "config")
    return kinds.validated(_File, {k: v for k, v in tree.items() if v is not None}, str(where))


def _lay(tree: Tree, given: Layer, seen: set[Path], folder: Path) -> None:
    """Lay a layer over ``tree``, after those of its includes that have not been laid yet."""
    if _place(given) in seen:
        return
    seen.add(_place(given))
    path = given if isinstance(given, Path) else Path("config")
    if len(seen) > MAX_FILES:
        raise UserError(f"{path}: the conf includes more than {MAX_FILES} files")
    layer = _read(given)
    for name in layer.include:
        _lay(tree, _included(given, name, folder), seen, folder)
    changes = layer.model_dump(exclude_unset=True, exclude={"include"})
    for section, other in ("nodes", "systems"), ("systems", "nodes"):
        for name, change in changes.pop(section, {}).items():
            if name in tree.get(other, {}) or (section == "systems" and name in layer.nodes):
                raise UserError(f"{path}: '{name}' stands under '{other}', not '{section}'")
            _change(tree.setdefault(section, {}), name, change, path)
    for kind, change in changes.pop("defaults", {}).items():
        tree.setdefault("defaults", {}).setdefault(kind, {}).update(change or {})
    tree.setdefault("published", {}).update(changes.pop("published", {}))
    tree.update(changes)


def _change(section: Section, name: str, change: Tree | None, path: Path) -> None:
    """Null removes a node, another kind replaces it, and anything else changes its settings."""
    old = section.get(name)
    if old is None and "kind" not in (change or {}):
        hint = nearest(name, section)
        raise UserError(f"{path}: there is no '{name}' to change. {hint} A new one needs a 'kind'.")
    if old and change is not None and change.get("kind", old["kind"]) == old["kind"]:
        change = old | change
    section[name] = change


def _with_defaults(described: dict[str, Tree], defaults: Section) -> dict[str, Tree]:
    used = {str(description["kind"]) for description in described.values()}
    for kind in defaults:
        if kind not in used:
            raise UserError(f"defaults: no node here has the kind '{kind}'. {nearest(kind, used)}")
    return {name: (defaults.get(str(d["kind"])) or {}) | d for name, d in described.items()}


def _check_roles(built: graph.Graph, systems: Sequence[str]) -> None:
    folders = set(RESERVED)
    for name in systems:
        if built[name].node.yields != "scores":
            raise UserError(f"'{name}' yields no scores, so it belongs under 'nodes'")
        if name.lower() in folders:
            raise UserError(f"the folder name '{name}' is taken; rename that system")
        folders.add(name.lower())
    for name, entry in built.items():
        for given in entry.needs():
            if POSITION[built[given].node.step] > POSITION[entry.node.step]:
                raise UserError(f"'{name}' cannot take '{given}', which a later step makes")
