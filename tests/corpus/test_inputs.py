"""Corpora as the programs that use a saved model take them."""

import pytest

from paraling.corpus import build, inputs
from paraling.corpus.options import Options
from paraling.errors import UserError


def read(*arguments, plain_folders=False, **options):
    return inputs.read([str(a) for a in arguments], Options(**options), plain_folders)


def test_files_keep_their_names_and_order_even_if_missing(bench, monkeypatch):
    monkeypatch.chdir(bench.root)
    bench.clip("b.wav")
    assert [row.name for row in read("./b.wav", "gone.wav")] == ["./b.wav", "gone.wav"]


def test_speaker_options_hold_for_single_files_too(bench):
    files = [bench.clip(name) for name in ("ann_1.wav", "bob_1.wav")]
    assert [row.speaker for row in read(*files, speaker_pattern="(.*)_")] == ["ann", "bob"]
    who = str(bench.write("who", "bob_1 b\n"))
    assert [row.speaker for row in read(*files, utt2spk=who)] == ["", "b"]


def test_a_folder_gives_its_audio_and_names_the_rest(bench, caplog):
    paths = [str(bench.clip(name)) for name in ("a/1.wav", "b/2.wav")]
    bench.write("b/3.dss", "")
    assert [(row.name, row.label) for row in read(bench.root)] == [(paths[0], "a"), (paths[1], "b")]
    assert "b/3.dss" in caplog.text
    paths.append(str(bench.clip("loose.wav")))
    assert [(row.name, row.label) for row in read(bench.root)] == [(path, "") for path in paths]


def test_a_table_needs_no_labels_and_not_every_speaker(bench):
    rows = [row | {"age": "30"} for row in bench.rows()]
    rows[0]["speaker"] = ""
    table = bench.table(rows, without=["label"])
    for found in (read(table), read(bench.root)):
        assert [(r.name, r.speaker) for r in found] == [(r["file"], r["speaker"]) for r in rows]
        assert found[0].columns == {"age": "30"}
    assert read(bench.root, plain_folders=True)[0].name == str(bench.root / rows[0]["file"])


def test_a_data_directory_needs_only_a_wav_scp(bench):
    bench.write("d/wav.scp", f"one {bench.clip('a.wav')}\n")
    (row,) = read(bench.root / "d", plain_folders=True)
    assert (row.name, row.source.location, row.label) == ("one", str(bench.root / "a.wav"), "")


def test_json_is_refused_with_what_is_accepted(bench):
    path = bench.write("clips.json", '[\n {"file": "a.wav", "label": "x"}\n]')
    assert "is not a corpus. Give a TSV, CSV or xlsx table" in bench.refusal(path)
    with pytest.raises(UserError, match="is not a corpus"):
        read(path)


def test_for_testing_takes_every_labelled_clip_whatever_its_split(bench):
    rows = bench.rows()
    rows[1]["label"] = ""
    options = Options(str(bench.table(rows, without=["speaker"])), map={"cold": "well"})
    corpus = build.for_testing(options, bench.dir, 1)
    assert {(u.split, u.label) for u in corpus.utterances} == {("test", "well")}
    assert (len(corpus.utterances), corpus.speakers_known) == (11, False)
    assert "Clips left out for lack of a label: 1." in corpus.notes


def test_for_testing_refuses_bad_audio_and_a_corpus_without_labels(bench):
    rows = bench.rows()
    (bench.root / rows[0]["file"]).unlink()
    with pytest.raises(UserError, match=r"s0_0\.wav does not exist"):
        build.for_testing(Options(str(bench.table(rows))), bench.dir, 1)
    with pytest.raises(UserError, match="No clip has a label"):
        build.for_testing(Options(str(bench.table([rows[1] | {"label": "?"}]))), bench.dir, 1)
