"""What an experiment keeps of its decisions, so that it can be compared with others."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from paraling.errors import UserError
from paraling.io.files import digest

if TYPE_CHECKING:  # Comparing experiments need not wait for scikit-learn and matplotlib.
    from paraling.report.results import Results

FILE = "decisions.json"


@dataclass(frozen=True)
class Split:
    """The scored clips of one split.

    Attributes:
        keys: Fingerprints of their audio, which match whatever the files are called.
        labels: Class names, or numbers.
        speakers: The groups that are resampled.
        marks: For each system, whether each clip was classed rightly, or else its error.
    """

    keys: list[str]
    labels: list[str]
    speakers: list[int]
    marks: dict[str, list[float]]


@dataclass(frozen=True)
class Decisions:
    """An experiment's splits, and fingerprints of its labelled audio and of its partitions."""

    metric: str
    corpus_name: str
    corpus: str
    partitions: str
    speakers_known: bool
    synthetic: bool
    seed: int
    splits: dict[str, Split]

    @classmethod
    def of(cls, results: "Results") -> Self:
        outcome, corpus = results.outcome, results.outcome.corpus
        audio = {u.id: u.digest for u in corpus.utterances}
        parts = [[sorted(audio[id] for id in ids) for ids in p] for p in outcome.partitions]
        return cls(
            metric=results.metric.name,
            corpus_name=results.corpus_name,
            corpus=digest(sorted((u.digest, u.label or "") for u in corpus.utterances)),
            partitions=digest(sorted(parts)),
            speakers_known=results.has_speakers,
            synthetic=corpus.synthetic,
            seed=outcome.seed,
            splits={
                split: _split(results, split)
                for split in ("dev", "test")
                if split in results.scored[results.top]
            },
        )

    @classmethod
    def load(cls, exp: Path) -> Self:
        try:
            fields = json.loads((exp / FILE).read_bytes())
            splits = {name: Split(**split) for name, split in fields["splits"].items()}
            return cls(**fields | {"splits": splits})
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UserError(
                f"{exp} has no readable {FILE}. Name an experiment's folder, such as exp/default, "
                "and run its recipe through stage 8."
            ) from error

    def json(self) -> str:
        return json.dumps(self, default=vars, separators=(",", ":"))


def _split(results: "Results", split: str) -> Split:
    sample = results.scored[results.top][split].sample
    # The same audio may stand twice in a split.
    seen: Counter[str] = Counter()
    keys = []
    for utterance in sample.utterances:
        keys.append(f"{utterance.digest}-{seen[utterance.digest]}")
        seen[utterance.digest] += 1
    marks = {name: scored[split].marks.tolist() for name, scored in results.scored.items()}
    labels = [results.label_text(label) for label in sample.labels.tolist()]
    return Split(keys, labels, sample.groups.tolist(), marks)
