#!/usr/bin/env python3
"""Measure by simulation how often the 95% intervals cover the truth, and the paired test's level.

There are three studies: classes, a score with a confound balanced, and numbers. In each, the true
figures have closed forms. Prints Markdown tables, in percent.

Example:
    benchmarks/interval_coverage.py --trials 1000
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from paraling import cli
from paraling.arrays import Array
from paraling.report.bootstrap import Bootstrap
from paraling.report.detection import placements
from paraling.report.estimate import COEFFICIENT, PERCENT, Estimate
from paraling.report.jackknife import Jackknife
from paraling.report.markup import Table
from paraling.report.metric import Uar


@dataclass(frozen=True)
class Design:
    """A test set, and how well a system does on it.

    The system classes a clip rightly if a normal margin is positive.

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

    def trial(self, rng: np.random.Generator) -> dict[str, float]:
        """Score one test set: whether each interval covers, and whether each test rejects."""
        labels, speakers = draw_clips(self, rng)
        recalls = np.array(self.recalls)

        def noise() -> Array:
            by_speaker = rng.normal(size=speakers.max() + 1)[speakers]
            by_clip = rng.normal(size=len(labels))
            return np.sqrt(self.personal) * by_speaker + np.sqrt(1 - self.personal) * by_clip

        shared = noise()

        def margins(recalls: Array) -> Array:
            """Systems share half of their variance, since the same clips are hard for all."""
            return ndtri(recalls)[labels] + (shared + noise()) / np.sqrt(2)

        margin = margins(recalls)
        hits, seed = margin > 0, int(rng.integers(2**31))
        bootstrap = Bootstrap(labels, speakers, seed)
        uar = bootstrap.mean(hits)
        low, high = plain_interval(labels, speakers, hits, rng)
        figures: dict[str, float] = {
            "Plain bootstrap": low <= recalls.mean() <= high,
            "UAR": covers(uar, recalls.mean()),
            # The rival's UAR is the same, but it favours other classes.
            "False findings": bootstrap.difference(hits, margins(recalls[::-1]) > 0).p < 0.05,
            "Power": bootstrap.difference(hits, margins(recalls - 0.1) > 0).p < 0.05,
        }
        if len(recalls) == 2:
            targets = labels == 0
            recall = Bootstrap(labels[targets], speakers[targets], seed).mean(hits[targets])
            auc = bootstrap.auc(placements(targets, np.where(targets, margin, -margin)))
            figures["Sensitivity"] = covers(recall, recalls[0])
            figures["AUC"] = covers(auc, ndtr(ndtri(recalls).sum() / np.sqrt(2)))
        return figures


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


def draw_speakers(count: int, clips: int, spread: float, rng: np.random.Generator) -> Array:
    """The speaker of each clip."""
    sizes = np.maximum(1, np.round(clips * rng.lognormal(0, spread, count)))
    return np.repeat(np.arange(count), sizes.astype(int))


def draw_clips(design: Design, rng: np.random.Generator) -> tuple[Array, Array]:
    """The labels and speakers of one test set."""
    count, classes = int(np.sum(design.speakers)), len(design.recalls)
    speakers = draw_speakers(count, design.clips, design.spread, rng)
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


@dataclass(frozen=True)
class Confounded:
    """Labels that follow only the microphone, and a system that hears only the microphone.

    Attributes:
        ill: On each microphone, the share of speakers who are ill.
        noise: How often the system decides at random for a speaker.
    """

    name: str
    speakers: int
    clips: int
    ill: tuple[float, ...]
    noise: float = 0.3

    def trial(self, rng: np.random.Generator) -> dict[str, float]:
        speakers = draw_speakers(self.speakers, self.clips, 0.4 * (self.clips > 1), rng)
        microphones = rng.integers(len(self.ill), size=self.speakers)
        shares = np.array(self.ill)[microphones]
        labels = (rng.random(self.speakers) < shares).astype(int)[speakers]
        guessed = rng.random(self.speakers) < self.noise
        decisions = np.where(guessed, rng.random(self.speakers), shares) > 0.5
        flipped = rng.random(len(speakers)) < self.noise / 3
        hits, seed = (decisions[speakers] ^ flipped) == labels, int(rng.integers(2**31))
        metric = Uar(labels)
        plain = metric.resampling(labels, speakers, seed).mean(hits)
        figures = {"Plain UAR": plain.value, "Plain covers chance": covers(plain, 0.5)}
        if found := metric.balanced(labels, microphones[speakers], speakers, seed):
            rows, resampling = found
            balanced = resampling.mean(hits[rows])
            figures["Balanced UAR"] = balanced.value
            figures["Balanced covers chance"] = covers(balanced, 0.5)
        return figures


