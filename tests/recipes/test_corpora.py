"""Folds, packages, other programs' features and awkward clips, through the whole recipe."""

import shutil

import numpy as np
import soundfile

import paraling
from paraling.io import ark
from recipe import ROOT, SMALL, call, nodes, read_tsv, results, run, scores, stored, write_tsv

BASELINE = "--systems", "baseline_svm"


def test_folds_pool_every_clip_extract_nothing_and_leave_a_model(copy, rows):
    before = stored(copy)
    run(copy, "--config", SMALL, "--systems", "szeged", "--folds", 3)
    assert not nodes(stored(copy) - before) & {"compare", "mfcc39"}
    exp = copy / "exp/small_folds3"
    assert results(exp)["szeged", "test"]["n"] == str(len(rows))
    model = paraling.load(exp / "szeged/model")
    assert np.mean([model.predict(row["file"]).label == row["label"] for row in rows[::6]]) > 0.75


def test_a_package_with_hidden_labels_no_speakers_and_the_organisers_features(package, tmp_path):
    corpus = shutil.copytree(package, tmp_path / "corpus", ignore=shutil.ignore_patterns("utt2spk"))
    next(corpus.glob("lab/*_test.tsv")).unlink()
    labels = dict(map(dict.values, read_tsv(next(corpus.glob("lab/*")))))
    (corpus / "arff").mkdir()
    for split in "train", "devel", "test":
        names = sorted(path.name for path in corpus.glob(f"wav/{split}_*.wav"))
        planted = [int(labels.get(name) == "CDS") for name in names]
        attributes = "".join(f"@attribute f{k} numeric\n" for k in range(6373))
        lines = [f"'{n}',{f'{x},' * 6373}?\n" for n, x in zip(names, planted, strict=True)]
        (corpus / f"arff/ComParE2017_Addressee.ComParE.{split}.arff").write_text(
            f"@relation x\n@attribute name string\n{attributes}@attribute class {{ADS,CDS}}\n"
            f"@data\n{''.join(lines)}"
        )
    options = "--config", SMALL, "--config", "conf/ablations/organisers_features.yaml"
    systems = "--systems", "baseline_svm,szeged_crossfit,dnn_mean"
    run(tmp_path, "--corpus", corpus, *options, *systems, task="addressee")
    exp = tmp_path / "exp/small+organisers_features"
    assert float(results(exp)["baseline_svm", "dev"]["uar"]) == 100
    assert "test" not in {split for _, split in results(exp)}
    assert "test_0001.wav" in (exp / "szeged_crossfit/test/predictions.arff").read_text()
    assert (exp / "dnn_mean/model").exists() and not (exp / "baseline_svm/model").exists()
    assert "--no-speakers" in run(tmp_path, "--folds", 3, task="addressee", ok=False).stderr


def test_the_recipe_reads_kaldis_compressed_features(copy, kaldi):
    run(copy, "--stop-stage", 0)
    wavs = copy / "wav.scp"
    wavs.write_text(
        "".join(sorted(line for scp in copy.glob("data/*/wav.scp") for line in scp.open()))
    )
    call([kaldi / "compute-mfcc-feats", f"scp:{wavs}", f"ark:{copy}/raw.ark"])
    targets = f"ark,scp:{copy}/theirs.ark,{copy}/theirs.scp"
    call([kaldi / "copy-feats", "--compress", f"ark:{copy}/raw.ark", targets])
    (copy / "theirs.yaml").write_text("nodes: {mfcc: {kind: kaldi_frames, scp: theirs.scp}}")
    run(copy, "--config", "theirs.yaml", "--systems", "gmm_mfcc", cwd=copy)
    assert float(results(copy / "exp/theirs")["gmm_mfcc", "dev"]["uar"]) > 55

    lines = (copy / "theirs.scp").read_text().splitlines(keepends=True)
    (copy / "theirs.scp").write_text("".join(lines[1:]))
    refusal = run(copy, "--config", "theirs.yaml", "--systems", "gmm_mfcc", cwd=copy, ok=False)
    assert "mfcc has nothing for" in refusal.stderr


