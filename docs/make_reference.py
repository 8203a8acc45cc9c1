#!/usr/bin/env python3
"""Print docs/kinds.md, the reference of every setting, from the settings themselves.

Example:
  docs/make_reference.py >docs/kinds.md
"""

import json
from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from paraling.experiment.options import Options
from paraling.experiment.stages import STAGE_OF
from paraling.nodes import kinds

INTRODUCTION = """# Conf reference

Every key that a conf can set. [Recipes](recipes.md#conf-files) explains how the files combine.
`docs/make_reference.py` generates this page.

## Top-level keys

Beside `include`, `defaults`, `nodes`, `systems` and `published`:
"""


def settings(schema: type[BaseModel]) -> Iterator[str]:
    if schema.model_fields:
        yield "| Key | Default | Meaning |\n| --- | --- | --- |"
    for name, field in schema.model_fields.items():
        default = (
            "" if field.is_required() else f"`{json.dumps(to_jsonable_python(field.default))}`"
        )
        meaning = str(field.description).rstrip(".")
        if get_origin(field.annotation) is Literal:
            meaning += ": " + ", ".join(f"`{value}`" for value in get_args(field.annotation))
        yield f"| `{name}` | {default} | {meaning} |"


def page() -> Iterator[str]:
    yield INTRODUCTION
    yield from settings(Options)
    for group in "audio", "features", "transforms", "classifiers", "fusion":
        yield f"\n## {group.title()}"
        for kind in (name for name, module in kinds.modules().items() if f".{group}." in module):
            node = kinds.find(kind)
            takes = ", ".join(node.takes) + ", ..." * node.repeats
            wiring = f"Takes [{takes}], and yields {node.model_construct().yields}"
            yield f"\n### `{kind}`\n\n{str(node.__doc__).splitlines()[0]}"
            yield f"{wiring} in stage {STAGE_OF[node.step]}." + "\n" * bool(node.model_fields)
            yield from settings(node)


if __name__ == "__main__":
    print(*page(), sep="\n")
