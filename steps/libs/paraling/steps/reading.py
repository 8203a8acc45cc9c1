"""A user's data directories and scp files, checked for what a step needs of them."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np

from paraling import targets
from paraling.arrays import Array
from paraling.corpus import datadir
from paraling.corpus.listing import HIDDEN
from paraling.corpus.records import SPLITS
from paraling.errors import UserError, nearest
from paraling.io import ark, audio, yamlfile
from paraling.nodefolder import CLASSES
from paraling.nodes import graph
from paraling.nodes.fitting import Material
from paraling.nodes.running import Lazy, Table
from paraling.targets import Target


def described(kind: str | None, settings: Sequence[str]) -> dict[str, object]:
    """A node's description from --kind and --set."""
    if kind is None:
        raise UserError("--kind must be given. docs/kinds.md lists the kinds.")
    description: dict[str, object] = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals or key in ("kind", "inputs", "augment"):
            raise UserError(f"--set takes a setting and its value, as in folds=3, not '{setting}'")
        description[key] = yamlfile.parse(f"value: {value}".encode(), f"--set {key}")["value"]
    return description | {"kind": kind}


def tables(entry: graph.Entry, paths: Sequence[Path], widths: Sequence[int] = ()) -> list[Table]:
    """A table for each input of a node that is not a model, of ``widths`` if those are known."""
    forms = [form for form in entry.node.takes if form != "model"]
    count = len(widths) or max(len(forms), len(paths) * entry.node.repeats)
    if len(paths) != count:
        raise UserError(f"kind '{entry.kind}' needs {count} input(s) here, not {len(paths)}")
    forms += forms[-1:] * (count - len(forms))
    return [
        recordings(path) if form == "audio" else table(path, form, widths[k] if widths else None)
        for k, (path, form) in enumerate(zip(paths, forms, strict=True))
    ]


def table(scp: Path, form: str, width: int | None = None) -> Table:
    """An scp file whose entries are refused, as they are read, unless all fit ``form`` alike."""
    if not scp.is_file():
        raise UserError(f"{scp} is not a file. Give an scp file, such as feats.scp.")
    entries = ark.Table(ark.read_scp(scp))
    if not entries:
        raise UserError(f"{scp} lists nothing")
    expected = width or entries[next(iter(entries))].shape[-1]

    def fetch(key: str) -> Array:
        values = entries[key]
        if form != "frames" and values.shape[:-1] == (1,):
            values = values[0]
        if (values.ndim == 2) != (form == "frames"):
            given, wanted = ("vector", "matrix of frames")[:: 1 if form == "frames" else -1]
            raise UserError(f"{scp}: '{key}' is a {given}, where a {wanted} is needed")
        if not values.size or not np.isfinite(values).all():
            raise UserError(f"{scp}: '{key}' is empty, or holds NaN or infinity")
        if values.shape[-1] != expected:
            source = "the model was trained on" if width else "the first entry has"
            raise UserError(f"{scp}: '{key}' has {values.shape[-1]} values; {source} {expected}")
        return values

    fetch(next(iter(entries)))
    return Lazy(entries, fetch)


def sources(data: Path) -> dict[str, audio.Source]:
    """The audio of a data directory, or of a folder that holds train, dev and test."""
    parts = [data / split for split in SPLITS if (data / split / "wav.scp").is_file()]
    parts = [data] if (data / "wav.scp").is_file() or not parts else parts
    return {key: source for part in parts for key, source in datadir.read_sources(part).items()}


def recordings(data: Path) -> Table:
    """The samples of each clip of ``sources``."""
    found = sources(data)
    return Lazy(found, lambda key: audio.read(found[key]))


def require(keys: Iterable[str], present: Collection[str], where: object, whose: object) -> None:
    """Refuse a table that lacks some of ``keys``."""
    if lacking := [key for key in keys if key not in present]:
        shown = ", ".join(lacking[:5]) + ", ..." * (len(lacking) > 5)
        raise UserError(f"{where} lacks {len(lacking)} of the clips of {whose}: {shown}")


