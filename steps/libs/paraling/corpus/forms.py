"""Telling which form a corpus has."""

from collections.abc import Sequence
from pathlib import Path

from paraling.corpus import folders, kaldi, package, sheets, table, tiers
from paraling.corpus.listing import Listing
from paraling.corpus.options import Options, refuse_tier
from paraling.corpus.stamp import Stamp
from paraling.errors import UserError
from paraling.io import audio

FORMS = (
    "Give a TSV, CSV or xlsx table with the columns file and label, a folder that holds one named "
    "labels, a folder with a subfolder of audio for each class, a folder of recordings with "
    "TextGrid, ELAN or Audacity files, a folder of Kaldi data directories, or a ComParE package."
)

OTHER_DOCUMENTS = (
    *(".scp", ".zip", ".gz", ".tgz", ".tar", ".json", ".jsonl", ".ndjson", ".yaml", ".yml"),
    *(".xml", ".parquet", ".arff", ".textgrid", ".eaf"),
)
"""Files that users take for a corpus, and that would make no sense if read as a table."""


def locate(path: Path) -> Path:
    """The table or folder that defines a corpus, so that two ways to name one compare equal."""
    if path.is_dir():
        tables = [file for file in _tables(path) if file.stem.lower() == "labels"]
        if len(tables) > 1:
            names = " and ".join(file.name for file in tables)
            raise UserError(f"{path} holds {names}. Give --corpus the one that you mean.")
        if tables:
            return tables[0]
        return path / "dist" if _packages(path) == [path / "dist"] else path
    if path.parent.name == "lab" and package.is_package(path.parent.parent) and path.is_file():
        return path.parent.parent if path.name.lower().startswith("compare") else path
    return path


def read(
    path: Path, options: Options, outputs: Sequence[Path] = (), labelled: bool = True
) -> Listing:
    """List the corpus that ``locate`` found. No folder in ``outputs`` is taken as part of it.

    Unless it must be ``labelled``, a table or data directory may do without labels.
    """
    suffixes = [*audio.SUFFIXES, *sheets.SUFFIXES, ".arff"]
    listing = Listing(Stamp(suffixes, [str(folder) for folder in outputs]))
    if path.is_file():
        if path.name.lower().endswith((*audio.SUFFIXES, *OTHER_DOCUMENTS)) or tiers.is_annotation(
            path
        ):
            raise UserError(f"{path} is not a corpus. {FORMS}")
        refuse_tier(options, path)
        table.read(path, options.columns, listing, labelled)
    elif not path.is_dir():
        raise UserError(f"The corpus {path} does not exist. Give --corpus the place where it is.")
    elif package.is_package(path):
        refuse_tier(options, path)
        package.read(path, options.columns, listing)
    elif kaldi.holds_data(path):
        refuse_tier(options, path)
        kaldi.read(path, options.columns, listing, labelled)
    elif inner := [folder for folder in _packages(path) if folder not in outputs]:
        raise UserError(f"{path} holds a package. Give --corpus {inner[0]}.")
    else:
        folders.read(path, options, listing)
        if listing.is_empty:
            hint = "".join(f" Did you mean --corpus {file}?" for file in _tables(path)[:1])
            raise UserError(
                f"{path} has no table named labels, nor two class folders, nor annotation files."
                f"{hint} {FORMS}"
            )
    if listing.is_empty:
        raise UserError(f"{path} lists no clips. {FORMS}")
    return listing


def _packages(root: Path) -> list[Path]:
    return [path for path in folders.visible(root) if package.is_package(path)]


def _tables(root: Path) -> list[Path]:
    return sorted(path for path in root.iterdir() if path.suffix.lower() in sheets.SUFFIXES)
