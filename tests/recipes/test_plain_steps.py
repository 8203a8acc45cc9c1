"""The steps on plain Kaldi files: they give the recipe's scores, and refuse what does not fit."""

import re
import shutil

import kaldi_native_io
import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, confusion_matrix

from recipe import ROOT, SMALL, call, run, scores


def step(name, *words, **more):
    return call([ROOT / f"steps/{name}.py", *words], **more)


def vectors(scp):
    with kaldi_native_io.SequentialFloatVectorReader(f"scp:{scp}") as reader:
        return {key: np.array(vector).tolist() for key, vector in reader}


def write(scp, table, kind="FloatVectorWriter"):
    with getattr(kaldi_native_io, kind)(f"ark,scp:{scp.with_suffix('.ark')},{scp}") as writer:
        for key, values in table.items():
            writer.write(key, np.float32(values))
    return scp


def test_both_papers_chains_by_hand_give_the_recipes_scores(copy, tmp_path):
    run(copy, "--config", SMALL, "--systems", "szeged,aholab")
    call([ROOT / "egs/cold/local/by_hand.sh", "--quick", copy / "data", tmp_path / "out"])
    expected = scores(copy / "exp/small")
    for system in "thresh_svm_down", "szeged", "cos_rps", "gmm_cqcc", "aholab":
        got = vectors(tmp_path / "out" / system / "scores.scp")
        splits = ["test"] if system in ("szeged", "aholab") else ["dev", "test"]
        own = {
            key: v
            for (name, split, key), v in expected.items()
            if name == system and split in splits
        }
        assert len(own) == 72 * len(splits)
        assert np.allclose([got[key] for key in own], list(own.values()), atol=1e-4), system


def test_the_commands_in_the_logs_redo_their_tasks(rows, copy):
    shutil.rmtree(copy / "exp")
    run(copy, "--config", SMALL, "--systems", "szeged")
    exp = copy / "exp/small"
    logs = "".join(path.read_text() for path in sorted(exp.glob("log/*.log")))
    lines = dict.fromkeys(re.findall(r"by hand: (.*)", logs))
    wanted = [
        line
        for line in lines
        if re.search(r"/(mfcc39|frame_dnn|thresh\w*|szeged)(/applied)?$", line)
    ]
    call(
        ["bash", "-e", "-c", "\n".join(sorted(wanted, key=lambda line: "applied" in line))],
        cwd=ROOT,
    )
    by_hand, expected = exp / "by_hand/split", scores(exp)
    assert (by_hand / "mfcc39/feats.scp").exists()
    assert vectors(by_hand / "thresh/stats.scp") == vectors(exp / "feats/thresh/feats.scp")
    for system, folder in ("thresh_svm_down", "thresh_svm_down/applied"), ("szeged", "szeged"):
        got = vectors(by_hand / folder / "scores.scp")
        for (name, split, key), posteriors in expected.items():
            if (name, split) == (system, "test"):
                assert got[key] == pytest.approx(posteriors, abs=1e-5)


