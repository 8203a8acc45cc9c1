"""What the audio says of a listed corpus: which clips can be used, and which share their sound."""

import csv
import io
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from paraling.corpus import facts, findings, groups, paths
from paraling.corpus.facts import Facts
from paraling.corpus.groups import Tie
from paraling.corpus.listing import HIDDEN, Listing, printable
from paraling.corpus.options import Options
from paraling.io import files, locations
from paraling.io.audio import Source

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Survey:
    """``ties`` has every set of clips that must stay together, copies and overlaps among them."""

    facts: dict[Source, Facts]
    copies: list[Tie]
    overlaps: list[Tie]
    ties: list[Tie]


def survey(listing: Listing, options: Options, folder: Path, threads: int) -> Survey:
    """Read the audio, and take from ``listing.rows`` what is unusable or ``--skip-bad`` drops."""
    measured = _measure(listing, Path(options.corpus), folder / "audio_facts.json", threads)
    if options.skip_bad and listing.unusable and listing.rows:
        findings.leave_out_unusable(listing, folder)

    copies = groups.find_copies(listing.rows, measured)
    if copies:
        copies = _review_copies(copies, listing, options.skip_bad, folder / findings.COPIES)
    overlaps = list(groups.find_overlaps(listing.rows, measured))
    ties = [*groups.ties_of_origin(listing.rows), *copies, *overlaps]
    return Survey(measured, copies, overlaps, ties)


def _measure(listing: Listing, corpus: Path, cache: Path, threads: int) -> dict[Source, Facts]:
    """The facts of each clip. Rows whose audio is refused move to ``listing.unusable``."""
    results = facts.gather((row.source for row in listing.rows), listing.stamp, cache, threads)
    measured = {source: found for source, found in results.items() if isinstance(found, Facts)}
    refused = [row for row in listing.rows if row.source not in measured]
    for row in refused:
        place = "" if row.origin == row.source.location else f"{row.origin}: "
        listing.unusable.append(f"{place}{results[row.source]}")
    named = dict.fromkeys(row.source.location for row in refused if not row.source.is_command)
    missing = [location for location in named if locations.version(location) is None]
    total = len({row.source.location for row in listing.rows})
    listing.cause = paths.likely_cause(missing, total, corpus if corpus.is_dir() else corpus.parent)
    listing.rows = [row for row in listing.rows if row.source in measured]
    return measured


def _review_copies(copies: list[Tie], listing: Listing, skip_bad: bool, table: Path) -> list[Tie]:
    """List the copies, and return those that stay: ``--skip-bad`` drops any whose labels differ."""
    _write_copies(copies, table)
    disputed = [twins for twins in copies if _labels_differ(twins)]
    doubtful = {row for twins in disputed for row in twins}
    first = " and ".join(
        f"{r.name} (label '{r.label or HIDDEN}')" for r in (disputed or copies)[0][:3]
    )
    log.warning("Some clips hold the same audio, such as %s. All are listed in %s", first, table)
    if disputed and skip_bad:
        listing.rows = [row for row in listing.rows if row not in doubtful]
        listing.notes.append(f"Clips left out as copies with conflicting labels: {len(doubtful)}.")
        copies, disputed = [twins for twins in copies if not _labels_differ(twins)], []
    if copies:
        note = f"Recordings that occur more than once: {len(copies)}"
        if disputed:
            note += (
                f", of which {len(disputed)} under conflicting labels. --skip-bad would leave out "
                f"those {len(doubtful)} clips"
            )
        listing.notes.append(f"{note}.")
    return copies


def _labels_differ(twins: Tie) -> bool:
    return len({row.label for row in twins} - {""}) > 1


def _write_copies(copies: Sequence[Tie], path: Path) -> None:
    text = io.StringIO()
    table = csv.writer(text, delimiter="\t", lineterminator="\n")
    table.writerow(["recording", "file", "label", "speaker", "split", "labels_conflict"])
    for number, twins in enumerate(copies, start=1):
        conflict = "yes" if _labels_differ(twins) else "no"
        table.writerows([number, r.name, r.label, r.speaker, r.split, conflict] for r in twins)
    files.write_text(path, printable(text.getvalue()))
