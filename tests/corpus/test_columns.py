"""The columns that choose a stretch or a channel of a recording."""

import subprocess

import numpy as np
import openpyxl
import pytest
import soundfile

from paraling.corpus import datadir, inputs
from paraling.corpus.options import Options, parse_columns
from paraling.errors import UserError
from paraling.io import audio


def spans(bench, header, cells, columns=""):
    table = bench.write("t.tsv", f"file\t{header}\na.wav\t{cells}\n".replace("|", "\t"))
    (row,) = inputs.read([str(table)], Options(columns=parse_columns(columns)))
    return row.source.start, row.source.end


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("start|stop", "1.2|62"),
        ("start|duration", "1.2|60.8"),
        ("onset|offset", "1.2|62"),
        ("onset|duration", "1.2|60.8"),
        ("Begin Time (s)|End Time (s)", "1.2|62"),
        ("start_time|end_time|duration", "1.2|62|999"),
        ("tmin|tmax", "1,2|62"),
        ("start|end", "１．２|６２"),
        ("start_ms|end_ms", "1200|62000"),
        ("start|end|start_sample", "1.2|62|19200"),
        ("start|end", "0 days 00:00:01.200000|0 days 00:01:02"),
        ("start|end", "0:00:01.200000|1:02"),
    ],
)
def test_the_usual_names_and_notations_of_times_are_read(bench, header, cells):
    assert spans(bench, header, cells) == (1.2, 62)


def test_audformats_whole_file_is_read(bench):
    assert spans(bench, "start|end", "0 days|NaT") == (0, None)


@pytest.mark.parametrize(
    ("header", "cells"),
    [("duration", "3"), ("onset", "sudden"), ("age_at_onset", "31"), ("gender|weekend", "1|0")],
)
def test_other_columns_cut_nothing(bench, header, cells):
    assert spans(bench, header, cells) == (0, None)


@pytest.mark.parametrize(
    ("header", "cells", "columns", "span"),
    [
        ("start", "2", "end=", (2, None)),
        ("start", "2", "start=", (0, None)),
        ("offset|duration", "2|3", "start=offset", (2, 5)),
        ("cough_start|cough_end", "2|3", "start=cough_start,end=cough_end", (2, 3)),
        ("cough_start|cough_end", "2|3", "start=,end=", (0, None)),
        ("seg_start|end", "2|3", "start=seg_start", (2, 3)),
        ("from|to", "2|3", "start=from,end=to", (2, 3)),
    ],
)
def test_unclear_times_are_refused_with_the_option_that_settles_them(
    bench, header, cells, columns, span
):
    with pytest.raises(UserError) as refusal:
        spans(bench, header, cells)
    assert f"--columns {columns}" in str(refusal.value).replace("'", "")
    assert spans(bench, header, cells, columns) == span


@pytest.mark.parametrize("error", ["#N/A", "#REF!"])
@pytest.mark.parametrize("role", ["start", "end"])
def test_an_error_in_a_workbook_is_no_empty_time(bench, role, error):
    rows = [row | {"start": 0, "end": 0.01} for row in bench.rows()]
    rows[3][role] = error
    book = openpyxl.Workbook()
    for cells in (rows[0], *(row.values() for row in rows)):
        book.active.append(list(cells))
    assert "e" in {cell.data_type for cell in book.active[5]}
    book.save(bench.root / "labels.xlsx")
    assert f"row 5: its {role} is the spreadsheet error {error}" in bench.refusal()


def calls(bench, names):
    """Stereo files with a speaker on each side, and each side's samples by speaker."""
    rng, rows, sides = np.random.default_rng(0), [], {}
    for call, split in enumerate(["train", "dev", "test"]):
        samples = rng.integers(-3000, 3000, (1600, 2), dtype=np.int16)
        soundfile.write(bench.root / f"call{call}.wav", samples, 16000)
        for side, name in enumerate(names):
            sides[speaker := f"s{call}{side}"] = samples[:, side] / 32768
            row = {"file": f"call{call}.wav", "label": "xy"[side], "speaker": speaker}
            rows.append(row | {"split": split, "channel": name})
    return rows, sides


@pytest.mark.parametrize("names", ["01", "12", "AB", "LR", ("left", "Right"), ("0.0", "1.0")])
def test_a_channel_column_gives_that_side_alone(bench, names):
    rows, sides = calls(bench, names)
    found = bench.by_name(bench.table(rows))
    assert len(found) == 6
    assert found["call0.wav[channel 1]"].speaker == "s01"
    for utterance in found.values():
        assert datadir.validate(bench.data / utterance.split) == []
        written = datadir.read_sources(bench.data / utterance.split)[utterance.id]
        for source in (utterance.source, written):
            np.testing.assert_array_equal(audio.read(source), sides[utterance.speaker])


def test_kaldi_cuts_the_same_channel_from_our_data_directories(bench, kaldi):
    rows, sides = calls(bench, "AB")
    bench.prepare(bench.table(rows))
    command = [kaldi / "extract-segments", "scp:wav.scp", "segments", "ark,scp:w.ark,w.scp"]
    subprocess.run(command, cwd=bench.data / "dev", check=True, capture_output=True)
    entries = dict(line.split() for line in (bench.data / "dev/w.scp").read_text().splitlines())
    assert len(entries) == 2
    for key, entry in entries.items():
        samples = audio.read(audio.Source(f"{bench.data}/dev/{entry}"))
        np.testing.assert_array_equal(samples, sides[key[:3]])


def test_the_two_sides_of_a_call_do_not_overlap_but_their_mixture_meets_both(bench):
    rows, _ = calls(bench, "01")
    rows[3]["split"], rows[5]["split"] = "test", "dev"
    assert len({u.group for u in bench.prepare(bench.table(rows)).utterances}) == 6
    rows[3]["channel"] = ""
    assert "overlap" in bench.refusal(bench.table(rows))


def test_a_channel_that_may_count_from_0_or_1_is_refused(bench):
    rows, _ = calls(bench, "1")
    assert "counted from 0 or from 1" in bench.refusal(bench.table(rows))


def test_a_channel_column_may_describe_the_line_instead(bench):
    rows = [row | {"channel": ["phone", "studio"][i % 2]} for i, row in enumerate(bench.rows())]
    first = bench.prepare(bench.table(rows)).utterances[0]
    assert (first.source.channel, first.columns) == (None, {"channel": "phone"})
    bench.table([row | {"channel": 1 + i % 3} for i, row in enumerate(rows)])
    assert "channel 3 is not in its files" in bench.refusal(skip_bad=True)
    assert bench.prepare(columns=parse_columns("channel=")).utterances[0].source.channel is None
