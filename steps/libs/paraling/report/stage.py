"""Stage 8: score every finished system, unless the results already do."""

from pathlib import Path

from paraling.experiment import runner
from paraling.experiment.folder import Experiment, stamp, stamped
from paraling.experiment.step import refresh_views
from paraling.io import files

_RESULTS = (
    *("results.tsv", "results.txt", "results.tex", "RESULTS.md", "details.md", "record.yaml"),
    *("shortcuts.tsv", "detection.tsv", "decisions.json", "*/test/predictions.*"),
    *("report.html", "errors.html", "figures.pdf"),
)


def score(experiment: Experiment) -> str:
    """Bring the results up to date, and return their table as text."""
    runner.require_before("score", experiment.plan, experiment.store)
    refresh_views(experiment)
    table = experiment.path / "results.txt"
    key = experiment.results_key()
    if stamped(experiment.path)[0] != key:
        from paraling.report.gather import write_results

        files.write_text(table, write_results(experiment))
        stamp(experiment.path, key, _results(experiment))
    return table.read_text(encoding="utf-8")


def _results(experiment: Experiment) -> list[Path]:
    return [path for pattern in _RESULTS for path in experiment.path.glob(pattern)]
