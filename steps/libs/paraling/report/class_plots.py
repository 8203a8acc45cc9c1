"""The plots of a report on classes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from paraling.arrays import Array
from paraling.report.estimate import PERCENT, Estimate
from paraling.report.figures import COLOURS, DOTTED, INK, panels, short
from paraling.report.sample import Sample, Scored

MOST_SPEAKERS = 800
CLIPS_IN_BIN = 30
FEWEST_BINS, MOST_BINS = 3, 10

Curve = tuple[tuple[Array, Array], dict[str, Estimate]]
"""A system's rates of false alarms and of hits, and its detection figures."""


def confusion(name: str, shares: Array, classes: Sequence[str]) -> Figure:
    names, middles = [short(c, 20) for c in classes], np.arange(len(classes)) + 0.5
    side = 2.9 + 0.17 * len(classes)
    figure, (axes,) = panels(1, 1, side, side - 0.3)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(title=short(name), xlabel="Decision", ylabel="True class", ylim=(len(classes), 0))
    axes.spines[:].set_visible(True)
    axes.set_xticks(middles, names, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(middles, names)
    axes.tick_params(length=0)
    size = 10 if len(classes) < 8 else 6.5
    for row, column in np.argwhere((100 * shares).round()):
        share = shares[row, column]
        style = {"color": "white" if share > 0.55 else INK, "size": size, "in_layout": False}
        axes.text(column + 0.5, row + 0.5, f"{100 * share:.0f}", ha="center", va="center", **style)
    return figure


def speakers(shown: Mapping[str, Scored], chance: float) -> Figure:
    """Each speaker's recall, averaged over the classes that they have."""
    sample = next(iter(shown.values())).sample
    classes = sample.labels.max() + 1
    cells, cell_of = np.unique(sample.speakers * classes + sample.labels, return_inverse=True)
    recalls = []
    for scored in shown.values():
        by_cell = np.bincount(cell_of, scored.marks) / np.bincount(cell_of)
        recalls.append(100 * np.bincount(cells // classes, by_cell) / np.bincount(cells // classes))
    order = np.lexsort(recalls[::-1])
    order = order[np.linspace(0, len(order) - 1, min(len(order), MOST_SPEAKERS)).astype(int)]
    places = np.linspace(1, len(recalls[0]), len(order))
    figure, (axes,) = panels(1, 1, 8.0, 2.5)
    size = 6 if len(order) < 80 else 3
    marks = [
        axes.plot(places, recall[order], marker, color=colour, ms=size, zorder=depth)[0]
        for recall, marker, colour, depth in zip(recalls, "ox", COLOURS, (3, 2), strict=False)
    ]
    axes.axhline(100 * chance, **DOTTED)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Speakers, hardest first", ylabel="Recall (%)", ylim=(-4, 104))
    names = [short(name, 50) for name in shown]
    axes.legend(marks, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    return figure


def roc(curves: Mapping[str, Mapping[str, Curve]]) -> Figure:
    """A panel for each title, with a curve for each system."""
    figure, grid = panels(len(curves), 2, 3.9, 3.4)
    for axes, (title, systems) in zip(grid, curves.items(), strict=True):
        axes.plot([0, 100], [0, 100], **DOTTED)
        lines, names = [], []
        for (name, ((alarms, hits), found)), colour in zip(systems.items(), COLOURS, strict=False):
            lines += axes.plot(100 * alarms, 100 * hits, color=colour)
            point = 100 - 100 * found["specificity"].value, 100 * found["sensitivity"].value
            axes.plot(*point, "o", color=colour, markeredgecolor="white", ms=7)
            names.append(f"{short(name)}, AUC {found['auc'].text}")
        axes.legend(lines, names, loc="lower right")
        axes.set(xlabel="100 − specificity (%)", ylabel="Sensitivity (%)")
        axes.set(title=short(title, 40), xlim=(-2, 102), ylim=(-2, 102))
    return figure


def reliability_bins(sample: Sample) -> int:
    """How many bins the clips fill once classes are weighted alike, or 0 if too few to plot."""
    effective = 1 / np.sum(sample.metric.weights(sample.labels) ** 2)
    bins = min(int(effective / CLIPS_IN_BIN), MOST_BINS)
    return bins if bins >= FEWEST_BINS and len(np.unique(sample.labels)) > 1 else 0


def calibration(scored: Scored, positive: int) -> tuple[Array, Array, float]:
    """In bins of equal weight, the mean posterior and how often it came true; and their mean gap.

    The posterior is the positive class's or, for more than two classes, the likeliest's.
    scikit-learn's ``calibration_curve`` cannot weight the classes alike.
    """
    sample, posteriors = scored.sample, scored.outputs
    claimed = np.full(len(sample), positive) if posteriors.shape[1] == 2 else posteriors.argmax(1)
    beliefs, weights = (
        posteriors[np.arange(len(sample)), claimed],
        sample.metric.weights(sample.labels),
    )
    shares = np.linspace(0, 1, reliability_bins(sample) + 1)[1:-1]
    edges = np.quantile(beliefs, shares, weights=weights, method="inverted_cdf")
    bins = np.unique(np.searchsorted(edges, beliefs), return_inverse=True)[1]
    sizes = np.bincount(bins, weights)
    said = np.bincount(bins, weights * beliefs) / sizes
    happened = np.bincount(bins, weights * (sample.labels == claimed)) / sizes
    return said, happened, float(sizes @ np.abs(said - happened))


def reliability(shown: Mapping[str, Scored], classes: Sequence[str], positive: int) -> Figure:
    figure, (axes,) = panels(1, 1, 4.2, 3.8)
    axes.plot([0, 100], [0, 100], **DOTTED)
    lines, names = [], []
    for (name, scored), colour in zip(shown.items(), COLOURS, strict=False):
        said, happened, error = calibration(scored, positive)
        lines += axes.plot(100 * said, 100 * happened, "o-", color=colour, ms=4)
        names.append(f"{short(name)}, calibration error {PERCENT.text(error)}")
    axes.legend(lines, names, loc="lower left", bbox_to_anchor=(0, 1))
    which = short(classes[positive]) if len(classes) == 2 else "the likeliest class"
    axes.set(xlabel=f"Posterior of {which} (%)", ylabel="Clips of that class (%)")
    axes.set(xlim=(-2, 102), ylim=(-2, 102))
    return figure
