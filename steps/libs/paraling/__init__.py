"""Kaldi-style recipes that tell how a recording sounds.

>>> import paraling
>>> model = paraling.load("exp/default/szeged/model")
>>> model.predict("clip.wav").label
"""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from paraling.model import Model


def load(folder: str | os.PathLike[str]) -> "Model":
    """The trained system in a model folder."""
    from paraling.model import Model  # Launchers and steps import this package, and need no numpy.

    return Model(folder)
