"""A feature's named values for each clip, as a CSV table for R, pandas or Excel."""

import csv
import logging
import math
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import closing
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from paraling import cli
from paraling.corpus import options, progress
from paraling.errors import UserError
from paraling.io import files
from paraling.io.cells import inert

if TYPE_CHECKING:  # These import numpy, which must wait for its limit on threads.
    from paraling.corpus.listing import Row
    from paraling.io.audio import Source
    from paraling.nodes.graph import Graph

log = logging.getLogger(__name__)

Cells = dict[str, str]
"""Part of a row of the table, by header."""


def main(arguments: Sequence[str], usage: str | None) -> None:
    """Write the whole table, or refuse and write nothing."""
    parser = cli.parser(usage)
    parser.add_argument("feature", metavar="FEATURE", help="a name in conf/feats, or a conf file")
    parser.add_argument("clips", metavar="AUDIO_OR_CORPUS", nargs="+")
    parser.add_argument("out", metavar="OUT.csv", type=Path)
    parser.add_argument("--nj", type=cli.at_least(1), default=1, help="clips to measure at a time")
    options.add_arguments(parser)
    args = parser.parse_intermixed_args(arguments)
    cli.use_one_thread()
    # Features remark on awkward clips, which is meant for the logs of jobs.
    logging.getLogger("paraling").setLevel(logging.WARNING)
    export(args.feature, args.clips, args.out, options.from_arguments(args), args.nj)


def export(
    feature: str, clips: Sequence[str], out: Path, given: options.Options, jobs: int
) -> None:
    """Write a row for each clip of some audio files, folders and corpora."""
    from paraling.corpus import forms, inputs

    _feature(feature)
    _check_output(out, [forms.locate(Path(name)) for name in clips] + [Path(given.utt2spk)])
    rows = inputs.read(clips, given)
    known = _known(rows)
    with closing(_measure_all(feature, [row.source for row in rows], jobs)) as results:
        _write(out, known, _usable(known, results, given.skip_bad))


@cache
def _feature(feature: str) -> tuple["Graph", str]:
    from paraling.experiment import catalog

    graph, name = catalog.feature(feature)
    if graph[name].node.yields != "vector":
        raise UserError(
            f"'{name}' yields {graph[name].node.yields}, and a table needs one vector for each "
            "clip, as from voice_report. steps/make_feats.py writes frames as a Kaldi ark."
        )
    return graph, name


def _check_output(out: Path, inputs: Sequence[Path]) -> None:
    if out.suffix.lower() != ".csv" or out.is_dir():
        raise UserError(f"The last argument must name the CSV file to write, and {out} does not.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise UserError(f"{out} is one of the inputs. Give another name for the table to write.")


def _known(rows: Sequence["Row"]) -> list[Cells]:
    """What the corpus says of each clip, as text that no spreadsheet takes for a formula."""
    from paraling.corpus.listing import printable

    uses, table = Counter(row.name for row in rows), []
    for row in rows:
        source = row.source
        roles = {
            # Two corpora may name different clips alike.
            "file": row.name if uses[row.name] == 1 else source.location,
            "start": f"{source.start:.10g}" if source.is_segment else "",
            "end": "" if source.end is None else f"{source.end:.10g}",
            "channel": "" if source.channel is None else str(source.channel),
            "label": row.label,
            "speaker": row.speaker,
            "split": row.split,
            "fold": row.fold,
        }
        cells = roles | {_apart(name, roles): text for name, text in row.columns.items()}
        table.append({name: inert(printable(text)) for name, text in cells.items()})
    for role in options.ROLES:
        if not any(cells.get(role) for cells in table):
            for cells in table:
                cells.pop(role, None)
    return table


def _apart(header: str, taken: Cells) -> str:
    """The header of a corpus's column, which gives way to the table's own."""
    return f"corpus_{header}" if header in taken else header


def _measure_all(
    feature: str, sources: Sequence["Source"], jobs: int
) -> Generator[Cells | UserError, None, None]:
    """What ``_measure`` gives for each source, in order."""
    measure = partial(_measure, feature)
    if jobs == 1:
        yield from map(measure, sources)
        return
    with ProcessPoolExecutor(jobs) as pool:
        try:
            yield from pool.map(measure, sources)
        except BrokenExecutor:
            raise UserError("A job was killed, perhaps for lack of memory. Lower --nj.") from None


def _measure(feature: str, source: "Source") -> Cells | UserError:
    """A clip's values in the fewest digits that keep them exact, or why it cannot be read."""
    import numpy as np

    from paraling.io import audio
    from paraling.nodes.running import apply_graph

    graph, name = _feature(feature)
    try:
        samples = audio.read(source)
    except UserError as fault:
        return fault
    try:
        values = graph[name].node.named(apply_graph(graph, {}, [samples])[name][0])
    except UserError as fault:
        fault.add_note(f"The clip is {source}.")
        raise
    return {
        key: "" if math.isnan(value) else str(np.float32(value)) for key, value in values.items()
    }


def _usable(
    known: Sequence[Cells], results: Iterable[Cells | UserError], skip_bad: bool
) -> Iterator[tuple[Cells, Cells]]:
    """What is known and what was measured of each clip that could be read."""
    from paraling.corpus.findings import brief

    faults = []
    with progress.bar("Measuring", len(known)) as bar:
        for cells, result in zip(known, results, strict=True):
            bar.update()
            if not isinstance(result, UserError):
                yield cells, result
            elif skip_bad:
                faults.append(str(result))
            else:
                raise UserError(f"{result} --skip-bad leaves out such clips.")
    if len(faults) == len(known):
        raise UserError(brief("There is no clip that can be read.", faults))
    if faults:
        log.warning("%s", brief(f"Left out {len(faults)}, because of --skip-bad:", faults))


def _write(out: Path, known: Sequence[Cells], rows: Iterator[tuple[Cells, Cells]]) -> None:
    first = next(rows)
    columns, values = list(dict.fromkeys(chain(*known))), first[1]
    header = [inert(name) for name in (*(_apart(name, values) for name in columns), *values)]
    _check_replaceable(out, header[len(columns) :])
    # Excel reads UTF-8 only after a byte order mark, which plain ASCII is better without.
    plain = all(map(str.isascii, chain(header, *(cells.values() for cells in known))))
    with (
        files.atomic(out) as partial_file,
        partial_file.open("w", encoding="ascii" if plain else "utf-8-sig", newline="") as stream,
    ):
        table = csv.writer(stream)
        table.writerow(header)
        for cells, measured in chain([first], rows):
            table.writerow([*(cells.get(name, "") for name in columns), *measured.values()])


def _check_replaceable(out: Path, names: list[str]) -> None:
    """Replace only an export of the same values. Else the user may just have left out OUT.csv."""
    if out.exists():
        with out.open(encoding="utf-8", errors="replace") as stream:
            header = stream.readline()
        if header and not header.rstrip("\n").endswith(",".join(["", *names])):
            raise UserError(
                f"{out} exists, and is not an earlier export of this feature. Delete it, or give "
                "the name of a new file as the last argument."
            )
