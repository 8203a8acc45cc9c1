"""The report's figures, each drawn once and saved both as SVG for the page and in a PDF."""

import io
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from paraling.dsp.grid import HOP, RATE
from paraling.io.files import atomic
from paraling.report.markup import one_line, percent
from paraling.report.results import Results

BLUE, ORANGE, GREY, INK = "#1f63b0", "#d9771e", "#8b95a3", "#1c2430"
MOST_CLIPS = 6
MOST_POINTS = 400
MOST_CLASSES = 40
"""Past this, a confusion matrix has no room for names or numbers."""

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


def draw(results: Results, pdf: Path) -> dict[str, list[Drawing]]:
    """Write the figures to ``pdf``, one a page, and return them by section of the report."""
    drawings: dict[str, list[Drawing]] = {}
    with (
        matplotlib.style.context(["default", STYLE]),
        warnings.catch_warnings(),
        atomic(pdf) as partial,
        PdfPages(partial, metadata={"CreationDate": None}) as pages,
    ):
        # The browser sets the SVG's text in its own fonts, which cover more scripts.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        for page, (section, figure) in enumerate(_figures(results), 1):
            if results.outcome.corpus.synthetic:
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


def _figures(results: Results) -> Iterator[tuple[str, Figure]]:
    for name in results.references:
        yield "confusion", _confusion(results, name)
    if results.outcome.corpus.speakers_known:
        yield "speakers", _speakers(results)
    if results.trials:
        yield "roc", _roc(results)
    if results.outcome.curves:
        yield "curves", _curves(results)
    if results.outcome.frame_posteriors:
        yield "frames", _frames(results)


def _panels(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Any]]:
    """A grid of panels, each of the given size in inches."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(columns * width, rows * height + 0.3), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, k + 1) for k in range(count)]


def _short(text: str, most: int = 28) -> str:
    """Long names lose their middle, since related ones tend to differ at the end."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _confusion(results: Results, name: str) -> Figure:
    scored, classes = results.final[name], [_short(c, 20) for c in results.outcome.classes]
    side = 2.9 + 0.17 * min(len(classes), MOST_CLASSES)
    figure, (axes,) = _panels(1, 1, side, side - 0.3)
    axes.pcolormesh(scored.shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="Decision", ylabel="True class", xticks=[], yticks=[], ylim=(len(classes), 0))
    axes.set_title(f"{_short(name)}\nUAR {percent(scored.uar.value)} on {results.split}")
    axes.spines[:].set_visible(True)
    if len(classes) <= MOST_CLASSES:
        middles = np.arange(len(classes)) + 0.5
        axes.set_xticks(middles, classes, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(middles, classes)
        axes.tick_params(length=0)
        size = 10 if len(classes) < 8 else 6.5
        for row, column in np.argwhere((100 * scored.shares).round()):
            share = scored.shares[row, column]
            style = {"color": "white" if share > 0.55 else INK, "size": size, "in_layout": False}
            axes.text(
                column + 0.5, row + 0.5, f"{100 * share:.0f}", ha="center", va="center", **style
            )
    return figure


def _speakers(results: Results) -> Figure:
    """Each speaker's recall, averaged over the classes that they have."""
    clips, classes = results.clips, len(results.outcome.classes)
    cells, cell_of = np.unique(clips.speakers * classes + clips.labels, return_inverse=True)
    recalls = []
    for name in results.references:
        by_cell = np.bincount(cell_of, results.final[name].hits) / np.bincount(cell_of)
        recalls.append(100 * np.bincount(cells // classes, by_cell) / np.bincount(cells // classes))
    order = np.lexsort(recalls[::-1])
    order = order[np.linspace(0, len(order) - 1, min(len(order), 2 * MOST_POINTS)).astype(int)]
    places = np.linspace(1, len(recalls[0]), len(order))
    figure, (axes,) = _panels(1, 1, 8.0, 2.5)
    size = 6 if len(order) < 80 else 3
    marks = [
        axes.plot(places, recall[order], marker, color=colour, ms=size, zorder=depth)[0]
        for recall, marker, colour, depth in zip(
            recalls, "ox", (BLUE, ORANGE), (3, 2), strict=False
        )
    ]
    axes.axhline(100 * results.chance, color=GREY, linestyle=":", linewidth=1)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Speakers, hardest first", ylabel="Recall (%)", ylim=(-4, 104))
    names = [_short(name, 50) for name in results.references]
    axes.legend(marks, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return figure


def _roc(results: Results) -> Figure:
    figure, panels = _panels(len(results.trials), 2, 3.9, 3.4)
    for axes, (unit, trials) in zip(panels, results.trials.items(), strict=True):
        axes.plot([0, 100], [0, 100], color=GREY, linestyle=":", linewidth=1)
        lines, names = [], []
        for name, colour in zip(results.references, (BLUE, ORANGE), strict=False):
            alarms, hits = trials.roc(results.final[name].posteriors)
            found = results.detections[unit][name]
            lines += axes.plot(100 * alarms, 100 * hits, color=colour)
            point = 100 - 100 * found.specificity.value, 100 * found.sensitivity.value
            axes.plot(*point, "o", color=colour, markeredgecolor="white", ms=7)
            names.append(f"{_short(name)}, AUC {percent(found.auc.value)}")
        axes.legend(lines, names, loc="lower right")
        axes.set(xlabel="100 − specificity (%)", ylabel="Sensitivity (%)")
        axes.set(title=f"{_short(results.positive)}, by {unit}", xlim=(-2, 102), ylim=(-2, 102))
    return figure


def _curves(results: Results) -> Figure:
    curves = results.outcome.curves
    figure, panels = _panels(len(curves), 4, 2.3, 1.5)
    for axes, (name, curve) in zip(panels, curves.items(), strict=True):
        axes.plot(np.arange(1, len(curve) + 1), curve, color=BLUE, marker="." * (len(curve) < 30))
        axes.set(title=_short(name, 24), xticks=sorted({1, len(curve)}))
        axes.yaxis.set_major_locator(MaxNLocator(2))
    figure.supxlabel("Iteration", size=8.5)
    figure.supylabel("Loss", size=8.5)
    return figure


def _frames(results: Results) -> Figure:
    """The posterior of each clip's own class, or of its likeliest if the label is hidden."""
    outcome = results.outcome
    labels = {u.id: u.label for u in outcome.corpus.utterances}
    samples = list(outcome.frame_posteriors.items())[:MOST_CLIPS]
    figure, panels = _panels(len(samples), 2, 4.5, 1.5)
    for axes, (id, posteriors) in zip(panels, samples, strict=True):
        label = labels[id]
        shown = posteriors.mean(axis=0).argmax() if label is None else outcome.classes.index(label)
        edges = np.linspace(0, len(posteriors), min(len(posteriors), MOST_POINTS) + 1).astype(int)
        means = np.add.reduceat(posteriors[:, shown], edges[:-1]) / np.diff(edges)
        seconds = edges * HOP / RATE
        axes.stairs(means, seconds, fill=True, color=BLUE, alpha=0.2)
        axes.stairs(means, seconds, baseline=None, color=BLUE)
        axes.axhline(1 / len(outcome.classes), color=GREY, linestyle=":", linewidth=1)
        about = "Label hidden; likeliest" if label is None else "True class"
        axes.set(title=f"{about}: {_short(outcome.classes[shown])}", yticks=[0, 1])
        axes.set(xlim=(0, seconds[-1]), ylim=(0, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(5))
    figure.supxlabel("Time (s)", size=8.5)
    figure.supylabel("Posterior", size=8.5)
    return figure
