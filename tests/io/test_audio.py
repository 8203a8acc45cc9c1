import contextlib
import os
import shutil
import struct
import subprocess
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from paraling.errors import UserError
from paraling.io import audio, decode
from paraling.io.audio import Source

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="FFmpeg is not installed")


def chord(rate=16000, seconds=2.0):
    time = np.arange(round(rate * seconds)) / rate
    return 0.3 * np.sin(2 * np.pi * 441.3 * time) + 0.2 * np.sin(2 * np.pi * 1230.7 * time)


def save(path, samples=None, rate=16000, **options):
    soundfile.write(path, chord(rate) if samples is None else samples, rate, **options)
    return path


def read(path, **times):
    return audio.read(Source(str(path), **times))


def error(found, expected):
    return np.sqrt(np.mean((found[: len(expected)] - expected)[200:-200] ** 2))


def encode(source, name, *options):
    target = source.with_name(name)
    subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options, target], check=True)
    return target


FORMATS = [
    ("a.wav", {"subtype": "PCM_U8"}, 1e-2),
    ("a.WAV", {"subtype": "PCM_16"}, 3e-5),
    ("a.wav", {"subtype": "PCM_24"}, 1e-6),
    ("a.wav", {"subtype": "PCM_32"}, 1e-6),
    ("a.wav", {"subtype": "FLOAT"}, 1e-6),
    ("a.wav", {"subtype": "DOUBLE"}, 1e-6),
    ("a.wav", {"subtype": "ULAW"}, 1e-2),
    ("a.wav", {"format": "WAVEX"}, 3e-5),
    ("a.wav", {"format": "RF64"}, 3e-5),
    ("a.sph", {"format": "NIST"}, 3e-5),
    *((f"a.{suffix}", {}, 3e-5) for suffix in ("flac", "aiff", "au", "w64")),
    ("a.ogg", {}, 2e-2),
    ("a.mp3", {}, 2e-2),
]


@pytest.mark.parametrize(("name", "options", "tolerance"), FORMATS)
def test_every_format_has_the_same_scale(tmp_path, name, options, tolerance):
    samples = read(save(tmp_path / name, **options))
    assert (samples.dtype, samples.shape) == (np.float32, (32000,))
    assert error(samples, chord()) < tolerance


@pytest.mark.parametrize(("name", "options", "_"), FORMATS)
def test_every_format_is_refused_when_cut_off(tmp_path, name, options, _):
    path = save(tmp_path / name, np.random.default_rng(0).normal(0, 0.1, 80000), **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(UserError, match=f"{name} is cut off"):
        read(path)


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.wav", None), ("a.wav", "GSM610"), ("a.flac", None), ("a.ogg", None), ("a.mp3", None)],
)
def test_blocks_and_segments_match_one_reading(tmp_path, monkeypatch, name, subtype):
    path = save(tmp_path / name, subtype=subtype)
    whole = soundfile.read(path, dtype="float32")[0]
    monkeypatch.setattr(decode, "BLOCK", 3000)
    np.testing.assert_allclose(read(path), whole, atol=1e-6)
    np.testing.assert_allclose(read(path, start=1.3, end=1.8), whole[20800:28800], atol=1e-6)


@needs_ffmpeg
def test_m4a_and_its_segments(tmp_path):
    path = encode(save(tmp_path / "a.wav", rate=44100), "-a: b.m4a")
    whole = read(path)
    assert error(whole, chord()) < 2e-2
    for start in (1.0, 0.5):
        assert error(read(path, start=start, end=1.5), whole[int(start * 16000) : 24000]) < 1e-4
    decode.forget()


@needs_ffmpeg
def test_amr(tmp_path):
    frames = (b"\x3c" + np.random.default_rng(i).bytes(31) for i in range(50))  # 20 ms each
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + b"".join(frames))
    assert len(read(tmp_path / "a.amr")) == 16000


