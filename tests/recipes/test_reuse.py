"""Exactly what depends on a change is made again, and nothing stale is ever shown."""

import shutil

import pytest
import soundfile

from recipe import ROOT, SMALL, call, nodes, results, run, scores, stored, write_tsv

SZEGED = "--config", SMALL, "--systems", "szeged"
FEATURES = {"compare", "mfcc39"}


def made_by(directory, *options):
    before = stored(directory)
    run(directory, *options)
    return stored(directory) - before


def test_an_ablation_of_the_threshold_step_retrains_no_dnn(copy):
    made = made_by(copy, *SZEGED, "--config", "conf/ablations/threshold_step.yaml")
    assert nodes(made) == {"thresh", "thresh_svm_down", "szeged"}
    both = copy / "exp/small", copy / "exp/small+threshold_step"
    run(copy, *SZEGED)
    assert "step_size" in call([ROOT / "steps/compare_experiments.py", *both]).stdout

    shutil.rmtree(both[1])
    listed = call([ROOT / "utils/clean_store.py", copy]).stdout
    assert all(task in listed for task in made) and made <= stored(copy)
    call([ROOT / "utils/clean_store.py", "--delete", copy])
    assert not made & stored(copy)
    assert not made_by(copy, *SZEGED)


def test_a_changed_label_extracts_nothing(copy, rows):
    run(copy, "--stop-stage", 0)
    other = next(row["label"] for row in rows if row["label"] != rows[5]["label"])
    dev = next(k for k, row in enumerate(rows) if row["split"] == "dev" and row["label"] != other)
    write_tsv(copy / "labels.tsv", [*rows[:dev], rows[dev] | {"label": other}, *rows[dev + 1 :]])
    assert "--stage 0" in run(copy, *SZEGED, "--stage", 6, ok=False).stderr
    made = nodes(made_by(copy, *SZEGED))
    assert "compare_svm_down" in made and not made & FEATURES


def test_a_changed_test_clip_refits_nothing(copy, rows):
    k = next(k for k, row in enumerate(rows) if row["split"] == "test")
    samples, rate = soundfile.read(rows[k]["file"])
    path = copy / rows[k]["file"].rpartition("/")[2]
    soundfile.write(path, samples[::-1], rate)
    write_tsv(copy / "labels.tsv", [*rows[:k], rows[k] | {"file": path}, *rows[k + 1 :]])
    made = made_by(copy, *SZEGED)
    assert len(made) == len(nodes(made)) and nodes(made) > FEATURES
    assert not any((copy / "exp/store" / task / "state.npz").exists() for task in made)


def test_renaming_classes_and_reordering_rows_changes_no_score(copy, reference, rows):
    names = dict(zip(sorted({row["label"] for row in rows}), ["z <b>", "NA"], strict=True))
    write_tsv(copy / "labels.tsv", [row | {"label": names[row["label"]]} for row in rows[::-1]])
    assert not made_by(copy, *SZEGED)
    old = (reference / "exp/small/szeged/classes.txt").read_text().splitlines()
    assert (copy / "exp/small/szeged/classes.txt").read_text().splitlines() == [
        names[k] for k in old
    ]
    assert scores(copy / "exp/small") == scores(reference / "exp/small")


def test_a_later_stage_over_outdated_work_names_the_stage_and_loses_nothing(copy):
    assert "moved or copied" in run(copy, *SZEGED, "--stage", 6, ok=False).stderr
    run(copy, *SZEGED)
    changed = copy / "small.yaml"
    changed.write_text(SMALL.read_text().replace("epochs: 4", "epochs: 5"))
    options = "--config", changed, "--systems", "szeged"
    assert "--stage 2" in run(copy, *options, "--stage", 6, ok=False).stderr
    assert (copy / "exp/small/results.tsv").exists()

    run(copy, *options, "--stop-stage", 2)
    left = {path.name for path in (copy / "exp/small").iterdir()}
    assert "compare_svm_down" in left
    assert not left & {"results.tsv", "report.html", "szeged", "thresh_svm_down"}
    run(copy, *options, "--stage", 3)
    assert ("szeged", "test") in results(copy / "exp/small")


