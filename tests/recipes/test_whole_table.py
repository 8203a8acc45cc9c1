"""One run of every system, and all that must hold of it."""

import csv
import shutil

import kaldi_native_io
import numpy as np
import pytest
import yaml

import paraling
from paraling.experiment import conf
from paraling.io import ark
from recipe import ROOT, SMALL, call, read_tsv, results, run, scores, stored, write_tsv

EXTRA = """
include: [baseline.yaml, best_classic.yaml]
defaults:
  e2e: {filters: 4, cells: 8, chunks: 5, epochs: 2}
"""
SYSTEMS = conf.load([ROOT / "conf/cold.yaml"]).systems


@pytest.fixture(scope="module")
def whole(rows, tmp_path_factory):
    directory = tmp_path_factory.mktemp("whole")
    (directory / "extra.yaml").write_text(EXTRA)
    options = "--config", SMALL, "--config", directory / "extra.yaml"
    output = run(directory, "--corpus", write_tsv(directory / "labels.tsv", rows), *options).stdout
    return directory, directory / "exp/small+extra", options, output


def test_every_system_has_its_rows_in_the_file_and_on_the_terminal(whole):
    _, exp, _, output = whole
    table = results(exp)
    for system in *SYSTEMS, "e2e", "baseline", "best_classic":
        assert table[system, "dev"]["n"] == table[system, "test"]["n"] == "72"
        assert system in output
    assert ("dnn_mean", "train_heldout") in table
    assert " ".join(table["szeged", "test"]).startswith("system split n uar acc uar_low uar_high")
    assert 60 < np.mean([float(table[s, "test"]["uar"]) for s in ("szeged", "aholab", "both")]) < 99


def test_an_independent_reader_opens_every_ark(whole):
    directory, exp, _, _ = whole
    arks = [path for path in directory.glob("exp/store/*/*.ark") if path.stat().st_size]
    assert len(arks) > 300
    for path in arks:
        matrix = b" \0BFM " in path.read_bytes()[:200]
        kind = "SequentialFloatMatrixReader" if matrix else "SequentialFloatVectorReader"
        with getattr(kaldi_native_io, kind)(f"ark:{path}") as reader:
            assert all(np.isfinite(values).all() for _, values in reader)
    assert np.allclose([sum(vector) for vector in scores(exp).values()], 1, atol=1e-4)


def test_kaldi_reads_the_tables(whole, kaldi):
    _, exp, _, _ = whole
    for name, size in ("mfcc39", 39), ("cqcc", 90), ("rps", 63), ("frame_dnn", 2):
        done = call([kaldi / "feat-to-dim", f"scp:{exp}/feats/{name}/feats.scp", "-"])
        assert int(done.stdout) == size
    for scp in "feats/ivector_mfcc/feats.scp", "feats/compare/feats.scp", "both/test/scores.scp":
        done = call([kaldi / "copy-vector", f"scp:{exp}/{scp}", "ark,t:-"])
        assert len(done.stdout.splitlines()) == len((exp / scp).read_text().splitlines())


def test_the_record_says_what_ran(whole):
    _, exp, _, _ = whole
    record = yaml.safe_load((exp / "record.yaml").read_text())
    assert record["seed"] == 0
    assert record["versions"]["numpy"] == np.__version__
    assert record["steps"]["train_gmms"]["wall_seconds"] > 0
    assert conf.load([exp / "conf.yaml"]).graph["gmm_mfcc"].node.components == 4


def test_an_unchanged_rerun_writes_no_result(whole):
    directory, exp, options, output = whole
    before = stored(directory), (exp / "report.html").stat().st_mtime_ns
    assert run(directory, *options).stdout == output
    assert (stored(directory), (exp / "report.html").stat().st_mtime_ns) == before


def test_one_system_alone_gets_the_same_scores(whole, reference):
    assert scores(reference / "exp/small").items() <= scores(whole[1]).items()


def test_shuffling_the_test_labels_changes_no_score(whole, rows, tmp_path):
    _, exp, options, _ = whole
    test = [row for row in rows if row["split"] == "test"]
    labels = np.random.default_rng(0).permutation([row["label"] for row in test])
    shuffled = [row | {"label": label} for row, label in zip(test, labels, strict=True)]
    table = write_tsv(tmp_path / "labels.tsv", [r for r in rows if r not in test] + shuffled)
    run(tmp_path, "--corpus", table, *options, "--nj", 3)
    assert scores(tmp_path / "exp" / exp.name) == scores(exp)
    assert results(tmp_path / "exp" / exp.name) != results(exp)


