"""What the classifier and the regressor share: a conf's system, fitted and applied in memory."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_consistent_length
from sklearn.utils.validation import check_is_fitted

from paraling import modelfolder, splits
from paraling.arrays import Array, State
from paraling.errors import UserError
from paraling.estimators import cache
from paraling.experiment import catalog, conf
from paraling.experiment.plan import PROFILE
from paraling.io import files
from paraling.nodes import fitting, rewriting, running
from paraling.nodes.base import Trainable
from paraling.nodes.fitting import Input, Material
from paraling.nodes.graph import Graph, ancestry
from paraling.nodes.running import Table
from paraling.targets import Target

DEV_SHARE = 0.25

Layer = str | os.PathLike[str] | Mapping[str, Any]


class System(BaseEstimator):  # type: ignore[misc]
    """A system that is fitted as a recipe fits its final model, on all the clips.

    Args:
        system: The name of a system, or the path of a conf whose last system is meant.
        config: What ``--config`` would lay over the recipe's conf: a path, a mapping with a conf's
            keys, or a list of those.
        recipe: The recipe whose conf it starts from: 'addressee', 'cold' or 'snoring'.
        random_state: The seed, in place of the conf's.
        memory: A folder that keeps features between processes. Within one they are always kept.
        n_jobs: Processes that extract features, as in scikit-learn.
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self,
        system: str | os.PathLike[str] = "best_classic",
        *,
        config: Layer | Sequence[Layer] | None = None,
        recipe: str = "cold",
        random_state: int | None = None,
        memory: str | os.PathLike[str] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.system = system
        self.config = config
        self.recipe = recipe
        self.random_state = random_state
        self.memory = memory
        self.n_jobs = n_jobs

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a model folder, as a recipe does, for ``paraling.load`` and predict.py."""
        check_is_fitted(self)
        path = Path(folder)
        if path.exists() and not _is_replaceable(path):
            raise UserError(f"{path} holds more than a model, which would be lost. Name another.")
        with files.atomic(path) as partial:
            modelfolder.write(
                partial,
                self.name_,
                self.target_,
                {name: entry.describe() for name, entry in self.graph_.items()},
                self.states_,
                {name: e.outside() for name, e in self.graph_.items() if e.outside()},
                synthetic=False,
                training=self.training_,
                operating=self.operating_,
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _fit(
        self, X: Iterable[cache.Clip], labels: Sequence[str], groups: Any, target: Target
    ) -> None:
        clips = cache.as_clips(X)
        check_consistent_length(clips, labels, groups)
        if groups is None:
            warnings.warn(
                "Without `groups`, speakers cannot be kept apart: settings are tuned on other "
                "clips of the same voices, which misleads if any speaker has several.",
                stacklevel=3,
            )
        settings, name = self._conf()
        graph = settings.graph_for(target, len(clips))
        if name not in graph:
            raise UserError(f"{name} can only predict classes. Take best_classic or baseline_svm.")
        ids = cache.ids_of(clips)
        material = _material(ids, target.encode(labels), _speakers(ids, groups), target)
        if settings.options.speaker_norm:
            rewriting.require_variation(labels, list(material.speakers.values()))
        needed = catalog.feature(f"conf/feats/{PROFILE}.yaml")[0] | ancestry(graph, [name])
        tables = cache.extract(needed, clips, self.memory, self.n_jobs)
        seed = settings.options.seed if self.random_state is None else self.random_state
        with settings.options.on_device():
            states = _fit_graph(needed, tables, material, seed)

        bare = {key: replace(entry, copies=()) for key, entry in needed.items()}
        self.name_, self.target_, self.options_ = name, target, settings.options
        self.graph_ = ancestry(bare, [name])
        self.states_ = {key: state for key, state in states.items() if key in self.graph_}
        encoded = np.array([material.labels[key] for key in ids])
        self.training_ = modelfolder.Training(np.stack(list(tables[PROFILE].values())), encoded)
        self.operating_ = None
        if point := settings.options.operating_point(target, labels):
            self.operating_ = point.choose(target, tables[name], material.labels)

    def _outputs(self, X: Iterable[cache.Clip], groups: Any) -> Array:
        check_is_fitted(self)
        clips = cache.as_clips(X)
        check_consistent_length(clips, groups)
        if groups is None and any(entry.node.by_speaker for entry in self.graph_.values()):
            raise UserError("this system normalises by speaker, so it needs `groups` to predict")
        ids = cache.ids_of(clips)
        tables = cache.extract(self.graph_, clips, self.memory, self.n_jobs)
        with self.options_.on_device():
            tables = running.complete(
                self.graph_, self.states_, tables, ids, _speakers(ids, groups)
            )
        return np.array([tables[self.name_][key] for key in ids], np.float64)

    def _conf(self) -> tuple[conf.Conf, str]:
        name = os.fspath(self.system)
        single = isinstance(self.config, str | os.PathLike | Mapping)
        layers: Any = [self.config] if single else self.config or []
        overlays = list(map(catalog.layer, layers))
        if Path(name).suffix in (".yaml", ".yml"):
            overlays.insert(0, catalog.find(name))
            name = catalog.last_system(catalog.find(name))
        paths = catalog.with_implied([catalog.of_recipe(self.recipe), *overlays], [name])
        settings = conf.load(paths)
        (name,) = settings.select(name)
        return settings, name


def _is_replaceable(path: Path) -> bool:
    """Whether a path is an empty folder, or one that holds a model and nothing else."""
    if not path.is_dir():
        return False
    others = {part.name for part in path.iterdir() if part.suffix != ".npz"}
    return others == {modelfolder.MANIFEST} or not any(path.iterdir())


def _speakers(ids: Sequence[str], groups: Any) -> dict[str, str]:
    return dict(zip(ids, ids if groups is None else map(str, groups), strict=True))


def _material(
    ids: Sequence[str], labels: Array, speakers: dict[str, str], target: Target
) -> Material:
    """The clips, with some speakers as dev unless train would then lack a class."""
    if not target.can_tune(labels):
        raise UserError("all the clips have the same label")
    owners, rng = splits.encode(list(speakers.values())), np.random.default_rng(0)
    dev = splits.divide(target.strata(labels), owners, [1 - DEV_SHARE, DEV_SHARE], rng) == 1
    dev &= target.can_train(labels[~dev])
    train_ids, dev_ids = ([ids[i] for i in np.flatnonzero(side).tolist()] for side in (~dev, dev))
    by_id = dict(zip(ids, labels.tolist(), strict=True))
    return Material(train_ids, dev_ids, by_id, speakers, target)


def _fit_graph(
    graph: Graph, tables: dict[str, Table], material: Material, seed: int
) -> dict[str, State]:
    """The state of each node that learns. Its outputs, held out if need be, join ``tables``."""
    states: dict[str, State] = {}
    spent: dict[str, set[str]] = {}
    ids = sorted([*material.train, *material.dev])
    for name, entry in graph.items():
        spent[name] = set().union(*(spent[given] for given in entry.needs()))
        if name in tables:
            continue
        node, heldout = entry.node.for_all_clips(), dict[str, Array]()
        readable = [k for k, given in enumerate(entry.inputs) if given in tables]
        inputs = [
            Input(tables[entry.inputs[k]], copies=[tables[copy[k]] for copy in entry.copies])
            for k in readable
        ]
        if isinstance(node, Trainable) and not entry.state_of:
            own = (material if node.supervised else Material(ids)).without(spent[name])
            models = [states[given] for given in entry.inputs if given not in tables]
            trained = fitting.fit(name, node, inputs, models, own, seed)
            states[name], heldout = trained.state, dict(trained.heldout)
            spent[name].update(trained.spent)
        if node.yields != "model":
            rest = [key for key in ids if key not in heldout and node.yields != "scores"]
            state, sources = states.get(entry.state_of or name, {}), [i.table for i in inputs]
            outputs = running.apply(name, node, state, sources, rest, material.speakers)
            tables[name] = heldout | dict(outputs)
    return states
