"""Recordings as phones, cameras, call centres and Kaldi users leave them."""

import shutil
import subprocess
import tracemalloc

import numpy as np
import pytest
import soundfile

from paraling.errors import UserError
from paraling.io import audio, decode, locations
from paraling.io.audio import Source

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="FFmpeg is not installed")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    decode.forget()


def tone(hertz, seconds=1.0, rate=16000):
    return np.float32(0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate))


def noise(level, seed=0):
    return np.random.default_rng(seed).normal(0, level, 16000).astype(np.float32)


def save(name, samples, rate=16000, **options):
    soundfile.write(name, samples, rate, **options)
    return name


def read(location, **where):
    return audio.read(Source(str(location), **where))


def ffmpeg(arguments):
    subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments.split()], check=True)


def amplitude(samples, hertz):
    phases = 2j * np.pi * hertz * np.arange(len(samples)) / 16000
    return 2 * abs(np.mean(samples * np.exp(phases)))


SOUND = tone(440)


@pytest.mark.parametrize(
    ("channels", "expected"),
    [
        ([SOUND, -SOUND], SOUND),
        ([SOUND, -0.5 * SOUND], 0.75 * SOUND),
        ([SOUND + 0.4, -SOUND + 0.4], SOUND),
        ([SOUND + noise(0.02), noise(0.02, 1) - SOUND], SOUND + (noise(0.02) - noise(0.02, 1)) / 2),
        ([SOUND, 0 * SOUND], SOUND),
        ([noise(1e-4), SOUND], SOUND + noise(1e-4)),
        ([0 * SOUND, SOUND, -SOUND, 0 * SOUND], SOUND),
        ([0 * SOUND, 0 * SOUND], 0 * SOUND),
    ],
)
def test_opposite_and_dead_channels_cost_no_sound(channels, expected):
    samples = np.stack(channels, axis=1)
    np.testing.assert_allclose(read(save("a.wav", samples, subtype="FLOAT")), expected, atol=1e-6)
    np.testing.assert_allclose(audio.conform(samples, 16000), expected, atol=1e-6)


@pytest.mark.parametrize("right", [SOUND, 0.1 * SOUND, tone(700), noise(0.1)])
def test_ordinary_stereo_is_the_mean_of_its_channels(right):
    samples = np.stack([SOUND, right], axis=1)
    np.testing.assert_array_equal(audio.conform(samples, 16000), samples.mean(axis=1))


def test_one_mix_holds_for_a_whole_clip(monkeypatch):
    monkeypatch.setattr(decode, "BLOCK", 4000)
    quiet = 0 * SOUND
    turns = np.stack([np.r_[SOUND, quiet], np.r_[quiet, SOUND]], axis=1)
    found = read(save("call.wav", turns, subtype="FLOAT"))
    np.testing.assert_array_equal(found, np.r_[SOUND, SOUND] / 2)
    late = np.stack([np.r_[noise(0.01), SOUND], np.r_[noise(0.01, 1), -SOUND]], axis=1)
    np.testing.assert_array_equal(read(save("late.wav", late, subtype="FLOAT"))[16000:], SOUND)


def test_a_channel_is_read_alone():
    save("call.wav", np.stack([SOUND, tone(700)], axis=1), subtype="FLOAT")
    np.testing.assert_array_equal(read("call.wav", channel=0), SOUND)
    np.testing.assert_array_equal(read("call.wav", channel=1, start=0.5), tone(700)[8000:])
    assert len(set(audio.fingerprint(Source("call.wav", channel=c) for c in (None, 0, 1)))) == 3
    with pytest.raises(UserError, match=r"call\.wav \(channel 2\) .* has channels 0 to 1"):
        read("call.wav", channel=2)


@needs_ffmpeg
def test_the_sound_of_a_video_is_found_and_read(tmp_path):
    save(".a.wav", tone(440, rate=44100), 44100)
    names = [f"a.{suffix}" for suffix in ("avi", "flv", "m4v", "mkv", "mpg", "mts", "wmv")]
    outputs = " ".join(f"-c:v mpeg4 {n}" if n[2:] in ("m4v", "mkv") else n for n in names)
    ffmpeg(f"-f lavfi -i color=s=32x32:d=1 -i .a.wav {outputs}")
    (tmp_path / "notes.txt").touch()
    found, passed_over = audio.scan(tmp_path)
    assert ([path.name for path in found], passed_over) == (names, [tmp_path / "notes.txt"])
    for path in found:
        samples = read(path)
        assert len(samples) == pytest.approx(16000, abs=1000), path
        assert amplitude(samples[4000:12000], 440) == pytest.approx(0.3, rel=0.1), path