def test_awkward_clips_get_a_score_from_the_recipe_and_from_predict(rows, tmp_path):
    added, rng = [], np.random.default_rng(0)
    for k, split in enumerate(["train", "dev", "test"]):
        noise = rng.normal(size=8000)
        clips = {
            "-ten ms.wav": 0.1 * noise[:160],
            "silence $(touch x).wav": np.zeros(8000),
            "offset, 'é'.wav": np.full(8000, 0.5),
            "clipped.wav|": np.sign(noise),
        }
        (tmp_path / split).mkdir()
        for name, samples in clips.items():
            soundfile.write(tmp_path / split / name, samples[k:], 16000, format="WAV")
            row = {"file": f"{split}/{name}", "speaker": f"odd {split}", "split": split}
            added.append(rows[0] | row)
    table = write_tsv(tmp_path / "labels.tsv", rows[::2] + added)
    run(tmp_path / "dir", "--corpus", table, task="snoring")
    exp = tmp_path / "dir/exp/default"
    tested = sum(row["split"] == "test" for row in rows[::2] + added)
    assert {row["n"] for (_, split), row in results(exp).items() if split == "test"} == {
        str(tested)
    }
    assert np.isfinite(list(scores(exp).values())).all()

    (tmp_path / "test/empty.wav").touch()
    words = [ROOT / "steps/predict.py", exp / "both/model", "--", *clips, "empty.wav", "gone.wav"]
    done = call(words, cwd=tmp_path / "test", ok=False)
    assert [line.split("\t")[0] for line in done.stdout.splitlines()[1:]] == list(clips)
    assert "empty.wav" in done.stderr and "gone.wav" in done.stderr


def test_make_feats_gives_the_recipes_features_for_any_number_of_jobs(reference, tmp_path):
    own = ark.read_scp(reference / "exp/small/feats/mfcc39/feats.scp")
    for nj in 1, 3:
        options = "--config", ROOT / "conf/feats/mfcc39.yaml", "--nj", nj
        call([ROOT / "steps/make_feats.py", *options, reference / "data/dev", tmp_path / str(nj)])
        made = ark.read_scp(tmp_path / str(nj) / "feats.scp")
        assert len(made) == 72
        assert all(np.array_equal(ark.read(*made[key]), ark.read(*own[key])) for key in made)


def test_make_feats_finds_a_shipped_conf_from_anywhere_and_keeps_what_is_current(
    reference, tmp_path
):
    words = ROOT / "steps/make_feats.py", "--config", "conf/feats/lvq.yaml", reference / "data/dev"
    call([*words, "out"], cwd=tmp_path)
    made = (tmp_path / "out/feats.scp").stat().st_mtime_ns
    call([*words, "out"], cwd=tmp_path)
    assert (tmp_path / "out/feats.scp").stat().st_mtime_ns == made
    next(tmp_path.glob("out/*.ark")).unlink()
    call([*words, "out"], cwd=tmp_path)
    assert len(dict(ark.Table(ark.read_scp(tmp_path / "out/feats.scp")))) == 72


def test_under_folds_no_clips_score_depends_on_the_labels_of_its_own_fold(copy, rows):
    folded = [row | {"fold": ["train", "dev", "test"].index(row["split"])} for row in rows]
    test = [row for row in folded if row["split"] == "test"]
    labels = np.random.default_rng(0).permutation([row["label"] for row in test])
    shuffled = [row | {"label": label} for row, label in zip(test, labels, strict=True)]
    found = []
    for table in folded, [row for row in folded if row not in test] + shuffled:
        write_tsv(copy / "labels.tsv", table)
        run(copy, "--config", SMALL, "--systems", "szeged", "--folds", 3)
        found.append(scores(copy / "exp/small_folds3"))
    same = {
        key
        for key, own in found[0].items()
        if key[:2] == ("szeged", "test") and own == found[1][key]
    }
    assert {key[2] for key in same} == set((copy / "data/test/utt2spk").read_text().split()[::2])


