"""From the store to an ``Outcome``. This is where test labels first meet scores."""

from collections.abc import Iterable, Sequence
from typing import Any

from paraling import targets
from paraling.arrays import Array
from paraling.corpus import manifest
from paraling.corpus.records import Corpus
from paraling.experiment.folder import Experiment
from paraling.experiment.plan import MEASURES, Instance
from paraling.experiment.record import record
from paraling.experiment.views import pooled_scores
from paraling.io import yamlfile
from paraling.nodes import graph
from paraling.report.outcome import Outcome, System
from paraling.report.publish import publish

SAMPLES_PER_CLASS = 2


def write_results(experiment: Experiment) -> str:
    """Write the record and the results, and return their table as text."""
    yamlfile.write(experiment.path / "record.yaml", record(experiment))
    return publish(gather(experiment), experiment.path)


def gather(experiment: Experiment) -> Outcome:
    """The outcome of the experiment's finished systems."""
    plan, sets, options = experiment.plan, experiment.roster.sets, experiment.plan.report["options"]
    corpus, tested = manifest.load(experiment.data), plan.report["tested"]
    partitions = [[sets[side] for side in plan.sides[name]] for name in tested]
    finished = experiment.finished()
    first = [plan.instances[plan.partitions[tested[0]][name]] for name in finished]
    passed_on = "seed title positive sensitivity specificity prevalence speaker_norm"
    return Outcome(
        name=experiment.path.name,
        recipe=plan.report["recipe"],
        corpus=corpus,
        target=targets.named(plan.target, plan.classes),
        systems=tuple(_system(experiment, name) for name in plan.systems if name in finished),
        partitions=tuple((train, dev, test) for train, dev, test in partitions),
        shortcuts=tuple(column.lower() for column in options["shortcuts"]),
        pooled_test=bool(plan.report["folds"]) and corpus.own_test,
        measures=_measures(experiment, first),
        curves=_curves(experiment, first),
        frame_posteriors=_frame_posteriors(experiment, first, corpus, partitions[0][2]),
        notes=_notes(experiment, finished),
        **{key: options[key] for key in passed_on.split()},
    )


def _system(experiment: Experiment, name: str) -> System:
    plan, store = experiment.plan, experiment.store
    keys = [plan.partitions[partition][name] for partition in plan.report["tested"]]
    fitted = [store.fitted(fit) for fit in plan.fits(keys)]
    ancestors = [store.fitted(fit) for key in keys for fit in plan.fits(plan.lineage(key))]
    lineage = [plan.instances[key] for key in plan.lineage(keys[0])]
    scores = {split: dict(table) for split, table in pooled_scores(experiment, name).items()}
    return System(
        name=name,
        kind=lineage[-1].description["kind"],
        crossfit=scores.pop("crossfit"),
        scores=scores,
        tuned_on_dev=any(ancestor.facts["tuned"] for ancestor in ancestors),
        published=plan.report["published"].get(name, {}),
        chosen=tuple(fit.facts["chosen"] for fit in fitted),
        heldout=tuple(dict(fit.table("heldout")) for fit in fitted if plan.report["operating"]),
        exact_crossfit=not any(_is_unblinded(experiment, instance) for instance in lineage),
        nodes={instance.name: _described(experiment, instance) for instance in lineage},
    )


def _described(experiment: Experiment, instance: Instance) -> dict[str, Any]:
    """Its description, with the first input of each augmented copy that it trained on."""
    copies = [experiment.plan.instances[first].name for first, *_ in instance.copies]
    return instance.description | ({"augment": copies} if copies else {})


def _is_unblinded(experiment: Experiment, instance: Instance) -> bool:
    """Whether dev labels can reach a fit that is not made again without them.

    That is so of a node that learns from no labels, or yields a model, after one that tunes.
    """
    plan, store = experiment.plan, experiment.store
    if not instance.fit or (instance.form != "model" and plan.tasks[instance.fit].cross_fit):
        return False
    return any(store.fitted(fit).facts["blind"] for fit in plan.fits(plan.lineage(instance.fit)))


def _measures(experiment: Experiment, instances: Iterable[Instance]) -> dict[str, dict[str, float]]:
    measures: dict[str, dict[str, float]] = {}
    for instance in instances:
        if instance.name == MEASURES and experiment.plan.report["options"]["measures"]:
            node = graph.entry(instance.name, instance.description).node
            table = experiment.store.outputs(instance.applies)
            for key in filter(experiment.roster.labels.__contains__, table):
                for name, value in node.named(table[key]).items():
                    measures.setdefault(name, {})[key] = value
    return measures


def _curves(experiment: Experiment, instances: Iterable[Instance]) -> dict[str, Array]:
    states = ((i.name, experiment.store.fitted(i.fit).state()) for i in instances if i.fit)
    return {name: state["curve"] for name, state in states if "curve" in state}


def _frame_posteriors(
    experiment: Experiment, instances: Iterable[Instance], corpus: Corpus, test: Sequence[str]
) -> dict[str, Array]:
    """The first frame classifier's posteriors for the first test clips of each class."""
    dnn = next(
        (i for i in instances if i.fit and i.form == "frames" and i.step == "train_frame_dnn"), None
    )
    if dnn is None:
        return {}
    table, wanted = experiment.store.outputs(dnn.applies), set(test)
    by_class: dict[str | None, list[str]] = {}
    for utterance in corpus.utterances:
        if utterance.id in wanted:
            by_class.setdefault(utterance.label, []).append(utterance.id)
    return {key: table[key] for ids in by_class.values() for key in ids[:SAMPLES_PER_CLASS]}


def _notes(experiment: Experiment, finished: Sequence[str]) -> tuple[str, ...]:
    """Each warning of the first partition's fits once, with the nodes that gave it."""
    plan, warned = experiment.plan, dict[str, list[str]]()
    keys = plan.partitions[plan.report["tested"][0]]
    for fit in plan.fits(keys[name] for name in finished):
        for text in experiment.store.info(fit)["warnings"]:
            warned.setdefault(text, []).append(plan.instances[fit].name)
    where = ", in the first fold" * bool(plan.report["folds"])
    notes = [f"{', '.join(names)}{where}: {text}." for text, names in warned.items()]
    if left_out := plan.report["left_out"]:
        notes.append(f"Systems left out, since they can only predict classes: {len(left_out)}.")
    return tuple(notes)
