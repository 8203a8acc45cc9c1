#!/usr/bin/env python3
"""Measure by simulation how often the 95% intervals cover the truth, and the paired test's level.

A system classes a clip rightly if a normal margin is positive. Part of the margin belongs to the
speaker, so true UARs and AUCs have closed forms. Prints a Markdown table, in percent.

Example:
    benchmarks/interval_coverage.py --trials 1000
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from paraling import cli
from paraling.arrays import Array
from paraling.report.bootstrap import Bootstrap
from paraling.report.detection import placements
from paraling.report.markup import Table, percent


@dataclass(frozen=True)
class Design:
    """A test set, and how well a system does on it.

    Attributes:
        speakers: How many have each class, or one number where all draw their classes at random.
        clips: A speaker's typical number of clips.
        recalls: The true recall of each class.
        spread: The deviation of the log of a speaker's number of clips.
        personal: The share of the margin's variance that is the speaker's.
    """

    name: str
    speakers: int | tuple[int, ...]
    clips: int
    recalls: tuple[float, ...]
    spread: float = 0.4
    personal: float = 0.25


DESIGNS = (
    Design("10 speakers with both classes, 20 clips each", 10, 20, (0.8, 0.7)),
    Design("30 speakers with both classes, 20 clips each", 30, 20, (0.8, 0.7)),
    Design("13 speakers, UAR 95", 13, 18, (0.96, 0.94)),
    Design("20 speakers with very unequal numbers of clips", 20, 15, (0.8, 0.7), spread=1.0),
    Design("15 speakers who do not differ", 15, 20, (0.8, 0.7), personal=0.0),
    Design("15 speakers who differ greatly", 15, 20, (0.8, 0.7), personal=0.6),
    Design("5 + 5 speakers with one class, 20 clips each", (5, 5), 20, (0.8, 0.7)),
    Design("6 + 24 speakers with one class, 20 clips each", (6, 24), 20, (0.7, 0.85)),
    Design("8 + 22 speakers, mostly all right or all wrong", (8, 22), 10, (0.8, 0.9), personal=0.9),
    Design("8 + 100 speakers, 1 clip each", (8, 100), 1, (0.8, 0.85), spread=0.0),
    Design("47 + 210 speakers, 1 clip each", (47, 210), 1, (0.8, 0.88), spread=0.0),
    Design("100 + 900 speakers, 3 clips each", (100, 900), 3, (0.7, 0.8)),
    Design("10 speakers, 7 classes", 10, 50, (0.9, 0.9, 0.8, 0.8, 0.7, 0.7, 0.6)),
    Design("137 speakers, 16 classes, 2 clips each", 137, 2, (0.95, 0.9, 0.8, 0.6) * 4),
    Design("4 speakers with both classes (too few)", 4, 20, (0.8, 0.7)),
    Design("2 + 20 speakers with one class (too few)", (2, 20), 20, (0.7, 0.85)),
)


def draw_clips(design: Design, rng: np.random.Generator) -> tuple[Array, Array]:
    """The labels and speakers of one test set."""
    count, classes = int(np.sum(design.speakers)), len(design.recalls)
    sizes = np.maximum(1, np.round(design.clips * rng.lognormal(0, design.spread, count)))
    speakers = np.repeat(np.arange(count), sizes.astype(int))
    if isinstance(design.speakers, int):
        return rng.permutation(len(speakers)) % classes, speakers
    return np.repeat(np.arange(classes), design.speakers)[speakers], speakers


def plain_interval(labels: Array, speakers: Array, hits: Array, rng: np.random.Generator) -> Array:
    """The usual percentile bootstrap over speakers, for comparison."""
    counts, right = np.zeros((2, speakers.max() + 1, labels.max() + 1))
    np.add.at(counts, (speakers, labels), 1)
    np.add.at(right, (speakers, labels), hits)
    times = rng.multinomial(len(counts), np.full(len(counts), 1 / len(counts)), 500)
    with np.errstate(invalid="ignore"):
        return np.quantile(np.nanmean(times @ right / (times @ counts), axis=1), [0.025, 0.975])


def trial(design: Design, rng: np.random.Generator) -> dict[str, float]:
    """Score one test set: whether each interval covers, and whether each test rejects."""
    labels, speakers = draw_clips(design, rng)
    recalls = np.array(design.recalls)

    def noise() -> Array:
        by_speaker = rng.normal(size=speakers.max() + 1)[speakers]
        by_clip = rng.normal(size=len(labels))
        return np.sqrt(design.personal) * by_speaker + np.sqrt(1 - design.personal) * by_clip

    shared = noise()

    def margins(recalls: Array) -> Array:
        """Systems share half of their variance, since the same clips are hard for all."""
        return ndtri(recalls)[labels] + (shared + noise()) / np.sqrt(2)

    margin = margins(recalls)
    hits, seed = margin > 0, int(rng.integers(2**31))
    bootstrap = Bootstrap(labels, speakers, seed)
    uar = bootstrap.recall(hits)
    low, high = plain_interval(labels, speakers, hits, rng)
    figures: dict[str, float] = {
        "Plain bootstrap": low <= recalls.mean() <= high,
        "UAR": uar.low <= recalls.mean() <= uar.high,
        # The rival's UAR is the same, but it favours other classes.
        "False findings": bootstrap.difference(hits, margins(recalls[::-1]) > 0).p < 0.05,
        "Power": bootstrap.difference(hits, margins(recalls - 0.1) > 0).p < 0.05,
    }
    if len(recalls) == 2:
        targets = labels == 0
        recall = Bootstrap(labels[targets], speakers[targets], seed).recall(hits[targets])
        auc = bootstrap.auc(placements(targets, np.where(targets, margin, -margin)))
        figures["Sensitivity"] = recall.low <= recalls[0] <= recall.high
        figures["AUC"] = auc.low <= ndtr(ndtri(recalls).sum() / np.sqrt(2)) <= auc.high
    return figures


def simulate(design: Design, trials: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    runs = [trial(design, rng) for _ in range(trials)]
    return {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="test sets of each design")
    trials = parser.parse_args().trials
    columns = ["Plain bootstrap", "UAR", "Sensitivity", "AUC", "False findings", "Power"]
    rows = []
    for design in DESIGNS:
        rates = simulate(design, trials)
        rows.append([design.name, *(percent(rates[c]) if c in rates else "" for c in columns)])
    print(Table(f"Coverage in {trials} trials", ["Test set", *columns], rows).markdown())


if __name__ == "__main__":
    cli.run(main)