@needs_ffmpeg
def test_an_mp3_that_states_no_length_is_read_to_its_end(tmp_path):
    loud_start = np.r_[np.random.default_rng(0).normal(0, 0.2, 8000), chord()]
    path = encode(save(tmp_path / "a.wav", loud_start), "a.mp3", "-q:a", "2", "-write_xing", "0")
    assert len(read(path)) >= len(loud_start)


@needs_ffmpeg
def test_a_playlist_is_not_followed(tmp_path):
    save(tmp_path / "a.wav")
    (tmp_path / "b.m4a").write_text("ffconcat version 1.0\nfile a.wav\n")
    with pytest.raises(UserError, match="not audio"):
        read(tmp_path / "b.m4a")


def test_without_ffmpeg_the_refusal_says_to_install_it(tmp_path, monkeypatch):
    (tmp_path / "a.m4a").write_bytes(b"\0\0\0\x18ftypM4A " + bytes(100))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=r"a\.m4a.*Install FFmpeg"):
        read(tmp_path / "a.m4a")


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 22050, 44100, 48000, 96000])
def test_stereo_at_any_rate(tmp_path, monkeypatch, rate):
    monkeypatch.setattr(decode, "BLOCK", 10000)
    path = save(tmp_path / "a.wav", chord(rate)[:, None] * [1.5, 0.5], rate)
    samples, original = audio.read_with_rate(Source(str(path)))
    assert (len(samples), original) == (32000, rate)
    assert error(samples, chord()) < 1e-3
    for dtype in ("int16", "int32", "float64"):
        in_memory = soundfile.read(path, dtype=dtype)[0]
        np.testing.assert_array_equal(audio.conform(in_memory, rate), samples)


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0x7FFFFFFF, 0xFFFFFFFF])
@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
def test_a_streamed_wav_gives_all_its_samples(tmp_path, size, subtype):
    path = save(tmp_path / "a.wav", subtype=subtype)
    expected, data = read(path), bytearray(path.read_bytes())
    for at in (4, data.index(b"data") + 4):
        struct.pack_into("<I", data, at, size)
    path.write_bytes(data)
    np.testing.assert_array_equal(read(path), expected)


def test_a_chunk_after_the_samples_is_not_audio(tmp_path):
    tail = b"LIST\4\0\0\0INFO"
    path = save(tmp_path / "a.wav")
    path.write_bytes(path.read_bytes() + tail)
    assert len(read(path)) == 32000
    path.write_bytes(save(path, np.zeros(0)).read_bytes() + tail)
    with pytest.raises(UserError, match="no samples"):
        read(path)


def test_one_sample_stays_one(tmp_path):
    assert read(save(tmp_path / "a.wav", [0.5], 96000)).shape == (1,)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.mkdir(), "not a file"),
        (lambda path: path.write_text("<html>Not found</html>"), "not audio"),
        (lambda path: save(path, [0, np.nan], subtype="FLOAT"), "NaN"),
        (lambda path: save(path, [0, -np.inf], subtype="FLOAT"), "infinite"),
        (lambda path: save(path, [0, 20000.0], subtype="FLOAT"), "full scale is 1"),
        (lambda path: save(path, np.zeros(9), 10), "10 Hz"),
    ],
)
def test_bad_files_are_refused_by_name(tmp_path, make, cause):
    make(tmp_path / "a.wav")
    with pytest.raises(UserError, match=rf"a\.wav .*{cause}"):
        read(tmp_path / "a.wav")


@pytest.mark.parametrize(
    "samples", [np.zeros(0), np.zeros((2, 900)), np.zeros((9, 1, 1)), np.arange(9), [np.nan]]
)
def test_bad_arrays_are_refused(samples):
    with pytest.raises(UserError, match="array"):
        audio.conform(samples, 16000)


def test_unsigned_samples_are_centred():
    assert audio.conform(np.uint8([0, 128, 192]), 16000).tolist() == [-1, 0, 0.5]


