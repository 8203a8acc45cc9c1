import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from paraling.corpus import datadir, demo, manifest
from paraling.corpus.options import Options
from paraling.corpus.prepare import prepare
from paraling.errors import UserError
from paraling.io import audio

ROOT = Path(__file__).parents[2]


@pytest.fixture
def ready(bench):
    bench.prepare(bench.table(bench.rows()))
    return bench


@pytest.fixture
def reads(monkeypatch):
    """The files that are decoded from now on."""
    seen, read = [], audio.read_with_rate
    monkeypatch.setattr(audio, "read_with_rate", lambda s: seen.append(s.location) or read(s))
    return seen


def run(script, *arguments, flags=()):
    command = [sys.executable, *flags, ROOT / script, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def assert_stale(data):
    with pytest.raises(UserError, match="--stage 0"):
        manifest.load(data)


def test_an_unchanged_rerun_imports_no_numpy(ready):
    empty = ("--corpus", "", "--columns", "", "--nj", "")
    done = run("local/prepare_data.py", *empty, "cold", ready.dir, flags=("-X", "importtime"))
    assert "train 4 clips" in done.stderr
    assert "numpy" not in done.stderr


def test_the_programs_refuse_without_a_traceback(ready):
    assert run("utils/validate_data_dir.py", ready.data / "dev").returncode == 0
    for done in (
        run("utils/validate_data_dir.py", ready.root),
        run("local/prepare_data.py", "--corpus", ready.root / "x", "cold", ready.root / "y"),
        run("local/make_demo_corpus.py", "--clips", "1", "cold", ready.root / "z"),
    ):
        assert (done.returncode, done.stderr[:7]) == (1, "error: ")


def test_only_a_changed_file_is_read_again(ready, reads):
    before = manifest.load(ready.data).utterances
    path = Path(before[0].source.location)
    then = path.stat()
    ready.clip(before[0].name, like="other")
    os.utime(path, ns=(then.st_atime_ns, then.st_mtime_ns))
    assert_stale(ready.data)
    after = ready.prepare().utterances
    assert reads == [str(path)]
    assert after[0].digest != before[0].digest
    assert after[1:] == before[1:]


@pytest.mark.parametrize("name", ["corpus/labels.tsv", "work/data/dev/utt2label"])
def test_an_edit_is_noticed_and_stage_0_mends_it(ready, tmp_path, name):
    (ready.data / "train/feats.scp").touch()
    (tmp_path / name).write_text((tmp_path / name).read_text() + "\n")
    assert_stale(ready.data)
    assert len(ready.prepare("").utterances) == 12
    assert (ready.data / "train/feats.scp").exists()


def test_an_older_versions_folder_is_made_again_and_keeps_its_files(ready):
    before = manifest.load(ready.data)
    (ready.data / "train/feats.scp").touch()
    receipt = json.loads((ready.data / "receipt.json").read_text())
    del receipt["format"]
    (ready.data / "receipt.json").write_text(json.dumps(receipt))
    with pytest.raises(UserError, match=r"upgraded.*--stage 0"):
        manifest.load(ready.data)
    assert ready.prepare("") == before
    assert (ready.data / "train/feats.scp").exists()


def test_a_split_that_is_gone_is_removed(ready):
    ready.prepare(ready.table([row for row in ready.rows() if row["split"] != "test"]))
    assert not (ready.data / "test").exists()


def test_an_interrupted_run_is_not_trusted_and_the_next_completes(ready, monkeypatch):
    ready.table(ready.rows(7))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(manifest, "save", lambda *_: 1 / 0)
        ready.prepare()
    assert_stale(ready.data)
    assert len(ready.prepare("").utterances) == 14


def test_threads_change_nothing(ready, tmp_path):
    prepare("cold", tmp_path / "other", Options(str(ready.root)), threads=50)
    assert manifest.load(tmp_path / "other/data") == manifest.load(ready.data)


def test_options_are_remembered_and_can_be_replaced(bench):
    bench.table(bench.rows(split=False), without=["speaker"])
    first = bench.prepare(speaker_pattern="(s.)")
    bench.table(bench.rows(split=False)[::-1], without=["speaker"])
    assert bench.prepare("") == bench.prepare(bench.root) == first
    assert bench.prepare("", no_speakers=True).utterances[0].speaker == "s0_0"


def test_one_real_corpus_does_not_replace_another(ready, tmp_path):
    other = shutil.copytree(ready.root, tmp_path / "other")
    assert "another corpus" in ready.refusal(other)
    ready.clip("audio/s0_0.wav", like="other")
    moved = ready.root.rename(tmp_path / "moved")
    assert "does not exist" in ready.refusal("")
    assert "another corpus" in ready.refusal(moved)
    assert ready.prepare(other).name == "other"  # The same audio, now that the old place is gone.


def test_a_copied_folder_uses_its_own_copy_of_the_corpus(bench, tmp_path):
    bench.root = bench.dir / "inside"
    bench.prepare(bench.table(bench.rows()))
    copy = shutil.copytree(bench.dir, tmp_path / "copy")
    assert_stale(copy / "data")
    prepare("cold", copy, Options())
    sources = [u.source for u in manifest.load(copy / "data").utterances]
    sources += datadir.read_sources(copy / "data/train").values()
    assert all(source.location.startswith(f"{copy}/") for source in sources)


def test_the_users_own_files_are_never_overwritten(bench):
    bench.table(bench.rows())
    (bench.data / "train").mkdir(parents=True)
    assert "would be lost" in bench.refusal()
    with pytest.raises(UserError, match="would be lost"):
        demo.make("cold", bench.root)


def test_a_corpus_may_lie_in_the_data_folder(bench):
    bench.root = bench.data
    bench.table(bench.rows())
    assert all(Path(u.source.location).exists() for u in bench.prepare().utterances)


def test_the_demo_is_the_default_and_gives_way_to_a_real_corpus(bench, caplog):
    assert_stale(bench.data)
    assert "Add --corpus" in bench.refusal("", no_speakers=True)
    with caplog.at_level("INFO"):
        corpus = bench.prepare("")
    assert "synthetic demo corpus" in caplog.text
    assert (corpus.synthetic, corpus.challenge, corpus.speakers_known) == (True, None, True)
    assert len(corpus.utterances) == demo.CLIPS
    assert not bench.prepare(bench.table(bench.rows())).synthetic
    assert not bench.prepare("").synthetic
