import shutil
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from paraling.corpus import division
from paraling.corpus.listing import Row, rows_by
from paraling.corpus.options import Options
from paraling.errors import UserError
from paraling.io.audio import Source


def divide(clips):
    """The split of each (number, speaker, label, audio)."""
    rows = [Row("", "", Source(f"/{i}.wav"), label, who) for i, who, label, _ in clips]
    facts = {Source(f"/{i}.wav"): SimpleNamespace(digest=str(sound)) for i, *_, sound in clips}
    ties = [
        *rows_by(rows, lambda row: row.speaker).values(),
        *rows_by(rows, lambda row: facts[row.source].digest).values(),
    ]
    division.complete(rows, facts, ties, "class", speakers_known=True)
    return {clip[0]: row.split for clip, row in zip(clips, rows, strict=True)}


@given(
    st.lists(st.tuples(st.sampled_from("abcdefghij"), st.sampled_from("xyz")), max_size=40),
    st.randoms(),
)
def test_made_splits_share_no_speaker_and_ignore_order_and_class_names(pairs, random):
    pairs += [(who, label) for who in "abcde" for label in "xy"]
    clips = [(i, who, label, i) for i, (who, label) in enumerate(pairs)]
    split = divide(clips)
    assert len({(who, split[i]) for i, who, *_ in clips}) == len({who for who, _ in pairs})
    assert {label for i, _, label, _ in clips if split[i] == "train"} == {p[1] for p in pairs}
    assert set(split.values()) == {"train", "dev", "test"}
    random.shuffle(clips)
    renamed = dict(zip("xyz", "cab", strict=True))
    assert divide([(i, who, renamed[label], sound) for i, who, label, sound in clips]) == split


def test_made_splits_are_stratified():
    split = divide([(i, str(i), "rare" if i < 20 else "usual", i) for i in range(200)])
    assert Counter(split[i] for i in range(20)) == {"train": 12, "dev": 4, "test": 4}
    assert Counter(split.values()) == {"train": 120, "dev": 40, "test": 40}


def test_copies_under_different_speakers_stay_together():
    split = divide([(i, str(i), "xy"[i % 2], i % 20) for i in range(40)])
    assert all(split[i] == split[i + 20] for i in range(20))


def test_three_speakers_a_class_are_enough_and_two_are_refused():
    clips = [(i, str(i), "xy"[i % 2], i) for i in range(6)]
    assert set(Counter(divide(clips).values()).values()) == {2}
    with pytest.raises(UserError, match=r"at least 3 for each class, and 'y' has 2\."):
        divide(clips[:5])


@given(
    st.lists(st.lists(st.sampled_from("abcdef"), max_size=30), min_size=2, max_size=4), st.randoms()
)
@example([list("bbbcd"), list("a" * 10 + "b" * 10 + "d")], None)
def test_three_speakers_a_class_are_enough_however_they_overlap(classes, random):
    pairs = []
    for label, voices in enumerate(classes):
        extra = random.sample("abcdef", 3) if len(set(voices)) < 3 else []
        pairs += [(who, str(label)) for who in voices + extra]
    split = divide([(i, who, label, i) for i, (who, label) in enumerate(pairs)])
    held = Counter(part for part, _ in {(split[i], label) for i, (_, label) in enumerate(pairs)})
    assert held["train"] == len(classes)
    assert min(held["dev"], held["test"]) >= 2


def test_splits_are_not_made_without_speakers(bench):
    message = bench.refusal(bench.table(bench.rows(split=False), without=["speaker"]))
    for option in ("--columns", "--speaker-pattern", "--utt2spk", "--no-speakers"):
        assert option in message


def test_every_source_of_speakers_gives_the_same_splits(bench):
    rows = bench.rows(10, split=False)
    expected = bench.prepare(bench.table(rows)).utterances
    bench.table(rows, without=["speaker"])
    assert bench.prepare(speaker_pattern=r"^(x)|^(s\d+)_").utterances == expected
    for key in (lambda file: file, lambda file: file[6:], lambda file: file[6:-4]):
        path = bench.write("who", "".join(f"{key(r['file'])} {r['speaker']}\n" for r in rows))
        shutil.rmtree(bench.dir)
        assert bench.prepare(utt2spk=str(path)).utterances == expected


def test_clips_that_a_speaker_option_misses_are_named(bench):
    bench.table(bench.rows(), without=["speaker"])
    assert "s5_11.wav does not match" in bench.refusal(speaker_pattern="(s[0-4])")
    assert "s5_11.wav is not in" in bench.refusal(utt2spk=str(bench.write("who", "s0_0 a\n")))


def test_no_speakers_gives_each_clip_its_own(bench):
    bench.table(bench.rows(split=False), without=["speaker"])
    corpus = bench.prepare(no_speakers=True)
    assert corpus.speakers_known
    assert len({u.speaker for u in corpus.utterances}) == 12
    assert "declared" in corpus.notes[0]


def test_a_corpus_with_its_own_split_needs_no_speakers(bench):
    corpus = bench.prepare(bench.table(bench.rows(), without=["speaker"]))
    assert not corpus.speakers_known
    assert all(u.speaker == u.id for u in corpus.utterances)


def test_without_speakers_the_corpuss_own_folds_stay_whole(bench):
    rows = [row | {"fold": row["split"]} for row in bench.rows()]
    corpus = bench.prepare(bench.table(rows, without=["speaker", "split"]))
    assert len({(u.fold, u.split) for u in corpus.utterances}) == 3
    assert len({u.split for u in corpus.utterances}) == 3


def test_a_missing_dev_is_taken_from_train(bench):
    rows = [row | {"split": row["split"].replace("dev", "train")} for row in bench.rows()]
    splits = {u.speaker: u.split for u in bench.prepare(bench.table(rows)).utterances}
    assert (splits.pop("s2"), splits.pop("s5")) == ("test", "test")
    assert Counter(splits.values()) == {"train": 3, "dev": 1}


@pytest.mark.parametrize(
    "options",
    [{"speaker_pattern": "("}, {"speaker_pattern": "s"}, {"no_speakers": True, "utt2spk": "x"}],
)
def test_bad_speaker_options_are_refused(options):
    with pytest.raises(UserError, match="--speaker-pattern"):
        Options(**options)
