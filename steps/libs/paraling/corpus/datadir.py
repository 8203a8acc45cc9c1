"""Kaldi data directories: reading, checking and writing them."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from paraling.corpus import ids
from paraling.corpus.listing import HIDDEN, Listing, Row, known, printable, tidy
from paraling.corpus.records import Utterance
from paraling.errors import UserError
from paraling.io import files
from paraling.io.audio import Source

FILES = ("wav.scp", "segments", "utt2spk", "spk2utt", "utt2label", "text")

_MISREAD = re.compile(r"[|\n\r]|(?:[\s\]]|:\d+)$")
"""What makes Kaldi take a path in a wav.scp for a command, a range, an offset or two lines."""


def read_sources(data_dir: Path) -> dict[str, Source]:
    """The audio of each utterance, in the order of their ids."""
    faults: list[str] = []
    sources = _sources(data_dir, faults)
    if faults:
        raise UserError("\n  ".join([f"{data_dir} is not a valid data directory:", *faults]))
    return sources


def read(data_dir: Path, split: str, listing: Listing) -> None:
    """Add a user's data directory to ``listing``. Labels come from utt2label, or else text."""
    present = {name for name in FILES if listing.stamp.add_small(data_dir / name)}
    sources = _sources(data_dir, listing.faults)
    tables = {}
    for role, name in (
        ("speaker", "utt2spk"),
        ("label", "utt2label" if "utt2label" in present else "text"),
    ):
        tables[role] = _mapping(data_dir / name, listing.faults) if name in present else {}
        if extra := tables[role].keys() - sources.keys():
            listing.faults.append(_unmatched(data_dir / name, "has no audio for", extra))
    if split != "test" and not tables["label"]:
        raise UserError(f"{data_dir} has no labels. Add utt2label, with an id and a label a line.")
    for key, source in sources.items():
        row = Row(f"{data_dir}, utterance {key}", printable(key), source, split=split, key=key)
        row.label = known(tables["label"].get(key, ""))
        row.speaker = tidy(tables["speaker"].get(key, ""))
        listing.rows.append(row)


def validate(data_dir: Path) -> list[str]:
    """What keeps a data directory from being complete, sorted and consistent."""
    faults: list[str] = []
    sources = _sources(data_dir, faults)
    tables = {}
    for name in FILES:
        path = data_dir / name
        if not path.is_file():
            if name in ("utt2spk", "spk2utt", "utt2label"):
                faults.append(f"{path} is missing. Add it.")
            continue
        tables[name] = _mapping(path, [] if name in ("wav.scp", "segments") else faults)
        if list(tables[name]) != sorted(tables[name], key=os.fsencode):
            faults.append(f"{path} is not sorted. Sort it with LC_ALL=C.")
        if name in ("utt2spk", "utt2label", "text"):
            if extra := tables[name].keys() - sources.keys():
                faults.append(_unmatched(path, "has no audio for", extra))
            if missing := sources.keys() - tables[name].keys():
                faults.append(_unmatched(path, "lacks", missing))
    speakers = tables.get("utt2spk", {})
    if not ids.sort_alike(list(speakers), list(speakers.values())):
        faults.append(f"{data_dir}: ids and speakers sort differently. Start ids with 'SPEAKER-'.")
    if {"utt2spk", "spk2utt"} <= tables.keys():
        pairs = [(key, who) for who, keys in tables["spk2utt"].items() for key in keys.split()]
        if sorted(pairs) != sorted(speakers.items()):
            faults.append(f"{data_dir / 'spk2utt'} does not match utt2spk. Make it again.")
    paths = sorted({source.location for source in sources.values() if not source.is_command})
    absent = (path for path in paths if not Path(path).is_file())
    return faults + [f"{path} does not exist. Correct wav.scp." for path in absent]


