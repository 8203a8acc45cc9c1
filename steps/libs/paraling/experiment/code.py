"""Fingerprints of the source that does a piece of work."""

import re
from functools import cache
from pathlib import Path

from paraling.io.files import digest
from paraling.nodes import kinds

_LIBS = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*from (paraling[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def kind_digest(kind: str) -> str:
    """A fingerprint of the code that does a kind's tasks."""
    return source_digest(kinds.modules()[kind], "paraling.experiment.work")


def source_digest(*modules: str) -> str:
    """A fingerprint of ``modules`` and of all that they import from the library, at any depth."""
    found: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in found and (read := _read(module)):
            found[module], imports = read
            pending += imports
    return digest(found)


@cache
def _read(module: str) -> tuple[str, list[str]] | None:
    """A module's digest and the names it imports, or None if the name is not a module's.

    The library imports itself only in the form ``from paraling... import``, which a test enforces.
    Matching that is twenty times as fast as parsing, and every run pays for it.
    """
    stem = _LIBS.joinpath(*module.split("."))
    path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
    if not path.is_file():
        return None
    text = path.read_text(encoding="utf-8")
    imports = []
    for package, names in _IMPORT.findall(text):
        if package != "paraling":
            imports.append(package)
        imports += [f"{package}.{name}" for name in re.findall(r"\w+", names)]
    return digest(text), imports
