"""The total-variability model of Dehak et al. (2011), and its i-vectors.

A clip's component means are m + Tw, with w drawn from N(0, I). Its i-vector is the posterior mean
of w. Everything here is measured in the UBM's deviations from the UBM's means, which takes m and Σ
out of the equations: with counts N and first-order statistics f, the posterior of w has precision
L = I + Σc Nc Tcᵀ Tc and mean L⁻¹ Tᵀ f.
"""

from collections.abc import Iterable, Iterator, Sequence
from tempfile import SpooledTemporaryFile

import numpy as np

from paraling.arrays import Array
from paraling.learn.backend import Backend, Tensor
from paraling.learn.frames import Scaler
from paraling.learn.gmm import Gmm, Scorer

BLOCK_CELLS = 1 << 22
"""The most statistics in one block of clips."""

BLOCK_CLIPS = 256

SPOOL_BYTES = 1 << 30
"""Statistics beyond this go to a temporary file."""

Block = tuple[Array, Array]
"""Float32 counts (clips, components) and first-order statistics (clips, components × values)."""


def collect(clips: Sequence[Array], scaler: Scaler, ubm: Gmm, backend: Backend) -> Iterator[Block]:
    """The statistics of ``clips``, a block at a time."""
    scorer, deviations = Scorer(ubm, backend), np.sqrt(ubm.variances)
    step = min(BLOCK_CLIPS, max(BLOCK_CELLS // ubm.means.size, 1))
    for start in range(0, len(clips), step):
        counts, firsts = [], []
        own = (scaler(clips[index]) for index in range(start, min(start + step, len(clips))))
        for batch in scorer.batches(own):
            sums, _ = scorer.statistics(batch, order=1)
            centred = (sums[..., 1:] - sums[..., :1] * ubm.means) / deviations
            counts.append(sums[..., 0].astype(np.float32))
            firsts.append(centred.reshape(len(sums), -1).astype(np.float32))
        yield np.concatenate(counts), np.concatenate(firsts)


class Spool(SpooledTemporaryFile[bytes]):
    """Blocks kept for many passes, in bounded memory."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        super().__init__(SPOOL_BYTES)
        self._count = 0
        for counts, firsts in blocks:
            np.save(self, counts)
            np.save(self, firsts)
            self._count += 1

    def blocks(self) -> Iterator[Block]:
        """One pass."""
        self.seek(0)
        for _ in range(self._count):
            yield np.load(self), np.load(self)


class Extractor:
    """A matrix T (components, values, dimensions) made ready on a backend."""

    def __init__(self, matrix: Array, backend: Backend) -> None:
        self._backend = backend
        self._matrix = backend.put(matrix)
        self._grams = (self._matrix.mT @ self._matrix).reshape(len(matrix), -1)
        self._identity = backend.put(np.eye(matrix.shape[2]))

    def ivectors(self, blocks: Iterable[Block]) -> Array:
        """Float32 (clips, dimensions)."""
        solve = self._backend.xp.linalg.solve
        means = [
            self._backend.get(solve(precisions, linear[..., None]))
            for *_, precisions, linear in self._posteriors(blocks)
        ]
        return np.concatenate(means, dtype=np.float32)[..., 0]

    def improved(self, blocks: Iterable[Block]) -> tuple[Array, float]:
        """T after an EM iteration, and the present T's log-likelihood over the UBM's, per frame."""
        xp = self._backend.xp
        components, values, dim = self._matrix.shape
        weighted, cross, prior = map(xp.zeros_like, (self._grams, self._matrix, self._identity))
        gain, frames, clips = 0.0, 0.0, 0
        for counts, firsts, precisions, linear in self._posteriors(blocks):
            moments = xp.linalg.inv(precisions)
            means = (moments @ linear[..., None])[..., 0]
            moments += means[:, :, None] * means[:, None, :]
            weighted += counts.T @ moments.reshape(len(counts), -1)
            cross += (firsts.T @ means).reshape(components, values, dim)
            prior += moments.sum(axis=0)
            roots = xp.linalg.diagonal(xp.linalg.cholesky(precisions))
            gain += (means * linear).sum() / 2 - xp.log(roots).sum()
            frames, clips = frames + counts.sum(), clips + len(counts)
        # The ridge matters only to a component that no frame visits.
        weighted = weighted.reshape(components, dim, dim) + 1e-6 * self._identity
        matrix = xp.linalg.solve(weighted, cross.mT).mT
        # Minimum divergence: re-estimate the prior too and fold it into T, to converge sooner.
        matrix = matrix @ xp.linalg.cholesky(prior / clips)
        return self._backend.get(matrix), float(gain / frames)

    def _posteriors(self, blocks: Iterable[Block]) -> Iterator[tuple[Tensor, ...]]:
        """For each block, in float64: N, f, L and Tᵀf."""
        xp, dim = self._backend.xp, len(self._identity)
        for block in blocks:
            counts, firsts = (xp.asarray(self._backend.put(x), dtype=xp.float64) for x in block)
            precisions = (counts @ self._grams).reshape(-1, dim, dim)
            precisions += self._identity
            yield counts, firsts, precisions, firsts @ self._matrix.reshape(-1, dim)


def train(
    spool: Spool, ubm: Gmm, dim: int, iterations: int, rng: np.random.Generator, backend: Backend
) -> tuple[Array, Array]:
    """T from a random start, and the loss per frame at the start of each iteration."""
    matrix = rng.normal(scale=0.1 / np.sqrt(dim), size=(*ubm.means.shape, dim))
    gains = np.empty(iterations)
    for iteration in range(iterations):
        matrix, gains[iteration] = Extractor(matrix, backend).improved(spool.blocks())
    return matrix, -gains
