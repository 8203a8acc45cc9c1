"""Ways in which one voice or sound could reach both sides of a split."""

import csv
import shutil

import numpy as np
import pytest
import soundfile

from paraling.corpus import datadir, demo


def windows(bench, recordings=6, hop=0.5):
    """Windows of a second, with the classes in turn."""
    rows = []
    for r in range(recordings):
        bench.clip(f"night{r}.wav", seconds=4)
        for i in range(4):
            times = {"start": hop * i, "end": hop * i + 1}
            rows.append({"file": f"night{r}.wav", "label": "ab"[i % 2], **times})
    return rows


@pytest.mark.parametrize("role", ["speaker", "label", "fold"])
@pytest.mark.parametrize(
    ("usual", "other"), [("3", "003"), ("3", "3.0"), ("p3", "P03"), ("3", "３")]
)
def test_one_number_typed_in_two_ways_is_refused(bench, role, usual, other):
    rows = [row | {"fold": row["split"]} for row in bench.rows()]
    first = rows[0][role]
    rows = [row | {role: usual} if row[role] == first else row for row in rows]
    rows[4][role] = other
    message = bench.refusal(bench.table(rows))
    assert f"The {role} '{other}' ({bench.root}/labels.tsv, row 6) differs only in how" in message
    assert f"'{usual}' (as in {bench.root}/labels.tsv, row 2)" in message


