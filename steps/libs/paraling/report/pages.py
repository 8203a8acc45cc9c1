"""The two web pages: a report that can be sent to anyone, and the errors to listen to."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import jinja2
import numpy as np

from paraling.corpus.records import Utterance
from paraling.report import markup, notes, tables
from paraling.report.figures import MOST_CLASSES, Drawing
from paraling.report.outcome import System
from paraling.report.results import Results

MOST_ERRORS = 40
MOST_CHOICES = 5


@dataclass(frozen=True)
class Error:
    """A clip that the top-ranked system got wrong.

    Attributes:
        belief: The posterior of the wrong ``decision``; ``doubt`` is that of the label.
        systems: How many systems got it wrong.
        url: None for audio that comes from a command.
    """

    clip: Utterance
    decision: str
    belief: float
    doubt: float
    systems: int
    url: str | None


def report(results: Results, drawings: dict[str, list[Drawing]]) -> str:
    """One self-contained page without audio, file names, paths or speaker ids."""
    lowest = min(results.chance, *(scored.uar.low for scored in results.final.values()))
    return _render(
        "report.html",
        results,
        drawings=drawings,
        systems={system.name: system for system in results.outcome.systems},
        choices={system.name: _choices(system) for system in results.outcome.systems},
        axis_start=int(lowest * 10 - 0.1) / 10,
        paired={name: markup.paired_cells(d) for name, d in results.differences.items() if d},
        recalls=tables.recalls(results),
        detection=tables.detection(results),
        warnings=list(notes.warnings(results)),
        remarks=[*notes.remarks(results), markup.STAR],
        with_matrices=len(results.outcome.classes) <= MOST_CLASSES,
    )


def errors(results: Results) -> str:
    """The top-ranked system's most confident errors, played from the corpus's own files."""
    scored, clips = results.final[results.top], results.clips
    beliefs = scored.posteriors.max(axis=1)
    doubts = scored.posteriors[np.arange(len(clips)), clips.labels]
    wrong = np.flatnonzero(~scored.hits)
    worst = []
    for row in wrong[np.argsort((doubts - beliefs)[wrong], kind="stable")][:MOST_ERRORS]:
        clip = clips.utterances[row]
        decision = results.outcome.classes[scored.decisions[row]]
        systems = sum(not other.hits[row] for other in results.final.values())
        url = None if clip.source.is_command else Path(clip.source.location).absolute().as_uri()
        worst.append(Error(clip, decision, beliefs[row], doubts[row], systems, url))
    return _render("errors.html", results, worst=worst, total=len(wrong))


def _choices(system: System) -> list[tuple[str, int]]:
    """What tuning picked most often, and in how many partitions."""
    picks = (
        ", ".join(f"{k} = {v if isinstance(v, str) else format(v, '.4g')}" for k, v in pick.items())
        for pick in system.chosen
    )
    return Counter(filter(None, picks)).most_common(MOST_CHOICES)


def _render(template: str, results: Results, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("paraling.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=markup.percent, with_interval=markup.with_interval)
    page = environment.get_template(template)
    return page.render(results=results, outcome=results.outcome, **values)
