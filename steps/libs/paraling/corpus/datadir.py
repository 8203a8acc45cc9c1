"""Kaldi data directories: reading, checking and writing them."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from paraling.corpus import findings, ids
from paraling.corpus.listing import HIDDEN
from paraling.corpus.records import Utterance
from paraling.errors import UserError
from paraling.io import files, locations
from paraling.io.audio import Source

FILES = ("wav.scp", "segments", "utt2spk", "spk2utt", "utt2label", "text")

_MISREAD = re.compile(r"[|\n\r]|(?:[\s\]]|:\d+)$")
"""What makes Kaldi take a path in a wav.scp for a command, a range, an offset or two lines."""


def read_sources(data_dir: Path) -> dict[str, Source]:
    """The audio of each utterance, in the order of their ids."""
    faults: list[str] = []
    found = parse_sources(data_dir, faults)
    if faults:
        raise UserError(findings.brief(f"{data_dir} is not a valid data directory:", faults))
    return found


def read_table(path: Path) -> dict[str, str]:
    """The values of a text table, such as utt2label or utt2spk, by their ids."""
    if not path.is_file():
        raise UserError(f"{path} is missing. Add it, with an id and a value on each line.")
    faults: list[str] = []
    values = parse_table(path, faults)
    if faults:
        raise UserError(findings.brief(f"{path} is not a valid table:", faults))
    return values


def validate(data_dir: Path) -> list[str]:
    """What keeps a data directory from being complete, sorted and consistent."""
    faults: list[str] = []
    found = parse_sources(data_dir, faults)
    tables = {}
    for name in FILES:
        path = data_dir / name
        if not path.is_file():
            if name in ("utt2spk", "spk2utt", "utt2label"):
                faults.append(f"{path} is missing. Add it.")
            continue
        tables[name] = parse_table(path, [] if name in ("wav.scp", "segments") else faults)
        if list(tables[name]) != sorted(tables[name], key=os.fsencode):
            faults.append(f"{path} is not sorted. Sort it with LC_ALL=C.")
        if name in ("utt2spk", "utt2label", "text"):
            if extra := tables[name].keys() - found.keys():
                faults.append(unmatched(path, "has no audio for", extra))
            if missing := found.keys() - tables[name].keys():
                faults.append(unmatched(path, "lacks", missing))
    speakers = tables.get("utt2spk", {})
    if not ids.sort_alike(list(speakers), list(speakers.values())):
        faults.append(f"{data_dir}: ids and speakers sort differently. Start ids with 'SPEAKER-'.")
    if {"utt2spk", "spk2utt"} <= tables.keys():
        pairs = [(key, who) for who, keys in tables["spk2utt"].items() for key in keys.split()]
        if sorted(pairs) != sorted(speakers.items()):
            faults.append(f"{data_dir / 'spk2utt'} does not match utt2spk. Make it again.")
    paths = sorted({source.location for source in found.values() if not source.is_command})
    absent = (path for path in paths if locations.version(path) is None)
    return faults + [f"{path} does not exist. Correct wav.scp." for path in absent]


def write(data_dir: Path, utterances: Sequence[Utterance], by_clip: bool = False) -> None:
    """Write a data directory whole. One that is already right stays, with any added files.

    In Kaldi, an utterance that is its own speaker has an unknown one. So where each was declared
    to have its own, ``by_clip``, that speaker's id is the utterance's with a prefix.
    """
    segmented = any(u.source.is_segment or u.source.channel is not None for u in utterances)
    tables: dict[str, dict[str, str]] = {name: {} for name in FILES}
    recordings: dict[str, str] = {}
    links: dict[str, str] = {}
    spoken = defaultdict(list)
    for utterance in sorted(utterances, key=lambda utterance: utterance.id):
        key, source = utterance.id, utterance.source
        recording = recordings.setdefault(source.location, key) if segmented else key
        tables["wav.scp"][recording] = _entry(source, data_dir, links)
        if segmented:
            # Kaldi's validator rejects an end of -1, and a millisecond too many is cut on reading.
            end = source.end or round(source.start + utterance.seconds + 0.001, 4)
            channel = "" if source.channel is None else f" {source.channel}"
            tables["segments"][key] = f"{recording} {source.start!r} {end!r}{channel}"
        speaker = f"speaker-{key}" if by_clip else utterance.speaker
        tables["utt2spk"][key] = speaker
        tables["utt2label"][key] = tables["text"][key] = utterance.label or HIDDEN
        spoken[speaker].append(key)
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


def _entry(source: Source, data_dir: Path, links: dict[str, str]) -> str:
    """A line of wav.scp. A path that Kaldi would misread is added to ``links``, by its link."""
    if source.is_command:
        return f"{source.location} |"
    path, offset = locations.archive_entry(source.location) or (source.location, None)
    if _MISREAD.search(path):
        link = f"links/{files.digest(path)}"
        links[link], path = path, f"{data_dir}/{link}"
    return path if offset is None else f"{path}:{offset}"


def parse_sources(data_dir: Path, faults: list[str]) -> dict[str, Source]:
    """What ``read_sources`` gives, less the utterances whose faults it adds to ``faults``."""
    if not (data_dir / "wav.scp").is_file():
        raise UserError(f"{data_dir} has no wav.scp. Give a Kaldi data directory.")
    entries = parse_table(data_dir / "wav.scp", faults)
    base = _base(data_dir, [entry for entry in entries.values() if not entry.endswith("|")])
    found = {
        key: Source(entry[:-1].rstrip(), is_command=True)
        if entry.endswith("|")
        else Source(entry if entry.startswith("/") else str(base / entry))
        for key, entry in entries.items()
    }
    if (data_dir / "segments").is_file():
        found = dict(_segments(data_dir / "segments", found, faults))
    if not found and not faults:
        faults.append(f"{data_dir} lists no audio. Fill in wav.scp, and segments if it is there.")
    return dict(sorted(found.items()))


def _base(data_dir: Path, paths: list[str]) -> Path:
    """Where relative paths start. Kaldi runs from the recipe's folder, two above ``data/train``."""
    relative = [path for path in paths if not path.startswith("/")][:20]
    here = data_dir.absolute()
    places = (here.parent.parent, here.parent, here, Path.cwd())
    return max(
        places, key=lambda place: sum(bool(locations.version(str(place / p))) for p in relative)
    )


