"""Conf files: includes, overlays, and checking all of it before any work."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from paraling.errors import UserError, nearest
from paraling.experiment.stages import POSITION
from paraling.io import yamlfile
from paraling.nodes import graph, kinds

MAX_FILES = 200
MAX_NODES = 1000
RESERVED = {"feats", "log", "plan"}
"""Folders of an experiment that a system may not take for its own."""

Tree = dict[str, Any]
Section = dict[str, Tree | None]


class Options(BaseModel):
    """The top-level keys that are plain values."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = Field(0, ge=0, description="Seeds every model. Splits and folds do not follow it")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="Where torch computes")
    shortcuts: tuple[str, ...] = Field((), description="Columns of the table to check as shortcuts")
    positive: str | None = Field(None, description="Class for sensitivity; by default the rarer")


class _File(Options):
    include: tuple[str, ...] = ()
    defaults: Section = {}
    nodes: Section = {}
    systems: Section = {}
    published: dict[str, dict[Literal["dev", "test"], float]] = {}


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
        chosen = [name.strip() for name in names.split(",") if name.strip()]
        for name in chosen:
            if name not in self.systems:
                raise UserError(f"there is no system '{name}'. {nearest(name, self.systems)}")
        if not (chosen := chosen or list(self.systems)):
            raise UserError("the conf leaves no system to run. Add one under 'systems'.")
        for entry in graph.ancestry(self.graph, chosen).values():
            entry.node.check()
        return chosen

    def describe(self) -> Tree:
        """Every setting in use, defaults included. It is itself a valid conf."""
        used = {n: e.describe() for n, e in graph.ancestry(self.graph, self.systems).items()}
        systems = {name: used.pop(name) for name in self.systems}
        return self.options.model_dump(mode="json") | {"nodes": used, "systems": systems}


def load(paths: Sequence[Path]) -> Conf:
    """The first file with the others laid over it, in order."""
    tree: Tree = {}
    seen: set[Path] = set()
    for path in paths:
        seen.discard(path.resolve())
        _lay(tree, path, seen, paths[0].parent)
    merged = kinds.validated(_File, tree, "conf")
    described = {n: d for n, d in (merged.nodes | merged.systems).items() if d is not None}
    if len(described) > MAX_NODES:
        raise UserError(f"the conf has {len(described)} nodes; the limit is {MAX_NODES}")
    built = graph.build(_with_defaults(described, merged.defaults))
    systems = tuple(name for name in merged.systems if name in built)
    _check_roles(built, systems)
    options = Options(**{key: getattr(merged, key) for key in Options.model_fields})
    return Conf(options, built, systems, merged.published)


def last_node(path: Path) -> str:
    """The last node that a file defines itself, which is the feature of a file in conf/feats."""
    if names := list(_read(path).nodes):
        return names[-1]
    raise UserError(f"{path} defines no feature under 'nodes'")


def _read(path: Path) -> _File:
    tree = {key: value for key, value in yamlfile.read(path).items() if value is not None}
    return kinds.validated(_File, tree, str(path))


def _lay(tree: Tree, path: Path, seen: set[Path], home: Path) -> None:
    """Lay a file over ``tree``, after those of its includes that have not been laid yet."""
    if path.resolve() in seen:
        return
    seen.add(path.resolve())
    if len(seen) > MAX_FILES:
        raise UserError(f"{path}: the conf includes more than {MAX_FILES} files")
    layer = _read(path)
    for name in layer.include:
        beside = path.parent / name
        _lay(tree, beside if beside.exists() else home / name, seen, home)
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
        for given in set(entry.inputs) - {graph.AUDIO}:
            if POSITION[built[given].node.step] > POSITION[entry.node.step]:
                raise UserError(f"'{name}' cannot take '{given}', which a later step makes")
