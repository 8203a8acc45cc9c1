import csv
import zlib

import numpy as np
import pytest
import soundfile

from paraling.corpus import manifest
from paraling.corpus.options import Options
from paraling.corpus.prepare import prepare
from paraling.errors import UserError


class Bench:
    """A folder in which to lay out a small corpus, and an experiment folder to prepare it in."""

    def __init__(self, folder):
        self.root, self.dir = folder / "corpus", folder / "work"
        self.data = self.dir / "data"
        self.root.mkdir()

    def clip(self, name, seconds=0.02, rate=16000, like=None):
        """Write noise that is particular to the name, or to ``like``."""
        rng = np.random.default_rng(zlib.crc32((like or name).encode()))
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        samples = rng.integers(-3000, 3000, round(seconds * rate), dtype=np.int16)
        soundfile.write(path, samples, rate, format="FLAC" if name.endswith("flac") else "WAV")
        return path

    def rows(self, speakers=6, split=True):
        """Two classes from each speaker, with their audio."""
        rows = []
        for i in range(speakers):
            for label in ("cold", "well"):
                row = {"file": f"audio/s{i}_{len(rows)}.wav", "label": label, "speaker": f"s{i}"}
                rows.append(row | ({"split": ("train", "dev", "test")[i % 3]} if split else {}))
                self.clip(row["file"])
        return rows

    def table(self, rows, name="labels.tsv", without=()):
        with (self.root / name).open("w", newline="", encoding="utf-8") as stream:
            header = [key for key in rows[0] if key not in without]
            delimiter = "," if name.endswith("csv") else "\t"
            writer = csv.DictWriter(stream, header, delimiter=delimiter, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        return self.root / name

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")
        return self.root / name

    def prepare(self, corpus=None, **options):
        prepare("cold", self.dir, Options(str(self.root if corpus is None else corpus), **options))
        return manifest.load(self.data)

    def refusal(self, corpus=None, **options):
        with pytest.raises(UserError) as caught:
            self.prepare(corpus, **options)
        return str(caught.value)

    def by_name(self, corpus=None, **options):
        return {u.name: u for u in self.prepare(corpus, **options).utterances}


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture(scope="module")
def shared_bench(tmp_path_factory):
    """One for all the examples of a property test."""
    return Bench(tmp_path_factory.mktemp("shared"))
