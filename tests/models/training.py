"""Small models of format 2, trained in a moment on synthetic voices that are high or low."""

import numpy as np

from paraling import modelfolder, targets
from paraling.corpus import voice
from paraling.nodes import graph
from paraling.nodes.examples import Examples
from paraling.nodes.features.profile import Profile
from paraling.nodes.running import apply_graph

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
    nodes = {"modulation": {"kind": "modulation"}}
    if by_speaker:
        nodes["normal"] = {"kind": "speaker_cmvn", "inputs": ["modulation"]}
    last = list(nodes)[-1]
    vectors = apply_graph(graph.build(nodes), {}, clips, list(map(str, speakers)))[last]
    built = graph.build(nodes | {"ridge": {"kind": "kernel_ridge", "inputs": [last]}})
    goal = targets.named(target, names)
    labels = np.arange(48) % 2 if goal.has_classes else pitches
    node = built["ridge"].node if goal.has_classes else built["ridge"].node.for_numbers()
    examples = Examples((vectors,), labels, speakers, speakers > 1, goal)
    modelfolder.write(
        folder,
        "ridge",
        goal,
        {name: entry.describe() for name, entry in built.items()},
        {"ridge": node.fit(examples, np.random.default_rng(0)).state},
        {},
        False,
        modelfolder.Training(np.array([Profile().extract(clip) for clip in clips]), labels),
        operating,
    )
    return folder
