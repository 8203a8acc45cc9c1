"""The organisers' features: ARFF files with a file name, its values and a class on each line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from paraling.arrays import Array
from paraling.errors import UserError

MAX_LINE = 1 << 24

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|\S+)\s+(\S.*)""", re.I)
_NAME = re.compile(r"""(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^,]*+))\s*+,""")
_NOT_FEATURES = ("frameindex", "frametime", "class", "label")


def read_features(paths: Iterable[Path]) -> Iterator[tuple[str, Array]]:
    """Each clip's name, such as ``test_0001.wav``, and its float32 values. No class is read."""
    seen: set[str] = set()
    width = None
    for path in paths:
        for place, name, values in _instances(path):
            if name in seen or len(values) != (width := width or len(values)):
                fault = "is listed twice" if name in seen else f"does not have {width} values"
                raise UserError(f"{place}: {name} {fault}. Keep one set of features in arff/.")
            seen.add(name)
            yield name, values


def classes(path: Path) -> tuple[str, ...]:
    """The values of the last nominal attribute, in the order that a submission must keep."""
    declared = ""
    for _, line in _lines(path):
        if line.lower() == "@data":
            break
        if (match := _ATTRIBUTE.match(line)) and match[2].startswith("{"):
            declared = match[2].strip("{} ")
    return tuple(name.strip(" '\"") for name in declared.split(","))


def _instances(path: Path) -> Iterator[tuple[str, str, Array]]:
    lines = _lines(path)
    kept: list[bool] = []
    for _, line in lines:
        if line.lower() == "@data":
            break
        if match := _ATTRIBUTE.match(line):
            numeric = match[2].lower().startswith(("numeric", "real", "integer"))
            kept.append(numeric and match[1].strip("'\"").lower() not in _NOT_FEATURES)
    else:
        raise UserError(f"{path} has no @data line. Restore it from the package.")
    if not any(kept) or kept[0]:
        raise UserError(f"{path} does not list a name and then features. Restore it.")
    columns = np.flatnonzero(kept[1:]).tolist()
    for place, line in lines:
        try:
            if not (match := _NAME.match(line)):
                raise ValueError("it has no values")
            rest = line[match.end() :]
            commas = rest.count(",")
            if commas < len(kept) - 2 or (commas > len(kept) - 2 and line[-1] not in "'\""):
                raise ValueError(f"it has {commas + 2} fields, and the header {len(kept)}")
            values = np.loadtxt([rest], np.float32, comments=None, delimiter=",", usecols=columns)
            if not np.isfinite(values).all():
                raise ValueError("a value is not finite")
        except ValueError as error:
            raise UserError(f"{place}: {str(error).rstrip('.')}. Restore the file.") from None
        name = re.sub(r"\\(['\"\\])", r"\1", match[1] or match[2] or match[3] or "").strip()
        name = re.split(r"[/\\]", name)[-1]
        yield place, name if "." in name else f"{name}.wav", values.reshape(-1)


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    with path.open(encoding="utf-8-sig", errors="backslashreplace") as stream:
        for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE), ""), start=1):
            if len(line) == MAX_LINE:
                raise UserError(f"{path}, line {number} is too long for features. Restore it.")
            if (line := line.strip()) and not line.startswith("%"):
                yield f"{path}, line {number}", line
