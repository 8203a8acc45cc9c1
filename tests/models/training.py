"""Small models of format 2, trained in a moment on synthetic voices that are high or low."""

import numpy as np
import soundfile

from paraling import modelfolder, targets
from paraling.corpus import voice
from paraling.nodes import graph
from paraling.nodes.examples import Examples
from paraling.nodes.features.profile import Profile
from paraling.nodes.running import apply_graph
from recipe import write_tsv

RATE = 16000
PITCHES = {"high": 4.0, "low": -4.0}


def utterance(pitch, seed, seconds=1.0):
    """A voice so many deviations from the average pitch, with full scale at 1."""
    rng = np.random.default_rng(seed)
    samples = voice.synthesise(voice.Traits(pitch=pitch), seconds, False, rng)
    return (samples / 32768).astype(np.float32)


def train(folder, target="class", names=tuple(PITCHES), by_speaker=False, operating=None):
    """Save a model of the pitch's class or number, whose clips have the seeds 0 to 47."""
    pitches = np.resize(list(PITCHES.values()), 48)
    clips = [utterance(pitch, seed) for seed, pitch in enumerate(pitches)]
    speakers = np.arange(48) // 12
    goal = targets.named(target, names)
    labels = np.arange(48) % 2 if goal.has_classes else pitches
    nodes, states = {"modulation": {"kind": "modulation"}}, {}
    for name in ["speaker_cmvn"] * by_speaker + ["kernel_ridge"]:
        *_, last = nodes
        vectors = apply_graph(graph.build(nodes), states, clips, list(map(str, speakers)))[last]
        nodes[name] = {"kind": name, "inputs": [last]}
        examples = Examples((vectors,), labels, speakers, speakers > 1, goal)
        states[name] = graph.build(nodes)[name].node.fit(examples, np.random.default_rng(0)).state
    modelfolder.write(
        folder,
        "kernel_ridge",
        goal,
        {name: entry.describe() for name, entry in graph.build(nodes).items()},
        states,
        {},
        False,
        modelfolder.Training(np.array([Profile().extract(clip) for clip in clips]), labels),
        operating,
    )
    return folder


def write_corpus(folder):
    """Twelve new clips of two speakers, and their labels.tsv, whose rows it returns."""
    rows = []
    for k, label in enumerate(list(PITCHES) * 6):
        soundfile.write(folder / f"{k:02}.wav", utterance(PITCHES[label], 100 + k), RATE)
        rows.append({"file": str(folder / f"{k:02}.wav"), "label": label, "speaker": "ab"[k // 6]})
    write_tsv(folder / "labels.tsv", rows)
    return rows
