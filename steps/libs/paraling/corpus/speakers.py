"""Who speaks in each clip, from the corpus itself or from one of the corpus options."""

import re
from pathlib import Path

from paraling.corpus import groups, sheets
from paraling.corpus.listing import Listing, Row, known, tidy
from paraling.corpus.options import Options
from paraling.errors import UserError

REMEDY = (
    "Add a speaker column (or name yours, with --columns speaker=HEADER), take the speaker from "
    "the file name with --speaker-pattern REGEX, supply --utt2spk FILE, or declare with "
    "--no-speakers that each clip has its own speaker."
)


def assign(listing: Listing, options: Options, required: bool = True) -> None:
    """Set each row's speaker. If they are ``required``, a row may lack one only if all do."""
    rows = listing.rows
    if all(row.speaker == row.key for row in rows):  # Kaldi's way to say that they are unknown
        for row in rows:
            row.speaker = ""
    named = any(row.speaker for row in rows)
    if options.no_speakers:
        unit = "recording" if groups.recordings(rows) else "clip"
        listing.notes.append(
            "The corpus names its speakers, but --no-speakers set them aside. A speaker may be on "
            "both sides of a split, which inflates the results."
            if named or listing.utt2spk
            else f"Each {unit} was declared to have its own speaker. If not, the results are "
            "inflated."
        )
        for row in rows:
            row.speaker = ""
        listing.speakers_known = True
        return

    if options.speaker_pattern:
        _from_pattern(rows, options.speaker_pattern)
        lack = f"does not match --speaker-pattern '{options.speaker_pattern}'. Widen the pattern."
    elif options.utt2spk or (listing.utt2spk and not named):
        path = Path(options.utt2spk or str(listing.utt2spk))
        _from_file(path, listing)
        lack = f"is not in {path}. Add a line with the file and its speaker."
    elif named:
        lack = "has no speaker. Fill it in."
    else:
        return
    listing.speakers_known = True

    # A test set that hides its labels may well hide its speakers, and is never scored.
    withheld = not any(row.label or row.speaker for row in rows if row.split == "test")
    listing.faults += [
        f"{row.origin}: {row.base_name} {lack}"
        for row in rows
        if required and not row.speaker and not (withheld and row.split == "test")
    ]


def _from_pattern(rows: list[Row], pattern: str) -> None:
    for row in rows:
        match = re.search(pattern, row.base_name)
        row.speaker = tidy(next(filter(None, match.groups()), "")) if match else ""


def _from_file(path: Path, listing: Listing) -> None:
    """Each line has a clip, by its name in the corpus, base name or stem, and then a speaker."""
    if not listing.stamp.add_small(path):
        raise UserError(f"--utt2spk {path} does not exist. Give the place where it is.")
    speakers: dict[str, str] = {}
    for number, line in enumerate(sheets.read_text(path).splitlines(), start=1):
        if not line.strip():
            continue
        fields = line.strip().rsplit("\t" if "\t" in line.strip() else None, 1)
        if len(fields) < 2:
            listing.faults.append(f"{path}, line {number}: give a file, a space and a speaker.")
        elif speakers.setdefault(fields[0].strip(), known(fields[1])) != known(fields[1]):
            listing.faults.append(f"{path}, line {number}: {fields[0]} has two speakers. Keep one.")
    for row in listing.rows:
        names = (
            row.name,
            (file := row.name.partition("[")[0]),
            file.rpartition(".")[0],
            row.name.rpartition(".")[0],
            row.source.location,
            row.base_name,
            row.stem,
        )
        row.speaker = next((speakers[name] for name in names if name in speakers), "")