def test_the_snoring_recipe_marks_systems_whose_ubm_size_dev_chose(rows, tmp_path):
    three = [row | {"label": "third"} if k % 5 == 0 else row for k, row in enumerate(rows)]
    options = "--corpus", write_tsv(tmp_path / "labels.tsv", three), "--systems", "cos_mfcc"
    for sizes, tuned in ([2, 4], "1"), ([4], "0"):
        (tmp_path / "x.yaml").write_text(f"measures: false\ndefaults: {{ubm: {{sizes: {sizes}}}}}")
        run(tmp_path, *options, "--config", tmp_path / "x.yaml", task="snoring")
        assert results(tmp_path / "exp/x")["cos_mfcc", "dev"]["tuned_on_split"] == tuned


def test_numbers_go_from_a_table_to_a_report_and_a_model(copy, rows):
    rng = np.random.default_rng(0)
    ages = [
        row | {"label": round(rng.normal(60 - 30 * (row["label"] == "CDS"), 2), 1)} for row in rows
    ]
    write_tsv(copy / "labels.tsv", ages)
    assert "--target" in run(copy, ok=False).stderr
    refusal = run(copy, "--target", "number", "--systems", "szeged", ok=False).stderr
    assert "szeged can only predict classes" in refusal
    assert "Systems left out" in run(copy, "--config", SMALL, "--folds", 3).stdout
    exp = copy / "exp/small_folds3"
    assert {system for system, _ in results(exp)} == {"baseline_svm", "boaw_svm"}
    assert float(results(exp)["baseline_svm", "test"]["ccc"]) > 0.3
    assert list(read_tsv(exp / "baseline_svm/test/predictions.tsv")[0]) == [
        "file",
        "value",
        "low",
        "high",
    ]
    answer = paraling.load(exp / "baseline_svm/model").predict(rows[0]["file"]).scores
    assert 10 < answer["value"] < 80 and answer["low"] < answer["value"] < answer["high"]


AUGMENTED = """
include: [feats/mfcc39.yaml]
measures: false
nodes:
  slow: {kind: perturb, speed: 0.9}
  ubm: {kind: ubm, inputs: [mfcc39], sizes: [4]}
  fisher: {kind: fisher, inputs: [mfcc39, ubm], components: 4}
systems:
  plain: {kind: kernel_ridge, inputs: [fisher], tune: folds}
  copied: {kind: kernel_ridge, inputs: [fisher], tune: folds, augment: [slow]}
"""


def test_augmented_copies_are_trained_on_and_never_counted(copy, rows):
    (copy / "x.yaml").write_text(AUGMENTED)
    options = "--config", copy / "x.yaml", "--systems", "plain,copied"
    run(copy, *options)
    exp = copy / "exp/x"
    assert len(ark.read_scp(exp / "feats/fisher+slow/feats.scp")) == 144
    assert results(exp)["copied", "dev"]["n"] == results(exp)["copied", "test"]["n"] == "72"
    assert "slow" not in (exp / "copied/model/model.yaml").read_text()

    def by_system(name):
        return [own for (system, *_), own in sorted(scores(exp).items()) if system == name]

    assert by_system("copied") != by_system("plain")
    (copy / "x.yaml").write_text(AUGMENTED + "augment_up_to: 100")
    run(copy, *options)
    assert np.allclose(by_system("copied"), by_system("plain"))


def test_speaker_norm_says_so_and_refuses_labels_that_belong_to_the_speaker(copy, rows):
    options = "--config", "conf/speaker_norm.yaml", *BASELINE
    varied = [row | {"label": "ab"[k % 2]} for k, row in enumerate(rows)]
    write_tsv(copy / "labels.tsv", varied)
    assert "normalised over all of each speaker's clips, in test too" in run(copy, *options).stdout
    assert "speaker_cmvn" in (copy / "exp/speaker_norm/baseline_svm/model/model.yaml").read_text()
    who = sorted({row["speaker"] for row in rows})
    write_tsv(copy / "labels.tsv", [r | {"label": "ab"[who.index(r["speaker"]) % 2]} for r in rows])
    assert "vary within a speaker" in run(copy, *options, ok=False).stderr


def test_the_baseline_reaches_what_opensmile_with_libsvm_was_measured_at(corpora, tmp_path):
    """That peer's 86.6 on these folds was measured once, and is not run here."""
    run(tmp_path, "--corpus", corpora / "manybabies", *BASELINE, "--folds", 3, task="addressee")
    assert float(results(tmp_path / "exp/default_folds3")["baseline_svm", "test"]["uar"]) > 86.6 - 3
