"""From an outcome to every file that a researcher reads."""

from pathlib import Path

from paraling.io.files import remove, write_text
from paraling.report import markup, notes, predictions, tables
from paraling.report.outcome import Outcome
from paraling.report.results import Results


def publish(outcome: Outcome, exp: Path) -> str:
    """Write the results under ``exp``, and return the table and its notes for the terminal."""
    results = Results(outcome)
    predictions.write(outcome, exp)
    write_text(exp / "RESULTS.md", _markdown(results))
    write_text(exp / "results.tex", _latex(results))
    write_text(exp / "shortcuts.tsv", tables.shortcuts_tsv(results))
    if results.detections:
        write_text(exp / "detection.tsv", tables.detection_tsv(results))
    else:
        remove(exp / "detection.tsv")
    write_text(exp / "results.tsv", tables.results_tsv(results))
    shown = [tables.systems(results, with_papers=results.is_challenge), tables.shortcuts(results)]
    return "\n\n".join([*(t.text() for t in shown), markup.bullets(notes.all_notes(results))])


def _markdown(results: Results) -> str:
    outcome = results.outcome
    parts = [
        f"# {markup.markdown(f'Results of the {outcome.recipe} recipe, experiment {outcome.name}')}",
        tables.systems(results, with_papers=True).markdown(),
        "\n".join(f"- {markup.markdown(note)}" for note in notes.all_notes(results)),
        tables.shortcuts(results).markdown(),
    ]
    return "\n\n".join(parts) + "\n"


def _latex(results: Results) -> str:
    parts = [
        r"% Needs \usepackage{booktabs,longtable}.",
        tables.systems(results, with_papers=results.is_challenge).latex(notes.all_notes(results)),
        *(table.latex() for table in [tables.shortcuts(results), *tables.detection(results)]),
    ]
    return "\n\n".join(parts) + "\n"
