import contextlib
import datetime
import unicodedata

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from paraling.corpus import forms, sheets
from paraling.corpus.options import Options, parse_columns
from paraling.errors import UserError

SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "semicolons": lambda text: text.replace("\t", ";"),
    "commas": lambda text: text.replace("\t", ","),
    "empty rows": lambda text: text.replace("\n", "\n\n\t\t\t\n"),
    "title": lambda text: "Visits, spring; file 2\n\n" + text,
    "padding": lambda text: text.replace("\t", "\xa0 \t "),
    "header case": lambda text: text.replace("file\tlabel", "FILE\tLabel"),
    "devel": lambda text: text.replace("dev", "devel"),
    "validation": lambda text: text.replace("dev", "Validation"),
    "backslashes": lambda text: text.replace("audio/", ".\\audio\\"),
    "drive letter": lambda text: text.replace("audio/", "C:\\Users\\me\\audio\\"),
    "two tables joined": lambda text: text.replace("test\n", f"test\n{text.splitlines()[0]}\n", 1),
}


def essence(corpus):
    return [(u.id, u.source, u.label, u.speaker, u.split) for u in corpus.utterances]


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_reads_the_same_however_it_is_saved(bench, form):
    path = bench.table(bench.rows())
    path.write_text(text := path.read_text().replace("cold", "enrhumé"), encoding="utf-8")
    clean = bench.prepare()
    saved = SAVED_AS[form](text)
    path.write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    assert essence(bench.prepare()) == essence(clean)
    assert {u.label for u in clean.utterances} == {"enrhumé", "well"}


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=30))
@example("0Α")
def test_utf8_is_never_taken_for_another_encoding(shared_bench, label):
    text = f"file,label\na.wav,{label}\n"
    assert sheets.read_text(shared_bench.write("x.csv", text)) == text


def test_values_stay_text(bench):
    labels = ["NA", "None", "True", "0", "sore throat", "1.0", 'a "b", c']
    rows = [
        {
            "file": bench.clip(f"{speaker}{i}.wav"),
            "label": label,
            "speaker": speaker,
            "split": split,
        }
        for speaker, split in (("007", "train"), ("8", "dev"))
        for i, label in enumerate(labels)
    ]
    utterances = bench.prepare(bench.table(rows, "labels.csv")).utterances
    assert [(u.speaker, u.label) for u in utterances] == [(r["speaker"], r["label"]) for r in rows]


