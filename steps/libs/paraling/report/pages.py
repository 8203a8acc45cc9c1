"""The two web pages: a report that can be sent to anyone, and the errors to listen to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
import numpy as np
from matplotlib.ticker import MaxNLocator

from paraling.io.audio import Source
from paraling.report import markup, methods, notes, tables
from paraling.report.estimate import Estimate
from paraling.report.figures import Drawing
from paraling.report.findings import Findings
from paraling.report.groups import BALANCED
from paraling.report.outcome import System
from paraling.report.results import Results, Section

MOST_ERRORS = 40
MOST_CHOICES = 5


@dataclass(frozen=True)
class Axis:
    """The round range over which a table draws its intervals."""

    start: float
    end: float

    @classmethod
    def around(cls, estimates: Sequence[Estimate], chance: float) -> "Axis":
        ends = [x for e in estimates for x in ((e.low, e.high) if e.has_interval else (e.value,))]
        ticks = MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(
            min(chance, *ends), max(chance, *ends)
        )
        return cls(ticks[0], ticks[-1])

    def at(self, number: float) -> str:
        return f"{np.clip((number - self.start) / (self.end - self.start), 0, 1):.2%}"


def report(findings: Findings, sections: list[Section], drawings: dict[str, list[Drawing]]) -> str:
    """One self-contained page without audio, file names, paths or speaker ids."""
    results, shortcuts = findings.results, findings.shortcuts
    paired = {name: markup.paired_cells(gains) for name, gains in results.differences.items()}
    if shortcuts.gains:
        paired["the strongest shortcut"] = markup.paired_cells(shortcuts.gains)
    scores = [*(scored.score for scored in results.final.values()), *shortcuts.scores.values()]
    by_column = findings.groups.by_column
    return _render(
        "report.html",
        results,
        shortcuts=shortcuts,
        declined=findings.declined,
        balanced={c: by_column[c][BALANCED].scores[results.top] for c in notes.confounds(findings)},
        headline=notes.headline(findings),
        warnings=list(notes.warnings(findings)),
        remarks=[*notes.remarks(findings), *[markup.STAR] * bool(paired)],
        methods=methods.paragraph(findings),
        corpus=tables.corpus(results),
        sections=sections,
        drawings=drawings,
        systems={system.name: system for system in results.outcome.systems},
        choices={system.name: _choices(system) for system in results.outcome.systems},
        axis=Axis.around(scores, results.chance),
        paired=paired,
    )


def errors(results: Results) -> str:
    """The top-ranked system's worst errors, played from the corpus's own files."""
    headline = f"{results.split} {results.metric.name} {results.final[results.top].score}"
    worst = results.mistakes(MOST_ERRORS)
    return _render("errors.html", results, headline=headline, worst=worst, address=_address)


def _address(source: Source) -> str | None:
    """None for audio that comes from a command."""
    return None if source.is_command else Path(source.location).absolute().as_uri()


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
    page = environment.get_template(template)
    return page.render(results=results, outcome=results.outcome, metric=results.metric, **values)
