"""A corpus given as long recordings with annotation files: each labelled interval is a clip."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from paraling.corpus import tiers
from paraling.corpus.listing import (
    SPLIT_NAMES,
    Listing,
    Row,
    known,
    name_parts,
    printable,
    split_named,
    tidy,
)
from paraling.corpus.options import Options, refuse_other_roles
from paraling.corpus.tiers import Annotation, Interval, Tier
from paraling.errors import UserError, nearest
from paraling.io import audio

_OWN_COLUMNS = ("tier", "folder", "participant")
"""What ``--columns`` may name beside the tiers themselves."""


def read(
    root: Path,
    recordings: Sequence[Path],
    files: Sequence[Path],
    options: Options,
    listing: Listing,
) -> None:
    """Add the intervals of the annotation ``files`` below ``root`` to ``listing``."""
    refuse_other_roles(options.columns, ("label", "speaker", "split", "fold"), "annotation files")
    listing.stamp.watch(tiers.SUFFIXES)
    annotations = {}
    for path in files:
        listing.stamp.add_small(path)
        try:
            annotations[path] = tiers.read(path)
        except UserError as error:
            listing.unusable.append(str(error))
    if not annotations:
        return
    chosen = _label_tiers(list(annotations.values()), options)
    by_name = defaultdict(list)
    for recording in recordings:
        by_name[_folded(recording.stem)].append(recording)
        by_name[_folded(recording.name)].append(recording)

    annotated: dict[Path, Path] = {}
    for path, annotation in annotations.items():
        try:
            recording = _recording(path, annotation, by_name)
            if not (labelled := [tier for tier in annotation.tiers if tier.name in chosen]):
                raise UserError(f"{path} has no tier '{min(chosen)}'. Add it, or rename yours.")
        except UserError as error:
            listing.unusable.append(str(error))
            continue
        first = annotated.setdefault(recording, path)
        if first.stem == path.stem and first != path:
            listing.faults.append(f"{first} and {path} annotate one recording. Keep one.")
            continue
        for tier in labelled:
            listing.rows += _rows(root, path, annotation, tier, recording, options.columns, listing)
    if len(chosen) == 1:
        for row in listing.rows:
            del row.columns["tier"]
    name_parts(listing.rows)
    listing.passed_over += [str(path) for path in recordings if path not in annotated]
    listing.remarks.append(f"Labels come from the tier {', '.join(sorted(chosen))}")


def _label_tiers(annotations: Sequence[Annotation], options: Options) -> set[str]:
    """The tiers that ``--tier`` names, or else the only one that there is to choose."""
    sizes: Counter[str] = Counter()
    for tier in (tier for annotation in annotations for tier in annotation.tiers):
        sizes[tier.name] += len(tier.intervals)
    for name in options.columns.values():
        if name and name not in (*sizes, *_OWN_COLUMNS):
            raise UserError(
                f"--columns: no tier is '{name}'. {nearest(name, (*sizes, *_OWN_COLUMNS))}"
            )
    filled = {name for name, size in sizes.items() if size}
    if not filled:
        raise UserError("No tier has an interval with a label. Points do not mark any audio.")
    offer = ", ".join(f"'{name}' ({sizes[name]} intervals)" for name in sorted(filled)[:20])
    if not (wanted := tidy(options.tier or options.columns.get("label", ""))):
        if len(candidates := filled - set(options.columns.values())) == 1:
            return candidates
        raise UserError(f"Give --tier NAME to say which tier holds the labels. There are {offer}.")
    chosen = set()
    for pattern in [wanted] if wanted in sizes else map(str.strip, wanted.split(",")):
        named = {name for name in sizes if name == pattern or fnmatchcase(name, pattern)}
        if not named & filled:
            cause = "has no labelled intervals" if named else "is in no annotation file"
            raise UserError(f"The tier '{pattern}' {cause}. There are {offer}.")
        chosen |= named
    return chosen


def _recording(path: Path, annotation: Annotation, by_name: Mapping[str, list[Path]]) -> Path:
    """The recording that a file links or is named after: the nearest, and audio before video."""
    names = [*annotation.media, path.stem]
    if not (found := {match for name in names for match in by_name.get(_folded(name), ())}):
        raise UserError(f"{path} has no recording. Name the two alike, as day.wav and day.eaf are.")

    def rank(recording: Path) -> tuple[int, bool, int]:
        shared = len(set(recording.parents) & set(path.parents))
        # audio/ann/1.wav goes with textgrids/ann/1.TextGrid.
        namesake = recording.parent.name == path.parent.name
        return -shared, not namesake, audio.SUFFIXES.index(recording.suffix.lower())

    best, *others = sorted(found, key=lambda recording: (rank(recording), recording))
    if rivals := [other for other in others if rank(other) == rank(best)]:
        if len(namesakes := [r for r in (best, *rivals) if r.stem == path.stem]) == 1:
            return namesakes[0]
        raise UserError(f"{path} may belong to {best} or {rivals[0]}. Rename it, or move it there.")
    return best


def _rows(
    root: Path,
    path: Path,
    annotation: Annotation,
    tier: Tier,
    recording: Path,
    columns: Mapping[str, str],
    listing: Listing,
) -> Iterator[Row]:
    steps = recording.relative_to(root).parts
    time_origin = annotation.media.get(recording.name, 0.0)
    own = {"tier": tier.name, "folder": recording.parent.name, "participant": tier.participant}
    for interval in tier.intervals:
        start, end, text = interval
        if start is None or end is None:
            listing.unusable.append(f"{path}: '{text}' is not aligned in time. Give it boundaries.")
            continue
        origin = f"{path}, '{text}' at {start:g} s"
        if end <= start:
            listing.passed_over.append(f"{origin}, a point that holds no audio")
            continue
        cells = {"label": text, "speaker": tier.participant, "split": "", "fold": ""}
        if len(steps) > 1 and steps[0].lower() in SPLIT_NAMES:
            cells["split"] = steps[0]
        for role, name in columns.items():
            cells[role] = own[name] if name in own else _text_during(interval, annotation, name)
        try:
            split = split_named(cells["split"])
        except ValueError as error:
            listing.faults.append(f"{origin}: {error}")
            continue
        start, end = (round(time + time_origin, 6) for time in (start, end))
        yield Row(
            origin,
            printable("/".join(steps)),
            audio.Source(str(recording), start=start, end=end),
            label=known(cells["label"]),
            speaker=known(cells["speaker"]),
            split=split,
            fold=tidy(cells["fold"]),
            columns={"tier": tier.name},
        )


def _text_during(interval: Interval, annotation: Annotation, name: str) -> str:
    """What another tier says over most of an interval."""
    start, end = interval.start or 0.0, interval.end or 0.0
    others = (other for tier in annotation.tiers if tier.name == name for other in tier.intervals)
    shares = (
        (min(end, other.end) - max(start, other.start), other.text)
        for other in others
        if other.start is not None and other.end is not None
    )
    longest, text = max(shares, default=(0.0, ""))
    return text if longest > 0 else ""


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
