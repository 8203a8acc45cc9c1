"""Stage 8: score every finished system, unless the results already do."""

from pathlib import Path

from paraling.experiment import runner
from paraling.experiment.folder import Experiment, stamp, stamped
from paraling.experiment.step import refresh_views
from paraling.io import files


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
    patterns = ("results*", "RESULTS.md", "record.yaml", "*.html", "figures", "*/*/predictions.*")
    return [path for pattern in patterns for path in experiment.path.glob(pattern)]