@needs_ffmpeg
def test_a_video_without_sound_or_cut_off_is_refused(tmp_path):
    save("a.wav", noise(0.1))
    ffmpeg("-f lavfi -i color=s=32x32:d=1 -i a.wav -an -c:v mpeg4 mute.mkv -vn cut.mkv")
    with pytest.raises(UserError, match="has no sound track"):
        read("mute.mkv")
    cut = tmp_path / "cut.mkv"
    cut.write_bytes(cut.read_bytes()[:-2000])
    with pytest.raises(UserError, match="damaged"):
        read(cut)


@pytest.mark.parametrize(
    ("suffix", "subtype", "between"),
    [
        ("ogg", "VORBIS", b""),
        ("ogg", "OPUS", b""),
        ("mp3", None, b""),
        ("mp3", None, b"TAG" + bytes(125) + b"ID3\3\0\0\0\0\0\x10" + bytes(16)),
    ],
    ids=["vorbis", "opus", "mp3", "tagged mp3"],
)
@pytest.mark.parametrize(("rate", "channels"), [(16000, 1), (48000, 2)])
def test_joined_files_are_read_whole(tmp_path, suffix, subtype, between, rate, channels):
    second = np.tile(tone(700, 2, rate)[:, None], channels)
    first = (tmp_path / save(f"1.{suffix}", SOUND, subtype=subtype)).read_bytes()
    second = (tmp_path / save(f"2.{suffix}", second, rate, subtype=subtype)).read_bytes()
    (path := tmp_path / f"joined.{suffix}").write_bytes(first + between + second + first)
    samples = read(path)
    assert len(samples) == 64000
    for start, hertz in ((2000, 440), (30000, 700), (50000, 440)):
        assert amplitude(samples[start : start + 8000], hertz) == pytest.approx(0.3, rel=0.1)
    np.testing.assert_allclose(read(path, start=2, end=3)[99:-99], samples[32099:47901], atol=1e-3)
    path.write_bytes(first + between + second[: len(second) * 9 // 10])
    with pytest.raises(UserError, match="cut off"):
        read(path)


@pytest.mark.parametrize("tail", [b"TAG" + bytes(125), bytes(5000)])
def test_what_follows_an_mp3_need_not_be_another(tmp_path, tail):
    path = tmp_path / save("a.mp3", SOUND)
    expected = read(path)
    path.write_bytes(path.read_bytes() + tail)
    np.testing.assert_array_equal(read(path), expected)


@needs_ffmpeg
def test_an_mp3_without_a_length_may_end_in_zeros_or_in_another(tmp_path):
    ffmpeg(f"-i {save('a.wav', SOUND)} -write_xing 0 a.mp3")
    expected, data = read("a.mp3"), (tmp_path / "a.mp3").read_bytes()
    (tmp_path / "padded.mp3").write_bytes(data + bytes(5000))
    np.testing.assert_array_equal(read("padded.mp3"), expected)
    (tmp_path / "twice.mp3").write_bytes(data + data)
    assert len(read("twice.mp3")) == pytest.approx(2 * len(expected), abs=576)


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "magic", "speech", "comfort_noise"),
    [
        ("a.amr", b"#!AMR\n", (b"\x3c", 31), b"\x44"),
        ("a.3gp", b"#!AMR\n", (b"\x3c", 31), b"\x44"),
        ("a.awb", b"#!AMR-WB\n", (b"\x44", 60), b"\x4c"),
    ],
)
def test_amr_keeps_its_silences_in_their_places(tmp_path, name, magic, speech, comfort_noise):
    rng = np.random.default_rng(0)
    talk = b"".join(speech[0] + rng.bytes(speech[1]) for _ in range(10))  # 20 ms a frame
    pause = (comfort_noise + rng.bytes(5) + b"\x7c" * 7) * 5
    (tmp_path / ("a.amr" if name == "a.3gp" else name)).write_bytes(
        magic + pause + talk + pause + talk + pause
    )
    if name == "a.3gp":
        ffmpeg("-i a.amr -c copy a.3gp")
    levels = read(name).reshape(-1, 3200).std(axis=1)
    assert (levels > 0.1 * levels.max()).tolist() == ([False] * 4 + [True]) * 2 + [False] * 4


def write_archive(tmp_path):
    parts = [(tmp_path / save(f"{hertz}.wav", tone(hertz))).read_bytes() for hertz in (440, 700)]
    (tmp_path / "wav.ark").write_bytes(b"a " + parts[0] + b"b " + parts[1])
    return "wav.ark:2", f"wav.ark:{len(parts[0]) + 4}"


def test_entries_of_an_archive(tmp_path):
    first, second = write_archive(tmp_path)
    np.testing.assert_array_equal(read(first), read("440.wav"))
    np.testing.assert_array_equal(read(second, start=0.5), read("700.wav", start=0.5))
    assert locations.version(first) == locations.version("wav.ark") is not None
    assert len(set(audio.fingerprint([Source(first), Source(second)]))) == 2
    with pytest.raises(UserError, match=r"wav\.ark:3 is not the start of a WAV entry"):
        read("wav.ark:3")
    with pytest.raises(UserError, match="does not exist"):
        read("other.ark:2")
    shutil.copy("700.wav", first)
    np.testing.assert_array_equal(read(first), read("700.wav"))


