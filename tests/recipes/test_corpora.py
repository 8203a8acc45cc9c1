"""Folds, packages, other programs' features and awkward clips, through the whole recipe."""

import shutil

import numpy as np
import soundfile

import paraling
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
    noise = np.random.default_rng(0).normal(size=8000)
    clips = {
        "-ten ms.wav": 0.1 * noise[:160],
        "silence $(touch x).wav": np.zeros(8000),
        "offset, 'é'.wav": np.full(8000, 0.5),
        "clipped.wav|": np.sign(noise),
    }
    added = []
    for k, split in enumerate(["train", "dev", "test"]):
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
    from paraling.io import ark

    own = ark.read_scp(reference / "exp/small/feats/mfcc39/feats.scp")
    for nj in 1, 3:
        options = "--config", ROOT / "conf/feats/mfcc39.yaml", "--nj", nj
        call([ROOT / "steps/make_feats.py", *options, reference / "data/dev", tmp_path / str(nj)])
        made = ark.read_scp(tmp_path / str(nj) / "feats.scp")
        assert len(made) == 72
        assert all(np.array_equal(ark.read(*made[key]), ark.read(*own[key])) for key in made)


def test_the_baseline_is_level_with_opensmile_and_libsvm_on_real_recordings(corpora, tmp_path):
    run(tmp_path, "--corpus", corpora / "manybabies", *BASELINE, "--folds", 3, task="addressee")
    assert float(results(tmp_path / "exp/default_folds3")["baseline_svm", "test"]["uar"]) > 86.6 - 3