def test_the_steps_learn_from_kaldis_own_features(reference, kaldi, tmp_path):
    data, feats = reference / "data", tmp_path / "feats.scp"
    wavs = sorted(line for scp in data.glob("*/wav.scp") for line in scp.open())
    (tmp_path / "wav.scp").write_text("".join(wavs))
    call([kaldi / "compute-mfcc-feats", f"scp:{tmp_path}/wav.scp", f"ark:{tmp_path}/raw.ark"])
    compressed = f"ark,scp:{tmp_path}/feats.ark,{feats}"
    call([kaldi / "copy-feats", "--compress", f"ark:{tmp_path}/raw.ark", compressed])
    train, dev = data / "train", ("--dev", data / "dev")
    for words in [
        ("train_ubm", "--set", "sizes=[8]", "--cmd", "run.py", train, feats, "ubm"),
        ("train_ivector_extractor", "--set", "dim=10", "ubm", train, feats, "extractor"),
        ("extract_ivectors", "--nj", 2, "extractor", feats, "iv"),
        ("train_classifiers", "--kind", "cosine", *dev, train, "iv/ivectors.scp", "cosine"),
        ("classify", "cosine", "iv/ivectors.scp", "cos"),
        ("train_gmms", "--set", "components=4", *dev, train, feats, "gmms"),
        ("classify", "gmms", feats, "gmm"),
        ("fuse_scores", *dev, "cos", "gmm", "fused"),
    ]:
        step(*words, cwd=tmp_path)
    printed = step("score", data / "test", "fused", cwd=tmp_path).stdout
    assert float(re.match(r"UAR (\S+)\nAccuracy", printed)[1]) > 55
    read = call([kaldi / "copy-vector", "scp:fused/scores.scp", "ark,t:-"], cwd=tmp_path)
    assert len(read.stdout.splitlines()) == len(wavs)


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Two data directories with only labels and speakers, planted vectors, and an SVM on them."""
    folder, rng, table = tmp_path_factory.mktemp("own"), np.random.default_rng(0), {}
    for split, speakers in ("train", "abcdef"), ("dev", "ghi"):
        clips = {f"{who}-{k}": ["sore throat", "NA"][k % 2] for who in speakers for k in range(8)}
        table |= {key: rng.normal(size=4) + 3 * (label == "NA") for key, label in clips.items()}
        (folder / split).mkdir()
        (folder / split / "utt2label").write_text("".join(f"{k} {v}\n" for k, v in clips.items()))
        (folder / split / "utt2spk").write_text("".join(f"{k} {k[0]}\n" for k in clips))
    write(folder / "v.scp", table)
    write(folder / "wide.scp", {key: np.zeros(5) for key in table})
    write(folder / "short.scp", dict(list(table.items())[2:]))
    write(folder / "late.scp", table | {"z-1": np.zeros(3)})
    write(folder / "nan.scp", table | {"z-1": np.full(4, np.nan)})
    write(folder / "frames.scp", {key: np.ones((3, 4)) for key in table}, "FloatMatrixWriter")
    step("train_classifiers", "--dev", "dev", "train", "v.scp", "svm", cwd=folder)
    step("classify", "svm", "v.scp", "scores", cwd=folder)
    shutil.copytree(folder / "scores", folder / "other")
    (folder / "other/classes.txt").write_text("yes\nno\n")
    return folder


def test_score_prints_the_figures_and_the_confusions(own):
    lines = step("score", "dev", "scores", cwd=own).stdout.splitlines()
    dev = {key: row for key, row in vectors(own / "scores/scores.scp").items() if key > "g"}
    truth, decisions = [int(key[-1]) % 2 for key in dev], np.argmax(list(dev.values()), axis=1)
    figure = 100 * balanced_accuracy_score(truth, decisions)  # Dev's classes are of one size.
    assert figure > 90 and lines[:2] == [f"UAR {figure:.2f}", f"Accuracy {figure:.2f}"]
    counts = confusion_matrix(truth, decisions).astype(str).tolist()
    expected = [["sore throat", *counts[0]], ["NA", *counts[1]]]
    assert [line.rsplit(maxsplit=2) for line in lines[-2:]] == expected


def test_other_features_under_a_dev_clips_id_are_scored_afresh(own):
    swapped = vectors(own / "v.scp")
    swapped["g-0"], swapped["g-1"] = swapped["g-1"], swapped["g-0"]
    step("classify", "svm", write(own / "swapped.scp", swapped), "swapped", cwd=own)
    before, after = (vectors(own / name / "scores.scp") for name in ("scores", "swapped"))
    assert before["g-0"][0] > 0.5 > after["g-0"][0] and before["g-2"] == after["g-2"]


def test_numbers_are_learnt_without_a_dev(own):
    shutil.copytree(own / "train", own / "ages")
    ages = {key: 40 + 5 * v[0] for key, v in vectors(own / "v.scp").items() if key < "g"}
    (own / "ages/utt2label").write_text("".join(f"{k} {v}\n" for k, v in ages.items()))
    step("train_classifiers", "--target", "number", "ages", "v.scp", "svr", cwd=own)
    step("classify", "svr", "v.scp", "values", cwd=own)
    assert float(step("score", "ages", "values", cwd=own).stdout.split()[1]) < 1.5


def test_a_step_keeps_the_users_files_and_its_own_inputs(own):
    (own / "mine").mkdir()
    (own / "mine/notes.txt").write_text("mine")
    for _ in range(2):
        step("classify", "svm", "v.scp", "mine", cwd=own)
    assert (own / "mine/notes.txt").read_text() == "mine"
    refusal = step("fuse_scores", "--dev", "dev", "mine", "scores", "mine", cwd=own, ok=False)
    assert "would be lost" in refusal.stderr
    assert vectors(own / "mine/scores.scp") == vectors(own / "scores/scores.scp")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("train_classifiers train short.scp", "short.scp lacks 2 of the clips of train: a-0, a-1"),
        ("train_classifiers train frames.scp", "is a matrix of frames, where a vector is needed"),
        ("train_classifiers --dev train train v.scp", "share 48 clips"),
        ("train_classifiers --set cost=1 train v.scp", "nearest valid one is 'costs'"),
        ("train_ubm train v.scp", "is a vector, where a matrix of frames is needed"),
        ("classify svm wide.scp", "has 5 values; the model was trained on 4"),
        ("classify --nj 2 svm late.scp", "'z-1' has 3 values"),
        ("classify svm nan.scp", "holds NaN"),
        ("classify train v.scp", "a folder that a training step wrote"),
        ("extract_ivectors svm v.scp", "which classify.py takes"),
        ("fuse_scores --dev dev scores other", "the same classes"),
    ],
)
def test_what_does_not_fit_is_refused_and_leaves_nothing(own, words, expected):
    before = set(own.iterdir())
    assert expected in step(*words.split(), "new/out", cwd=own, ok=False).stderr
    assert set(own.iterdir()) == before


@pytest.mark.parametrize("path", sorted(ROOT.glob("steps/*.py")), ids=lambda path: path.stem)
def test_each_step_has_its_own_example(path):
    assert path.stem == "own_python" or f"steps/{path.name} " in path.read_text()
