"""The clips that a command line names, for the programs that use a model or export features."""

import logging
from collections.abc import Sequence
from pathlib import Path

from paraling.corpus import (
    checks,
    findings,
    folders,
    forms,
    kaldi,
    labels,
    package,
    sheets,
    speakers,
)
from paraling.corpus.listing import Row
from paraling.corpus.options import Options, absolute
from paraling.errors import UserError
from paraling.io import audio

log = logging.getLogger(__name__)


def read(arguments: Sequence[str], options: Options, plain_folders: bool = False) -> list[Row]:
    """A row for each clip of some audio files, folders and corpora, in the order given.

    Labels and speakers are optional, and no audio is read, so a row's file may yet be missing.
    A file is named as it was given, and the clip of a corpus as the corpus names it.

    A folder that is no corpus stands for all the audio below it. With ``plain_folders``, so does
    one with a table or a package in it.
    """
    rows = []
    for argument in arguments:
        path = Path(argument)
        if _is_corpus(path, options, plain_folders):
            rows += _corpus(forms.locate(Path(absolute(argument))), options)
        elif path.is_dir():
            rows += _folder(path)
        else:
            rows.append(Row(argument, argument, audio.Source(argument)))
    if options.speaker_pattern:
        speakers.from_pattern(rows, options.speaker_pattern)
    return rows


def _is_corpus(path: Path, options: Options, plain_folders: bool) -> bool:
    if not path.is_dir():
        suffixes = (*sheets.SUFFIXES, *forms.OTHER_DOCUMENTS, ".txt")
        return path.is_file() and path.name.lower().endswith(suffixes)
    if options.tier or kaldi.holds_data(path):
        return True
    return not plain_folders and (package.is_package(path) or forms.locate(path) != path)


def _corpus(path: Path, options: Options) -> list[Row]:
    listing = forms.read(path, options, labelled=False)
    labels.rename(listing, options.map)
    # Clips without a speaker are no fault here, since nothing is split.
    speakers.assign(listing, options, required=False)
    listing.faults += checks.spelling(listing.rows, "speaker")
    if options.skip_bad and listing.unusable:
        log.warning("%s", findings.brief("Left out, because of --skip-bad:", listing.unusable))
        listing.unusable = []
    findings.refuse_if_faulty(listing)
    findings.report_passed_over(listing.passed_over)
    return listing.rows


def _folder(path: Path) -> list[Row]:
    found, passed_over = audio.scan(path)
    findings.report_passed_over([str(file) for file in passed_over])
    if not found:
        raise UserError(f"the folder {path} holds no audio files")
    rows = folders.by_class(path, found)
    if len(rows) < len(found) or len({row.label for row in rows}) < 2:
        rows = [Row(str(file), "", audio.Source(str(file))) for file in found]
    for row in rows:
        row.name = row.source.location
    return rows
