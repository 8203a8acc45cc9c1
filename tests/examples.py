"""Small labelled data with a planted class signal, in each form that a node can take."""

import numpy as np

from paraling.nodes.examples import Examples
from paraling.targets import Classes


def planted(forms, classes=2, clips=96, speakers=12, gap=1.5, seed=0):
    """Examples whose last third, by whole speakers, is for tuning."""
    rng = np.random.default_rng(seed)
    labels = np.arange(clips) % classes
    who = np.arange(clips) * speakers // clips
    centres = gap * np.eye(classes, 8)

    def one(form, label):
        if form == "audio":
            tone = np.sin(2 * np.pi * 400 * (1 + 2 * label) * np.arange(4000) / 16000)
            return tone * rng.uniform(0.2, 0.5) + 0.02 * rng.normal(size=4000)
        if form == "frames":
            return centres[label] + rng.normal(size=(rng.integers(20, 40), 8))
        if form == "vector":
            return 2 * centres[label] + rng.normal(size=8)
        size = (classes,) if form == "scores" else (30, classes)
        odds = np.exp(1.5 * centres[label, :classes] + rng.normal(size=size))
        return odds / odds.sum(axis=-1, keepdims=True)

    inputs = tuple([one(form, label).astype(np.float32) for label in labels] for form in forms)
    return Examples(inputs, labels, who, who >= 2 * speakers // 3, Classes.numbered(classes))
