"""Gaussian mixtures with diagonal covariances: likelihoods, statistics and training by EM.

A component's log density is linear in a frame's powers (1, x, x²). So one matrix product scores a
block of frames, and a second sums the powers under the posteriors. Both run in float32, which is
enough because frames are standardised and variances floored. Blocks are summed in float64.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from paraling.arrays import Array, State
from paraling.learn import backend as backends
from paraling.learn.backend import Backend, Batch, Tensor

DEPTH = 40.0
"""Nats below a frame's best component at which densities are cut off, as subnormals are slow."""

EMPTY = 1e-3
"""A component that holds fewer frames than this keeps its mean and variance."""

GROWTH_ITERATIONS = 2
GROWTH_FRAMES = 100
"""EM iterations after each round of splits, and the frames per component that they use."""


@dataclass(frozen=True)
class Gmm:
    """Weights (components,), and means and variances (components, values), in float64."""

    weights: Array
    means: Array
    variances: Array

    def __len__(self) -> int:
        return len(self.weights)

    def split(self, count: int, floor: float) -> Self:
        """The mixture with its ``count`` heaviest components halved along their widest axes.

        Components that have shrunk to the floor, as on digital silence, come last.
        """
        gains = self.weights * (self.variances.max(axis=1) > 2 * floor)
        parents = np.argsort(-gains, kind="stable")[:count]
        children = len(self) + np.arange(count)
        rows = np.concatenate([np.arange(len(self)), parents])
        weights, means, variances = self.weights[rows], self.means[rows], self.variances[rows]
        # Standardised values start out equally wide, and the device's rounding must not choose.
        axes = variances[parents].round(3).argmax(axis=1)
        widest = variances[parents, axes]
        for half, sign in ((parents, -1.0), (children, 1.0)):  # The moments of half a Gaussian.
            weights[half] /= 2
            means[half, axes] += sign * np.sqrt(widest * 2 / np.pi)
            variances[half, axes] = np.maximum(widest * (1 - 2 / np.pi), floor)
        return type(self)(weights, means, variances)


def pack(gmms: Sequence[Gmm]) -> State:
    """Mixtures of any sizes as entries of a node's state."""
    names = [field.name for field in fields(Gmm)]
    joined = {name: np.concatenate([getattr(gmm, name) for gmm in gmms]) for name in names}
    return joined | {"sizes": np.array([len(gmm) for gmm in gmms])}


def unpack(state: State) -> list[Gmm]:
    """The mixtures that ``pack`` stored."""
    cuts = np.cumsum(state["sizes"])[:-1]
    parts = [np.split(state[field.name], cuts) for field in fields(Gmm)]
    return [Gmm(*arrays) for arrays in zip(*parts, strict=True)]


class Scorer:
    """A mixture made ready to score batches of clips on a backend."""

    def __init__(self, gmm: Gmm, backend: Backend) -> None:
        linear = gmm.means / gmm.variances
        exponent = (np.log(2 * np.pi * gmm.variances) + linear * gmm.means).sum(axis=1)
        terms = np.column_stack([np.log(gmm.weights) - exponent / 2, linear, -0.5 / gmm.variances])
        self._backend = backend
        self._terms = backend.put(terms.astype(np.float32))
        self._ones = backend.put(np.ones(len(gmm), dtype=np.float32))

    def batches(self, clips: Iterable[Array]) -> Iterator[Batch]:
        """Standardised ``clips`` in batches that suit this mixture."""
        return self._backend.batches(clips, max(self._terms.shape))

    def log_likelihoods(self, batch: Batch) -> Array:
        """Each clip's mean over its frames, in nats."""
        return self._backend.get(sum(nats for *_, nats in self._blocks(batch))) / batch.lengths

    def statistics(self, batch: Batch, order: int) -> tuple[Array, Array]:
        """Each clip's Baum-Welch statistics up to ``order``, 1 or 2, and its mean log-likelihood.

        They are float64 (clips, components, 1 + order × values): each component's sums of 1, x and
        x² under its posteriors.
        """
        xp, (clips, _, values) = self._backend.xp, batch.frames.shape
        shape = clips, len(self._ones), 1 + order * values
        sums, total = xp.zeros(shape, dtype=xp.float64, device=batch.frames.device), 0.0
        for powers, densities, evidence, nats in self._blocks(batch):
            # Dividing the powers, and not the densities, is the same product for less work.
            sums += densities @ (powers[..., : shape[2]] / evidence[..., None])
            total += nats
        return self._backend.get(sums), self._backend.get(total) / batch.lengths

    def _blocks(self, batch: Batch) -> Iterator[tuple[Tensor, Tensor, Tensor, Tensor]]:
        """For each block: its powers, which are zero for padding, its densities (clips, components,
        frames) relative to each frame's best, their sums, and each clip's log-likelihood."""
        xp = self._backend.xp
        for block in self._backend.blocks(batch, max(self._terms.shape)):
            present, frames = batch.present[:, block], batch.frames[:, block]
            powers = xp.concatenate([present, frames, frames * frames], axis=2)
            densities = self._terms @ powers.mT
            best = xp.amax(densities, axis=1)
            densities -= best[:, None]
            xp.exp(xp.clip(densities, -DEPTH, 0.0, out=densities), out=densities)
            evidence = self._ones @ densities
            likelihoods = present[..., 0] * (best + xp.log(evidence))
            yield powers, densities, evidence, likelihoods.sum(axis=1, dtype=xp.float64)


def refine(
    gmm: Gmm, frames: Array, iterations: int, floor: float, backend: Backend
) -> tuple[Gmm, Array]:
    """``gmm`` after EM, and the negative mean log-likelihood at the start of each iteration."""
    batch, curve = backend.batch([frames]), np.empty(iterations)
    for iteration in range(iterations):
        (sums,), (likelihood,) = Scorer(gmm, backend).statistics(batch, order=2)
        curve[iteration] = -likelihood
        counts = np.maximum(sums[:, :1], EMPTY)
        means, squares = np.hsplit(sums[:, 1:] / counts, 2)
        gmm = Gmm(
            counts[:, 0] / counts.sum(),
            np.where(counts > EMPTY, means, gmm.means),
            np.where(counts > EMPTY, np.maximum(squares - means**2, floor), gmm.variances),
        )
    return gmm, curve


def train(
    frames: Array, sizes: Sequence[int], iterations: int, floor: float
) -> Iterator[tuple[Gmm, Array]]:
    """A mixture and its curve for each of the rising ``sizes``, each grown from the one before.

    ``frames`` are standardised and in random order, so that the first few are a fair sample.
    """
    on, values = backends.current(4 * frames.size * sum(sizes) * iterations), frames.shape[1]
    gmm = Gmm(np.ones(1), np.zeros((1, values)), np.ones((1, values)))
    for size in sizes:
        while len(gmm) < size:
            few = frames[: GROWTH_FRAMES * max(len(gmm), 32)]
            gmm, _ = refine(gmm, few, GROWTH_ITERATIONS, floor, on)
            gmm = gmm.split(min(size - len(gmm), (len(gmm) + 1) // 2), floor)
        gmm, curve = refine(gmm, frames, iterations, floor, on)
        yield gmm, curve
