import contextlib
import shutil
import subprocess

import arff as liac_arff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraling.corpus import arff, datadir, manifest
from paraling.errors import UserError
from paraling.io import ark, audio

HEADER = "file_name\tCold (upper respiratory tract infection)\n"


def lines(*splits, delimiter="\t", labels=("C", "NC")):
    return "".join(
        f"{split}_000{i}.wav{delimiter}{label}\n"
        for split in splits
        for i, label in enumerate(labels, start=1)
    )


@pytest.fixture
def package(bench):
    for line in lines("train", "devel", "test").splitlines():
        bench.clip(f"wav/{line.split()[0]}")
    return bench


def labels(corpus, split):
    return [u.label for u in corpus.utterances if u.split == split]


def test_a_2017_package_with_hidden_and_then_released_test_labels(package):
    package.write("lab/ComParE2017_Cold.tsv", HEADER + lines("train", "devel"))
    features = package.write("arff/ComParE2017_Cold.ComParE.train.arff", "")
    package.write("arff/ComParE2017_Cold.BoAW.train.arff", "")
    corpus = package.prepare()
    assert (labels(corpus, "dev"), labels(corpus, "test")) == (["C", "NC"], [None, None])
    assert (corpus.challenge, corpus.arffs, corpus.speakers_known) == ("cold", (features,), False)
    assert corpus.utterances[2].name == "test_0001.wav"
    assert datadir.validate(package.data / "test") == []
    package.write("lab/ComParE2017_Cold_test.tsv", lines("test"))
    assert labels(package.prepare(), "test") == ["C", "NC"]


def test_a_package_keeps_its_order_of_classes(package):
    package.write("lab/ComParE2017_Addressee.tsv", lines("train", "devel", labels=["ADS", "CDS"]))
    assert package.prepare().class_order == ("CDS", "ADS")
    assert package.prepare(map={"CDS": "child"}).class_order == ("child", "ADS")
    package.write("arff/x.ComParE.train.arff", "@attribute class {ADS, CDS}\n@data\n")
    assert package.prepare().class_order == ("ADS", "child")


@pytest.mark.parametrize("one_table", [True, False])
def test_later_editions(package, one_table):
    tables = {split: lines(split, delimiter=",") for split in ("train", "devel")}
    tables["test"] = lines("test", delimiter=",", labels="??")
    for name, text in ({"labels": "".join(tables.values())} if one_table else tables).items():
        package.write(f"lab/{name}.csv", "filename,label\n" + text)
    corpus = package.prepare()
    assert (labels(corpus, "train"), labels(corpus, "test")) == (["C", "NC"], [None, None])
    assert corpus.challenge is None


def test_faults_in_a_package_are_named(package):
    assert "no table named labels" in package.refusal()
    table = HEADER + lines("train", "devel") + "train_0001.wav\tNC\n"
    package.write("lab/ComParE2017_Cold.tsv", table)
    package.clip("wav/train_0003.wav")
    message = package.refusal()
    assert "both list train_0001.wav" in message
    assert "train_0003.wav has no row" in message


def test_a_hidden_test_set_may_hide_its_speakers(package):
    package.write("lab/ComParE2017_Cold.tsv", HEADER + lines("train", "devel"))
    package.write("utt2spk", lines("train", labels="ab") + lines("devel", labels="cd"))
    speakers = [u.speaker for u in package.prepare().utterances]
    assert speakers == ["a", "b", "c", "d", "test_0001", "test_0002"]


def test_class_folders(bench):
    for i in range(5):
        for label in ("sore throat", "well"):
            bench.clip(f"{label}/visit/p{i}_1.WAV")
    bench.write("well/._p0_1.WAV", "a resource fork")
    bench.write("docs/readme.txt", "")
    found = bench.by_name(speaker_pattern="(p.)_")
    assert len({u.id for u in found.values()}) == 10
    assert found["sore throat/visit/p3_1.WAV"].label == "sore throat"
    bench.clip("well/visit/p0_2.wav")
    assert len(bench.by_name()) == 11
    bench.clip("stray.wav")
    assert "stray.wav is in no class folder" in bench.refusal()


