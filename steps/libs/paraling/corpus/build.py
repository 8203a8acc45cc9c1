"""From a corpus in any form to a checked ``Corpus`` with splits and ids."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from paraling.corpus import (
    checks,
    demo,
    division,
    findings,
    forms,
    groups,
    ids,
    labels,
    package,
    speakers,
)
from paraling.corpus.listing import Listing, Row, printable, rows_by
from paraling.corpus.options import Options
from paraling.corpus.records import SPLITS, Corpus, Utterance
from paraling.corpus.survey import Survey, survey

log = logging.getLogger(__name__)


def build(options: Options, data: Path, threads: int) -> tuple[Corpus, Listing]:
    """Read, check and divide a corpus. ``data`` gets only a cache and the lists of ``findings``."""
    outputs = [data.parent, data, data.parent / "exp", data.parent / demo.FOLDER]
    listing = _list(options, data, outputs)
    listing.faults += checks.rows_complete(listing.rows)
    listed = listing.rows
    found = survey(listing, options, data, threads)
    # Clips that are refused still count here, so that their absence causes no further faults.
    checked = listed if listing.unusable else listing.rows
    originals = rows_by(checked, lambda row: row.original).values()
    listing.faults += [
        *labels.KINDS[options.kind].untrainable(checked),
        *checks.speakers_apart(checked),
        *checks.copies_apart([*found.copies, *originals]),
        *checks.overlaps_apart(found.overlaps),
    ]
    findings.refuse_if_faulty(listing, data)

    own_test = any(row.split == "test" for row in listing.rows)
    _note_parted_recordings(listing)
    note = division.complete(
        listing.rows, found.facts, found.ties, options.kind, listing.speakers_known
    )
    corpus = replace(_corpus(listing, found, options), own_test=own_test, split_note=note)
    sizes = Counter(row.split for row in listing.rows)
    edition = package.CHALLENGES.get(corpus.challenge or "")
    if edition and tuple(sizes[split] for split in SPLITS) != edition.sizes:
        note = (
            "The splits differ in size from the challenge's, so published figures do not compare."
        )
        corpus = replace(corpus, notes=(*corpus.notes, note))
    return corpus, listing


def for_testing(options: Options, cache_folder: Path, threads: int) -> Corpus:
    """Every labelled clip of a corpus as its test split, whichever splits and folds it gives."""
    listing = _list(options, cache_folder, [cache_folder], labelled_only=True)
    if not listing.rows and not listing.unusable:
        listing.faults.append("No clip has a label. Give labels to compare the model's with.")
    for row in listing.rows:
        row.split, row.fold = "test", ""
    found = survey(listing, options, cache_folder, threads)
    findings.refuse_if_faulty(listing, cache_folder)
    return replace(_corpus(listing, found, options), challenge=None, own_test=True)


def _list(
    options: Options, folder: Path, outputs: Sequence[Path], labelled_only: bool = False
) -> Listing:
    """The rows of a corpus with their labels and speakers, before any audio is read."""
    findings.clear(folder)
    listing = forms.read(forms.locate(Path(options.corpus)), options, outputs)
    for remark in listing.remarks:
        log.info("%s", remark)
    findings.report_passed_over(listing.passed_over, folder)
    labels.rename(listing, options.map)
    if labelled_only and (hidden := sum(not row.label for row in listing.rows)):
        listing.notes.append(f"Clips left out for lack of a label: {hidden}.")
        listing.rows = [row for row in listing.rows if row.label]
    if not options.target:
        labels.refuse_if_ambiguous(listing.rows)
    speakers.assign(listing, options)
    listing.faults += [
        *labels.KINDS[options.kind].read(listing.rows),
        *checks.spelling(listing.rows, "speaker"),
        *checks.spelling(listing.rows, "fold"),
        *checks.listed_once(listing.rows),
    ]
    return listing


def _note_parted_recordings(listing: Listing) -> None:
    """Without speakers, a corpus's own splits are trusted even where they cut a recording."""
    recordings = groups.recordings([row for row in listing.rows if not row.speaker])
    if parted := sum(len({(row.split, row.fold) for row in parts}) > 1 for parts in recordings):
        listing.notes.append(
            f"Recordings with segments in more than one split or fold: {parted}. A voice or a room "
            "that is on both sides inflates the results."
        )


def _corpus(listing: Listing, found: Survey, options: Options) -> Corpus:
    synthetic = listing.synthetic or _is_synthetic(listing)
    return Corpus(
        name=printable(_title(forms.locate(Path(options.corpus)))),
        utterances=_utterances(listing.rows, found),
        speakers_known=listing.speakers_known,
        synthetic=synthetic,
        challenge=None if synthetic else listing.challenge,
        arffs=listing.arffs,
        notes=tuple(listing.notes),
        target=options.kind,
        class_order=listing.class_order,
        by_clip=options.no_speakers,
    )


def _is_synthetic(listing: Listing) -> bool:
    """Whether any audio lies in a demo corpus, whichever table or data directory lists it."""
    paths = (row.source.location for row in listing.rows if not row.source.is_command)
    folders = {Path(folder).parent for folder in {path.rpartition("/")[0] for path in paths}}
    marked = [folder for folder in folders if (folder / demo.MARKER).is_file()]
    for folder in marked:
        listing.stamp.add_small(folder / demo.MARKER)
    return bool(marked)


def _title(path: Path) -> str:
    generic = path.stem.lower() == "labels" or path.name in ("data", "dist")
    return path.parent.name if generic else path.name if path.is_dir() else path.stem


def _utterances(rows: list[Row], found: Survey) -> tuple[Utterance, ...]:
    facts = [found.facts[row.source] for row in rows]
    keys, owners = ids.assign(rows, [fact.digest for fact in facts])
    numbers = groups.connect(rows, found.ties).tolist()
    # A group goes by the name of its first speaker.
    names = dict(sorted(zip(numbers, owners, strict=True), reverse=True))
    utterances = (
        Utterance(
            id=key,
            name=row.name,
            source=row.source,
            speaker=owner,
            label=row.label or None,
            split=row.split,
            fold=row.fold or None,
            digest=fact.digest,
            seconds=fact.seconds,
            rate=fact.rate,
            level=fact.level,
            columns=row.columns,
            group=names[number],
        )
        for row, fact, key, owner, number in zip(rows, facts, keys, owners, numbers, strict=True)
    )
    return tuple(sorted(utterances, key=lambda utterance: utterance.id))
