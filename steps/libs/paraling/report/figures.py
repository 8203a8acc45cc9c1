"""The report's figures, each drawn once and saved both as SVG for the page and in a PDF."""

import io
import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE
from paraling.io.files import atomic
from paraling.report.markup import one_line
from paraling.report.outcome import Outcome
from paraling.report.results import Section

BLUE, ORANGE, GREY, INK = "#1f63b0", "#d9771e", "#8b95a3", "#1c2430"
COLOURS = BLUE, ORANGE
"""Of the top system and of the baseline."""
DOTTED: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1}
MOST_CLIPS = 6
MOST_POINTS = 400

STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "paraling",
    "pdf.fonttype": 42,
    "font.size": 8.5,
    "text.color": INK,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
}


@dataclass(frozen=True)
class Drawing:
    """A figure as an ``<svg>`` element, with its page in the PDF."""

    svg: str
    page: int


def draw(sections: Sequence[Section], pdf: Path, synthetic: bool) -> dict[str, list[Drawing]]:
    """Write the figures to ``pdf``, one a page, and return them by section of the report."""
    drawings: dict[str, list[Drawing]] = {}
    plots = [(section.id, plot) for section in sections for plot in section.plots]
    if not plots:
        return drawings
    with (
        matplotlib.style.context(["default", STYLE]),
        warnings.catch_warnings(),
        atomic(pdf) as partial,
        PdfPages(partial, metadata={"CreationDate": None}) as pages,
    ):
        # The browser sets the SVG's text in its own fonts, which cover more scripts.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for page, (section, plot) in enumerate(plots, 1):
            figure = plot()
            if synthetic:
                figure.suptitle("SYNTHETIC DATA", x=0.99, ha="right", color=ORANGE, size=7)
            text = io.StringIO()
            nothing = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            figure.savefig(text, format="svg", metadata=nothing)
            # Laying out costs more than drawing, and is done.
            figure.set_layout_engine(None)
            pages.savefig(figure)
            svg = text.getvalue()
            drawings.setdefault(section, []).append(Drawing(svg[svg.index("<svg") :], page))
    return drawings


def panels(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Any]]:
    """A grid of panels, each of the given size in inches."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(columns * width, rows * height + 0.3), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, k + 1) for k in range(count)]


def short(text: str, most: int = 28) -> str:
    """Long names lose their middle, since related ones tend to differ at the end."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def losses(curves: dict[str, Array]) -> Figure:
    figure, grid = panels(len(curves), 4, 2.3, 1.5)
    for axes, (name, curve) in zip(grid, curves.items(), strict=True):
        axes.plot(np.arange(1, len(curve) + 1), curve, color=BLUE, marker="." * (len(curve) < 30))
        axes.set(title=short(name, 24), xticks=sorted({1, len(curve)}))
        axes.yaxis.set_major_locator(MaxNLocator(2))
    figure.supxlabel("Iteration", size=8.5)
    figure.supylabel("Loss", size=8.5)
    return figure


def frames(outcome: Outcome) -> Figure:
    """The posterior of each clip's own class, or of its likeliest if the label is hidden."""
    classes = outcome.target.columns
    labels = {u.id: u.label for u in outcome.corpus.utterances}
    samples = list(outcome.frame_posteriors.items())[:MOST_CLIPS]
    figure, grid = panels(len(samples), 2, 4.5, 1.5)
    for axes, (id, posteriors) in zip(grid, samples, strict=True):
        label = labels[id]
        shown = posteriors.mean(axis=0).argmax() if label is None else classes.index(label)
        edges = np.linspace(0, len(posteriors), min(len(posteriors), MOST_POINTS) + 1).astype(int)
        means = np.add.reduceat(posteriors[:, shown], edges[:-1]) / np.diff(edges)
        seconds = edges * HOP / RATE
        axes.stairs(means, seconds, fill=True, color=BLUE, alpha=0.2)
        axes.stairs(means, seconds, baseline=None, color=BLUE)
        axes.axhline(1 / len(classes), **DOTTED)
        about = "Label hidden; likeliest" if label is None else "True class"
        axes.set(title=f"{about}: {short(classes[shown])}", yticks=[0, 1])
        axes.set(xlim=(0, seconds[-1]), ylim=(0, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(5))
    figure.supxlabel("Time (s)", size=8.5)
    figure.supylabel("Posterior", size=8.5)
    return figure