def test_a_slight_overshoot_is_cut_and_a_large_one_refused(tmp_path):
    path = save(tmp_path / "a.wav")
    assert len(read(path, start=1.0, end=2.4)) == len(read(path, start=1.0)) == 16000
    for times in ({"end": 2.6}, {"start": 2.0}, {"start": 2.1, "end": 2.2}):
        with pytest.raises(UserError, match=r"lasts 2\.000 s"):
            read(path, **times)


def sparse_wav(path, hours, rate, channels):
    data = bytearray(save(path, np.zeros((0, channels)), rate).read_bytes())
    size = int(hours * 3600 * rate) * 2 * channels
    struct.pack_into("<I", data, len(data) - 4, size)
    with path.open("wb") as stream:
        stream.write(data)
        stream.truncate(len(data) + size)
    return path


def test_an_hour_takes_little_more_memory_than_its_samples(tmp_path):
    path = sparse_wav(tmp_path / "a.wav", 1, 32000, 2)
    tracemalloc.start()
    samples = read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(samples) == 3600 * 16000
    assert peak < 1.1 * samples.nbytes


def test_a_clip_past_the_limit_is_refused_but_its_segments_are_not(tmp_path):
    path = sparse_wav(tmp_path / "a.wav", 4, 8000, 1)
    with pytest.raises(UserError, match="over 3 hours"):
        read(path)
    assert len(read(path, start=14000, end=14001)) == 16000


def test_a_command_is_read_and_its_status_counts(tmp_path):
    path = save(tmp_path / "a.flac")
    np.testing.assert_array_equal(read(f"cat {path}", is_command=True), read(path))
    for command in (f"cat {path}; exit 3", f"false | cat {path}"):
        with pytest.raises(UserError, match="failed"):
            read(command, is_command=True)
    with pytest.raises(UserError, match="did not give audio"):
        read("echo hello", is_command=True)


def test_a_command_runs_once_for_all_its_segments(tmp_path):
    command = f"echo >> {tmp_path}/runs; cat {save(tmp_path / 'a.wav')}"
    for start in (1.0, 0.5):
        assert len(read(command, is_command=True, start=start, end=start + 0.5)) == 8000
    decode.forget()
    assert (tmp_path / "runs").read_text() == "\n"


def test_find(tmp_path):
    for name in ("b.WAV", "a/c.flac", "._b.wav", ".git/d.wav", "__MACOSX/e.wav", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert audio.find(tmp_path) == [tmp_path / "a/c.flac", tmp_path / "b.WAV"]


def test_a_fingerprint_follows_the_audio_even_if_its_date_is_put_back(tmp_path):
    a, b = str(save(tmp_path / "a.wav")), str(save(tmp_path / "b.wav"))
    sources = [Source(a), Source(b), Source(b, end=1), Source(f"cat {b}", is_command=True)]
    before = audio.fingerprint(sources)
    then = Path(b).stat()
    time.sleep(0.02)  # A file's clock moves in ticks.
    save(b, -chord())
    os.utime(b, ns=(then.st_atime_ns, then.st_mtime_ns))
    after = audio.fingerprint(sources)
    assert len(set(before)) == 4
    assert [x == y for x, y in zip(before, after, strict=True)] == [True, False, False, False]


@given(st.integers(0, 44), st.binary(min_size=1, max_size=4), st.sampled_from(["PCM_16", "FLOAT"]))
def test_a_damaged_header_gives_samples_or_a_refusal(tmp_path_factory, at, junk, subtype):
    path = save(tmp_path_factory.getbasetemp() / "fuzz.wav", chord(seconds=0.01), subtype=subtype)
    data = path.read_bytes()
    path.write_bytes(data[:at] + junk + data[at + len(junk) :])
    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(UserError):
        patch.setenv("PATH", "")  # FFmpeg is slow to start, and its parser is not under test.
        samples = read(path)
        assert len(samples) > 0
        assert np.isfinite(samples).all()