def write(data_dir: Path, utterances: Sequence[Utterance]) -> None:
    """Write a data directory whole. One that is already right stays, with any added files."""
    segmented = any(utterance.source.is_segment for utterance in utterances)
    tables: dict[str, dict[str, str]] = {name: {} for name in FILES}
    recordings: dict[str, str] = {}
    links: dict[str, str] = {}
    spoken = defaultdict(list)
    for utterance in sorted(utterances, key=lambda utterance: utterance.id):
        key, source = utterance.id, utterance.source
        recording = recordings.setdefault(source.location, key) if segmented else key
        if source.is_command:
            entry = f"{source.location} |"
        elif _MISREAD.search(source.location):
            link = f"links/{files.digest(source.location)}"
            links[link], entry = source.location, f"{data_dir}/{link}"
        else:
            entry = source.location
        tables["wav.scp"][recording] = entry
        if segmented:
            # Kaldi's validator rejects an end of -1, and a millisecond too many is cut on reading.
            end = source.end or round(source.start + utterance.seconds + 0.001, 4)
            tables["segments"][key] = f"{recording} {source.start!r} {end!r}"
        tables["utt2spk"][key] = utterance.speaker
        tables["utt2label"][key] = tables["text"][key] = utterance.label or HIDDEN
        spoken[utterance.speaker].append(key)
    tables["spk2utt"] = {speaker: " ".join(keys) for speaker, keys in spoken.items()}

    texts = {
        name: os.fsencode("".join(f"{key} {value}\n" for key, value in sorted(table.items())))
        for name, table in tables.items()
        if table
    }
    old = {name: (data_dir / name).read_bytes() for name in FILES if (data_dir / name).is_file()}
    if old == texts and all((data_dir / link).is_symlink() for link in links):
        return
    with files.atomic(data_dir) as partial:
        (partial / "links" if links else partial).mkdir(parents=True)
        for name, text in texts.items():
            (partial / name).write_bytes(text)
        for link, target in links.items():
            (partial / link).symlink_to(target)


def _sources(data_dir: Path, faults: list[str]) -> dict[str, Source]:
    if not (data_dir / "wav.scp").is_file():
        raise UserError(f"{data_dir} has no wav.scp. Give a Kaldi data directory.")
    entries = _mapping(data_dir / "wav.scp", faults)
    base = _base(data_dir, [entry for entry in entries.values() if not entry.endswith("|")])
    sources = {
        key: Source(entry[:-1].rstrip(), is_command=True)
        if entry.endswith("|")
        else Source(entry if entry.startswith("/") else str(base / entry))
        for key, entry in entries.items()
    }
    if (data_dir / "segments").is_file():
        sources = dict(_segments(data_dir / "segments", sources, faults))
    if not sources and not faults:
        faults.append(f"{data_dir} lists no audio. Fill in wav.scp, and segments if it is there.")
    return dict(sorted(sources.items()))


def _base(data_dir: Path, paths: list[str]) -> Path:
    """Where relative paths start. Kaldi runs from the recipe's folder, two above ``data/train``."""
    relative = [path for path in paths if not path.startswith("/")][:20]
    here = data_dir.absolute()
    places = (here.parent.parent, here.parent, here, Path.cwd())
    return max(places, key=lambda place: sum(os.path.lexists(place / path) for path in relative))


def _segments(
    path: Path, recordings: dict[str, Source], faults: list[str]
) -> Iterator[tuple[str, Source]]:
    for key, value in _mapping(path, faults).items():
        try:
            name, *times = value.split()
            start, end = map(float, times)
        except ValueError:
            faults.append(f"{path}: after '{key}', give a recording, a start and an end.")
            continue
        if name not in recordings:
            faults.append(f"{path}: the recording '{name}' of '{key}' is not in wav.scp. Add it.")
        elif not 0 <= start < math.inf or not (end == -1 or start < end < math.inf):
            faults.append(f"{path}: '{key}' runs from {start:g} to {end:g} s. Correct the times.")
        else:
            whole = recordings[name]
            yield key, Source(whole.location, whole.is_command, start, None if end == -1 else end)


def _mapping(path: Path, faults: list[str]) -> dict[str, str]:
    """The rest of each line by its first word. Kaldi's files are bytes, as paths are."""
    mapping: dict[str, str] = {}
    for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if not (fields := [os.fsdecode(field) for field in line.strip().split(maxsplit=1)]):
            continue
        if len(fields) < 2 or b"\0" in line:
            faults.append(f"{path}, line {number}: expected an id and a value. Complete it.")
        elif fields[0] in mapping:
            faults.append(f"{path}, line {number}: '{fields[0]}' is listed twice. Keep one.")
        else:
            mapping[fields[0]] = fields[1]
    return mapping


def _unmatched(path: Path, relation: str, keys: set[str]) -> str:
    return f"{path} {relation} {', '.join(sorted(keys))}. Make the files list the same utterances."