def test_a_workbook_with_its_own_headers(bench):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Visits")
    sheet.append(["Clinic"])
    sheet.append([None, "Recording", "Diagnosis, main", "Patient", "Split", "Age", "End"])
    for i, row in enumerate(bench.rows()):
        end = datetime.time(0, 0, 0, 10000)
        sheet.append([None, row["file"], i % 2, i // 2, row["split"], 30.5, end])
    book.save(bench.root / "labels.xlsx")
    assert "--columns" in bench.refusal()
    columns = parse_columns("file=Recording,label=Diagnosis, main,speaker=patient")
    first = bench.prepare(columns=columns).utterances[0]
    assert (first.label, first.speaker, first.columns) == ("0", "0", {"age": "30.5"})
    assert first.seconds == 0.01


def test_a_file_that_is_no_table_is_refused(bench):
    assert "not a workbook" in bench.refusal(bench.write("a.xlsx", "file,label"))
    assert "is empty" in bench.refusal(bench.write("a.csv", ""))
    assert "lists no clips" in bench.refusal(bench.write("a.csv", "file,label\n"))
    assert "two columns" in bench.refusal(bench.write("a.csv", "file,label,Label\n"))
    assert "not a corpus" in bench.refusal(bench.clip("a.wav"))


def test_a_stray_quote_or_comma_loses_no_rows_silently(bench):
    path = bench.table([row | {"note": "x"} for row in bench.rows()], "labels.csv")
    text = path.read_text()
    path.write_text(text.replace("test,x", 'test,"x', 1))
    assert "row 6 cannot be read" in bench.refusal()
    path.write_text(text.replace("test,x", "test,x,y", 1))
    assert "row 6: it has more cells" in bench.refusal()


def test_quotes_in_a_plain_tsv_are_part_of_the_name(bench):
    path = bench.table(bench.rows())
    bench.clip('"so" he said.wav')
    path.write_text(path.read_text() + '"so" he said.wav\tcold\ts0\ttrain\n')
    assert '"so" he said.wav' in bench.by_name()


def test_an_accent_matches_in_either_unicode_form(bench):
    rows = bench.rows()
    bench.clip(unicodedata.normalize("NFD", "José.wav"))
    rows[0]["file"] = unicodedata.normalize("NFC", "José.wav")
    assert rows[0]["file"] in bench.by_name(bench.table(rows))


def test_one_refusal_lists_every_bad_row(bench):
    rows = bench.rows()
    rows[0]["file"] = "gone.wav"
    rows[1]["label"] = ""
    rows[2]["split"] = "tarin"
    rows[3]["speaker"] = ""
    rows[6]["label"] = "#N/A"
    (bench.root / rows[4]["file"]).write_bytes(b"")
    lines = bench.refusal(bench.table(rows)).splitlines()
    causes = {2: "not exist", 3: "no label", 4: "'train'", 5: "no speaker", 6: "empty", 8: "#N/A"}
    for number, cause in causes.items():
        assert any(f"row {number}" in line and cause in line for line in lines)
    assert not (bench.data / "train").exists()


@pytest.mark.parametrize(
    ("index", "change", "words"),
    [
        (6, {"label": "Cold"}, ["'Cold'", "row 8", "row 2", "only in case"]),
        (2, {"speaker": "S0"}, ["'S0'", "row 4", "only in case"]),
        (6, {"file": "audio/../audio/s0_0.wav"}, ["more than once", "row 2, row 8"]),
        (2, {"label": "flu"}, ["'flu' is not in train", "row 4"]),
        (4, {"label": "flu"}, ["'flu' is not in train", "row 6"]),
        (4, {"speaker": "s0"}, ["speaker 's0'", "test", "train"]),
        (4, {"label": "?"}, ["row 6", "all test clips, or none"]),
        (4, {"split": ""}, ["row 6", "no split"]),
    ],
)
def test_inconsistent_rows_are_named(bench, index, change, words):
    rows = bench.rows()
    rows[index] |= change
    message = bench.refusal(bench.table(rows))
    assert all(word in message for word in words), message


def test_one_class_or_too_many_is_refused(bench):
    rows = bench.rows()
    assert "two classes" in bench.refusal(bench.table([row | {"label": "x"} for row in rows]))
    many = [rows[0] | {"label": i, "file": f"{i}.wav"} for i in range(201)]
    assert "the limit is 200" in bench.refusal(bench.table(many), target="class")


@pytest.mark.parametrize("split", ["dev", "test"])
def test_a_class_missing_from_a_split_is_said(bench, caplog, split):
    rows = [row for row in bench.rows() if (row["split"], row["label"]) != (split, "cold")]
    with caplog.at_level("INFO"):
        bench.prepare(bench.table(rows))
    assert "It lacks cold" in caplog.text


def test_a_speaker_in_two_folds_is_refused(bench):
    rows = [row | {"fold": row["speaker"]} for row in bench.rows()]
    assert bench.prepare(bench.table(rows)).utterances[0].fold == "s0"
    rows[0]["fold"] = "s3"
    assert "'s0' is in more than one fold" in bench.refusal(bench.table(rows))


def test_times_cut_clips_from_a_long_recording(bench):
    bench.clip("long.wav", seconds=4)
    text = (
        "file;label;split;start;end\nlong.wav;a;train;;0,5\nlong.wav;b;train;1,250;0:02\n"
        "long.wav;a;dev;2;3.0 s\nlong.wav;b;dev;3;-1\n"
    )
    found = bench.by_name(bench.write("labels.csv", text))
    assert {name: u.seconds for name, u in found.items()} == {
        "long.wav[0-0.5]": 0.5,
        "long.wav[1.25-2]": 0.75,
        "long.wav[2-3]": 1.0,
        "long.wav[3-end]": 1.0,
    }


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        ("2", "1", "not after its start"),
        ("nan", "1", "not a time"),
        ("-1", "1", "not a time"),
        ("0", "1,250", "decimals or thousands"),
        ("0", "900", "Give times in seconds"),
    ],
)
def test_bad_times_are_refused(bench, start, end, cause):
    rows = bench.rows()
    rows[0] |= {"start": start, "end": end}
    assert cause in bench.refusal(bench.table(rows))


