import subprocess

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from paraling.io import ark
from paraling.learn.gmm import Gmm
from paraling.nodes.examples import Examples
from paraling.targets import Classes


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setenv("PARALING_DEVICE", "cpu")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def mixture(rng):
    """Eight overlapping Gaussians in five dimensions."""
    means, variances = rng.normal(size=(8, 5)), rng.uniform(0.1, 1.0, size=(8, 5))
    return Gmm(rng.dirichlet(np.full(8, 5.0)), means, variances)


@pytest.fixture
def draw(rng):
    def draw(gmm, count):
        which = rng.choice(len(gmm), count, p=gmm.weights)
        return rng.normal(gmm.means[which], np.sqrt(gmm.variances[which])).astype(np.float32)

    return draw


@pytest.fixture
def literal():
    """Posteriors (frames, components) and frame log-likelihoods, from scipy's densities."""

    def literal(gmm, frames):
        densities = norm.logpdf(frames[:, None].astype(float), gmm.means, np.sqrt(gmm.variances))
        joint = np.log(gmm.weights) + densities.sum(axis=2)
        likelihoods = logsumexp(joint, axis=1)
        return np.exp(joint - likelihoods[:, None]), likelihoods

    return literal


@pytest.fixture
def examples():
    """Examples with a speaker for each clip, of which the last ``dev`` are for tuning."""

    def examples(*inputs, labels=None, dev=0, models=()):
        order = np.arange(len(inputs[0]))
        labels = np.zeros_like(order) if labels is None else np.asarray(labels)
        tuning = order >= len(order) - dev
        target = Classes.numbered(labels.max() + 1)
        return Examples(inputs, labels, order, tuning, target, models=models)

    return examples


class Kaldi:
    """Kaldi's programs, in a folder with the files ``gmm`` and ``feats``."""

    def __init__(self, programs, folder):
        self.programs, self.folder = programs, folder

    @staticmethod
    def text(array):
        return "[ " + "\n".join(" ".join(map(str, row)) for row in np.atleast_2d(array)) + " ]\n"

    def give(self, gmm, clips):
        ark.write(self.folder / "feats", ((f"clip{i}", clip) for i, clip in enumerate(clips)))
        (self.folder / "gmm").write_text(
            f"<DiagGMM> <WEIGHTS> {self.text(gmm.weights)}"
            f"<MEANS_INVVARS> {self.text(gmm.means / gmm.variances)}"
            f"<INV_VARS> {self.text(1 / gmm.variances)}</DiagGMM>\n"
        )

    def run(self, command):
        """The numbers that the command prints."""
        program, *arguments = command.split()
        words = subprocess.check_output(
            [self.programs / program, *arguments], cwd=self.folder, text=True
        ).split()
        return np.array([float(word) for word in words if word[0] in "-0123456789"])


@pytest.fixture
def peer(kaldi, tmp_path):
    return Kaldi(kaldi, tmp_path)
