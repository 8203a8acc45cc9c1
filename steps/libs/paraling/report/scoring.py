"""Stage 8: score every finished system, unless the results already do."""

from paraling.experiment import runner
from paraling.experiment.folder import Experiment, stamp, stamped
from paraling.io import files


def score(experiment: Experiment) -> str:
    """Bring the results up to date, and return their table as text."""
    runner.require_before("score", experiment.plan, experiment.store)
    experiment.refresh_views()
    table = experiment.path / "results.txt"
    key = experiment.results_key()
    if stamped(experiment.path) != key:
        from paraling.report.gather import write_results

        files.write_text(table, write_results(experiment))
        stamp(experiment.path, key, experiment.results())
    return table.read_text(encoding="utf-8")