@pytest.mark.parametrize("text", ["lable=x", "label", "label=a,label=b"])
def test_bad_columns_are_refused(text):
    with pytest.raises(UserError, match="label"):
        parse_columns(text)


@given(st.lists(st.sampled_from([*'\t,;"\n\r \\:.-1e', "C:", "é", "train", "a.wav", "\ufeff"])))
def test_any_text_gives_rows_or_a_refusal(shared_bench, pieces):
    path = shared_bench.write("fuzz.csv", "file,label,split,start,end\n" + "".join(pieces))
    with contextlib.suppress(UserError):
        listing = forms.read(path, Options())
        assert listing.rows or listing.faults
        assert all(row.source.start >= 0 and "\n" not in row.label for row in listing.rows)


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1251", "больной здоровый"),
        ("cp1251", "боль no"),
        ("cp1251", "м ж"),
        ("cp1250", "złość radość"),
        ("cp1250", "horečka zdravý"),
        ("cp1250", "hněv štěstí"),
        ("cp1250", "prehlađen zdrav"),
        ("cp1250", "răcit şcolar"),
        ("cp1254", "kızgın doğal"),
        ("gbk", "感冒 健康"),
        ("gbk", "男 女"),
        ("cp949", "감기 정상"),
        ("cp949", "남 여"),
        ("cp932", "風邪 健康"),
    ],
)
def test_other_legacy_encodings_are_refused_and_not_garbled(bench, encoding, labels):
    path = bench.table(bench.rows())
    cold, well = labels.split()
    path.write_text(path.read_text().replace("cold", cold).replace("well", well), encoding)
    assert "Save it as UTF-8" in bench.refusal()


@pytest.mark.parametrize(
    "words",
    [
        "fièvre gêné à l’œil, 37 °C",
        "Erkältung, Größe, müde",
        "¿niño? 1º",
        "irritação",
        "felicità",
        "forkjølet på",
        "José Müller, Núñez, 5 µs, 37ºC, £5, 2 m³",
    ],
)
def test_western_languages_are_read_from_windows_1252(tmp_path, words):
    (tmp_path / "t.csv").write_text(text := f"file,label\na.wav,{words}\n", "cp1252")
    assert sheets.read_text(tmp_path / "t.csv") == text


def test_other_columns_get_decimal_points_and_lose_errors(bench):
    path = bench.table([row | {"bmi": "23,5"} for row in bench.rows()])
    path.write_text(path.read_text().replace("\t", ";").replace("23,5", "#DIV/0!", 1))
    assert [u.columns["bmi"] for u in bench.prepare().utterances[:2]] == ["", "23.5"]


@pytest.mark.parametrize(
    ("edit", "hint"),
    [
        (lambda name: f"/mnt/old/{name}", "but {root}/audio/s0_0.wav is"),
        (lambda name: name.removeprefix("audio/"), "but {root}/audio/s0_0.wav is"),
        (lambda name: name.removesuffix(".wav"), "but {root}/audio/s0_0.wav is"),
        (lambda name: f"disk/x{name[6:]}", "There is no folder {root}/disk"),
    ],
)
@pytest.mark.parametrize("skip_bad", [False, True])
def test_wrong_paths_give_a_short_message_with_their_likely_cause(bench, edit, hint, skip_bad):
    rows = bench.rows()
    rows += [rows[i % 12] | {"file": f"audio/{i}.wav"} for i in range(488)]
    table = bench.table([row | {"file": edit(row["file"])} for row in rows])
    message = bench.refusal(table, skip_bad=skip_bad)
    assert len(message.splitlines()) < 10
    assert "500 of 500 files are missing" in message
    assert hint.format(root=bench.root) in message
    assert len((bench.data / "faults.txt").read_text().splitlines()) == 500
    bench.prepare(bench.table(rows[:12]))
    assert not (bench.data / "faults.txt").exists()