def test_shuffling_all_labels_brings_every_system_to_chance(whole, rows, tmp_path):
    directory, exp, options, _ = whole
    directory = shutil.copytree(directory, tmp_path / "copy")
    labels = np.random.default_rng(0).permutation([row["label"] for row in rows])
    write_tsv(
        directory / "labels.tsv", [r | {"label": k} for r, k in zip(rows, labels, strict=True)]
    )
    run(directory, *options)
    table = results(directory / "exp" / exp.name)
    uars = [float(row["uar"]) for (_, split), row in table.items() if split == "test"]
    # On 72 clips, chance has a standard deviation of 6 points.
    assert max(abs(uar - 50) for uar in uars) < 20
    assert abs(np.mean(uars) - 50) < 8


@pytest.mark.parametrize("task", ["cold", "addressee", "snoring"])
def test_no_system_lets_a_dev_speakers_labels_move_their_cross_fitted_scores(
    whole, rows, tmp_path, task
):
    def cross_fitted():
        run(directory, *options, "--stop-stage", 7, task=task)
        scps = (directory / "exp" / exp.name).glob("*/dev/crossfit.scp")
        return {scp.parts[-3]: dict(ark.Table(ark.read_scp(scp))) for scp in scps}

    directory, exp, options, _ = whole
    directory = shutil.copytree(directory, tmp_path / "copy")
    if task == "snoring":  # It has no frame DNN, ensemble or class GMM to make small.
        small = yaml.safe_load(SMALL.read_text())["defaults"]
        kept = {kind: small[kind] for kind in ("svm", "ubm", "ivector", "boaw")}
        (tmp_path / "small.yaml").write_text(yaml.safe_dump({"defaults": kept}))
        options = "--config", tmp_path / "small.yaml", *options[2:]
    speaker = next(row["speaker"] for row in rows if row["split"] == "dev")
    before, other = cross_fitted(), {"CDS": "ADS", "ADS": "CDS"}
    flipped = [r | {"label": other[r["label"]]} if r["speaker"] == speaker else r for r in rows]
    write_tsv(directory / "labels.tsv", flipped)
    after = cross_fitted()
    assert set(after) > {"best_classic", *conf.load([ROOT / f"conf/{task}.yaml"]).systems}
    moved = {
        system: {key.partition("-")[0] for key in own if (own[key] != after[system][key]).any()}
        for system, own in before.items()
    }
    assert any(key.startswith(f"{speaker}-") for key in after["both"])
    assert not [system for system, speakers in moved.items() if speaker in speakers]
    assert moved["both"] and moved["best_classic"]


def test_twins_have_one_figure_and_a_tuned_ancestor_marks_a_system(whole):
    table = results(whole[1])
    twin = "late_cos_mfcc+cqcc+rps+tonnetz+contrast_gmm_mfcc+cqcc+tonnetz"
    assert table["aholab", "dev"]["crossfit_uar"] == table[twin, "dev"]["crossfit_uar"] != ""
    assert table["dnn_mean", "dev"]["tuned_on_split"] == "0"
    assert table["cos_mfcc", "dev"]["tuned_on_split"] == "1"


def test_each_model_copied_elsewhere_gives_the_recipes_scores_from_audio(whole, tmp_path):
    _, exp, _, _ = whole
    expected = scores(exp)
    wavs = dict(line.split(maxsplit=1) for line in (exp.parents[1] / "data/test/wav.scp").open())
    clips = {key: path.strip() for key, path in list(wavs.items())[::24]}
    systems = [path.parent.name for path in exp.glob("*/model")]
    assert set(systems) > set(SYSTEMS)
    for system in systems:
        shutil.copytree(exp / system / "model", tmp_path / system)
    hidden = exp.parent.rename(exp.parent.with_name("hidden"))
    try:
        for system in systems:
            model = paraling.load(tmp_path / system)
            for key, path in clips.items():
                got = list(model.predict(path).scores.values())
                assert got == pytest.approx(expected[system, "test", key], abs=1e-3), system
    finally:
        hidden.rename(exp.parent)


def test_predict_prints_the_recipes_decisions(whole):
    _, exp, _, _ = whole
    expected = read_tsv(exp / "both/test/predictions.tsv")[:5]
    files = [next(iter(row.values())) for row in expected]
    done = call([ROOT / "steps/predict.py", exp / "both/model", *files])
    header, *got = csv.reader(done.stdout.splitlines(), delimiter="\t")
    assert header == ["file", "label", *(exp / "both/classes.txt").read_text().split()]
    assert [row[:2] for row in got] == [list(row.values())[:2] for row in expected]
