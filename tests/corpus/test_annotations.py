"""Long recordings with annotation files. Praat itself writes the TextGrids."""

import parselmouth
import pytest
from parselmouth.praat import call

EVENTS = [(0.25, 0.5, "ronflé"), (1.0, 1.5, 'a "cough"'), (1.5, 1.75, "ronflé")]
FOUND = [(f"n{n}.wav", *event) for n in range(3) for event in EVENTS]


def textgrid(path, tiers=None, form="TEXT"):
    tiers = tiers or {"events": EVENTS}
    grid = call("Create TextGrid", 0, 2, " ".join(["marks", *tiers, "unused"]), "marks")
    call(grid, "Insert point", 1, 0.3, "door")
    for number, intervals in enumerate(tiers.values(), start=2):
        for time in sorted({time for *times, _ in intervals for time in times} - {0, 2}):
            call(grid, "Insert boundary", number, time)
        for start, end, text in intervals:
            place = call(grid, "Get interval at time", number, (start + end) / 2)
            call(grid, "Set interval text", number, place, text)
    path.parent.mkdir(exist_ok=True, parents=True)
    grid.save(str(path.with_suffix(".TextGrid")), getattr(parselmouth.Data.FileFormat, form))


def elan(path, participant="", media="", origin=0):
    """Turns in time, with their labels in a tier that depends on them, as in ACLEW's scheme."""
    slots = turns = labels = ""
    for i, (start, end, text) in enumerate(EVENTS):
        for slot, time in ((2 * i, start), (2 * i + 1, end)):
            slots += f'<TIME_SLOT TIME_SLOT_ID="ts{slot}" TIME_VALUE="{time * 1000 - origin:.0f}"/>'
        turns += (
            f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{i}" TIME_SLOT_REF1="ts{2 * i}" '
            f'TIME_SLOT_REF2="ts{2 * i + 1}"><ANNOTATION_VALUE/></ALIGNABLE_ANNOTATION>'
            "</ANNOTATION>"
        )
        labels += (
            f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="a1{i}" ANNOTATION_REF="a{i}">'
            f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
        )
    link = f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/old/{media}" TIME_ORIGIN="{origin}"/>'
    path.with_suffix(".eaf").write_text(
        '<?xml version="1.0" encoding="UTF-8"?><ANNOTATION_DOCUMENT VERSION="3.0" '
        'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="e">'
        f"<HEADER>{link if media else ''}</HEADER><TIME_ORDER>{slots}</TIME_ORDER>"
        f'<TIER TIER_ID="turns" LINGUISTIC_TYPE_REF="t">{turns}</TIER>'
        f'<TIER TIER_ID="kind@{participant}" PARTICIPANT="{participant}" PARENT_REF="turns" '
        f'LINGUISTIC_TYPE_REF="k">{labels}</TIER></ANNOTATION_DOCUMENT>',
        encoding="utf-8",
    )


def audacity(path, encoding="utf-8", point=".", newline="\n"):
    text = "".join(f"{a:f}\t{b:f}\t{text}\n\\\t100.0\t900.0\n" for a, b, text in EVENTS)
    path.with_suffix(".txt").write_text(text.replace(".", point), encoding, newline=newline)


WRITERS = {
    "TextGrid": textgrid,
    "short TextGrid": lambda path: textgrid(path, form="SHORT_TEXT"),
    "ELAN": elan,
    "ELAN with a time origin": lambda path: elan(path, media=path.name, origin=200),
    "ELAN under another name": lambda path: elan(path.with_stem(f"v{path.stem}"), media=path.name),
    "Audacity": audacity,
    "Audacity from Windows": lambda path: audacity(path, "cp1252", ",", "\r\n"),
    "Audacity in UTF-16": lambda path: audacity(path, "utf-16"),
}


def nights(bench, write=textgrid, name="n{}.wav"):
    for n in range(3):
        write(bench.clip(name.format(n), seconds=2))


def events(corpus):
    return sorted(
        (u.source.location.rpartition("/")[2], u.source.start, u.source.end, u.label)
        for u in corpus.utterances
    )


@pytest.mark.parametrize("form", WRITERS)
def test_each_labelled_interval_is_a_clip(bench, form):
    nights(bench, WRITERS[form])
    corpus = bench.prepare(speaker_pattern=r"(n\d)")
    assert events(corpus) == FOUND
    assert corpus.utterances[0].name == "n0.wav[0.25-0.5]"
    assert len({(u.speaker, u.split) for u in corpus.utterances}) == 3


def test_speakers_are_needed_or_else_each_recording_has_its_own(bench):
    nights(bench)
    assert "names no speakers" in bench.refusal()
    utt2spk = bench.write("who", "n0.wav ann\nn1 bob\nn2.wav cy\n")
    assert {u.speaker for u in bench.prepare(utt2spk=str(utt2spk)).utterances} == {
        "ann",
        "bob",
        "cy",
    }
    assert len({u.group for u in bench.prepare(no_speakers=True).utterances}) == 3


