"""Made-up outcomes whose systems have a known skill."""

import csv
import importlib.util
from dataclasses import replace
from pathlib import Path

import numpy as np

from paraling.corpus.records import SPLITS, Corpus, Utterance
from paraling.io.audio import Source
from paraling.report import notes
from paraling.report.findings import Findings
from paraling.report.outcome import Outcome, System
from paraling.targets import Classes, Number

ROOT = Path(__file__).parents[2]
SKILLS = {"baseline_svm": 1.0, "strong": 2.5, "guess": 0.0}
NOISES = {"baseline_svm": 10.0, "strong": 4.0}


def make_outcome(
    classes=("cold", "healthy"), skills=SKILLS, speakers=36, clips=8, folds=False, seed=0, **corpus
):
    """Each speaker has ``clips`` clips, and a third of the speakers make each split."""
    rng = np.random.default_rng(seed)
    utterances = tuple(
        Utterance(
            id=f"patient{speaker:04}-take{clip}",
            name=f"recording_{speaker}_{clip}.wav",
            source=Source(f"/secret/recording_{speaker}_{clip}.wav"),
            speaker=f"patient{speaker:04}",
            label=classes[(speaker // 3 * clips + clip) % len(classes)],
            split=SPLITS[speaker % 3],
            fold=None,
            digest=rng.bytes(8).hex(),
            seconds=rng.uniform(1, 3),
            rate=16_000,
            level=rng.normal(-25, 3),
        )
        for speaker in range(speakers)
        for clip in range(clips)
    )
    parts = [[u.id for u in utterances if u.split == split] for split in SPLITS]
    partitions = tuple(tuple(parts[k:] + parts[:k]) for k in range(3 if folds else 1))
    truth = np.eye(len(classes))[[classes.index(u.label) for u in utterances]]

    def system(name, skill):
        odds = np.exp(skill * truth + rng.normal(size=truth.shape))
        rows = (odds / odds.sum(axis=1, keepdims=True)).astype(np.float32)
        by_id = {u.id: row for u, row in zip(utterances, rows, strict=True)}
        dev, test = ({id: by_id[id] for p in partitions for id in p[k]} for k in (1, 2))
        scores = {"dev": dev, "test": test}
        return System(
            *(name, "svm", scores, dev, skill == 1, {"test": 70.2}, ({"c": 0.01},)),
            heldout=tuple({id: by_id[id] for id in dev} for _, dev, _ in partitions),
            nodes={
                "compare": {"kind": "compare"},
                name: {"kind": "svm", "augment": ["compare+slow"]},
            },
        )

    return Outcome(
        name="default",
        recipe="cold",
        corpus=Corpus("clinic", utterances, **corpus),
        target=Classes(classes),
        systems=tuple(system(name, skill) for name, skill in skills.items()),
        partitions=partitions,
        curves={"frame_dnn": 1 / np.arange(1, 12), "ubm": 50 + 0.7 ** np.arange(8)},
        frame_posteriors={
            id: rng.dirichlet(np.ones(len(classes)), 12).repeat(10, axis=0) for id in parts[2][:4]
        },
    )


def make_numbers(noises=NOISES, **options):
    """Each speaker has an age, which each system gives with normal errors and true intervals."""
    outcome, rng = make_outcome(**options), np.random.default_rng(1)
    ages = {u.speaker: float(rng.integers(18, 80)) for u in outcome.corpus.utterances}
    outcome = changed(outcome, lambda u: {"label": str(ages[u.speaker])})

    def system(name, noise):
        offsets = 1.645 * noise * np.array([0, -1, 1])
        outputs = {u.id: ages[u.speaker] + rng.normal(0, noise) + offsets for u in utterances}
        dev, test = ({id: outputs[id] for p in outcome.partitions for id in p[k]} for k in (1, 2))
        return System(name, "svr", {"dev": dev, "test": test}, dev)

    utterances = outcome.corpus.utterances
    systems = tuple(system(name, noise) for name, noise in noises.items())
    return replace(outcome, target=Number(), systems=systems, curves={}, frame_posteriors={})


def with_scores(outcome, score):
    """The outcome with one system, whose outputs are ``score(utterance)``."""
    outputs = {u.id: np.array(score(u)) for u in outcome.corpus.utterances}
    dev, test = ({id: outputs[id] for p in outcome.partitions for id in p[k]} for k in (1, 2))
    return replace(outcome, systems=(System("only", "svm", {"dev": dev, "test": test}, dev),))


def as_evaluation(outcome, **fields):
    """The first system as a saved model that is tested on every clip."""
    ids = [u.id for u in outcome.corpus.utterances]
    system = outcome.systems[0]
    saved = System(system.name, system.kind, {"test": system.scores["test"]}, nodes=system.nodes)
    outcome = changed(outcome, lambda u: {"split": "test"})
    plain = {"recipe": "", "curves": {}, "frame_posteriors": {}}
    return replace(outcome, systems=(saved,), partitions=(([], [], ids),), **plain, **fields)


def said(outcome):
    """The headline and all the notes."""
    findings = Findings(outcome)
    return " ".join([notes.headline(findings), *notes.warnings(findings), *notes.remarks(findings)])


def rows_of(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


def read_tsv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def changed(outcome, change):
    """The outcome with ``change(utterance)``, a dict of fields, applied to each utterance."""
    utterances = tuple(replace(u, **change(u)) for u in outcome.corpus.utterances)
    return replace(outcome, corpus=replace(outcome.corpus, utterances=utterances))


def without_test_labels(outcome):
    return changed(outcome, lambda u: {"label": None} if u.split == "test" else {})


def script(path):
    """A program of the repository, as a module."""
    spec = importlib.util.spec_from_file_location(Path(path).stem, ROOT / path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
