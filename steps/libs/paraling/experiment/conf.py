"""Conf files: includes, overlays, and checking all of it before any work."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from paraling.errors import UserError, nearest
from paraling.experiment.options import Options
from paraling.experiment.stages import POSITION
from paraling.io import yamlfile
from paraling.nodes import graph, kinds, rewriting
from paraling.nodes.graph import Graph
from paraling.targets import Target

MAX_FILES = 200
MAX_NODES = 1000
RESERVED = {"feats", "log", "plan"}
"""Folders of an experiment that a system may not take for its own."""

Tree = dict[str, Any]
Section = dict[str, Tree | None]
Layer = Path | Tree
"""A conf file, or what one would hold."""


class File(Options):
    """All the keys that a conf file may have."""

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
    graph: Graph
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

    def graph_for(self, target: Target, clips: int) -> Graph:
        """The graph as it runs on a corpus. It lacks the systems that cannot predict ``target``."""
        runnable = rewriting.for_target(self.graph, target)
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
        seen.discard(place(given))
        _lay(tree, given, seen, place(layers[0]).parent)
    merged = kinds.validated(File, tree, "conf")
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


def place(given: Layer) -> Path:
    """Where a layer lies. A mapping counts as a file in the current folder."""
    return (given if isinstance(given, Path) else Path("config")).resolve()


def included(given: Layer, name: str, folder: Path) -> Path:
    """The file that an include names: beside the layer, or else in the recipe's conf folder."""
    beside = (given.parent if isinstance(given, Path) else Path()) / name
    return beside if beside.exists() else folder / name


def read(given: Layer) -> File:
    """One layer, without its includes."""
    tree, where = (yamlfile.read(given), given) if isinstance(given, Path) else (given, "config")
    return kinds.validated(File, {k: v for k, v in tree.items() if v is not None}, str(where))


def _lay(tree: Tree, given: Layer, seen: set[Path], folder: Path) -> None:
    """Lay a layer over ``tree``, after those of its includes that have not been laid yet."""
    if place(given) in seen:
        return
    seen.add(place(given))
    path = given if isinstance(given, Path) else Path("config")
    if len(seen) > MAX_FILES:
        raise UserError(f"{path}: the conf includes more than {MAX_FILES} files")
    layer = read(given)
    for name in layer.include:
        _lay(tree, included(given, name, folder), seen, folder)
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


def _check_roles(built: Graph, systems: Sequence[str]) -> None:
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