def test_elans_participants_are_the_speakers_and_a_pattern_names_their_tiers(bench):
    nights(bench, lambda path: elan(path, participant=path.stem.upper()))
    assert "Give --tier" in bench.refusal()
    corpus = bench.prepare(tier="kind@*")
    assert events(corpus) == FOUND
    assert {u.speaker for u in corpus.utterances} == {"N0", "N1", "N2"}


def test_several_tiers_need_a_choice_and_one_may_name_the_speakers(bench):
    nights(bench, lambda path: textgrid(path, {"events": EVENTS, "who": [(0, 2, path.stem)]}))
    assert "'events' (9 intervals), 'who' (3 intervals)" in bench.refusal(no_speakers=True)
    assert "'evnts' is in no annotation file" in bench.refusal(tier="evnts")
    assert "'marks' has no labelled intervals" in bench.refusal(tier="marks")
    corpus = bench.prepare(columns={"speaker": "who"})
    assert events(corpus) == FOUND
    assert {u.speaker for u in corpus.utterances} == {"n0", "n1", "n2"}


def test_annotations_may_lie_in_folders_of_their_own(bench):
    for who in ("ann", "bob", "cy"):
        bench.clip(f"audio/{who}/night.wav", seconds=2)
        textgrid(bench.root / f"grids/{who}/night", {"events": [*EVENTS, (1.8, 2, who)]})
    rename = dict.fromkeys(["ann", "bob", "cy"], "")
    corpus = bench.prepare(columns={"speaker": "folder"}, map=rename)
    assert len(corpus.utterances) == 9
    assert all(f"/audio/{u.speaker}/" in u.source.location for u in corpus.utterances)


def test_folders_named_for_splits_give_them(bench):
    for split in ("train", "devel"):
        audacity(bench.clip(f"{split}/night.wav", seconds=2))
    assert {u.name[:5]: u.split for u in bench.prepare().utterances} == {
        "train": "train",
        "devel": "dev",
    }


def test_class_folders_stay_classes_until_a_tier_is_named(bench):
    for label in ("cold", "well"):
        nights(bench, name=label + "/n{}.wav")
    assert {u.label for u in bench.prepare(no_speakers=True).utterances} == {"cold", "well"}
    assert {u.label for u in bench.prepare(tier="events").utterances} == {"ronflé", 'a "cough"'}


def test_faults_are_named_and_can_be_skipped(bench, caplog):
    nights(bench)
    for name, form in (("cut", "SHORT_TEXT"), ("binary", "BINARY")):
        textgrid(bench.clip(f"{name}.wav", seconds=2), form=form)
    cut = bench.root / "cut.TextGrid"
    cut.write_text(cut.read_text("utf-16").partition("1.75")[0], "utf-8")
    textgrid(bench.root / "orphan")
    textgrid(bench.clip("other.wav", seconds=2), {"sounds": EVENTS})
    textgrid(bench.clip("short.wav", seconds=0.6))
    bench.write("broken.eaf", "<ANNOTATION_DOCUMENT>")
    bench.clip("unlabelled.wav")
    message = bench.refusal(no_speakers=True, tier="events")
    for cause in (
        "cut.TextGrid does not hold the intervals",
        "binary.TextGrid is not a TextGrid",
        "orphan.TextGrid has no recording",
        "other.TextGrid has no tier 'events'",
        "short.wav from 1 s to 1.5 s is not within the recording",
        "broken.eaf is not an ELAN file",
    ):
        assert cause in message
    assert "unlabelled.wav" in caplog.text
    corpus = bench.prepare(no_speakers=True, tier="events", skip_bad=True)
    assert events(corpus) == [*FOUND, ("short.wav", *EVENTS[0])]


def test_a_point_label_is_no_clip(bench, caplog):
    nights(bench, audacity)
    bench.write("n0.txt", "0.5\t0.5\tdoor\n" + (bench.root / "n0.txt").read_text("utf-8"))
    assert events(bench.prepare(no_speakers=True)) == FOUND
    assert "'door' at 0.5 s, a point" in caplog.text


def test_one_recording_annotated_in_two_formats_is_refused(bench):
    nights(bench)
    audacity(bench.root / "n0")
    assert "annotate one recording" in bench.refusal(no_speakers=True, tier="events,labels")


def test_an_edited_annotation_is_read_again(bench):
    nights(bench, audacity)
    bench.prepare(no_speakers=True)
    bench.write("n0.txt", (bench.root / "n0.txt").read_text("utf-8") + "1.8\t2\tronflé\n")
    assert len(bench.prepare("").utterances) == 10
