"""Gaussian mixtures with diagonal covariances: likelihoods, statistics and training by EM.

A component's log density is linear in a frame's powers (1, x, x²). So one matrix product scores a
block of frames, and a second sums the powers under the posteriors. Both run in float32, which is
enough because frames are standardised and variances floored. Blocks are summed in float64.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from paraling.arrays import Array, State
from paraling.learn.backend import Backend, Tensor

LN2 = float(np.log(2.0))

DEPTH = 60.0
"""Bits below a frame's best component at which densities are cut off, as subnormals are slow."""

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
    """A mixture made ready to score float32 frames (frames, values) on a backend."""

    def __init__(self, gmm: Gmm, backend: Backend) -> None:
        linear = gmm.means / gmm.variances
        exponent = (np.log(2 * np.pi * gmm.variances) + linear * gmm.means).sum(axis=1)
        terms = np.column_stack([np.log(gmm.weights) - exponent / 2, linear, -0.5 / gmm.variances])
        self._backend = backend
        self._terms = backend.put((terms / LN2).astype(np.float32))  # exp2 is faster than exp.
        self._ones = backend.put(np.ones(len(gmm), dtype=np.float32))

    def log_likelihood(self, frames: Tensor) -> float:
        """The mean over ``frames``, in nats."""
        return LN2 * float(sum(bits for *_, bits in self._blocks(frames))) / len(frames)

    def statistics(self, frames: Tensor, order: int) -> tuple[Array, float]:
        """Baum-Welch statistics up to ``order``, 1 or 2, and the mean log-likelihood.

        They are float64 (components, 1 + order × values): each component's sums of 1, x and x²
        under its posteriors.
        """
        xp, width = self._backend.xp, 1 + order * frames.shape[1]
        sums = xp.zeros((len(self._ones), width), dtype=xp.float64, device=frames.device)
        total = 0.0
        for powers, densities, evidence, bits in self._blocks(frames):
            # Dividing the powers, and not the densities, is the same product for less work.
            sums += densities @ (powers[:, :width] / evidence[:, None])
            total += bits
        return self._backend.get(sums), LN2 * float(total) / len(frames)

    def _blocks(self, frames: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor, Tensor]]:
        """For each block: its powers, its densities (components, frames) relative to each frame's
        best, their sum for each frame, and the block's log-likelihood in bits."""
        xp = self._backend.xp
        for block in self._backend.blocks(frames, max(self._terms.shape)):
            powers = xp.concatenate([xp.ones_like(block[:, :1]), block, block * block], axis=1)
            densities = self._terms @ powers.T
            best = xp.amax(densities, axis=0)
            self._backend.exponentiate(densities, best, DEPTH)
            evidence = self._ones @ densities
            yield powers, densities, evidence, (best + xp.log2(evidence)).sum(dtype=xp.float64)


def refine(
    gmm: Gmm, frames: Tensor, iterations: int, floor: float, backend: Backend
) -> tuple[Gmm, Array]:
    """``gmm`` after EM, and the negative mean log-likelihood at the start of each iteration."""
    curve = np.empty(iterations)
    for iteration in range(iterations):
        sums, likelihood = Scorer(gmm, backend).statistics(frames, order=2)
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
    frames: Array, sizes: Sequence[int], iterations: int, floor: float, backend: Backend
) -> Iterator[tuple[Gmm, Array]]:
    """A mixture and its curve for each of the rising ``sizes``, each grown from the one before.

    ``frames`` are standardised and in random order, so that the first few are a fair sample.
    """
    placed, values = backend.put(frames), frames.shape[1]
    gmm = Gmm(np.ones(1), np.zeros((1, values)), np.ones((1, values)))
    for size in sizes:
        while len(gmm) < size:
            few = placed[: GROWTH_FRAMES * max(len(gmm), 32)]
            gmm, _ = refine(gmm, few, GROWTH_ITERATIONS, floor, backend)
            gmm = gmm.split(min(size - len(gmm), (len(gmm) + 1) // 2), floor)
        gmm, curve = refine(gmm, placed, iterations, floor, backend)
        yield gmm, curve
