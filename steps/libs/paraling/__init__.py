"""Kaldi-style recipes that tell how a recording sounds.

>>> import paraling
>>> tables = paraling.run("cold", corpus="labels.tsv", dir="my", systems=["szeged"])
>>> paraling.load("my/exp/default/szeged/model").predict("clip.wav").label

``Features``, ``Classifier`` and ``Regressor`` offer the same to scikit-learn.
"""

import importlib
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from paraling.estimators.features import Features
    from paraling.estimators.predictors import Classifier, Regressor
    from paraling.model import Model
    from paraling.recipe import run

__all__ = ["Classifier", "Features", "Regressor", "load", "run"]

# Launchers and steps import this package, and need neither numpy nor scikit-learn.
_MODULES = {
    "Classifier": "estimators.predictors",
    "Features": "estimators.features",
    "Regressor": "estimators.predictors",
    "run": "recipe",
}


def load(folder: str | os.PathLike[str]) -> "Model":
    """The trained system in a model folder."""
    from paraling.model import Model

    return Model(folder)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'paraling' has no attribute '{name}'")
    return getattr(importlib.import_module(f"paraling.{_MODULES[name]}"), name)
