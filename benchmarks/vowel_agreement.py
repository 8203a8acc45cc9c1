#!/usr/bin/env python3
"""Score the vowel detector, beside pocketsphinx, on the phone labels of the Berlin database.

The folder holds labels.tsv (file, split), vowels.tsv (file, start, end) and the audio. Scores come
from the test speakers. --fit prints the weights of dsp/vowels.py, from the other speakers.
It needs: pip install pocketsphinx

Example: benchmarks/vowel_agreement.py corpora/emodb
"""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from paraling import cli
from paraling.arrays import Array
from paraling.dsp.grid import HOP, RATE, WINDOW, num_frames
from paraling.dsp.vowels import cues
from paraling.io.audio import Source, read
from paraling.nodes.features.pitch import Pitch
from paraling.nodes.features.vowels import Vowels


def labelled(folder: Path, test: bool) -> Iterator[tuple[Array, Array]]:
    """Each labelled clip in or out of the test split, and which frames centre on a vowel."""
    clips, vowels = (
        list(csv.DictReader((folder / name).read_text("utf-8").splitlines(), delimiter="\t"))
        for name in ("labels.tsv", "vowels.tsv")
    )
    for clip in clips:
        spans = [(row["start"], row["end"]) for row in vowels if row["file"] == clip["file"]]
        if spans and (clip["split"] == "test") == test:
            audio = read(Source(str(folder / clip["file"])))
            centres = (np.arange(num_frames(len(audio)))[:, None] * HOP + WINDOW / 2) / RATE
            start, end = np.array(spans, float).T
            yield audio, ((start <= centres) & (centres < end)).any(axis=1)


def fit(folder: Path) -> None:
    from sklearn.linear_model import LogisticRegression

    rows, labels = [], []
    for audio, truth in labelled(folder, test=False):
        pitch = Pitch().extract(audio)
        rows.append(cues(audio, pitch)[pitch[:, 0] > 0])
        labels.append(truth[pitch[:, 0] > 0])
    model = LogisticRegression(solver="newton-cholesky").fit(np.vstack(rows), np.hstack(labels))
    print(f"WEIGHTS = {model.coef_[0].round(2).tolist()}\nBIAS = {model.intercept_[0]:.2f}")


def recognised(clips: list[Array]) -> Iterator[Array]:
    """The frames that pocketsphinx's all-phone decoder gives to a vowel."""
    import pocketsphinx

    phones = pocketsphinx.get_model_path("en-us/en-us-phone.lm.bin")
    decoder = pocketsphinx.Decoder(allphone=phones, lm=None, lw=2.0, beam=1e-20, pbeam=1e-20)
    for audio in clips:
        decoder.start_utt()
        decoder.process_raw((audio * 32767).astype(np.int16).tobytes(), full_utt=True)
        decoder.end_utt()
        vowel = np.zeros(num_frames(len(audio)), bool)
        for phone in decoder.seg():
            vowel[phone.start_frame : phone.end_frame + 1] = phone.word[0] in "AEIOU"
        yield vowel


def score(folder: Path) -> None:
    clips, labels = map(list, zip(*labelled(folder, test=True), strict=True))
    truth = np.hstack(labels)
    ours = [Vowels().extract(audio, Pitch().extract(audio))[:, 0] > 0 for audio in clips]
    print(f"{len(clips)} clips, {len(truth)} frames, {truth.mean():.1%} in vowels")
    print("detector\tprecision\trecall\tF1")
    for name, frames in (("paraling", ours), ("pocketsphinx", list(recognised(clips)))):
        found = np.hstack(frames)
        totals = found.sum(), truth.sum(), (found.sum() + truth.sum()) / 2
        print(name, *(f"{100 * (found & truth).sum() / total:.1f}" for total in totals), sep="\t")


def main() -> None:
    parser = cli.parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fit", action="store_true", help="print weights in place of scores")
    args = parser.parse_args()
    (fit if args.fit else score)(args.folder)


if __name__ == "__main__":
    cli.run(main)
