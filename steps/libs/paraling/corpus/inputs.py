"""The clips that a command line names, for the programs that use a model or export features."""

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
from paraling.corpus.listing import Listing, Row
from paraling.corpus.options import Options, absolute
from paraling.corpus.stamp import Stamp
from paraling.errors import UserError
from paraling.io import audio


def read(arguments: Sequence[str], options: Options, plain_folders: bool = False) -> list[Row]:
    """A row for each clip of some audio files, folders and corpora, in the order given.

    Labels and speakers are optional, and no audio is read, so a row's file may yet be missing.
    A file is named as it was given, and the clip of a corpus as the corpus names it.

    A folder that is no corpus stands for all the audio below it. With ``plain_folders``, so does
    one with a table or a package in it.
    """
    whole, loose = Listing(Stamp([], [])), Listing(Stamp([], []))
    for argument in arguments:
        path = Path(argument)
        if _is_corpus(path, options, plain_folders):
            corpus = forms.read(forms.locate(Path(absolute(argument))), options, labelled=False)
            speakers.assign(corpus, options, required=False)
            whole.rows += corpus.rows
            whole.faults += corpus.faults
            whole.unusable += corpus.unusable
            whole.passed_over += corpus.passed_over
        else:
            file = Row(argument, argument, audio.Source(argument))
            rows = _folder(path, whole) if path.is_dir() else [file]
            whole.rows += rows
            loose.rows += rows
    speakers.assign(loose, options, required=False)
    labels.rename(whole, options.map)
    whole.faults += [*loose.faults, *checks.spelling(whole.rows, "speaker")]

    findings.report_passed_over(whole.passed_over)
    if options.skip_bad and whole.unusable:
        findings.leave_out_unusable(whole)
    findings.refuse_if_faulty(whole)
    return whole.rows


def _is_corpus(path: Path, options: Options, plain_folders: bool) -> bool:
    if not path.is_dir():
        suffixes = (*sheets.SUFFIXES, *forms.OTHER_DOCUMENTS, ".txt")
        return path.is_file() and path.name.lower().endswith(suffixes)
    if options.tier or kaldi.holds_data(path):
        return True
    return not plain_folders and (package.is_package(path) or forms.locate(path) != path)


def _folder(path: Path, listing: Listing) -> list[Row]:
    found, passed_over = audio.scan(path)
    listing.passed_over += map(str, passed_over)
    if not found:
        raise UserError(f"the folder {path} holds no audio files")
    rows = folders.by_class(path, found)
    if len(rows) < len(found) or len({row.label for row in rows}) < 2:
        rows = [Row(str(file), "", audio.Source(str(file))) for file in found]
    for row in rows:
        row.name = row.source.location
    return rows