def test_what_a_scan_passes_over_is_counted_and_named(bench, caplog):
    for i in range(6):
        bench.clip(f"{'ab'[i % 2]}/{i}.wav")
    names = [*(f"a/{i}.pdf" for i in range(20)), "b/dictation.dss"]
    for name in names:
        bench.write(name, "")
    bench.prepare(no_speakers=True)
    assert "Passed over, as no part of the corpus: 21" in caplog.text
    assert "dictation.dss" in caplog.text
    listed = (bench.data / "passed_over.txt").read_text().splitlines()
    assert set(listed) == {str(bench.root / name) for name in names}


@pytest.mark.parametrize("place", [".", "work"])
def test_an_experiment_folder_inside_the_corpus_is_no_class(bench, place):
    bench.dir, bench.data = bench.root / place, bench.root / place / "data"
    for i in range(6):
        bench.clip(f"{'ab'[i % 2]}/{i}.wav")
    bench.write("labels.txt", "a\nb\n")
    first = bench.prepare(no_speakers=True)
    bench.clip(f"{place}/exp/x.wav")
    assert manifest.load(bench.data) == bench.prepare() == first


def test_split_folders_are_not_taken_for_classes(bench):
    for name in ("train/a/1.wav", "train/b/1.wav", "val/a/1.wav", "val/b/1.wav", "test/1.wav"):
        bench.clip(name)
    corpus = bench.prepare()
    assert (sorted(labels(corpus, "dev")), labels(corpus, "test")) == (["a", "b"], [None])


@pytest.fixture
def kaldi_dirs(bench):
    for split in ("train", "dev", "test"):
        path = bench.clip(f"wav/{split}.wav", seconds=1, rate=22050)
        entry = f"cat '{path}' |" if split == "dev" else f"wav/{split}.wav"
        bench.write(f"{split}/wav.scp", f"rec {entry}\n")
        bench.write(f"{split}/segments", f"{split}_b rec 0.41 -1\n{split}_a rec 0 0.4\n")
        bench.write(f"{split}/utt2spk", f"{split}_a {split}\n{split}_b {split}\n")
    bench.write("train/utt2label", "train_a sore throat\ntrain_b well\n")
    bench.write("dev/text", "dev_a sore throat\ndev_b well\n")
    return bench


def test_kaldi_data_directories(kaldi_dirs):
    corpus = kaldi_dirs.prepare()
    assert (labels(corpus, "dev"), labels(corpus, "test")) == (["sore throat", "well"], [None] * 2)
    assert [(u.id, u.seconds) for u in corpus.utterances[:2]] == [("dev_a", 0.4), ("dev_b", 0.59)]
    for utterance in corpus.utterances:
        assert datadir.validate(kaldi_dirs.data / utterance.split) == []
        written = datadir.read_sources(kaldi_dirs.data / utterance.split)[utterance.id]
        np.testing.assert_array_equal(audio.read(written), audio.read(utterance.source))


def test_kaldi_cuts_our_segments_and_we_read_its_features(kaldi_dirs, kaldi):
    kaldi_dirs.prepare()
    script = (
        f"{kaldi}/extract-segments scp:wav.scp segments ark:- | {kaldi}/compute-mfcc-feats "
        f"--sample-frequency=22050 ark:- ark,scp:$PWD/f.ark,f.scp"
    )
    subprocess.run(script, shell=True, cwd=kaldi_dirs.data / "dev", check=True, capture_output=True)
    entries = ark.read_scp(kaldi_dirs.data / "dev/f.scp")
    assert {key: len(ark.read(*at)) for key, at in entries.items()} == {"dev_a": 38, "dev_b": 57}


