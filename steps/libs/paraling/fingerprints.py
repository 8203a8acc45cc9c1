"""Fingerprints of the source that does a piece of work. Comments and blank lines do not count."""

import re
from functools import cache
from pathlib import Path

from paraling.io.files import digest

_LIBS = Path(__file__).parents[1]
_COMPUTE_NOTHING = {"paraling"} | {
    f"paraling.{name}" for name in ("arrays", "cli", "corpus.records", "errors", "home")
}

# Matching is twenty times as fast as parsing, and every job pays for it. The library imports itself
# only in this form, which a test enforces.
_IMPORT = re.compile(r"^\s*from (paraling[\w.]*|\.\w*) import (\([^)]*\)|.*)", re.MULTILINE)
_STRING_OR_COMMENT = re.compile(
    r"""("{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3}|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*')"""
    r"|\s*#[^\n]*|\s+(?=\n)",
    re.DOTALL,
)


def source_digest(*modules: str) -> str:
    """A fingerprint of ``modules`` and of all that they import from the library, at any depth."""
    found: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        stem = _LIBS.joinpath(*module.split("."))
        path = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
        if module not in found and module not in _COMPUTE_NOTHING and path.is_file():
            found[module], imports = read(path)
            pending += imports
    return digest(found)


def own_code(path: Path) -> tuple[str, list[str]]:
    """The fingerprint of a user's module with those beside it that it imports, and its imports."""
    found: dict[str, str] = {}
    pending, library = [path], []
    while pending:
        if (path := pending.pop()).is_file() and path.stem not in found:
            found[path.stem], imports = read(path)
            pending += [path.with_stem(name.strip(".")) for name in imports if name.strip(".")]
            library += [name for name in imports if not name.startswith(".")]
    return digest(found), library


@cache
def read(path: Path) -> tuple[str, list[str]]:
    """A module's digest, and the names that it imports, of which some are not modules."""
    code = bare(path.read_text(encoding="utf-8"))
    imports = []
    for package, names in _IMPORT.findall(code):
        imports += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return digest(code), imports


def bare(source: str) -> str:
    """Python source without its comments and blank lines."""
    return _STRING_OR_COMMENT.sub(r"\1", source).strip()