def classes(folder: Path) -> list[str]:
    """The names of the columns of the scores in a folder."""
    if not (folder / CLASSES).is_file():
        raise UserError(f"{folder} has no {CLASSES}. Give a folder that classify.py wrote.")
    return (folder / CLASSES).read_text(encoding="utf-8").splitlines()


def scores(path: Path) -> tuple[Path, Target]:
    """The scp file of a folder of scores, or that file itself, and what the scores are of."""
    scp = path / "scores.scp" if path.is_dir() else path
    if not scp.is_file():
        raise UserError(f"{scp} is missing. Give a folder that classify.py wrote.")
    # An experiment keeps one classes.txt above its dev and test.
    folder = next((f for f in scp.resolve().parents[:2] if (f / CLASSES).is_file()), scp.parent)
    target = targets.of_columns(classes(folder))
    outputs = table(scp, "scores")
    if (width := len(first := outputs[next(iter(outputs))])) != len(target.columns):
        raise UserError(f"{scp} has {width} scores a clip, which {folder / CLASSES} does not name")
    if not target.is_output(first):
        raise UserError(f"{scp} does not hold posteriors, which are positive and sum to 1")
    return scp, target


def labels(data: Path) -> dict[str, str]:
    """The labels of a data directory, in the order of the ids, less those that are hidden."""
    listed = sorted(datadir.read_table(data / "utt2label").items())
    if not (known := {key: label for key, label in listed if label != HIDDEN}):
        raise UserError(f"all the labels of {data} are hidden")
    return known


def target_of(data: Path, kind: str) -> Target:
    """Classes stand as in the directory's classes.txt, or else as they first appear."""
    given = list(labels(data).values())
    target = targets.named(kind, classes(data) if (data / CLASSES).is_file() else given)
    if not (target.can_tune(encoded := encode(data, target)[1]) and target.can_train(encoded)):
        raise UserError(f"{data} needs two labels or more, and every class of any {CLASSES} in it")
    return target


def encode(data: Path, target: Target) -> tuple[list[str], Array]:
    """The ids of a data directory's labelled clips, and their labels as nodes see them."""
    given = labels(data)
    try:
        encoded = target.encode(list(given.values()))
    except KeyError as error:
        (label,) = error.args
        raise UserError(
            f"{data} has the label '{label}', which is not among the classes "
            f"({', '.join(target.columns)}). {nearest(label, target.columns)}"
        ) from None
    except ValueError as error:
        raise UserError(f"{data} has a label that is not a number: {error}") from None
    return list(given), encoded


def material(train: Path | None, dev: Path | None, target: Target) -> Material:
    """The clips of two data directories, which may share no speaker."""
    sides: list[list[str]] = []
    encoded: dict[str, float] = {}
    speakers: list[dict[str, str]] = []
    for data in train, dev:
        ids, values = encode(data, target) if data else ([], np.zeros(0))
        owners = datadir.read_table(data / "utt2spk") if data else {}
        require(ids, owners, f"{data}/utt2spk", "its utt2label")
        sides.append(ids)
        encoded |= dict(zip(ids, values.tolist(), strict=True))
        speakers.append({key: owners[key] for key in ids})
    for what, first, second in ("clips", *speakers), ("speakers", *(s.values() for s in speakers)):
        if shared := sorted(set(first) & set(second)):
            raise UserError(
                f"{train} and {dev} share {len(shared)} {what}, such as '{shared[0]}', which would "
                "flatter whatever is tuned. Keep each speaker on one side."
            )
    owners = speakers[0] | speakers[1]
    known = any(key != owner for key, owner in owners.items())  # Kaldi's way to say 'unknown'.
    return Material(sides[0], sides[1], encoded, owners if known else {}, target)
