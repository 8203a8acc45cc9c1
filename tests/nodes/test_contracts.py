"""What every feature, and every system, must do."""

from dataclasses import replace

import numpy as np
import pytest

from examples import planted
from paraling.experiment import catalog, conf
from paraling.io import statefile
from paraling.metrics import uar
from paraling.nodes import graph, kinds
from paraling.targets import Number
from recipe import ROOT

NOISE = np.random.default_rng(0).normal(size=16000)
CLIPS = {
    "voiced": 0.05 * sum(np.sin(2 * np.pi * k * np.arange(16000) / 100) / k for k in range(1, 20)),
    "one sample": NOISE[:1] / 10,
    "10 ms": NOISE[:160] / 10,
    "silence": np.zeros(16000),
    "offset": np.full(16000, 0.5),
    "clipped": np.sign(NOISE),
    "unvoiced": NOISE / 10,
    "faint": NOISE * 1e-20,
}
SIZES = {
    "mfcc39": 39, "vocalization": 141, "compare": 6373, "compare_opensmile": 6373,
    "compare_lld": 130, "mfcc": 36, "cqcc": 90, "rps": 63, "chroma": 12, "tonnetz": 6,
    "contrast": 7, "llfpc": 324, "lvq": 5, "lpros": 54, "pitch": 2, "vowels": 1,
    "modulation": 976, "voice_report": 60, "egemaps": 88, "profile": 266,
}  # fmt: skip
FEATURES = [p for p in sorted(ROOT.glob("conf/feats/*.yaml")) if "encoder" not in p.read_text()]
SYSTEMS = [k for k in kinds.modules() if kinds.find(k).yields == "scores" and k != "svr"]
QUICK = {
    "dnn_ensemble": {"networks": 2, "hidden": [32], "epochs": 100, "rate": 0.01},
    "e2e": {"filters": 8, "cells": 16, "chunks": 3, "epochs": 15, "rate": 0.01},
    "gmm": {"components": 2},
}


@pytest.mark.parametrize("path", FEATURES, ids=lambda path: path.stem)
def test_a_feature_is_finite_and_of_its_size_on_awkward_audio(path):
    needed, widths = conf.load([path]).graph, set()
    for name, samples in CLIPS.items():
        values = {"audio": samples.astype(np.float32)}
        for key, entry in needed.items():
            for array in values.values():
                array.flags.writeable = False
            values[key] = entry.node.extract(*(values[given] for given in entry.inputs))
        output = values[catalog.last_node(path)]
        assert output.dtype == np.float32 and output.size and np.isfinite(output).all(), name
        assert output.ndim == {"frames": 2, "vector": 1}[needed[path.stem].node.yields]
        widths.add(output.shape[-1])
    assert widths == {SIZES[path.stem]}
    assert needed[path.stem].node.dimension() in (SIZES[path.stem], None)


def system_and_data(kind, **more):
    node = graph.entry("x", {"kind": kind, **QUICK.get(kind, {})}).node
    forms = ["posteriors"] if kind == "frame_combination" else node.takes * (1 + node.repeats)
    return node, planted(forms, **more)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", SYSTEMS)
def test_a_system_fits_saves_loads_and_scores(kind, classes, tmp_path):
    node, data = system_and_data(kind, classes=classes)
    fitted = node.fit(data, np.random.default_rng(0))
    assert set(data.sides()[1]) <= set(fitted.heldout)
    again = node.fit(data, np.random.default_rng(0)).state
    assert all(np.array_equal(again[key], array) for key, array in fitted.state.items())

    statefile.write(tmp_path / "state.npz", fitted.state)
    state = statefile.read(tmp_path / "state.npz")
    _, test = system_and_data(kind, classes=classes, seed=1)
    scores = np.array(list(node.apply(state, *test.inputs)))
    assert np.allclose(scores.sum(axis=1), 1)
    assert uar(test.labels, scores.argmax(axis=1)) > 0.8
    (alone,) = node.apply(state, *(source[5:6] for source in test.inputs))
    assert alone == pytest.approx(scores[5], abs=1e-4)


@pytest.mark.parametrize("kind", SYSTEMS)
def test_a_system_copes_with_a_dev_of_one_class_and_one_speaker(kind):
    node, data = system_and_data(kind)
    keep = np.flatnonzero(~data.tuning | ((data.labels == 0) & (data.speakers == 11)))
    data = data.subset(keep[data.tuning[keep]] if node.step == "fuse_scores" else keep)
    state = node.fit(data, np.random.default_rng(0)).state
    _, test = system_and_data(kind, seed=1)
    assert uar(test.labels, np.argmax(list(node.apply(state, *test.inputs)), axis=1)) > 0.8


@pytest.mark.parametrize("kind", ["svm", "kernel_ridge"])
@pytest.mark.parametrize("tune", ["dev", "folds"])
def test_a_system_for_numbers_finds_a_planted_line(kind, tune):
    def line(seed):
        data = planted(["vector"], gap=0, clips=240, seed=seed)
        ages = 50 + 10 * np.array(data.inputs[0])[:, 0].astype(float)
        return replace(data, labels=ages, target=Number())

    node = graph.entry("x", {"kind": kind, "tune": tune}).node.for_numbers()
    state, test = node.fit(line(0), np.random.default_rng(0)).state, line(1)
    values, low, high = np.array(list(node.apply(state, *test.inputs))).T
    assert np.abs(values - test.labels).mean() < 2
    assert np.mean((low <= test.labels) & (test.labels <= high)) > 0.8


@pytest.mark.parametrize("kind", kinds.modules())
def test_a_kind_documents_itself(kind):
    node = kinds.find(kind)
    assert node.__doc__ and all(field.description for field in node.model_fields.values())
    assert (ROOT / "steps" / f"{node.step}.py").exists()