@pytest.fixture
def asr_dir(bench):
    """One data directory as a speech recogniser's recipe leaves it."""
    keys = [f"s{i}-{j}" for i in range(10) for j in range(2)]
    bench.write("wav.scp", "".join(f"{key} {bench.clip(f'{key}.wav')}\n" for key in keys))
    bench.write("utt2spk", "".join(f"{key} {key[:2]}\n" for key in keys))
    bench.write("text", "".join(f"{key} this is sentence {key}\n" for key in keys))
    bench.write("utt2dur", "".join(f"{key} 0.02\n" for key in keys))
    bench.write("utt2mic", "".join(f"{key} mic{key[-1]}\n" for key in keys))
    bench.write("spk2gender", "".join(f"s{i} {'fm'[i % 2]}\n" for i in range(10)))
    bench.write("spk2age", "".join(f"s{i} {20 + i}\n" for i in range(10)))
    return bench


def test_transcripts_are_no_labels_and_other_tables_are_columns(asr_dir):
    assert "text seems to hold transcripts. Add utt2label" in asr_dir.refusal()
    assert "has no table spk2sex" in asr_dir.refusal(columns={"label": "spk2sex"})
    last = asr_dir.prepare(columns={"label": "spk2gender"}).utterances[-1]
    assert (last.label, last.columns) == ("m", {"spk2age": "29", "utt2mic": "mic1"})
    last = asr_dir.prepare(columns={"label": "spk2age"}, target="number").utterances[-1]
    assert (last.label, last.columns) == ("29", {"spk2gender": "m", "utt2mic": "mic1"})


def test_perturbed_copies_stay_with_their_originals(asr_dir):
    asr_dir.write("utt2uniq", "s0-0 s0-0\ns5-0 s0-0\n")
    found = asr_dir.prepare(columns={"label": "utt2mic"}).utterances
    assert {u.speaker for u in found if u.group == "s0"} == {"s0", "s5"}


def test_labels_that_are_not_utf8_are_refused(kaldi_dirs):
    (kaldi_dirs.root / "train/utt2label").write_text("train_a боль\ntrain_b well\n", "cp1251")
    assert "utt2label is not in UTF-8" in kaldi_dirs.refusal()


def test_entries_of_a_wave_archive_are_read_and_written_as_kaldi_has_them(asr_dir):
    archive, entries, originals = b"", "", {}
    for path in sorted(asr_dir.root.glob("*.wav")):
        archive += f"{path.stem} ".encode()
        entries += f"{path.stem} wav.ark:{len(archive)}\n"
        archive += path.read_bytes()
        originals[path.stem] = audio.read(audio.Source(str(path)))
    (asr_dir.root / "wav.ark").write_bytes(archive)
    asr_dir.write("wav.scp", entries)
    asr_dir.prepare(columns={"label": "utt2mic"})
    assert datadir.validate(asr_dir.data / "train") == []
    for key, source in datadir.read_sources(asr_dir.data / "train").items():
        assert source.location.startswith(f"{asr_dir.root}/wav.ark:")
        np.testing.assert_array_equal(audio.read(source), originals[key])


def test_our_data_directories_are_a_corpus(bench):
    before = bench.prepare(bench.table(bench.rows())).utterances
    copy = shutil.move(bench.data, bench.root / "copy")
    after = bench.prepare(copy).utterances
    assert [(u.id, u.label, u.split) for u in after] == [(u.id, u.label, u.split) for u in before]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("wav.scp", "rec exit 1 |\n", "failed"),
        ("wav.scp", "rec a.wav\nrec b.wav\n", "listed twice"),
        ("segments", "train_a other 0 1\n", "not in wav.scp"),
        ("segments", "train_a rec 0 nan\n", "Correct the times"),
        ("segments", "train_a rec 0 1 A\n", "perhaps a channel"),
        ("segments", "train_a rec 0 1 -2\n", "Count channels from 0"),
        ("utt2label", "train_a well\n", "train_b has no label"),
        ("utt2label", "", "has no labels"),
        ("utt2spk", "train_a x\ntrain_b x\nghost x\n", "no audio for ghost"),
    ],
)
def test_faults_in_a_data_directory_are_named(kaldi_dirs, name, text, cause):
    kaldi_dirs.write(f"train/{name}", text)
    assert cause in kaldi_dirs.refusal()


