"""The Python interface, as scikit-learn's own tools drive it."""

import pickle

import numpy as np
import pytest
import sklearn
import soundfile
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import paraling
from paraling.errors import UserError
from paraling.io import ark
from paraling.nodes.features.modulation import Modulation
from recipe import SMALL, results

QUICK = {
    "include": ["feats/modulation.yaml"],
    "systems": {"quick": {"kind": "kernel_ridge", "inputs": ["modulation"]}},
}


@pytest.fixture
def data(rows):
    return tuple([row[key] for row in rows] for key in ("file", "label", "speaker"))


def test_features_are_the_recipes_from_paths_and_from_samples(reference, data):
    features, paths = paraling.Features("compare"), data[0][:3]
    matrix = features.fit_transform(paths)
    stored = ark.Table(ark.read_scp(reference / "exp/small/feats/compare/feats.scp"))
    assert all(any(np.array_equal(row, v) for v in stored.values()) for row in matrix)
    assert np.array_equal(features.transform([soundfile.read(path) for path in paths]), matrix)
    assert features.get_feature_names_out()[0] == "audspec_lengthL1norm_sma_range"
    assert matrix.shape == (3, len(features.get_feature_names_out()))


def test_a_pipeline_is_searched_and_each_clip_extracted_once(data, tmp_path, monkeypatch):
    paths, labels, speakers = data
    calls, extract = [], Modulation.extract
    monkeypatch.setattr(Modulation, "extract", lambda *args: calls.append(1) or extract(*args))
    features = paraling.Features("modulation", memory=tmp_path)
    pipeline = make_pipeline(features, StandardScaler(), LinearSVC())
    search = GridSearchCV(pipeline, {"linearsvc__C": [1e-4, 1e-2]}, cv=GroupKFold(3))
    assert search.fit(paths, labels, groups=speakers).best_score_ > 0.6
    assert len(calls) == len(paths)


def test_groups_are_routed_to_a_classifier_and_its_settings_searched(data, recwarn):
    paths, labels, speakers = data
    numbers = np.unique(labels, return_inverse=True)[1] * 8 + 2  # '10' sorts before '2'.
    model, folds = paraling.Classifier("quick", config=QUICK), GroupKFold(3)
    wide = [QUICK, {"defaults": {"kernel_ridge": {"width": 1e-3}}}]
    with sklearn.config_context(enable_metadata_routing=True):
        posteriors = cross_val_predict(
            model, paths, numbers, cv=folds, params={"groups": speakers}, method="predict_proba"
        )
        search = GridSearchCV(model, {"config": [wide, QUICK]}, cv=folds)
        search.fit(np.array(paths), numbers, groups=speakers)
    assert balanced_accuracy_score(numbers, np.array([2, 10])[posteriors.argmax(axis=1)]) > 0.6
    assert search.best_index_ == 1 and set(search.predict(paths)) == {2, 10}
    assert not [warning for warning in recwarn if "groups" in str(warning.message)]
    assert clone(model).get_params() == model.get_params()


@pytest.mark.parametrize("system", ["szeged", "late_cos_mfcc+cqcc+rps", "best_classic"])
def test_a_saved_classifier_is_a_recipes_model(data, system, tmp_path):
    paths, labels, speakers = (column[::2] for column in data)
    model = paraling.Classifier(system, config=SMALL).fit(paths, labels, groups=speakers)
    model.save(tmp_path / "model")
    new = data[0][1::12]
    loaded = paraling.load(tmp_path / "model").predict(new)
    saved = [[answer.scores[name] for name in model.classes_] for answer in loaded]
    assert np.allclose(saved, pickle.loads(pickle.dumps(model)).predict_proba(new), atol=1e-3)
    (tmp_path / "model/notes.txt").touch()
    with pytest.raises(UserError, match="would be lost"):
        model.save(tmp_path / "model")


def test_without_groups_it_says_that_speakers_are_not_kept_apart(data):
    with pytest.warns(UserWarning, match="speakers cannot be kept apart"):
        paraling.Classifier("quick", config=QUICK).fit(data[0], data[1])


def test_a_regressor_finds_the_pitch_of_a_tone_with_an_interval(tmp_path):
    rng, time = np.random.default_rng(0), np.arange(8000) / 16000
    hertz = rng.uniform(100, 300, 90)
    waves = [sum(np.sin(2 * np.pi * k * f * time) / k for k in range(1, 12)) for f in hertz]
    clips = [(0.1 * wave + 0.002 * rng.normal(size=8000), 16000) for wave in waves]
    model = paraling.Regressor("quick", config=QUICK).fit(clips[:70], hertz[:70], groups=range(70))
    assert model.score(clips[70:], hertz[70:]) > 0.9
    low, high = model.predict_interval(clips[70:]).T
    assert np.mean((low < hertz[70:]) & (hertz[70:] < high)) >= 0.7
    model.save(tmp_path / "model")
    answer = paraling.load(tmp_path / "model").predict(*clips[70])
    assert answer.scores["value"] == pytest.approx(model.predict(clips[70:71])[0], abs=0.1)
    with pytest.raises(UserError, match="only predict classes"):
        paraling.Regressor("aholab").fit(clips, hertz, groups=range(90))


@pytest.mark.parametrize(
    ("feature", "clips", "expected"),
    [
        ("mfcc", ["a.wav"], "yields frames"),
        ("compar", ["a.wav"], "'compare'"),
        ("compare", "a.wav", "a list of clips"),
        ("compare", [np.zeros(100)], "a pair"),
        ("compare", ["nowhere.wav"], "nowhere.wav"),
    ],
)
def test_mistaken_input_is_named(feature, clips, expected):
    with pytest.raises(UserError, match=expected):
        paraling.Features(feature).transform(clips)


def test_run_returns_the_tables_or_the_recipes_refusal(copy):
    tables = paraling.run("cold", dir=copy, config=[SMALL], systems=["szeged"], nj=1)
    (row,) = (r for r in tables["results"] if (r["system"], r["split"]) == ("szeged", "test"))
    assert row["uar"] == float(results(tables.folder)["szeged", "test"]["uar"])
    with pytest.raises(UserError, match=r"^there is no system 'seged'"):
        paraling.run("cold", dir=copy, systems="seged")
