"""YAML as confs and models use it: plain data, of bounded size, with every value kept as text."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any, ClassVar

import yaml

from paraling.errors import UserError
from paraling.io import files

MAX_BYTES = 256_000
MAX_DEPTH = 20
MAX_VALUES = 100_000


class _Loader(yaml.SafeLoader):
    """Leaves types to the settings, since YAML 1.1 makes 'NO' false and 010 eight."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith(":null")]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or not key.tag.endswith(":str"):
                raise yaml.MarkedYAMLError(None, None, "a key must be a name", key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"'{key.value}' is set twice", key.start_mark
                )
            # YAML takes this for null, and would drop a system whose settings are commented out.
            if value.tag.endswith(":null") and not value.value and key.start_mark.column:
                problem = f"'{key.value}' has no value. Give one, write null or delete it"
                raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def read(path: Path) -> dict[str, Any]:
    """The mapping in a file. Scalars are text or None."""
    with path.open("rb") as stream:
        return parse(stream.read(MAX_BYTES + 1), path)


def parse(content: bytes, path: object) -> dict[str, Any]:
    """The mapping in some text, which messages call ``path``."""
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES // 1000} kB")
    try:
        _check_size(content)
        tree = yaml.load(content, _Loader)
    except yaml.reader.ReaderError as error:
        raise UserError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(tree, dict | None):
        raise UserError(f"{path} must hold 'key: value' lines, with a space after each colon")
    return tree or {}


def write(path: Path, tree: dict[str, Any]) -> None:
    """Write a mapping atomically, in its own order."""
    text = yaml.safe_dump(tree, sort_keys=False, default_flow_style=None, allow_unicode=True)
    files.write_text(path, text)


def _check_size(content: bytes) -> None:
    """Refuse deep nesting, and aliases that multiply, before anything is built from them."""
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    values = 0
    for event in yaml.parse(content, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MAX_VALUES  # An alias inside its own anchor never ends.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before + 1
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH or values > MAX_VALUES:
            raise ValueError(f"it passes the limit of {MAX_DEPTH} levels or {MAX_VALUES} values")