@pytest.mark.parametrize(
    ("name", "edit", "cause"),
    [
        ("text", lambda rows: rows[::-1], "not sorted"),
        ("utt2label", lambda rows: rows[1:], "lacks s0-s0_0"),
        ("spk2utt", lambda rows: rows[1:], "does not match"),
        ("utt2spk", lambda rows: ["s0-s0_0 z", *rows[1:]], "sort differently"),
        ("wav.scp", lambda rows: [rows[0] + "x", *rows[1:]], "does not exist"),
    ],
)
def test_the_validator_finds_damage(bench, name, edit, cause):
    bench.prepare(bench.table(bench.rows()))
    path = bench.data / "train" / name
    path.write_text("\n".join(edit(path.read_text().splitlines())))
    assert cause in "".join(datadir.validate(path.parent))


def test_one_table_is_read_or_refused(bench):
    assert datadir.read_table(bench.write("utt2label", "a sore throat\n")) == {"a": "sore throat"}
    with pytest.raises(UserError, match="line 2: 'a' is listed twice"):
        datadir.read_table(bench.write("utt2label", "a x\na y\n"))
    with pytest.raises(UserError, match="utt2spk is missing"):
        datadir.read_table(bench.root / "utt2spk")


@given(st.lists(st.sampled_from([*b"ab \t\n\r|-1.\0\xff"])).map(bytes), st.booleans())
def test_any_bytes_give_sources_or_a_refusal(shared_bench, junk, in_segments):
    (shared_bench.root / "wav.scp").write_bytes(b"a a\n" if in_segments else b"a " + junk)
    (shared_bench.root / "segments").write_bytes(b"u a 0 " + (junk if in_segments else b"1"))
    with contextlib.suppress(UserError):
        source = datadir.read_sources(shared_bench.root)["u"]
        assert source.end is None or source.end > source.start


ARFF = (
    "@relation x\n\n@attribute name string\n@attribute a numeric\n@attribute 'b c' numeric\n"
    "@attribute class {C,NC}\n\n@data\n\n'test_0001.wav',1.5e-01,-2,?\n"
)


def test_features_agree_with_an_independent_arff_writer(bench):
    values = np.random.default_rng(0).normal(size=(3, 50)).astype(np.float32)
    names = ["train_0001.wav", "it's, a.wav", "devel_0001.wav"]
    features = [(f"f{i}", "NUMERIC") for i in range(50)]
    text = liac_arff.dumps(
        {
            "relation": "x",
            "attributes": [("name", "STRING"), *features, ("class", ["a, b", "C"])],
            "data": [
                [name, *row.tolist(), label]
                for name, row, label in zip(names, values, ["a, b", "C", None], strict=True)
            ],
        }
    )
    found = dict(arff.read_features([bench.write("x.arff", text)]))
    assert list(found) == names
    np.testing.assert_array_equal(list(found.values()), values)


@pytest.mark.parametrize(
    "text",
    [ARFF[:-3], ARFF.replace("-2", "?"), ARFF.replace("-2", "nan"), ARFF + ARFF[-30:], ARFF[:60]],
)
def test_damaged_features_are_refused(bench, text):
    with pytest.raises(UserError, match=r"x\.arff"):
        list(arff.read_features([bench.write("x.arff", text)]))


@given(st.integers(0, len(ARFF)), st.text("',\n\\\"%@? 1", max_size=3))
def test_any_arff_gives_features_or_a_refusal(shared_bench, at, junk):
    path = shared_bench.write("x.arff", ARFF[:at] + junk + ARFF[at + 1 :])
    with contextlib.suppress(UserError):
        assert all(np.isfinite(v).all() and v.ndim == 1 for _, v in arff.read_features([path]))
