"""A corpus given as Kaldi data directories, with ``utt2*`` and ``spk2*`` tables as columns."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from paraling.corpus import datadir, folders, numerals
from paraling.corpus.listing import SPLIT_NAMES, Listing, Row, known, printable, split_named, tidy
from paraling.corpus.options import refuse_other_roles
from paraling.errors import UserError

_COLUMN = re.compile(r"(?!spk2utt)(utt|spk)2[\w-]+|text")
_BOOKKEEPING = ("utt2spk", "utt2label", "utt2uniq", "utt2dur", "utt2num_frames", "text")
"""Tables that say nothing new about a clip, and so are no columns for the report."""

_MOST_TEXT_LABELS = 200


def holds_data(root: Path) -> bool:
    return any((folder / "wav.scp").exists() for folder in (root, *folders.visible(root)))


def read(root: Path, given: Mapping[str, str], listing: Listing, labelled: bool = True) -> None:
    """Add one data directory to ``listing``, or the train, dev and test ones in a folder."""
    refuse_other_roles(given, ("label", "speaker", "split", "fold"), "data directories")
    listing.stamp.add_folder(root)
    inner = [folder for folder in folders.visible(root) if (folder / "wav.scp").exists()]
    splits = {folder: SPLIT_NAMES.get(folder.name.lower(), "") for folder in inner}
    if any(splits.values()):
        parts = [part for part in folders.visible(root) if part.name.lower() in SPLIT_NAMES]
        splits = {part: SPLIT_NAMES[part.name.lower()] for part in parts if part.is_dir()}
    elif (root / "wav.scp").exists():
        splits = {root: ""}
    else:
        names = ", ".join(folder.name for folder in inner)
        raise UserError(
            f"{root} holds {names}. Give one of them, or name them train, dev and test."
        )
    listing.passed_over += [str(folder) for folder in inner if folder not in splits]
    for data_dir, split in splits.items():
        _read_one(data_dir, split, given, listing, labelled)


def _read_one(
    data_dir: Path, split: str, given: Mapping[str, str], listing: Listing, labelled: bool
) -> None:
    listing.stamp.add_folder(data_dir)
    for name in ("wav.scp", "segments"):
        listing.stamp.add_small(data_dir / name)
    sources = datadir.parse_sources(data_dir, listing.faults)
    candidates = (path for path in sorted(data_dir.iterdir()) if _COLUMN.fullmatch(path.name))
    names = [path.name for path in candidates if listing.stamp.add_small(path)]
    roles = _roles(data_dir, names, given, labelled, is_test=split == "test")
    tables = _by_utterance(data_dir, names, roles.values(), listing)
    for name in sorted(tables.keys() & roles.values()):
        if not name.startswith("spk2") and (extra := tables[name].keys() - sources.keys()):
            listing.faults.append(datadir.unmatched(data_dir / name, "has no audio for", extra))
    labels = tables.get(roles["label"], {})
    if labelled and split != "test" and not labels:
        raise UserError(f"{data_dir} has no labels. Add utt2label, with an id and a label a line.")
    if any(printable(label) != label for label in labels.values()):
        raise UserError(f"{data_dir / roles['label']} is not in UTF-8. Convert it, as iconv does.")

    others = [name for name in tables if name not in (*_BOOKKEEPING, *roles.values())]
    for key, source in sources.items():
        cells = {role: tables.get(name, {}).get(key, "") for role, name in roles.items()}
        row = Row(f"{data_dir}, utterance {key}", printable(key), source, key=key)
        row.label, row.speaker = known(cells["label"]), tidy(cells["speaker"])
        row.fold = tidy(cells.get("fold", ""))
        row.original = tables.get("utt2uniq", {}).get(key, "")
        row.columns = {name.lower(): tidy(tables[name].get(key, "")) for name in others}
        try:
            row.split = split_named(cells.get("split", split))
        except ValueError as error:
            listing.faults.append(f"{row.origin}: {error}")
        listing.rows.append(row)


def _roles(
    data_dir: Path, names: Sequence[str], given: Mapping[str, str], labelled: bool, is_test: bool
) -> dict[str, str]:
    """The table for each role. Labels are in utt2label, or else in a text without transcripts."""
    if not is_test and (absent := set(given.values()) - {"", *names}):
        raise UserError(f"{data_dir} has no table {min(absent)}. It has: {', '.join(names)}.")
    roles = {"speaker": "utt2spk", "label": "utt2label"}
    if "label" not in given and "utt2label" not in names and "text" in names:
        if not _are_transcripts(datadir.parse_table(data_dir / "text", [])):
            roles["label"] = "text"
        elif labelled and not is_test:
            raise UserError(
                f"{data_dir / 'text'} seems to hold transcripts. Add utt2label, with an id and a "
                "label a line, or name another table, as in --columns label=spk2gender. If these "
                "are the labels, add --columns label=text"
            )
    return roles | dict(given)


def _by_utterance(
    data_dir: Path, names: Collection[str], used: Collection[str], listing: Listing
) -> dict[str, dict[str, str]]:
    """Each table's values by utterance. Only those that are ``used`` must be free of faults."""
    tables = {
        name: datadir.parse_table(data_dir / name, listing.faults if name in used else [])
        for name in names
    }
    speakers = tables.get("utt2spk", {})
    return {
        name: {key: table[who] for key, who in speakers.items() if who in table}
        if name.startswith("spk2")
        else table
        for name, table in tables.items()
    }


def _are_transcripts(text: Mapping[str, str]) -> bool:
    """Whether there are too many different values for classes, or most of several are sentences."""
    values = [value for value in set(text.values()) if not numerals.is_number(value)]
    sentences = sum(len(value.split()) > 2 for value in values)
    return len(values) > _MOST_TEXT_LABELS or (len(values) > 4 and 2 * sentences > len(values))
