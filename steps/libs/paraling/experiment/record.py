"""An experiment's record: what ran, on what, and what it cost."""

import json
import platform
from importlib import metadata
from typing import Any

from paraling.experiment.folder import Experiment
from paraling.experiment.stages import STAGE_OF

_PACKAGES = {
    *("paraling", "numpy", "scipy", "numba", "torch", "scikit-learn"),
    *("soundfile", "soxr", "kaldiio", "opensmile", "transformers"),
}


def record(experiment: Experiment) -> dict[str, Any]:
    """The seed, versions, corpus and cost of each step. ``conf.yaml`` has the settings.

    A step's job time, memory and disk count its reused tasks too. Its wall time is that of the
    last run of this experiment in which it had work to do.
    """
    plan, store = experiment.plan, experiment.store
    by_step: dict[str, list[str]] = {}
    for key in plan.keys_of(experiment.finished()):
        by_step.setdefault(plan.instances[key].step, []).extend(plan.instances[key].tasks())
    steps = {}
    for step in filter(by_step.get, STAGE_OF):
        infos = [store.info(task) for task in by_step[step]]
        timings = [json.loads(p.read_bytes()) for p in experiment.path.glob(f"log/{step}*.json")]
        steps[step] = {
            "stage": STAGE_OF[step],
            "job_seconds": round(sum(info["seconds"] for info in infos), 1),
            "cpu_seconds": round(sum(info["cpu_seconds"] for info in infos), 1),
            "peak_memory_mb": max(info["memory_mb"] for info in infos),
            "disk_mb": round(sum(map(store.size, by_step[step])) / 2**20, 1),
        }
        if timings:
            wall = round(sum(timing["wall_seconds"] for timing in timings), 1)
            steps[step] |= {"wall_seconds": wall, "nj": timings[0]["nj"]}
    installed = {
        found.name: found.version for n in _PACKAGES for found in metadata.distributions(name=n)
    }
    return {
        "recipe": plan.report["recipe"],
        "seed": plan.report["options"]["seed"],
        "folds": plan.report["folds"],
        "corpus_fingerprint": plan.report["corpus"],
        "synthetic": plan.report["synthetic"],
        "versions": {"python": platform.python_version(), **dict(sorted(installed.items()))},
        "steps": steps,
    }
