"""Linear support vector machines for a rising grid of C, each by the solver that is done sooner.

LibSVM, given the Gram matrix, is quick while C is small or the classes separate. It gets the time
that the interior-point method would take, which then does the values of C that are left.

Classes are set one against one, in LibSVM's layout. Pairs i < j come in the order of
``np.triu_indices``, and a positive decision is for i. A clip has a dual for each other class.
"""

import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from paraling.arrays import Array
from paraling.learn import interior_point

FEW_CLIPS = 200
OVERHEAD_STEPS = 10_000
"""On so few clips the interior-point method's time is all Python's, and worth so many steps."""


def classify(
    vectors: Array, labels: Array, weights: Array, draws: Sequence[Array], costs: Array
) -> tuple[Array, Array]:
    """C-SVCs, as duals (costs, draws, classes − 1, clips) and biases (costs, draws, pairs).

    Args:
        weights: Each clip's factor on C.
        draws: For each set of machines, the clips that it learns from. They hold every class.
    """
    classes = labels.max() + 1
    pairs = list(itertools.combinations(range(classes), 2))
    duals = np.zeros((len(costs), len(draws), classes - 1, len(vectors)))
    biases = np.empty((len(costs), len(draws), len(pairs)))
    libsvm = _LibSvm(vectors, 2 * len(draws[0]) // classes)
    sign = -1 if classes == 2 else 1  # scikit-learn turns a single machine round.
    weighted = (weights != 1).any()
    for draw, clips in enumerate(draws):
        done = 0
        for fitted in libsvm.path("SVC", clips, labels, weights, costs):
            duals[done, draw][:, clips[fitted.support_]] = sign * fitted.dual_coef_
            biases[done, draw] = sign * fitted.intercept_
            done += 1
        if done == len(costs) and not weighted:
            continue
        for pair, (i, j) in enumerate(pairs):
            own = clips[np.isin(labels[clips], (i, j))]
            signs, rows = np.where(labels[own] == i, 1.0, -1.0), vectors[own].astype(float)
            lower, upper = np.sort([0 * signs, signs * weights[own]], axis=0)
            slots = draw, np.where(signs > 0, j - 1, i), own
            if done < len(costs):
                solved = interior_point.solve(rows, signs, lower, upper, costs[done:])
                duals[done:, *slots], biases[done:, draw, pair] = solved
            if weighted:
                biases[:, draw, pair] = _centred_biases(rows, signs, lower, upper, duals[:, *slots])
    return duals, biases


def _centred_biases(rows: Array, signs: Array, lower: Array, upper: Array, duals: Array) -> Array:
    """Of the optimal biases, the one that is nearest to putting the clips' weighted mean at 0.

    At a small C a wide range of them ties. The rounding of weights sends LibSVM to one end of it,
    where every clip gets the same class.
    """
    residuals = signs - duals @ rows @ rows.T
    centres = np.average(residuals, axis=1, weights=upper - lower)
    return centres.clip(*interior_point.best_biases(residuals, lower, upper))


def regress(vectors: Array, goals: Array, costs: Array) -> tuple[Array, Array]:
    """SVRs with ε = 0, as normals (costs, values) and biases (costs,)."""
    duals, biases = np.zeros((len(costs), len(vectors))), np.empty(len(costs))
    clips, ones, done = np.arange(len(vectors)), np.ones(len(vectors)), 0
    for fitted in _LibSvm(vectors, len(vectors)).path("SVR", clips, goals, ones, costs, epsilon=0):
        duals[done, fitted.support_], biases[done] = fitted.dual_coef_[0], fitted.intercept_[0]
        done += 1
    if done < len(costs):
        duals[done:], biases[done:] = interior_point.solve(
            vectors, goals, -ones, ones, costs[done:]
        )
    return duals @ vectors, biases


def pair_sums(duals: Array, sizes: Array, rows: Array) -> Array:
    """For each machine, the sum of its clips' ``rows`` times their duals: (draws, pairs, columns).

    The clips' vectors give the normals, and their products with other vectors the decisions. The
    clips must be sorted by class, and ``sizes`` counts those of each.
    """
    draws, others, clips = duals.shape
    flat, ends = duals.reshape(-1, clips), itertools.pairwise([0, *np.cumsum(sizes)])
    sums = np.stack([(flat[:, a:b] @ rows[a:b]).reshape(draws, others, -1) for a, b in ends], 1)
    i, j = np.triu_indices(len(sizes), 1)
    return sums[:, i, j - 1] + sums[:, j, i]


def duels(decisions: Array) -> Array:
    """Decisions (..., pairs) as each class's margins over the rest: (..., classes, classes − 1)."""
    classes = math.isqrt(2 * decisions.shape[-1]) + 1
    i, j = np.triu_indices(classes, 1)
    margins = np.empty((*decisions.shape[:-1], classes, classes - 1))
    margins[..., i, j - 1], margins[..., j, i] = decisions, -decisions
    return margins


def couple(margins: Array) -> Array:
    """Each class's log posterior, but for a constant, from its log odds against the others.

    This is the pairwise coupling of Price, Knerr, Personnaz and Dreyfus (1995).
    """
    return -np.logaddexp.reduce(-margins, axis=-1, initial=0.0)


class _LibSvm:
    """scikit-learn's LibSVM on the Gram matrix of ``vectors``, for machines of ``size`` clips."""

    def __init__(self, vectors: Array, size: int) -> None:
        # The arithmetic of the interior-point method for one C, in LibSVM's steps.
        self._steps = min(size, vectors.shape[1]) * vectors.shape[1] // 8
        # LibSVM needs about a step for each clip, at the least.
        self._gram = _gram(vectors) if size <= max(self._steps, FEW_CLIPS) else None

    def path(
        self, kind: str, clips: Array, goals: Array, weights: Array, costs: Array, **settings: float
    ) -> Iterator[Any]:
        """A fitted ``SVC`` or ``SVR`` for each C, up to the first that takes too long."""
        if (gram := self._gram) is None:
            return
        import sklearn.svm
        from sklearn.exceptions import ConvergenceWarning

        gram = gram if len(clips) == len(gram) else gram[np.ix_(clips, clips)]
        goals, weights, steps = goals[clips], weights[clips], self._steps + OVERHEAD_STEPS
        for done, cost in enumerate(costs):
            machine = getattr(sklearn.svm, kind)(
                kernel="precomputed", C=cost, max_iter=steps, **settings
            )
            with (
                sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
                warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            ):
                machine.fit(gram, goals, sample_weight=weights)
            if machine.fit_status_:
                return
            if (np.abs(machine.dual_coef_) < cost * weights[machine.support_]).all():
                # No dual is at its bound, so a larger C changes nothing.
                yield from itertools.repeat(machine, len(costs) - done)
                return
            yield machine


def _gram(vectors: Array) -> Array:
    """Inner products in float64, multiplied in float32 a strip of the lower triangle at a time."""
    gram = np.empty((len(vectors), len(vectors)))
    for start in range(0, len(vectors), 1024):
        strip = slice(start, start + 1024)
        gram[strip, strip] = vectors[strip] @ vectors[strip].T
        gram[strip, :start] = vectors[strip] @ vectors[:start].T
        gram[:start, strip] = gram[strip, :start].T
    return gram
