"""Finding a kind by its name, and checking the settings given for it."""

import importlib
import inspect
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from paraling.errors import UserError, nearest
from paraling.nodes.base import Node

Settings = TypeVar("Settings", bound=BaseModel)


@cache
def modules() -> dict[str, str]:
    """The module of each kind."""
    return {
        path.stem: f"paraling.nodes.{path.parent.name}.{path.stem}"
        for path in sorted(Path(__file__).parent.glob("*/[a-z]*.py"))
    }


def find(kind: str) -> type[Node]:
    """The node class that the module called ``kind`` defines."""
    if kind not in modules():
        raise UserError(f"there is no kind '{kind}'. {nearest(kind, modules())}")
    module = importlib.import_module(modules()[kind])
    (found,) = (
        member
        for _, member in inspect.getmembers(module, inspect.isclass)
        if issubclass(member, Node) and member.__module__ == module.__name__
    )
    return found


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
