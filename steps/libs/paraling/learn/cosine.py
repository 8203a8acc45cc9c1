"""Cosine scoring of whitened vectors against class means: section 6.2 of the Aholab paper."""

import numpy as np

from paraling.arrays import Array, State
from paraling.learn.frames import Scaler, survey

LEAST_SHRINKAGE = 1e-3
"""Keeps the whitening finite where the estimate is zero, as it is for two clips."""


def unit(vectors: Array) -> Array:
    """``vectors`` scaled to length 1 along the last axis. Zero stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def train(vectors: Array, labels: Array, classes: int, shrinkage: float | None = None) -> State:
    """The whitening and each class's target, from ``vectors`` (clips, values).

    Values are standardised first, so that units do not matter, and their correlation matrix is
    shrunk towards the identity: by ``shrinkage``, or else by Ledoit and Wolf's estimate.
    """
    scaler, _ = survey([vectors])
    scaled = scaler(vectors).astype(np.float64)
    variances, axes = _principal_axes(scaled)
    if shrinkage is None:
        shrinkage = _ledoit_wolf(scaled[:, scaler.gain > 0])
    # Relative to the directions that the clips do not span, which need then not be stored.
    stretch = np.sqrt(shrinkage / (shrinkage + (1 - shrinkage) * variances)) - 1
    state = scaler.state() | {"axes": axes, "stretch": stretch, "shrinkage": np.array(shrinkage)}
    members = labels == np.arange(classes)[:, None]
    return state | {"targets": unit(members @ _whitened(state, scaled))}


def score(state: State, vectors: Array) -> Array:
    """Cosines (clips, classes)."""
    return _whitened(state, Scaler.load(state)(vectors)) @ state["targets"].T


def _whitened(state: State, scaled: Array) -> Array:
    white = (scaled @ state["axes"] * state["stretch"]) @ state["axes"].T
    white += scaled
    return unit(white)


def _principal_axes(centred: Array) -> tuple[Array, Array]:
    """The non-zero variances and their axes (values, rank), from the smaller Gram matrix."""
    clips, values = centred.shape
    wide = values > clips
    squares, axes = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = squares > 1e-10 * squares[-1]
    squares, axes = squares[kept], axes[:, kept]
    return squares / clips, centred.T @ axes / np.sqrt(squares) if wide else axes


def _ledoit_wolf(centred: Array) -> float:
    from sklearn.covariance import ledoit_wolf_shrinkage

    if not centred.size:
        return 1.0
    return max(float(ledoit_wolf_shrinkage(centred, assume_centered=True)), LEAST_SHRINKAGE)
