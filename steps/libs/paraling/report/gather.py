"""From the store to an ``Outcome``. This is where test labels first meet scores."""

from collections.abc import Iterable

from paraling.arrays import Array
from paraling.corpus import manifest
from paraling.corpus.records import Corpus
from paraling.experiment import partition
from paraling.experiment.folder import Experiment
from paraling.experiment.plan import Instance
from paraling.experiment.record import record
from paraling.experiment.store import STATE, Places
from paraling.experiment.views import pooled_scores
from paraling.io import ark, statefile, yamlfile
from paraling.report.outcome import Outcome, System
from paraling.report.publish import publish

SAMPLES_PER_CLASS = 2


def write_results(experiment: Experiment) -> str:
    """Write the record and the results, and return their table as text."""
    yamlfile.write(experiment.path / "record.yaml", record(experiment))
    return publish(gather(experiment), experiment.path)


def gather(experiment: Experiment) -> Outcome:
    """The outcome of the experiment's finished systems."""
    plan, options = experiment.plan, experiment.plan.report["options"]
    corpus = manifest.load(experiment.path.parents[1] / "data")
    tested = [p for p in partition.partitions(corpus, plan.report["folds"]) if not p.final]
    finished = experiment.finished()
    first = [plan.instances[plan.partitions[tested[0].name][name]] for name in finished]
    return Outcome(
        name=experiment.path.name,
        recipe=plan.report["recipe"],
        corpus=corpus,
        classes=tuple(plan.classes),
        systems=tuple(_system(experiment, name) for name in plan.systems if name in finished),
        partitions=tuple((_ids(p.train), _ids(p.dev), _ids(p.test)) for p in tested),
        seed=options["seed"],
        shortcuts=tuple(column.lower() for column in options["shortcuts"]),
        positive=options["positive"],
        curves=_curves(experiment, first),
        frame_posteriors=_frame_posteriors(experiment, first, corpus, _ids(tested[0].test)),
        notes=_notes(experiment, first),
    )


def _system(experiment: Experiment, name: str) -> System:
    plan = experiment.plan
    instances = [plan.instances[plan.partitions[p][name]] for p in plan.report["tested"]]
    settings = instances[0].description
    pooled = pooled_scores(experiment, name)
    splits = {"dev": pooled["dev"], "test": pooled["test"]}
    if settings["kind"] == "frame_combination":
        splits["train_heldout"] = pooled["train"]
    chosen = tuple(experiment.store.info(str(i.fit))["chosen"] for i in instances)
    fusion = instances[0].step == "fuse_scores"
    return System(
        name=name,
        kind=settings["kind"],
        scores={split: _read(places) for split, places in splits.items() if places},
        crossfit=_read(pooled["crossfit"]),
        tuned_on_dev=fusion or any(chosen) or (settings["threshold"] and len(plan.classes) == 2),
        published=plan.report["published"].get(name, {}),
        chosen=chosen,
    )


def _curves(experiment: Experiment, instances: Iterable[Instance]) -> dict[str, Array]:
    states = (
        (instance.name, statefile.read(experiment.store.root / instance.fit / STATE))
        for instance in instances
        if instance.fit
    )
    return {name: state["curve"] for name, state in states if "curve" in state}


def _frame_posteriors(
    experiment: Experiment, instances: Iterable[Instance], corpus: Corpus, test: list[str]
) -> dict[str, Array]:
    """The first frame DNN's posteriors for the first test clips of each class."""
    dnn = next((i for i in instances if i.step == "train_frame_dnn"), None)
    if dnn is None:
        return {}
    places, wanted = experiment.store.outputs(dnn.applies), set(test)
    by_class: dict[str | None, list[str]] = {}
    for utterance in corpus.utterances:
        if utterance.id in wanted:
            by_class.setdefault(utterance.label, []).append(utterance.id)
    return _read({key: places[key] for ids in by_class.values() for key in ids[:SAMPLES_PER_CLASS]})


def _notes(experiment: Experiment, instances: Iterable[Instance]) -> tuple[str, ...]:
    """Each warning of the first partition's fits once, with the nodes that gave it."""
    warned: dict[str, list[str]] = {}
    for instance in instances:
        for text in experiment.store.info(instance.fit)["warnings"] if instance.fit else ():
            warned.setdefault(text, []).append(instance.name)
    return tuple(f"{', '.join(names)}: {text}." for text, names in warned.items())


def _read(places: Places) -> dict[str, Array]:
    return {key: ark.read(*place) for key, place in places.items()}


def _ids(clips: partition.Clips) -> list[str]:
    return [u.id for u in clips]