def test_different_numbers_are_different_speakers(bench):
    names = ["3", "30", "3.03", "3.3", "2E1", "20"]
    rows = [row | {"speaker": names[i // 2]} for i, row in enumerate(bench.rows())]
    assert {u.speaker for u in bench.prepare(bench.table(rows)).utterances} == set(names)


@pytest.mark.parametrize("role", ["split", "fold"])
def test_overlapping_windows_are_refused_across_given_parts(bench, role):
    parts = ["train", "train", "dev", "test"]
    rows = [row | {role: parts[i % 4]} for i, row in enumerate(windows(bench))]
    message = bench.refusal(bench.table(rows))
    assert f"one {role}: night0.wav[0.5-1.5] (train) and night0.wav[1-2] (dev)" in message


def test_a_window_overlaps_its_whole_file_even_through_a_link(bench):
    rows = [{"start": "", "end": ""} | row for row in bench.rows()]
    bench.clip(rows[0]["file"], seconds=1)
    (bench.root / "link.wav").symlink_to(bench.root / rows[0]["file"])
    rows[4] |= {"file": "link.wav", "start": 0.5, "end": 0.7}
    assert "audio/s0_0.wav (train) and link.wav (test)" in bench.refusal(bench.table(rows))


def test_windows_that_only_touch_may_be_parted_and_the_results_say_so(bench):
    parts = ["train", "train", "dev", "test"]
    rows = [row | {"split": parts[i % 4]} for i, row in enumerate(windows(bench, hop=0.999))]
    (note,) = bench.prepare(bench.table(rows)).notes
    assert note.startswith("Recordings with segments in more than one split or fold: 6.")


@pytest.mark.parametrize("hop", [0.5, 1])
def test_without_speakers_made_splits_keep_a_recording_whole(bench, hop):
    corpus = bench.prepare(bench.table(windows(bench, hop=hop)), no_speakers=True)
    assert len({(u.source.location, u.split, u.group) for u in corpus.utterances}) == 6
    assert len({u.group for u in corpus.utterances}) == 6
    assert corpus.split_note.endswith("divided it by recording.")


def test_one_recording_cannot_be_divided_without_speakers(bench):
    assert "too few recordings" in bench.refusal(bench.table(windows(bench, 1)), no_speakers=True)


@pytest.mark.parametrize(("hop", "groups"), [(0.5, 6), (1, 12)])
def test_speakers_who_talk_over_each_other_stay_together(bench, hop, groups):
    rows = [row | {"speaker": i // 2} for i, row in enumerate(windows(bench, hop=hop))]
    corpus = bench.prepare(bench.table(rows))
    assert len({(u.group, u.split) for u in corpus.utterances}) == groups
    assert len({u.group for u in corpus.utterances}) == groups


@pytest.fixture(scope="module")
def voices(tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices") / "demo"
    demo.make("cold", folder, clips=12, seconds=2)
    return sorted((folder / "wav").iterdir())


def with_copy(bench, voices, suffix, gain, **copy):
    """Rows of synthetic voices, and one more for an altered copy of the first."""
    rows = bench.rows()
    for row, voice in zip(rows, voices, strict=True):
        shutil.copy(voice, bench.root / row["file"])
    samples, rate = soundfile.read(voices[0])
    soundfile.write(bench.root / f"copy{suffix}", gain * samples, rate)
    return [*rows, rows[0] | {"file": f"copy{suffix}"} | copy]


@pytest.mark.parametrize(("suffix", "gain"), [(".mp3", 1), (".wav", 0.3)])
def test_a_converted_or_quieter_copy_is_refused_across_splits(bench, voices, suffix, gain):
    rows = with_copy(bench, voices, suffix, gain, speaker="s2", split="test")
    assert f"audio/s0_0.wav (train) and copy{suffix} (test)" in bench.refusal(bench.table(rows))


def test_a_converted_copy_joins_the_group_of_its_original(bench, voices):
    rows = with_copy(bench, voices, ".mp3", 1, speaker="s5")
    found = bench.prepare(bench.table(rows, without=["split"])).utterances
    assert {u.speaker: u.group for u in found} == {f"s{i}": f"s{i % 5}" for i in range(6)}
    assert len({u.split for u in found if u.group == "s0"}) == 1


def test_silences_tie_no_speakers_together(bench):
    rows = bench.rows(split=False)
    for row in rows[::2]:
        soundfile.write(bench.root / row["file"], np.zeros(320), 16000)
    assert all(u.group == u.speaker for u in bench.prepare(bench.table(rows)).utterances)


def test_copies_with_conflicting_labels_are_counted_listed_and_can_be_left_out(bench, caplog):
    rows = bench.rows(12)
    for copy, original in ((1, 0), (7, 6), (18, 12)):
        bench.clip(rows[copy]["file"], like=rows[original]["file"])
    (note,) = bench.prepare(bench.table(rows)).notes
    assert "more than once: 3, of which 2 under conflicting labels" in note
    assert caplog.text.count("same audio") == 1
    with (bench.data / "copies.tsv").open() as stream:
        listed = {r["file"]: r["labels_conflict"] for r in csv.DictReader(stream, delimiter="\t")}
    conflicts = {0: "yes", 1: "yes", 6: "yes", 7: "yes", 12: "no", 18: "no"}
    assert listed == {rows[i]["file"]: conflict for i, conflict in conflicts.items()}

    corpus = bench.prepare(skip_bad=True)
    left_out = {row["file"] for row in rows} - {u.name for u in corpus.utterances}
    assert left_out == {rows[i]["file"] for i in (0, 1, 6, 7)}
    assert corpus.notes == (
        "Clips left out as copies with conflicting labels: 4.",
        "Recordings that occur more than once: 1.",
    )


def test_declared_and_unknown_speakers_differ_in_the_data_directories(bench, caplog):
    def pairs():
        assert datadir.validate(bench.data / "train") == []
        return [line.split() for line in (bench.data / "train/utt2spk").read_text().splitlines()]

    assert not bench.prepare(bench.table(bench.rows(), without=["speaker"])).by_clip
    assert all(utterance == speaker for utterance, speaker in pairs())
    with caplog.at_level("INFO"):
        assert bench.prepare(no_speakers=True).by_clip
    assert all(speaker == f"speaker-{utterance}" for utterance, speaker in pairs())
    assert "train 4 clips, 0.0 min: cold 2, well 2" in caplog.text


def test_the_note_on_made_splits_stands_apart(bench):
    rows = [row | {"split": row["split"].replace("dev", "train")} for row in bench.rows()]
    corpus = bench.prepare(bench.table(rows))
    assert (corpus.notes, corpus.own_test) == ((), True)
    assert "no dev split" in corpus.split_note
    assert not bench.prepare(bench.table(rows, without=["split"])).own_test