@dataclass(frozen=True)
class Numeric:
    """A normal label for each speaker, and predictions with normal errors, half the speaker's own.

    Attributes:
        error: The deviation of the errors, where that of the labels is 1.
    """

    name: str
    speakers: int
    clips: int
    error: float = 0.7
    spread: float = 0.4

    def trial(self, rng: np.random.Generator) -> dict[str, float]:
        speakers = draw_speakers(self.speakers, self.clips, self.spread, rng)

        def noise() -> Array:
            by_speaker = rng.normal(size=self.speakers)[speakers]
            return (by_speaker + rng.normal(size=len(speakers))) / np.sqrt(2)

        labels, errors = rng.normal(size=self.speakers)[speakers], self.error * noise()
        values, ill = labels + errors, speakers % 2 == 0
        jackknife, r = Jackknife(speakers, COEFFICIENT), 1 / np.hypot(1, self.error)
        by_rank = jackknife.rank_correlation(labels, values)
        rival = np.abs(self.error * noise())
        return {
            "MAE": covers(jackknife.mean(np.abs(errors)), self.error * np.sqrt(2 / np.pi)),
            "RMSE": covers(jackknife.root_mean_square(errors), self.error),
            "CCC": covers(jackknife.concordance(labels, values), 2 / (2 + self.error**2)),
            "Pearson": covers(jackknife.correlation(labels, values), r),
            "Spearman": covers(by_rank, 6 / np.pi * np.arcsin(r / 2)),
            "Cohen's d": covers(jackknife.effect_size(noise() + 0.8 * ill, ill), 0.8),
            "False findings": jackknife.difference(np.abs(errors), rival).p < 0.05,
        }


Study = Design | Confounded | Numeric

CONFOUNDED = (
    Confounded("60 speakers, 10 clips each, 2 microphones", 60, 10, (0.2, 0.8)),
    Confounded("200 speakers, 3 clips each, 2 microphones", 200, 3, (0.2, 0.8)),
    Confounded("400 clips, 2 microphones, little overlap", 400, 1, (0.05, 0.9)),
    Confounded("400 clips, 5 microphones", 400, 1, (0.1, 0.2, 0.4, 0.7, 0.9)),
    Confounded("400 clips, the microphone heard exactly", 400, 1, (0.2, 0.8), noise=0.0),
)
NUMERIC = (
    Numeric("10 speakers, 20 clips each", 10, 20),
    Numeric("30 speakers, 20 clips each", 30, 20),
    Numeric("30 speakers with very unequal numbers of clips", 30, 15, spread=1.0),
    Numeric("250 speakers, 1 clip each", 250, 1, spread=0.0),
    Numeric("250 speakers, 1 clip each, small errors", 250, 1, error=0.2, spread=0.0),
)


def covers(estimate: Estimate, truth: float) -> float:
    return estimate.low <= truth <= estimate.high


def simulate(design: Study, trials: int) -> dict[str, float]:
    """The mean of each figure, over the trials that gave it."""
    rng = np.random.default_rng(0)
    runs = [design.trial(rng) for _ in range(trials)]
    names = dict.fromkeys(name for run in runs for name in run)
    return {name: float(np.mean([run[name] for run in runs if name in run])) for name in names}


def main() -> None:
    studies: dict[str, Sequence[Study]] = {
        "classes": DESIGNS,
        "balanced": CONFOUNDED,
        "numbers": NUMERIC,
    }
    parser = cli.parser(__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="test sets of each design")
    parser.add_argument("--only", choices=studies, help="run one of the three studies")
    args = parser.parse_args()
    for study in [args.only] if args.only else studies:
        rates = {design.name: simulate(design, args.trials) for design in studies[study]}
        columns = list(next(iter(rates.values())))
        rows = [
            [name, *(PERCENT.text(found.get(column, np.nan)) for column in columns)]
            for name, found in rates.items()
        ]
        title = f"{study.title()}, in {args.trials} trials"
        print(Table(title, ["Test set", *columns], rows).markdown(), end="\n\n")


if __name__ == "__main__":
    cli.run(main)
