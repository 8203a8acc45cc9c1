"""Telling which form a corpus has, and reading the one that needs no table: folders of audio."""

from collections.abc import Mapping
from pathlib import Path

from paraling.corpus import datadir, package, sheets, table
from paraling.corpus.listing import SPLIT_NAMES, Listing, Row, printable, tidy
from paraling.corpus.stamp import Stamp
from paraling.errors import UserError
from paraling.io import audio

_FORMS = (
    "Give a table with the columns file and label, a folder that holds one named labels.tsv, .csv "
    "or .xlsx, a ComParE package, a folder with a subfolder of audio for each class, or a folder "
    "of Kaldi data directories."
)


def locate(path: Path) -> Path:
    """The table or folder that defines a corpus, so that two ways to name one compare equal."""
    if path.is_dir():
        tables = [file for file in _tables(path) if file.stem.lower() == "labels"]
        if len(tables) > 1:
            names = " and ".join(file.name for file in tables)
            raise UserError(f"{path} holds {names}. Give --corpus the one that you mean.")
        if tables:
            return tables[0]
        inner = [folder for folder in _folders(path) if package.is_package(folder)]
        return inner[0] if [folder.name for folder in inner] == ["dist"] else path
    if path.parent.name == "lab" and package.is_package(path.parent.parent) and path.is_file():
        return path.parent.parent if path.name.lower().startswith("compare") else path
    return path


def read(path: Path, columns: Mapping[str, str], outputs: list[Path]) -> Listing:
    """List the corpus that ``locate`` found. No folder in ``outputs`` is taken as part of it."""
    stamp = Stamp(
        [*audio.SUFFIXES, ".tsv", ".csv", ".xlsx", ".arff"], [str(folder) for folder in outputs]
    )
    listing = Listing(stamp)
    if path.is_file():
        if path.name.lower().endswith((*audio.SUFFIXES, ".scp", ".zip", ".gz", ".tgz", ".tar")):
            raise UserError(f"{path} is not a corpus. {_FORMS}")
        table.read(path, columns, listing)
    elif not path.is_dir():
        raise UserError(f"The corpus {path} does not exist. Give --corpus the place where it is.")
    elif package.is_package(path):
        package.read(path, columns, listing)
    elif columns:
        raise UserError(f"--columns needs a table, and {path} has none named labels. Name yours.")
    else:
        stamp.add_folder(path)
        _read_folder(path, [part for part in _folders(path) if part not in outputs], listing)
    if not (listing.rows or listing.faults or listing.unusable):
        raise UserError(f"{path} lists no clips. {_FORMS}")
    return listing


def _read_folder(root: Path, parts: list[Path], listing: Listing) -> None:
    splits = {part: split for part in parts if (split := SPLIT_NAMES.get(part.name.lower()))}
    if any((part / "wav.scp").exists() for part in splits):
        for part, split in splits.items():
            datadir.read(part, split, listing)
        return
    if (root / "wav.scp").exists():
        datadir.read(root, "", listing)
        return
    if kaldi := [part.name for part in parts if (part / "wav.scp").exists()]:
        raise UserError(f"{root} holds {', '.join(kaldi)}. Name them train, dev and test.")

    by_split = "train" in splits.values() and len(splits) > 1
    for part in parts:
        if package.is_package(part):
            raise UserError(f"{root} holds a package. Give --corpus {part}.")
        listing.stamp.add_folder(part)
        paths = audio.find(part)
        holders = {path.parent for path in paths}
        for folder in holders.union(*(holder.parents for holder in holders)):
            if folder.is_relative_to(part):
                listing.stamp.add_folder(folder)
        for path in paths:
            steps = path.relative_to(root).parts
            row = Row(str(path), printable("/".join(steps)), audio.Source(str(path)))
            if by_split:
                row.split = splits.get(part, "")
                row.label = tidy(steps[1]) if len(steps) > 2 else ""
            else:
                row.label = tidy(part.name)
            listing.rows.append(row)
    if len({row.label for row in listing.rows} - {""}) < 2:
        hint = "".join(f" Did you mean --corpus {file}?" for file in _tables(root)[:1])
        raise UserError(f"{root} has no table named labels, nor two class folders.{hint} {_FORMS}")
    for path in sorted(root.iterdir()):
        if path.suffix.lower() in audio.SUFFIXES and path.is_file() and path.name[0] != ".":
            listing.unusable.append(f"{path} is in no class folder. Move it into one.")
    if listing.stamp.add_small(root / "utt2spk"):
        listing.utt2spk = root / "utt2spk"


def _folders(root: Path) -> list[Path]:
    visible = (path for path in root.iterdir() if not path.name.startswith((".", "__MACOSX")))
    return sorted(path for path in visible if path.is_dir())


def _tables(root: Path) -> list[Path]:
    return sorted(path for path in root.iterdir() if path.suffix.lower() in sheets.SUFFIXES)
