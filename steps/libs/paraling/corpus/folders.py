"""A corpus given as folders of audio: one for each class, or recordings with annotation files."""

from collections.abc import Sequence
from pathlib import Path

from paraling.corpus import annotated, tiers
from paraling.corpus.listing import SPLIT_NAMES, Listing, Row, printable, tidy
from paraling.corpus.options import Options, refuse_tier
from paraling.errors import UserError
from paraling.io import audio


def read(root: Path, options: Options, listing: Listing) -> None:
    """Add a folder's clips to ``listing``. It gets none if the folder has neither form."""
    recordings, others = _scan(root, listing)
    annotations = [path for path in others if tiers.is_annotation(path)]
    rows = by_class(root, recordings)
    has_classes = len({row.label for row in rows} - {""}) > 1
    # Clips in class folders often have TextGrids too, with their words or phones.
    beside_folders = any(path.parent == root for path in annotations)
    if annotations and (options.tier or options.columns or beside_folders or not has_classes):
        annotated.read(root, recordings, annotations, options, listing)
        others = sorted(set(others) - set(annotations))
    elif has_classes:
        refuse_tier(options, root)
        if options.columns:
            raise UserError(
                f"--columns needs a table, and {root} has none named labels. Name yours."
            )
        listing.rows += rows
        loose = (path for path in recordings if path.parent == root)
        listing.unusable += [f"{path} is in no class folder. Move it into one." for path in loose]
        if annotations:
            listing.remarks.append(
                "The folders are taken as classes. For the labels in the annotation files, give "
                f"--tier NAME, which is '{tiers.AUDACITY_TIER}' for those of Audacity."
            )
    if listing.stamp.add_small(root / "utt2spk"):
        listing.utt2spk = root / "utt2spk"
    listing.passed_over += [str(path) for path in others if path != listing.utt2spk]


def by_class(root: Path, recordings: Sequence[Path]) -> list[Row]:
    """A row for each recording in a subfolder, as CLASS/... or SPLIT/CLASS/... describes it."""
    places = [(path, path.relative_to(root).parts) for path in recordings if path.parent != root]
    splits = [SPLIT_NAMES.get(top.lower()) for top in {steps[0] for _, steps in places}]
    by_split = "train" in splits and len(list(filter(None, splits))) > 1
    rows = []
    for path, steps in places:
        row = Row(str(path), printable("/".join(steps)), audio.Source(str(path)))
        if by_split:
            row.split = SPLIT_NAMES.get(steps[0].lower(), "")
            row.label = tidy(steps[1]) if len(steps) > 2 else ""
        else:
            row.label = tidy(steps[0])
        rows.append(row)
    return rows


def visible(root: Path) -> list[Path]:
    return sorted(path for path in root.iterdir() if not path.name.startswith((".", "__MACOSX")))


def _scan(root: Path, listing: Listing) -> tuple[list[Path], list[Path]]:
    """The recordings and the other files, outside the recipe's own output folders."""
    recordings: list[Path] = []
    others: list[Path] = []
    listing.stamp.add_folder(root)
    for path in visible(root):
        if not path.is_dir():
            (recordings if path.suffix.lower() in audio.SUFFIXES else others).append(path)
        elif str(path) not in listing.stamp.ignored:
            found, passed_over = audio.scan(path)
            recordings += found
            others += passed_over
            holders = {path, *(file.parent for file in (*found, *passed_over))}
            for folder in holders.union(*(holder.parents for holder in holders)):
                if folder.is_relative_to(path):
                    listing.stamp.add_folder(folder)
    return recordings, others
