"""From an outcome to every file that a researcher reads."""

from pathlib import Path

from paraling.io.files import remove, write_text
from paraling.report import FILES, figures, notes, pages, predictions, tables
from paraling.report.decisions import Decisions
from paraling.report.markup import STAR, Notes, Table, markdown, render
from paraling.report.outcome import Outcome
from paraling.report.results import Results

__all__ = ["FILES", "publish"]


def publish(outcome: Outcome, exp: Path) -> str:
    """Write the results under ``exp``, and return the table and its notes for the terminal."""
    results = Results(outcome)
    remarks, shortcuts = notes.all_notes(results), tables.shortcuts(results)
    systems = tables.systems(results, with_papers=results.is_challenge)
    details: list[Table | Notes] = [
        tables.recalls(results),
        *tables.detection(results),
        *tables.paired(results),
        Notes([STAR]),
    ]
    title = f"# {markdown(f'Results of the {outcome.recipe} recipe, experiment {outcome.name}')}"
    summary = render([tables.systems(results, with_papers=True), remarks, shortcuts], "markdown")
    latex = render([systems, remarks, shortcuts, *details], "latex")

    predictions.write(outcome, exp)
    Decisions.of(results).save(exp)
    write_text(exp / "RESULTS.md", f"{title}\n\n{summary}\n")
    write_text(exp / "details.md", f"{title}\n\n{render([remarks, *details], 'markdown')}\n")
    write_text(exp / "results.tex", f"% Needs the packages booktabs and longtable.\n{latex}\n")
    write_text(
        exp / "report.html", pages.report(results, figures.draw(results, exp / "figures.pdf"))
    )
    write_text(exp / "errors.html", pages.errors(results))
    write_text(exp / "shortcuts.tsv", tables.shortcuts_tsv(results))
    if results.detections:
        write_text(exp / "detection.tsv", tables.detection_tsv(results))
    else:
        remove(exp / "detection.tsv")
    write_text(exp / "results.tsv", tables.results_tsv(results))
    return render([systems, shortcuts, remarks], "text")
