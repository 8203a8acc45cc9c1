"""From an outcome to every file that a researcher reads."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from paraling.io.files import remove, write_text
from paraling.report import (
    FILES,
    analysis,
    decisions,
    figures,
    methods,
    notes,
    pages,
    predictions,
    tables,
)
from paraling.report.findings import Findings
from paraling.report.markup import STAR, Notes, Table, markdown, render
from paraling.report.outcome import Outcome
from paraling.report.results import Section

__all__ = ["FILES", "publish"]


def publish(outcome: Outcome, exp: Path) -> str:
    """Write the results under ``exp``, and return the table and its notes for the terminal."""
    findings = Findings(outcome)
    sections = list(_sections(findings))
    drawings = figures.draw(sections, exp / "figures.pdf", outcome.corpus.synthetic)
    written = {exp / "figures.pdf"} if drawings else set()
    for name, text in _files(findings, sections, drawings):
        write_text(exp / name, text)
        written.add(exp / name)
    folders = {path.parent for path in written}
    for path in {path for pattern in FILES for path in exp.glob(pattern)} - written:
        if path.parent in folders:  # An earlier run wrote it, and it no longer applies.
            remove(path)
    return render(_summary(findings, with_papers=findings.results.is_challenge), "text")


def _sections(findings: Findings) -> Iterator[Section]:
    """The parts of the report that follow the systems and the shortcuts."""
    outcome = findings.results.outcome
    if findings.declined and findings.declined.share:
        yield findings.declined.section()
    if findings.groups.by_column:
        yield findings.groups.section()
    yield from findings.results.sections()
    if findings.measures.effects:
        yield findings.measures.section()
    if curves := {name: curve for name, curve in outcome.curves.items() if len(curve) > 1}:
        where = ", in the first fold" * (len(outcome.partitions) > 1)
        about = f"The loss of each trained model{where}."
        yield Section("curves", "Training", about, plots=[partial(figures.losses, curves)])
    if outcome.frame_posteriors:
        about = (
            "The frame DNN's posterior for the named class through sample test clips. "
            "The dotted line is chance."
        )
        yield Section("frames", "Frames", about, plots=[partial(figures.frames, outcome)])


def _summary(findings: Findings, with_papers: bool) -> list[Table | Notes]:
    """The headline and its warnings follow the table, so a long one does not scroll them away."""
    return [
        tables.systems(findings.results, with_papers),
        Notes([notes.headline(findings), *notes.warnings(findings)]),
        *[findings.shortcuts.table()] * bool(findings.shortcuts.scores),
        Notes(list(notes.remarks(findings))),
    ]


def _files(
    findings: Findings, sections: list[Section], drawings: dict[str, list[figures.Drawing]]
) -> Iterator[tuple[str, str]]:
    results, outcome = findings.results, findings.results.outcome
    details: list[Table | Notes] = [
        tables.corpus(results),
        *(table for section in sections for table in section.tables if table.shades is None),
        *tables.paired(results),
        *[findings.shortcuts.paired_table()] * bool(findings.shortcuts.gains),
        Notes([STAR]),
    ]
    title = f"# {markdown(outcome.title or f'Results of {results.origin}')}"
    all_notes = Notes([*notes.warnings(findings), *notes.remarks(findings)])
    described = f"## Methods\n\n{markdown(methods.paragraph(findings))}"
    latex = render([*_summary(findings, results.is_challenge), *details], "latex")

    yield from predictions.tables(results)
    yield from analysis.tables(results)
    yield from results.files()
    yield decisions.FILE, decisions.Decisions.of(results).json()
    yield "RESULTS.md", f"{title}\n\n{render(_summary(findings, True), 'markdown')}\n"
    yield "details.md", f"{title}\n\n{render([all_notes, *details], 'markdown')}\n\n{described}\n"
    yield "results.tex", f"% Needs the packages booktabs and longtable.\n{latex}\n"
    yield "report.html", pages.report(findings, sections, drawings)
    yield "errors.html", pages.errors(results)
    yield "shortcuts.tsv", findings.shortcuts.tsv()
    yield "groups.tsv", findings.groups.tsv()
    if findings.measures.effects:
        yield "measures.tsv", findings.measures.tsv()
    yield "results.tsv", tables.results_tsv(findings)
