import os
import subprocess

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from paraling.corpus import datadir, ids
from paraling.corpus.listing import Row
from paraling.io import audio
from paraling.io.audio import Source

NAMES = [
    *("a b.wav", "a  b.wav", "a_b.wav", " a b.wav", "x/a b.wav", "y/a b.wav", "1,2.wav"),
    *('it\'s "so".wav', "é/ü.wav", "$(touch ran).wav", "-v.wav", "touch ran |", "d |/e.wav"),
    *("take:12", "two\nlines.wav"),
]


@pytest.fixture
def awkward(bench, monkeypatch):
    monkeypatch.chdir(bench.root)
    rows = bench.rows()
    for name in NAMES:
        bench.clip(name)
    return bench.by_name(bench.table(rows + [rows[0] | {"file": name} for name in NAMES]))


def test_awkward_names_stay_distinct_files(bench, awkward):
    assert len({awkward[name].id for name in NAMES}) == len(NAMES)
    assert datadir.validate(bench.data / "train") == []
    sources = datadir.read_sources(bench.data / "train")
    for name in NAMES:
        expected = soundfile.read(bench.root / name, dtype="float32")[0]
        np.testing.assert_array_equal(audio.read(sources[awkward[name].id]), expected)
    assert not (bench.root / "ran").exists()


def test_kaldi_reads_awkward_names_as_files(bench, awkward, kaldi):
    command = [kaldi / "wav-to-duration", f"scp:{bench.data}/train/wav.scp", "ark,t:-"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    assert done.stdout.split()[::2] == [u.id for u in awkward.values() if u.split == "train"]
    assert not (bench.root / "ran").exists()


def test_ids_sort_as_kaldis_validator_demands(bench):
    rows = bench.rows()
    for i, row in enumerate(rows):
        row |= {"speaker": ["1", "13", "1-2", "1 2", "é", "z"][i // 2]}
        row["split"] = "dev" if row["speaker"] == "z" else "train"
    bench.prepare(bench.table(rows))
    script = "for f in wav.scp utt2spk spk2utt text; do sort -c $f; done; sort -c -k2 utt2spk"
    environment = os.environ | {"LC_ALL": "C"}
    subprocess.run(["sh", "-ec", script], cwd=bench.data / "train", env=environment, check=True)
    assert len((bench.data / "train/spk2utt").read_text().splitlines()) == 5


WORDS = st.text("a1-_ 2!é", max_size=3)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=30), st.randoms())
def test_ids_are_distinct_sorted_alike_and_free_of_row_order(pairs, random):
    rows = [
        Row("", str(i), Source(f"/{i}/{stem}.wav"), speaker=speaker)
        for i, (speaker, stem) in enumerate(pairs)
    ]

    def assign():
        return sorted(zip(*ids.assign(rows, [""] * len(rows)), [r.name for r in rows], strict=True))

    found = assign()
    keys, speakers, names = zip(*found, strict=True)
    assert len(set(keys)) == len(rows)
    assert all(word.split() == [word] for word in keys + speakers)
    assert list(speakers) == sorted(speakers, key=str.encode)
    originals = [pairs[int(name)][0] or int(name) for name in names]
    assert (
        len(set(speakers)) == len(set(originals)) == len({*zip(speakers, originals, strict=True)})
    )
    random.shuffle(rows)
    assert assign() == found


def test_mixed_rates_and_degenerate_clips_pass(bench):
    rows = bench.rows()
    soundfile.write(bench.root / rows[0]["file"], np.full((960, 2), 0.5), 96000)
    for row in rows[1:6]:
        soundfile.write(bench.root / row["file"], np.zeros(80), 8000)
    first, second, *_ = bench.prepare(bench.table(rows)).utterances
    assert (first.id, first.rate, first.seconds) == ("s0-s0_0", 96000, 0.01)
    assert first.level == pytest.approx(-6, abs=0.2)
    assert (second.rate, second.level) == (8000, -120)


def test_skip_bad_leaves_files_out_and_lists_them(bench, caplog):
    rows = bench.rows()
    path = bench.root / rows[0]["file"]
    path.write_bytes(path.read_bytes()[:-100])
    soundfile.write(bench.root / rows[1]["file"], [np.nan], 16000, "FLOAT")
    assert "--skip-bad" in bench.refusal(bench.table(rows))
    corpus = bench.prepare(skip_bad=True)
    assert {u.name for u in corpus.utterances} == {row["file"] for row in rows[2:]}
    assert "s0_0.wav is cut off" in caplog.text
    assert "s0_1.wav holds NaN" in caplog.text
    assert corpus.notes == ("Clips left out as unusable: 2.",)


def test_the_same_audio_is_refused_across_splits(bench):
    rows = bench.rows()
    bench.clip("copy.flac", like=rows[0]["file"])
    message = bench.refusal(bench.table([*rows, rows[4] | {"file": "copy.flac"}]))
    assert "audio/s0_0.wav (train) and copy.flac (test)" in message


def test_the_same_audio_is_reported_within_a_split(bench, caplog):
    rows = bench.rows()
    bench.clip(rows[1]["file"], like=rows[0]["file"])
    corpus = bench.prepare(bench.table(rows))
    assert "audio/s0_0.wav (label 'cold') and audio/s0_1.wav (label 'well')" in caplog.text
    assert "more than once" in corpus.notes[0]