def test_entries_that_kaldi_wrote(tmp_path, kaldi):
    (tmp_path / "in.scp").write_text(f"a {save('a.wav', SOUND)}\nb {save('b.wav', tone(700))}\n")
    subprocess.run([kaldi / "wav-copy", "scp:in.scp", "ark,scp:wav.ark,wav.scp"], check=True)
    entries = dict(map(str.split, (tmp_path / "wav.scp").read_text().splitlines()))
    for key in "ab":
        np.testing.assert_array_equal(read(entries[key]), read(f"{key}.wav"))


@pytest.mark.parametrize("producer", ["cat a.wav", "ffmpeg -v error -i a.wav -f wav -"])
def test_a_pipe_may_stop_reading_early(producer):
    if not shutil.which(producer.split()[0]):
        pytest.skip("FFmpeg is not installed")
    whole = read(save("a.wav", tone(440, 20)))
    samples = read(f"{producer} | head -c 32044", is_command=True)
    assert len(samples) == pytest.approx(16000, abs=50)
    np.testing.assert_array_equal(samples, whole[: len(samples)])
    with pytest.raises(UserError, match="failed"):
        read(f"{producer} | (head -c 32044; exit 2)", is_command=True)


@pytest.mark.parametrize(
    ("name", "encoding", "cause"),
    [("a.tsv", "utf-8", "a table"), ("a.CSV", "utf-16", "a table"), ("a.txt", "utf-8", "text")],
)
def test_a_table_is_called_one_even_without_ffmpeg(tmp_path, monkeypatch, name, encoding, cause):
    (tmp_path / name).write_text("file\tlabel\na.wav\tsnore\n", encoding)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UserError, match=f"{name} is {cause}, not audio"):
        read(name)


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", pytest.param("a.m4a", marks=needs_ffmpeg)])
@pytest.mark.parametrize("where", [{}, {"start": 0.5, "end": 1.7, "channel": 1}])
def test_a_stream_is_the_clip_in_blocks(monkeypatch, name, where):
    sides = np.stack([tone(440, 2, 44100), tone(700, 2, 44100)], axis=1)
    if name == "a.m4a":
        ffmpeg(f"-i {save('a.wav', sides, 44100)} {name}")
    else:
        save(name, sides, 44100)
    expected = read(name, **where)
    monkeypatch.setattr(decode, "BLOCK", 10000)
    blocks = list(audio.stream(Source(name, **where)))
    assert len(blocks) > 4
    np.testing.assert_allclose(np.concatenate(blocks), expected, atol=1e-6)


def test_a_day_and_a_night_stream_in_little_memory(tmp_path):
    frames = 25 * 3600 * 16000
    with (tmp_path / "a.au").open("wb") as file:
        file.write(b".snd" + np.array([24, 2**32 - 1, 2, 16000, 1], ">u4").tobytes())
        file.truncate(24 + frames)
    tracemalloc.start()
    total = sum(map(len, audio.stream(Source("a.au"))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == frames
    assert peak < 32 * 2**20


@needs_ffmpeg
def test_a_stream_that_is_dropped_leaves_no_decoder(monkeypatch):
    ffmpeg(f"-i {save('a.wav', tone(440, 20))} a.mka")
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1]
    )
    monkeypatch.setattr(decode, "BLOCK", 10000)
    blocks = audio.stream(Source("a.mka"))
    next(blocks)
    assert [process.poll() for process in started] == [None]
    blocks.close()
    assert started[0].returncode is not None


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.wav", None), ("a.flac", None), ("a.mp3", None), ("a.ogg", None), ("a.ogg", "OPUS")],
)
def test_segments_in_any_order_are_stretches_of_the_whole(name, subtype):
    rng = np.random.default_rng(0)
    whole = read(save(name, rng.normal(0, 0.1, 20 * 16000), subtype=subtype))
    for start in (0, 0.5, 0.75, 2.5, 4.25, 9, 10.75, 3, 19.5, 12, 12, 14):
        first = round(start * 16000)
        found = read(name, start=start, end=start + 0.5)
        np.testing.assert_allclose(found, whole[first : first + 8000], atol=1e-3, err_msg=start)


def test_a_bad_segment_does_not_shift_the_next():
    samples = noise(0.1)
    samples[7000] = np.nan
    save("a.wav", samples, subtype="FLOAT")
    with pytest.raises(UserError, match="NaN"):
        read("a.wav", end=0.5)
    np.testing.assert_array_equal(read("a.wav", end=0.25), samples[:4000])
