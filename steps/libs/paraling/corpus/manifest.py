"""The corpus as stage 0 left it, for every later stage."""

import json
from pathlib import Path

from paraling.corpus import receipt
from paraling.corpus.records import Corpus, Utterance
from paraling.errors import UserError
from paraling.io import files
from paraling.io.audio import Source

NAME = "manifest.json"


def save(data: Path, corpus: Corpus) -> None:
    rows = [vars(u) | {"source": vars(u.source)} for u in corpus.utterances]
    saved = vars(corpus) | {"arffs": [str(path) for path in corpus.arffs], "utterances": rows}
    files.write_text(data / NAME, json.dumps(saved))


def load(data: Path) -> Corpus:
    """The corpus of ``DIR/data``, unless anything that it was made from has changed since."""
    data = data.parent.resolve() / data.name
    if not (made := receipt.load(data)):
        raise UserError(f"{data} holds no prepared corpus. Start from --stage 0.")
    if reason := made.outdated(data):
        raise UserError(f"{reason} since the corpus was prepared. Start from --stage 0.")
    saved = json.loads((data / NAME).read_bytes())
    rows = (row | {"source": Source(**row["source"])} for row in saved["utterances"])
    saved["utterances"] = tuple(Utterance(**row) for row in rows)
    saved["arffs"] = tuple(map(Path, saved["arffs"]))
    saved["notes"] = tuple(saved["notes"])
    saved["class_order"] = tuple(saved["class_order"])
    return Corpus(**saved)
