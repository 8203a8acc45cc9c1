"""Testing a saved model on another labelled corpus."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from paraling import cli, predict
from paraling.corpus import findings, options
from paraling.errors import UserError

if TYPE_CHECKING:
    from paraling.corpus.records import Corpus
    from paraling.model import Model
    from paraling.report.outcome import Outcome

log = logging.getLogger(__name__)

RECORD = "evaluation.yaml"


def main(arguments: Sequence[str], usage: str | None) -> None:
    """Write the report, and print its table."""
    parser = predict.model_parser(usage)
    parser.add_argument("corpus", metavar="CORPUS", help="a labelled corpus in any form")
    parser.add_argument("out", metavar="OUT", type=Path, help="the folder for the report")
    parser.add_argument("--nj", type=cli.at_least(1), default=4, help="threads that read audio")
    options.add_arguments(parser)
    args = parser.parse_args(arguments)
    model = predict.open_model(args.model)
    print(evaluate(model, options.from_arguments(args), args.out, args.always_decide, args.nj))


def evaluate(
    model: "Model", given: options.Options, out: Path, always_decide: bool = False, threads: int = 1
) -> str:
    """Write the report of a model on every labelled clip of a corpus, and return its table."""
    from paraling.corpus import build
    from paraling.io import yamlfile
    from paraling.report.publish import publish

    if (out / "results.tsv").exists() and not (out / RECORD).exists():
        raise UserError(f"{out} holds the results of an experiment. Give another folder.")
    if given.target not in ("", model.target.kind):
        raise UserError(f"{model.folder} predicts a {model.target.kind}. Leave out --target.")
    corpus = build.for_testing(replace(given, target=model.target.kind), out / "data", threads)
    _check_labels(model, corpus)
    notes = _check_unseen(model, corpus, out / "data")
    outcome = _outcome(model, corpus, out, always_decide, notes)
    record = {"model": str(model.folder.resolve()), "corpus": str(given)}
    yamlfile.write(out / RECORD, record | {"always_decide": always_decide})
    return publish(outcome, out)


def _check_labels(model: "Model", corpus: "Corpus") -> None:
    counts = Counter(str(utterance.label) for utterance in corpus.utterances)
    if model.classes and (unknown := [label for label in counts if label not in model.classes]):
        title = f"the model has no class for {len(unknown)} of the corpus's labels:"
        raise UserError(
            findings.brief(title, [f"'{label}', on {counts[label]} clips" for label in unknown])
            + f"\n  Its classes are {', '.join(model.classes)}. Rename each label with "
            "--map OLD=NEW,..., or leave its clips out with an empty NEW."
        )


def _check_unseen(model: "Model", corpus: "Corpus", lists: Path) -> tuple[str, ...]:
    """Refuse copies of the model's training clips. Give a note if it cannot know them."""
    import numpy as np

    from paraling import modelfolder
    from paraling.corpus import copies
    from paraling.io import audio

    known = modelfolder.read_sketches(model.folder)
    if known is None:
        return (
            "This model keeps no usable record of its training clips, so nothing has checked that "
            "they are absent from this corpus.",
        )
    sketches = np.array([copies.sketch(audio.read(u.source)) for u in corpus.utterances])
    if seen := sorted({number for number, _ in copies.matches(sketches, known)}):
        title = (
            f"the model was trained on {len(seen)} of these {len(sketches)} clips, or on copies:"
        )
        names = [corpus.utterances[number].name for number in seen]
        raise UserError(
            findings.brief(title, names, lists / findings.FAULTS)
            + "\n  Its results would flatter it. Give a corpus without them or their speakers."
        )
    return ()


def _outcome(
    model: "Model", corpus: "Corpus", out: Path, always_decide: bool, notes: tuple[str, ...]
) -> "Outcome":
    import numpy as np

    from paraling.corpus import progress
    from paraling.report.outcome import Outcome, System

    utterances, manifest = corpus.utterances, model.manifest
    sources, speakers = [u.source for u in utterances], [u.speaker for u in utterances]
    scores, declined = {}, {}
    with progress.bar("Predicting", len(utterances)) as bar:
        answers = model.answers(sources, speakers, always_decide)
        for utterance, answer in zip(utterances, answers, strict=True):
            if isinstance(answer, UserError):
                raise answer
            scores[utterance.id] = np.array(list(answer.scores.values()), np.float32)
            if answer.reason:
                declined[utterance.id] = answer.reason
            bar.update()
    if model.synthetic:
        notes += ("The model learnt from the synthetic demo corpus, not from real recordings.",)
    kind = manifest.nodes[model.system]["kind"]
    return Outcome(
        name=out.resolve().name,
        recipe="",
        corpus=corpus,
        target=model.target,
        systems=(System(model.system, kind, {"test": scores}, nodes=manifest.nodes),),
        partitions=(([], [], list(scores)),),
        positive=manifest.positive,
        threshold=manifest.threshold,
        declined=declined,
        speaker_norm=model.by_speaker,
        notes=notes,
    )
