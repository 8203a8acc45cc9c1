"""Finding a kind by its name, among the library's and the user's own, and checking its settings."""

import importlib
import inspect
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from paraling import fingerprints, home
from paraling.errors import UserError, nearest
from paraling.io.files import digest
from paraling.nodes.base import Node

Settings = TypeVar("Settings", bound=BaseModel)


@cache
def modules() -> dict[str, str]:
    """The module of each of the library's kinds."""
    return {
        path.stem: f"paraling.nodes.{path.parent.name}.{path.stem}"
        for path in sorted(Path(__file__).parent.glob("*/[a-z]*.py"))
    }


def find(kind: str) -> type[Node]:
    """The node class that the module called ``kind`` defines."""
    module = _import_own(path) if (path := _own(kind)) else importlib.import_module(modules()[kind])
    found = [
        member
        for _, member in inspect.getmembers(module, inspect.isclass)
        if issubclass(member, Node) and member.__module__ == module.__name__
    ]
    if len(found) != 1:
        raise UserError(f"{module.__file__} defines {len(found)} nodes. A kind is one node class.")
    if lacking := [
        *found[0].__abstractmethods__,
        *(name for name in ("step", "takes", "yields") if not hasattr(found[0], name)),
    ]:
        raise UserError(f"{module.__file__}: the class must define {', '.join(sorted(lacking))}.")
    return found[0]


def name_of(node: Node) -> str:
    """The kind of a node."""
    return type(node).__module__.rpartition(".")[2]


def own_code(kind: str) -> str:
    """The fingerprint of a kind of the user's own, which a model records. Others have none."""
    return fingerprints.own_code(path)[0] if (path := _own(kind)) else ""


def code(kind: str, *frame: str) -> str:
    """A fingerprint of a kind's code, with the modules of the ``frame`` that runs it."""
    if path := _own(kind):
        own, imported = fingerprints.own_code(path)
        return digest([own, fingerprints.source_digest(*imported, *frame)])
    return fingerprints.source_digest(modules()[kind], *frame)


def _own(kind: str) -> Path | None:
    """The file of a kind of the user's own, or None for one of the library's."""
    own = {path.stem: path for path in home.own_kinds().glob("[a-z]*.py")}
    if kind in own and kind in modules():
        raise UserError(f"{own[kind]} has the name of one of the library's kinds. Rename it.")
    if kind not in own and kind not in modules():
        raise UserError(
            f"there is no kind '{kind}'. {nearest(kind, [*modules(), *own])} Kinds of your own "
            f"are looked for in {home.own_kinds()}; set {home.KINDS} to look elsewhere."
        )
    return own.get(kind)


def _import_own(path: Path) -> ModuleType:
    """The folder is a package, so that its modules can import each other with 'from . import'."""
    package = f"paraling_kinds_{digest(str(path.parent))}"
    sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(path.parent)]
    try:
        return importlib.import_module(f"{package}.{path.stem}")
    except Exception as error:
        raise UserError(f"{path} cannot be imported: {type(error).__name__}: {error}") from error


def validated(schema: type[Settings], values: Mapping[str, Any], where: str) -> Settings:
    """``values`` as typed settings, or a refusal that lists every fault."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            key = ".".join(map(str, fault["loc"]))
            if fault["type"] == "extra_forbidden":
                faults.append(f"there is no key '{key}'. {nearest(key, schema.model_fields)}")
            elif fault["type"] == "missing":
                faults.append(f"'{key}' must be given")
            else:
                subject = f"'{key}' cannot be {fault['input']!r:.80}. " if key else ""
                faults.append(subject + fault["msg"])
        raise UserError("\n".join(f"{where}: {fault}" for fault in faults)) from None
