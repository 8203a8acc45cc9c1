"""From a corpus in any form to a checked ``Corpus`` with splits and ids."""

import logging
from collections import Counter
from pathlib import Path

from paraling.corpus import checks, demo, division, facts, forms, ids, package, speakers
from paraling.corpus.facts import Facts
from paraling.corpus.listing import Listing, Row, printable
from paraling.corpus.options import Options
from paraling.corpus.records import SPLITS, Corpus, Utterance
from paraling.io.audio import Source

log = logging.getLogger(__name__)


def build(options: Options, data: Path, threads: int) -> tuple[Corpus, Listing]:
    """Read, check and divide a corpus. Of ``data``, only the cache of audio facts is written."""
    path = Path(options.corpus)
    outputs = [data.parent, data, data.parent / "exp", data.parent / demo.FOLDER]
    listing = forms.read(path, options.columns, outputs)
    speakers_known = speakers.assign(listing, options)
    listing.faults += [*checks.rows_complete(listing.rows), *checks.spelling(listing.rows)]
    listed = list(listing.rows)
    measured = _measure(listing, data / "audio_facts.json", threads)
    if options.skip_bad and listing.unusable:
        log.warning("\n  ".join(["Left out, because of --skip-bad:", *listing.unusable]))
        listing.skipped, listing.unusable = len(listing.unusable), []
        listing.notes.append(f"Clips left out as unusable: {listing.skipped}.")
        listed = listing.rows
    copies = checks.copies(listing.rows, measured)
    listing.faults += [
        *checks.classes(listed),
        *checks.speakers_apart(listed),
        *checks.copies_apart(copies),
    ]
    listing.refuse_if_faulty()

    own_test = any(row.split == "test" for row in listing.rows)
    division.complete(listing, measured, speakers_known)
    _report_copies(copies, listing)
    synthetic = listing.synthetic or _is_synthetic(listing)
    challenge = None if synthetic else listing.challenge
    sizes = Counter(row.split for row in listing.rows)
    if challenge and tuple(sizes[s] for s in SPLITS) != package.CHALLENGES[challenge].sizes:
        listing.notes.append(
            "The splits differ in size from the challenge's, so published figures do not compare."
        )
    corpus = Corpus(
        name=printable(_title(path)),
        utterances=_utterances(listing.rows, measured),
        speakers_known=speakers_known,
        synthetic=synthetic,
        challenge=challenge,
        arffs=listing.arffs,
        notes=tuple(listing.notes),
        split_note=listing.split_note,
        target="number" if options.target == "number" else "class",
        class_order=package.CHALLENGES[challenge].classes if challenge else (),
        own_test=own_test,
        by_clip=options.no_speakers,
    )
    return corpus, listing


def summary(corpus: Corpus) -> str:
    """A line for each split, by which to see that the corpus was read as it was meant."""
    classes = sorted({utterance.label for utterance in corpus.utterances if utterance.label})
    lines = [f"Corpus {corpus.name}" + (" (synthetic)" if corpus.synthetic else "")]
    for split in SPLITS:
        if not (part := [utterance for utterance in corpus.utterances if utterance.split == split]):
            lines.append(f"  {split:5} none")
            continue
        counts = Counter(utterance.label for utterance in part)
        voices = len({u.speaker for u in part}) if corpus.speakers_known else "unknown"
        minutes = sum(utterance.seconds for utterance in part) / 60
        labels = ", ".join(f"{label} {counts[label]}" for label in classes)
        lines.append(
            f"  {split:5} {len(part)} clips, {minutes:.1f} min, {voices} speakers: "
            + ("labels hidden" if None in counts else labels)
        )
        if None not in counts and (absent := [c for c in classes if c not in counts]):
            lines.append(f"        It lacks {', '.join(absent)}: its UAR covers the other classes.")
    return "\n".join([*lines, *corpus.notes, corpus.split_note]).rstrip()


def _measure(listing: Listing, cache: Path, threads: int) -> dict[Source, Facts]:
    """The facts of each clip. Rows whose audio is refused move to ``listing.unusable``."""
    results = facts.gather((row.source for row in listing.rows), listing.stamp, cache, threads)
    measured = {source: found for source, found in results.items() if isinstance(found, Facts)}
    for row in listing.rows:
        if row.source not in measured:
            place = "" if row.origin == row.source.location else f"{row.origin}: "
            listing.unusable.append(f"{place}{results[row.source]}")
    listing.rows = [row for row in listing.rows if row.source in measured]
    return measured


def _report_copies(copies: list[list[Row]], listing: Listing) -> None:
    disputed = 0
    for twins in copies:
        differ = len({row.label for row in twins}) > 1
        disputed += differ
        names = (f"{row.name} (label '{row.label}')" if differ else row.name for row in twins)
        log.warning("The same audio, within %s: %s.", twins[0].split, " and ".join(names))
    if copies:
        labels = f", of which {disputed} under different labels" if disputed else ""
        listing.notes.append(f"Recordings that occur more than once: {len(copies)}{labels}.")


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


def _utterances(rows: list[Row], measured: dict[Source, Facts]) -> tuple[Utterance, ...]:
    found = [measured[row.source] for row in rows]
    keys, owners = ids.assign(rows, [fact.digest for fact in found])
    sounds = [key if fact.constant else fact.digest for key, fact in zip(keys, found, strict=True)]
    groups = division.inseparable(owners, sounds)
    names = dict(sorted(zip(groups, owners, strict=True), reverse=True))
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
            group=names[group],
        )
        for row, fact, key, owner, group in zip(rows, found, keys, owners, groups, strict=True)
    )
    return tuple(sorted(utterances, key=lambda utterance: utterance.id))
