"""What the features declare about their outputs is what they give."""

import numpy as np
import pytest

from paraling.dsp.grid import RATE
from paraling.errors import UserError
from paraling.experiment import catalog
from paraling.nodes import graph, kinds
from paraling.nodes.running import apply_graph
from voice.signals import glottal_flow, scaled, spoken

NOISE = scaled(np.random.default_rng(0).normal(size=RATE))
VOICE = scaled(spoken(glottal_flow(128, 0.6, RATE)) + NOISE / 300)
VECTORS = [
    "compare",
    "compare_opensmile",
    "egemaps",
    "llfpc",
    "lpros",
    "lvq",
    "modulation",
    "voice_report",
]
FRAMES = [
    "chroma",
    "compare_lld",
    "contrast",
    "cqcc",
    "mfcc",
    "mfcc39",
    "pitch",
    "tonnetz",
    "vowels",
]


def extract(feature, audio):
    nodes, name = catalog.feature(feature)
    return nodes[name].node, apply_graph(nodes, {}, [audio])[name][0]


@pytest.mark.parametrize("feature", VECTORS)
def test_a_vector_has_a_name_of_its_own_for_each_value(feature):
    node, vector = extract(feature, VOICE)
    assert len(vector) == node.dimension() == len(set(node.value_names()))
    assert node.frame_shift is None


@pytest.mark.parametrize("feature", [*FRAMES, "vocalization"])
def test_frames_have_their_declared_size_and_shift(feature):
    node, frames = extract(feature, VOICE)
    # The size of vocalization follows from that of its MFCCs, which its settings do not tell.
    assert node.dimension() == (None if feature == "vocalization" else frames.shape[1])
    assert len(frames) - len(extract(feature, VOICE[: RATE // 2])[1]) == 0.5 / node.frame_shift


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("mfcc", {"cepstra": 5, "deltas": 1}),
        ("cqcc", {"cepstra": 7, "deltas": 0, "octaves": 4}),
        ("llfpc", {"filters": 5}),
        ("compare_opensmile", {"level": "descriptors"}),
    ],
)
def test_the_size_follows_the_settings(kind, settings):
    node = kinds.find(kind)(**settings)
    assert node.dimension() == node.extract(VOICE).shape[-1]


def test_voiced_frames_have_a_size_and_no_regular_shift():
    node, frames = extract("rps", VOICE)
    assert (node.dimension(), node.frame_shift) == (frames.shape[1], None)


def test_names_stand_by_their_values():
    named = {}
    for feature in "lpros", "llfpc", "egemaps":
        node, vector = extract(feature, VOICE)
        named |= node.named(vector)
    assert named["f0_hz_mean"] == pytest.approx(125, abs=1)
    assert named["last_vowel_f0"] == pytest.approx(125, abs=1)
    assert named["last_vowel_length"] == named["vowel_length_mean"] > 0.9
    assert named["log_mel5_mean"] > 10 > 1 > abs(named["log_mel5_delta_mean"])
    assert named["F0semitoneFrom27.5Hz_sma3nz_amean"] == pytest.approx(26.2, abs=0.2)


def test_a_ripple_is_strongest_under_the_name_of_its_rate():
    tremolo = NOISE * np.exp(2 * np.sin(2 * np.pi * 8 * np.arange(RATE) / RATE))
    node, vector = extract("modulation", scaled(tremolo))
    moving = {name: value for name, value in node.named(vector).items() if "rate0_" not in name}
    assert max(moving, key=moving.get).startswith("rate8_scale0_")


@pytest.mark.parametrize(
    ("feature", "missing", "known"),
    [
        ("lpros", "f0_hz_mean", "power_db_mean"),
        ("lpros", "last_vowel_f0", "power_db_range"),
        ("lvq", "naq", None),
        ("egemaps", "jitterLocal_sma3nz_amean", "alphaRatioUV_sma3nz_amean"),
    ],
)
def test_what_noise_lacks_is_nan_by_name(feature, missing, known):
    node, vector = extract(feature, NOISE)
    assert np.isnan(node.named(vector)[missing])
    assert known is None or np.isfinite(node.named(vector)[known])


@pytest.mark.parametrize(
    ("kind", "inputs"),
    [
        ("lvq", ["vowels", "pitch"]),
        ("lpros", ["vowels", "pitch"]),
        ("lvq", ["pitch", "pitch"]),
        ("vocalization", ["pitch", "mfcc"]),
        ("rps", ["mfcc"]),
        ("vowels", ["mfcc"]),
    ],
)
def test_inputs_in_the_wrong_place_are_refused(kind, inputs):
    nodes = {
        "mfcc": {"kind": "mfcc"},
        "pitch": {"kind": "pitch"},
        "vowels": {"kind": "vowels", "inputs": ["audio", "pitch"]},
        "wrong": {"kind": kind, "inputs": ["audio", *inputs]},
    }
    with pytest.raises(UserError, match=r"wrong: input \d .* must give (pitch|vowels)"):
        graph.build(nodes)