def _segments(
    path: Path, recordings: dict[str, Source], faults: list[str]
) -> Iterator[tuple[str, Source]]:
    for key, value in parse_table(path, faults).items():
        try:
            name, *numbers = value.split()
            start, end = map(float, numbers[:2])
            (channel,) = map(int, numbers[2:] or ["-1"])
        except ValueError:
            faults.append(
                f"{path}: after '{key}', give a recording, a start, an end and perhaps a channel."
            )
            continue
        if name not in recordings:
            faults.append(f"{path}: the recording '{name}' of '{key}' is not in wav.scp. Add it.")
        elif not 0 <= start < math.inf or not (end == -1 or start < end < math.inf):
            faults.append(f"{path}: '{key}' runs from {start:g} to {end:g} s. Correct the times.")
        elif channel < -1:
            faults.append(f"{path}: '{key}' has the channel {channel}. Count channels from 0.")
        else:
            part = replace(recordings[name], start=start, end=None if end == -1 else end)
            yield key, part if channel == -1 else replace(part, channel=channel)


def parse_table(path: Path, faults: list[str]) -> dict[str, str]:
    """The rest of each sound line by its first word. Kaldi's files are bytes, as paths are."""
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


def unmatched(path: Path, relation: str, keys: set[str]) -> str:
    return f"{path} {relation} {', '.join(sorted(keys))}. Make the files list the same utterances."
