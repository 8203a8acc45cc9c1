"""What the search for near copies costs stage 0, and which copies of real clips it finds.

The cost is taken on a corpus of noise at the Cold challenge's size, in 16-bit WAV, which is the
quickest to read and so the hardest case. That needs 5 GB in TMPDIR.

Examples:
  python -m benchmarks.near_copies cost
  python -m benchmarks.near_copies recall CORPORA/emodb CORPORA/bodysounds
"""

import io
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import numpy as np
import soundfile
import soxr

from paraling import cli
from paraling.arrays import Array
from paraling.corpus import copies
from paraling.corpus.options import Options
from paraling.corpus.prepare import prepare
from paraling.dsp.grid import RATE
from paraling.io import audio

COLD_CLIPS, COLD_SECONDS = 28_652, 5.7

# The rate, container, codec and libsndfile's compression level.
CODINGS = {
    "MP3, 44.1 kHz": (44_100, "MP3", None, None),
    "MP3, 8 kHz": (8_000, "MP3", None, None),
    "Ogg Vorbis": (16_000, "OGG", "VORBIS", None),
    "Opus": (16_000, "OGG", "OPUS", None),
    "Opus, about 16 kbit/s": (16_000, "OGG", "OPUS", 0.96),
    "mu-law, 8 kHz": (8_000, "WAV", "ULAW", None),
    "GSM, 13 kbit/s": (8_000, "WAV", "GSM610", None),
}


def write_corpus(folder: Path, clips: int) -> Path:
    """Clips of noise, and their table."""
    rng = np.random.default_rng(0)
    rows = ["file,label,speaker,split"]
    for clip in range(clips):
        noise = np.frombuffer(rng.bytes(2 * round(COLD_SECONDS * RATE)), np.int16)
        soundfile.write(folder / f"{clip}.wav", noise, RATE)
        rows.append(
            f"{clip}.wav,{'ab'[clip % 2]},s{clip % 630},{('train', 'dev', 'test')[clip % 3]}"
        )
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"


def stage_0(table: Path, search: bool) -> float:
    """The CPU seconds of a first run of stage 0, on one thread."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if not search:
            stack.enter_context(
                mock.patch.object(copies, "sketch", lambda _: np.zeros(copies.SIZE))
            )
            stack.enter_context(mock.patch.object(copies, "matches", lambda _: []))
        start = time.process_time()
        prepare("cold", Path(folder), Options(corpus=str(table)), 1)
        return time.process_time() - start


def cost(clips: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table = write_corpus(Path(folder), clips)
        without, searching = stage_0(table, search=False), stage_0(table, search=True)
    print(f"Stage 0 on {clips} clips: {searching:.1f} s, and {without:.1f} s without the search.")
    print(f"The ratio is {searching / without:.2f}.")
    for count in (clips, 4 * clips):
        sketches = np.random.default_rng(0).standard_normal((count, copies.SIZE), np.float32)
        start = time.process_time()
        copies.matches(sketches)
        print(f"Matching {count} sketches: {time.process_time() - start:.1f} s.")


def copy(clip: Array, rate: int, container: str, codec: str | None, level: float | None) -> Array:
    """A clip at half its level, encoded and decoded, with an encoder's delay and padding."""
    file, samples = io.BytesIO(), soxr.resample(clip / 2, RATE, rate)
    soundfile.write(file, samples, rate, codec, format=container, compression_level=level)
    file.seek(0)
    return np.pad(audio.conform(*soundfile.read(file)), (1105, 300))


def recall(corpora: list[Path], count: int) -> None:
    """Hide the originals among as many sketches as Cold has clips, and look for their copies."""
    rng = np.random.default_rng(1)
    clips = []
    for corpus in corpora:
        paths = audio.find(corpus)
        picks = rng.choice(len(paths), count // len(corpora), replace=False)
        clips += [audio.read(audio.Source(str(paths[pick]))) for pick in picks]
    crowd = rng.normal(size=(COLD_CLIPS - len(clips), copies.SIZE))
    originals = np.concatenate([[copies.sketch(clip) for clip in clips], crowd])
    print("| Copy | Found | Other matches |\n| --- | --- | --- |")
    for name, coding in CODINGS.items():
        sketches = np.array([copies.sketch(copy(clip, *coding)) for clip in clips])
        pairs = copies.matches(sketches, originals)
        found = sum(i == j for i, j in pairs)
        print(f"| {name} | {found} of {len(clips)} | {len(pairs) - found} |")


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("--clips", type=cli.at_least(1), help="28,652 for cost, 200 for recall")
    parser.add_argument("part", choices=("cost", "recall"))
    parser.add_argument("corpora", type=Path, nargs="*", help="for recall: folders of real clips")
    args = parser.parse_args()
    if args.part == "cost":
        cost(args.clips or COLD_CLIPS)
    elif args.corpora:
        recall(args.corpora, args.clips or 200)
    else:
        parser.error("recall needs at least one corpus")


if __name__ == "__main__":
    cli.run(main)