def test_a_step_run_alone_refuses_a_plan_made_for_other_code(copy):
    run(copy, "--config", SMALL, "--systems", "baseline_svm", "--stop-stage", 1)
    plan = copy / "exp/small/plan/tasks.json"
    plan.write_text(plan.read_text().replace('"code": "', '"code": "old'))
    step = ROOT / "steps/train_classifiers.py"
    assert "has changed" in call([step, copy / "exp/small"], ok=False).stderr


def test_audio_that_changes_after_the_plan_is_not_stored_as_what_it_was(rows, tmp_path):
    path = shutil.copy(rows[0]["file"], tmp_path)
    table = write_tsv(tmp_path / "labels.tsv", [rows[0] | {"file": path}, *rows[1:]])
    run(tmp_path, "--corpus", table, "--stop-stage", 0)
    exp = tmp_path / "exp/default"
    planner = ROOT / "steps/plan_experiment.py", "--stage", 1, "--systems", "gmm_mfcc"
    call([*planner, "--exp", exp, ROOT / "conf/cold.yaml"])
    soundfile.write(path, soundfile.read(path)[0][::-1], 16000)
    assert f"{path} has changed" in call([ROOT / "steps/extract_features.py", exp], ok=False).stderr


def test_a_later_stage_refuses_another_corpus(copy, package):
    assert "--stage 0" in run(copy, *SZEGED, "--stage", 8, "--corpus", package, ok=False).stderr


def test_results_keep_other_current_systems(copy):
    run(copy, "--config", SMALL, "--systems", "baseline_svm")
    systems = {system for system, _ in results(copy / "exp/small")}
    assert systems == {"baseline_svm", "szeged", "compare_svm_down", "thresh_svm_down"}


def test_a_copied_dir_points_only_at_itself(copy, reference):
    other = shutil.copytree(copy / "exp/small", copy / "exp/other")
    assert not made_by(copy, *SZEGED)
    for scp in [*(copy / "exp/small").rglob("*.scp"), *other.rglob("*.scp")]:
        assert str(reference) not in scp.read_text()
    assert scores(copy / "exp/small") == scores(reference / "exp/small")


def test_a_deleted_model_or_result_comes_back(copy):
    run(copy, *SZEGED)
    shutil.rmtree(copy / "exp/small/szeged/model")
    (copy / "exp/small/results.tsv").unlink()
    assert not made_by(copy, *SZEGED)
    assert (copy / "exp/small/szeged/model/model.yaml").exists()
    assert (copy / "exp/small/szeged/test/predictions.arff").exists()
    assert results(copy / "exp/small")


@pytest.mark.parametrize("damage", ["deleted", "cut off"])
def test_a_damaged_ark_is_made_again(copy, reference, damage):
    ark = next(copy.glob("exp/store/compare-*/output.ark"))
    whole = ark.read_bytes()
    ark.unlink() if damage == "deleted" else ark.write_bytes(whole[:-9000])
    run(copy, *SZEGED)
    assert ark.read_bytes() == whole
    assert scores(copy / "exp/small") == scores(reference / "exp/small")


def test_a_garbled_ark_stops_the_run_and_shows_the_log(copy):
    ark = next(copy.glob("exp/store/compare-*/output.ark"))
    ark.write_bytes(ark.read_bytes().replace(b"FV ", b"XX "))
    message = run(copy, "--config", SMALL, "--systems", "baseline_svm", ok=False).stderr
    assert "The end of" in message and str(ark) in message


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--sytems", "szeged"], "--systems"),
        (["--systems", "seged"], "'szeged'"),
        (["--folds", "2"], "3 or more"),
        (["--stage", "x"], "0 to 8"),
        (["--nj", "0"], "1 or more"),
        (["--config", "nowhere.yaml"], "nowhere.yaml"),
        (["corpus.tsv"], "--corpus"),
    ],
)
def test_a_mistaken_option_is_refused_before_any_work(tmp_path, options, expected):
    assert expected in run(tmp_path, *options, ok=False).stderr
    assert not (tmp_path / "data").exists()
