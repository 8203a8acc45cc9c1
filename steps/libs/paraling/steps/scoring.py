"""Scoring one system's score file against a data directory."""

from pathlib import Path

import numpy as np

from paraling.steps import reading


def score(data: Path, scores: Path) -> str:
    """The figures of merit on the clips of ``data`` whose labels are known."""
    scp, target = reading.scores(scores)
    ids, labels = reading.encode(data, target)
    table = reading.table(scp, "scores", len(target.columns))
    reading.require(ids, table, scp, data)
    return target.summary(np.array([table[key] for key in ids]), labels)
